//! What may be wrong with a take.

use num_complex::Complex32;

use crate::{
    CLIPPING_LEVEL, SignalError,
    clip::Clip,
    mel::{self, Mel, MelSettings},
    quantile,
    segment::{Segmenter, SegmenterSettings},
    sonar::{self, Sonar, SonarSettings},
};

/// A carrier that stands less than this over the noise is not there.
const TONE_MARGIN_DB: f32 = 10.0;
/// A microphone's own noise never gives zeros for this long.
const GAP_SECS: f32 = 0.002;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quality {
    pub clipped: bool,
    /// Some of the audio is missing.
    pub dropout: bool,
    /// Sonar only: the tone is not heard.
    pub toneless: bool,
    /// The segmenter finds no gesture or tap.
    pub still: bool,
}

impl Quality {
    /// Judges a clip and the samples that it was made from.
    pub fn of(samples: &[f32], sample_rate_hz: u32, clip: &Clip) -> Result<Self, SignalError> {
        let clipped = samples.iter().fold(false, |clipped, sample| clipped | (sample.abs() >= CLIPPING_LEVEL));
        let mut quality = Self { clipped, dropout: has_gap(samples, sample_rate_hz), ..Self::default() };
        let mut found = false;
        let mut segmenter = match clip {
            Clip::Sonar { band, carrier_hz } => {
                let mut segmenter = Segmenter::new(SegmenterSettings::SONAR, sonar::FRAME_RATE_HZ);
                let mut sonar = Sonar::new(SonarSettings::default(), *carrier_hz)?;
                band.iter()
                    .for_each(|&it| sonar.step(it, |frame| found |= segmenter.step(frame.activity_db).is_some()));
                quality.toneless = !found && segmenter.current().is_none() && sonar.margin_db() < TONE_MARGIN_DB;
                quality.dropout |= !quality.toneless && has_jump(band);
                segmenter
            }
            Clip::Scratch { samples, sample_rate_hz } => {
                let mut segmenter = Segmenter::new(SegmenterSettings::SCRATCH, mel::FRAME_RATE_HZ);
                let mut mel = Mel::new(MelSettings::default(), *sample_rate_hz)?;
                mel.push(samples, |frame| found |= segmenter.step(frame.activity_db).is_some());
                segmenter
            }
            Clip::Handwriting { .. } => return Ok(Self::default()),
        };
        quality.still = !found && segmenter.close().is_none();
        Ok(quality)
    }
}

/// Zeros that cut into sound. A very quiet room rounds to zeros too, but fades into them.
fn has_gap(samples: &[f32], sample_rate_hz: u32) -> bool {
    let (least, mut start) = ((GAP_SECS * sample_rate_hz as f32) as usize, 0);
    let is_sound = |near: &[f32]| near.iter().any(|sample| sample.abs() > 3e-4);
    samples.chunk_by(|a, b| *a == 0.0 && *b == 0.0).any(|run| {
        let (from, to) = (start, start + run.len());
        start = to;
        run.len() >= least
            && is_sound(&samples[from.saturating_sub(least)..from])
            && is_sound(&samples[to..(to + least).min(samples.len())])
    })
}

/// A lost block makes the carrier leap, at once and by a good part of itself, which no hand does.
fn has_jump(band: &[Complex32]) -> bool {
    let carrier = quantile(&mut band.iter().map(Complex32::norm_sqr).collect::<Vec<_>>(), 0.5);
    let changes: Vec<f32> = band.windows(3).map(|three| (three[2] - three[0]).norm_sqr()).collect();
    changes.windows(41).any(|around| {
        let calm = || around[..12].iter().sum::<f32>().min(around[29..].iter().sum()) / 12.0;
        around[20] > 0.1 * carrier && around[20] > 100.0 * calm()
    })
}
