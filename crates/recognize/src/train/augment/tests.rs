//! Each augmentation alone: it does what it is named for, within its limit, and nothing else.

use handwave_recipe::{Augmentation, Member, Recipe, View};
use handwave_signal::{Kind, Random, clip::Clip, extremes, power_to_db};
use num_complex::Complex32;
use rand::SeedableRng;

use super::{blend, inputs, replayed};
use crate::{
    features::Spectrogram,
    test_signals::{CARRIER_HZ, assert_near, loudest_band, loudest_frame, moving, ringing, sonar_bands},
};

const NONE: Augmentation = Augmentation {
    replay: 1.0,
    wobble: 1.0,
    stretch: 1.0,
    shift: 0.0,
    ripple_db: 0.0,
    crop: 0.0,
    noise_db: -200.0,
    flutter_db: -200.0,
    blend: 0.0,
};
const DRAWS: u64 = 40;

fn push() -> Clip {
    moving(1.0, 1.2..1.7, CARRIER_HZ)
}

fn variations(clip: &Clip, limits: Augmentation) -> Vec<Clip> {
    (0..DRAWS).map(|seed| replayed(clip, &limits, &mut Random::seed_from_u64(seed))).collect()
}

/// The magnitude view in real time, for each draw.
fn pictures(clip: &Clip, limits: Augmentation) -> Vec<Vec<f32>> {
    let members = [Member { name: String::new(), view: View::Magnitude, pacing: 0.0, layers: Vec::new() }];
    let draw = |seed| inputs(clip, &sonar_bands().0, &members, &limits, &mut Random::seed_from_u64(seed));
    (0..DRAWS).map(|seed| draw(seed).unwrap().remove(0)).collect()
}

/// The speed in the middle of the motion, and how long that lasts.
fn motion(clip: &Clip) -> (f32, f32) {
    let spectrogram = Spectrogram::usual(clip).unwrap();
    let secs = spectrogram.active_secs();
    let middle = ((secs.start + secs.end) / 2.0 * spectrogram.frame_rate_hz as f32) as usize;
    (spectrogram.speed_mps[middle], secs.end - secs.start)
}

/// The factors stay within the limit either way, and come near it.
#[track_caller]
fn assert_spans(factors: impl Iterator<Item = f32>, limit: f32) {
    for power in extremes(factors.map(|factor| factor.log(limit))).map(f32::abs) {
        assert!((0.7..1.1).contains(&power), "an extreme is {limit} to the power of {power}");
    }
}

fn baseband(clip: &Clip) -> &[Complex32] {
    let Clip::Sonar { band, .. } = clip else { unreachable!() };
    band
}

#[test]
fn without_limits_the_input_is_the_one_that_prediction_gets() {
    let (clip, (front, _)) = (push(), sonar_bands());
    let spectrogram = Spectrogram::of(&clip, &front).unwrap();
    let plain = spectrogram.input(&front, View::Magnitude, 0.0, &spectrogram.focus(front.span_secs));
    for (varied, plain) in pictures(&clip, NONE)[0].iter().zip(plain) {
        assert_near(*varied, plain, 0.02);
    }
}

#[test]
fn a_faster_replay_is_shorter_and_covers_the_same_distance() {
    let (speed_mps, secs) = motion(&push());
    let varied: Vec<_> = variations(&push(), Augmentation { replay: 1.4, ..NONE }).iter().map(motion).collect();
    assert_spans(varied.iter().map(|(varied_mps, _)| varied_mps / speed_mps), 1.4);
    for (varied_mps, varied_secs) in varied {
        assert_near(varied_mps * varied_secs / (speed_mps * secs), 1.0, 0.08);
    }
}

#[test]
fn a_stretch_changes_the_speed_and_not_the_duration() {
    let (speed_mps, secs) = motion(&push());
    let varied: Vec<_> = variations(&push(), Augmentation { stretch: 1.3, ..NONE }).iter().map(motion).collect();
    assert_spans(varied.iter().map(|(varied_mps, _)| varied_mps / speed_mps), 1.3);
    varied.into_iter().for_each(|(_, varied_secs)| assert_near(varied_secs, secs, 0.03));
}

#[test]
fn a_wobble_makes_a_steady_speed_wander() {
    let spread = |clip: &Clip| {
        let speeds_mps = Spectrogram::usual(clip).unwrap().speed_mps;
        let [least, most] = extremes(speeds_mps[speeds_mps.len() * 2 / 5..speeds_mps.len() * 3 / 5].iter().copied());
        most / least
    };
    let steady = moving(1.0, 0.5..2.5, CARRIER_HZ);
    let [_, widest] = extremes(variations(&steady, Augmentation { wobble: 1.2, ..NONE }).iter().map(spread));
    assert!(spread(&steady) < 1.03 && (1.15..1.9).contains(&widest), "{} and {widest}", spread(&steady));
}

#[test]
fn a_tap_is_replayed_at_another_pitch() {
    let rate_hz = |clip: &Clip| if let Clip::Scratch { sample_rate_hz, .. } = clip { *sample_rate_hz } else { 0 };
    let varied = variations(&ringing(900.0, 48_000), Augmentation { replay: 1.2, ..NONE });
    assert_spans(varied.iter().map(|clip| rate_hz(clip) as f32 / 48_000.0), 1.2);
}

#[test]
fn noise_reaches_its_level_against_the_carrier() {
    let carrier = Clip::Sonar { band: vec![Complex32::from(0.1); 3000], carrier_hz: CARRIER_HZ };
    let level_db = |clip: &Clip| {
        power_to_db(
            baseband(clip)[500..2500].iter().map(|sample| (sample / 0.1 - 1.0).norm_sqr()).sum::<f32>() / 2000.0,
        )
    };
    let [least, most] = extremes(variations(&carrier, Augmentation { noise_db: -30.0, ..NONE }).iter().map(level_db));
    assert_near(most, -30.0, 2.5);
    assert_near(least, -55.0, 4.0);
}

#[test]
fn flutter_shows_on_both_sides_of_the_carrier_alike() {
    let carrier = Clip::Sonar { band: vec![Complex32::from(0.1); 3000], carrier_hz: CARRIER_HZ };
    let mut fluttered = 0;
    for clip in variations(&carrier, Augmentation { flutter_db: -20.0, ..NONE }) {
        // A real signal times one fixed phase has a symmetric spectrum, and squares that all point one way.
        let deviations = || baseband(&clip)[50..2950].iter().map(|sample| sample / 0.1 - 1.0);
        let power: f32 = deviations().map(|deviation| deviation.norm_sqr()).sum();
        if power > 1e-3 {
            fluttered += 1;
            assert_near(
                deviations().map(|deviation| deviation * deviation).sum::<Complex32>().norm() / power,
                1.0,
                0.02,
            );
        }
    }
    assert!((10..30).contains(&fluttered), "{fluttered} of {DRAWS}, where about half should");
}

#[test]
fn a_shift_moves_the_gesture_within_its_share_of_the_span() {
    let shape = sonar_bands().0.shape();
    let pictures = pictures(&push(), Augmentation { shift: 0.2, ..NONE });
    let [earliest, latest] = extremes(pictures.iter().map(|picture| (loudest_frame(picture, shape) - 31.5) / 64.0));
    assert_near(earliest, -0.19, 0.04);
    assert_near(latest, 0.19, 0.04);
}

#[test]
fn a_crop_blanks_only_the_ends() {
    let [_, bands, channels] = sonar_bands().0.shape();
    let blank_frames = |picture: &Vec<f32>| {
        let is_blank = |frame: &&[f32]| frame.iter().all(|&value| value == 0.0);
        let frames = || picture.chunks_exact(bands * channels);
        let ends = [frames().take_while(is_blank).count(), frames().rev().take_while(is_blank).count()];
        assert_eq!(frames().filter(is_blank).count(), ends[0] + ends[1]);
        ends
    };
    let long = moving(1.0, 0.7..2.3, CARRIER_HZ);
    let cropped = pictures(&long, Augmentation { crop: 0.25, ..NONE });
    assert!((12..=16).contains(&cropped.iter().flat_map(blank_frames).max().unwrap()));
}

#[test]
fn a_ripple_changes_levels_and_leaves_the_speed() {
    let (front, centres_mps) = sonar_bands();
    let clip = moving(centres_mps[22], 1.2..1.7, CARRIER_HZ);
    let plain = &pictures(&clip, NONE)[0];
    for picture in pictures(&clip, Augmentation { ripple_db: 4.0, ..NONE }) {
        assert!(picture.iter().zip(plain).any(|(rippled, plain)| (rippled - plain).abs() > 0.02));
        assert!(loudest_band(&picture, front.shape()).abs_diff(22) <= 1);
    }
}

#[test]
fn the_default_augmentation_never_turns_a_push_into_a_pull() {
    let handwave_recipe::Classifier::Networks { training, .. } =
        Recipe::named("ensemble", Kind::Sonar).unwrap().classifier
    else {
        unreachable!()
    };
    // A gust of flutter may be louder than the echo, on purpose.
    let limits = Augmentation { flutter_db: NONE.flutter_db, ..training.augmentation.unwrap() };
    for picture in pictures(&push(), limits) {
        // Band 15 is the carrier's.
        assert!(loudest_band(&picture, sonar_bands().0.shape()) > 16);
    }
}

#[test]
fn mixup_gives_the_input_and_the_label_the_same_share() {
    // Clip `n` is all `n`, in both members' inputs, and has the label `n`.
    let mut inputs: Vec<_> = (0..20).map(|clip| vec![vec![clip as f32; 4]; 2]).collect();
    let mut targets: Vec<_> = (0..20).map(|clip| [(clip, 1.0), (clip, 0.0)]).collect();
    blend(&mut inputs, &mut targets, 0.4, &mut Random::seed_from_u64(0));
    for (input, [(own, own_share), (other, other_share)]) in inputs.iter().zip(&targets) {
        assert_near(own_share + other_share, 1.0, 1e-6);
        input
            .concat()
            .into_iter()
            .for_each(|value| assert_near(value, *own as f32 * own_share + *other as f32 * other_share, 1e-4));
    }
    assert!((0.2..=0.4).contains(&extremes(targets.iter().map(|target| target[1].1))[1]));
}
