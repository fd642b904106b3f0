//! What a method does with a clip, in a form that can be drawn.

use handwave_recipe::{Classifier, Recipe, Warp};
use handwave_signal::{SignalError, clip::Clip};
use handwave_warp::{Alignment, Scaled, dsw_path, euclidean_path};

use crate::{PredictError, Runner, features, templates::width};

/// An input is covered in this many patches of time, and of speed or pitch.
pub const PATCHES: [usize; 2] = [8, 5];

/// What one network saw, and what it relied on.
pub struct Attention {
    pub name: String,
    /// Its own answer, as the number of a label and a probability.
    pub answer: (usize, f32),
    /// The strength of its input, by frame and band.
    pub input: Vec<Vec<f32>>,
    /// How much less sure it is, in log odds, with each patch covered.
    pub reliance: [[f32; PATCHES[1]]; PATCHES[0]],
}

impl Runner {
    /// Covers one patch of the input after another, for each network. It is empty for a model without networks.
    pub fn attention(&self, clip: &Clip) -> Result<Vec<Attention>, PredictError> {
        let (recipe, inputs) = (&self.header().recipe, self.model().inputs(clip)?);
        let shapes: Vec<[usize; 3]> = recipe.members().iter().map(|member| recipe.front.shape(member.view)).collect();
        let whole = pollster::block_on(self.run(inputs.clone()))?;
        let seen = |(number, member): (usize, &handwave_recipe::Member)| {
            let [_, bands, channels] = shapes[number];
            let strength = |cell: &[f32]| cell.iter().map(|value| value * value).sum::<f32>().sqrt();
            let frames = inputs[number].chunks_exact(bands * channels);
            Attention {
                name: member.name.clone(),
                answer: whole.members[number]
                    .iter()
                    .copied()
                    .enumerate()
                    .max_by(|a, b| a.1.total_cmp(&b.1))
                    .unwrap_or_default(),
                input: frames.map(|frame| frame.chunks_exact(channels).map(strength).collect()).collect(),
                reliance: Default::default(),
            }
        };
        let mut all: Vec<Attention> = recipe.members().iter().enumerate().map(seen).collect();
        // Against the other labels' own sum, which keeps its digits where 1 - p has none left.
        let odds = |shares: &[f32], label: usize| {
            let others: f32 =
                shares.iter().enumerate().filter(|(other, _)| *other != label).map(|(_, share)| share).sum();
            (shares[label].max(1e-30) / others.max(1e-30)).ln()
        };
        for patch in (0..PATCHES[0] * PATCHES[1]).map(|patch| [patch / PATCHES[1], patch % PATCHES[1]]) {
            let mut covered = inputs.clone();
            for (input, [frames, bands, channels]) in covered.iter_mut().zip(&shapes) {
                let is_covered =
                    |cell: usize| [cell / bands * PATCHES[0] / frames, cell % bands * PATCHES[1] / bands] == patch;
                input
                    .chunks_exact_mut(*channels)
                    .enumerate()
                    .filter(|(cell, _)| is_covered(*cell))
                    .for_each(|(_, cell)| cell.fill(0.0));
            }
            let partial = pollster::block_on(self.run(covered))?;
            for ((attention, whole), partial) in all.iter_mut().zip(&whole.members).zip(&partial.members) {
                attention.reliance[patch[0]][patch[1]] =
                    odds(whole, attention.answer.0) - odds(partial, attention.answer.0);
            }
        }
        Ok(all)
    }
}

type Frames = Vec<Vec<f32>>;

/// Two clips as the frames of a warping recipe, and how it matches them.
pub fn align(recipe: &Recipe, clips: [&Clip; 2]) -> Result<([Frames; 2], Alignment), SignalError> {
    let [a, b] = clips.map(|clip| features::inputs(clip, recipe).map(|mut inputs| inputs.swap_remove(0)));
    let (a, b, width) = (a?, b?, width(recipe));
    let alignment = match &recipe.classifier {
        Classifier::Nearest { warp: Warp::Dsw { scales, debt_limit }, .. } => {
            dsw_path(&Scaled::new(&a, width, scales), &Scaled::new(&b, width, scales), *debt_limit)
        }
        _ => euclidean_path(&a, &b, width),
    };
    Ok(([a, b].map(|frames| frames.chunks_exact(width).map(<[f32]>::to_vec).collect()), alignment))
}

/// Where a published front end starts to look, if it looks for `span_secs`. That may be before the clip.
pub fn start_secs(clip: &Clip, span_secs: f32) -> Result<f32, SignalError> {
    Ok(features::published_focus(clip, span_secs)?.start)
}
