use std::path::Path;

use crate::{recordings, succeed, truth};

#[test]
fn the_simulated_model_tells_real_pushes_from_real_pulls() {
    let Some(recordings) = recordings() else { return };
    let predictions = succeed(&recordings, "predict gestures hands8/push hands8/pull");
    let right = predictions.iter().filter(|it| {
        (it["probabilities"]["push"].as_f64() > it["probabilities"]["pull"].as_f64()) == (truth(it) == "push")
    });
    let right = right.count();
    assert!(predictions.len() == 140 && right as f64 >= 0.85 * 140.0, "{right} of {}", predictions.len());
}

#[test]
fn full_band_originals_are_read_as_they_were_published() {
    let Some(_) = recordings() else { return };
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/recordings");
    assert!(succeed(&shared, "predict digits originals").iter().map(|it| &it["label"]).eq(["1", "4"]));
    assert!(succeed(&shared, "inspect noise taps").iter().all(|facts| facts["carrier_hz"].is_null()));
    let taps = succeed(&shared, "detect taps taps/Knuckle.m4a");
    assert!((27..=31).contains(&taps.iter().filter(|tap| tap["label"] == "Knuckle").count()), "{taps:?}");
}
