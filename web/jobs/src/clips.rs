//! Stored recordings as samples, pictures and sound.

use std::cell::RefCell;

use handwave_engine::blob;
use handwave_formats::{Depth, entry, excerpts::Excerpts, facts::Facts, handwriting, write_wav};
use handwave_plots::tiles::{Place, Tile};
use handwave_signal::{clip::Clip, keep::audible};
use handwave_study::{Hash, Origin, Recording};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt},
};
use web_sys::Blob;

use crate::Failure;

thread_local! {
    /// The recording that was read last, since the next request is often for more of it.
    static OPEN: RefCell<Option<(Hash, Excerpts<'static>)>> = const { RefCell::new(None) };
}

fn reading<T>(
    audio: &Blob,
    recording: &Recording,
    read: impl FnOnce(&mut Excerpts<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut excerpts = match OPEN.take() {
        Some((hash, excerpts)) if hash == recording.hash => excerpts,
        _ => Excerpts::new(blob::decoder(audio)?, recording.channel)?,
    };
    let result = read(&mut excerpts)?;
    OPEN.set(Some((recording.hash, excerpts)));
    Ok(result)
}

/// The samples of a clip, and the clip.
pub fn cut(Excerpt { audio, recording, span }: &Excerpt) -> Result<(Vec<f32>, Clip), Failure> {
    if recording.is_handwriting() {
        return Ok((Vec::new(), handwriting::read_clip(blob::reader(&audio.0), None)?));
    }
    let (samples, clip) = reading(&audio.0, recording, |excerpts| Ok(entry::cut(excerpts, recording, span)?))?;
    Ok((samples, clip?))
}

pub fn tile(audio: &Blob, recording: &Recording, place: Place) -> Result<Done, Failure> {
    if recording.is_handwriting() {
        return Ok(Done::Tile(Tile::of_writing(place, &handwriting::read(blob::reader(audio))?.signal(false)?.rows)));
    }
    let secs = place.needs_secs(recording.carrier_hz);
    let samples = reading(audio, recording, |excerpts| {
        Ok(excerpts.read(recording.sample(secs.start)..recording.sample(secs.end))?)
    })?;
    Ok(Done::Tile(Tile::new(place, &samples, recording.sample_rate_hz, recording.carrier_hz)?))
}

pub fn rehearse() -> Result<Done, Failure> {
    let tone: Vec<f32> = [0.0, 0.1, -0.1414, 0.1, 0.0, -0.1, 0.1414, -0.1].repeat(12_000);
    let audio = blob::from_bytes(&write_wav(&tone, 48_000, Depth::Int16));
    let recording = Facts::of(blob::decoder(&audio)?)?.recording(Hash::default(), Origin::Simulated);
    tile(&audio, &recording, Place::over(&(0.0..2.0), recording.carrier_hz, 200))
}

pub fn sound(Excerpt { audio, recording, span }: &Excerpt) -> Result<Done, Failure> {
    let samples = reading(&audio.0, recording, |excerpts| Ok(excerpts.read(span.clone())?))?;
    let samples = match recording.carrier_hz {
        Some(carrier_hz) => audible(&samples, recording.sample_rate_hz, carrier_hz)?,
        None => samples,
    };
    Ok(Done::File(Js(blob::from_bytes(&write_wav(&samples, recording.sample_rate_hz, Depth::Int16)))))
}
