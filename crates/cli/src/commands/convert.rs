use std::{
    collections::HashMap,
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use clap::builder::PossibleValuesParser;
use handwave_formats::{
    Cause, FileError, InFile,
    audio::is_audio,
    dataset,
    entry::Entry,
    export::{Export, Sink, ZipSink},
    folder::{self, Disk, Folder},
    import::Import,
    names::{has_ending, split, without_ending},
    summarise,
};
use handwave_server::new_id;
use handwave_study::{
    Basis, Draft, Event, Hash, Known, Layer, Study,
    api::{Format, Wanted},
};
use serde_json::json;

use super::signals;
use crate::{
    destination::{Content, Destination},
    draft,
    output::{Output, progress},
};

/// The ending of each format's label file.
const ENDINGS: [(&str, Format); 4] = [
    ("csv", Format::Audiofolder),
    ("txt", Format::Audacity),
    ("json", Format::LabelStudio),
    ("labels", Format::EdgeImpulse),
];

/// Convert a data set, a study, a lone label file or handwriting to another format
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  handwave convert clips study.zip --to study\n  \
    handwave convert study.zip table --features\n  handwave convert tasks.json labels.txt\n  handwave convert raw.csv signal.npy --to fmkit")]
pub struct Convert {
    /// A folder or ZIP, a recording, or a label file (.txt, .json or .csv) without its audio
    input: PathBuf,
    /// A new folder, a .zip, or just the label file (.csv, .txt, .json or .labels)
    output: PathBuf,
    /// The format; by default the one that OUTPUT's ending stands for, or else audiofolder
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new([&Format::ALL.map(Format::name)[..], &signals::FORMATS].concat()))]
    to: Option<String>,
    /// Which of a study's labels to write: settled, reviewed, prompts, or an annotator's name
    #[arg(long, default_value = "settled")]
    labels: String,
    /// Leave the audio out
    #[arg(long)]
    no_audio: bool,
    /// With audiofolder, add each clip's spectrograms as features.npz
    #[arg(long)]
    features: bool,
    /// With study, keep the audio of deleted recordings too
    #[arg(long)]
    deleted: bool,
    #[command(flatten)]
    signals: signals::Options,
}

fn format_named(name: &str) -> Format {
    Format::ALL.into_iter().find(|format| format.name() == name).expect("the parser knows the formats")
}

enum Source {
    Study(Box<Study>, Vec<Event>, HashMap<Hash, String>),
    Labels(Vec<Entry>),
}

impl Convert {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let name = self.output.to_string_lossy().into_owned();
        ensure!(
            fs::canonicalize(&self.output).ok() != Some(fs::canonicalize(&self.input).in_file(self.input.display())?),
            "{name}: this is the input too"
        );
        let to = self.to.as_deref().or(has_ending(&name, "npy").then_some(signals::FORMATS[0]));
        if let Some(format) = to.filter(|to| signals::FORMATS.contains(to)) {
            return self.signals.convert(&self.input, &self.output, format, output);
        }
        let lone = ENDINGS.into_iter().find(|(ending, _)| has_ending(&name, ending));
        let format = to.map(format_named).or(lone.map(|(_, format)| format)).unwrap_or_default();
        if let Some((ending, _)) = lone.filter(|(_, own)| *own != format) {
            bail!("{name}: a .{ending} file cannot hold the format {}; name a folder or a .zip", format.name());
        }
        ensure!(
            !self.features || (format == Format::Audiofolder && lone.is_none()),
            "--features goes with a folder or ZIP in the format audiofolder"
        );

        let folder = self.open().in_file(self.input.display())?;
        let written = match lone {
            Some(_) => Some(Content::Labels(format)),
            None => has_ending(&name, "zip").then_some(Content::Export(format)),
        };
        let inputs: Vec<PathBuf> = [self.input.clone()].into_iter().chain(self.track()).collect();
        let destination = written.map(|content| Destination::new(&self.output, content, &inputs)).transpose()?;
        let mut content = self.read(&*folder, output)?;
        let (labels, clips) = match &content {
            Source::Study(study, ..) => (self.basis(study)?, study.clips().count()),
            Source::Labels(entries) => (Basis::Settled, entries.iter().map(|entry| entry.marks.len()).sum()),
        };
        // A lone table must name the files where they are, since none are written beside it.
        if let (Some((_, Format::Audiofolder | Format::EdgeImpulse)), Source::Study(..)) = (lone, &content) {
            content = Source::Labels(dataset::list(&*folder).entries);
        }
        let wanted = Wanted {
            format,
            labels,
            audio: !self.no_audio && lone.is_none(),
            features: self.features,
            public: false,
            deleted: self.deleted,
        };
        let export = |sink: &mut dyn Sink| match content {
            Source::Study(study, events, files) => {
                let audio = |hash| {
                    folder.open(files.get(&hash).ok_or(Cause::Other("the study came without this audio".into()))?)
                };
                Export::new(wanted, &audio, sink).study(&study, &mut events.into_iter())
            }
            Source::Labels(entries) => {
                Export::new(wanted, &|_| unreachable!("no entry has audio"), sink).entries(entries)
            }
        };
        let problems = match (destination, lone) {
            (Some(destination), Some((ending, _))) => write_lone(&self.output, destination, ending, export),
            (Some(destination), None) => destination.write_with(|file| {
                let mut zip = ZipSink::new(BufWriter::new(file));
                let problems = export(&mut zip)?;
                zip.finish()?.flush()?;
                Ok(problems)
            }),
            (None, _) => write_folder(&self.output, export).context(name.clone()),
        }?;
        problems.iter().for_each(|problem| output.note(format_args!("left out {problem}")));
        let json = json!({ "output": name, "format": format.name(), "clips": clips, "labels": self.labels });
        output.result(json, format_args!("{name}: {clips} clips as {}", format.name()));
        Ok(())
    }

    fn open(&self) -> Result<Box<dyn Folder>, Cause> {
        let name = self.input.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if self.input.is_dir() || has_ending(&name, "zip") {
            return folder::open(&self.input);
        } else if !is_audio(&name) && !["txt", "json", "csv"].iter().any(|ending| has_ending(&name, ending)) {
            return Err(Cause::Other(
                "this is not a folder, a ZIP, a recording or a label file (.txt, .json or .csv)".into(),
            ));
        }
        let root = self.input.parent().unwrap_or(Path::new(""));
        let track = self.track().map(|_| format!("{}.txt", without_ending(&name)));
        Ok(Box::new(Disk::only(root, [name].into_iter().chain(track).collect())))
    }

    /// The label track beside an input that is a recording.
    fn track(&self) -> Option<PathBuf> {
        Some(self.input.with_extension("txt")).filter(|track| is_audio(&self.input.to_string_lossy()) && track.exists())
    }

    /// Names each file that is left out, which fails the command once the rest is written.
    fn read(&self, folder: &dyn Folder, output: &Output) -> anyhow::Result<Source> {
        let root = if self.input.is_file() && !has_ending(&self.input.to_string_lossy(), "zip") {
            self.input.with_file_name("")
        } else {
            self.input.clone()
        };
        let report = |problems: Vec<FileError>, is_empty: bool| {
            let mut problems = problems.into_iter().map(|it| format!("{}: {}", root.join(it.file).display(), it.cause));
            if is_empty {
                bail!(
                    problems
                        .next()
                        .unwrap_or(format!("{}: there are no recordings or labels in it", self.input.display()))
                );
            }
            problems.for_each(|problem| output.fail(format_args!("left out {problem}")));
            Ok(())
        };
        if !folder.names().iter().any(|name| is_audio(name))
            && dataset::writings(folder).is_empty()
            && handwave_formats::archive::find(folder).is_none()
        {
            // A path from another computer means nothing here.
            let own_name = |name: &str, _| {
                Some(if name.starts_with('/') || name.contains("://") { split(name).1 } else { name }.into())
            };
            let listing = dataset::list_with(folder, &own_name, &Known::default());
            report(listing.problems, listing.entries.is_empty())?;
            summarise(&listing.skipped).iter().for_each(|line| output.note(format_args!("left out {line}")));
            return Ok(Source::Labels(listing.entries));
        }
        let bar = progress("Reading", 1000);
        let import = Import::read(folder, &Known::default(), |done| bar.set_position((1000.0 * done) as u64));
        drop(bar);
        let Import { mut events, found, audio, problems, skipped, remarks, .. } = import;
        report(problems, events.is_empty() && found.is_empty())?;
        summarise(&remarks).iter().for_each(|line| output.note(line));
        summarise(&skipped).iter().for_each(|line| output.note(format_args!("left out {line}")));
        let nothing = Study::default();
        let mut draft = Draft::new(&nothing, new_id(), new_id);
        draft.import(found);
        events.extend(draft.finish());
        Ok(Source::Study(Box::new(events.iter().cloned().collect()), events, audio.into_iter().collect()))
    }

    fn basis(&self, study: &Study) -> anyhow::Result<Basis> {
        let annotators = study
            .annotators()
            .into_iter()
            .map(|person| (study.name_of(&Layer::Annotator(person)), Basis::Annotator(person)));
        let usual = [("settled", Basis::Settled), ("reviewed", Basis::Reviewed), ("prompts", Basis::Prompts)];
        let bases: Vec<(String, Basis)> =
            usual.into_iter().map(|(name, basis)| (name.into(), basis)).chain(annotators).collect();
        let names: Vec<&String> = bases.iter().map(|(name, _)| name).collect();
        let basis = bases.iter().find(|(name, _)| *name == self.labels).map(|(_, basis)| *basis);
        basis.with_context(|| format!("--labels {:?} is none of {names:?}", self.labels))
    }
}

fn write_lone(
    path: &Path,
    destination: Destination<'_>,
    ending: &str,
    export: impl FnOnce(&mut dyn Sink) -> Result<Vec<FileError>, Cause>,
) -> anyhow::Result<Vec<FileError>> {
    let mut files = Vec::new();
    let problems = export(&mut files).in_file(path.display())?;
    let mut wanted = files.iter().filter(|(name, _)| has_ending(name, ending));
    let (Some((_, bytes)), None) = (wanted.next(), wanted.next()) else {
        bail!("{}: a label track holds one recording, and there are several; name a folder", path.display());
    };
    if let Some((_, config)) = files.iter().find(|(name, _)| has_ending(name, "xml")) {
        Destination::new(&path.with_extension("config.xml"), Content::LabelingConfig, &[])?.write(config)?;
    }
    destination.write(bytes).map(|()| problems)
}

/// The folder appears whole or not at all.
fn write_folder(
    path: &Path,
    export: impl FnOnce(&mut dyn Sink) -> Result<Vec<FileError>, Cause>,
) -> anyhow::Result<Vec<FileError>> {
    ensure!(!path.exists() || fs::read_dir(path)?.next().is_none(), "this folder is not empty; name a new one");
    let draft = draft::Draft::beside(path)?;
    let problems = export(&mut draft.folder())?;
    draft.publish(path)?;
    Ok(problems)
}
