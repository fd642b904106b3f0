use handwave_lessons::{
    game::{Game, LIVES},
    readings::{Reading, csv, speed_of_sound_mps},
};
use handwave_plots::columns::Columns;
use handwave_signal::{baseband::BASEBAND_RATE_HZ, clip::Clip};
use num_complex::Complex32;

/// The echo of a plate that moves 15 cm in the second of three seconds, in air of this speed of sound.
fn plate(speed_of_sound_mps: f32) -> Columns {
    let sample = |n: u32| {
        let secs = (n as f32 / BASEBAND_RATE_HZ as f32 - 1.0).clamp(0.0, 0.5);
        let hiss = 1e-4 * Complex32::cis(n.wrapping_mul(n).wrapping_mul(2_654_435_761) as f32 / 1e6);
        1.0 + hiss + 0.03 * Complex32::cis(std::f32::consts::TAU * 2.0 * 19_000.0 * 0.3 * secs / speed_of_sound_mps)
    };
    Columns::of(&Clip::Sonar { band: (0..3 * BASEBAND_RATE_HZ).map(sample).collect(), carrier_hz: 19_000.0 }).unwrap()
}

#[test]
fn the_turns_measure_the_speed_of_sound_that_there_is_and_not_the_one_that_is_assumed() {
    for truth in [300.0, 343.0, 400.0] {
        let reading = Reading::of(&plate(truth).points, 19_000.0);
        let measured = speed_of_sound_mps(reading.turns, 0.15, 19_000.0).unwrap();
        assert!((measured / truth - 1.0).abs() < 0.08, "{measured} for {truth}");
    }
    assert_eq!(speed_of_sound_mps(0.5, 0.15, 19_000.0), None);
}

#[test]
fn the_quick_speed_comes_sooner_and_goes_as_far() {
    let points = plate(343.0).points;
    let (quick, smooth): (Vec<f32>, Vec<f32>) = points.iter().map(|it| (it.quick_mps, it.speed_mps)).unzip();
    let onset = |speeds: &[f32]| speeds.iter().position(|speed| *speed > 0.2).unwrap();
    assert!(onset(&quick) < onset(&smooth));
    assert!((quick.iter().sum::<f32>() / 100.0 - 0.15).abs() < 0.015);
    assert_eq!(csv(&points, 19_000.0).lines().count(), points.len() + 1);
}

#[test]
fn every_cave_can_be_flown_by_an_unhurried_hand_and_none_by_hugging_the_roof() {
    for seed in 0..50 {
        let (mut steered, mut idle) = (Game::new(seed, 0.5), Game::new(seed, 0.5));
        for _ in 0..60 * 90 {
            let off = steered.ahead().map_or(0.0, |gate| gate.middle - steered.height);
            steered.steer((0.2 * off).clamp(-0.003, 0.003));
            idle.steer(0.01);
            [&mut steered, &mut idle].into_iter().for_each(|game| game.fly(1.0 / 60.0));
        }
        assert_eq!((steered.lives, idle.lives, idle.score), (LIVES, 0, 0));
        assert!(steered.score > 50);
    }
}
