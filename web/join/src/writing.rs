//! The screen on which handwriting is given.

use handwave_formats::handwriting;
use handwave_motion::Raw;
use handwave_study::{
    Change, Spoilt,
    plan::Signal as Sensing,
    run::Run,
    writing::{OWN_WORD, text_of},
};
use handwave_ui::{
    Ledger, Prompt, WritingPad,
    browser::{blob_of, today},
};
use leptos::prelude::*;

/// Of ten takes of one's own word, so many sign up and the rest sign in.
const SIGN_UP: usize = 5;

#[component]
pub fn Writing(ledger: Ledger, run: Memo<Run>, signal: Sensing) -> impl IntoView {
    let (task, feedback) =
        (Memo::new(move |_| run.read().task.clone().unwrap_or_default()), RwSignal::new(String::new()));
    let keep = move |raw: Raw| match handwriting::keep(&raw) {
        Ok((recording, bytes)) => {
            let (class, audio) = (task.read_untracked().class, vec![(recording.hash, blob_of(&bytes))]);
            feedback.set("Got that one.".into());
            ledger.notices.attempt(
                "The take was not kept",
                ledger.draft(audio, move |draft| draft.take(recording, today(), class, None)),
            );
        }
        Err(_) => feedback.set("That was too little. Once more, please.".into()),
    };
    let redo = move |_| {
        let Some(clip) = run.read_untracked().redoable else { return };
        ledger.edit(move |draft| draft.push(Change::ClipSpoilt { clip, reason: Some(Spoilt::Redone) }));
    };
    let progress = move || {
        let Run { done, total, .. } = run.get();
        match task.read().title == OWN_WORD && total == 2 * SIGN_UP {
            true => {
                format!("{}: {} of {SIGN_UP}", if done < SIGN_UP { "Sign up" } else { "Sign in" }, done % SIGN_UP + 1)
            }
            false => format!("Take {} of {total}", done + 1),
        }
    };
    view! {
        <b data-testid="progress">{progress}</b>
        <progress aria-label="Takes done" value=move || run.read().done max=move || run.read().total />
        <h1 aria-live="assertive">{move || text_of(&task.read().title, &ledger.author.to_string()).0}</h1>
        <p>{move || task.get().instruction}" A take ends after a second of stillness."</p>
        {move || view! { <Prompt task=task.get() signal ledger /> }}
        <WritingPad in_air=signal == Sensing::Air on_take=keep />
        <p class="feedback" role="status">{feedback}</p>
        <button disabled=move || run.read().redoable.is_none() on:click=redo>"Redo the last"</button>
    }
}
