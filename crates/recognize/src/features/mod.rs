//! From a clip to the inputs of a recipe's networks.

mod mel;
mod sonar;

use std::ops::Range;

use handwave_recipe::{Analysis, Front, View};
use handwave_signal::{SignalError, clip::Clip};
use num_complex::Complex32;

/// A clip analysed in a recipe's bands, at the front end's full frame rate.
pub struct Spectrogram {
    frame_rate_hz: u32,
    /// A frame's middle lies this long after its start.
    half_window_secs: f32,
    bands: usize,
    /// By frame and band: the power over the noise.
    power: Vec<f32>,
    /// Sonar only, by frame and band: the turn of the phase since the last frame, less the turn at
    /// the band's own speed, as long as the power.
    advance: Vec<Complex32>,
    /// Sonar only, by frame.
    carrier_power: Vec<f32>,
    speed_mps: Vec<f32>,
    /// The power of the noise in one band.
    noise: f32,
    /// By frame: what the segmenter sees.
    activity_db: Vec<f32>,
    /// By frame: how much it counts in finding the gesture.
    salience: Vec<f32>,
}

/// Where and how a network looks at a spectrogram. Training varies this.
pub struct Look {
    pub secs: Range<f32>,
    /// Power gains by input frame and by band; none if empty.
    pub frame_gains: Vec<f32>,
    pub band_gains: Vec<f32>,
}

impl Spectrogram {
    /// Fails if the clip is not of the front end's kind.
    pub fn of(clip: &Clip, front: &Front) -> Result<Self, SignalError> {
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

    fn empty(frame_rate_hz: u32, window_secs: f32, bands: usize, frames: usize) -> Self {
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

    pub fn frame_rate_hz(&self) -> u32 {
        self.frame_rate_hz
    }

    pub fn activity_db(&self) -> &[f32] {
        &self.activity_db
    }

    pub fn salience(&self) -> &[f32] {
        &self.salience
    }

    /// The stretch of `span_secs` that holds the most activity, centred on it. It may reach past the clip.
    pub fn focus(&self, span_secs: f32) -> Look {
        let len = ((span_secs * self.frame_rate_hz as f32) as usize).min(self.salience.len());
        let running = self.salience.iter().scan(0.0, |sum, &salience| {
            *sum += f64::from(salience);
            Some(*sum)
        });
        let sums: Vec<f64> = std::iter::once(0.0).chain(running).collect();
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
            frame_gains: Vec::new(),
            band_gains: Vec::new(),
        }
    }

    /// One network's input, in the order of [`Front::shape`]. Outside the clip it is 0, as silence is.
    ///
    /// Levels are taken against the clip's own peak, since they differ by 20 dB between clips of one device.
    pub fn input(&self, front: &Front, view: View, look: &Look) -> Vec<f32> {
        let grid = Grid::new(self, front.frames, look);
        let power = grid.levels(&self.power);
        let peak = power.iter().copied().fold(1e-20, f32::max);
        let floor = self.noise.max(peak * 10f32.powf(-front.range_db / 10.0));
        // A clip of nothing but noise must stay faint.
        let peak = peak.max(30.0 * floor);
        let scale = 1.0 / (1.0 + peak / floor).ln();
        let loudness = |power: f32| if power > 0.0 { (1.0 + power / floor).ln() * scale } else { 0.0 };

        let [frames, width, channels] = front.shape();
        let mut input = vec![0.0; frames * width * channels];
        let rows = input.as_chunks_mut::<2>().0.chunks_exact_mut(width);
        match view {
            View::Magnitude => {
                let cover = sonar::cover(&grid, &self.carrier_power);
                for (frame, (row, power)) in rows.zip(power.chunks_exact(self.bands)).enumerate() {
                    // Against the frame's own peak too, so that the faint parts of a gesture show their shape.
                    let own_peak = power.iter().copied().fold(0.0, f32::max) + 10.0 * floor;
                    for (cell, &power) in row.iter_mut().zip(power) {
                        *cell = [loudness(power), (power / own_peak).sqrt()];
                    }
                    if let Some(cell) = row.get_mut(self.bands) {
                        *cell = [cover[frame], 0.0];
                    }
                }
            }
            View::Phase => {
                let (advance, travel) = (grid.levels(&self.advance), sonar::travel(&grid, &self.speed_mps));
                for ((row, advance), travel) in rows.zip(advance.chunks_exact(self.bands)).zip(travel) {
                    for (cell, advance) in row.iter_mut().zip(advance) {
                        let power = advance.norm_sqr().sqrt();
                        let turn = advance * (loudness(power) / power.max(1e-30));
                        *cell = [turn.re, turn.im];
                    }
                    row[self.bands] = travel;
                }
            }
        }
        input
    }
}

/// Resamples a spectrogram's frames to an input's, each the mean of what it covers.
struct Grid<'a> {
    /// An input frame, a spectrogram frame, and the share of the first that the second covers.
    shares: Vec<(usize, usize, f32)>,
    frames: usize,
    bands: usize,
    look: &'a Look,
}

impl<'a> Grid<'a> {
    fn new(spectrogram: &Spectrogram, frames: usize, look: &'a Look) -> Self {
        let rate = spectrogram.frame_rate_hz as f32;
        let first = (look.secs.start - spectrogram.half_window_secs) * rate + 0.5;
        let step = (look.secs.end - look.secs.start) * rate / frames as f32;
        let mut shares = Vec::new();
        for frame in 0..frames {
            let (from, to) = (first + frame as f32 * step, first + (frame + 1) as f32 * step);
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
    fn trace(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut out = vec![0.0; self.frames];
        self.shares.iter().for_each(|&(frame, source, share)| out[frame] += value(source) * share);
        out
    }
}

/// The least that each band holds for a tenth of a second: its steady part, which is no gesture.
fn steady_power(power: &[f32], bands: usize, frame_rate_hz: u32) -> Vec<f32> {
    let frames = frame_rate_hz as usize / 10;
    let mut least = vec![if power.len() < 3 * frames * bands { 0.0 } else { f32::MAX }; bands];
    for stretch in power.chunks_exact(frames * bands) {
        for (band, least) in least.iter_mut().enumerate() {
            *least = least.min(stretch[band..].iter().step_by(bands).sum::<f32>() / frames as f32);
        }
    }
    least
}
