use std::path::{Path, PathBuf};

use anyhow::Context;
use handwave_formats::{InFile, facts::CutShort};
use handwave_recipe::{Header, Prediction};
use handwave_recognize::{Device, Runner};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{
    data, models,
    output::{Output, progress},
};

/// Give each clip its likeliest label
///
/// Every usable clip gets a label; only `detect` rejects what is no gesture. An unusable file is
/// named, the rest are answered, and the status is 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  handwave predict gestures clips/ --json")]
pub struct Predict {
    #[arg(help = models::HELP)]
    model: PathBuf,
    /// Clips of up to a minute, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

impl Predict {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let runner = models::load(&self.model)?.on(&Device::flex());
        let files = data::recordings(&self.paths, output);
        let bar = progress("Predicting", files.len());
        for files in files.chunks(64) {
            let results: Vec<_> = files.par_iter().map(|file| predict(&runner, file)).collect();
            bar.inc(files.len() as u64);
            bar.suspend(|| {
                for (file, result) in files.iter().zip(results) {
                    match result {
                        Ok((prediction, cut_short)) => print(file, runner.header(), &prediction, cut_short, output),
                        Err(error) => output.fail(format_args!("{error:#}")),
                    }
                }
            });
        }
        Ok(())
    }
}

fn predict(runner: &Runner, file: &Path) -> anyhow::Result<(Prediction, Option<CutShort>)> {
    let (clip, cut_short) = data::open_clip(file, runner.header().kind()).in_file(file.display())?;
    Ok((runner.predict(&clip).with_context(|| file.display().to_string())?, cut_short))
}

fn by_label(header: &Header, probabilities: &[f32]) -> Value {
    header.labels.iter().cloned().zip(probabilities.iter().copied()).collect()
}

/// Each network's own probabilities, by its name and then by label.
pub fn members(header: &Header, prediction: &Prediction) -> Value {
    let members = header.recipe.voters().into_iter().zip(&prediction.members);
    members.map(|(name, probabilities)| (name, by_label(header, probabilities))).collect()
}

fn print(file: &Path, header: &Header, prediction: &Prediction, cut_short: Option<CutShort>, output: &Output) {
    let (file, (best, confidence)) = (file.display().to_string(), prediction.best());
    let (label, probabilities, members) =
        (&header.labels[best], by_label(header, &prediction.vote), members(header, prediction));
    cut_short.inspect(|remark| output.note(format_args!("{file}: {remark}")));
    let doubt = if cut_short.is_some() { ", from a file that is cut short" } else { "" };
    output.result(
        json!({ "file": file, "label": label, "confidence": confidence, "probabilities": probabilities, "members": members, "cut_short": cut_short.is_some() }),
        format_args!("{file}: {label} ({:.0}%{doubt})", 100.0 * confidence),
    );
}
