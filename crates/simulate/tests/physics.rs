//! The simulator and the signal path against each other, with physics as the judge.

use glam::Vec3;
use handwave_signal::{
    Kind, Random, hz_per_mps,
    listen::{Heard, Listener, Timing},
    sonar::{BIN_HZ, SonarFrame, shift_hz},
};
use handwave_simulate::{
    motion::{Motion, Part, Pose},
    room::{Faults, Oscillator, Room},
    scene::Scene,
    takes::{GestureSet, SETS, Sitting},
};
use rand::SeedableRng;

/// The frames and the segments, in seconds, of some audio.
fn listen(samples: &[f32], rate: u32, carrier_hz: Option<f64>) -> (Vec<SonarFrame>, Vec<(f32, f32)>) {
    let (mut frames, mut segments) = (Vec::new(), Vec::new());
    Listener::new(Timing::usual(Kind::of(carrier_hz)), rate, carrier_hz).unwrap().push(samples, |heard| match heard {
        Heard::Sonar(frame) => frames.push(frame.clone()),
        Heard::Segment(segment) => segments.push((segment.secs.start as f32, segment.secs.end as f32)),
        _ => {}
    });
    (frames, segments)
}

fn point(
    rate: u32,
    carrier_hz: f32,
    faults: Faults,
    secs: f32,
    pose: impl Fn(f32) -> Pose,
) -> (Vec<SonarFrame>, Vec<(f32, f32)>) {
    let (scene, mut tone) = (Scene::point(0.5, -30.0), Oscillator::new(rate, carrier_hz, 0.1));
    let mut room = Room::new(rate, faults, Random::seed_from_u64(3));
    let hear = |_| room.hear(tone.next(), carrier_hz, |secs| scene.response(&pose(secs as f32), carrier_hz));
    listen(&(0..(secs * rate as f32) as usize).map(hear).collect::<Vec<_>>(), rate, Some(carrier_hz.into()))
}

#[test]
fn the_shift_is_twice_the_speed_over_the_wavelength() {
    for (rate, carrier_hz, speed_mps) in [(44_100, 19_000.0, 1.0), (48_000, 18_000.0, -0.4), (192_000, 20_000.0, 0.3)] {
        let pose = |secs: f32| Pose { arm: Vec3::NEG_Z * speed_mps * (secs - 0.25), ..Pose::default() };
        let (frames, _) = point(rate, carrier_hz, Faults::with_margin(50.0, 0.1, rate), 0.5, pose);
        let frame = &frames[25];
        let peak = (0..frame.spectrum.len())
            .max_by(|&a, &b| frame.spectrum[a].norm().total_cmp(&frame.spectrum[b].norm()))
            .unwrap();
        assert!((shift_hz(peak) - 2.0 * speed_mps * carrier_hz / 343.0).abs() <= BIN_HZ / 2.0);
        assert!((frame.speed_mps / speed_mps - 1.0).abs() < 0.03, "{} m/s for {speed_mps}", frame.speed_mps);
    }
    assert_eq!(hz_per_mps(19_000.0).round(), 111.0);
}

#[test]
fn an_echo_weakens_with_distance() {
    let scene = Scene::point(0.5, -30.0);
    let echo = |z: f32| (scene.response(&Pose { arm: Vec3::Z * z, ..Pose::default() }, 19_000.0) - 1.0).norm();
    assert!((echo(0.0) - 0.0316).abs() < 1e-3);
    assert!((3.3..4.0).contains(&(echo(0.0) / echo(0.5))));
}

#[test]
fn distance_is_right_to_millimetres_and_holds_still_under_drift() {
    for drift_ppm in [0.0, 100.0, -100.0] {
        let mut motion = Motion::default();
        motion.stroke(Part::Arm, 3.0, 0.5, Vec3::NEG_Z * 0.12);
        let faults = Faults { drift_ppm, ..Faults::with_margin(45.0, 0.1, 48_000) };
        let (frames, mut segments) = point(48_000, 20_000.0, faults, 10.0, |secs| motion.pose(secs));
        // Locking on to the drift takes a moment, which the Live page sits out.
        segments.retain(|&(_, end)| end > 0.3);
        let travelled = |from: usize, to: usize| frames[to].approach_m - frames[from].approach_m;
        assert!((travelled(250, 400) - 0.12).abs() < 0.006, "{} m at {drift_ppm} ppm", travelled(250, 400));
        assert!(travelled(100, 250).abs() < 0.001 && travelled(400, 980).abs() < 0.001);
        assert!(
            matches!(segments[..], [(start, end)] if (2.95..3.15).contains(&start) && (3.35..3.6).contains(&end)),
            "{segments:?}"
        );
    }
}

#[test]
fn faults_of_the_device_are_not_motion() {
    let quiet = Faults::with_margin(50.0, 0.1, 44_100);
    for faults in [
        Faults { clicks_per_sec: 2.0, ..quiet },
        Faults { gain_steps_per_sec: 0.5, ..quiet },
        Faults { dropped_blocks_per_sec: 0.5, ..quiet },
        Faults { neighbour: Some((20_000.0, 0.1)), ..quiet },
        Faults { neighbour: Some((19_300.0, 0.003)), ..quiet },
    ] {
        let (_, segments) = point(44_100, 19_000.0, faults, 20.0, |_| Pose::default());
        // A steady tone in the band is only known to be steady after a second and a half.
        assert!(segments.iter().all(|&(_, end)| end < 1.7), "{segments:?} with {faults:?}");
    }
}

#[test]
fn every_gesture_and_tap_is_found_over_a_rising_noise_floor() {
    for (set, rate) in SETS.into_iter().zip([48_000, 44_100, 96_000, 8000, 16_000]) {
        let (mut sitting, random) = (Sitting::new(set, 1, 1), &mut Random::seed_from_u64(1));
        (sitting.rough, sitting.margin_db, sitting.sample_rate_hz) = (false, 56.0, rate);
        let acts = set.acts.iter().filter(|(label, _)| !["nothing", "silence"].contains(label));
        let mut take = sitting.stream(&acts.map(|&(_, act)| Some(act)).collect::<Vec<_>>(), 1.5, random);
        sitting.margin_db = 46.0;
        let (len, hum) = (take.samples.len() as f32, sitting.hum(take.samples.len(), random));
        take.samples
            .iter_mut()
            .zip(hum)
            .enumerate()
            .for_each(|(n, (sample, hum))| *sample += 3.0 * hum * n as f32 / len);

        let (_, segments) =
            listen(&take.samples, rate, (set.kind() == Kind::Sonar).then_some(sitting.carrier_hz.into()));
        for span in &take.spans {
            let overlapping = segments.iter().filter(|&&(start, end)| start < span.end && end > span.start).count();
            assert!((1..=2).contains(&overlapping), "{}: {span:?} among {segments:?}", set.name);
        }
        // The hand's way back after each gesture may be found too.
        assert!(segments.len() <= 2 * take.spans.len() + 1, "{}: {segments:?}", set.name);
    }
}

#[test]
fn the_same_seed_gives_the_same_take_and_people_differ() {
    let set = GestureSet::named("gestures").unwrap();
    let take = |person| Sitting::new(set, person, 4).take(set.act("push"), &mut Random::seed_from_u64(2));
    assert_eq!(take(0).samples, take(0).samples);
    assert_ne!(take(0).spans, take(1).spans);
}
