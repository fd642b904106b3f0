//! The figures of verifying and identifying writers.

use std::collections::BTreeMap;

use handwave_formats::table::write_csv;
use maud::{PreEscaped, html};

use crate::{
    figures,
    html::{page, save},
};

/// The rates of false acceptance at which false rejections are given.
pub const STRICT: [f64; 2] = [0.001, 0.0001];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attempt {
    Genuine,
    OtherAccount,
    KnowsText,
    Forgery,
}

impl Attempt {
    pub fn name(self) -> &'static str {
        ["genuine", "other accounts", "impostors who know the text", "skilled forgers"][self as usize]
    }
}

/// One clip tried on one account. Higher is more alike, and from 0 on it is accepted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    pub account: usize,
    pub clip: usize,
    pub attempt: Attempt,
    /// For a genuine attempt: its writer's sitting, counted from 1.
    pub sitting: usize,
    pub score: f32,
}

/// Against one kind of impostor.
#[derive(Clone, Debug, PartialEq)]
pub struct Rates {
    pub against: Attempt,
    pub genuine: usize,
    pub impostors: usize,
    /// At the method's own threshold.
    pub far: f64,
    pub frr: f64,
    /// With one threshold for all accounts, and as the mean of each account's own, which is how FMKit reports it.
    pub eer: f64,
    pub eer_by_account: f64,
    /// At each of [`STRICT`]; `None` if there are too few impostors to tell.
    pub strict_frr: [Option<f64>; 2],
    /// FAR and FRR, as the threshold falls.
    pub det: Vec<(f64, f64)>,
}

/// Each is a score and whether it is genuine. `None` without both kinds.
fn det(mut scores: Vec<(f32, bool)>) -> Option<Vec<(f64, f64)>> {
    let genuine = scores.iter().filter(|it| it.1).count();
    let (impostors, mut passed) = (scores.len() - genuine, [0; 2]);
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    let lower = |alike: &[(f32, bool)]| {
        alike.iter().for_each(|it| passed[usize::from(it.1)] += 1);
        (f64::from(passed[0]) / impostors as f64, 1.0 - f64::from(passed[1]) / genuine as f64)
    };
    (genuine > 0 && impostors > 0)
        .then(|| std::iter::once((0.0, 1.0)).chain(scores.chunk_by(|a, b| a.0 == b.0).map(lower)).collect())
}

/// Where the curve crosses the diagonal.
fn eer(det: &[(f64, f64)]) -> f64 {
    let after = det.iter().position(|(far, frr)| far >= frr).expect("it ends with all accepted");
    let [(far, frr), (next_far, next_frr)] = [det[after - 1], det[after]];
    far + (next_far - far) * (frr - far) / ((frr - far) - (next_frr - next_far))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verification {
    pub recipe: String,
    pub trials: Vec<Trial>,
}

impl Verification {
    /// For each kind of impostor that the data has.
    pub fn rates(&self) -> Vec<Rates> {
        let rates = |against: Attempt| {
            let trials = || self.trials.iter().filter(|it| it.attempt == against || it.attempt == Attempt::Genuine);
            let mut accounts = BTreeMap::<usize, Vec<(f32, bool)>>::new();
            trials().for_each(|it| accounts.entry(it.account).or_default().push((it.score, it.attempt != against)));
            let curve = det(accounts.values().flatten().copied().collect())?;
            let own: Vec<f64> = accounts.into_values().filter_map(det).map(|curve| eer(&curve)).collect();
            let count =
                |attempt: Attempt, least: f32| trials().filter(|it| it.attempt == attempt && it.score >= least).count();
            let [genuine, impostors] = [Attempt::Genuine, against].map(|attempt| count(attempt, f32::NEG_INFINITY));
            let at = |far: f64| {
                curve
                    .iter()
                    .rfind(|point| point.0 <= far)
                    .filter(|_| impostors as f64 * far >= 1.0)
                    .map(|point| point.1)
            };
            Some(Rates {
                against,
                genuine,
                impostors,
                far: count(against, 0.0) as f64 / impostors as f64,
                frr: 1.0 - count(Attempt::Genuine, 0.0) as f64 / genuine as f64,
                eer: eer(&curve),
                eer_by_account: own.iter().sum::<f64>() / own.len().max(1) as f64,
                strict_frr: STRICT.map(at),
                det: curve,
            })
        };
        [Attempt::OtherAccount, Attempt::KnowsText, Attempt::Forgery].into_iter().filter_map(rates).collect()
    }

    /// Each sitting with the mean score of its genuine attempts, the share of them that was refused, and their number.
    pub fn sittings(&self) -> Vec<(usize, f64, f64, usize)> {
        let mut sittings = BTreeMap::<usize, Vec<f64>>::new();
        self.trials
            .iter()
            .filter(|it| it.attempt == Attempt::Genuine)
            .for_each(|it| sittings.entry(it.sitting).or_default().push(it.score.into()));
        let line = |(sitting, scores): (usize, Vec<f64>)| {
            let (refused, len) = (scores.iter().filter(|score| **score < 0.0).count(), scores.len());
            (sitting, scores.iter().sum::<f64>() / len as f64, refused as f64 / len as f64, len)
        };
        sittings.into_iter().map(line).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Identification {
    pub recipe: String,
    pub probes: usize,
    /// Top-1 and top-5 with every account enrolled.
    pub closed: [f64; 2],
    /// The same with every other account enrolled, at a threshold that lets 1% of the strangers in.
    pub open: [f64; 2],
    /// In that open set, when the likeliest account then verifies: owners who get in, and strangers who do.
    pub verified: [f64; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// How accounts and probes were chosen, in words.
    pub protocol: String,
    pub accounts: Vec<String>,
    pub clips: Vec<String>,
    pub verifications: Vec<Verification>,
    pub identifications: Vec<Identification>,
    pub warnings: Vec<String>,
}

pub fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or("too few trials".into(), |share| format!("{:.2}%", 100.0 * share))
}

impl Report {
    /// Every score as CSV, and the DET curves as SVG.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        if self.verifications.is_empty() {
            return Vec::new();
        }
        let row = |recipe: &str, it: &Trial| {
            [recipe, &self.accounts[it.account], &self.clips[it.clip], it.attempt.name(), &format!("{:.4}", it.score)]
                .map(String::from)
        };
        let rows = self.verifications.iter().flat_map(|run| run.trials.iter().map(|trial| row(&run.recipe, trial)));
        vec![
            ("scores.csv".into(), write_csv(&["recipe", "account", "file", "attempt", "score"], rows)),
            ("det.svg".into(), self.det().into()),
        ]
    }

    fn det(&self) -> String {
        let curves = |run: &Verification| {
            run.rates()
                .into_iter()
                .map(|it| (format!("{}: {}", run.recipe, it.against.name()), it.det))
                .collect::<Vec<_>>()
        };
        figures::det(&self.verifications.iter().flat_map(curves).collect::<Vec<_>>())
    }

    pub fn html(&self, title: &str) -> String {
        let content = html! {
            p.quiet { (self.protocol) }
            @for warning in &self.warnings { p.warning { (warning) } }
            @if !self.verifications.is_empty() {
                .wide { table {
                    tr { th { "Recipe" } th.words { "Against" } @for name in ["EER", "Each account's own", "FAR", "FRR", "FRR at FAR 0.1%", "FRR at FAR 0.01%", "Trials"] { th { (name) } } }
                    @for run in &self.verifications { @for it in run.rates() { tr {
                        th { (run.recipe) } td.words { (it.against.name()) } td { b { (percent(it.eer)) } }
                        @for rate in [Some(it.eer_by_account), Some(it.far), Some(it.frr), it.strict_frr[0], it.strict_frr[1]] { td { (percent(rate)) } }
                        td { (it.genuine) " + " (it.impostors) }
                    } } }
                } }
                p.quiet { "The EER has one threshold for all accounts. FAR and FRR are at the recipe's own threshold." }
                figure { (PreEscaped(self.det())) figcaption { "DET curves. " (save("det.svg", self.det().as_bytes(), "Save as SVG")) } }
                h2 { "Across sittings" }
                .wide { table {
                    tr { th { "Recipe" } th { "Sitting" } th { "Mean score" } th { "Refused" } th { "Attempts" } }
                    @for run in &self.verifications { @for (sitting, score, refused, count) in run.sittings() {
                        tr { th { (run.recipe) } td { (sitting) } td { (format!("{score:.2}")) } td { (percent(refused)) } td { (count) } }
                    } }
                } }
            }
            @if !self.identifications.is_empty() {
                .wide { table {
                    tr { @for name in ["Recipe", "Top-1", "Top-5", "Open set, top-1", "Open set, top-5", "Verified owners", "Verified strangers", "Probes"] { th { (name) } } }
                    @for run in &self.identifications { tr {
                        th { (run.recipe) } @for share in [run.closed, run.open, run.verified].concat() { td { (percent(share)) } } td { (run.probes) }
                    } }
                } }
                p.quiet { "In the open set, every other account is a stranger, and the threshold lets 1% of their probes in. The last two shares are of probes that their likeliest account then accepts." }
            }
        };
        page(title, content)
    }
}
