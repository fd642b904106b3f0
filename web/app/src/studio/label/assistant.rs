//! The page's end of the machine's help: it keeps the insights up to date, in a worker of its own.

use std::{ops::Range, rc::Rc};

use futures::lock::Mutex;
use gloo::timers::future::TimeoutFuture;
use handwave_assist::MAX_CLIPS;
use handwave_study::{
    Basis, Hash, Id, Label, Layer, State, Verdict,
    queue::{Insight, Insights, Lens},
};
use handwave_ui::{
    Failure, Jobs,
    browser::{count, percent},
};
use handwave_wire::{
    Js, Packed,
    jobs::{Done, Excerpt, Request},
};
use js_sys::Uint8Array;
use leptos::{prelude::*, task::spawn_local};
use web_sys::Blob;

use super::desk::Desk;
use crate::pages::Page;

const AT_A_TIME: usize = 96;
/// Goes into the keys of the cache, and rises whenever digests change.
const DIGEST_VERSION: u32 = 1;
/// The rest after each round, so that a quick annotator's labels are taken in several at a time.
const REST_MS: u32 = 400;

/// What the worker's answers are about.
#[derive(Default)]
struct Known {
    clips: Vec<(Id, Hash, Range<u64>)>,
    labels: Option<Vec<Option<Verdict>>>,
}

#[derive(Clone, Copy)]
pub struct Assistant {
    /// What it is doing, if that takes a while.
    pub busy: RwSignal<Option<String>>,
    /// In a shared study it waits to be asked, since it has to fetch every clip.
    pub is_wanted: RwSignal<bool>,
    jobs: StoredValue<Rc<Jobs>, LocalStorage>,
    known: StoredValue<Rc<Mutex<Known>>, LocalStorage>,
}

impl Assistant {
    pub fn new(is_shared: bool) -> Self {
        let (jobs, known) = (StoredValue::new_local(Rc::default()), StoredValue::new_local(Rc::default()));
        Self { busy: RwSignal::default(), is_wanted: RwSignal::new(!is_shared), jobs, known }
    }

    fn tell(self, doing: &str, done: f32) {
        self.busy.set(Some(format!("{doing}… {}", percent(done))));
    }

    pub async fn call(self, doing: &'static str, request: Request) -> Result<Done, String> {
        self.jobs.get_value().call(request, move |progress| self.tell(doing, progress.done)).await
    }
}

impl Desk {
    pub(super) fn assist(self, page: Memo<Page>) {
        let rounds = StoredValue::new(0);
        Effect::new(move || {
            self.settled.track();
            self.viewer.track();
            let is_due = page.get() == Page::Label
                && self.ledger.loaded.get()
                && self.assistant.is_wanted.get()
                && self.editing.read().is_none();
            // One round at work and one waiting are enough.
            if is_due && rounds.get_value() < 2 {
                *rounds.write_value() += 1;
                spawn_local(async move {
                    self.catch_up().await;
                    TimeoutFuture::new(REST_MS).await;
                    if std::mem::take(&mut *rounds.write_value()) > 1 {
                        self.settled.notify();
                    }
                });
            }
        });
    }

    /// Returns once the insights are those of the study as it is.
    pub async fn catch_up(self) {
        self.assistant.is_wanted.maybe_update(|is_wanted| !std::mem::replace(is_wanted, true));
        let known = self.assistant.known.get_value();
        let known = &mut *known.lock().await;
        let work = async {
            self.compare(known).await?;
            self.advise(known).await
        };
        if let Err(cause) = work.await {
            *known = Known::default();
            self.assistant.is_wanted.set(false);
            self.ledger.notices.problem(format!("The clips could not be compared: {cause}."));
        }
        self.assistant.busy.maybe_update(|busy| busy.take().is_some());
    }

    async fn excerpts(self, clips: &[Id]) -> Vec<(Id, Excerpt)> {
        // Those whose audio is missing say so in the grid.
        self.library.gather(clips, Basis::Settled).await.0.into_iter().map(|(id, clip)| (id, clip.excerpt)).collect()
    }

    async fn digests(self, clips: &[(Id, Hash, Range<u64>)]) -> Result<Vec<Js<Uint8Array>>, Failure> {
        let (store, generation, mut all) =
            (self.ledger.store().await?, self.ledger.generation.get_untracked(), Vec::new());
        let key = |hash: &Hash, span: &Range<u64>| format!("{hash} digest {DIGEST_VERSION} {span:?}");
        for some in clips.chunks(AT_A_TIME) {
            let mut digests = store.cached(some.iter().map(|(_, hash, span)| key(hash, span)).collect()).await?;
            let missing: Vec<Id> =
                some.iter().zip(&digests).filter(|(_, digest)| digest.is_none()).map(|(clip, _)| clip.0).collect();
            if !missing.is_empty() {
                self.assistant.tell("Looking through the clips", all.len() as f32 / clips.len() as f32);
                let (ids, excerpts): (Vec<Id>, Vec<Excerpt>) = self.excerpts(&missing).await.into_iter().unzip();
                let keys: Vec<String> = excerpts.iter().map(|it| key(&it.recording.hash, &it.span)).collect();
                let Done::Digests(made) = self.assistant.call("", Request::Digest(excerpts)).await? else {
                    unreachable!()
                };
                for (id, Js(digest)) in ids.iter().zip(&made) {
                    digests[some.iter().position(|clip| clip.0 == *id).expect("it was missing")] = Some(digest.clone());
                }
                store
                    .cache(
                        keys.into_iter().zip(made).map(|(key, Js(digest))| (key, digest.into())).collect(),
                        generation,
                    )
                    .await;
            }
            all.extend(digests.into_iter().map(|digest| Js(digest.unwrap_or_else(|| Uint8Array::new_with_length(0)))));
        }
        Ok(all)
    }

    async fn compare(self, known: &mut Known) -> Result<(), Failure> {
        let clips: Vec<_> = untrack(|| {
            self.lens(|lens| {
                let mut clips: Vec<_> = lens.clips().collect();
                if clips.len() > MAX_CLIPS {
                    clips = self
                        .queue
                        .read()
                        .order()
                        .iter()
                        .filter_map(|&clip| lens.study.clip(clip))
                        .take(MAX_CLIPS)
                        .collect();
                }
                clips.into_iter().map(|clip| (clip.id, clip.recording, clip.span.clone())).collect()
            })
        });
        if clips == known.clips {
            return Ok(());
        }
        let request = Request::Survey(self.digests(&clips).await?);
        let Done::Surveyed(surveyed) = self.assistant.call("Comparing the clips", request).await? else {
            unreachable!()
        };
        let insights = clips.iter().zip(surveyed.unpack()).map(|(clip, found)| {
            let similar = found.similar.iter().map(|&other| clips[other].0).collect();
            (
                clip.0,
                Insight {
                    flags: found.flags,
                    similar,
                    cluster: found.cluster,
                    place: found.place,
                    ..Insight::default()
                },
            )
        });
        self.insights.set(insights.collect::<Insights>());
        *known = Known { clips, labels: None };
        Ok(())
    }

    async fn advise(self, known: &mut Known) -> Result<(), Failure> {
        let label = |lens: Lens<'_>, clip: Id| {
            let clip = lens.study.clip(clip)?;
            let prompt = || {
                lens.hint(clip)
                    .filter(|hint| hint.layer == Layer::Prompt && clip.spoilt.is_none())
                    .map(|hint| hint.verdict)
            };
            lens.study
                .standing(lens.viewer, clip)
                .verdict
                .or_else(prompt)
                .filter(|it| matches!(it, Verdict::Class(_) | Verdict::Nothing) && lens.study.is_offered(*it))
        };
        let labels: Vec<Option<Verdict>> =
            untrack(|| self.lens(|lens| known.clips.iter().map(|clip| label(lens, clip.0)).collect()));
        if known.labels.as_ref() == Some(&labels) || labels.is_empty() {
            return Ok(());
        }
        let verdicts: Vec<Verdict> =
            labels.iter().flatten().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        let numbers = labels.iter().map(|label| verdicts.binary_search(&(*label)?).ok()).collect();
        let Done::Advised(advice) = self.assistant.call("", Request::Advise(Packed::new(&numbers))).await? else {
            unreachable!()
        };
        let in_view = untrack(|| self.focus()).filter(|_| self.listings.with_untracked(|[asked, made]| asked == made));
        self.insights.update(|insights| {
            for ((clip, ..), advice) in known.clips.iter().zip(advice.unpack()) {
                let insight = insights.entry(*clip).or_default();
                (insight.worth, insight.suspicion) = (advice.worth, advice.suspicion.unwrap_or(-2.0));
                // What Enter would accept does not change under the annotator's finger.
                if in_view != Some(*clip) || insight.suggestion.is_none() {
                    insight.suggestion = advice.suggestion.map(|(label, confidence)| (verdicts[label], confidence));
                }
            }
        });
        known.labels = Some(labels);
        Ok(())
    }

    /// Stores what a model makes of the queue's clips that have no label.
    pub async fn suggest_with(self, name: String, model: Blob) -> Result<(), Failure> {
        let is_open = |lens: Lens<'_>, clip: Id| {
            lens.study.clip(clip).is_some_and(|it| lens.study.standing(lens.viewer, it).state == State::Unlabelled)
        };
        let clips: Vec<Id> = untrack(|| {
            self.lens(|lens| self.queue.read().order().iter().copied().filter(|&it| is_open(lens, it)).collect())
        });
        let (mut answers, assistant) = (Vec::new(), self.assistant);
        for (number, some) in clips.chunks(AT_A_TIME).enumerate() {
            assistant.tell("Asking the model", (number * AT_A_TIME) as f32 / clips.len() as f32);
            let (ids, clips): (Vec<Id>, _) = self.excerpts(some).await.into_iter().unzip();
            let predicted = assistant.call("", Request::Predict { model: Js(model.clone()), clips }).await;
            let Done::Predicted(predicted) = predicted.inspect_err(|_| assistant.busy.set(None))? else {
                unreachable!()
            };
            answers.extend(ids.into_iter().zip(predicted.unpack()).filter_map(|(clip, answer)| Some((clip, answer?))));
        }
        assistant.busy.set(None);
        let answers = answers.into_iter().map(|(clip, (label, sure))| Ok((clip, Label::try_from(label)?, sure)));
        let answers = answers.collect::<Result<Vec<_>, Failure>>()?;
        let suggested = self.ledger.draft(Vec::new(), |draft| draft.suggest(&name, answers)).await?;
        self.ledger
            .notices
            .news(format!("{name} suggests a label for {suggested} of {} without one.", count(clips.len(), "clip")));
        Ok(())
    }
}
