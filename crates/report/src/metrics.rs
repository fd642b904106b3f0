//! The figures of one run.

use std::collections::{BTreeMap, HashSet};

use crate::{ClipFacts, Outcome, Run, likeliest};

/// Student's t for 95%, by degrees of freedom from 1.
const T_95: [f64; 10] = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];

#[derive(Clone, Debug, PartialEq)]
pub struct ClassScore {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub tests: usize,
    /// `None` where the label has no test clips, or all are its.
    pub roc: Option<Roc>,
}

/// One label against the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    /// False and true positive rates.
    pub points: Vec<(f64, f64)>,
    pub auc: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    pub accuracy: f64,
    /// How often the true label is among the five likeliest.
    pub top_five: f64,
    /// 95%. People differ more than clips do, so with three or more it is as wide as their spread demands.
    pub interval: (f64, f64),
    /// How many different clips were tested.
    pub clips: usize,
    pub voters: Vec<f64>,
    pub classes: Vec<ClassScore>,
    /// Each person's accuracy and number of tests.
    pub people: BTreeMap<String, (f64, usize)>,
    /// By true label and answer.
    pub confusion: Vec<Vec<usize>>,
    /// How far confidence is from accuracy, on average over ten bins of confidence.
    pub calibration_error: f64,
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Metrics {
    pub(crate) fn of(run: &Run, clips: &[ClipFacts]) -> Self {
        let truth = |outcome: &Outcome| {
            run.labels
                .iter()
                .position(|label| *label == clips[outcome.clip].label)
                .expect("a run knows its clips' labels")
        };
        let tests: Vec<(&Outcome, usize)> = run.outcomes.iter().map(|outcome| (outcome, truth(outcome))).collect();
        let (mut confusion, mut people, mut bins) =
            (vec![vec![0; run.labels.len()]; run.labels.len()], BTreeMap::new(), [0.0; 10]);
        for &(outcome, truth) in &tests {
            let (right, confidence) = (outcome.answer() == truth, f64::from(outcome.probabilities[outcome.answer()]));
            confusion[truth][outcome.answer()] += 1;
            let person: &mut (usize, usize) = people.entry(clips[outcome.clip].person.clone()).or_default();
            *person = (person.0 + usize::from(right), person.1 + 1);
            bins[((confidence * 10.0) as usize).min(9)] += confidence - f64::from(right);
        }
        let class = |class: usize| {
            let (right, own, answered) =
                (confusion[class][class], confusion[class].iter().sum(), confusion.iter().map(|row| row[class]).sum());
            let roc =
                Roc::of(tests.iter().map(|(outcome, truth)| (outcome.probabilities[class], *truth == class)).collect());
            ClassScore {
                precision: share(right, answered),
                recall: share(right, own),
                f1: share(2 * right, own + answered),
                tests: own,
                roc,
            }
        };
        let voter = |voter: usize| {
            share(
                tests.iter().filter(|(outcome, truth)| likeliest(&outcome.members[voter]) == *truth).count(),
                tests.len(),
            )
        };
        let is_near = |(Outcome { probabilities, .. }, truth): &&(&Outcome, usize)| {
            probabilities.iter().filter(|other| **other >= probabilities[*truth]).count() <= 5
        };
        let accuracy = share(people.values().map(|person| person.0).sum(), tests.len());
        let people: BTreeMap<String, (f64, usize)> =
            people.into_iter().map(|(name, (right, all))| (name, (share(right, all), all))).collect();
        let clips = run.outcomes.iter().map(|outcome| outcome.clip).collect::<HashSet<_>>().len();
        Self {
            accuracy,
            top_five: share(tests.iter().filter(is_near).count(), tests.len()),
            interval: interval(accuracy, clips, &people),
            clips,
            voters: (0..run.voters.len()).map(voter).collect(),
            classes: (0..run.labels.len()).map(class).collect(),
            people,
            calibration_error: bins.iter().map(|gap| gap.abs()).sum::<f64>() / tests.len().max(1) as f64,
            confusion,
        }
    }

    /// The mean over the labels that have one.
    pub fn auc(&self) -> Option<f64> {
        let areas: Vec<f64> = self.classes.iter().filter_map(|class| Some(class.roc.as_ref()?.auc)).collect();
        (!areas.is_empty()).then(|| areas.iter().sum::<f64>() / areas.len() as f64)
    }
}

/// Wilson's interval over the clips, widened to the cluster-robust one over the people.
fn interval(accuracy: f64, clips: usize, people: &BTreeMap<String, (f64, usize)>) -> (f64, f64) {
    let (count, z) = (clips.max(1) as f64, 1.96_f64);
    let middle = (accuracy + z * z / (2.0 * count)) / (1.0 + z * z / count);
    let half = z * (accuracy * (1.0 - accuracy) / count + (z / (2.0 * count)).powi(2)).sqrt() / (1.0 + z * z / count);
    let mut spread = 0.0;
    if people.len() >= 3 {
        let (groups, tests) = (people.len() as f64, people.values().map(|person| person.1).sum::<usize>() as f64);
        let variance: f64 =
            people.values().map(|&(own, count)| ((own - accuracy) * count as f64 / tests).powi(2)).sum();
        spread =
            T_95.get(people.len() - 2).unwrap_or(&(z + 2.6 / groups)) * (variance * groups / (groups - 1.0)).sqrt();
    }
    ((middle - half).min(accuracy - spread).max(0.0), (middle + half).max(accuracy + spread).min(1.0))
}

impl Roc {
    fn of(mut scores: Vec<(f32, bool)>) -> Option<Self> {
        let positives = scores.iter().filter(|(_, own)| *own).count();
        if positives == 0 || positives == scores.len() {
            return None;
        }
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut points, mut own, mut all) = (vec![(0.0, 0.0)], 0, 0);
        for tied in scores.chunk_by(|a, b| a.0 == b.0) {
            (own, all) = (own + tied.iter().filter(|(_, own)| *own).count(), all + tied.len());
            points.push((share(all - own, scores.len() - positives), share(own, positives)));
        }
        let auc = points.windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0).sum();
        Some(Self { points, auc })
    }
}

/// Guesses each clip's label from the other clips of about its length, and warns if that works.
pub(crate) fn length_leak(clips: &[ClipFacts]) -> Option<String> {
    const NEIGHBOURS: usize = 4;
    fn commonest<'a>(labels: impl Iterator<Item = &'a ClipFacts>) -> Option<(&'a str, usize)> {
        let mut counts = BTreeMap::new();
        labels.for_each(|clip| *counts.entry(clip.label.as_str()).or_insert(0) += 1);
        counts.into_iter().max_by_key(|(_, count)| *count)
    }
    // Clips of one length are put in a scrambled order, or their order in the data set would give them away.
    let mut order: Vec<usize> = (0..clips.len()).collect();
    order.sort_by_key(|&clip| {
        (
            (clips[clip].secs * 100.0) as u64,
            (clip as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D_1CE4_E5B9),
        )
    });
    let guessed = |at: &usize| {
        let near = (at.saturating_sub(NEIGHBOURS)..order.len().min(at + NEIGHBOURS + 1)).filter(|near| near != at);
        commonest(near.map(|near| &clips[order[near]])).is_some_and(|(label, _)| label == clips[order[*at]].label)
    };
    let (found, chance) =
        (share((0..order.len()).filter(guessed).count(), clips.len()), share(commonest(clips.iter())?.1, clips.len()));
    let luck = 3.0 * (chance * (1.0 - chance) / clips.len() as f64).sqrt();
    (found > chance + luck.max(0.15 * (1.0 - chance))).then(|| {
        format!(
            "Clip length alone predicts {:.0}% of the labels, where guessing gets {:.0}%. A model may learn the length, which live gestures do not come with.",
            100.0 * found,
            100.0 * chance
        )
    })
}
