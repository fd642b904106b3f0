//! Stored clips as samples, pictures and sound.

use std::ops::Range;

use handwave_formats::{Depth, facts::excerpts, write_wav};
use handwave_plots::columns::Columns;
use handwave_signal::{clip::Clip, keep::audible};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Labelled},
};

use crate::Failure;
use handwave_engine::blob;

fn samples(excerpt: &Excerpt) -> Result<Vec<f32>, Failure> {
    let spans = std::slice::from_ref(&excerpt.span);
    Ok(excerpts(blob::decoder(&excerpt.audio.0)?, excerpt.recording.channel, spans)?.swap_remove(0))
}

/// Hands out each clip with its samples, decoding a recording once for all its clips that follow one another.
pub fn for_each(
    clips: &[Labelled],
    mut on_clip: impl FnMut(&Labelled, Vec<f32>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    for clips in clips.chunk_by(|a, b| a.excerpt.recording.hash == b.excerpt.recording.hash) {
        let (first, spans): (_, Vec<Range<u64>>) =
            (&clips[0].excerpt, clips.iter().map(|clip| clip.excerpt.span.clone()).collect());
        let samples = excerpts(blob::decoder(&first.audio.0)?, first.recording.channel, &spans)?;
        clips.iter().zip(samples).try_for_each(|(clip, samples)| on_clip(clip, samples))?;
    }
    Ok(())
}

pub fn picture(excerpt: &Excerpt) -> Result<Done, Failure> {
    let clip = Clip::from_audio(&samples(excerpt)?, excerpt.recording.sample_rate_hz, excerpt.recording.carrier_hz)?;
    Ok(Done::Picture(Columns::of(&clip)?))
}

pub fn sound(excerpt: &Excerpt) -> Result<Done, Failure> {
    let (recording, samples) = (&excerpt.recording, samples(excerpt)?);
    let samples = match recording.carrier_hz {
        Some(carrier_hz) => audible(&samples, recording.sample_rate_hz, carrier_hz)?,
        None => samples,
    };
    Ok(Done::File(Js(blob::from_bytes(&write_wav(&samples, recording.sample_rate_hz, Depth::Int16)))))
}
