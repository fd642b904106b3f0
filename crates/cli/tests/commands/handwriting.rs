use std::{fs, path::Path, process::Command};

use handwave_formats::handwriting::read;
use handwave_motion::{AXES, Options};
use handwave_warp::Dtw;
use tempfile::TempDir;

use crate::{recordings, refuse, run, succeed};

/// A folder with FMKit's reference files and the real trajectories.
fn real() -> Option<TempDir> {
    recordings()?;
    let (folder, shared) = (TempDir::new().unwrap(), std::path::absolute("../../../shared/handwriting").unwrap());
    assert!(
        Command::new("tar")
            .arg("-xf")
            .arg(shared.join("trajectories.tar.xz"))
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    std::os::unix::fs::symlink(shared.join("fmkit"), folder.path().join("fmkit")).unwrap();
    Some(folder)
}

/// The largest difference, as a share of its column's range.
fn off(folder: &Path, own: &str, reference: &str) -> f64 {
    let [own, reference] = [own, reference].map(|name| read(fs::File::open(folder.join(name)).unwrap()).unwrap());
    assert_eq!((own.columns, own.values.len()), (reference.columns, reference.values.len()));
    let column = |column: usize| {
        let values = || reference.values[column..].iter().step_by(own.columns).copied();
        let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
        values()
            .zip(own.values[column..].iter().step_by(own.columns))
            .map(|(a, b)| (a - b).abs() / range.max(1e-9))
            .fold(0.0, f64::max)
    };
    (0..own.columns).map(column).fold(0.0, f64::max)
}

#[test]
fn preprocessing_templates_and_warping_match_fmkit_s_own() {
    let Some(folder) = real() else { return };
    let folder = folder.path();
    let banded = |band| Dtw { band: Some(band), penalty: 1.0, ..Dtw::default() };
    let leap = vec![(Dtw::default(), 428.312), (banded(10), 455.0), (banded(5), 640.252)];
    for (device, options, distances) in
        [("leap", "", leap), ("glove", " --unfiltered", vec![(Dtw::default(), 498.848), (banded(10), 513.218)])]
    {
        succeed(folder, &format!("convert fmkit/{device}/raw {device} --to fmkit{options}"));
        for name in (0..5).map(|seq| format!("user0_jisuanji_{seq}.npy")) {
            assert!(off(folder, &format!("{device}/{name}"), &format!("fmkit/{device}/preprocessed/{name}")) < 1e-3);
        }
        succeed(
            folder,
            &format!("convert fmkit/{device}/raw/user0_jisuanji_0.csv {device}-own.csv --to fmkit{options}"),
        );
        assert!(
            off(folder, &format!("{device}-own.csv"), &format!("fmkit/{device}/preprocessed/user0_jisuanji_0.csv"))
                < 1e-3
        );
        succeed(folder, &format!("convert fmkit/{device}/raw own.npy --to fmkit-template{options}"));
        assert!(off(folder, "own.npy", &format!("fmkit/{device}/template.npy")) < 1e-3);
        succeed(folder, &format!("convert fmkit/{device}/raw/user0_jisuanji_1.npy {device}-raw.csv --to fmkit-raw"));
        assert_eq!(off(folder, &format!("{device}-raw.csv"), &format!("fmkit/{device}/raw/user0_jisuanji_1.npy")), 0.0);

        let signal =
            |seq| read(fs::File::open(folder.join(format!("{device}/user0_jisuanji_{seq}.npy"))).unwrap()).unwrap();
        let [a, b] =
            [0, 1].map(|seq| signal(seq).preprocess(Options::default()).unwrap().z_scored().rows.into_flattened());
        for (dtw, expected) in distances {
            assert!((dtw.distance(&a, &b, AXES) / expected - 1.0).abs() < 1e-4, "{device} {dtw:?}");
        }
        assert_eq!(banded(1).align(&a[..20 * AXES], &b, AXES), None);
    }
    let rows = |output: &str| {
        succeed(folder, &format!("convert fmkit/glove/raw/user0_jisuanji_0.npy {output}"))[0]["rows"].as_u64().unwrap()
    };
    assert!(rows("plain.npy") < 307 && rows("resized.npy --palm --z-score --resize 256") == 256);
}

#[test]
fn new_signers_are_verified_and_identified_and_words_of_a_new_writer_read() {
    let Some(folder) = real() else { return };
    let folder = folder.path();
    // The weights were fitted on the first ten signers.
    for file in fs::read_dir(folder.join("signatures")).unwrap().map(|entry| entry.unwrap()) {
        if (1..=10).any(|signer| file.file_name().to_string_lossy().contains(&format!("_sign{signer}_"))) {
            fs::remove_file(file.path()).unwrap();
        }
    }
    let files = |name: &str, seqs: std::ops::Range<u32>| {
        seqs.map(|seq| format!("signatures/{name}_{seq}.csv")).collect::<Vec<_>>().join(" ")
    };
    let (mut writers_in, mut forgers_in) = (0, 0);
    for signer in 11..=20 {
        let own = format!("user{signer}_sign{signer}");
        let accepted = |probes: String| {
            let verdicts = succeed(folder, &format!("verify --enrol {} --probe {probes}", files(&own, 0..5)));
            verdicts.iter().filter(|it| it["accepted"] == true).count()
        };
        writers_in += accepted(files(&own, 10..20));
        forgers_in += accepted(files(&format!("spoof_sign{signer}"), 0..10));
    }
    assert!(writers_in >= 72 && forgers_in <= 8, "of 100 each, {writers_in} writers and {forgers_in} forgers got in");

    let lines = succeed(folder, "evaluate signatures --task verify --tested-from 10 --report report.html");
    let figure = |line: usize, name: &str| lines[line][name].as_f64().unwrap();
    assert!(
        lines[1]["against"] == "skilled forgers" && figure(1, "eer") < 0.15 && figure(0, "eer") <= 0.005,
        "{lines:?}"
    );
    assert!(lines[0]["impostors"].as_u64() < Some(1000) && lines[0]["frr_at_far_0.001"].is_null());
    let with_more = succeed(folder, "evaluate signatures --task verify --tested-from 5").remove(0);
    assert!(with_more["frr_at_far_0.001"].is_number() && with_more["frr_at_far_0.0001"].is_null(), "{with_more}");
    assert!(fs::read_to_string(folder.join("report.html")).unwrap().contains("too few trials"));
    assert!(succeed(folder, "evaluate signatures --task identify")[0]["accuracy"].as_f64().unwrap() > 0.99);
    assert!(succeed(folder, "evaluate words --folds 12 --max-folds 1")[0]["accuracy"].as_f64().unwrap() >= 0.99);
}

/// Three writers' loops of three sizes, seven times each.
fn loops() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("loops")).unwrap();
    for (writer, turns, seq) in (0..63).map(|at| (at / 21, at / 7 % 3 + 2, at % 7)) {
        let row = |step: i32| {
            let angle = f64::from(step * turns) * (0.1 + 0.001 * f64::from(seq));
            format!(
                "{},{:.2},{:.2}\n",
                20 * step,
                f64::from(step * (writer + 1)) + 20.0 * angle.cos(),
                20.0 * angle.sin()
            )
        };
        fs::write(
            folder.path().join(format!("loops/w{writer}_loop_{turns}_{seq}.csv")),
            (0..60).map(row).fold("t_ms,x,y\n".to_owned(), |all, row| all + &row),
        )
        .unwrap();
    }
    folder
}

#[test]
fn every_recipe_learns_and_a_study_keeps_its_handwriting() {
    let folder = loops();
    let folder = folder.path();
    // One writer's loops of three turns, which no model learns from.
    fs::create_dir(folder.join("unseen")).unwrap();
    for name in (0..7).map(|seq| format!("w1_loop_3_{seq}.csv")) {
        fs::rename(folder.join("loops").join(&name), folder.join("unseen").join(&name)).unwrap();
    }
    succeed(folder, "convert loops study.zip --to study");
    succeed(folder, "convert study.zip table --features");
    for (dataset, recipe) in [
        ("loops", "handwriting"),
        ("study.zip", "dtw"),
        ("table", "handwriting-paper --set training.min_steps=1 --set training.epochs=12"),
    ] {
        assert_eq!(succeed(folder, &format!("train {dataset} --out model --recipe {recipe}"))[0]["clips"], 56);
        assert!(succeed(folder, "predict model unseen").iter().map(|it| &it["label"]).eq(["loop_3"; 7]), "{recipe}");
    }
    let lines = succeed(folder, "evaluate table --task verify --recipe handwriting-paper --recipe handwriting");
    assert!(
        lines.len() == 4 && lines.iter().all(|it| it["accounts"] == 8 && it["eer"].as_f64().unwrap() < 0.1),
        "{lines:?}"
    );
    refuse(folder, "convert study.zip tracks --to audacity", "this format is for audio");
    refuse(folder, "predict gestures loops/w0_loop_2_0.csv", "where sonar is needed");
    refuse(folder, "evaluate loops --task verify --enrolments 7", "more than 7 repetitions");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_and_a_bad_one_is_named() {
    let folder = loops();
    let (folder, clean) = (folder.path(), fs::read_to_string(folder.path().join("loops/w0_loop_2_5.csv")).unwrap());
    let rows = clean.split_once('\n').unwrap().1;
    let verify = |text: &str| {
        fs::write(folder.join("probe.csv"), text).unwrap();
        run(folder, "verify --enrol loops/w0_loop_2_0.csv loops/w0_loop_2_1.csv --probe probe.csv")
    };
    let european = |text: &str| text.replace(',', ";").replace('.', ",");
    let expected = verify(&clean).lines;
    for text in [
        european(&clean),
        european(rows),
        rows.replace(',', " "),
        format!("\u{feff}My loop\n\n{}", clean.to_uppercase().replace('\n', "\r\n\r\n")),
    ] {
        assert_eq!(verify(&text).lines, expected, "{text}");
    }
    let still: String = (0..50).map(|step| format!("{},1,1\n", 20 * step)).collect();
    for (text, cause) in [
        (&*rows.replace('\n', ",1,2\n"), "85 (raw Leap)"),
        (&still, "never moves"),
        (&clean.replace("\n200,", "\nx,"), "line 12"),
        (&format!("n/a,1,2\n{rows}"), "line 1"),
        ("", "t_ms"),
    ] {
        let run = verify(text);
        assert!(!run.ok && run.errors[0].contains("probe.csv") && run.errors[0].contains(cause), "{:?}", run.errors);
    }
}
