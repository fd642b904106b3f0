//! Changes a clip in ways that another person, device or day would.

use std::f32::consts::TAU;

use handwave_recipe::{Augmentation, Bands, Member};
use handwave_signal::{Random, SAMPLE_RATES_HZ, SignalError, clip::Clip, db_to_amplitude, keep::interpolate, lanes};
use num_complex::Complex32;
use rand::RngExt;

use super::learner::Target;
use crate::features::Spectrogram;

/// Each member's input for one random variation of the clip.
pub(super) fn inputs(
    clip: &Clip,
    front: &Bands,
    members: &[Member],
    limits: &Augmentation,
    random: &mut Random,
) -> Result<Vec<Vec<f32>>, SignalError> {
    let spectrogram = Spectrogram::of(&replayed(clip, limits, random), front)?;
    let mut look = spectrogram.focus(front.span_secs);
    let shift = signed(random) * limits.shift * front.span_secs;
    look.secs = look.secs.start + shift..look.secs.end + shift;

    look.trim = look.trim.map(|trim| trim * 4f32.powf(signed(random)));

    let [frames, bands, _] = front.shape();
    let mut ripple = |len: usize, db: f32| {
        let curve = Curve::new(random);
        (0..len).map(|index| db_to_amplitude(2.0 * db * curve.at(index as f32 / len as f32))).collect::<Vec<f32>>()
    };
    (look.frame_gains, look.band_gains) = (ripple(frames, limits.ripple_db), ripple(bands, limits.ripple_db));
    let mut cropped = || (signed(random).max(0.0) * limits.crop * frames as f32) as usize;
    look.frame_gains[..cropped()].fill(0.0);
    look.frame_gains[frames - cropped()..].fill(0.0);
    Ok(members.iter().map(|member| spectrogram.input(front, member.view, member.pacing, &look)).collect())
}

/// Mixup: fades up to `most` of the next clip into each, and its label with it.
pub(super) fn blend(inputs: &mut [Vec<Vec<f32>>], targets: &mut [Target], most: f32, random: &mut Random) {
    for next in 1..inputs.len() {
        let (share, (before, after)) = (most * random.random::<f32>().powi(2), inputs.split_at_mut(next));
        for (own, other) in before[next - 1].iter_mut().zip(&after[0]) {
            own.iter_mut().zip(other).for_each(|(own, other)| *own += share * (other - *own));
        }
        targets[next - 1] = [(targets[next - 1][0].0, 1.0 - share), (targets[next][0].0, share)];
    }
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
                    // Even noise is as good as normal noise once a window has summed it, and much quicker.
                    let bits: u32 = random.random();
                    let hiss = Complex32::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)) / 32768.0;
                    out.push(interpolate(band, position) + hiss * (1.5 * noise * carrier));
                    position += step;
                }
            }
            if random.random() {
                flutter(&mut out, db_to_amplitude(limits.flutter_db - 20.0 * random.random::<f32>()), random);
            }
            // The same shifts on a lower carrier mean faster motion.
            Clip::Sonar { band: out, carrier_hz: carrier_hz / f64::from(stretch) }
        }
        Clip::Scratch { samples, sample_rate_hz } => {
            let noise = noise * lanes::peak(samples);
            let rate_hz = ((*sample_rate_hz as f32 * speed * stretch) as u32)
                .clamp(*SAMPLE_RATES_HZ.start(), *SAMPLE_RATES_HZ.end());
            let samples = samples.iter().map(|sample| sample + 1.73 * noise * signed(random));
            Clip::Scratch { samples: samples.collect(), sample_rate_hz: rate_hz }
        }
        Clip::Handwriting { .. } => clip.clone(),
    }
}

/// Modulates the carrier with a gust of noise, in level and in phase.
fn flutter(band: &mut [Complex32], depth: f32, random: &mut Random) {
    let (len, middle, width) = (band.len() as f32, random.random::<f32>(), 0.03 * 20f32.powf(random.random()));
    let (smoothing, turn) = (0.02 * 15f32.powf(random.random()), Complex32::cis(TAU * random.random::<f32>()));
    let (mut rough, mut smooth) = (0.0, 0.0);
    for (n, sample) in band.iter_mut().enumerate() {
        rough += smoothing * (signed(random) - rough);
        smooth += 3.0 * smoothing * (rough - smooth);
        let gust = (1.0 - ((n as f32 / len - middle) / width).powi(2)).max(0.0);
        *sample *= 1.0 + turn * (depth * gust * smooth * (6.0 / smoothing).sqrt());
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

#[cfg(test)]
mod tests;
