//! The training loop of a recipe's networks.

use burn::tensor::Device;
use handwave_motion::{Row, aligned, swap_segment};
use handwave_recipe::{Front, Header, Member, Progress, Training};
use handwave_signal::{Random, SignalError, clip::Clip};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rayon::prelude::*;

use super::{
    Example, TrainError, augment, class_of,
    learner::{Learner, Target},
};
use crate::{
    features::{self, Spectrogram},
    model::plans,
    network::Learnt,
};

/// Inputs are made for this many steps at a time, which bounds their memory.
const STEPS_AT_ONCE: usize = 8;

/// What an example's inputs are made from each time that it is shown.
enum Prepared {
    /// Without its idle ends, to be varied.
    Clip(Clip),
    Inputs(Vec<Vec<f32>>),
    /// Handwriting, and other repetitions of its label that are aligned to it.
    Repetitions(Vec<Vec<Row>>),
}

/// One run of training.
pub(super) struct Lesson<'a> {
    pub header: &'a Header,
    pub members: &'a [Member],
    pub training: &'a Training,
    /// The weights to carry on from, if any.
    pub from: Option<&'a [Vec<Learnt>]>,
    pub seed: u64,
}

impl Lesson<'_> {
    fn prepare(&self, clip: &Clip) -> Result<Prepared, SignalError> {
        Ok(match (&self.header.recipe.front, self.training.augmentation) {
            (Front::Bands(bands), Some(_)) => {
                let spectrogram = Spectrogram::of(clip, bands)?;
                let (focus, active) = (spectrogram.focus(1.15 * bands.span_secs).secs, spectrogram.active_secs());
                Prepared::Clip(
                    clip.cut(focus.start.max(active.start - 0.25) - 0.1, focus.end.min(active.end + 0.25) + 0.1),
                )
            }
            _ => Prepared::Inputs(features::inputs(clip, &self.header.recipe)?),
        })
    }

    fn inputs(&self, prepared: &Prepared, seed: u64) -> Result<Vec<Vec<f32>>, SignalError> {
        match (prepared, &self.header.recipe.front, &self.training.augmentation) {
            (Prepared::Clip(clip), Front::Bands(bands), Some(limits)) => {
                augment::inputs(clip, bands, self.members, limits, &mut Random::seed_from_u64(seed))
            }
            (Prepared::Repetitions(all), ..) => {
                Ok(vec![swap_segment(all, &mut Random::seed_from_u64(seed)).into_flattened(); self.members.len()])
            }
            (Prepared::Inputs(inputs), ..) => Ok(inputs.clone()),
            _ => unreachable!("a clip is only prepared where it is varied"),
        }
    }

    pub async fn run(
        &self,
        examples: &[&Example],
        device: &Device,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<Vec<Learnt>>, TrainError> {
        let (header, training) = (self.header, self.training);
        let mut prepared: Vec<Prepared> =
            examples.par_iter().map(|example| self.prepare(&example.clip)).collect::<Result<_, _>>()?;
        let targets: Vec<usize> = examples.iter().map(|example| class_of(header, &example.label)).collect();
        if let Front::Axes { .. } = header.recipe.front {
            prepared = with_repetitions(&prepared, &targets);
        }
        // Without examples of the background, what a model has learnt of it must not be unlearnt.
        let classes = header.labels.len().max(targets.iter().max().map_or(0, |last| last + 1));

        let mut random = Random::seed_from_u64(self.seed);
        let plans = plans(header, training.batch, &device.clone().autodiff())
            .ok_or(TrainError::TooLarge)?
            .into_iter()
            .enumerate();
        let learner = |(member, plan): (usize, _)| {
            Learner::new(plan, self.from.map(|from| from[member].as_slice()), training, classes, device, random.fork())
        };
        let mut learners: Vec<Learner> = plans.map(learner).collect();

        let steps = (training.epochs * examples.len()).div_ceil(training.batch).max(training.min_steps);
        let mut unseen: Vec<usize> = Vec::new();
        for first in (0..steps).step_by(STEPS_AT_ONCE) {
            let count = STEPS_AT_ONCE.min(steps - first);
            let draw = |_| {
                if unseen.is_empty() {
                    unseen.extend(0..examples.len());
                    unseen.shuffle(&mut random);
                }
                (unseen.pop().expect("it was just refilled"), random.random::<u64>())
            };
            let drawn: Vec<(usize, u64)> = (0..count * training.batch).map(draw).collect();
            let mut inputs: Vec<Vec<Vec<f32>>> = drawn
                .par_iter()
                .map(|&(example, seed)| self.inputs(&prepared[example], seed))
                .collect::<Result<_, _>>()?;
            let mut targets: Vec<Target> =
                drawn.iter().map(|&(example, _)| [(targets[example], 1.0), (0, 0.0)]).collect();
            if let Some(limits) = training.augmentation {
                augment::blend(&mut inputs, &mut targets, limits.blend, &mut random);
            }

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
            on_progress(Progress { done: (first + count) as f32 / steps as f32, losses });
        }

        let mut weights = Vec::new();
        for learner in learners {
            weights.push(learner.finish().await.map_err(TrainError::Device)?);
        }
        Ok(weights)
    }
}

/// Gives each example the next four of its label, as FMKit's augmentation of five signals does.
fn with_repetitions(prepared: &[Prepared], targets: &[usize]) -> Vec<Prepared> {
    let rows = |example: usize| match &prepared[example] {
        Prepared::Inputs(inputs) => inputs[0].as_chunks().0,
        _ => unreachable!("axes are not varied in any other way"),
    };
    let repetitions = |own: usize| {
        let others = (own + 1..targets.len()).chain(0..own).filter(|&other| targets[other] == targets[own]).take(4);
        let others = others.map(|other| aligned(rows(other), rows(own)).expect("they have one length"));
        Prepared::Repetitions(std::iter::once(rows(own).into()).chain(others).collect())
    };
    (0..prepared.len()).into_par_iter().map(repetitions).collect()
}
