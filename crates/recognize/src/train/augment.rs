//! Changes a clip in ways that another person, device or day would.

use std::f32::consts::TAU;

use handwave_recipe::{Augmentation, Recipe};
use handwave_signal::{Random, SAMPLE_RATES_HZ, SignalError, clip::Clip, db_to_amplitude, keep::interpolate};
use num_complex::Complex32;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::features::Spectrogram;

/// Each member's input for one random variation of the clip.
pub(super) fn inputs(clip: &Clip, recipe: &Recipe, random: &mut Random) -> Result<Vec<Vec<f32>>, SignalError> {
    let (front, limits) = (&recipe.front, &recipe.training.augmentation);
    let spectrogram = Spectrogram::of(&replayed(clip, limits, random), front)?;
    let mut look = spectrogram.focus(front.span_secs);
    let shift = signed(random) * limits.shift * front.span_secs;
    look.secs = look.secs.start + shift..look.secs.end + shift;

    let [frames, bands, _] = front.shape();
    let mut ripple = |len: usize, db: f32| {
        let curve = Curve::new(random);
        (0..len).map(|index| db_to_amplitude(2.0 * db * curve.at(index as f32 / len as f32))).collect::<Vec<f32>>()
    };
    (look.frame_gains, look.band_gains) = (ripple(frames, limits.ripple_db), ripple(bands, limits.ripple_db));
    let mut cropped = || (signed(random).max(0.0) * limits.crop * frames as f32) as usize;
    look.frame_gains[..cropped()].fill(0.0);
    look.frame_gains[frames - cropped()..].fill(0.0);
    Ok(recipe.members.iter().map(|member| spectrogram.input(front, member.view, &look)).collect())
}

fn replayed(clip: &Clip, limits: &Augmentation, random: &mut Random) -> Clip {
    let (speed, stretch) = (limits.replay.powf(signed(random)), limits.stretch.powf(signed(random)));
    let noise = db_to_amplitude(limits.noise_db - 25.0 * random.random::<f32>());
    match clip {
        Clip::Sonar { band, carrier_hz } => {
            let carrier = (band.iter().map(Complex32::norm_sqr).sum::<f32>() / band.len() as f32).sqrt();
            let (curve, mut position, mut out) = (Curve::new(random), 0.0, Vec::with_capacity(band.len() * 3 / 2));
            while position < band.len() as f64 {
                let step = f64::from(speed * limits.wobble.powf(curve.at(position as f32 / band.len() as f32)));
                for _ in 0..32 {
                    let hiss = Complex32::new(random.sample(StandardNormal), random.sample(StandardNormal));
                    out.push(interpolate(band, position) + hiss * (0.87 * noise * carrier));
                    position += step;
                }
            }
            // The same shifts on a lower carrier mean faster motion.
            Clip::Sonar { band: out, carrier_hz: carrier_hz / f64::from(stretch) }
        }
        Clip::Scratch { samples, sample_rate_hz } => {
            let noise = noise * samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
            let rate_hz = ((*sample_rate_hz as f32 * speed * stretch) as u32)
                .clamp(*SAMPLE_RATES_HZ.start(), *SAMPLE_RATES_HZ.end());
            let samples = samples.iter().map(|sample| sample + noise * random.sample::<f32, _>(StandardNormal));
            Clip::Scratch { samples: samples.collect(), sample_rate_hz: rate_hz }
        }
    }
}

fn signed(random: &mut Random) -> f32 {
    random.random_range(-1.0..1.0)
}

/// A smooth random curve over 0 to 1 that mostly stays within ±1.
struct Curve([(f32, f32); 3]);

impl Curve {
    fn new(random: &mut Random) -> Self {
        Self([(); 3].map(|()| (signed(random) * 0.7, signed(random))))
    }

    fn at(&self, position: f32) -> f32 {
        let waves = self.0.iter().zip([0.6, 1.4, 2.6]);
        waves.map(|((size, phase), cycles)| size * (TAU * (cycles * position + phase)).sin()).sum()
    }
}
