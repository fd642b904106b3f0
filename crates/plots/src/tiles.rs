//! Stretches of a recording as levels, from which any view of it is drawn.
//!
//! Frame `n` of a recording shows the time from `n` to `n + 1` frame periods, whichever tile it is in.

use std::ops::Range;

use handwave_signal::{
    SignalError,
    baseband::{BASEBAND_RATE_HZ, Baseband, DELAY_SECS},
    echo::Echo,
    mel::{self, Mel, MelSettings},
    sonar::{self, Sonar, SonarSettings},
};
use serde::{Deserialize, Serialize};

use crate::{
    colours::{self, SONAR_REACH},
    scroll::Image,
};

/// The noise floor is learnt from this much audio before a tile.
const LEAD_SECS: f64 = 1.0;
/// The waveform is this many times finer than the columns.
const WAVE_STEPS: usize = 5;
/// Stored levels reach this far past white, for when the contrast is lowered.
const HEADROOM: f32 = 1.5;
/// An echo this many times weaker than its carrier fills the waveform's height.
const ECHO_GAIN: f32 = 4.0;
const WRITING_HEIGHT: usize = 128;
const WAVE_COLOUR: [u8; 4] = [255, 176, 92, 255];

pub fn frame_rate_hz(carrier_hz: Option<f64>) -> f64 {
    if carrier_hz.is_some() { sonar::FRAME_RATE_HZ } else { mel::FRAME_RATE_HZ }.into()
}

/// Where a tile lies in its recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub first_frame: u64,
    pub columns: usize,
    /// The frames in a column, of which it shows the strongest.
    pub pool: usize,
}

impl Place {
    /// These seconds, in no more than so many columns.
    pub fn over(secs: &Range<f64>, carrier_hz: Option<f64>, most_columns: usize) -> Self {
        let rate = frame_rate_hz(carrier_hz);
        let first_frame = (secs.start * rate) as u64;
        let frames = ((secs.end * rate).ceil() as u64).saturating_sub(first_frame).max(1) as usize;
        let pool = frames.div_ceil(most_columns);
        Self { first_frame, columns: frames.div_ceil(pool), pool }
    }

    /// The audio that it is made from.
    pub fn needs_secs(&self, carrier_hz: Option<f64>) -> Range<f64> {
        let secs = |frame: u64| frame as f64 / frame_rate_hz(carrier_hz);
        (secs(self.first_frame) - LEAD_SECS).max(0.0)..secs(self.first_frame + (self.columns * self.pool) as u64) + 0.1
    }
}

/// Column by column, each from the top.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub place: Place,
    frame_rate_hz: f64,
    height: usize,
    #[serde(with = "serde_bytes")]
    levels: Vec<u8>,
    /// Empty for scratch input.
    #[serde(with = "serde_bytes")]
    turns: Vec<u8>,
    /// How far the waveform reaches down and up, on a root scale; for sonar, the echo against the carrier on a linear one.
    #[serde(with = "serde_bytes")]
    wave: Vec<u8>,
}

impl Tile {
    /// `samples` are those of [`Place::needs_secs`], as far as the recording has them.
    pub fn new(
        place: Place,
        samples: &[f32],
        sample_rate_hz: u32,
        carrier_hz: Option<f64>,
    ) -> Result<Self, SignalError> {
        let (frame_rate_hz, start_secs) = (frame_rate_hz(carrier_hz), place.needs_secs(carrier_hz).start);
        let height = if carrier_hz.is_some() { 2 * SONAR_REACH + 1 } else { MelSettings::default().bands };
        let (levels, wave) = (vec![0; height * place.columns], vec![0; 2 * WAVE_STEPS * place.columns]);
        let turns = if carrier_hz.is_some() { levels.clone() } else { Vec::new() };
        let mut tile = Self { place, frame_rate_hz, height, levels, turns, wave };
        let times =
            |first_secs: f64, rate_hz: f64| (0u64..).map(move |step| start_secs + first_secs + step as f64 / rate_hz);
        if let Some(carrier_hz) = carrier_hz {
            let (band, settings) = (Baseband::of(samples, sample_rate_hz, carrier_hz)?, SonarSettings::default());
            let mut middles = times(DELAY_SECS + f64::from(settings.window_secs) / 2.0, frame_rate_hz);
            let (mut sonar, mut echo) = (Sonar::new(settings, carrier_hz)?, Echo::new(settings.high_pass_hz));
            band.iter().for_each(|&it| sonar.step(it, |frame| tile.put(middles.next(), colours::sonar_levels(frame))));
            let echoes =
                band.iter().filter_map(|&it| echo.step(it)).map(|it| it.echo.re / it.carrier_power.sqrt().max(1e-9));
            times(DELAY_SECS, BASEBAND_RATE_HZ.into())
                .zip(echoes)
                .for_each(|(secs, it)| tile.trace(secs, [ECHO_GAIN.powi(2) * it * it.abs(); 2]));
        } else {
            let settings = MelSettings::default();
            let mut middles = times(f64::from(settings.window_secs) / 2.0, frame_rate_hz);
            let levels =
                |frame: &mel::MelFrame<'_>| tile.put(middles.next(), colours::mel_levels(frame).map(|it| (it, 0.0)));
            Mel::new(settings, sample_rate_hz)?.push(samples, levels);
            let few = samples.chunks(8).map(|few| handwave_signal::extremes(few.iter().copied()));
            times(0.0, f64::from(sample_rate_hz) / 8.0)
                .zip(few)
                .for_each(|(secs, extremes)| tile.trace(secs, extremes));
        }
        Ok(tile)
    }

    /// The whole path of some handwriting, whatever the place.
    pub fn of_writing(place: Place, rows: &[handwave_motion::Row]) -> Self {
        let levels = crate::writing::levels(rows, place.columns, WRITING_HEIGHT);
        let levels = levels.into_iter().map(|level| (level * 255.0 / HEADROOM) as u8).collect();
        let wave = vec![0; 2 * WAVE_STEPS * place.columns];
        Self { place, frame_rate_hz: frame_rate_hz(None), height: WRITING_HEIGHT, levels, turns: Vec::new(), wave }
    }

    pub fn secs(&self) -> Range<f64> {
        let Place { first_frame, columns, pool } = self.place;
        first_frame as f64 / self.frame_rate_hz..(first_frame as f64 + (columns * pool) as f64) / self.frame_rate_hz
    }

    /// In columns from the tile's start.
    fn position(&self, secs: f64) -> f64 {
        (secs * self.frame_rate_hz - self.place.first_frame as f64) / self.place.pool as f64
    }

    fn step_at(&self, secs: f64, steps: usize) -> Option<usize> {
        let position = self.position(secs);
        (0.0..self.place.columns as f64).contains(&position).then_some((position * steps as f64) as usize)
    }

    fn put(&mut self, secs: Option<f64>, bins: impl Iterator<Item = (f32, f32)>) {
        let Some(column) = secs.and_then(|secs| self.step_at(secs, 1)) else { return };
        for (at, (level, turns)) in (column * self.height..).zip(bins) {
            let level = (level * 255.0 / HEADROOM) as u8;
            if level > self.levels[at] {
                self.levels[at] = level;
                self.turns.get_mut(at).into_iter().for_each(|stored| *stored = (turns * 255.0) as u8);
            }
        }
    }

    fn trace(&mut self, secs: f64, [low, high]: [f32; 2]) {
        let Some(step) = self.step_at(secs, WAVE_STEPS) else { return };
        for (stored, reach) in self.wave[2 * step..].iter_mut().zip([-low, high]) {
            *stored = (*stored).max((255.0 * reach.max(0.0).sqrt()) as u8);
        }
    }
}

/// Some seconds of a recording, at one column for each pixel.
pub struct View {
    secs: Range<f64>,
    width: usize,
    height: usize,
    levels: Vec<u8>,
    turns: Vec<u8>,
    wave: Vec<[u8; 2]>,
    /// Of the tile that each column is from; 0 where none has been drawn.
    pools: Vec<usize>,
}

impl View {
    pub fn new(secs: Range<f64>, width: usize) -> Self {
        let width = width.max(1);
        let (levels, turns, wave, pools) = (vec![0; width], vec![0; width], vec![[0; 2]; width], vec![0; width]);
        Self { secs, width, height: 1, levels, turns, wave, pools }
    }

    /// Fills the columns that a tile covers, unless a finer one has.
    pub fn draw(&mut self, tile: &Tile) {
        let (height, count) = (tile.height, tile.place.columns);
        if self.height != height {
            (self.height, self.levels, self.turns) =
                (height, vec![0; height * self.width], vec![0; height * self.width]);
        }
        // Rounded, so that a view of exactly one tile has exactly its columns.
        let [left, right] =
            [self.secs.start, self.secs.end].map(|secs| (1024.0 * tile.position(secs)).round() / 1024.0);
        let step = (right - left) / self.width as f64;
        let pixel = |position: f64| ((position - left) / step).clamp(0.0, self.width as f64);
        for x in pixel(0.0) as usize..pixel(count as f64).ceil() as usize {
            let (from, to) = (left + step * x as f64, left + step * (x + 1) as f64);
            let (levels, turns) = (&mut self.levels[x * height..][..height], &mut self.turns[x * height..][..height]);
            match std::mem::replace(&mut self.pools[x], tile.place.pool) {
                finer if finer > 0 && finer < tile.place.pool => {
                    self.pools[x] = finer;
                    continue;
                }
                same if same == tile.place.pool => {}
                _ => {
                    levels.fill(0);
                    self.wave[x] = [0; 2];
                }
            }
            let covered = |steps: usize| {
                let first = ((from * steps as f64) as usize).min(count * steps - 1);
                first..((to * steps as f64).round() as usize).clamp(first + 1, count * steps)
            };
            let column = |column: usize| &tile.levels[column * height..][..height];
            for at in covered(1) {
                let phases = tile.turns.get(at * height..).unwrap_or_default().iter().chain(std::iter::repeat(&0));
                for (((level, turn), new), phase) in levels.iter_mut().zip(&mut *turns).zip(column(at)).zip(phases) {
                    if *new >= *level {
                        (*level, *turn) = (*new, *phase);
                    }
                }
            }
            if step < 1.0 {
                let between = ((from + to) / 2.0 - 0.5).clamp(0.0, (count - 1) as f64);
                let (share, pairs) =
                    (between.fract() as f32, column(between as usize).iter().zip(column(between.ceil() as usize)));
                levels.iter_mut().zip(pairs).for_each(|(level, (&a, &b))| {
                    *level = (f32::from(a) + share * (f32::from(b) - f32::from(a))) as u8;
                });
            }
            for [low, high] in &tile.wave.as_chunks::<2>().0[covered(WAVE_STEPS)] {
                self.wave[x] = [self.wave[x][0].max(*low), self.wave[x][1].max(*high)];
            }
        }
    }

    fn image(&self, rows: Range<usize>, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Image {
        let mut pixels = vec![[0; 4]; rows.len() * self.width];
        for (y, row) in rows.clone().zip(pixels.chunks_exact_mut(self.width)) {
            row.iter_mut().enumerate().filter(|(x, _)| self.pools[*x] > 0).for_each(|(x, it)| *it = pixel(x, y));
        }
        Image { width: self.width, height: rows.len(), pixels: pixels.into_flattened() }
    }

    /// At a `contrast` of 1 it looks as the live picture does.
    pub fn magnitude(&self, contrast: f32) -> Image {
        let colours: [_; 256] =
            std::array::from_fn(|stored| colours::magnitude(stored as f32 * contrast * HEADROOM / 255.0));
        self.image(0..self.height, |x, y| colours[usize::from(self.levels[x * self.height + y])])
    }

    pub fn phase(&self, contrast: f32) -> Image {
        self.image(0..self.height, |x, y| {
            let [level, turns] = [&self.levels, &self.turns].map(|plane| f32::from(plane[x * self.height + y]) / 255.0);
            colours::phase(level * contrast * HEADROOM, turns)
        })
    }

    pub fn waveform(&self, height: usize, contrast: f32) -> Image {
        self.image(0..height, |x, y| {
            let up = 255.0 * (1.0 - (2 * y + 1) as f32 / height as f32) / contrast;
            let [low, high] = self.wave[x].map(f32::from);
            if y == height / 2 || (-low..=high).contains(&up) { WAVE_COLOUR } else { [0; 4] }
        })
    }
}
