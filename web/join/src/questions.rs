//! The owner's questions. Any of them may be left blank.

use handwave_study::{
    Change,
    plan::{Form, Question},
};
use handwave_ui::Ledger;
use leptos::{ev::SubmitEvent, prelude::*};

#[component]
pub fn Questions(questions: Vec<Question>, ledger: Ledger) -> impl IntoView {
    let answers =
        StoredValue::new(questions.iter().map(|question| (question.text.clone(), String::new())).collect::<Vec<_>>());
    let question = move |(place, Question { text, form, .. }): (usize, Question)| {
        let set = move |event| answers.write_value()[place].1 = event_target_value(&event);
        let choice = move |answer: String| view! { <label class="tick"><input type="radio" name=place value=answer.clone() on:change=set /><span>{answer.clone()}</span></label> };
        let field = match form {
            Form::Text => {
                view! { <textarea aria-label=text.clone() rows="2" maxlength="2000" on:input=set /> }.into_any()
            }
            Form::Choice(choices) => choices.into_iter().map(choice).collect_view().into_any(),
            Form::Scale => {
                view! { <div class="scale">{(1..=5).map(|step| choice(step.to_string())).collect_view()}</div> }
                    .into_any()
            }
        };
        view! { <fieldset><legend>{text}</legend>{field}</fieldset> }
    };
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let answers = answers.get_value();
        ledger.edit(move |draft| {
            answers.into_iter().for_each(|(question, answer)| draft.push(Change::Answered { question, answer }))
        });
    };
    view! {
        <h1>"A few questions"</h1>
        <p class="lead">"You can leave any of them blank."</p>
        <form on:submit=send>{questions.into_iter().enumerate().map(question).collect_view()}<button class="primary">"Continue"</button></form>
    }
}
