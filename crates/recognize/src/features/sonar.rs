//! The echo in bands of speed.

use std::f32::consts::TAU;

use handwave_recipe::SonarFront;
use handwave_signal::{
    SignalError,
    bank::FilterBank,
    baseband::BASEBAND_RATE_HZ,
    hz_per_mps,
    lanes::{f32x4, greater},
    power_to_db, quantile,
    segment::SegmenterSettings,
    sonar::{BIN_HZ, BINS, CENTRE_BIN, FRAME_RATE_HZ, Sonar},
};
use num_complex::Complex32;

use super::bands::{Grid, Spectrogram, steady_power};

pub(super) fn analyse(band: &[Complex32], carrier_hz: f64, front: &SonarFront) -> Result<Spectrogram, SignalError> {
    let edges_hz: Vec<f32> = front.edges_mps().iter().map(|mps| mps * hz_per_mps(carrier_hz)).collect();
    let bank = FilterBank::new(&edges_hz.iter().map(|hz| CENTRE_BIN as f32 + hz / BIN_HZ).collect::<Vec<_>>(), BINS);
    let own_turns: Vec<Complex32> =
        edges_hz[1..].iter().map(|hz| Complex32::cis(-TAU * hz / FRAME_RATE_HZ as f32)).collect();

    let frames = band.len() / (BASEBAND_RATE_HZ / FRAME_RATE_HZ) as usize;
    let mut out = Spectrogram::empty(FRAME_RATE_HZ, front.settings.window_secs, front.bands, frames);
    out.advance.reserve(frames * front.bands);
    let (mut sonar, mut previous, mut noises) =
        (Sonar::new(front.settings, carrier_hz)?, None, Vec::with_capacity(frames));
    for &sample in band {
        sonar.step(sample, |frame| {
            let before: &[Complex32; BINS] = previous.as_ref().unwrap_or(&frame.spectrum);
            let spectra: [f32x4; BINS] = std::array::from_fn(|bin| {
                let advance = frame.spectrum[bin] * before[bin].conj();
                f32x4::from_array([frame.spectrum[bin].norm_sqr(), advance.re, advance.im, 0.0])
            });
            for ([power, re, im, _], own) in bank.apply_to_four(&spectra).zip(&own_turns) {
                out.power.push(power);
                out.advance.push(Complex32::new(re, im) * own);
            }
            out.carrier_power.push(frame.carrier_power);
            out.speed_mps.push(frame.speed_mps);
            out.activity_db.push(frame.activity_db);
            out.salience.push((frame.activity_db - SegmenterSettings::SONAR.keep_db).max(0.0));
            noises.push(frame.noise);
            previous = Some(frame.spectrum);
        });
    }

    let emphasis: Vec<f32> =
        front.edges_mps()[1..].iter().map(|mps| ((mps * mps + 0.0025) / front.slow_mps.powi(2)).min(1.0)).collect();
    let steady = steady_power(&out.power, front.bands, FRAME_RATE_HZ);
    let rows = out.power.chunks_exact_mut(front.bands).zip(out.advance.chunks_exact_mut(front.bands));
    for ((power, advance), noise) in rows.zip(&noises) {
        for (((power, advance), steady), emphasis) in power.iter_mut().zip(advance).zip(&steady).zip(&emphasis) {
            let kept = emphasis * greater(0.0, 1.0 - 1.5 * greater(*noise, *steady) / greater(1e-30, *power));
            (*power, *advance) = (*power * kept, *advance * kept);
        }
    }
    out.noise = 2.0 * quantile(&mut noises, 0.5);
    Ok(out)
}

/// What each band has over its mirror image on the other side of the carrier.
///
/// A hand moves one way at a time. Wind, clicks and a shaking device modulate the carrier itself,
/// which shows on both sides alike, so this is the picture without them.
pub(super) fn one_sided(power: &[f32], bands: usize) -> Vec<f32> {
    let mut excess = power.to_vec();
    for (excess, frame) in excess.chunks_exact_mut(bands).zip(power.chunks_exact(bands)) {
        excess.iter_mut().zip(frame.iter().rev()).for_each(|(own, mirror)| *own = greater(0.0, *own - mirror));
    }
    excess
}

/// How far the carrier lies under its uncovered level, as 0 to 1. Without it, covering the microphone would be invisible.
pub(super) fn cover(grid: &Grid<'_>, carrier_power: &[f32]) -> Vec<f32> {
    let open_db = power_to_db(quantile(&mut carrier_power.to_vec(), 0.85));
    grid.trace(|frame| ((open_db - power_to_db(carrier_power[frame]) - 2.0) / 10.0).clamp(0.0, 1.0))
}

/// The whole echo's speed and the distance that it adds up to, each against its own largest value.
pub(super) fn travel(grid: &Grid<'_>, speed_mps: &[f32]) -> Vec<[f32; 2]> {
    let speeds = grid.trace(|frame| speed_mps[frame]);
    let sums = speeds.iter().scan(0.0, |sum, speed| {
        *sum += speed;
        Some(*sum)
    });
    let distances: Vec<f32> = sums.collect();
    let largest = |values: &[f32], least: f32| values.iter().fold(least, |most, value| value.abs().max(most));
    let (fastest, furthest) = (largest(&speeds, 0.2), largest(&distances, 1.0));
    speeds.iter().zip(&distances).map(|(speed, distance)| [speed / fastest, distance / furthest]).collect()
}
