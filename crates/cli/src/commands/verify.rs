use std::path::{Path, PathBuf};

use clap::{builder::PossibleValuesParser, value_parser};
use handwave_formats::{FileError, InFile};
use handwave_recognize::{
    Device,
    identity::{Method, Prepared, Protocol, Trials, Verifier},
    train::Example,
};
use handwave_report::identity::{Report, percent};
use handwave_signal::Kind;
use rayon::prelude::*;
use serde_json::json;

use crate::{
    data,
    output::{Output, training_progress},
};

/// Handwriting: is it the same hand and the same text?
///
/// Higher scores are more alike, on one scale for all accounts, and from 0 on a probe is accepted. An unusable probe is
/// named, the rest are answered, and the status is 1. This is a tool for study, and should guard nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  handwave verify --enrol ann_word_[0-4].csv --probe *_word_5.csv")]
pub struct Verify {
    /// The account's own repetitions, or a folder of them; five are usual
    #[arg(long, alias = "enroll", value_name = "FILE", required = true, num_args = 1..)]
    enrol: Vec<PathBuf>,
    /// The attempts, or folders of them
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    probe: Vec<PathBuf>,
    #[arg(long, default_value = Method::RECIPES[0], value_parser = PossibleValuesParser::new(Method::RECIPES))]
    recipe: String,
    /// Other accounts' handwriting, which handwriting-paper learns from
    #[arg(long, value_name = "FILE", num_args = 1.., required_if_eq("recipe", Method::RECIPES[1]))]
    others: Vec<PathBuf>,
}

impl Verify {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let method = Method::named(&self.recipe)?;
        let prepare = |file: &Path| {
            let (clip, _) = data::open_clip(file, Kind::Handwriting).in_file(file.display())?;
            Ok::<_, FileError>(method.prepare(&clip).expect("it is handwriting"))
        };
        let all = |paths: &[PathBuf]| {
            data::recordings(paths, output).par_iter().map(|file| prepare(file)).collect::<Result<Vec<Prepared>, _>>()
        };
        let (own, others) = (all(&self.enrol)?, all(&self.others)?);
        let verifier = Verifier::enrol(method, &own.iter().collect::<Vec<_>>(), &others.iter().collect::<Vec<_>>(), 0)?;
        let probes = data::recordings(&self.probe, output);
        let scores: Vec<_> = probes.par_iter().map(|file| prepare(file).map(|probe| verifier.score(&probe))).collect();
        for (file, score) in probes.iter().map(|file| file.display().to_string()).zip(scores) {
            match score {
                Ok(score) => output.result(
                    json!({ "file": file, "score": score, "accepted": score >= 0.0 }),
                    format_args!("{file}: {} ({score:+.1})", if score >= 0.0 { "accepted" } else { "refused" }),
                ),
                Err(error) => output.fail(error),
            }
        }
        Ok(())
    }
}

/// The options of `evaluate` for verifying and identifying.
#[derive(clap::Args)]
pub struct Enrolling {
    /// With verify and identify: each account's first so many clips enrol it
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    enrolments: u16,
    /// With verify and identify: test each account's clips from this one on, counting from 0 [default: all after the enrolments]
    #[arg(long, value_name = "N")]
    tested_from: Option<u16>,
}

impl Enrolling {
    /// Prints the figures too.
    pub fn run(
        &self,
        examples: &[Example],
        recipes: &[String],
        identifies: bool,
        seed: u64,
        output: &Output,
    ) -> anyhow::Result<Report> {
        let examples: Vec<&Example> = examples.iter().collect();
        let protocol =
            Protocol { enrolments: self.enrolments.into(), tested_from: self.tested_from.unwrap_or(0).into(), seed };
        let mut trials = Trials::new(&examples, protocol)?;
        let methods = recipes.iter().map(|name| Method::named(name)).collect::<Result<Vec<_>, _>>()?;
        for method in if methods.is_empty() { vec![Method::Handwriting] } else { methods } {
            let on_progress = &mut training_progress("Evaluating");
            match identifies {
                true => pollster::block_on(trials.identify(method, &Device::flex(), on_progress))?,
                false => trials.verify(method, on_progress)?,
            }
        }
        print(&trials.report, output);
        Ok(trials.report)
    }
}

fn print(report: &Report, output: &Output) {
    std::iter::once(&report.protocol).chain(&report.warnings).for_each(|note| output.note(note));
    for run in &report.verifications {
        let sittings = run.sittings().into_iter().map(
            |(sitting, score, frr, tests)| json!({ "sitting": sitting, "score": score, "frr": frr, "tests": tests }),
        );
        let sittings: Vec<_> = sittings.collect();
        for it in run.rates() {
            let json = json!({
                "recipe": run.recipe, "against": it.against.name(), "eer": it.eer, "eer_by_account": it.eer_by_account, "far": it.far, "frr": it.frr,
                "frr_at_far_0.001": it.strict_frr[0], "frr_at_far_0.0001": it.strict_frr[1], "genuine": it.genuine, "impostors": it.impostors,
                "accounts": report.accounts.len(), "sittings": sittings,
            });
            let [eer, far, frr, strict, strictest] =
                [Some(it.eer), Some(it.far), Some(it.frr), it.strict_frr[0], it.strict_frr[1]].map(percent);
            let (recipe, against) = (&run.recipe, it.against.name());
            output.result(json, format_args!("{recipe}, against {against}: EER {eer}; FAR {far} and FRR {frr}; FRR at FAR 0.001: {strict}, at 0.0001: {strictest}"));
        }
    }
    for run in &report.identifications {
        let json = json!({
            "recipe": run.recipe, "accuracy": run.closed[0], "top5": run.closed[1], "open_top1": run.open[0], "open_top5": run.open[1],
            "verified": run.verified[0], "strangers_verified": run.verified[1], "probes": run.probes, "accounts": report.accounts.len(),
        });
        let [[first, five], [open, open_five], [owners, strangers]] =
            [run.closed, run.open, run.verified].map(|shares| shares.map(percent));
        output.result(
            json,
            format_args!("{}: top-1 {first}, top-5 {five}; open set {open}, {open_five}; then verified: {owners} of owners, {strangers} of strangers", run.recipe),
        );
    }
}
