//! Real recordings, each tested with a model that did not learn from it.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use handwave_formats::audacity::Region;
use tempfile::tempdir;

use crate::{named, recordings, succeed, track_of, truth};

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

fn shared() -> PathBuf {
    std::path::absolute("../../../shared/recordings").unwrap()
}

/// The shipped `digits` learnt from all seven people, so this trains its recipe, briefly, on four of them.
#[test]
fn the_recipe_of_digits_names_new_people_s_streams_and_full_band_originals() {
    let Some(recordings) = recordings() else { return };
    let folder = tempdir().unwrap();
    let folder = folder.path();
    symlink(&recordings, folder.join("real")).unwrap();
    symlink(shared().join("originals"), folder.join("originals")).unwrap();
    fs::create_dir(folder.join("known")).unwrap();
    symlink(recordings.join("digits"), folder.join("known/digits")).unwrap();
    let table = fs::read_to_string(recordings.join("digits/metadata.csv")).unwrap();
    let is_known = |row: &&str| ["p2", "p4", "p5", "p10"].contains(&row.split(',').nth(2).unwrap());
    let rows: String = table.lines().filter(is_known).step_by(2).map(|row| format!("digits/{row}\n")).collect();
    fs::write(folder.join("known/metadata.csv"), format!("{}\n{rows}", table.lines().next().unwrap())).unwrap();
    let recipe = &succeed(folder, "inspect --model digits")[0]["recipe"]["name"];
    let brief = "--set training.epochs=12 --set training.min_steps=0";
    succeed(folder, &format!("train known --out model --recipe {} {brief}", recipe.as_str().unwrap()));

    // They are by p7 and p1.
    assert!(succeed(folder, "predict model originals").iter().map(|it| &it["label"]).eq(["1", "4"]));
    let stream = "real/digit-streams/p8_lab.wav";
    let (regions, events) = (track_of(&folder.join(stream)), succeed(folder, &format!("detect model {stream}")));
    let right = named(&regions, &events, None);
    assert!(
        10 * right >= 9 * regions.len().max(events.len()),
        "{right} of {}, in {} events",
        regions.len(),
        events.len()
    );
}

/// The shipped `taps` learnt from all of them, so this trains its recipe on the first half of each recording.
#[test]
fn the_recipe_of_taps_names_later_taps() {
    let Some(_) = recordings() else { return };
    let folder = tempdir().unwrap();
    let (folder, labels) = (folder.path(), ["Knuckle", "Nail tap", "Nail tip tap", "Pad"]);
    let recording = |label: &str| shared().join(format!("taps/{label}.m4a"));
    fs::create_dir(folder.join("taps")).unwrap();
    let mut table = "file_name,label,start,end\n".to_owned();
    for (number, label) in labels.into_iter().enumerate() {
        symlink(recording(label), folder.join(format!("taps/{number}.m4a"))).unwrap();
        for Region { secs, .. } in &track_of(&recording(label))[..15] {
            table += &format!("{number}.m4a,{label},{},{}\n", secs.start, secs.end);
        }
    }
    fs::write(folder.join("taps/metadata.csv"), table).unwrap();
    let recipe = &succeed(folder, "inspect --model taps")[0]["recipe"]["name"];
    succeed(
        folder,
        &format!(
            "train taps --out model --recipe {} --set training.epochs=1 --set training.min_steps=100",
            recipe.as_str().unwrap()
        ),
    );
    let right = labels.into_iter().enumerate().map(|(number, label)| {
        named(
            &track_of(&recording(label))[15..],
            &succeed(folder, &format!("detect model taps/{number}.m4a")),
            Some(label),
        )
    });
    let right: usize = right.sum();
    assert!(right >= 54, "{right} of 60");
}

#[test]
fn the_shipped_taps_finds_no_tone_and_next_to_no_taps_in_real_noise() {
    let Some(_) = recordings() else { return };
    assert!(succeed(&shared(), "inspect noise taps").iter().all(|facts| facts["carrier_hz"].is_null()));
    let noises = ["coffee-shop.ogg", "dishes.flac", "typing.flac"];
    let events = noises.map(|name| succeed(&shared(), &format!("detect taps noise/{name}"))).concat();
    assert!(events.len() <= 2, "{events:?}");
}
