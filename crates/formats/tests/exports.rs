use std::{
    collections::HashMap,
    io::Cursor,
    sync::atomic::{AtomicU64, Ordering},
};

use handwave_formats::{
    Cause, Depth,
    audio::Source,
    export::{Export, ZipSink},
    folder::{Folder, Zip},
    import::Import,
    write_wav,
};
use handwave_study::{api::*, *};
use proptest::{prelude::*, test_runner::RngSeed};

fn new_id() -> Id {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    Id::derived(&COUNT.fetch_add(1, Ordering::Relaxed).to_string())
}

struct Made {
    events: Vec<Event>,
    audio: HashMap<Hash, Vec<u8>>,
}

impl Made {
    /// A whole recording and a region with this label, and a region that only a model has labelled.
    fn new(label: &str, name: &str) -> Self {
        let (nothing, mut audio) = (Study::default(), HashMap::new());
        let mut draft = Draft::new(&nothing, new_id(), new_id);
        let by = |layer, text: &str, how| vec![FoundLabel { layer, label: text.to_owned().try_into().unwrap(), how }];
        let own = by(draft.own_layer(), label, How::Unaided);
        let model = by(Layer::Model("m".into()), "guess", How::Suggested(0.5));
        for (pitch, clips) in
            [(0.3, vec![(0..11_025, own.clone())]), (0.4, vec![(2205..4410, own), (6615..8820, model)])]
        {
            let wav = write_wav(
                &(0..11_025).map(|n| (n as f32 * pitch).sin() / 2.0).collect::<Vec<_>>(),
                11_025,
                Depth::Int16,
            );
            let (hash, origin) = (Hash::of_bytes(&wav), Origin::File(name.into()));
            let recording = Recording {
                hash,
                origin,
                sample_rate_hz: 11_025,
                frames: 11_025,
                channel: 0,
                carrier_hz: None,
                clipped: false,
            };
            let clips =
                clips.into_iter().map(|(span, labels)| FoundClip { span, labels, note: String::new() }).collect();
            draft.import(vec![Found { recording, participant: "p, 1".into(), sitting: String::new(), clips }]);
            audio.insert(hash, wav);
        }
        Self { events: draft.finish(), audio }
    }

    fn export(&self, wanted: Wanted) -> Zip {
        let (study, mut zip): (Study, _) = (self.events.iter().cloned().collect(), ZipSink::new(Vec::new()));
        let audio = |hash| Ok::<Box<dyn Source>, Cause>(Box::new(Cursor::new(self.audio[&hash].clone())));
        assert!(
            Export::new(wanted, &audio, &mut zip).study(&study, &mut self.events.iter().cloned()).unwrap().is_empty()
        );
        Zip::new(Box::new(Cursor::new(zip.finish().unwrap()))).unwrap()
    }
}

fn import(zip: &Zip) -> (Import, Study) {
    let (import, nothing) = (Import::read(zip, &Known::default(), drop), Study::default());
    assert!(import.problems.is_empty(), "{:?}", import.problems);
    let mut draft = Draft::new(&nothing, new_id(), new_id);
    draft.import(import.found.clone());
    let study = import.events.iter().cloned().chain(draft.finish()).collect();
    (import, study)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_label_and_name_survive_every_format(label in r#"[='+@<>./\\,;"a밀 -]{0,5}[a-c='"1.]"#, stem in r#"[a밀é,#%?&+ ]{0,4}[b1]"#) {
        let (label, name) = (label.trim(), format!("{}.wav", stem.trim()));
        let made = Made::new(label, &name);
        for format in [Format::Audiofolder, Format::Audacity, Format::LabelStudio, Format::Study] {
            let (_, study) = import(&made.export(Wanted { format, ..Wanted::default() }));
            let mut labels: Vec<&str> = study.clips().map(|clip| study.label_by(Basis::Settled, clip)).collect();
            labels.sort();
            prop_assert_eq!(labels, ["", label, label], "{:?}", format);
            prop_assert!(study.tapes().all(|tape| tape.recording.sample_rate_hz == 11_025));
            if format != Format::Audacity {
                prop_assert!(study.tapes().all(|tape| tape.recording.name() == name && tape.participant == "p, 1"));
                prop_assert_eq!(study.clips().filter_map(|clip| clip.opinion(&Layer::Model("m".into()))).count(), 1);
            }
            if format != Format::Audiofolder {
                let mut spans: Vec<_> = study.clips().map(|clip| (clip.span.start, clip.span.end)).collect();
                spans.sort();
                prop_assert_eq!(spans, [(0, 11_025), (2205, 4410), (6615, 8820)]);
            }
        }
        let zip = made.export(Wanted { format: Format::EdgeImpulse, ..Wanted::default() });
        let info: serde_json::Value = serde_json::from_reader(zip.open("info.labels").unwrap()).unwrap();
        let files = info["files"].as_array().unwrap();
        prop_assert_eq!(files.iter().map(|file| file["label"]["label"].as_str()).collect::<Vec<_>>(), [Some(label), Some(label), None]);
        prop_assert!(files.iter().all(|file| zip.open(file["path"].as_str().unwrap()).is_ok()));
    }
}

#[test]
fn an_archive_gives_back_the_very_log_with_or_without_its_audio() {
    let made = Made::new("push", "a.wav");
    for (audio, files) in [(true, 2), (false, 0)] {
        let (import, _) = import(&made.export(Wanted { format: Format::Study, audio, ..Wanted::default() }));
        assert_eq!((&import.events, import.audio.len()), (&made.events, files));
    }
}

#[test]
fn audio_that_is_not_what_the_archive_recorded_is_named() {
    let mut made = Made::new("push", "a.wav");
    made.audio.values_mut().next().unwrap()[100] ^= 1;
    let import =
        Import::read(&made.export(Wanted { format: Format::Study, ..Wanted::default() }), &Known::default(), drop);
    assert!(import.audio.len() == 1 && import.problems[0].to_string().contains("not those that the study recorded"));
}
