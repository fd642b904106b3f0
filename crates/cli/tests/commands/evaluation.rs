use std::{collections::BTreeSet, fs, path::Path};

use handwave_recipe::CATALOGUE;
use handwave_signal::Kind;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::{accuracy, refuse, run, succeed};

fn with_clips() -> TempDir {
    let folder = tempdir().unwrap();
    succeed(folder.path(), "simulate sonar --people 4 --takes 3 --clean");
    succeed(folder.path(), "simulate scratch --set scratches --people 3 --takes 3");
    folder
}

/// The rows of a saved `predictions.csv`, whose text has no commas but in its split.
fn saved(folder: &Path) -> Vec<Vec<String>> {
    let table = fs::read_to_string(folder.join("saved/predictions.csv")).unwrap();
    table
        .lines()
        .skip(1)
        .map(|line| line.rsplit('"').next().unwrap().split(',').skip(1).map(String::from).collect())
        .collect()
}

#[test]
fn every_recipe_names_the_clips_of_people_whom_it_did_not_learn_from() {
    let folder = with_clips();
    succeed(folder.path(), "simulate many --people 24 --takes 2 --clean");
    succeed(folder.path(), "simulate new-sonar --people 4 --takes 2 --clean --seed 1");
    succeed(folder.path(), "simulate new-scratch --set scratches --people 4 --takes 1 --seed 1");
    for entry in CATALOGUE {
        // Those for handwriting are tried in `handwriting.rs`.
        for kind in entry.kinds.iter().filter(|kind| **kind != Kind::Handwriting) {
            let clips_and_settings = match entry.name {
                "teach" | "dsw" | "dtw" => format!("{kind}"),
                // It learns a few people's clips by heart, and then names others' no better than chance.
                "ensemble-paper" => {
                    "many --set training.epochs=10 --set training.min_steps=0 --set training.batch=16".into()
                }
                _ => format!("{kind} --set training.epochs=1 --set training.min_steps=100 --set training.batch=16"),
            };
            succeed(folder.path(), &format!("train {clips_and_settings} --out model --recipe {}", entry.name));
            let predictions = succeed(folder.path(), &format!("predict model new-{kind}"));
            let (found, chance) =
                (accuracy(&predictions), 1.0 / predictions[0]["probabilities"].as_object().unwrap().len() as f64);
            assert!(found >= 2.0 * chance, "{} got {found} of the {kind} clips, and chance is {chance}", entry.name);
            let other = if *kind == Kind::Sonar { "scratch/silence/00016.wav" } else { "sonar/push/00001.wav" };
            refuse(folder.path(), &format!("detect model {other}"), "sonar");
        }
    }
}

#[test]
fn the_default_recipe_follows_the_number_of_examples() {
    let folder = with_clips();
    succeed(folder.path(), "simulate few --people 1 --takes 5");
    assert_eq!(succeed(folder.path(), "train few --out model")[0]["recipe"], "teach");
    assert_eq!(
        succeed(folder.path(), "train sonar --out model --set training.epochs+training.min_steps=1")[0]["recipe"],
        "ensemble"
    );
}

#[test]
fn a_split_by_person_keeps_each_person_in_one_fold() {
    let folder = with_clips();
    let result =
        &succeed(folder.path(), "evaluate sonar --recipe teach --folds 2 --seed 3 --report report.html --save saved")
            [0];
    assert!(
        result["accuracy"].as_f64() > Some(0.7) && result["split"] == "people left out of training, 2 folds",
        "{result}"
    );
    let rows = saved(folder.path());
    let folds: BTreeSet<(&str, &str)> = rows.iter().map(|row| (&*row[3], &*row[1])).collect();
    assert_eq!((rows.len(), folds.len(), &*rows[0][0]), (48, 4, "3"));
    assert_eq!(rows.iter().filter(|row| row[4] == row[5]).count() as f64 / 48.0, result["accuracy"]);
    assert!(fs::read_to_string(folder.path().join("saved/confusion-1.svg")).unwrap().starts_with("<svg"));
    assert!(fs::read_to_string(folder.path().join("report.html")).unwrap().contains("simulated-4"));
}

#[test]
fn what_flatters_a_figure_is_said() {
    let folder = with_clips();
    let warnings = |arguments: &str| succeed(folder.path(), arguments)[0]["warnings"].to_string();
    assert!(!warnings("evaluate sonar --recipe teach").contains("both sides"));
    let table = folder.path().join("sonar/metadata.csv");
    fs::copy(folder.path().join("sonar/push/00001.wav"), folder.path().join("sonar/push/00013.wav")).unwrap();
    fs::write(
        &table,
        fs::read_to_string(&table).unwrap().replace("18000", "").replace("19000", "").replace("20000", ""),
    )
    .unwrap();
    assert!(warnings("evaluate sonar --recipe teach").contains("A recording is on both sides: 2 test clips"));
    fs::remove_file(table).unwrap();
    assert!(warnings("evaluate sonar --recipe teach").contains("split at random"));
    succeed(folder.path(), "simulate many --set scratches --people 10 --takes 3");
    assert!(warnings("evaluate many --recipe teach").contains("Clip length alone predicts"));
}

#[test]
fn sweeps_choose_on_validation_clips_and_shots_make_a_grid() {
    let folder = with_clips();
    let sweep = succeed(
        folder.path(),
        "evaluate sonar --recipe dtw --experiment k --sweep front.normalisation=unit-length,min-max --max-folds 1",
    );
    let trials = sweep[0]["sweep"].as_array().unwrap();
    let best = trials.iter().map(|trial| trial["accuracy"].as_f64().unwrap()).fold(0.0, f64::max);
    let chosen: Vec<&Value> = trials.iter().filter(|trial| trial["chosen"] == true).collect();
    assert!(trials.len() == 10 && chosen.len() == 1 && chosen[0]["accuracy"] == best, "{trials:?}");
    for (experiment, set, variants) in [("windows", "sonar", 7), ("grid", "scratch", 18), ("fit", "scratch", 3)] {
        let arguments = format!(
            "evaluate {set} --experiment {experiment} --shots 1 --people 2 --draws 1 --set training.epochs+training.min_steps=1"
        );
        assert_eq!(succeed(folder.path(), &arguments)[0]["sweep"].as_array().unwrap().len(), variants);
    }
    let grid = succeed(folder.path(), "evaluate sonar --recipe dtw --shots 1,2 --people 1,3 --draws 1");
    assert!(grid.iter().map(|result| &result["clips"]).eq([36, 12, 36, 12]));
    refuse(folder.path(), "evaluate sonar --recipe dtw --shots 1 --people 4", "leaves nobody to test");
    refuse(folder.path(), "evaluate sonar --recipe dtw --shots 3", "too few clips");
}

#[test]
fn an_unreadable_file_a_tap_and_a_label_with_one_clip_do_not_stop_an_evaluation() {
    let folder = with_clips();
    let at = |name: &str| folder.path().join(name);
    fs::remove_file(at("sonar/metadata.csv")).unwrap();
    fs::write(at("sonar/push/bad.wav"), "words").unwrap();
    fs::copy(at("scratch/fingertip-tap/00001.wav"), at("sonar/push/tap.wav")).unwrap();
    fs::create_dir(at("sonar/rare")).unwrap();
    fs::rename(at("sonar/push/00001.wav"), at("sonar/rare/only.wav")).unwrap();
    let run = run(folder.path(), "evaluate sonar --recipe teach");
    assert!(run.ok && run.lines[0]["clips"] == 48 && run.lines[0]["classes"]["rare"]["recall"] == 0.0);
    for cause in ["bad.wav: this is not audio", "tap.wav: it is scratch among sonar", "no training clip of {\"rare\"}"]
    {
        assert!(run.errors.iter().any(|line| line.contains(cause)), "{:?}", run.errors);
    }
}

#[test]
fn calibration_adapts_to_someone_whose_push_is_a_pull() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    succeed(folder, "simulate takes --people 1 --takes 4 --seed 9");
    let table = fs::read_to_string(folder.join("takes/metadata.csv")).unwrap();
    fs::write(
        folder.join("takes/metadata.csv"),
        table.replace(",push,", ",x,").replace(",pull,", ",push,").replace(",x,", ",pull,"),
    )
    .unwrap();
    let results = succeed(folder, "calibrate gestures takes --out mine");
    assert!(
        results[0]["accuracy"].as_f64() <= Some(0.5) && results[1]["accuracy"].as_f64() >= Some(0.85),
        "{results:?}"
    );
    succeed(folder, "simulate others --people 3 --takes 2 --clean --seed 10");
    assert!(succeed(folder, "predict mine others/push").iter().all(|answer| answer["label"] == "pull"));
    refuse(folder, "calibrate digits takes --out mine", "the model has no label");
}

#[test]
fn clusters_follow_the_gestures_without_their_labels() {
    let folder = tempdir().unwrap();
    succeed(folder.path(), "simulate clips --people 1 --takes 8 --clean --seed 2");
    // Four groups drawn at random would score 0.13.
    for (recipe, least) in [("teach", 0.3), ("dsw", 0.18), ("dtw", 0.18)] {
        let scores = &succeed(folder.path(), &format!("cluster clips --recipe {recipe} --scores"))[0];
        assert!(scores["jaccard"].as_f64() > Some(least), "{scores}");
    }
    let lines = succeed(folder.path(), "cluster clips/push");
    assert!(lines.len() == 8 && lines.iter().all(|line| line["cluster"].is_u64() && line["file"].is_string()));
}

#[test]
fn a_lower_sensitivity_reports_less() {
    let folder = tempdir().unwrap();
    succeed(folder.path(), "simulate stream --streams --people 1 --takes 5 --background 20");
    let events = ["0", "0.5", "1"].map(|level| {
        succeed(folder.path(), &format!("detect gestures stream/simulated-1.wav --sensitivity {level}")).len()
    });
    assert!(events.is_sorted() && events[0] < events[2], "{events:?}");
}
