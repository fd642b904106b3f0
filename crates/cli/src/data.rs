//! Reads recordings and data sets from disk, on all cores.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use handwave_formats::{
    Cause, InFile,
    audio::{Decoder, is_audio},
    dataset::{self, Listing},
    entry::{Clips, Entry, Mark},
    facts::{CutShort, read_clip},
    folder::{self, Disk, Folder},
    handwriting::{self, is_handwriting},
    summarise,
};
use handwave_recognize::train::Example;
use handwave_signal::{Kind, clip::Clip};
use rayon::prelude::*;

use crate::output::{Output, progress};

/// The help for every DATASET argument.
pub const HELP: &str = "A folder or ZIP that holds a folder per label, a metadata.csv, recordings with label files beside them, user_content_seq handwriting files, or an exported study";

pub fn open_audio(path: &Path) -> Result<Decoder<'static>, Cause> {
    if path.is_dir() {
        return Err(Cause::Other("this is a folder, where a recording is needed".into()));
    }
    Ok(Decoder::open(Box::new(File::open(path)?))?)
}

/// A whole file as a clip of this kind.
pub fn open_clip(path: &Path, kind: Kind) -> Result<(Clip, Option<CutShort>), Cause> {
    let name = path.to_string_lossy();
    match path.is_dir() || is_audio(&name) || !(kind == Kind::Handwriting || is_handwriting(&name)) {
        true => read_clip(open_audio(path)?, Some(kind), None),
        false => Ok((handwriting::read_clip(File::open(path)?, Some(kind))?, None)),
    }
}

/// These files, and the audio files in these folders; in one that has none, the handwriting files.
pub fn recordings(paths: &[PathBuf], output: &Output) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        match Disk::new(path).in_file(path.display()) {
            Ok(folder) if folder.names().iter().any(|name| is_audio(name)) => {
                files.extend(folder.names().iter().filter(|name| is_audio(name)).map(|name| path.join(name)));
            }
            Ok(folder) => match dataset::writings(&folder) {
                none if none.is_empty() => output.fail(format_args!(
                    "{}: there are no audio files in this folder, and no handwriting",
                    path.display()
                )),
                entries => files.extend(entries.into_iter().map(|entry| path.join(entry.file))),
            },
            Err(error) => output.fail(error),
        }
    }
    files
}

/// The labelled clips of these data sets: those of the `wanted` kind, or else of the kind that most are.
/// Each file that is left out is named.
pub fn examples(datasets: &[PathBuf], wanted: Option<Kind>, output: &Output) -> anyhow::Result<Vec<Example>> {
    read(datasets, wanted, false, output)
}

/// The same, and also the clips that have no label.
pub fn all_clips(datasets: &[PathBuf], wanted: Option<Kind>, output: &Output) -> anyhow::Result<Vec<Example>> {
    read(datasets, wanted, true, output)
}

fn read(datasets: &[PathBuf], wanted: Option<Kind>, all: bool, output: &Output) -> anyhow::Result<Vec<Example>> {
    let (mut examples, mut problems, mut unlabelled) = (Vec::<Example>::new(), Vec::new(), 0);
    for path in datasets {
        let folder = folder::open(path).in_file(path.display())?;
        let Listing { mut entries, problems: unlisted, skipped } = dataset::list(&*folder);
        let mut unlisted =
            unlisted.into_iter().map(|it| anyhow::anyhow!("{}: {}", path.join(it.file).display(), it.cause));
        if let Some(problem) = entries.is_empty().then(|| unlisted.next()).flatten() {
            return Err(problem);
        }
        problems.extend(unlisted);
        ensure!(!entries.is_empty(), "{}: there are no audio or handwriting files in this data set", path.display());
        for entry in &mut entries {
            unlabelled += entry.marks.extract_if(.., |mark| mark.label.is_empty() && !all).count();
        }
        entries.retain(|entry| !entry.marks.is_empty());
        ensure!(
            !entries.is_empty(),
            "{}: no clip has a label; put each label's clips in a folder of that name",
            path.display()
        );

        summarise(&skipped).iter().for_each(|line| output.note(format_args!("left out of {}: {line}", path.display())));
        let bar = progress("Reading", entries.len());
        let read = entries.par_iter().flat_map_iter(|entry| {
            read_entry(path, &*folder, entry, wanted, output).into_iter().inspect(|_| bar.inc(1))
        });
        for result in read.collect::<Vec<_>>() {
            match result {
                Ok(example) => examples.push(example),
                Err(problem) => problems.push(problem),
            }
        }
    }

    let count = |kind: &Kind| examples.iter().filter(|example| example.clip.kind() == *kind).count();
    let kind = Kind::ALL.into_iter().rev().max_by_key(count).expect("there are kinds");
    let others = examples.extract_if(.., |example| example.clip.kind() != kind);
    problems.extend(
        others.map(|example| anyhow::anyhow!("{}: it is {} among {kind} clips", example.name, example.clip.kind())),
    );
    if examples.is_empty() {
        let first = problems.swap_remove(0);
        bail!("{first:#}; no clip of the data set is usable");
    }
    problems.iter().for_each(|problem| output.note(format_args!("left out {problem:#}")));
    if unlabelled > 0 {
        output.note(format_args!("left out {unlabelled} clips that have no label"));
    }
    Ok(examples)
}

fn read_entry(
    dataset: &Path,
    folder: &dyn Folder,
    entry: &Entry,
    wanted: Option<Kind>,
    output: &Output,
) -> Vec<anyhow::Result<Example>> {
    let file = dataset.join(&entry.file).display().to_string();
    let Clips { clips, cut_short } = match entry.read(folder, wanted).in_file(&file) {
        Ok(clips) => clips,
        Err(error) => return vec![Err(error.into())],
    };
    cut_short.inspect(|remark| output.note(format_args!("{file}: {remark}")));
    let example = |(clip, mark): (Result<_, _>, &Mark)| {
        let name = mark.secs.as_ref().map_or(file.clone(), |secs| format!("{file} at {:.2} s", secs.start));
        let clip = clip.with_context(|| name.clone())?;
        Ok(Example {
            clip,
            label: mark.label.clone(),
            person: entry.participant.clone(),
            sitting: entry.sitting.clone(),
            name,
            recording: file.clone(),
        })
    };
    clips.into_iter().zip(&entry.marks).map(example).collect()
}
