//! The sound check against rooms that are only a gain and a delay for each path.

use std::f32::consts::TAU;

use handwave_signal::{
    Random,
    check::{Fault, LISTEN_SECS, Tuning, assess},
    db_to_amplitude,
    fir::LowPass,
    lanes::dot,
    probe::{CHIP_SECS, Probe},
};
use rand::{RngExt, SeedableRng};

const RATE: u32 = 48_000;
const LEN: usize = (LISTEN_SECS * RATE as f64) as usize;

/// Noise whose power within ±500 Hz is that of a tone at `dbfs`.
fn noise(dbfs: f32, seed: u64) -> Vec<f32> {
    let (mut random, level) = (Random::seed_from_u64(seed), 6.0 * db_to_amplitude(dbfs));
    (0..LEN).map(|_| random.random_range(-level..level)).collect()
}

/// Adds the probe as a path with these gains, by carrier and by speaker, delivers it.
fn add(heard: &mut [f32], probe: &Probe, delay_secs: f64, carriers_db: [f32; 3], speakers: [f32; 2]) {
    let [left, right] = probe.render(RATE);
    for (n, heard) in heard[(delay_secs * f64::from(RATE)) as usize..].iter_mut().enumerate().take(left.len()) {
        let chip = probe.chips[(n as f64 / f64::from(RATE) / CHIP_SECS) as usize];
        *heard += db_to_amplitude(carriers_db[chip.carrier_hz as usize / 1000 - 18])
            * (speakers[0] * left[n] + speakers[1] * right[n]);
    }
}

fn verdict(mut heard: Vec<f32>, delay_secs: f64, carriers_db: [f32; 3]) -> Result<Tuning, Fault> {
    add(&mut heard, &Probe::new(5), delay_secs, carriers_db, [1.0, 0.5]);
    assess(&Probe::new(5), &[heard], RATE).verdict
}

fn with_tone(mut heard: Vec<f32>, hz: u32) -> Vec<f32> {
    let phase = |n: usize| (n as u64 * u64::from(hz) % u64::from(RATE)) as f32 / RATE as f32;
    heard.iter_mut().enumerate().for_each(|(n, sample)| *sample += 0.03 * (TAU * phase(n)).sin());
    heard
}

#[test]
fn the_highest_good_carrier_plays_at_the_lowest_level_that_passes() {
    for delay_secs in [0.05, 0.333, 0.7] {
        let tuning = verdict(noise(-80.0, 1), delay_secs, [-10.0; 3]).unwrap();
        assert_eq!((tuning.carrier_hz, tuning.speaker), (20_000, 0));
        assert!((tuning.level_dbfs + 25.0).abs() < 2.0 && (tuning.margin_db - 45.0).abs() < 0.1, "{tuning:?}");
    }
    assert_eq!(verdict(noise(-80.0, 1), 0.2, [-7.0, -16.0, -29.0]).unwrap().carrier_hz, 19_000);
}

#[test]
fn a_weak_device_gets_its_best_carrier_and_never_more_than_the_limit() {
    let tuning = verdict(noise(-70.0, 1), 0.2, [-22.0, -26.0, -40.0]).unwrap();
    assert_eq!((tuning.carrier_hz, tuning.level_dbfs), (18_000, -12.0));
    assert_eq!(verdict(noise(-70.0, 1), 0.2, [-34.0; 3]), Err(Fault::TooWeak));
}

#[test]
fn the_best_pair_of_speaker_and_channel_is_kept() {
    let (probe, mut heard) = (Probe::new(9), [noise(-80.0, 1), noise(-80.0, 2)]);
    add(&mut heard[0], &probe, 0.2, [0.0; 3], [0.05, 0.1]);
    add(&mut heard[1], &probe, 0.2, [0.0; 3], [0.1, -0.4]);
    let tuning = assess(&probe, &heard, RATE).verdict.unwrap();
    assert_eq!((tuning.speaker, tuning.channel), (1, 1));
}

#[test]
fn a_neighbour_never_passes_for_our_tone() {
    assert_eq!(verdict(with_tone(noise(-80.0, 1), 20_000), 0.2, [-10.0; 3]).unwrap().carrier_hz, 19_000);
    assert_eq!(verdict(with_tone(noise(-80.0, 1), 19_000), 0.2, [-200.0; 3]), Err(Fault::OtherTone));
    for key in 0..60 {
        let mut heard = noise(-90.0, key.into());
        add(&mut heard, &Probe::new(1000 + key), 0.1 + 0.01 * f64::from(key), [0.0; 3], [0.5, 0.5]);
        assert!(
            assess(&Probe::new(key), &[heard], RATE).verdict.is_err(),
            "key {key} took a neighbour's probe for its own"
        );
    }
}

#[test]
fn each_fault_is_told_from_the_sound() {
    let under = |hz: f64| {
        let taps: Vec<f32> =
            LowPass::new(RATE, hz - 800.0, hz, 100.0).taps(0.0).iter().map(|&tap| tap as f32).collect();
        noise(-50.0, 1).windows(taps.len()).map(|window| dot(window, &taps)).collect()
    };
    let fault = |heard: Vec<f32>, rate: u32| assess(&Probe::new(1), &[heard], rate).verdict.unwrap_err();
    assert_eq!(fault(vec![0.0; LEN], RATE), Fault::Silence);
    assert_eq!(fault(noise(-70.0, 1), RATE), Fault::NotHeard);
    assert_eq!(fault(noise(-10.0, 1), RATE), Fault::Clipping);
    assert_eq!(fault(noise(-70.0, 1), 16_000), Fault::HeadsetRate);
    assert_eq!(fault(under(8000.0), RATE), Fault::HeadsetRate);
    assert_eq!(fault(under(16_000.0), RATE), Fault::VoiceProcessing);
}
