use std::fs;

use handwave_formats::{Depth, write_wav};
use tempfile::{TempDir, tempdir};

use crate::{refuse, run, succeed};

fn folder() -> TempDir {
    let folder = tempdir().unwrap();
    succeed(folder.path(), "simulate sonar --people 1 --takes 1");
    succeed(folder.path(), "simulate taps --set taps --people 1 --takes 1 --rate 48000");
    let good = fs::read(folder.path().join("sonar/push/00001.wav")).unwrap();
    let model = include_bytes!("../../../../public/models/gestures.safetensors");
    for (name, bytes) in [
        ("empty.wav", &[][..]),
        ("header.wav", &good[..44]),
        ("short.wav", &good[..1000]),
        ("interrupted.wav", &good[..good.len() - 3001]),
        ("words.wav", b"These are only words."),
        ("silent.wav", &write_wav(&[0.25; 48_000], 48_000, Depth::Int16)),
        ("slow.wav", &write_wav(&[0.25, -0.25].repeat(4000), 4000, Depth::Int16)),
        ("cut.safetensors", &model[..model.len() / 2]),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

#[test]
fn each_unusable_file_gets_one_line_with_its_name_and_the_cause() {
    let folder = folder();
    for command in ["predict gestures", "detect gestures", "predict taps", "detect taps"] {
        for (file, cause) in [
            ("empty.wav", "the file is empty"),
            ("header.wav", "the file has a header and no audio"),
            ("short.wav", "the audio is too short"),
            ("words.wav", "this is not audio"),
            ("silent.wav", "the audio is silent"),
            ("slow.wav", "the sample rate is 4000 Hz"),
            ("absent.wav", "No such file"),
        ] {
            refuse(folder.path(), &format!("{command} {file}"), &format!("{file}: {cause}"));
        }
    }
    for command in ["predict", "detect"] {
        refuse(folder.path(), &format!("{command} gestures taps/Pad/00004.wav"), "00004.wav: no sonar tone");
        refuse(folder.path(), &format!("{command} taps interrupted.wav"), "interrupted.wav: this is a sonar recording");
        refuse(
            folder.path(),
            &format!("{command} cut.safetensors interrupted.wav"),
            "cut.safetensors: this is not a model file, or it is damaged",
        );
        refuse(folder.path(), &format!("{command} gesture interrupted.wav"), "gesture: there is no such model file");
    }
}

#[test]
fn good_files_are_answered_beside_a_bad_one() {
    let run = run(folder().path(), "predict gestures empty.wav interrupted.wav sonar/wave");
    assert_eq!((run.ok, run.errors.len()), (false, 2));
    assert!(run.lines.iter().map(|line| &line["label"]).eq(["push", "wave"]));
}

#[test]
fn every_command_says_that_a_file_is_cut_short_or_left_out() {
    let folder = folder();
    let folder = folder.path();
    fs::copy(folder.join("interrupted.wav"), folder.join("sonar/push/00001.wav")).unwrap();
    fs::copy(folder.join("interrupted.wav"), folder.join("sonar/unlisted.wav")).unwrap();
    fs::write(folder.join("sonar/photo.jpg"), "").unwrap();
    let said = |command: &str| Some(run(folder, command)).filter(|run| run.ok).unwrap().errors.join("\n");
    for command in ["predict gestures interrupted.wav", "detect gestures interrupted.wav"] {
        assert!(said(command).contains("interrupted.wav: the file is cut short"), "{command}");
    }
    for command in ["train sonar --out model", "convert sonar out"] {
        let said = said(command);
        for line in
            ["00001.wav: the file is cut short", "unlisted.wav: metadata.csv does not list it", "photo.jpg: it is not"]
        {
            assert!(said.contains(line), "{command}: {said}");
        }
    }
    let inspected = succeed(folder, "inspect interrupted.wav sonar/pull");
    assert!(inspected.iter().map(|line| &line["cut_short"]).eq([true, false].iter()));
}

#[test]
fn training_names_what_stops_it_and_leaves_the_old_model() {
    let folder = folder();
    let folder = folder.path();
    let old = include_bytes!("../../../../public/models/gestures.safetensors");
    fs::write(folder.join("model"), old).unwrap();
    fs::create_dir_all(folder.join("one/push")).unwrap();
    let whole = fs::read_dir(folder.join("sonar/push")).unwrap().next().unwrap().unwrap().path();
    fs::copy(whole, folder.join("one/push/a.wav")).unwrap();
    refuse(folder, "train one --out model", "at least two labels");
    refuse(folder, "train sonar/push --out model", "no clip has a label");
    refuse(folder, "train taps --out model --recipe ensemble", "no sonar tone");
    refuse(folder, "train sonar --out model --recipe ensemble --set training.epoch=3", "no setting \"training.epoch\"");
    refuse(folder, "train sonar --out model --recipe svm --set training.batch=0", "batch is out of range");
    refuse(folder, "train sonar --out sonar", "this is a folder");
    refuse(folder, "simulate sonar", "not empty");
    assert!(fs::read(folder.join("model")).unwrap() == old);
}
