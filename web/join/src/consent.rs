//! Consent, before the microphone is ever opened.

use handwave_study::plan::{Consent, Plan};
use handwave_ui::browser::{count, today};
use leptos::{ev::SubmitEvent, prelude::*};

use crate::recorder::COUNTDOWN_SECS;

#[component]
pub fn ConsentForm(plan: Plan, on_consent: impl Fn(Consent) + 'static) -> impl IntoView {
    let ([of_age, takes_part, public], version) = ([(); 3].map(|()| RwSignal::new(false)), plan.consent_version());
    let tick = |value: RwSignal<bool>, text: &'static str| {
        view! { <label class="tick"><input type="checkbox" on:change=move |event| value.set(event_target_checked(&event)) /><span>{text}</span></label> }
    };
    let takes = plan.tasks.len() * plan.takes as usize;
    let minutes = ((takes + 1) as f64 * (COUNTDOWN_SECS + f64::from(plan.take_secs)) / 60.0).ceil() as usize;
    let pace = if plan.classroom {
        "each when it is your turn".into()
    } else {
        format!("in about {}", count(minutes, "minute"))
    };
    let term = |(heading, text): (&'static str, String)| view! { <h2>{heading}</h2><p>{text}</p> };
    let agree = move |event: SubmitEvent| {
        event.prevent_default();
        on_consent(Consent {
            version: version.clone(),
            date: today(),
            of_age: of_age.get(),
            takes_part: takes_part.get(),
            public: public.get(),
        });
    };
    view! {
        <h1>{plan.name.clone()}</h1>
        <p class="lead">{format!("{}, {pace}. You need no account.", count(takes, "short take"))}</p>
        <p class="own">{plan.consent.clone()}</p>
        <section class="terms">{plan.terms().into_iter().map(term).collect_view()}</section>
        <form on:submit=agree>
            {tick(of_age, if plan.classroom { "My teacher has said that I may take part." } else { "I am 18 or older, or my parent or guardian has agreed." })}
            {tick(takes_part, "I have read this, and I agree to take part.")}
            {(!plan.classroom).then(|| tick(public, "My takes may be published. (You can take part without this.)"))}
            <button class="primary" disabled=move || !(of_age.get() && takes_part.get())>"Continue"</button>
        </form>
    }
}
