//! Feeds any bytes to a parser, and whatever it accepts to the code that comes after it. A fault is a panic.

use std::{
    collections::BTreeMap,
    io::Cursor,
    sync::atomic::{AtomicU64, Ordering},
};

use handwave_formats::{
    Cause, Depth,
    audio::{Decoder, Source},
    dataset,
    excerpts::Excerpts,
    export::Export,
    facts::{Facts, read_clip},
    folder::{Folder, Zip},
    handwriting,
    import::Import,
    write_wav,
};
use handwave_recipe::{Header, View};
use handwave_signal::clip::Clip;
use handwave_study::{
    Draft, Event, Id, Known, Study,
    api::{Format, Wanted},
    log,
};

/// Returns whether the parser of this name accepted the bytes.
pub fn feed(parser: &str, bytes: &[u8]) -> bool {
    match parser {
        "audio" => audio(bytes).is_ok(),
        "table" => import(&Beside::recording("metadata.csv", bytes)),
        "track" => import(&Beside::recording("a.txt", bytes)),
        "label-studio" => import(&Beside::recording("tasks.json", bytes)),
        "zip" => Zip::new(source(bytes)).is_ok_and(|zip| import(&zip)),
        "handwriting" => writing(bytes).is_ok(),
        "log" => events(log::decode(bytes).map_while(Result::ok)),
        "events" => events(serde_json::Deserializer::from_slice(bytes).into_iter().map_while(Result::ok)),
        "header" => header(bytes).is_some(),
        _ => panic!("there is no parser named {parser}"),
    }
}

fn source(bytes: &[u8]) -> Box<dyn Source> {
    Box::new(Cursor::new(bytes.to_vec()))
}

fn audio(bytes: &[u8]) -> Result<(), Cause> {
    let facts = Facts::of(Decoder::open(source(bytes))?)?;
    let mut excerpts = Excerpts::new(Decoder::open(source(bytes))?, facts.channel)?;
    for span in [facts.frames / 2..facts.frames, 0..facts.frames / 2] {
        assert!(excerpts.read(span.clone())?.len() as u64 <= span.end - span.start);
    }
    drop(read_clip(Decoder::open(source(bytes))?, None, None));
    Ok(())
}

fn writing(bytes: &[u8]) -> Result<(), Cause> {
    let Clip::Handwriting { rows, secs } = handwriting::read_clip(bytes, None)? else { panic!("it is another kind") };
    assert!(rows.len() >= 2 && secs.is_finite() && rows.as_flattened().iter().all(|value| value.is_finite()));
    Ok(())
}

fn header(bytes: &[u8]) -> Option<()> {
    let header: Header = serde_json::from_slice(bytes).ok()?;
    header.check().ok()?;
    header.at_sensitivity(0.0).0.check().expect("every sensitivity is usable");
    assert!(header.recipe.front.shape(View::Magnitude)[1] > 0 && !header.summary().voters.is_empty());
    Some(())
}

/// A file beside a tenth of a second of audio.
struct Beside {
    names: Vec<String>,
    files: BTreeMap<String, Vec<u8>>,
}

impl Beside {
    fn recording(name: &str, bytes: &[u8]) -> Self {
        let audio = write_wav(&[0.25, -0.25].repeat(400), 8000, Depth::Int16);
        let files = BTreeMap::from([("a.wav".into(), audio), (name.to_owned(), bytes.to_vec())]);
        Self { names: files.keys().cloned().collect(), files }
    }
}

impl Folder for Beside {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause> {
        Ok(source(self.files.get(name).ok_or(Cause::Other("it is missing".into()))?))
    }
}

fn new_id() -> Id {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    format!("{:024x}", COUNT.fetch_add(1, Ordering::Relaxed)).parse().expect("it is hexadecimal")
}

fn import(folder: &dyn Folder) -> bool {
    dataset::list(folder).entries.iter().for_each(|entry| drop(entry.read(folder, None)));
    let Import { events: mut all, found, problems, .. } = Import::read(folder, &Known::default(), drop);
    let nothing = Study::default();
    let mut draft = Draft::new(&nothing, Id::default(), new_id);
    draft.import(found);
    all.extend(draft.finish());
    all.iter().for_each(|event| event.change.check().expect("a server takes what an import makes"));
    events(all.into_iter()) && problems.is_empty()
}

/// Folds those that a server would take, and exports the study in every format.
fn events(events: impl Iterator<Item = Event>) -> bool {
    let events: Vec<Event> = events.filter(|event| event.change.check().is_ok()).collect();
    let bytes = log::encode(&events);
    assert_eq!(log::encode(&log::decode(&bytes).flatten().collect::<Vec<_>>()), bytes);
    let study: Study = events.iter().cloned().collect();
    for format in Format::ALL {
        let wanted = Wanted { format, audio: false, ..Wanted::default() };
        let audio = |_| Err(Cause::Other("there is none".into()));
        drop(Export::new(wanted, &audio, &mut Vec::new()).study(&study, &mut events.iter().cloned()));
    }
    !events.is_empty()
}
