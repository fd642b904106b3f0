//! Triangular filter banks, for Mel bands and for bands of speed.

use std::ops::{Add, Mul};

/// Overlapping triangles that each average a few bins of a spectrum.
pub struct FilterBank {
    /// The first bin of each band, and the weights from there on.
    bands: Vec<(usize, Vec<f32>)>,
}

impl FilterBank {
    /// Band `b` rises from `edges[b]`, peaks at `edges[b + 1]` and ends at `edges[b + 2]`.
    ///
    /// Edges are in bins, of which there are `bins`. A slope narrower than one bin is widened to
    /// it, so that no band falls between two bins; a band wholly outside the spectrum gives 0.
    pub fn new(edges: &[f32], bins: usize) -> Self {
        let band = |edges: &[f32]| {
            let centre = edges[1];
            let (rise, fall) = ((centre - edges[0]).max(1.0), (edges[2] - centre).max(1.0));
            let end = ((centre + fall).ceil().max(0.0) as usize).min(bins);
            let first = ((centre - rise).ceil().max(0.0) as usize).min(end);
            let weight = |bin: usize| {
                let offset = bin as f32 - centre;
                (1.0 - offset.abs() / if offset < 0.0 { rise } else { fall }).max(0.0)
            };
            let sum = (first..end).map(weight).sum::<f32>().max(1e-6);
            (first, (first..end).map(|bin| weight(bin) / sum).collect())
        };
        Self { bands: edges.windows(3).map(band).collect() }
    }

    /// The weighted mean of `spectrum` in each band.
    pub fn apply<'a, T>(&'a self, spectrum: &'a [T]) -> impl Iterator<Item = T> + 'a
    where
        T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>,
    {
        self.bands.iter().map(|(first, weights)| {
            spectrum[*first..].iter().zip(weights).fold(T::default(), |sum, (&bin, &weight)| sum + bin * weight)
        })
    }
}
