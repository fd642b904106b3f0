//! The part of a study that may be published.

use foldhash::HashMap;

use crate::{Change, Event, Id, Layer, Study, Tape};

impl Study {
    /// The takes of those who agreed to a public release, with their labels, as a new log.
    ///
    /// Every person and clip gets a new id, and the order says nothing of who came when. Notes, answers, devices and
    /// the annotators' names stay out.
    pub fn public(&self, new_id: fn() -> Id) -> Vec<Event> {
        let mut aliases = HashMap::<Id, Id>::default();
        let mut alias = |id: Id| *aliases.entry(id).or_insert_with(new_id);
        let agreed = |tape: &&Tape| {
            tape.participant == tape.author.to_string()
                && self.participants.get(&tape.author).is_some_and(|it| it.consent.public)
        };
        let mut tapes: Vec<&Tape> = self.tapes().filter(agreed).collect();
        tapes.sort_by_cached_key(|tape| alias(tape.author));
        let mut clips = HashMap::<_, Vec<_>>::default();
        self.clips().for_each(|clip| clips.entry(clip.recording).or_default().push(clip));

        let (mut events, publisher) = (Vec::new(), new_id());
        let mut add = |author, change| events.push(Event::new(new_id(), author, change));
        self.classes.all().for_each(|(id, class)| add(publisher, Change::ClassSet { id, class: class.clone() }));
        for Tape { recording, sitting, author, .. } in tapes {
            let Some(clips) = clips.get(&recording.hash) else { continue };
            let (participant, sitting) =
                (alias(*author).to_string(), format!("{:.8}", alias(Id::derived(&format!("{author} {sitting}")))));
            add(publisher, Change::RecordingAdded { recording: recording.clone(), participant, sitting });
            for old in clips {
                let (clip, span) = (new_id(), old.span.clone());
                add(
                    alias(old.author),
                    Change::ClipAdded {
                        clip,
                        recording: old.recording,
                        span,
                        participant: String::new(),
                        cut: old.cut,
                    },
                );
                add(publisher, Change::ClipSpoilt { clip, reason: old.spoilt });
                for opinion in &old.opinions {
                    let layer = if let Layer::Annotator(person) = opinion.layer {
                        Layer::Annotator(alias(person))
                    } else {
                        opinion.layer.clone()
                    };
                    add(
                        publisher,
                        Change::LabelSet { clip, layer, verdict: Some(opinion.verdict), how: opinion.how.clone() },
                    );
                }
            }
        }
        events
    }
}
