//! The ways to tell whether handwriting belongs to an account. Each accepts from a score of 0 on.

use handwave_motion::{
    AXES, Row, Signal, Template,
    account::{Account, Writing},
    aligned,
};
use handwave_signal::{Random, clip::Clip, lanes::dot};
use handwave_warp::euclidean;
use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::train::TrainError;

/// Plain DTW accepts up to this mean distance between z-scored rows.
const DTW_REACH: f32 = 0.8;
/// It and the SVMs work on this many rows.
const ROWS: usize = 256;
const WINDOWS: usize = 64;
const WINDOWS_EACH: usize = 16;
const MACHINES: usize = 32;
/// Of other accounts' enrolments, at most so many are learnt from.
const MOST_NEGATIVES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Handwriting,
    /// FMKit's ensemble of SVMs for each account.
    Paper,
    Dtw,
}

impl Method {
    pub const RECIPES: [&'static str; 3] = ["handwriting", "handwriting-paper", "dtw"];

    pub fn named(recipe: &str) -> Result<Self, TrainError> {
        let place = Self::RECIPES.iter().position(|name| *name == recipe);
        let wrong = || handwave_recipe::RecipeError::WrongKind(recipe.into(), handwave_signal::Kind::Handwriting);
        Ok([Self::Handwriting, Self::Paper, Self::Dtw][place.ok_or_else(wrong)?])
    }

    pub fn name(self) -> &'static str {
        Self::RECIPES[self as usize]
    }

    /// `None` for a clip of another kind.
    pub fn prepare(self, clip: &Clip) -> Option<Prepared> {
        let Clip::Handwriting { rows, secs } = clip else { return None };
        Some(match self {
            Self::Handwriting => Prepared::Writing(Writing::new(rows, *secs)),
            Self::Paper | Self::Dtw => Prepared::Axes(Signal::even(rows, *secs).z_scored().resized(ROWS)),
        })
    }
}

pub enum Prepared {
    Writing(Writing),
    Axes(Signal),
}

impl Prepared {
    pub(super) fn writing(&self) -> &Writing {
        if let Self::Writing(writing) = self {
            writing
        } else {
            unreachable!("one method prepares all its clips alike")
        }
    }

    fn axes(&self) -> &Signal {
        if let Self::Axes(signal) = self { signal } else { unreachable!("one method prepares all its clips alike") }
    }
}

/// A linear SVM on some rows of the difference from a template.
pub struct Machine {
    rows: Vec<usize>,
    weights: Vec<f32>,
}

pub enum Verifier {
    Account(Account),
    Ensemble(Template, Vec<Machine>),
    Nearest(Vec<Signal>),
}

fn difference(signal: &Signal, template: &Template) -> Vec<Row> {
    let rows = aligned(&signal.rows, &template.mean.rows).expect("they have one length");
    rows.iter()
        .zip(&template.mean.rows)
        .map(|(own, mean)| std::array::from_fn(|axis| (own[axis] - mean[axis]).abs()))
        .collect()
}

impl Machine {
    /// The last feature is the constant that gives the bias.
    fn features(rows: &[usize], difference: &[Row]) -> Vec<f32> {
        rows.iter().flat_map(|&row| difference[row]).chain([5.0]).collect()
    }

    /// By coordinate descent on the dual, with C = 1. Each example has its sign.
    fn fit(examples: &[(Vec<Row>, f32)], random: &mut Random) -> Self {
        let windows: Vec<usize> = (0..WINDOWS).collect::<Vec<_>>().sample(random, WINDOWS_EACH).copied().collect();
        let rows: Vec<usize> =
            windows.iter().map(|window| window * ROWS / WINDOWS + random.random_range(0..ROWS / WINDOWS)).collect();
        let mut duals: Vec<_> =
            examples.iter().map(|(difference, sign)| (Self::features(&rows, difference), *sign, 0.0_f32)).collect();
        let mut weights = vec![0.0; WINDOWS_EACH * AXES + 1];
        for _ in 0..40 {
            duals.shuffle(random);
            for (features, sign, dual) in &mut duals {
                let next = (*dual + (1.0 - *sign * dot(&weights, features)) / dot(features, features)).clamp(0.0, 1.0);
                let step = (next - std::mem::replace(dual, next)) * *sign;
                weights.iter_mut().zip(&*features).for_each(|(weight, feature)| *weight += step * feature);
            }
        }
        Self { rows, weights }
    }
}

impl Verifier {
    /// `others` are other accounts' enrolments, which only [`Method::Paper`] needs.
    pub fn enrol(method: Method, own: &[&Prepared], others: &[&Prepared], seed: u64) -> Result<Self, TrainError> {
        let signals = || own.iter().map(|it| it.axes().clone()).collect::<Vec<_>>();
        Ok(match method {
            _ if own.is_empty() => return Err(TrainError::NoClips),
            Method::Handwriting => Self::Account(Account::new(own.iter().map(|it| it.writing().clone()).collect())),
            Method::Dtw => Self::Nearest(signals()),
            Method::Paper if others.is_empty() => {
                return Err(TrainError::Split(
                    "handwriting-paper learns from other accounts too, and there are none".into(),
                ));
            }
            Method::Paper => {
                let (signals, mut random) = (signals(), Random::seed_from_u64(seed));
                let template = Template::of(&signals[0], &signals[1..]).expect("they have one length");
                let signed = own
                    .iter()
                    .map(|it| (it, 1.0))
                    .chain(others.sample(&mut random, MOST_NEGATIVES).map(|it| (it, -1.0)));
                let examples: Vec<_> = signed.map(|(it, sign)| (difference(it.axes(), &template), sign)).collect();
                Self::Ensemble(template, (0..MACHINES).map(|_| Machine::fit(&examples, &mut random)).collect())
            }
        })
    }

    pub fn score(&self, probe: &Prepared) -> f32 {
        match self {
            Self::Account(account) => account.score(probe.writing()),
            Self::Nearest(own) => {
                let distance =
                    |own: &Signal| euclidean(probe.axes().rows.as_flattened(), own.rows.as_flattened(), AXES);
                DTW_REACH - own.iter().map(distance).fold(f32::INFINITY, f32::min)
            }
            Self::Ensemble(template, machines) => {
                let difference = difference(probe.axes(), template);
                machines.iter().map(|it| dot(&it.weights, &Machine::features(&it.rows, &difference))).sum::<f32>()
                    / MACHINES as f32
            }
        }
    }
}
