//! The inputs of each front end, on signals whose speeds and pitches are known.

use handwave_recipe::{Analysis, Bands, CATALOGUE, Front, Recipe, View};
use handwave_signal::{Kind, clip::Clip, hz_per_mps};

use super::{Spectrogram, inputs};
use crate::test_signals::{CARRIER_HZ, assert_near, loudest_band, loudest_frame, moving, ringing, sonar_bands};

/// A recipe whose span is set, as training would set it.
fn recipe(name: &str, kind: Kind) -> Recipe {
    let mut recipe = Recipe::named(name, kind).unwrap();
    if let Front::Bands(bands) = &mut recipe.front {
        bands.span_secs = 1.0;
    }
    recipe
}

fn input(clip: &Clip, front: &Bands, view: View) -> Vec<f32> {
    let spectrogram = Spectrogram::of(clip, front).unwrap();
    spectrogram.input(front, view, 0.0, &spectrogram.focus(front.span_secs))
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn an_echo_lies_in_the_band_of_its_speed_at_any_carrier() {
    let (front, centres_mps) = sonar_bands();
    for carrier_hz in [18_000.0, 20_000.0] {
        for band in [3, 8, 11, 19, 22, 27] {
            let picture = input(&moving(centres_mps[band], 1.0..1.5, carrier_hz), &front, View::Magnitude);
            assert_eq!(loudest_band(&picture, front.shape()), band, "{} m/s at {carrier_hz} Hz", centres_mps[band]);
        }
    }
}

#[test]
fn a_gesture_is_found_and_centred_wherever_it_is_in_its_clip() {
    let (front, _) = sonar_bands();
    for start_secs in [0.4, 1.0, 2.1] {
        let clip = moving(0.8, start_secs..start_secs + 0.5, CARRIER_HZ);
        let active = Spectrogram::of(&clip, &front).unwrap().active_secs();
        assert_near(active.start, start_secs, 0.08);
        assert_near(active.end, start_secs + 0.5, 0.08);
        assert_near(loudest_frame(&input(&clip, &front, View::Magnitude), front.shape()), 31.5, 1.5);
    }
}

#[test]
fn the_microphone_s_gain_does_not_change_an_input() {
    let Clip::Sonar { band, carrier_hz } = moving(-0.6, 1.0..1.5, CARRIER_HZ) else { unreachable!() };
    let at_gain = |gain: f32| {
        let clip = Clip::Sonar { band: band.iter().map(|sample| sample * gain).collect(), carrier_hz };
        inputs(&clip, &recipe("ensemble", Kind::Sonar)).unwrap().concat()
    };
    assert!(largest_difference(&at_gain(1.0), &at_gain(0.05)) < 0.01);
}

#[test]
fn the_phase_view_tells_speeds_apart_within_one_band() {
    let (front, centres_mps) = sonar_bands();
    let [frames, width, channels] = front.shape();
    for offset_hz in [-4.0, 4.0] {
        let speed_mps = centres_mps[22] + offset_hz / hz_per_mps(CARRIER_HZ);
        let picture = input(&moving(speed_mps, 1.0..1.5, CARRIER_HZ), &front, View::Phase);
        let cell = &picture[(frames / 2 * width + 22) * channels..];
        // The phase gains this much on the band's centre in each 10 ms frame.
        assert_near(cell[1].atan2(cell[0]), std::f32::consts::TAU * offset_hz / 100.0, 0.03);
    }
}

#[test]
fn the_phase_view_ends_with_the_direction_of_travel() {
    let (front, _) = sonar_bands();
    for speed_mps in [-0.5f32, 0.5] {
        let picture = input(&moving(speed_mps, 1.0..1.5, CARRIER_HZ), &front, View::Phase);
        let [.., speed, distance, _] = picture[..] else { unreachable!() };
        assert_near(speed, 0.0, 0.05);
        assert_near(distance, speed_mps.signum(), 0.05);
    }
}

#[test]
fn a_still_room_stays_faint() {
    let (front, _) = sonar_bands();
    let peak = |clip| input(&clip, &front, View::Magnitude).into_iter().step_by(3).fold(0.0, f32::max);
    let (still, moved) = (peak(moving(0.0, 0.0..0.0, CARRIER_HZ)), peak(moving(0.8, 1.0..1.5, CARRIER_HZ)));
    assert!(still < 0.4 && moved > 0.95, "{still} and {moved}");
}

#[test]
fn a_tap_lies_in_the_mel_band_of_its_pitch_at_any_sample_rate() {
    let front = Bands { span_secs: 0.3, ..Bands::usual(Kind::Scratch) };
    let Analysis::Mel(settings) = &front.analysis else { unreachable!() };
    for rate_hz in [16_000, 44_100, 48_000] {
        for band in [12, 24, 33] {
            let picture = input(&ringing(settings.edges_hz()[band + 1], rate_hz), &front, View::Magnitude);
            assert_eq!(loudest_band(&picture, front.shape()), band, "at {rate_hz} Hz");
        }
    }
}

#[test]
fn the_published_front_ends_put_an_echo_at_its_doppler_shift() {
    for (name, speed_mps) in [("ensemble-paper", 0.9), ("ensemble-paper", -1.4), ("svm", 0.9), ("svm", -0.6)] {
        let recipe = recipe(name, Kind::Sonar);
        let [frames, bins, _] = recipe.front.shape(View::Magnitude);
        let bin_hz = match &recipe.front {
            Front::PaperStft(stft) => stft.step_hz,
            _ => handwave_recipe::WarpFrames::BIN_HZ,
        };
        let picture = inputs(&moving(speed_mps, 1.0..1.5, CARRIER_HZ), &recipe).unwrap().remove(0);
        let frame = &picture[frames / 2 * bins..][..bins];
        let shift_hz = |bin: usize| (bin as f32 - (bins / 2) as f32) * bin_hz;
        // One of them leaves the carrier in.
        let beside_carrier = (0..bins).filter(|&bin| shift_hz(bin).abs() > 50.0);
        let loudest = beside_carrier.max_by(|&a, &b| frame[a].total_cmp(&frame[b])).unwrap();
        assert_near(shift_hz(loudest), speed_mps * hz_per_mps(CARRIER_HZ), bin_hz);
    }
}

#[test]
fn every_network_gets_finite_values_in_its_shape_and_no_other_kind_of_signal() {
    let (sonar, scratch) = (moving(0.8, 1.0..1.5, CARRIER_HZ), ringing(900.0, 44_100));
    for (clip, other) in [(&sonar, &scratch), (&scratch, &sonar)] {
        for entry in CATALOGUE.iter().filter(|entry| entry.kinds.contains(&clip.kind())) {
            let recipe = recipe(entry.name, clip.kind());
            let found = inputs(clip, &recipe).unwrap();
            assert!(found.iter().all(|input| input.iter().all(|value| value.is_finite())), "{}", entry.name);
            for (input, member) in found.iter().zip(recipe.members()) {
                assert_eq!(input.len(), recipe.front.shape(member.view).iter().product::<usize>(), "{}", entry.name);
            }
            assert!(inputs(other, &recipe).is_err(), "{}", entry.name);
        }
    }
}
