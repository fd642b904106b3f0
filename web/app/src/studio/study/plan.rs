//! The form for a study's plan.

use std::collections::HashMap;

use handwave_simulate::takes::SETS;
use handwave_study::{
    Hash,
    plan::{Form, Media, Plan, Question, Signal as Sensing, Task},
};
use handwave_ui::{
    Ledger, Library, Prompt,
    browser::{bytes_of, today},
    memory::Span,
    widgets::{FileButton, Switch, choice},
};
use leptos::prelude::*;
use web_sys::{Blob, File};

use super::presets;

const MAX_MEDIA_BYTES: f64 = 20e6;

/// The plan as it is being edited. It is only stored on Save, since each wording of the consent is a version.
#[derive(Clone, Copy)]
pub struct Drafting {
    saved: Memo<Plan>,
    edited: RwSignal<Option<Plan>>,
    media: StoredValue<HashMap<Hash, Blob>, LocalStorage>,
    /// The boxes whose text is not a number that they take.
    misfilled: StoredValue<Vec<&'static str>>,
    /// Fires when the edits are discarded, and with them those texts.
    discards: RwSignal<()>,
}

impl Drafting {
    /// The browser remembers the edits until they are saved or discarded.
    pub fn new(saved: Memo<Plan>, ledger: Ledger) -> Self {
        let edited = Span::Browser.signal(ledger.key("plan"));
        Self {
            saved,
            edited,
            media: StoredValue::new_local(HashMap::new()),
            misfilled: StoredValue::default(),
            discards: RwSignal::new(()),
        }
    }

    fn discard(self) {
        self.edited.set(None);
        self.misfilled.write_value().clear();
        self.discards.notify();
    }

    pub fn is_edited(self) -> bool {
        self.edited.read().is_some()
    }

    fn get<T>(self, read: impl FnOnce(&Plan) -> T) -> T {
        self.edited.with(|edited| self.saved.with(|saved| read(edited.as_ref().unwrap_or(saved))))
    }

    fn change(self, change: impl FnOnce(&mut Plan)) {
        change(self.edited.write().get_or_insert_with(|| self.saved.get_untracked()));
    }

    /// A box for a text that `place` finds in the plan.
    fn text(
        self,
        name: &'static str,
        kind: &'static str,
        place: impl Fn(&mut Plan) -> Option<&mut String> + Copy + Send + Sync + 'static,
    ) -> AnyView {
        let value = Memo::new(move |_| place(&mut self.get(Plan::clone)).cloned().unwrap_or_default());
        let set = move |event| {
            self.change(|plan| place(plan).into_iter().for_each(|text| *text = event_target_value(&event)))
        };
        match kind {
            "long" => view! { <label class="field">{name}<textarea rows="4" prop:value=value on:input=set /></label> }.into_any(),
            _ => view! { <label class="field">{name}<input type=kind min=(kind == "date").then(today) prop:value=value on:input=set /></label> }.into_any(),
        }
    }

    /// A box for a number from 0 up, which has to be whole if its `step` is 1.
    fn number(self, name: &'static str, step: &'static str, get: fn(&Plan) -> f32, set: fn(&mut Plan, f32)) -> AnyView {
        let pardon = move || _ = self.misfilled.try_update_value(|names| names.retain(|other| *other != name));
        on_cleanup(pardon);
        let change = move |event| {
            let fits = |number: &f32| (0.0..1e7).contains(number) && (step != "1" || number.fract() == 0.0);
            let number = event_target_value(&event).parse().ok().filter(fits);
            pardon();
            self.misfilled.write_value().extend(number.is_none().then_some(name));
            self.change(|plan| number.into_iter().for_each(|number| set(plan, number)));
        };
        // As text, since the number would be widened to one with many digits.
        let text = Memo::new(move |_| self.get(get).to_string());
        let field = move || {
            self.discards.track();
            view! { <input type="number" min="0" step=step prop:value=text on:input=change /> }
        };
        view! { <label class="field">{name}{field}</label> }.into_any()
    }
}

#[component]
pub fn PlanForm(draft: Drafting) -> impl IntoView {
    let ledger = expect_context::<Library>().ledger;
    let save = move |_| {
        let plan = untrack(|| {
            draft.get(|plan| Plan {
                closed: draft.saved.read().closed,
                silenced: draft.saved.read().silenced,
                ..plan.clone()
            })
        });
        ledger.notices.attempt("The plan was not saved", async move {
            if let Some(name) = draft.misfilled.read_value().first() {
                return Err(
                    format!("“{name}” needs a number of 0 or more, and a whole one unless it is seconds").into()
                );
            }
            plan.check_labels()?;
            if !plan.delete_after.is_empty() && plan.delete_after <= today() {
                return Err("the deletion date must lie in the future".into());
            }
            let media = plan
                .tasks
                .iter()
                .filter_map(|task| task.media)
                .filter_map(|it| Some((it.hash, draft.media.read_value().get(&it.hash)?.clone())));
            ledger.draft(media.collect(), |stored| stored.set_plan(plan.clone())).await?;
            draft.edited.try_set(None);
            Ok(())
        });
    };
    let signals = || {
        vec![
            (Sensing::Sonar, "Hand gestures, by sonar".into()),
            (Sensing::Scratch, "Taps and scratches".into()),
            (Sensing::Screen, "Handwriting on the screen".into()),
            (Sensing::Air, "Handwriting with the phone in the air".into()),
        ]
    };
    let [tasks, questions] = [|plan: &Plan| plan.tasks.len(), |plan: &Plan| plan.questions.len()]
        .map(|count| Memo::new(move |_| draft.get(count)));
    let is_handwriting = Memo::new(move |_| draft.get(|plan| plan.signal.is_handwriting()));
    let impostors = move || Some(presets::impostors(&ledger.study.read())).filter(|tasks| !tasks.is_empty());
    let term = |(heading, text): (&'static str, String)| view! { <dt>{heading}</dt><dd>{text}</dd> };
    view! {
        <div class="sheet plan">
            <section class="card" aria-label="The study">
                <h2>"The study"</h2>
                <div class="row fields">
                    {draft.text("Name", "text", |plan| Some(&mut plan.name))}
                    <div class="field">"Signal"{choice("Signal", signals, move || draft.get(|plan| plan.signal), move |signal| draft.change(|plan| (plan.signal, plan.sittings) = (signal, if signal.is_handwriting() { plan.sittings } else { 0 })))}</div>
                </div>
                <div class="row fields">
                    {draft.number("Takes of each label", "1", |plan| plan.takes as f32, |plan, takes| plan.takes = takes as u32)}
                    {move || if is_handwriting.get() {
                        draft.number("Sittings, on different days", "1", |plan| plan.sittings.max(1) as f32, |plan, days| plan.sittings = days as u32).into_any()
                    } else {
                        draft.number("Seconds for a take", "0.1", |plan| plan.take_secs, |plan, secs| plan.take_secs = secs).into_any()
                    }}
                    {draft.number("Most participants (0 for any)", "1", |plan| plan.cap as f32, |plan, cap| plan.cap = cap as u32)}
                </div>
            </section>
            <section class="card" aria-label="Prompts">
                <h2>"Prompts"</h2>
                <For each=move || 0..tasks.get() key=|place| *place children=move |place| view! { <TaskForm draft place /> } />
                <button on:click=move |_| draft.change(|plan| plan.tasks.push(Task::default()))>"Add a prompt"</button>
                {move || impostors().map(|tasks| view! {
                    <button on:click=move |_| draft.change(|plan| presets::ask_impostors(plan, tasks.clone()))>"Ask impostors for the enrolled words instead"</button>
                })}
            </section>
            <section class="card" aria-label="Questions">
                <h2>"Questions"</h2>
                <For each=move || 0..questions.get() key=|place| *place children=move |place| view! { <QuestionForm draft place /> } />
                <button on:click=move |_| draft.change(|plan| plan.questions.push(Question::default()))>"Add a question"</button>
            </section>
            <section class="card" aria-label="Consent">
                <h2>"Consent"</h2>
                {draft.text("Who you are, and what the study is for", "long", |plan| Some(&mut plan.consent))}
                <div class="row fields">
                    {draft.text("Contact", "text", |plan| Some(&mut plan.contact))}
                    {draft.text("Licence of a public release", "text", |plan| Some(&mut plan.licence))}
                    {draft.text("Delete everything after", "date", |plan| Some(&mut plan.delete_after))}
                </div>
                <p class="quiet">{move || format!("Below your words, participants read this (version {}):", draft.get(Plan::consent_version))}</p>
                <dl>{move || draft.get(Plan::terms).into_iter().map(term).collect_view()}</dl>
            </section>
            <div class="row save" class:due=move || draft.edited.read().is_some()>
                <button class="primary" disabled=move || draft.edited.read().is_none() on:click=save>"Save the plan"</button>
                <Show when=move || draft.edited.read().is_some()><button on:click=move |_| draft.discard()>"Discard changes"</button></Show>
            </div>
        </div>
    }
}

#[component]
fn TaskForm(draft: Drafting, place: usize) -> impl IntoView {
    let ledger = expect_context::<Library>().ledger;
    let task = Memo::new(move |_| draft.get(|plan| plan.tasks.get(place).cloned().unwrap_or_default()));
    let change =
        move |change: &dyn Fn(&mut Task)| draft.change(|plan| plan.tasks.get_mut(place).into_iter().for_each(change));
    let shown = Memo::new(move |_| {
        (Task { sketch: task.get().sketch, media: task.get().media, ..Task::default() }, draft.get(|plan| plan.signal))
    });
    let sketches = || {
        let mut sketches = vec![(Vec::new(), "A still hand".to_owned())];
        for (name, act) in SETS.iter().flat_map(|set| set.acts) {
            if sketches.iter().all(|(sketch, _)| *sketch != act.sketch()) {
                sketches.push((act.sketch(), format!("Animate as “{name}”")));
            }
        }
        sketches
    };
    let attach = move |files: Vec<File>| {
        ledger.notices.attempt("That cannot be shown with a prompt", async move {
            let (file, is_video) = (&files[0], files[0].type_().starts_with("video/"));
            if !is_video && !["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&&*file.type_()) {
                return Err("choose a video, or a PNG, JPEG, GIF or WebP picture".into());
            } else if file.size() > MAX_MEDIA_BYTES {
                return Err("it is larger than 20 MB".into());
            }
            let hash = Hash::of_bytes(&bytes_of(file).await?);
            draft.media.write_value().insert(hash, file.clone().into());
            // So that it outlives a reload, as the rest of the edits do.
            ledger.store().await?.cache_audio(hash, file, ledger.generation.get_untracked()).await;
            change(&|task| task.media = Some(Media { hash, is_video }));
            Ok(())
        });
    };
    let preview = move || {
        let (task, signal) = shown.get();
        let unsaved = task.media.and_then(|media| draft.media.read_value().get(&media.hash).cloned());
        view! { <Prompt task signal ledger unsaved /> }
    };
    view! {
        <div class="task" role="group" aria-label=format!("Prompt {}", place + 1)>
            {preview}
            <div class="row fields">
                {draft.text("Label", "text", move |plan| Some(&mut plan.tasks.get_mut(place)?.title))}
                {draft.text("Instruction", "text", move |plan| Some(&mut plan.tasks.get_mut(place)?.instruction))}
            </div>
            <div class="row tools">
                {choice("Animation", sketches, move || task.get().sketch, move |sketch| change(&|task| task.sketch = sketch.clone()))}
                <Show when=move || task.read().media.is_some() fallback=move || view! { <FileButton accept="image/*,video/*" on_files=attach>"Picture or video"</FileButton> }>
                    <button on:click=move |_| change(&|task| task.media = None)>"Remove the picture"</button>
                </Show>
                <Switch on=Signal::derive(move || task.read().idle) set=move |idle| change(&|task| task.idle = idle)>"No motion is wanted"</Switch>
                <button on:click=move |_| draft.change(|plan| drop(plan.tasks.remove(place)))>"Remove"</button>
            </div>
        </div>
    }
}

#[component]
fn QuestionForm(draft: Drafting, place: usize) -> impl IntoView {
    let question = Memo::new(move |_| draft.get(|plan| plan.questions.get(place).cloned().unwrap_or_default()));
    let change = move |change: &dyn Fn(&mut Question)| {
        draft.change(|plan| plan.questions.get_mut(place).into_iter().for_each(change))
    };
    let forms = || {
        vec![
            (Form::Text, "Text".into()),
            (Form::Choice(Vec::new()), "Choice".into()),
            (Form::Scale, "Scale from 1 to 5".into()),
        ]
    };
    let choices =
        Memo::new(
            move |_| if let Form::Choice(choices) = question.get().form { Some(choices.join("\n")) } else { None },
        );
    let form = move || if choices.read().is_some() { Form::Choice(Vec::new()) } else { question.get().form };
    let set_choices = move |event| {
        let choices: Vec<String> = event_target_value(&event)
            .lines()
            .map(|line| line.trim().to_owned())
            .filter(|line| !line.is_empty())
            .collect();
        change(&|question| question.form = Form::Choice(choices.clone()));
    };
    let times = || vec![(false, "Before the takes".into()), (true, "After the takes".into())];
    view! {
        <div class="question" role="group" aria-label=format!("Question {}", place + 1)>
            {draft.text("Question", "text", move |plan| Some(&mut plan.questions.get_mut(place)?.text))}
            <div class="row tools">
                {choice("Kind of answer", forms, form, move |form| change(&|question| question.form = form.clone()))}
                {choice("When", times, move || question.read().after, move |after| change(&|question| question.after = after))}
                <button on:click=move |_| draft.change(|plan| drop(plan.questions.remove(place)))>"Remove"</button>
            </div>
            <Show when=move || choices.read().is_some()>
                <textarea aria-label="Answers" placeholder="Answers, one on each line" rows="3" prop:value=move || choices.get().unwrap_or_default() on:change=set_choices />
            </Show>
        </div>
    }
}
