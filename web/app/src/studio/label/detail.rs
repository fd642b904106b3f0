//! The clip under the cursor, large, with all that is known of it.

use gloo::timers::callback::Timeout;
use handwave_formats::facts::kind_of;
use handwave_plots::axes::{mel_ticks, shift_ticks};
use handwave_signal::Kind;
use handwave_study::{Change, Draft, How, Id, Layer, Verdict, access::Role};
use handwave_ui::{browser::percent, memory::Span, widgets::axis};
use leptos::{html, prelude::*};

use super::{desk::Desk, filters::short, grid::Face};
use crate::studio::pictures::Thumbnail;

/// A note is stored this long after its last letter.
const TYPING_MS: u32 = 400;

#[component]
pub fn Detail() -> impl IntoView {
    let desk: Desk = expect_context();
    let facts = Memo::new(move |_| {
        desk.lens(|lens| {
            let clip = lens.study.clip(desk.current.get()?)?;
            let recording = lens.study.recording_of(clip);
            let secs = format!("{:.1} s", recording.secs(clip.span.end - clip.span.start));
            let who =
                Some(lens.study.participant_of(clip)).filter(|name| !name.is_empty()).map(short).unwrap_or_default();
            let parts: Vec<&str> = [lens.name(clip), &who, &secs].into_iter().filter(|part| !part.is_empty()).collect();
            Some((parts.join(" · "), kind_of(recording)))
        })
    });
    let kind = Memo::new(move |_| facts.read().as_ref().map_or(Kind::Sonar, |(_, kind)| *kind));
    let is_written = move || kind.get() == Kind::Handwriting;
    let face =
        Memo::new(move |_| desk.current.get().map(|clip| desk.lens(|lens| Face::of(lens, clip))).unwrap_or_default());
    let picture = move |class: &'static str, title: &'static str, phase: bool| {
        let ticks = match kind.get() {
            Kind::Sonar => shift_ticks(1).into_iter().step_by(1 + usize::from(phase)).collect(),
            Kind::Scratch => mel_ticks(),
            Kind::Handwriting => Vec::new(),
        };
        view! {
            <figure class=class>
                {axis("left", ticks)}
                <div class="picture"><Thumbnail clip=desk.current phase /><figcaption>{title}</figcaption></div>
            </figure>
        }
    };
    view! {
        <section class="detail" aria-label="This clip">
            <div class="stage">
                {move || picture("main", ["Magnitude", "Mel", "Path"][kind.get() as usize], false)}
                {move || (kind.get() == Kind::Sonar).then(|| picture("phase", "Phase", true))}
            </div>
            <div class="row spread">
                <span class=move || format!("tag {}", face.read().look) aria-live="polite">{move || face.read().text.clone()}</span>
                <div class="row acts">
                    <button title="Space" disabled=is_written on:click=move |_| desk.play_or_stop()>{move || if desk.player.is_playing.get() { "Stop" } else { "Play" }}</button>
                    <button title="Shift+E" on:click=move |_| desk.edit_current()>{move || if is_written() { "View" } else { "Edit" }}</button>
                    <button title="Shift+L" on:click=move |_| desk.similar()>"Similar"</button>
                </div>
            </div>
            <p class="quiet name" data-testid="clip">{move || facts.get().map(|(text, _)| text)}</p>
        </section>
    }
}

/// Everyone's labels and notes, as far as they may be seen.
#[component]
pub fn About() -> impl IntoView {
    let desk: Desk = expect_context();
    let lines = Memo::new(move |_| {
        desk.lens(|lens| {
            let (study, clip) = (lens.study, lens.study.clip(desk.current.get()?)?);
            let own = Layer::Annotator(lens.viewer.person);
            let name = |layer: &Layer| if *layer == own { "you".into() } else { study.name_of(layer) };
            let is_shown = |layer: &Layer| lens.hints || !matches!(layer, Layer::Prompt | Layer::Model(_));
            let labels = study
                .opinions(lens.viewer, clip)
                .filter(|(it, verdict)| *verdict != Verdict::Hidden && is_shown(&it.layer))
                .filter(|(it, verdict)| !matches!(it.layer, Layer::Model(_)) || study.is_offered(*verdict))
                .map(|(it, verdict)| {
                    let how = match &it.how {
                        How::Suggested(confidence) => format!("suggested, {}", percent(*confidence)),
                        How::FromSuggestion { model, .. } => format!("{} from {model}", it.how.name()),
                        how => how.name().into(),
                    };
                    (name(&it.layer), format!("{} ({how})", study.words_for(verdict)))
                });
            let others = clip.remarks.iter().filter(|it| {
                it.author != lens.viewer.person && study.shows_remarks_of(lens.viewer, clip.id, it.author)
            });
            let notes = others.map(|it| {
                (
                    name(&Layer::Annotator(it.author)),
                    if it.note.is_empty() { "asks for a review".into() } else { format!("“{}”", it.note) },
                )
            });
            let sealed = study
                .is_sealed(lens.viewer, clip.id)
                .then(|| ("overlap".into(), "everyone labels this one unaided".into()));
            Some(labels.chain(notes).chain(sealed).collect::<Vec<(String, String)>>())
        })
    });
    let line = |(who, what): (String, String)| view! { <dt>{who}</dt><dd>{what}</dd> };
    let example = Memo::new(move |_| {
        desk.lens(|lens| {
            let clip = lens.study.clip(desk.current.get()?)?;
            let Some(Verdict::Class(class)) = lens.study.standing(lens.viewer, clip).verdict else { return None };
            (desk.ledger.role == Role::Owner).then_some((clip.id, class, clip.example_of.is_some()))
        })
    });
    let exemplify = move || {
        let (clip, class, is_one) = example.get()?;
        let flip = move |_| {
            desk.ledger.edit(move |draft| draft.push(Change::ExampleSet { clip, class: (!is_one).then_some(class) }))
        };
        Some(
            view! { <button class="link" on:click=flip>{if is_one { "No longer show it as an example" } else { "Show it as an example of its label" }}</button> },
        )
    };
    view! {
        <section class="card about" aria-label="Labels and notes">
            <dl>{move || lines.get().into_iter().flatten().map(line).collect_view()}</dl>
            <Note />
            <p class="quiet">{exemplify}</p>
        </section>
    }
}

/// A note is in the browser's memory from its first letter until it is in the log, since storing that takes a moment
/// which a tab that is being closed does not have.
impl Desk {
    fn typed_note(self) -> Option<(Id, String)> {
        Span::Browser.get(&self.ledger.key("note"))
    }

    fn type_note(self, clip: Id, note: String) {
        if self.typed_note().is_some_and(|(other, _)| other != clip) {
            self.store_note();
        }
        Span::Browser.set(&self.ledger.key("note"), &(clip, note));
    }

    pub(super) fn store_note(self) {
        let Some(typed) = self.typed_note() else { return };
        let (clip, note) = typed.clone();
        let forget = move |is_stored: bool| {
            if is_stored && self.typed_note() == Some(typed) {
                Span::Browser.remove(&self.ledger.key("note"));
            }
        };
        let store = move |draft: &mut Draft<'_>| {
            draft.note(clip, note);
            Ok(())
        };
        self.ledger.act(Box::new(store), Box::new(forget));
    }
}

#[component]
fn Note() -> impl IntoView {
    let desk: Desk = expect_context();
    let (ledger, field) = (desk.ledger, NodeRef::<html::Textarea>::new());
    let stored = Memo::new(move |_| {
        desk.current.get().and_then(|id| Some((id, ledger.study.read().clip(id)?.remark(ledger.author).note)))
    });
    let store = move || desk.store_note();
    on_cleanup(store);
    Effect::new(move |before: Option<Option<Id>>| {
        let (field, (clip, note)) = (field.get()?, stored.get().unzip());
        if before != Some(clip) || document().active_element().as_ref() != Some(&field) {
            field.set_value(&note.unwrap_or_default());
        }
        clip
    });
    let timer = StoredValue::new_local(None);
    let input = move |event| {
        desk.current.get_untracked().into_iter().for_each(|clip| desk.type_note(clip, event_target_value(&event)));
        timer.set_value(Some(Timeout::new(TYPING_MS, store)));
    };
    view! {
        <textarea id="note" node_ref=field aria-label="Note" placeholder="Note" rows="2" maxlength="2000" readonly=ledger.role == Role::Viewer
            on:input=input on:blur=move |_| store() />
    }
}
