//! The graph of nearest neighbours.

use handwave_signal::{lanes::dot, quantile};
use handwave_warp::stiff;

/// Finding the neighbours takes time in the square of this.
pub const MAX_CLIPS: usize = 20_000;
/// So many are picked by a plain distance, and only they are warped.
const CANDIDATES: usize = 48;
const LISTED: usize = 24;
/// So many are joined.
const JOINED: usize = 6;
/// How steeply an edge's weight falls with its length, against the shortest of its clip.
const FALL: i32 = 6;
/// A neighbour at this share of the usual distance is the same sound again.
const SAME: f32 = 0.02;

pub struct Graph {
    /// For each clip, others with their distances, the nearest first.
    nearest: Vec<Vec<(usize, f32)>>,
    /// For each clip, its neighbours with weights that sum to 1. Every edge is in both lists.
    pub(crate) edges: Vec<Vec<(usize, f32)>>,
}

/// Half the frames and half the bands, which is enough to pick candidates by.
fn shrunk(outline: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; (outline.len() / width).div_ceil(2) * width.div_ceil(2)];
    outline
        .iter()
        .enumerate()
        .for_each(|(at, value)| sums[at / width / 2 * width.div_ceil(2) + at % width / 2] += value);
    sums
}

impl Graph {
    /// From outlines of one size, whose frames are `width` wide. `on_progress` gets the share that is done.
    pub fn new(outlines: &[Vec<f32>], width: usize, stiffness: f32, mut on_progress: impl FnMut(f32)) -> Self {
        let small: Vec<Vec<f32>> = outlines.iter().map(|outline| shrunk(outline, width)).collect();
        let squares: Vec<f32> = small.iter().map(|it| dot(it, it)).collect();
        let mut nearest = Vec::with_capacity(outlines.len());
        // Some clips at a time, so that each of the others is fetched from memory once for all of them.
        for first in (0..outlines.len()).step_by(32) {
            let some = first..(first + 32).min(outlines.len());
            let mut rows = vec![Vec::with_capacity(outlines.len()); some.len()];
            for (other, (theirs, square)) in small.iter().zip(&squares).enumerate() {
                for (clip, row) in some.clone().zip(&mut rows).filter(|(clip, _)| *clip != other) {
                    row.push((other, square - 2.0 * dot(&small[clip], theirs)));
                }
            }
            for (clip, mut row) in some.clone().zip(rows) {
                if row.len() > CANDIDATES {
                    row.select_nth_unstable_by(CANDIDATES, |a, b| a.1.total_cmp(&b.1));
                }
                let warped =
                    |&(other, _): &(usize, f32)| (other, stiff(&outlines[clip], &outlines[other], width, stiffness));
                let mut row: Vec<(usize, f32)> = row.iter().take(CANDIDATES).map(warped).collect();
                row.sort_by(|a, b| a.1.total_cmp(&b.1));
                row.truncate(LISTED);
                nearest.push(row);
            }
            on_progress(some.end as f32 / outlines.len() as f32);
        }
        let mut graph = Self { nearest, edges: vec![Vec::new(); outlines.len()] };
        graph.join();
        graph
    }

    fn join(&mut self) {
        // A copy must not make all its other neighbours look far away.
        let least = (0.3 * self.usual_distance()).max(1e-9);
        for (clip, nearest) in self.nearest.iter().enumerate() {
            for &(other, distance) in nearest.iter().take(JOINED) {
                let weight = (nearest[0].1.max(least) / distance.max(least)).powi(FALL);
                self.edges[clip].push((other, weight));
                self.edges[other].push((clip, weight));
            }
        }
        for edges in &mut self.edges {
            edges.sort_by_key(|edge| edge.0);
            let sum: f32 = edges.iter().map(|edge| edge.1).sum();
            let both_ways = edges.chunk_by(|a, b| a.0 == b.0);
            *edges = both_ways.map(|same| (same[0].0, same.iter().map(|edge| edge.1).sum::<f32>() / sum)).collect();
        }
    }

    /// From a clip to a near one that is no copy of it.
    fn usual_distance(&self) -> f32 {
        quantile(&mut self.nearest.iter().filter_map(|row| Some(row.get(2).or(row.last())?.1)).collect::<Vec<_>>(), 0.5)
    }

    /// The most alike first.
    pub fn similar(&self, clip: usize) -> impl Iterator<Item = usize> {
        self.nearest[clip].iter().map(|(other, _)| *other)
    }

    /// For each clip, whether another is the same sound.
    pub fn duplicates(&self) -> Vec<bool> {
        let limit = (SAME * self.usual_distance()).max(1e-6);
        self.nearest.iter().map(|row| row.first().is_some_and(|(_, distance)| *distance < limit)).collect()
    }

    /// Gives each clip the weighted mean of its neighbours' rows of `width` values.
    pub(crate) fn average(&self, values: &[f32], width: usize) -> Vec<f32> {
        let mut means = vec![0.0; values.len()];
        for (mean, edges) in means.chunks_exact_mut(width).zip(&self.edges) {
            for (other, weight) in edges {
                mean.iter_mut().zip(&values[other * width..]).for_each(|(mean, value)| *mean += weight * value);
            }
        }
        means
    }
}
