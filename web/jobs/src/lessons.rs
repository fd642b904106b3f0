//! The lessons' pictures, and the sample study.

use handwave_engine::blob;
use handwave_explain::simulated_class;
use handwave_formats::take;
use handwave_lessons::Topic;
use handwave_recognize::Device;
use handwave_study::{Found, FoundClip, FoundLabel, How, Label, Layer, Origin};
use handwave_wire::{
    Js, Packed,
    jobs::{Done, Excerpt, Imported},
};
use web_sys::Blob;

use crate::{Failure, clips, models, tell_share};

const PEOPLE: u64 = 4;
/// The last of them is left to label.
const ROUNDS: usize = 3;

pub fn explain(topic: Topic, model: &Js<Blob>, excerpts: &[Excerpt]) -> Result<Done, Failure> {
    let clips = excerpts.iter().map(|excerpt| Ok(clips::cut(excerpt)?.1)).collect::<Result<Vec<_>, Failure>>()?;
    Ok(Done::Explained(Packed::new(&handwave_explain::explain(
        topic,
        &clips,
        &models::load(model)?.on(&Device::flex()),
    )?)))
}

pub fn sample() -> Result<Done, Failure> {
    let (mut imported, mut audio) = (Imported::default(), Vec::new());
    for it in simulated_class("gestures", PEOPLE, ROUNDS) {
        tell_share((it.person - 1) as f32 / PEOPLE as f32);
        let (recording, bytes) = take::keep(&it.samples, it.sample_rate_hz, Some(it.carrier_hz), Origin::Simulated)?;
        let label = FoundLabel { layer: Layer::Prompt, label: Label::try_from(it.label.to_owned())?, how: How::Given };
        let labels = (it.round + 1 < ROUNDS).then_some(label).into_iter().collect();
        let clips = vec![FoundClip { span: 0..recording.frames, labels, note: String::new() }];
        audio.push((recording.hash, Js(blob::from_bytes(&bytes))));
        imported.found.push(Found {
            recording,
            participant: format!("simulated-{}", it.person),
            sitting: String::new(),
            clips,
        });
    }
    Ok(Done::Imported(Packed::new(&imported), audio))
}
