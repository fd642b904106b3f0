//! The dull part of labelling: cutting recordings, and comparing clips.

use std::cell::RefCell;

use half::f16;
use handwave_assist::{Advice, Graph};
use handwave_engine::blob;
use handwave_recognize::Likeness;
use handwave_signal::{
    Kind,
    clip::ClipError,
    listen::{Heard, Listener, Timing},
    quality::Quality,
};
use handwave_study::{Recording, queue::Flag};
use handwave_wire::{
    Js, Packed,
    jobs::{Done, Excerpt, Surveyed},
};
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use web_sys::Blob;

use crate::{Failure, clips, tell_share};

thread_local! {
    /// For each kind of signal in the last survey: the places of its clips, and their graph.
    static GRAPHS: RefCell<Vec<(Vec<usize>, Graph)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default, Serialize, Deserialize)]
struct Digest {
    flags: Vec<Flag>,
    /// Its kind and its outline in half precision, unless it cannot be used.
    outline: Option<(Kind, Vec<u16>)>,
}

pub fn propose(audio: &Blob, recording: &Recording, pause_secs: f32) -> Result<Done, Failure> {
    let mut timing = Timing { longest_secs: 20.0, ..Timing::usual(Kind::of(recording.carrier_hz)) };
    timing.segmenter.pause_secs = pause_secs;
    let mut listener = Listener::new(timing, recording.sample_rate_hz, recording.carrier_hz)?;
    let (mut audio, mut found, mut frames, mut told) = (blob::decoder(audio)?, Vec::new(), 0, 0);
    while let Some(block) = audio.next_block()? {
        listener.push(block.get(recording.channel).ok_or("the recording lacks its channel")?, |heard| {
            if let Heard::Segment(segment) = heard {
                found.push(segment.secs);
            }
        });
        frames += block[0].len() as u64;
        if frames > told + recording.frames / 100 {
            tell_share(std::mem::replace(&mut told, frames) as f32 / recording.frames as f32);
        }
    }
    found.extend(listener.finish().map(|segment| segment.secs));
    Ok(Done::Proposed(found.into_iter().map(|secs| recording.sample(secs.start)..recording.sample(secs.end)).collect()))
}

fn digest_of(excerpt: &Excerpt) -> Result<Digest, Failure> {
    let (samples, clip) = clips::cut(excerpt)?;
    let Quality { clipped, dropout, toneless, still } = Quality::of(&samples, excerpt.recording.sample_rate_hz, &clip)?;
    let flags =
        [(clipped, Flag::Clipping), (dropout, Flag::Dropout), (toneless, Flag::NoTone), (still, Flag::NoMotion)];
    let outline = Likeness::new(clip.kind()).outline(&clip)?.into_iter().map(|value| f16::from_f32(value).to_bits());
    Ok(Digest {
        flags: flags.into_iter().filter_map(|(is_so, flag)| is_so.then_some(flag)).collect(),
        outline: Some((clip.kind(), outline.collect())),
    })
}

pub fn digest(clips: &[Excerpt]) -> Done {
    blob::expect(clips.iter().map(|clip| &clip.audio.0));
    let digest = |excerpt| {
        let digest = digest_of(excerpt).unwrap_or_else(|cause| match cause.downcast_ref() {
            Some(ClipError::Silent | ClipError::TooShort { .. }) => {
                Digest { flags: vec![Flag::NoMotion], outline: None }
            }
            _ => Digest::default(),
        });
        Js(Uint8Array::from(&postcard::to_stdvec(&digest).expect("it is plain data")[..]))
    };
    Done::Digests(clips.iter().map(digest).collect())
}

/// The digest of a clip whose audio is missing is empty.
pub fn survey(digests: &[Js<Uint8Array>]) -> Done {
    let digests: Vec<Digest> =
        digests.iter().map(|bytes| postcard::from_bytes(&bytes.0.to_vec()).unwrap_or_default()).collect();
    let mut surveyed: Vec<Surveyed> =
        digests.iter().map(|it| Surveyed { flags: it.flags.clone(), ..Surveyed::default() }).collect();
    let (mut graphs, mut clusters) = (Vec::<(Vec<usize>, Graph)>::new(), 0);
    for kind in Kind::ALL {
        let outline = |(place, digest): (usize, &Digest)| {
            let (_, bits) = digest.outline.as_ref().filter(|(own, _)| *own == kind)?;
            Some((place, bits.iter().map(|&bits| f16::from_bits(bits).to_f32()).collect::<Vec<f32>>()))
        };
        let ((places, outlines), likeness): ((Vec<_>, Vec<_>), _) =
            (digests.iter().enumerate().filter_map(outline).unzip(), Likeness::new(kind));
        // Among sonar, a clip without a tone is more likely a failure than a tap.
        let is_stray = kind == Kind::Scratch && graphs.first().is_some_and(|(sonar, _)| sonar.len() > places.len());
        let graph = Graph::new(&outlines, likeness.width, likeness.stiffness, tell_share);
        let (own_clusters, map, duplicates) = (graph.clusters(), graph.map(), graph.duplicates());
        for (clip, &place) in places.iter().enumerate() {
            let found = &mut surveyed[place];
            found.flags.extend(is_stray.then_some(Flag::NoTone));
            found.flags.extend((duplicates[clip] && !found.flags.contains(&Flag::NoMotion)).then_some(Flag::Duplicate));
            found.similar = graph.similar(clip).map(|other| places[other]).collect();
            (found.cluster, found.place) = (clusters + own_clusters[clip], Some(map[clip]));
        }
        clusters += own_clusters.iter().max().map_or(0, |last| last + 1);
        graphs.push((places, graph));
    }
    GRAPHS.set(graphs);
    Done::Surveyed(Packed::new(&surveyed))
}

pub fn advise(labels: &[Option<usize>]) -> Done {
    let mut advice = vec![Advice::default(); labels.len()];
    GRAPHS.with_borrow(|graphs| {
        for (places, graph) in graphs {
            let own: Vec<Option<usize>> = places.iter().map(|&place| labels[place]).collect();
            places.iter().zip(graph.advise(&own)).for_each(|(&place, found)| advice[place] = found);
        }
    });
    Done::Advised(Packed::new(&advice))
}
