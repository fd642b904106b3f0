//! Which part of a recording the editor shows, and which tiles that takes.

use std::ops::Range;

use crate::{
    axes::Tick,
    tiles::{Place, frame_rate_hz},
};

const SHORTEST_SECS: f64 = 0.1;
const FINE_COLUMNS: usize = 512;
/// The fine tile with which every recording starts.
pub const FIRST_TILE: Place = Place { first_frame: 0, columns: FINE_COLUMNS, pool: 1 };
/// Coarse tiles are small enough to keep for a whole recording.
const COARSE: Place = Place { first_frame: 0, columns: 256, pool: 8 };

#[derive(Clone, Debug, PartialEq)]
pub struct Viewport {
    pub secs: Range<f64>,
    pub total_secs: f64,
}

impl Viewport {
    /// As near to these seconds as the recording allows.
    pub fn new(secs: Range<f64>, total_secs: f64) -> Self {
        let length = (secs.end - secs.start).max(SHORTEST_SECS).min(total_secs);
        let start = ((secs.start + secs.end - length) / 2.0).clamp(0.0, total_secs - length);
        Self { secs: start..start + length, total_secs }
    }

    pub fn length(&self) -> f64 {
        self.secs.end - self.secs.start
    }

    /// The time at a share of the width.
    pub fn secs_at(&self, share: f64) -> f64 {
        self.secs.start + share * self.length()
    }

    pub fn share_of(&self, secs: f64) -> f64 {
        (secs - self.secs.start) / self.length()
    }

    pub fn pan(&mut self, by_secs: f64) {
        *self = Self::new(self.secs.start + by_secs..self.secs.end + by_secs, self.total_secs);
    }

    /// Shows `factor` times as much, and keeps the time at `share` of the width where it is.
    pub fn zoom(&mut self, factor: f64, share: f64) {
        let length = (self.length() * factor).max(SHORTEST_SECS).min(self.total_secs);
        let start = self.secs_at(share) - share * length;
        *self = Self::new(start..start + length, self.total_secs);
    }

    /// Pans to these seconds, but only if they are out of sight.
    pub fn reveal(&mut self, secs: Range<f64>) {
        if secs.end < self.secs.start || secs.start > self.secs.end {
            self.pan((secs.start + secs.end) / 2.0 - self.secs_at(0.5));
        }
    }

    /// The full tiles for a picture this wide, those in sight first; none if coarse ones are enough.
    pub fn fine_tiles(&self, carrier_hz: Option<f64>, width: usize) -> Vec<Place> {
        let rate = frame_rate_hz(carrier_hz);
        if self.length() * rate > (width * COARSE.pool) as f64 / 2.0 {
            return Vec::new();
        }
        let number = |secs: f64| (secs * rate) as usize / FINE_COLUMNS;
        let (first, last) = (number(self.secs.start), number(self.secs.end));
        let beside = [(last < number(self.total_secs)).then_some(last + 1), first.checked_sub(1)];
        let place = |number: usize| Place { first_frame: (number * FINE_COLUMNS) as u64, ..FIRST_TILE };
        (first..=last).chain(beside.into_iter().flatten()).map(place).collect()
    }

    /// The coarse tiles of the whole recording, from those in sight on.
    pub fn coarse_tiles(&self, carrier_hz: Option<f64>) -> impl Iterator<Item = Place> + use<> {
        let frames = COARSE.columns * COARSE.pool;
        let [first, last] =
            [self.secs.start, self.total_secs].map(|secs| (secs * frame_rate_hz(carrier_hz)) as usize / frames);
        (first..=last).chain(0..first).map(move |number| Place { first_frame: (number * frames) as u64, ..COARSE })
    }

    /// At round times, no more than `most` of them.
    pub fn ticks(&self, most: usize) -> Vec<Tick> {
        let steps =
            [10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 600_000, 1_800_000];
        let least = 1000.0 * self.length() / most.max(1) as f64;
        let step: u64 = steps.into_iter().find(|&step| step as f64 >= least).unwrap_or(3_600_000);
        let tick = |ms: u64| {
            let fraction = format!(".{:03}", ms % 1000);
            let fraction = &fraction[..if step >= 1000 { 0 } else { 2 + usize::from(step < 100) }];
            let text = format!("{}:{:02}{fraction}", ms / 60_000, ms / 1000 % 60);
            Tick { at: self.share_of(ms as f64 / 1000.0) as f32, text }
        };
        let first = ((1000.0 * self.secs.start) as u64).div_ceil(step);
        (first..=(1000.0 * self.secs.end) as u64 / step).map(|number| tick(number * step)).collect()
    }
}
