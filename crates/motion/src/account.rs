//! Whether a piece of handwriting is by the hand, and of the text, that an account was enrolled with.
//!
//! A forger gets the shape right and the rhythm wrong. So two outlines are aligned once, and each part of them is then
//! compared on its own, against how much the enrolments differ among themselves in that part.

use handwave_warp::{Alignment, Dtw};

use crate::{
    Row,
    outline::{Outline, PARTS, Settings, WARPED_WIDTH},
};

const SETTINGS: Settings = Settings { frames: 128, pacing: 0.3, weights: [0.7, 0.6, 0.5, 0.3, 0.3, 0.3] };
const DTW: Dtw = Dtw { band: Some(26), penalty: 0.8, squared: false, averaged: true };
/// For a first look at many accounts, on the mean of every so many frames.
const POOL: usize = 4;
const GLANCE: Dtw = Dtw { band: Some(7), penalty: 0.2, ..DTW };
/// So many accounts are then scored in full.
const SHORTLIST: usize = 10;

/// Each part of the outline, the whole distance, and how much warping it took.
const MEASURES: usize = PARTS.len() + 2;
/// What the logarithm of each measure counts against a probe, and what it usually is between two enrolments.
/// The weights are a logistic regression on real signatures and strokes; `docs/handwriting.md` names them.
const EVIDENCE: [(f32, f32); MEASURES] = [
    (0.8, 0.12),
    (0.7, 0.17),
    (0.6, 0.2),
    (0.4, 0.14),
    (2.4, 0.13),
    (1.5, 0.15),
    (1.7, 0.3),
    (1.5, 0.25),
    (1.6, 0.45),
    (3.1, 0.1),
];
/// How far an account's own spread is allowed for: 0 not at all, 1 in full.
const ALLOWANCE: f32 = 0.5;
/// The same weights for being slower, of another length, of another agitation, and smoother, each up to a limit.
const TOTALS: [f32; 4] = [1.5, 1.8, 1.0, 1.3];
const MOST_OFF: f32 = 0.5;
/// It puts 0 where as many forgeries pass as genuine signatures fail.
const OFFSET: f32 = 1.0;
/// A probe is judged by so many of its nearest enrolments.
const NEAREST: usize = 3;

/// A piece of handwriting, ready to be compared.
#[derive(Clone, Debug)]
pub struct Writing {
    outline: Outline,
    fine: Vec<f32>,
    coarse: Vec<f32>,
}

impl Writing {
    pub fn new(rows: &[Row], secs: f32) -> Self {
        let outline = Outline::of(rows, secs, &SETTINGS);
        Self { fine: outline.warped(1), coarse: outline.warped(POOL), outline }
    }

    /// Whether its sensor knows how the hand turns.
    fn turns(&self) -> bool {
        self.outline.frames.iter().any(|frame| frame[PARTS[5].clone()] != [0.0; 3])
    }

    fn against(&self, other: &Self) -> [f32; MEASURES] {
        let Alignment { distance, pairs } =
            DTW.align(&self.fine, &other.fine, WARPED_WIDTH).expect("outlines have one length");
        let mut measures = [0.0; MEASURES];
        for &[own, theirs] in &pairs {
            let (own, theirs) = (&self.outline.frames[own], &other.outline.frames[theirs]);
            for (sum, part) in measures.iter_mut().zip(PARTS) {
                *sum +=
                    part.map(|column| (own[column] - theirs[column]).powi(2)).sum::<f32>().sqrt() / pairs.len() as f32;
            }
        }
        measures[PARTS.len()..].copy_from_slice(&[distance, pairs.len() as f32 / SETTINGS.frames as f32 - 0.975]);
        measures.map(|measure| measure + 0.005)
    }
}

#[derive(Clone, Debug)]
pub struct Account {
    enrolled: Vec<Writing>,
    /// How far the enrolments lie from each other, as logarithms.
    spread: [f32; MEASURES],
    totals: [f32; 4],
    turns: bool,
}

impl Account {
    /// From one enrolment on; five are usual.
    pub fn new(enrolled: Vec<Writing>) -> Self {
        assert!(!enrolled.is_empty(), "an account needs an enrolment");
        // Each with the next four, so that many enrolments cost no more than their number.
        let pairs = enrolled
            .iter()
            .enumerate()
            .flat_map(|(at, one)| enrolled[at + 1..].iter().take(4).map(move |other| one.against(other)));
        let pairs: Vec<_> = pairs.collect();
        // What is usual counts as one pair more, and copies of one file do not make an account that nobody can match.
        let spread = std::array::from_fn(|at| {
            let usual = EVIDENCE[at].1;
            ((usual + pairs.iter().map(|pair| pair[at].max(usual / 4.0)).sum::<f32>()) / (pairs.len() + 1) as f32).ln()
        });
        let totals = std::array::from_fn(|at| {
            enrolled.iter().map(|it| it.outline.totals[at]).sum::<f32>() / enrolled.len() as f32
        });
        Self { turns: enrolled.iter().all(Writing::turns), enrolled, spread, totals }
    }

    /// Higher is more alike, on one scale for all accounts. From 0 on, it is accepted.
    pub fn score(&self, probe: &Writing) -> f32 {
        let mut nearest: Vec<_> = self.enrolled.iter().map(|own| probe.against(own)).collect();
        nearest.sort_by(|a, b| a[PARTS.len()].total_cmp(&b[PARTS.len()]));
        nearest.truncate(NEAREST);
        let evidence = |(at, (weight, usual)): (usize, &(f32, f32))| {
            let measure = (nearest.iter().map(|it| it[at]).sum::<f32>() / nearest.len() as f32).ln();
            weight * (measure - ALLOWANCE * self.spread[at] - (1.0 - ALLOWANCE) * usual.ln())
        };
        let against: f32 = EVIDENCE.iter().enumerate().filter(|(at, _)| *at != 5 || self.turns).map(evidence).sum();
        let [time, length, agitation, tremor] = std::array::from_fn(|at| probe.outline.totals[at] - self.totals[at]);
        let off = [time, length.abs(), agitation.abs(), -tremor].map(|off| off.clamp(0.0, MOST_OFF));
        OFFSET - against - off.iter().zip(TOTALS).map(|(off, weight)| off * weight).sum::<f32>()
    }
}

/// The places of the likeliest of these accounts with their scores, the best first.
pub fn identify(accounts: &[Account], probe: &Writing) -> Vec<(usize, f32)> {
    let glance = |account: &Account| {
        account
            .enrolled
            .iter()
            .map(|own| GLANCE.distance(&probe.coarse, &own.coarse, WARPED_WIDTH))
            .fold(f32::INFINITY, f32::min)
    };
    let mut ranked: Vec<(usize, f32)> = accounts.iter().map(glance).enumerate().collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    ranked.truncate(SHORTLIST);
    ranked.iter_mut().for_each(|(place, score)| *score = accounts[*place].score(probe));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}
