//! The front ends of the published methods.

use std::{f32::consts::PI, f64::consts::TAU, ops::Range};

use handwave_recipe::{Fit, Normalisation, PaperMel, PaperStft, View, WarpFrames};
use handwave_signal::{
    SignalError,
    bank::FilterBank,
    baseband::BASEBAND_RATE_HZ,
    check_rate,
    clip::Clip,
    echo::Echo,
    extremes, power_to_db,
    stft::{Density, Stft},
};
use num_complex::Complex32;

use super::Spectrogram;

const RATE_HZ: f32 = BASEBAND_RATE_HZ as f32;

/// The STFT of the audio from `start_secs` on, by frame and bin, worked out from its baseband.
///
/// The paper's window is longer than its transform, which equals evaluating it at `step_hz`. The
/// window is Hamming's, and phase counts from its start, as in MATLAB. Past the clip, its ends are held.
pub(super) fn stft(band: &[Complex32], carrier_hz: f64, settings: &PaperStft, start_secs: f32) -> Vec<Complex32> {
    let in_baseband = |samples: usize| samples as f32 / PaperStft::SAMPLE_RATE_HZ * RATE_HZ;
    let len = in_baseband(settings.window).round() as usize;
    let tap = |at: usize| {
        let (n, bin) = ((at / settings.bins) as f32, (at % settings.bins) as f32 - (settings.bins / 2) as f32);
        Complex32::from_polar(
            0.54 - 0.46 * (2.0 * PI * n / (len - 1) as f32).cos(),
            -2.0 * PI * bin * settings.step_hz * n / RATE_HZ,
        )
    };
    let taps: Vec<Complex32> = (0..len * settings.bins).map(tap).collect();
    let mut spectra = vec![Complex32::ZERO; settings.frames() * settings.bins];
    for (frame, spectrum) in spectra.chunks_exact_mut(settings.bins).enumerate() {
        let start = (start_secs * RATE_HZ + in_baseband(frame * settings.hop)).round() as isize;
        let carrier_turns = carrier_hz * (frame * settings.hop) as f64 / f64::from(PaperStft::SAMPLE_RATE_HZ);
        let carrier = Complex32::cis((TAU * carrier_turns.fract()) as f32);
        for (n, taps) in (start..).zip(taps.chunks_exact(settings.bins)) {
            let sample = band[n.clamp(0, band.len() as isize - 1) as usize] * carrier;
            spectrum.iter_mut().zip(taps).for_each(|(bin, tap)| *bin += sample * tap);
        }
    }
    spectra
}

pub(super) fn stft_view(spectra: &[Complex32], view: View) -> Vec<f32> {
    match view {
        View::Phase => spectra.iter().map(|bin| bin.arg() / PI).collect(),
        _ => standardised(spectra.iter().map(|bin| power_to_db(bin.norm_sqr())).collect()),
    }
}

fn standardised(values: Vec<f32>) -> Vec<f32> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32).sqrt();
    values.into_iter().map(|value| (value - mean) / deviation.max(1e-3)).collect()
}

/// Normalised magnitudes by frame and bin, for the active part of a clip. There is at least one frame.
pub(super) fn warp_frames(band: &[Complex32], settings: &WarpFrames, active_secs: Range<f32>) -> Vec<f32> {
    // The paper's 1024 and 256 samples at 6 kHz.
    const WINDOW: usize = 256;
    const HOP: u32 = 64;
    let mut remover = Echo::new(settings.high_pass_hz);
    let mut echo = vec![Complex32::ZERO; WINDOW / 2];
    echo.extend(band.iter().filter_map(|&sample| remover.step(sample)).map(|sample| sample.echo));
    let start = ((active_secs.start * RATE_HZ) as usize).min(echo.len());
    echo.resize(((active_secs.end * RATE_HZ) as usize).max(start) + WINDOW, Complex32::ZERO);

    let (bins, mut frames) = (settings.bins(), Vec::new());
    Stft::new(WINDOW, HOP, WINDOW).push(&echo[start..], |spectrum| {
        let frame: Vec<f32> =
            spectrum[WINDOW / 2 - bins / 2..][..bins].iter().map(|bin| bin.norm_sqr().sqrt()).collect();
        let [least, most] = extremes(frame.iter().copied());
        let (offset, size) = match settings.normalisation {
            Normalisation::UnitLength => (0.0, frame.iter().map(|value| value * value).sum::<f32>().sqrt()),
            Normalisation::MinMax => (least, most - least),
        };
        frames.extend(frame.iter().map(|value| (value - offset) / size.max(1e-15)));
    });
    if settings.frames == 0 { frames } else { stretched(&frames, bins, settings.frames) }
}

/// Resamples frames that are `width` wide to `count` of them.
fn stretched(frames: &[f32], width: usize, count: usize) -> Vec<f32> {
    let last = frames.len() / width - 1;
    let frame = |index: usize| {
        let at = (index * last) as f32 / (count - 1).max(1) as f32;
        let [before, after] = [at as usize, (at as usize + 1).min(last)].map(|frame| &frames[frame * width..][..width]);
        before.iter().zip(after).map(move |(before, after)| before + (after - before) * at.fract())
    };
    (0..count).flat_map(frame).collect()
}

/// Slaney's Mel scale, which librosa uses: linear up to 1 kHz, which is Mel 15.
fn slaney_hz(mel: f32) -> f32 {
    if mel < 15.0 { mel * 200.0 / 3.0 } else { 1000.0 * 6.4f32.powf((mel - 15.0) / 27.0) }
}

/// By frame and band: the 80 dB under the peak, as 0 to 1.
pub(super) fn mel(clip: &Clip, settings: &PaperMel) -> Result<Vec<f32>, SignalError> {
    let Clip::Scratch { samples, sample_rate_hz } = clip else { return Err(SignalError::Setting("front")) };
    check_rate(*sample_rate_hz)?;
    let (rate, frames) =
        (*sample_rate_hz as f32, if settings.fit == Fit::Pad { 2 * settings.frames } else { settings.frames });
    let secs = match settings.fit {
        Fit::Stretch => 0.0..clip.secs(),
        // The authors lined their takes up by hand.
        Fit::Crop | Fit::Pad => Spectrogram::usual(clip)?.focus(frames as f32 / settings.frame_rate_hz as f32).secs,
    };
    let window = (settings.window_secs * rate) as isize;
    let centred = (secs.start * rate) as isize - window / 2..(secs.end * rate) as isize + window / 2 + 1;
    let padded: Vec<f32> = centred.map(|n| samples.get(n as usize).copied().unwrap_or_default()).collect();

    let mut density = Density::new(*sample_rate_hz, window as usize, settings.frame_rate_hz);
    let top = 15.0 + 27.0 * (settings.high_hz / 1000.0).log(6.4);
    let edge = |edge: usize| slaney_hz(top * edge as f32 / (settings.bands + 1) as f32) / density.bin_hz();
    let (bank, mut levels) =
        (FilterBank::new(&(0..settings.bands + 2).map(edge).collect::<Vec<_>>(), density.bins()), Vec::new());
    density.push(&padded, |frame, _| levels.extend(bank.apply(frame).map(power_to_db)));

    if settings.fit == Fit::Stretch {
        levels = stretched(&levels, settings.bands, frames);
    }
    levels.resize(frames * settings.bands, f32::MIN);
    let [_, peak] = extremes(levels.iter().copied());
    Ok(levels.into_iter().map(|level| (1.0 + (level - peak) / 80.0).max(0.0)).collect())
}

pub(super) fn mel_view(picture: &[f32], bands: usize, view: View) -> Vec<f32> {
    match view {
        View::TimeSums => standardised(picture.chunks_exact(bands).map(|frame| frame.iter().sum()).collect()),
        View::BandSums => standardised((0..bands).map(|band| picture[band..].iter().step_by(bands).sum()).collect()),
        View::Magnitude | View::Phase => picture.to_vec(),
    }
}
