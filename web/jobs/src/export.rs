//! A study as a ZIP.

use std::{
    collections::HashMap,
    io::{self, BufWriter, Write},
};

use handwave_engine::blob;
use handwave_formats::{
    Cause,
    audio::Source,
    export::{Export, ZipSink},
};
use handwave_study::{
    Event, Hash, Study,
    api::{LiveSuggestion, Wanted},
    log,
};
use handwave_wire::{Js, describe, jobs::Done};
use js_sys::{Array, Uint8Array};
use web_sys::Blob;

use crate::Failure;

/// Hands each piece to the browser, which may put it on disk, so that an export need not fit in memory.
struct Pieces<'a>(&'a Array);

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(&blob::from_bytes(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn export(
    pages: &[Js<Uint8Array>],
    audio: Vec<(Hash, Js<Blob>)>,
    wanted: Wanted,
    suggestions: &[LiveSuggestion],
) -> Result<Done, Failure> {
    let bytes: Vec<u8> = pages.iter().flat_map(|page| page.0.to_vec()).collect();
    let events: Vec<Event> = log::decode(&bytes).collect::<Result<_, _>>()?;
    blob::expect(audio.iter().map(|(_, audio)| &audio.0));
    let (mut study, audio): (Study, HashMap<_, _>) = (events.iter().cloned().collect(), audio.into_iter().collect());
    study.add_live_suggestions(suggestions);
    let open = |hash| match audio.get(&hash) {
        Some(Js(audio)) => Ok(Box::new(blob::reader(audio)) as Box<dyn Source>),
        None => Err(Cause::Other("its audio is not in this browser".into())),
    };
    let pieces = Array::new();
    let mut zip = ZipSink::new(BufWriter::with_capacity(1 << 22, Pieces(&pieces)));
    let problems = Export::new(wanted, &open, &mut zip).study(&study, &mut events.into_iter())?;
    zip.finish()?.flush()?;
    let file = Blob::new_with_blob_sequence(&pieces).map_err(describe)?;
    Ok(Done::Exported(Js(file), problems.iter().map(ToString::to_string).collect()))
}
