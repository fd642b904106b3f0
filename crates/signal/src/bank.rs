//! Triangular filter banks, for Mel bands and for bands of speed.

use crate::lanes::f32x4;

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
            // Whole lanes where the spectrum allows.
            (
                first,
                (first..(first + (end - first).next_multiple_of(4)).min(bins)).map(|bin| weight(bin) / sum).collect(),
            )
        };
        Self { bands: edges.windows(3).map(band).collect() }
    }

    /// The weighted mean of `spectrum` in each band.
    #[inline(always)]
    pub fn apply(&self, spectrum: &[f32], bands: &mut [f32]) {
        for ((first, weights), band) in self.bands.iter().zip(bands) {
            let ((bins, last_bins), (weights, last)) =
                (spectrum[*first..][..weights.len()].as_chunks(), weights.as_chunks());
            let sums = bins.iter().zip(weights).fold(f32x4::ZERO, |sums, (&bins, &weights)| {
                sums + f32x4::from_array(bins) * f32x4::from_array(weights)
            });
            *band = last_bins.iter().zip(last).fold(sums.reduce_add(), |sum, (bin, weight)| sum + bin * weight);
        }
    }

    /// The same for four spectra side by side.
    #[inline(always)]
    pub fn apply_to_four<'a>(&'a self, spectra: &'a [f32x4]) -> impl Iterator<Item = [f32; 4]> + 'a {
        self.bands.iter().map(|(first, weights)| {
            spectra[*first..]
                .iter()
                .zip(weights)
                .fold(f32x4::ZERO, |sum, (&bin, &weight)| sum + bin * weight)
                .to_array()
        })
    }
}
