//! One sound, through different windows and on different scales.

use handwave_lessons::Panel;
use handwave_plots::scroll::Image;
use handwave_signal::{
    baseband::BASEBAND_RATE_HZ,
    echo::Echo,
    mel::{hz_to_mel, mel_to_hz},
    power_to_db,
    stft::{Density, Stft},
};
use num_complex::Complex32;

const WINDOWS_MS: [usize; 11] = [8, 12, 16, 24, 32, 48, 64, 96, 160, 300, 600];
const FFT_LEN: usize = 1024;
const REACH_HZ: usize = 250;
const TOP_HZ: f32 = 12_000.0;
const ROWS: usize = 160;

/// Frames of power, from their peak down to `range_db` under it.
fn picture(frames: &[Vec<f32>], range_db: f32) -> Image {
    let peak_db = power_to_db(frames.iter().flatten().copied().fold(1e-30, f32::max));
    Image::of(frames.len(), frames.first().map_or(0, Vec::len), |x, y| {
        1.0 + (power_to_db(frames[x][y]) - peak_db) / range_db
    })
}

pub fn windows(band: &[Complex32]) -> Vec<Panel> {
    let mut remover = Echo::new(6.0);
    let echo: Vec<Complex32> = band.iter().filter_map(|&sample| Some(remover.step(sample)?.echo)).collect();
    let (rate_hz, mut panels) = (BASEBAND_RATE_HZ as usize, Vec::new());
    for ms in WINDOWS_MS {
        let (len, reach, mut frames) = (ms * rate_hz / 1000, REACH_HZ * FFT_LEN / rate_hz, Vec::new());
        // Padded, so that every window gives the same moments.
        let padding = vec![Complex32::ZERO; len / 2];
        Stft::new(len, 8, FFT_LEN).push(&[&padding[..], &echo, &padding].concat(), |spectrum| {
            frames.push(spectrum[FFT_LEN / 2 - reach..=FFT_LEN / 2 + reach].iter().map(Complex32::norm_sqr).collect());
        });
        panels.push(Panel {
            title: format!("{ms} ms"),
            caption: format!(
                "It tells pitches apart that differ by {} Hz, and moments that differ by {ms} ms.",
                2000 / ms
            ),
            image: picture(&frames, 32.0),
            ..Panel::default()
        });
    }
    panels
}

pub fn scales(samples: &[f32], sample_rate_hz: u32) -> Vec<Panel> {
    let (mut density, mut frames) = (Density::new(sample_rate_hz, sample_rate_hz as usize / 50, 500), Vec::new());
    let bin_hz = density.bin_hz();
    density.push(samples, |frame, _| frames.push(frame.to_vec()));
    // The centroid of the amplitudes at the tap itself. That of all the power would be the room's rumble.
    let amplitude = |frame: &[f32]| frame.iter().map(|power| power.sqrt()).sum::<f32>();
    let tap = frames.iter().max_by(|a, b| amplitude(a).total_cmp(&amplitude(b))).map_or(&[][..], Vec::as_slice);
    let middle_hz =
        bin_hz * (0..).zip(tap).map(|(bin, power)| bin as f32 * power.sqrt()).sum::<f32>() / amplitude(tap).max(1e-30);

    let panel = |title: &str, hz_at: &dyn Fn(f32) -> f32| {
        let bins: Vec<usize> =
            (0..ROWS).map(|row| (hz_at(row as f32 / ROWS as f32) / bin_hz).round() as usize).collect();
        let rows = |frame: &Vec<f32>| bins.iter().map(|&bin| frame.get(bin).copied().unwrap_or(0.0)).collect();
        let at = (0..ROWS).position(|row| hz_at(row as f32 / ROWS as f32) >= 1000.0).unwrap_or(0) as f32 / ROWS as f32;
        Panel {
            title: title.into(),
            caption: format!(
                "Under the line at 1,000 Hz lies {:.0}% of the picture. This tap's middle pitch is {middle_hz:.0} Hz.",
                100.0 * at
            ),
            image: picture(&frames.iter().map(rows).collect::<Vec<_>>(), 60.0),
            line: vec![[0.0, at], [1.0, at]],
        }
    };
    vec![
        panel("In hertz", &|share| share * TOP_HZ),
        panel("On the Mel scale", &|share| mel_to_hz(share * hz_to_mel(TOP_HZ))),
    ]
}
