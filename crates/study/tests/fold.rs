use handwave_study::{Change, Event, Id, Label, LabelError, Study};

/// A log as the browser stores it.
const LOG: &str = r#"
{"id":"1","author":"ann","type":"recording-added","recording":{"hash":"ab","origin":{"file":"a.wav"},"sample_rate_hz":48000,"frames":900,"channel":0,"carrier_hz":19000.0,"clipped":false}}
{"id":"2","author":"ann","type":"clip-added","clip":"c1","recording":"ab","span":{"start":0,"end":900},"participant":"p1"}
{"id":"3","author":"ann","type":"clip-added","clip":"c2","recording":"ab","span":{"start":5,"end":901},"participant":""}
{"id":"4","author":"ann","type":"class-added","class":"k1","name":"push"}
{"id":"5","author":"bob","type":"class-added","class":"k2","name":"pull"}
{"id":"6","author":"ann","type":"label-set","clip":"c1","class":"k1"}
{"id":"7","author":"bob","type":"label-set","clip":"c1","class":"k2"}
{"id":"6","author":"ann","type":"label-set","clip":"c1","class":"k1"}
{"id":"8","author":"bob","type":"label-set","clip":"c1","class":null}
{"id":"9","author":"bob","type":"clip-removed","clip":"c1"}"#;

fn fold(events: usize) -> Study {
    let mut study = Study::default();
    LOG.trim().lines().take(events).for_each(|line| study.apply(serde_json::from_str::<Event>(line).unwrap()));
    study
}

fn labels(study: &Study) -> Vec<Option<&str>> {
    study.clips().map(|clip| study.label_of(clip).map(Label::as_str)).collect()
}

#[test]
fn the_later_label_wins_a_repeat_changes_nothing_and_layers_stay_apart() {
    assert_eq!(labels(&fold(5)), [None], "a span past the recording is no clip");
    assert_eq!(labels(&fold(7)), [Some("pull")]);
    assert_eq!(fold(8), fold(7));
    assert_eq!(labels(&fold(9)), [Some("push")]);
    assert_eq!(labels(&fold(10)), []);
}

#[test]
fn labelling_makes_one_class_for_each_new_name() {
    let study = fold(5);
    let clip = study.clips().next().unwrap().id.clone();
    let wanted = ["push", " wave", "wave "].map(|name| (clip.clone(), Label::try_from(name.to_owned()).ok()));
    let changes = study.labelling(wanted, || Id::from_random([7; 12]));
    assert_eq!(
        (changes.len(), changes.iter().filter(|change| matches!(change, Change::ClassAdded { .. })).count()),
        (4, 1)
    );
}

#[test]
fn a_stored_label_passes_the_same_check_as_a_typed_one() {
    assert_eq!(Label::try_from("a\tb".to_owned()), Err(LabelError::Control));
    assert!(serde_json::from_str::<Label>(r#""  ""#).is_err());
}
