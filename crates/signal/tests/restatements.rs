//! Each stage against a slow statement of what it should compute, at any block size, without allocating.

use std::f64::consts::{PI, TAU};

use handwave_signal::{
    Random,
    baseband::Baseband,
    carrier::CarrierFinder,
    keep::{AUDIBLE_HZ, audible, only_sonar},
    listen::{Heard, Listener, Timing},
    mel::{Mel, MelSettings},
    segment::{Segmenter, SegmenterSettings},
    sonar::{Sonar, SonarSettings},
    stft::Stft,
};
use num_complex::{Complex32, Complex64};
use proptest::{prelude::*, test_runner::RngSeed};
use rand::{RngExt, SeedableRng};

fn tone(hz: f64, amplitude: f64, rate: u32, secs: f64) -> Vec<f32> {
    (0..(secs * f64::from(rate)) as usize)
        .map(|n| (amplitude * (TAU * hz * n as f64 / f64::from(rate)).cos()) as f32)
        .collect()
}

fn noise(len: usize, level: f32) -> Vec<f32> {
    let mut random = Random::seed_from_u64(1);
    (0..len).map(|_| random.random_range(-level..level)).collect()
}

fn mix(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// One bin of a Hann-windowed DFT, with its phase at sample `len / 2`.
fn dft(samples: impl ExactSizeIterator<Item = Complex64>, cycles_per_sample: f64) -> Complex64 {
    let len = samples.len() as f64;
    let term = |(n, sample): (usize, Complex64)| {
        let window = (PI * (n as f64 + 0.5) / len).sin().powi(2) * 2.0 / len;
        sample * window * Complex64::cis(-TAU * cycles_per_sample * (n as f64 - (len / 2.0).floor()))
    };
    samples.enumerate().map(term).sum()
}

fn amplitude_at(samples: &[f32], hz: f64, rate: u32) -> f64 {
    2.0 * dft(samples.iter().map(|&sample| f64::from(sample).into()), hz / f64::from(rate)).norm()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_baseband_keeps_a_shift_and_its_level(rate in 44_100..=192_000u32, carrier in 16_000.0..20_500.0f64, shift in -540.0..540.0f64) {
        let band = Baseband::of(&tone(carrier + shift, 0.5, rate, 0.2), rate, carrier).unwrap();
        prop_assert!(band.len().abs_diff(281) <= 2, "{} samples", band.len());
        for pair in band.windows(2) {
            prop_assert!((pair[1].norm() - 0.5).abs() < 1e-3);
            prop_assert!((f64::from(Complex32::arg(pair[1] / pair[0])) - TAU * shift / 1500.0).abs() < 3e-3);
        }
    }

    #[test]
    fn the_baseband_shuts_out_everything_else(rate in prop::sample::select(vec![44_100u32, 48_000, 96_000]), hz in 0.0..18_000.0f64) {
        let band = Baseband::of(&tone(hz, 1.0, rate, 0.1), rate, 19_000.0).unwrap();
        prop_assert!(band.iter().all(|sample| sample.norm() < 1.5e-4));
    }

    #[test]
    fn the_carrier_is_found_to_a_tenth_of_a_hertz(rate in 44_100..=192_000u32, hz in 15_000.0..21_000.0f64) {
        let mut finder = CarrierFinder::new(rate).unwrap();
        let talk = mix(&tone(440.0, 0.5, rate, 0.5), &noise(rate as usize, 0.003));
        finder.push(&talk);
        prop_assert_eq!(finder.tone(), None);
        let mut finder = CarrierFinder::new(rate).unwrap();
        finder.push(&mix(&talk, &tone(hz, 0.02, rate, 0.5)));
        prop_assert!((finder.tone().unwrap().hz - hz).abs() < 0.1);
    }

    #[test]
    fn block_size_changes_nothing(block in 1..6000usize, sonar: bool) {
        let mut samples = noise(70_000, 1e-3);
        if sonar {
            samples = mix(&samples, &tone(19_000.0, 0.2, 44_100, 2.0));
        }
        let burst = tone(if sonar { 19_120.0 } else { 2000.0 }, 0.05, 44_100, 0.4);
        samples[20_000..].iter_mut().zip(burst).for_each(|(sample, burst)| *sample += burst);
        let listen = |block: usize| {
            let carrier = sonar.then_some(19_000.0);
            let mut listener = Listener::new(Timing::usual(handwave_signal::Kind::of(carrier)), 44_100, carrier).unwrap();
            let (mut activity, mut segments) = (Vec::new(), Vec::new());
            for block in samples.chunks(block) {
                listener.push(block, |heard| match heard {
                    Heard::Sonar(frame) => activity.push(frame.activity_db),
                    Heard::Mel(frame) => activity.push(frame.activity_db),
                    Heard::Glimpse(segment) | Heard::Segment(segment) => segments.push(segment),
                });
            }
            (activity, segments)
        };
        let whole = listen(samples.len());
        prop_assert_eq!(whole.1.len(), 1);
        prop_assert!((whole.1[0].secs.start - 0.45).abs() < 0.05 && (whole.1[0].secs.end - 0.85).abs() < 0.05);
        prop_assert!(listen(block) == whole);
    }

    #[test]
    fn mel_bands_are_triangles_over_the_density(rate in 8_000..=192_000u32) {
        let (settings, samples) = (MelSettings::default(), noise(rate as usize / 20, 0.5));
        let mut frames = Vec::new();
        Mel::new(settings, rate).unwrap().push(&samples, |frame| frames.push(frame.power.to_vec()));
        let len = (0.016 * rate as f32).round() as usize;
        let (window, bins) = (&samples[3 * rate as usize / 200..][..len], (len * 9 / 10).next_power_of_two());
        let density = |bin: usize| {
            let amplitude = dft(window.iter().map(|&sample| f64::from(sample).into()), bin as f64 / bins as f64);
            2.0 * amplitude.norm_sqr() / (1.5 * f64::from(rate) / len as f64)
        };
        let densities: Vec<f64> = (0..=bins / 2).map(density).collect();
        for (corners, &power) in settings.edges_hz().windows(3).zip(&frames[3]) {
            let [low, middle, high] = [0, 1, 2].map(|corner| f64::from(corners[corner]) * bins as f64 / f64::from(rate));
            let weight = |bin: usize| {
                let width = if (bin as f64) < middle { middle - low } else { high - middle };
                (1.0 - (bin as f64 - middle).abs() / width.max(1.0)).max(0.0)
            };
            let total: f64 = (0..densities.len()).map(weight).sum();
            let expected = densities.iter().enumerate().map(|(bin, density)| weight(bin) * density).sum::<f64>() / total.max(1e-6);
            prop_assert!((f64::from(power) - expected).abs() <= 2e-3 * expected + 1e-12, "{power} against {expected}");
        }
    }
}

#[test]
fn the_stft_is_a_windowed_dft_in_magnitude_and_phase() {
    let samples: Vec<Complex32> = noise(600, 1.0).chunks(2).map(|pair| Complex32::new(pair[0], pair[1])).collect();
    let mut frames = Vec::new();
    Stft::new(96, 15, 128).push(&samples, |frame| frames.push(frame.to_vec()));
    assert_eq!(frames.len(), (300 - 96) / 15 + 1);
    for (index, frame) in frames.iter().enumerate() {
        for (bin, value) in frame.iter().enumerate() {
            let window =
                samples[15 * index..][..96].iter().map(|sample| Complex64::new(sample.re.into(), sample.im.into()));
            let expected = dft(window, (bin as f64 - 64.0) / 128.0);
            assert!(
                (Complex64::new(value.re.into(), value.im.into()) - expected).norm() < 1e-5,
                "frame {index}, bin {bin}"
            );
        }
    }
}

#[test]
fn streaming_does_not_allocate() {
    let samples = mix(&tone(19_000.0, 0.2, 48_000, 5.0), &noise(240_000, 0.01));
    let (mut baseband, mut sonar) =
        (Baseband::new(48_000, 19_000.0).unwrap(), Sonar::new(SonarSettings::default(), 19_000.0).unwrap());
    let (mut mel, mut finder) =
        (Mel::new(MelSettings::default(), 48_000).unwrap(), CarrierFinder::new(48_000).unwrap());
    let (mut segmenter, mut frames) = (Segmenter::new(SegmenterSettings::SONAR, 100), 0);
    let counted = allocation_counter::measure(|| {
        for block in samples.chunks(777) {
            baseband
                .push(block, |sample| sonar.step(sample, |frame| assert_eq!(segmenter.step(frame.activity_db), None)));
            mel.push(block, |_| frames += 1);
            finder.push(block);
        }
    });
    assert_eq!((counted.count_total, frames), (0, 997));
}

#[test]
fn a_kept_take_is_flat_within_1_khz_and_80_db_down_beyond_2() {
    for (rate, carrier) in [(44_100, 20_000.0), (48_000, 18_000.0), (96_000, 19_000.0)] {
        let gain = |hz: f64| amplitude_at(&only_sonar(&tone(hz, 1.0, rate, 0.1), rate, carrier).unwrap(), hz, rate);
        for offset in [-1000.0, -400.0, 0.0, 1000.0] {
            assert!((gain(carrier + offset) - 1.0).abs() < 1e-3, "{offset} Hz from {carrier} Hz");
        }
        for hz in (100..carrier as u32 - 1999).step_by(100).chain([carrier as u32 + 2000]) {
            assert!(gain(hz.into()) < 1e-4, "{hz} Hz beside {carrier} Hz");
        }
    }
}

#[test]
fn an_audible_take_has_the_echo_and_not_the_carrier() {
    let heard =
        audible(&mix(&tone(19_000.0, 0.3, 48_000, 1.0), &tone(19_100.0, 0.01, 48_000, 1.0)), 48_000, 19_000.0).unwrap();
    assert!(amplitude_at(&heard, AUDIBLE_HZ + 100.0, 48_000) > 0.15);
    assert!(amplitude_at(&heard, AUDIBLE_HZ, 48_000) < 0.01);
}

#[test]
fn a_pause_closes_a_segment_and_a_flicker_is_none() {
    let segments = |runs: &[(f32, usize)]| {
        let mut segmenter = Segmenter::new(SegmenterSettings::SONAR, 100);
        let activity = runs.iter().flat_map(|&(db, frames)| std::iter::repeat_n(db, frames));
        activity.filter_map(|db| segmenter.step(db)).map(|frames| (frames.start, frames.end)).collect::<Vec<_>>()
    };
    assert_eq!(segments(&[(0.0, 50), (30.0, 20), (0.0, 20), (30.0, 20), (0.0, 50)]), [(50, 110)]);
    assert_eq!(segments(&[(0.0, 50), (30.0, 20), (0.0, 40), (30.0, 20), (0.0, 50)]), [(50, 70), (110, 130)]);
    assert_eq!(segments(&[(0.0, 50), (40.0, 5), (0.0, 50), (16.0, 50), (0.0, 50)]), []);
    // Lasting unrest becomes the background, and a gesture over it is found again.
    assert_eq!(segments(&[(24.0, 2000), (45.0, 30), (24.0, 100)]).last(), Some(&(2000, 2030)));
}
