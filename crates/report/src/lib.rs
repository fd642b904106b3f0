//! The figures of an evaluation, and its report as one self-contained HTML file.

mod figures;
mod html;
pub mod identity;
mod media;
mod metrics;

use handwave_formats::table::write_csv;
pub use html::{TITLE, without_sounds};
pub use metrics::{ClassScore, Metrics, Roc};

/// What a report knows of one clip.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipFacts {
    pub name: String,
    pub label: String,
    /// Empty if that is not known.
    pub person: String,
    pub secs: f32,
}

/// One answer for one test clip. Probabilities are in the order of the run's labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub clip: usize,
    pub fold: usize,
    pub probabilities: Vec<f32>,
    /// Each voter's own.
    pub members: Vec<Vec<f32>>,
}

fn likeliest(probabilities: &[f32]) -> usize {
    (0..probabilities.len()).rev().max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b])).unwrap_or(0)
}

impl Outcome {
    pub fn answer(&self) -> usize {
        likeliest(&self.probabilities)
    }
}

/// How one variant of a swept recipe did on one fold's validation clips.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub fold: usize,
    pub settings: String,
    pub accuracy: f32,
}

/// One recipe or model on one split.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub name: String,
    /// How the clips were split, in words.
    pub split: String,
    pub labels: Vec<String>,
    pub voters: Vec<String>,
    pub outcomes: Vec<Outcome>,
    pub trials: Vec<Trial>,
}

impl Run {
    pub fn new(name: String, split: String, labels: Vec<String>, voters: Vec<String>) -> Self {
        Self { name, split, labels, voters, outcomes: Vec::new(), trials: Vec::new() }
    }

    /// Whether this trial's settings were the ones tested in its fold: the first of the best.
    pub fn chose(&self, trial: &Trial) -> bool {
        let rivals = self.trials.iter().filter(|other| other.fold == trial.fold);
        rivals.rev().max_by(|a, b| a.accuracy.total_cmp(&b.accuracy)) == Some(trial)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub clips: Vec<ClipFacts>,
    pub runs: Vec<Run>,
    pub seed: u64,
    /// What makes the figures worth less than they seem.
    pub warnings: Vec<String>,
}

impl Report {
    /// Adds a warning of its own if the clips' lengths give their labels away.
    pub fn new(clips: Vec<ClipFacts>, runs: Vec<Run>, seed: u64, mut warnings: Vec<String>) -> Self {
        warnings.extend(metrics::length_leak(&clips));
        let mut seen = std::collections::HashSet::new();
        warnings.retain(|warning| seen.insert(warning.clone()));
        Self { clips, runs, seed, warnings }
    }

    pub fn metrics(&self, run: &Run) -> Metrics {
        Metrics::of(run, &self.clips)
    }

    /// Every prediction as CSV, and every figure as SVG, each with a file name.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        let metrics: Vec<Metrics> = self.runs.iter().map(|run| self.metrics(run)).collect();
        let mut files = vec![
            ("predictions.csv".into(), self.csv()),
            ("accuracy.svg".into(), figures::accuracies(&self.runs, &metrics).into()),
        ];
        for (number, (run, metrics)) in (1..).zip(self.runs.iter().zip(&metrics)) {
            files.push((format!("confusion-{number}.svg"), figures::confusion(run, metrics, |_, _| None).into()));
            files.push((format!("roc-{number}.svg"), figures::roc(run, metrics).into()));
        }
        files
    }

    fn csv(&self) -> Vec<u8> {
        let labels: std::collections::BTreeSet<&String> = self.runs.iter().flat_map(|run| &run.labels).collect();
        let columns: Vec<String> = labels.iter().map(|label| format!("p_{label}")).collect();
        let mut header =
            vec!["recipe", "split", "seed", "fold", "file", "participant", "label", "predicted", "confidence"];
        header.extend(columns.iter().map(String::as_str));
        let row = |run: &Run, outcome: &Outcome| {
            let (ClipFacts { name, label, person, .. }, answer) = (self.clips[outcome.clip].clone(), outcome.answer());
            let probability = |place: Option<usize>| {
                place.map_or(String::new(), |place| format!("{:.5}", outcome.probabilities[place]))
            };
            let mut row = vec![
                run.name.clone(),
                run.split.clone(),
                self.seed.to_string(),
                (outcome.fold + 1).to_string(),
                name,
                person,
                label,
            ];
            row.extend([run.labels[answer].clone(), probability(Some(answer))]);
            row.extend(labels.iter().map(|&label| probability(run.labels.iter().position(|own| own == label))));
            row
        };
        write_csv(&header, self.runs.iter().flat_map(|run| run.outcomes.iter().map(move |outcome| row(run, outcome))))
    }
}
