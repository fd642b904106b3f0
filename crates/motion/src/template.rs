//! Aligning repetitions, and what is made of them: templates, and new signals to train on.

use handwave_signal::Random;
use handwave_warp::Dtw;
use rand::RngExt;

use crate::{AXES, MotionError, Row, Signal};

const BAND: usize = 50;

/// A signal on the clock of another: each row is the mean of the rows that are matched to it.
pub fn aligned(signal: &[Row], onto: &[Row]) -> Result<Vec<Row>, MotionError> {
    let dtw = Dtw { band: Some(BAND), ..Dtw::default() };
    let pairs = dtw.align(onto.as_flattened(), signal.as_flattened(), AXES).ok_or(MotionError::Band(BAND))?.pairs;
    let mean = |pairs: &[[usize; 2]]| {
        std::array::from_fn(|axis| pairs.iter().map(|[_, own]| signal[*own][axis]).sum::<f32>() / pairs.len() as f32)
    };
    Ok(pairs.chunk_by(|a, b| a[0] == b[0]).map(mean).collect())
}

/// Augmentation: one of several aligned repetitions, with a stretch of it taken from another.
pub fn swap_segment(repetitions: &[Vec<Row>], random: &mut Random) -> Vec<Row> {
    let [base, donor] = [(); 2].map(|()| &repetitions[random.random_range(0..repetitions.len())]);
    let (mut rows, start) = (base.clone(), random.random_range(0..base.len()));
    let segment = start..(start + random.random_range(1..=base.len().div_ceil(2))).min(base.len());
    rows[segment.clone()].copy_from_slice(&donor[segment]);
    rows
}

#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    pub mean: Signal,
    pub variances: Vec<Row>,
}

impl Template {
    /// From repetitions that are z-scored, on the first one's clock.
    pub fn of(first: &Signal, others: &[Signal]) -> Result<Self, MotionError> {
        let mut template =
            Self { mean: Signal { hand: Vec::new(), ..first.clone() }, variances: vec![[0.0; AXES]; first.rows.len()] };
        for (count, other) in (2..).zip(others) {
            template.blend(&aligned(&other.rows, &first.rows)?, 1.0 / count as f32);
        }
        Ok(template)
    }

    /// Takes in a later repetition, which then makes up this share of it.
    pub fn update(&mut self, signal: &Signal, share: f32) -> Result<(), MotionError> {
        self.blend(&aligned(&signal.rows, &self.mean.rows)?, share);
        Ok(())
    }

    fn blend(&mut self, rows: &[Row], share: f32) {
        let own = self.mean.rows.as_flattened_mut().iter_mut().zip(self.variances.as_flattened_mut());
        for ((mean, variance), value) in own.zip(rows.as_flattened()) {
            let off = value - *mean;
            (*mean, *variance) = (*mean + share * off, (1.0 - share) * (*variance + share * off * off));
        }
    }

    /// As a file holds it.
    pub fn table(&self) -> Vec<f32> {
        self.mean
            .table()
            .chunks_exact(1 + AXES)
            .zip(&self.variances)
            .flat_map(|(mean, variances)| [mean, variances].concat())
            .collect()
    }
}
