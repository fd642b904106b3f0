use std::fs;

use tempfile::tempdir;

use crate::{accuracy, named, succeed, track_of};

#[test]
fn a_model_carries_over_to_other_people_rates_and_carriers() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    succeed(folder, "simulate train --people 12 --takes 3 --rate 44100 --carrier 19000");
    succeed(folder, "simulate test --people 6 --takes 2 --rate 96000 --carrier 18000 --seed 1");
    succeed(folder, "train train --out model --set training.epochs=25 --set training.min_steps=0");
    let predictions = succeed(folder, "predict model test");
    assert!(predictions.len() == 48 && accuracy(&predictions) >= 0.9, "{}", accuracy(&predictions));
    for prediction in predictions {
        let probabilities = prediction["probabilities"].as_object().unwrap();
        assert!((probabilities.values().map(|value| value.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-4);
        assert_eq!(probabilities[prediction["label"].as_str().unwrap()], prediction["confidence"]);
    }
}

#[test]
fn covering_the_microphone_and_doing_nothing_can_be_learnt() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    succeed(folder, "simulate train --set near --people 6 --takes 2");
    succeed(folder, "simulate test --set near --people 5 --takes 1 --seed 1");
    succeed(folder, "train train --out model --set training.epochs=30 --set training.min_steps=0");
    assert!(accuracy(&succeed(folder, "predict model test/block test/nothing")) >= 0.9);
}

#[test]
fn the_same_seed_gives_the_same_model() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    succeed(folder, "simulate clips --set scratches --people 2 --takes 1");
    let model = |seed: u32| {
        succeed(
            folder,
            &format!(
                "train clips --out model --recipe mel-cnn --seed {seed} --set training.epochs=3 --set training.min_steps=9"
            ),
        );
        fs::read(folder.join("model")).unwrap()
    };
    assert!(model(1) == model(1) && model(1) != model(2));
}

#[test]
fn detect_reports_each_gesture_once_and_ignores_what_is_none() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    succeed(folder, "simulate streams --streams --people 6 --takes 2 --background 6 --seed 77");
    let (mut right, mut events) = (0, 0);
    for person in 1..=6 {
        let found = succeed(folder, &format!("detect gestures streams/simulated-{person}.wav"));
        right += named(&track_of(&folder.join(format!("streams/simulated-{person}.wav"))), &found, None);
        events += found.len();
    }
    assert!(right >= 44 && events <= right + 3, "{right} of 48 right, in {events} events");
}

#[test]
fn the_shipped_taps_names_new_simulated_people_s_taps() {
    let folder = tempdir().unwrap();
    succeed(folder.path(), "simulate taps --set taps --people 10 --takes 1 --seed 78");
    let found = accuracy(&succeed(folder.path(), "predict taps taps"));
    assert!(found >= 0.8, "{found}");
}

#[test]
fn inspect_finds_the_carrier_or_says_that_there_is_none() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    succeed(folder, "simulate sonar --people 1 --takes 1 --rate 48000 --carrier 18500 --clean");
    succeed(folder, "simulate taps --set taps --people 1 --takes 1 --rate 8000");
    let facts = succeed(folder, "inspect sonar/push taps/Pad");
    assert_eq!(
        (facts[0]["carrier_hz"].as_f64().map(f64::round), facts[0]["sample_rate"].as_u64()),
        (Some(18_500.0), Some(48_000))
    );
    assert!(facts[1]["carrier_hz"].is_null() && facts[1]["channels"] == 1 && facts[1]["frames"].as_u64() > Some(2000));
}
