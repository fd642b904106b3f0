//! Handwave's own front end: a clip in bands of speed or of pitch, and the views of it that networks get.

use std::ops::Range;

use handwave_recipe::{Analysis, Bands, View};
use handwave_signal::{
    SignalError,
    clip::Clip,
    lanes::{self, greater},
};
use num_complex::Complex32;

use super::{mel, sonar};

/// A paced gesture starts and ends where this share of its activity lies outside.
pub const TRIM: f32 = 0.01;

/// A clip analysed in a recipe's bands, at the front end's full frame rate.
pub struct Spectrogram {
    pub frame_rate_hz: u32,
    /// A frame's middle lies this long after its start.
    pub half_window_secs: f32,
    pub bands: usize,
    /// By frame and band: the power over the noise.
    pub power: Vec<f32>,
    /// Sonar only, by frame and band: the turn of the phase since the last frame, less the turn at
    /// the band's own speed, as long as the power.
    pub advance: Vec<Complex32>,
    /// Sonar only, by frame.
    pub carrier_power: Vec<f32>,
    pub speed_mps: Vec<f32>,
    /// The power of the noise in one band.
    pub noise: f32,
    /// By frame: what the segmenter sees.
    pub activity_db: Vec<f32>,
    /// By frame: how much it counts in finding the gesture.
    pub salience: Vec<f32>,
}

/// Where and how a network looks at a spectrogram. Training varies this.
pub struct Look {
    pub secs: Range<f32>,
    /// Moves a paced gesture's start and end by these shares of its activity.
    pub trim: [f32; 2],
    /// Power gains by input frame and by band; none if empty.
    pub frame_gains: Vec<f32>,
    pub band_gains: Vec<f32>,
}

impl Spectrogram {
    /// Fails if the clip is not of the front end's kind.
    pub fn of(clip: &Clip, front: &Bands) -> Result<Self, SignalError> {
        match (clip, &front.analysis) {
            (Clip::Sonar { band, carrier_hz }, Analysis::Sonar(settings)) => {
                sonar::analyse(band, *carrier_hz, settings)
            }
            (Clip::Scratch { samples, sample_rate_hz }, Analysis::Mel(settings)) => {
                mel::analyse(samples, *sample_rate_hz, *settings)
            }
            _ => Err(SignalError::Setting("analysis")),
        }
    }

    pub(super) fn empty(frame_rate_hz: u32, window_secs: f32, bands: usize, frames: usize) -> Self {
        Self {
            frame_rate_hz,
            half_window_secs: window_secs / 2.0,
            bands,
            power: Vec::with_capacity(frames * bands),
            advance: Vec::new(),
            carrier_power: Vec::new(),
            speed_mps: Vec::new(),
            noise: 0.0,
            activity_db: Vec::with_capacity(frames),
            salience: Vec::with_capacity(frames),
        }
    }

    /// With the settings by which every recipe finds its gestures.
    pub fn usual(clip: &Clip) -> Result<Self, SignalError> {
        Self::of(clip, &Bands::usual(clip.kind()))
    }

    /// The clip without its idle ends; all of it if nothing happens.
    pub fn active_secs(&self) -> Range<f32> {
        let sums = running_sum(self.salience.iter().copied());
        let total = sums[sums.len() - 1];
        let secs = |frame: usize| frame as f32 / self.frame_rate_hz as f32 + self.half_window_secs;
        secs(sums.partition_point(|&sum| sum < 0.01 * total))..secs(sums.partition_point(|&sum| sum <= 0.99 * total))
    }

    /// The stretch of `span_secs` that holds the most activity, centred on it. It may reach past the clip.
    pub fn focus(&self, span_secs: f32) -> Look {
        let len = ((span_secs * self.frame_rate_hz as f32) as usize).min(self.salience.len());
        let sums = running_sum(self.salience.iter().copied());
        let within = |start: usize| sums[start + len] - sums[start];
        let start = (0..sums.len() - len).max_by(|&a, &b| within(a).total_cmp(&within(b))).unwrap_or(0);
        let reaching = |share: f64| {
            start + sums[start..=start + len].partition_point(|sum| sum - sums[start] < share * within(start))
        };
        let middle = if within(start) > 0.0 {
            (reaching(0.03) + reaching(0.97)) as f32 / 2.0
        } else {
            self.salience.len() as f32 / 2.0
        };
        let middle_secs = middle / self.frame_rate_hz as f32 + self.half_window_secs;
        Look {
            secs: middle_secs - span_secs / 2.0..middle_secs + span_secs / 2.0,
            trim: [TRIM; 2],
            frame_gains: Vec::new(),
            band_gains: Vec::new(),
        }
    }

    /// The frames that lie within the look, and how much moves in each, from 0 to 1.
    fn activity(&self, range_db: f32, look: &Look) -> (Range<usize>, Vec<f32>) {
        let frame = |secs: f32| {
            (((secs - self.half_window_secs) * self.frame_rate_hz as f32) as usize).min(self.salience.len())
        };
        let frames = frame(look.secs.start)..frame(look.secs.end);
        let power = &self.power[frames.start * self.bands..frames.end * self.bands];
        let floor = Loudness::new(power, self.noise, range_db).floor;
        let total = |row: &[f32]| row.iter().filter(|&&power| power > 2.0 * floor).sum::<f32>();
        let totals: Vec<f32> = power.chunks_exact(self.bands).map(total).collect();
        let half = 40.0 * floor + 1e-3 * totals.iter().copied().fold(0.0, f32::max);
        (frames, totals.iter().map(|total| total / (total + half)).collect())
    }

    /// Where each of an input's frames begins, and the last ends, counted in this spectrogram's frames.
    fn edges(&self, front: &Bands, pacing: f32, look: &Look) -> Vec<f32> {
        let (rate, count) = (self.frame_rate_hz as f32, front.frames as f32);
        let (frames, activity) = if pacing > 0.0 { self.activity(front.range_db, look) } else { Default::default() };
        let sums = running_sum(activity.iter().copied());
        let total = sums[activity.len()];
        if total <= 0.0 {
            let (first, len) =
                ((look.secs.start - self.half_window_secs) * rate + 0.5, (look.secs.end - look.secs.start) * rate);
            return (0..=front.frames).map(|edge| first + len * edge as f32 / count).collect();
        }
        let from = sums.partition_point(|&sum| sum <= f64::from(look.trim[0]) * total).saturating_sub(4);
        let to = (sums.partition_point(|&sum| sum < f64::from(1.0 - look.trim[1]) * total) + 3)
            .clamp(from + 1, activity.len());
        let moved = (sums[to] - sums[from]) as f32;
        let clock = running_sum(
            activity[from..to].iter().map(|now| (1.001 - pacing) / (to - from) as f32 + pacing * now / moved),
        );
        let edge = |edge: usize| {
            let wanted = clock[to - from] * edge as f64 / f64::from(count);
            let before = clock.partition_point(|&tick| tick <= wanted).clamp(1, to - from) - 1;
            (frames.start + from + before) as f32
                + ((wanted - clock[before]) / (clock[before + 1] - clock[before])) as f32
        };
        (0..=front.frames).map(edge).collect()
    }

    /// What `teach` compares, by frame and band.
    ///
    /// For sonar that is each frame's shape, whatever its level, since the level mostly tells how far
    /// away the hand was. For scratch input it is the level itself.
    pub fn outline(&self, front: &Bands, pacing: f32) -> Vec<f32> {
        let look = self.focus(front.span_secs);
        let (grid, (frames, activity)) = (Grid::new(self, front, pacing, &look), self.activity(front.range_db, &look));
        let loudness =
            Loudness::new(&self.power[frames.start * self.bands..frames.end * self.bands], self.noise, front.range_db);
        let mut shapes = vec![0.0; self.power.len()];
        let rows = shapes.chunks_exact_mut(self.bands).zip(self.power.chunks_exact(self.bands)).skip(frames.start);
        for ((shape, power), activity) in rows.zip(activity) {
            if self.advance.is_empty() {
                shape
                    .iter_mut()
                    .zip(loudness.of(power.into()))
                    .for_each(|(shape, level)| *shape = level / (self.bands as f32).sqrt());
            } else {
                shape
                    .iter_mut()
                    .zip(power)
                    .for_each(|(shape, power)| *shape = (power - loudness.floor).max(0.0).powf(0.6));
                let gain = (activity / shape.iter().map(|value| value * value).sum::<f32>().max(1e-30)).sqrt();
                shape.iter_mut().for_each(|value| *value *= gain);
            }
        }
        grid.levels(&shapes)
    }

    /// One network's input, in the order of [`Bands::shape`]. Outside the clip it is 0, as silence is.
    ///
    /// Levels are taken against the clip's own peak, since they differ by 20 dB between clips of one device.
    pub fn input(&self, front: &Bands, view: View, pacing: f32, look: &Look) -> Vec<f32> {
        let grid = Grid::new(self, front, pacing, look);
        let power = grid.levels(&self.power);
        let one_sided = if self.advance.is_empty() { Vec::new() } else { sonar::one_sided(&power, self.bands) };
        let [loudness, motion] = [&power, &one_sided].map(|power| Loudness::new(power, self.noise, front.range_db));

        let [frames, width, channels] = front.shape();
        let mut input = vec![0.0; frames * width * channels];
        let (rows, moved) = (input.chunks_exact_mut(width * channels), motion.of(one_sided.clone()));
        match view {
            View::Phase => {
                let (advance, travel) = (grid.levels(&self.advance), sonar::travel(&grid, &self.speed_mps));
                let lengths: Vec<f32> = advance.iter().map(|advance| advance.norm_sqr().sqrt()).collect();
                let levels = loudness.of(lengths.clone());
                for (frame, row) in rows.enumerate() {
                    let cells = row.as_chunks_mut::<3>().0;
                    for (cell, at) in cells[..self.bands].iter_mut().zip(frame * self.bands..) {
                        let turn = advance[at] * greater(1e-30, lengths[at]).recip();
                        *cell = [turn.re * moved[at], turn.im * moved[at], turn.re * levels[at]];
                    }
                    cells[self.bands][..2].copy_from_slice(&travel[frame]);
                }
            }
            _ => {
                let levels = loudness.of(power.clone());
                let cover = (channels == 3).then(|| sonar::cover(&grid, &self.carrier_power));
                for (frame, row) in rows.enumerate() {
                    let bands = frame * self.bands..(frame + 1) * self.bands;
                    // Against the frame's own peak too, so that the faint parts of a gesture show their shape.
                    let shape = one_sided.get(bands.clone()).unwrap_or(&power[bands.clone()]);
                    let own_peak = shape.iter().copied().fold(0.0, greater)
                        + 10.0 * if channels == 3 { motion.floor } else { loudness.floor };
                    for ((cell, at), &shape) in row.chunks_exact_mut(channels).zip(bands).zip(shape) {
                        (cell[0], cell[1]) = (levels[at], (shape / own_peak).sqrt());
                        if channels == 3 {
                            cell[2] = moved[at];
                        }
                    }
                    if let Some(cover) = &cover {
                        row[self.bands * channels] = cover[frame];
                    }
                }
            }
        }
        input
    }
}

/// From 0 on, so one longer than the values.
fn running_sum(values: impl Iterator<Item = f32>) -> Vec<f64> {
    values.fold(vec![0.0], |mut sums, value| {
        sums.push(sums[sums.len() - 1] + f64::from(value));
        sums
    })
}

/// A logarithmic scale on which the noise is 0 and the clip's peak is 1.
struct Loudness {
    floor: f32,
    scale: f32,
}

impl Loudness {
    fn new(power: &[f32], noise: f32, range_db: f32) -> Self {
        let peak = lanes::peak(power).max(1e-20);
        let floor = noise.max(peak * 10f32.powf(-range_db / 10.0));
        // A clip of nothing but noise must stay faint.
        Self { floor, scale: 1.0 / (1.0 + (peak / floor).max(30.0)).ln() }
    }

    fn of(&self, mut powers: Vec<f32>) -> Vec<f32> {
        lanes::map(&mut powers, |power| (power / self.floor + 1.0).ln() * self.scale);
        powers
    }
}

/// Resamples a spectrogram's frames to an input's, each the mean of what it covers.
pub(super) struct Grid<'a> {
    /// An input frame, a spectrogram frame, and the share of the first that the second covers.
    shares: Vec<(usize, usize, f32)>,
    frames: usize,
    bands: usize,
    look: &'a Look,
}

impl<'a> Grid<'a> {
    fn new(spectrogram: &Spectrogram, front: &Bands, pacing: f32, look: &'a Look) -> Self {
        let (frames, mut shares) = (front.frames, Vec::new());
        for (frame, edges) in spectrogram.edges(front, pacing, look).windows(2).enumerate() {
            let (from, to, step) = (edges[0], edges[1], (edges[1] - edges[0]).max(1e-6));
            for source in from.max(0.0) as usize..(to.ceil().max(0.0) as usize).min(spectrogram.salience.len()) {
                shares.push((frame, source, (to.min(source as f32 + 1.0) - from.max(source as f32)) / step));
            }
        }
        Self { shares, frames, bands: spectrogram.bands, look }
    }

    /// Values by frame and band, with the look's gains.
    fn levels<T>(&self, values: &[T]) -> Vec<T>
    where
        T: Copy + Default + std::ops::AddAssign + std::ops::Mul<f32, Output = T>,
    {
        let mut out = vec![T::default(); self.frames * self.bands];
        for &(frame, source, share) in &self.shares {
            let share = share * self.look.frame_gains.get(frame).unwrap_or(&1.0);
            for (out, &value) in out[frame * self.bands..].iter_mut().zip(&values[source * self.bands..][..self.bands])
            {
                *out += value * share;
            }
        }
        for row in out.chunks_exact_mut(self.bands) {
            row.iter_mut().zip(&self.look.band_gains).for_each(|(value, &gain)| *value = *value * gain);
        }
        out
    }

    /// One value by frame, without gains.
    pub fn trace(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut out = vec![0.0; self.frames];
        self.shares.iter().for_each(|&(frame, source, share)| out[frame] += value(source) * share);
        out
    }
}

/// The least that each band holds for a tenth of a second: its steady part, which is no gesture.
pub(super) fn steady_power(power: &[f32], bands: usize, frame_rate_hz: u32) -> Vec<f32> {
    let frames = frame_rate_hz as usize / 10;
    let mut least = vec![if power.len() < 3 * frames * bands { 0.0 } else { f32::MAX }; bands];
    for stretch in power.chunks_exact(frames * bands) {
        let mut sums = vec![0.0; bands];
        for row in stretch.chunks_exact(bands) {
            sums.iter_mut().zip(row).for_each(|(sum, power)| *sum += power);
        }
        least.iter_mut().zip(sums).for_each(|(least, sum)| *least = least.min(sum / frames as f32));
    }
    least
}
