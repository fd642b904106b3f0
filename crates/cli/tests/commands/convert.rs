use std::{fs, path::Path, process::Command};

use crate::{recordings, refuse, run, succeed};

fn simulated() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "simulate clips --people 2 --takes 1");
    folder
}

#[test]
fn a_data_set_trains_the_same_model_from_every_format_and_a_bad_file_is_named() {
    let folder = simulated();
    let here = folder.path();
    let model = |dataset: &str| {
        let trained = succeed(here, &format!("train {dataset} --out model"));
        (trained[0]["clips"].clone(), trained[0]["labels"].clone())
    };
    for (output, format) in [("a", "audiofolder"), ("b.zip", "audacity"), ("c", "label-studio"), ("d.zip", "study")] {
        assert_eq!(succeed(here, &format!("convert clips {output} --to {format}"))[0]["clips"], 8);
        assert_eq!(model(output), model("clips"), "{format}");
    }
    succeed(here, "convert d.zip e.zip --to study");
    assert_eq!(fs::read(here.join("d.zip")).unwrap(), fs::read(here.join("e.zip")).unwrap());
    refuse(here, "convert clips a", "not empty");
    refuse(here, "convert d.zip f --labels nobody", "is none of");

    fs::write(here.join("clips/push/00001.wav"), "RIFF").unwrap();
    let partly = run(here, "convert clips g");
    assert!(!partly.ok && partly.errors[0].contains("00001.wav") && partly.lines[0]["clips"] == 7);
}

#[test]
fn the_pandas_example_reads_the_tables_and_the_features() {
    let folder = simulated();
    succeed(folder.path(), "convert clips out --features");
    let python = std::env::var("HANDWAVE_PYTHON").expect("`./dev test` names a Python with pandas");
    let ran = Command::new(python).arg(folder.path().join("out/analysis.py")).output().unwrap();
    let text = String::from_utf8(ran.stdout).unwrap();
    assert!(ran.status.success() && text.contains("simulated-2"), "{}", String::from_utf8_lossy(&ran.stderr));
    let shift = |label| text.lines().find_map(|line| line.strip_prefix(label)?.trim().parse::<f32>().ok()).unwrap();
    assert!(shift("push") > 10.0 && shift("pull") < -10.0, "{text}");
}

#[test]
fn real_label_files_convert_without_their_audio() {
    if recordings().is_none() {
        return;
    }
    let (folder, formats) = (tempfile::tempdir().unwrap(), std::path::absolute("../../../shared/formats").unwrap());
    let convert = |input: &str, output: &str| {
        let name = Path::new(input).file_name().unwrap().to_str().unwrap();
        drop(fs::copy(formats.join(input), folder.path().join(name)));
        drop(fs::remove_file(folder.path().join(output)));
        succeed(folder.path(), &format!("convert {name} {output}"));
        fs::read_to_string(folder.path().join(output)).unwrap()
    };
    for name in ["decimal-comma", "empty-label", "spinetail-spectral"] {
        let track = convert(&format!("audacity/{name}.txt"), "direct.txt");
        for between in ["between.json", "between.csv"] {
            convert(&format!("audacity/{name}.txt"), between);
            assert_eq!(convert(between, "back.txt"), track, "{name} by way of {between}");
        }
    }
    let table = convert("label-studio/generated-1.23.2-JSON.json", "full.csv");
    assert!(
        table.contains("\npush_01.wav,push,,,,0.4,1.1,") && table.contains("b.wav,push,p02,,19000,0.4,1.1,"),
        "{table}"
    );
    assert_eq!((table.lines().count(), convert("label-studio/generated-1.23.2-JSON_MIN.json", "min.csv")), (3, table));
    assert_eq!(
        convert("label-studio/upstream-audio-regions.json", "a.txt"),
        "12.778411\t28.505686\tBeat\n55.747573\t59.398547\tOther\n"
    );
    assert!(convert("label-studio/upstream-audio-classification.json", "a.csv").contains("\ngame.wav,Other,"));
}

#[test]
fn a_label_that_a_spreadsheet_would_run_still_has_its_files() {
    let folder = simulated();
    let here = folder.path();
    for (label, gesture) in [("+up", "push"), ("-down", "pull"), ("=same", "wave")] {
        fs::create_dir_all(here.join("signs")).unwrap();
        fs::rename(here.join("clips").join(gesture), here.join("signs").join(label)).unwrap();
    }
    succeed(here, "convert signs out");
    let table = fs::read_to_string(here.join("out/metadata.csv")).unwrap();
    let files: Vec<&str> = table.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect();
    assert!(files.len() >= 3 && files.iter().all(|file| here.join("out").join(file).is_file()), "{files:?}");
}

#[test]
fn a_recording_with_a_note_beside_it_is_kept_and_one_under_two_labels_is_named() {
    let folder = simulated();
    let here = folder.path();
    fs::remove_file(here.join("clips/metadata.csv")).unwrap();
    let clips = succeed(here, "convert clips plain")[0]["clips"].clone();
    fs::write(here.join("clips/push/00001.txt"), "Left hand").unwrap();
    assert_eq!(succeed(here, "convert clips noted")[0]["clips"], clips);
    assert!(fs::read_to_string(here.join("noted/metadata.csv")).unwrap().contains("Left hand"));
    fs::copy(here.join("clips/push/00001.wav"), here.join("clips/wave/copy.wav")).unwrap();
    let said = run(here, "convert clips copied").errors.join("\n");
    assert!(said.contains("copy.wav: it has the same audio as push/00001.wav under another label"), "{said}");
}
