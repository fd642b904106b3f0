//! Distances between sequences of frames, and clustering on any distance.

pub mod cluster;
mod dsw;
mod dtw;

pub use dsw::{Scaled, dsw, dsw_path};
pub use dtw::{Dtw, euclidean, euclidean_path, stiff};

/// How two sequences were matched.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    pub distance: f32,
    /// A frame of each, from the first two to the last two.
    pub pairs: Vec<[usize; 2]>,
}

impl Alignment {
    fn backwards(distance: f32, pairs: impl Iterator<Item = [usize; 2]>) -> Self {
        let mut pairs: Vec<_> = pairs.collect();
        pairs.reverse();
        Self { distance, pairs }
    }
}
