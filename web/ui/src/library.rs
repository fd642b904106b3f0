//! A study with a worker beside it: its clips with their audio.

use std::rc::Rc;

use handwave_store::ask_to_persist;
use handwave_study::{Basis, Hash, Id, Label, Origin};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Labelled, Request},
};
use leptos::prelude::*;

use crate::{Failure, Jobs, Ledger};

#[derive(Clone, Copy)]
pub struct Library {
    pub ledger: Ledger,
    pub jobs: StoredValue<Rc<Jobs>, LocalStorage>,
}

impl Library {
    pub fn new(ledger: Ledger) -> Self {
        Self { ledger, jobs: StoredValue::new_local(Rc::default()) }
    }

    /// Runs some work in the background, and says so if it fails.
    pub fn attempt(self, failing: &'static str, work: impl Future<Output = Result<(), Failure>> + 'static) {
        self.ledger.notices.attempt(failing, work);
    }

    pub async fn job(self, request: Request) -> Result<Done, String> {
        self.jobs.get_value().call(request, drop).await
    }

    /// Stores a clip that was just heard. Returns its id, and whether it is new.
    pub async fn add(self, Labelled { excerpt, label, participant, sitting }: Labelled) -> Result<(Id, bool), Failure> {
        let Excerpt { audio: Js(file), recording, span } = excerpt;
        let label = (!label.is_empty()).then(|| Label::try_from(label)).transpose()?;
        let participant = match recording.origin {
            Origin::Microphone | Origin::Written => format!("browser-{:.6}", self.ledger.author),
            _ => participant,
        };
        let audio = vec![(recording.hash, file)];
        let kept =
            self.ledger.draft(audio, |draft| draft.keep(recording, span, participant, sitting, label.as_ref())).await?;
        ask_to_persist();
        Ok(kept)
    }

    /// Clips with their audio and their labels. Those whose audio cannot be had are left out; if that is all, it fails.
    pub async fn labelled(self, clips: &[Id], basis: Basis) -> Result<Vec<Labelled>, Failure> {
        let (all, failure) = self.gather(clips, basis).await;
        match failure {
            Some(cause) if all.is_empty() => return Err(cause.into()),
            Some(cause) => self.ledger.notices.problem(format!("Some clips were left out, such as {cause}.")),
            None => {}
        }
        Ok(all.into_iter().map(|(_, clip)| clip).collect())
    }

    /// The same with their ids, and why one was left out if any was.
    pub async fn gather(self, clips: &[Id], basis: Basis) -> (Vec<(Id, Labelled)>, Option<String>) {
        let (mut all, mut failure) = (Vec::new(), None);
        for some in clips.chunks(48) {
            let known: Vec<_> = self.ledger.study.with_untracked(|study| {
                let known = |clip: &handwave_study::Clip| {
                    let texts = [
                        study.label_by(basis, clip),
                        study.participant_of(clip),
                        study.tape(clip.recording).map_or("", |tape| &tape.sitting),
                    ]
                    .map(String::from);
                    (clip.id, study.recording_of(clip).clone(), clip.span.clone(), texts)
                };
                some.iter().filter_map(|&id| study.clip(id)).map(known).collect()
            });
            let mut hashes: Vec<Hash> = known.iter().map(|(_, recording, ..)| recording.hash).collect();
            hashes.dedup();
            let audio = futures::future::join_all(hashes.iter().map(|&hash| self.ledger.audio(hash))).await;
            for (id, recording, span, [label, participant, sitting]) in known {
                match &audio[hashes.iter().position(|&hash| hash == recording.hash).expect("it was listed")] {
                    Ok(audio) => all.push((
                        id,
                        Labelled {
                            excerpt: Excerpt { audio: Js(audio.clone()), recording, span },
                            label,
                            participant,
                            sitting,
                        },
                    )),
                    Err(cause) => failure = Some(format!("{}: {cause}", recording.name())),
                }
            }
        }
        (all, failure)
    }
}
