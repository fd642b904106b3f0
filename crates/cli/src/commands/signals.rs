//! What `convert` does with handwriting.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use clap::value_parser;
use handwave_formats::{Cause, InFile, handwriting, names::has_ending};
use handwave_motion::{AXES, Raw, Signal, Template};
use rayon::prelude::*;
use serde_json::json;

use crate::{
    data,
    destination::{Content, Destination},
    output::Output,
};

/// Preprocessed; as it is; and the template of a folder.
pub const FORMATS: [&str; 3] = ["fmkit", "fmkit-raw", "fmkit-template"];
/// A repetition that updates a template makes up this share of it.
const UPDATE: f32 = 0.1;

#[derive(clap::Args)]
#[command(next_help_heading = "Handwriting, with --to fmkit or fmkit-template")]
#[group(skip)]
pub struct Options {
    /// Follow the palm, and not the index finger's tip
    #[arg(long)]
    palm: bool,
    /// Neither filter nor trim, as FMKit's code treats a glove
    #[arg(long)]
    unfiltered: bool,
    /// Give each axis a mean of 0 and a deviation of 1, as a template always does
    #[arg(long)]
    z_score: bool,
    /// Resize to so many rows; FMKit uses 256
    #[arg(long, value_name = "ROWS", value_parser = value_parser!(u16).range(5..))]
    resize: Option<u16>,
    /// Start from this template, and let each repetition make up a tenth of it
    #[arg(long, value_name = "TEMPLATE")]
    update: Option<PathBuf>,
}

fn read(file: &Path) -> anyhow::Result<Raw> {
    Ok(File::open(file).map_err(Cause::from).and_then(handwriting::read).in_file(file.display())?)
}

fn write(path: &Path, columns: usize, values: &[impl std::fmt::Display + Copy + Into<f64>]) -> anyhow::Result<usize> {
    let (name, rows) = (path.to_string_lossy(), values.len() / columns);
    let bytes = match has_ending(&name, "npy") {
        true => {
            handwriting::write_npy(&[rows as u64, columns as u64], values.iter().map(|&value| value.into() as f32))?
        }
        false if has_ending(&name, "csv") => handwriting::write_csv(columns, values),
        false => bail!("{name}: handwriting is written as .npy or .csv"),
    };
    Destination::new(path, Content::Handwriting, &[])?.write(&bytes).map(|()| rows)
}

impl Options {
    fn signal(&self, file: &Path, z_score: bool) -> anyhow::Result<Signal> {
        let options = handwave_motion::Options { palm: self.palm, unfiltered: self.unfiltered, hand: false };
        let signal = read(file)?.preprocess(options).in_file(file.display())?;
        let signal = if z_score { signal.z_scored() } else { signal };
        Ok(if let Some(rows) = self.resize { signal.resized(rows.into()) } else { signal })
    }

    fn template(&self, files: &[PathBuf]) -> anyhow::Result<Template> {
        let signals = files.iter().map(|file| self.signal(file, true)).collect::<anyhow::Result<Vec<_>>>()?;
        let Some(old) = &self.update else { return Ok(Template::of(&signals[0], &signals[1..])?) };
        let mut template = read(old)?
            .template()
            .with_context(|| format!("{}: this is no template", old.display()))?
            .in_file(old.display())?;
        signals.iter().try_for_each(|signal| template.update(signal, UPDATE))?;
        Ok(template)
    }

    /// A folder becomes one template, or else a folder of `.npy` files.
    pub fn convert(&self, input: &Path, path: &Path, format: &str, output: &Output) -> anyhow::Result<()> {
        ensure!(self.update.is_none() || format == FORMATS[2], "--update goes with --to {}", FORMATS[2]);
        if handwriting::is_handwriting(&path.to_string_lossy()) {
            let inputs: Vec<PathBuf> = [input.into()].into_iter().chain(self.update.clone()).collect();
            Destination::new(path, Content::Handwriting, &inputs)?;
        }
        let files = data::recordings(&[input.into()], output);
        let tell = |path: &Path, rows: usize| {
            let name = path.display().to_string();
            output.result(
                json!({ "output": name, "format": format, "rows": rows }),
                format_args!("{name}: {rows} rows as {format}"),
            );
        };
        let one = |file: &Path, path: &Path| match format == FORMATS[1] {
            true => read(file).and_then(|raw| write(path, raw.columns, &raw.values)),
            false => write(path, 1 + AXES, &self.signal(file, self.z_score)?.table()),
        };
        match format {
            _ if files.is_empty() => {}
            "fmkit-template" => tell(path, write(path, 1 + 2 * AXES, &self.template(&files)?.table())?),
            _ if !input.is_dir() => tell(path, one(input, path)?),
            _ => {
                ensure!(
                    !handwriting::is_handwriting(&path.to_string_lossy()),
                    "{}: a folder of signals goes into a folder",
                    path.display()
                );
                ensure!(
                    path.read_dir().map_or(true, |mut old| old.next().is_none()),
                    "{}: this folder is not empty",
                    path.display()
                );
                let target =
                    |file: &PathBuf| path.join(file.strip_prefix(input).expect("it is in there")).with_extension("npy");
                let results: Vec<_> = files.par_iter().map(|file| one(file, &target(file))).collect();
                for (file, result) in files.iter().zip(results) {
                    result
                        .map_or_else(|error| output.fail(format_args!("{error:#}")), |rows| tell(&target(file), rows));
                }
            }
        }
        Ok(())
    }
}
