//! A take while it is being written.

use glam::DVec3;

use crate::{Raw, glove, series::places, signal::RATE_HZ};

/// A take ends after this much stillness, or at its longest.
const STILL_MS: f64 = 1000.0;
const LONGEST_MS: f64 = 30_000.0;
/// A phone's take keeps this much from before it moved.
const LEAD_MS: f64 = 300.0;
/// A hand that only holds a phone turns it more slowly than this, in rad/s.
const STILL_TURN: f64 = 0.5;

/// The samples of a pointer or of a phone, but not of both.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    times_ms: Vec<f64>,
    samples: Vec<Vec<f64>>,
    /// When it first and last moved.
    moved_ms: Option<[f64; 2]>,
}

impl Capture {
    fn push(&mut self, ms: f64, sample: Vec<f64>, moves: bool) {
        if self.times_ms.last().is_some_and(|&last| ms <= last) {
            return;
        }
        self.times_ms.push(ms);
        self.samples.push(sample);
        if moves {
            self.moved_ms.get_or_insert([ms; 2])[1] = ms;
        } else if self.moved_ms.is_none() {
            let old = self.times_ms.partition_point(|&time| time < ms - LEAD_MS);
            drop((self.times_ms.drain(..old), self.samples.drain(..old)));
        }
    }

    /// A place on the screen, with y up.
    pub fn point(&mut self, ms: f64, x: f64, y: f64) {
        let moves = self.samples.last().is_none_or(|last| *last != [x, y]);
        self.push(ms, vec![x, y], moves);
    }

    /// A phone's acceleration without gravity, its turning in rad/s, and gravity, each along its right, top and face.
    pub fn sense(&mut self, ms: f64, [force, turn, gravity]: [[f64; 3]; 3]) {
        let moves = DVec3::from(force).length() > 2.5 * glove::STILL || DVec3::from(turn).length() > STILL_TURN;
        // As a glove on a finger that points where the phone's top does.
        self.push(
            ms,
            [force, turn, gravity].into_iter().flat_map(|[right, top, face]| [top, -right, face]).collect(),
            moves,
        );
    }

    pub fn has_begun(&self) -> bool {
        self.moved_ms.is_some()
    }

    pub fn is_over(&self, now_ms: f64) -> bool {
        self.moved_ms.is_some_and(|[first, last]| now_ms > last + STILL_MS || now_ms > first + LONGEST_MS)
    }

    /// A plain trajectory, or a glove's rows with the phone as both sensors.
    pub fn finish(&self) -> Raw {
        let (start, len) = (self.times_ms.first().copied().unwrap_or(0.0), self.times_ms.len());
        let (columns, rows): (_, Vec<Vec<f64>>) = if len < 2 || self.samples[0].len() == 2 {
            (3, self.times_ms.iter().zip(&self.samples).map(|(ms, at)| [&[ms - start], &at[..]].concat()).collect())
        } else {
            let times = (0..)
                .map(|row| f64::from(row) * 1000.0 / RATE_HZ)
                .take_while(|ms| start + ms <= self.times_ms[len - 1]);
            let row = |(ms, (at, share)): (f64, (usize, f64))| {
                let sensor: Vec<f64> =
                    self.samples[at].iter().zip(&self.samples[at + 1]).map(|(a, b)| a + (b - a) * share).collect();
                [&[0.0, ms], &sensor[..], &sensor[..]].concat()
            };
            (20, times.clone().zip(places(&self.times_ms, times.map(|ms| start + ms))).map(row).collect())
        };
        Raw::new(columns, rows.concat()).expect("both layouts are known")
    }
}
