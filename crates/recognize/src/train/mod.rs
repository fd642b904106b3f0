//! Training a recipe on labelled clips.

mod augment;
mod learner;
mod timing;

use std::collections::BTreeSet;

use burn::tensor::Device;
use handwave_recipe::{BACKGROUND, Card, Header, Recipe};
use handwave_signal::{Kind, Random, SignalError, clip::Clip};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rayon::prelude::*;

use self::learner::Learner;
use crate::{Model, features::Spectrogram, model::plans};

/// Inputs are made for this many steps at a time, which bounds their memory.
const STEPS_AT_ONCE: usize = 8;
const MIN_CONFIDENCE: f32 = 0.5;

/// A labelled clip.
#[derive(Clone, Debug)]
pub struct Example {
    pub clip: Clip,
    pub label: String,
    /// Who made it; empty if that is not known.
    pub person: String,
}

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error("there are no labelled clips to train on")]
    NoClips,
    #[error("every clip is labelled {0:?}; training needs at least two labels")]
    OneLabel(String),
    #[error("the recipe {recipe} is for {wanted} signals, and these clips are {found}")]
    WrongKind { recipe: String, wanted: Kind, found: Kind },
    #[error("the recipe's layers are too large")]
    TooLarge,
    #[error(transparent)]
    Signal(#[from] SignalError),
    #[error("training failed: {0}")]
    Device(String),
}

/// How far training has come.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub step: usize,
    pub steps: usize,
    /// Each member's mean loss since the last report.
    pub losses: Vec<f32>,
}

/// Trains a model. The same examples and seed give the same model, however many cores share the work.
pub async fn train(
    recipe: &Recipe,
    examples: &[&Example],
    seed: u64,
    device: &Device,
    mut on_progress: impl FnMut(Progress),
) -> Result<Model, TrainError> {
    let header = resolve(recipe, examples, seed)?;
    let (front, training) = (&header.recipe.front, &header.recipe.training);
    let trim = |example: &&Example| {
        let secs = Spectrogram::of(&example.clip, front)?.focus(1.15 * front.span_secs).secs;
        let target = header.labels.iter().position(|label| *label == example.label).unwrap_or(header.labels.len());
        Ok((example.clip.cut(secs.start - 0.1, secs.end + 0.1), target))
    };
    let clips: Vec<(Clip, usize)> = examples.par_iter().map(trim).collect::<Result<_, SignalError>>()?;

    let mut random = Random::seed_from_u64(seed);
    let device = device.clone().autodiff();
    let plans = plans(&header, training.batch, &device).ok_or(TrainError::TooLarge)?;
    let mut learners: Vec<Learner> =
        plans.into_iter().map(|plan| Learner::new(plan, training, &device, random.fork())).collect();

    let steps = (training.epochs * clips.len()).div_ceil(training.batch).max(training.min_steps);
    let mut unseen: Vec<usize> = Vec::new();
    for first in (0..steps).step_by(STEPS_AT_ONCE) {
        let count = STEPS_AT_ONCE.min(steps - first);
        let draw = |_| {
            if unseen.is_empty() {
                unseen.extend(0..clips.len());
                unseen.shuffle(&mut random);
            }
            (&clips[unseen.pop().expect("it was just refilled")], random.random::<u64>())
        };
        let drawn: Vec<(&(Clip, usize), u64)> = (0..count * training.batch).map(draw).collect();
        let vary = |((clip, _), seed): &(&(Clip, usize), u64)| {
            augment::inputs(clip, &header.recipe, &mut Random::seed_from_u64(*seed))
        };
        let inputs: Vec<Vec<Vec<f32>>> = drawn.par_iter().map(vary).collect::<Result<_, _>>()?;
        let targets: Vec<usize> = drawn.iter().map(|((_, target), _)| *target).collect();

        learners.par_iter_mut().enumerate().for_each(|(member, learner)| {
            for (step, (inputs, targets)) in
                inputs.chunks(training.batch).zip(targets.chunks(training.batch)).enumerate()
            {
                let batch = inputs.iter().map(|inputs| inputs[member].as_slice()).collect::<Vec<_>>().concat();
                learner.step(batch, targets, (first + step) as f32 / steps as f32);
            }
        });
        let mut losses = Vec::new();
        for learner in &mut learners {
            losses.push(learner.take_loss().await.map_err(TrainError::Device)?);
        }
        on_progress(Progress { step: first + count, steps, losses });
    }

    let mut weights = Vec::new();
    for learner in learners {
        weights.push(learner.finish().await.map_err(TrainError::Device)?);
    }
    Ok(Model { header, weights })
}

/// Checks the examples, and learns from them what the recipe leaves open.
fn resolve(recipe: &Recipe, examples: &[&Example], seed: u64) -> Result<Header, TrainError> {
    recipe.check()?;
    if let Some(example) = examples.iter().find(|example| example.clip.kind() != recipe.kind()) {
        return Err(TrainError::WrongKind {
            recipe: recipe.name.clone(),
            wanted: recipe.kind(),
            found: example.clip.kind(),
        });
    }
    let mut labels: BTreeSet<&str> = examples.iter().map(|example| example.label.as_str()).collect();
    match labels.first() {
        None => return Err(TrainError::NoClips),
        Some(&only) if labels.len() == 1 => return Err(TrainError::OneLabel(only.into())),
        Some(_) => {}
    }
    let background = labels.remove(BACKGROUND);
    let people: BTreeSet<&str> =
        examples.iter().map(|example| example.person.as_str()).filter(|person| !person.is_empty()).collect();

    let mut recipe = recipe.clone();
    let (timing, span_secs) = timing::learn(&recipe.front, examples)?;
    if recipe.front.span_secs == 0.0 {
        recipe.front.span_secs = span_secs;
    }
    let header = Header {
        recipe,
        labels: labels.into_iter().map(String::from).collect(),
        background,
        timing,
        min_confidence: MIN_CONFIDENCE,
        card: Card { about: String::new(), clips: examples.len(), people: people.len(), seed },
    };
    header.check()?;
    Ok(header)
}
