//! Printing and saving a report.

use std::path::PathBuf;

use handwave_recognize::train::Example;
use handwave_report::{Report, Run};
use serde_json::{Value, json};

use crate::{
    destination::{Content, Destination},
    output::Output,
};

#[derive(clap::Args)]
pub struct ReportFiles {
    /// Write the report as one self-contained HTML file. It holds pictures of clips
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Put the clips' sounds in it too. Those of taps and scratches may hold talk
    #[arg(long, requires = "report")]
    sounds: bool,
    /// Write each clip's prediction, fold and seed as CSV, and the figures as SVG, into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

impl ReportFiles {
    /// Fails at once if a file cannot be written, and not after the work.
    pub fn check(&self, inputs: &[PathBuf]) -> anyhow::Result<()> {
        self.report.iter().try_for_each(|path| Destination::new(path, Content::Report, inputs).map(drop))?;
        let table = self.save.iter().map(|folder| folder.join("predictions.csv"));
        table.into_iter().try_for_each(|path| Destination::new(&path, Content::ReportPart, inputs).map(drop))
    }

    pub fn deliver(&self, report: &Report, title: &str, examples: &[&Example], output: &Output) -> anyhow::Result<()> {
        report.warnings.iter().for_each(|warning| output.note(warning));
        report.runs.iter().for_each(|run| print(report, run, output));
        let clips: Vec<_> = examples.iter().map(|example| &example.clip).collect();
        self.write(|| report.html(title, &clips, self.sounds), || report.files())
    }

    pub fn write(&self, html: impl Fn() -> String, files: impl Fn() -> Vec<(String, Vec<u8>)>) -> anyhow::Result<()> {
        if let Some(path) = &self.report {
            Destination::new(path, Content::Report, &[])?.write(html().as_bytes())?;
        }
        for (folder, (name, bytes)) in self.save.iter().flat_map(|folder| std::iter::repeat(folder).zip(files())) {
            Destination::new(&folder.join(name), Content::ReportPart, &[])?.write(&bytes)?;
        }
        Ok(())
    }
}

fn print(report: &Report, run: &Run, output: &Output) {
    let metrics = report.metrics(run);
    let (accuracy, (low, high)) = (metrics.accuracy, metrics.interval);
    let mut text = format!(
        "{}: {:.1}% ({:.1} to {:.1}) of {} clips; {}",
        run.name,
        100.0 * accuracy,
        100.0 * low,
        100.0 * high,
        metrics.clips,
        run.split
    );
    text.extend((run.labels.len() > 10).then(|| format!("\n  among the top five: {:.1}%", 100.0 * metrics.top_five)));
    let members = || run.voters.iter().cloned().zip(metrics.voters.iter().copied());
    text.extend(
        members()
            .filter(|_| run.voters.len() > 1)
            .map(|(name, accuracy)| format!("\n  {name} alone: {:.1}%", 100.0 * accuracy)),
    );
    text.extend(run.trials.iter().map(|trial| {
        let chosen = if run.chose(trial) { ", chosen" } else { "" };
        format!(
            "\n  fold {}, {}: {:.1}% on validation clips{chosen}",
            trial.fold + 1,
            trial.settings,
            100.0 * trial.accuracy
        )
    }));

    let classes = run.labels.iter().zip(&metrics.classes);
    let classes = classes.map(|(label, it)| {
        (label.clone(), json!({ "precision": it.precision, "recall": it.recall, "f1": it.f1, "tests": it.tests }))
    });
    let sweep = run.trials.iter().map(
        |it| json!({ "fold": it.fold + 1, "settings": it.settings, "accuracy": it.accuracy, "chosen": run.chose(it) }),
    );
    let json = json!({
        "recipe": run.name, "accuracy": accuracy, "top5": metrics.top_five, "interval": [low, high], "clips": metrics.clips, "split": run.split, "seed": report.seed,
        "members": members().collect::<Value>(),
        "classes": classes.collect::<Value>(),
        "people": metrics.people.iter().map(|(name, (accuracy, _))| (name.clone(), *accuracy)).collect::<Value>(),
        "labels": run.labels, "confusion": metrics.confusion, "auc": metrics.auc(), "calibration_error": metrics.calibration_error,
        "sweep": sweep.collect::<Value>(), "warnings": report.warnings,
    });
    output.result(json, text);
}
