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
    extremes,
    lanes::{self, LANES, dots, greater, widest},
    stft::{Density, Stft},
};
use num_complex::{Complex32, Complex64};

use super::Spectrogram;

const RATE_HZ: f32 = BASEBAND_RATE_HZ as f32;

/// The stretch of `span_secs` around the gesture. The authors lined their takes up by hand.
pub(crate) fn focus(clip: &Clip, span_secs: f32) -> Result<Range<f32>, SignalError> {
    let spectrogram = match clip {
        Clip::Scratch { samples, sample_rate_hz } => Spectrogram::envelope(samples, *sample_rate_hz),
        _ => Spectrogram::usual(clip)?,
    };
    Ok(spectrogram.focus(span_secs).secs)
}

/// The STFT of the audio from `start_secs` on, by frame and bin, worked out from its baseband.
///
/// The paper's window is longer than its transform, which equals evaluating it at `step_hz`. The
/// window is Hamming's, and phase counts from its start, as in MATLAB. Past the clip, its ends are held.
pub(super) fn stft(band: &[Complex32], carrier_hz: f64, settings: &PaperStft, start_secs: f32) -> Vec<Complex32> {
    let in_baseband = |samples: usize| samples as f32 / PaperStft::SAMPLE_RATE_HZ * RATE_HZ;
    let len = in_baseband(settings.window).round() as usize;
    // A bin and its mirror image share their taps, but for the sign of the sine.
    let (middle, padded) = (settings.bins / 2, len.next_multiple_of(LANES));
    let window: Vec<f32> =
        (0..len).map(|n| 0.54 - 0.46 * (2.0 * PI * (n as f32 + 0.5) / in_baseband(settings.window)).cos()).collect();
    let taps = |bin: usize| {
        let step = Complex64::cis(TAU * bin as f64 * f64::from(settings.step_hz / RATE_HZ));
        let (mut taps, mut turn) = ([vec![0.0; padded], vec![0.0; padded]], Complex64::ONE);
        for (n, weight) in window.iter().enumerate() {
            (taps[0][n], taps[1][n], turn) = (weight * turn.re as f32, weight * turn.im as f32, turn * step);
        }
        taps
    };
    let taps: Vec<[Vec<f32>; 2]> = (0..=middle).map(taps).collect();
    let start = |frame: usize| (start_secs * RATE_HZ + in_baseband(frame * settings.hop)).round() as isize;
    let held = (start(0)..start(settings.frames()) + padded as isize)
        .map(|n| band[n.clamp(0, band.len() as isize - 1) as usize]);
    let (re, im): (Vec<f32>, Vec<f32>) = held.map(|sample| (sample.re, sample.im)).unzip();

    let mut spectra = vec![Complex32::ZERO; settings.frames() * settings.bins];
    widest(
        #[inline(always)]
        || {
            for (frame, spectrum) in spectra.chunks_exact_mut(settings.bins).enumerate() {
                let [re, im] = [&re, &im].map(|part| &part[(start(frame) - start(0)) as usize..][..padded]);
                let carrier_turns = carrier_hz * (frame * settings.hop) as f64 / f64::from(PaperStft::SAMPLE_RATE_HZ);
                let carrier = Complex32::cis((TAU * carrier_turns.fract()) as f32);
                for (bin, [cos, sin]) in taps.iter().enumerate() {
                    let [[re_cos, re_sin], [im_cos, im_sin]] = dots([re, im], [cos, sin]);
                    spectrum[middle - bin] = Complex32::new(re_cos - im_sin, im_cos + re_sin) * carrier;
                    if let Some(above) = spectrum.get_mut(middle + bin) {
                        *above = Complex32::new(re_cos + im_sin, im_cos - re_sin) * carrier;
                    }
                }
            }
        },
    );
    spectra
}

pub(super) fn stft_view(spectra: &[Complex32], view: View) -> Vec<f32> {
    match view {
        View::Phase => {
            let mut angles = vec![0.0; spectra.len()];
            lanes::angles(spectra, &mut angles);
            angles.into_iter().map(|angle| angle / PI).collect()
        }
        _ => {
            let mut levels: Vec<f32> = spectra.iter().map(Complex32::norm_sqr).collect();
            lanes::powers_to_db(&mut levels);
            standardised(levels)
        }
    }
}

fn standardised(mut values: Vec<f32>) -> Vec<f32> {
    let mean = lanes::sum(&values) / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    let deviation = (lanes::dot(&values, &values) / values.len() as f32).sqrt().max(1e-3);
    values.into_iter().map(|value| value / deviation).collect()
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
///
/// What `is_summed` needs its sound placed exactly, as the defaults do. Convolutions do as well with the quicker [`focus`].
pub(super) fn mel(clip: &Clip, settings: &PaperMel, is_summed: bool) -> Result<Vec<f32>, SignalError> {
    let Clip::Scratch { samples, sample_rate_hz } = clip else { return Err(SignalError::Setting("front")) };
    check_rate(*sample_rate_hz)?;
    let (rate, frames) =
        (*sample_rate_hz as f32, if settings.fit == Fit::Pad { 2 * settings.frames } else { settings.frames });
    let span_secs = frames as f32 / settings.frame_rate_hz as f32;
    let secs = match settings.fit {
        Fit::Stretch => 0.0..clip.secs(),
        _ if is_summed => Spectrogram::usual(clip)?.focus(span_secs).secs,
        _ => focus(clip, span_secs)?,
    };
    let window = (settings.window_secs * rate) as isize;
    let centred = (secs.start * rate) as isize - window / 2..(secs.end * rate) as isize + window / 2 + 1;
    let within = |n: isize| n.clamp(0, samples.len() as isize);
    let (mut padded, there) =
        (vec![0.0; centred.len()], &samples[within(centred.start) as usize..within(centred.end) as usize]);
    padded[(-centred.start).clamp(0, centred.len() as isize) as usize..][..there.len()].copy_from_slice(there);

    let mut density = Density::new(*sample_rate_hz, window as usize, settings.frame_rate_hz);
    let top = 15.0 + 27.0 * (settings.high_hz / 1000.0).log(6.4);
    let edge = |edge: usize| slaney_hz(top * edge as f32 / (settings.bands + 1) as f32) / density.bin_hz();
    let (bank, mut levels) =
        (FilterBank::new(&(0..settings.bands + 2).map(edge).collect::<Vec<_>>(), density.bins()), Vec::new());
    density.push(&padded, |frame, _| {
        let done = levels.len();
        levels.resize(done + settings.bands, 0.0);
        bank.apply(frame, &mut levels[done..]);
    });
    lanes::powers_to_db(&mut levels);

    if settings.fit == Fit::Stretch {
        levels = stretched(&levels, settings.bands, frames);
    }
    levels.resize(frames * settings.bands, f32::MIN);
    let [_, peak] = lanes::range(&levels);
    Ok(levels.into_iter().map(|level| greater(0.0, 1.0 + (level - peak) / 80.0)).collect())
}

pub(super) fn mel_view(picture: &[f32], bands: usize, view: View) -> Vec<f32> {
    match view {
        View::TimeSums => standardised(picture.chunks_exact(bands).map(|frame| frame.iter().sum()).collect()),
        View::BandSums => standardised((0..bands).map(|band| picture[band..].iter().step_by(bands).sum()).collect()),
        View::Magnitude | View::Phase => picture.to_vec(),
    }
}
