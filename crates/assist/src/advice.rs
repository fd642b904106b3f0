//! What the labels so far say about the other clips, and about one another.

use serde::{Deserialize, Serialize};

use crate::Graph;

/// Labels spread this many steps along the graph, and keep this share of their weight at each.
const STEPS: usize = 40;
const KEPT: f32 = 0.99;
/// A clip that only this much of any label has reached is as unsure as it is sure.
const FAINT: f32 = 0.02;
/// So many clips are chosen to complement one another. The rest are ranked by their own doubt.
const CHOSEN: usize = 60;
/// How much the doubt of its neighbours adds to a clip's worth, and how much of it goes once the clip is labelled.
const CROWD: f32 = 0.3;
const RELIEF: f32 = 0.7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// For a clip without a label: the likeliest one, and how sure that is.
    pub suggestion: Option<(usize, f32)>,
    /// How much there is to learn from labelling it; higher is more.
    pub worth: f32,
    /// For a clip with a label: how far its neighbours speak against it, from -1 to 1.
    pub suspicion: Option<f32>,
}

/// The place of the greatest value, that value, and the next greatest.
fn best_two(values: &[f32]) -> (usize, f32, f32) {
    values.iter().enumerate().fold((0, 0.0, 0.0), |(best, first, second), (place, &value)| match value > first {
        true => (place, value, first),
        false => (best, first, value.max(second)),
    })
}

impl Graph {
    /// `labels` has each clip's label, if it has one, numbered from 0.
    pub fn advise(&self, labels: &[Option<usize>]) -> Vec<Advice> {
        let width = labels.iter().flatten().max().map_or(1, |last| last + 1);
        let clamp = |beliefs: &mut [f32]| {
            for (row, label) in beliefs.chunks_exact_mut(width).zip(labels) {
                match *label {
                    Some(label) => row.iter_mut().enumerate().for_each(|(place, it)| *it = f32::from(place == label)),
                    None => row.iter_mut().for_each(|it| *it *= KEPT),
                }
            }
        };
        let mut beliefs = vec![0.0; labels.len() * width];
        clamp(&mut beliefs);
        for _ in 0..STEPS {
            beliefs = self.average(&beliefs, width);
            clamp(&mut beliefs);
        }
        let near = self.average(&beliefs, width);
        let around: Vec<f32> =
            near.iter().zip(self.average(&near, width)).map(|(near, far)| (near + far) / 2.0).collect();

        let advice = |((label, belief), around): ((&Option<usize>, &[f32]), &[f32])| match *label {
            Some(label) => {
                let against = around
                    .iter()
                    .enumerate()
                    .filter(|(other, _)| *other != label)
                    .map(|(_, it)| *it)
                    .fold(0.0, f32::max);
                Advice { suspicion: Some(against - around[label]), ..Advice::default() }
            }
            None => {
                let ((best, first, second), sum) = (best_two(belief), belief.iter().sum::<f32>() + FAINT);
                let suggestion = (first > 0.0 && width > 1).then_some((best, first / sum));
                Advice { suggestion, worth: 1.0 - (first - second) / sum, suspicion: None }
            }
        };
        let mut advice: Vec<Advice> =
            labels.iter().zip(beliefs.chunks_exact(width)).zip(around.chunks_exact(width)).map(advice).collect();
        self.choose(&mut advice);
        advice
    }

    /// Ranks first those that settle the most doubt together, so that a run of labels is not spent on one spot.
    fn choose(&self, advice: &mut [Advice]) {
        let reach: Vec<Vec<(usize, f32)>> = (0..advice.len()).map(|clip| self.reach(clip)).collect();
        let mut doubts: Vec<f32> = advice.iter().map(|it| it.worth).collect();
        for turn in 0..CHOSEN {
            let crowd =
                |reach: &[(usize, f32)]| reach.iter().map(|&(other, nearness)| nearness * doubts[other]).sum::<f32>();
            let gain =
                |(&doubt, reach): (&f32, &Vec<_>)| if doubt > 0.0 { doubt * (1.0 + CROWD * crowd(reach)) } else { 0.0 };
            let (clip, gain, _) = best_two(&doubts.iter().zip(&reach).map(gain).collect::<Vec<_>>());
            if gain <= 0.0 {
                break;
            }
            (advice[clip].worth, doubts[clip]) = (2.0 - turn as f32 / CHOSEN as f32, 0.0);
            reach[clip].iter().for_each(|&(other, nearness)| doubts[other] *= 1.0 - RELIEF * (2.0 * nearness).min(1.0));
        }
    }

    /// The clips within two steps, each with its nearness, which is 1 for the nearest.
    fn reach(&self, clip: usize) -> Vec<(usize, f32)> {
        let onward = |&(near, weight): &(usize, f32)| {
            self.edges[near].iter().map(move |(far, next)| (*far, 0.7 * weight * next))
        };
        let steps = self.edges[clip].iter().copied().chain(self.edges[clip].iter().flat_map(onward));
        let mut steps: Vec<(usize, f32)> = steps.filter(|step| step.0 != clip && step.1 > 1e-3).collect();
        steps.sort_by_key(|step| step.0);
        let sums =
            steps.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|step| step.1).sum::<f32>()));
        let most = sums.clone().map(|sum| sum.1).fold(1e-9, f32::max);
        sums.map(|(other, sum)| (other, sum / most)).collect()
    }
}
