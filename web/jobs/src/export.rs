//! Clips as a ZIP that `handwave train` reads.

use std::io::{self, BufWriter, Write};

use handwave_formats::{
    Depth,
    audio::is_audio,
    export::{Described, ZipExport},
    write_wav,
};
use handwave_study::Origin;
use handwave_wire::{
    Js, describe,
    jobs::{Done, Excerpt, Labelled},
};
use js_sys::Array;
use web_sys::Blob;

use crate::{Failure, clips};
use handwave_engine::blob;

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

pub fn export(clips: &[Labelled]) -> Result<Done, Failure> {
    let pieces = Array::new();
    let mut zip = ZipExport::new(BufWriter::with_capacity(1 << 22, Pieces(&pieces)));
    clips::for_each(clips, |Labelled { excerpt: Excerpt { audio, recording, span }, label, participant }, samples| {
        let original_name = if let Origin::File(name) = &recording.origin { name.clone() } else { String::new() };
        // A whole recording goes out as it came in.
        let (extension, bytes) = if *span == (0..recording.frames) {
            let bytes = blob::to_bytes(&audio.0)?;
            (
                original_name.rsplit('.').next().filter(|_| is_audio(&original_name)).unwrap_or("wav").to_lowercase(),
                bytes,
            )
        } else {
            ("wav".into(), write_wav(&samples, recording.sample_rate_hz, Depth::Float32))
        };
        let described = Described {
            original_name,
            label: label.clone(),
            participant: participant.clone(),
            sitting: String::new(),
            carrier_hz: recording.carrier_hz,
            clipped: recording.clipped,
            simulated: recording.origin == Origin::Simulated,
        };
        Ok(zip.add(described, &extension, &bytes)?)
    })?;
    zip.finish()?.flush()?;
    Ok(Done::File(Js(Blob::new_with_blob_sequence(&pieces).map_err(describe)?)))
}
