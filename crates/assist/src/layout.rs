//! Clusters and a map of the graph. Labels play no part.

use std::collections::BTreeMap;

use handwave_signal::{Random, extremes};
use rand::{RngExt, SeedableRng};

use crate::Graph;

const ROUNDS: usize = 150;
/// For each pull along an edge, so many clips at random push.
const PUSHES: usize = 5;

impl Graph {
    /// Each clip's cluster, numbered from the largest. Clips keep joining the cluster that weighs most among their neighbours.
    pub fn clusters(&self) -> Vec<usize> {
        let mut clusters: Vec<usize> = (0..self.edges.len()).collect();
        for _ in 0..20 {
            for (clip, edges) in self.edges.iter().enumerate() {
                let mut weights = BTreeMap::<usize, f32>::new();
                edges.iter().for_each(|&(other, weight)| *weights.entry(clusters[other]).or_default() += weight.sqrt());
                clusters[clip] =
                    weights.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(clusters[clip], |best| best.0);
            }
        }
        let mut sizes: Vec<(usize, usize)> = (0..clusters.len()).map(|cluster| (0, cluster)).collect();
        clusters.iter().for_each(|&cluster| sizes[cluster].0 += 1);
        sizes.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
        let mut ranks = vec![0; sizes.len()];
        sizes.iter().enumerate().for_each(|(rank, &(_, cluster))| ranks[cluster] = rank);
        clusters.into_iter().map(|cluster| ranks[cluster]).collect()
    }

    /// A place from 0 to 1 for each clip, near its neighbours: edges pull and random pairs push, as in UMAP.
    pub fn map(&self) -> Vec<[f32; 2]> {
        let (count, random) = (self.edges.len(), &mut Random::seed_from_u64(0));
        // Smoothed noise starts neighbours off together, so that a group is not torn in two.
        let noise: Vec<f32> = (0..2 * count).map(|_| random.random()).collect();
        let mut places = fitted((0..30).fold(noise, |places, _| self.average(&places, 2)).as_chunks::<2>().0, 10.0);
        for round in 0..ROUNDS {
            let pace = 1.0 - round as f32 / ROUNDS as f32;
            let mut shift = |clip: usize, other: usize, force: fn(f32) -> f32| {
                let apart = [0, 1].map(|axis| places[clip][axis] - places[other][axis]);
                let force = force(apart[0] * apart[0] + apart[1] * apart[1]);
                (0..2).for_each(|axis| places[clip][axis] += pace * (force * apart[axis]).clamp(-4.0, 4.0));
            };
            for (clip, edges) in self.edges.iter().enumerate() {
                for &(other, weight) in edges {
                    if random.random::<f32>() < 4.0 * weight {
                        shift(clip, other, |squared| -1.0 / (1.0 + squared));
                        shift(other, clip, |squared| -1.0 / (1.0 + squared));
                        for _ in 0..PUSHES {
                            shift(clip, random.random_range(0..count), |squared| {
                                2.0 / ((0.01 + squared) * (1.0 + squared))
                            });
                        }
                    }
                }
            }
        }
        fitted(&places, 1.0)
    }
}

/// Stretched over a square of this size.
fn fitted(places: &[[f32; 2]], size: f32) -> Vec<[f32; 2]> {
    let bounds = [0, 1].map(|axis| extremes(places.iter().map(|place| place[axis])));
    let fit = |value: f32, [low, high]: [f32; 2]| size * (value - low + 1e-9) / (high - low + 2e-9);
    places.iter().map(|place| [0, 1].map(|axis| fit(place[axis], bounds[axis]))).collect()
}
