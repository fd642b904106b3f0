//! How far annotators agree.

use handwave_study::agreement::{Agreement, Pair};
use handwave_ui::browser::{count, percent};
use leptos::prelude::*;

use super::{
    annotators::{RulesFields, Who},
    desk::Desk,
};

fn figure(value: Option<f64>) -> String {
    value.map_or("–".into(), |value| format!("{value:.2}"))
}

/// `which` ends the sentence that gives alpha.
fn figures(Agreement { pairs, alpha, clips }: Agreement, which: &str) -> AnyView {
    let pair = |Pair { names: [a, b], clips, agreed, kappa, region_overlap }: Pair| {
        let agreed = if clips == 0 { "–".into() } else { percent(agreed as f32 / clips as f32) };
        view! { <tr><th scope="row">{format!("{a} and {b}")}</th><td>{clips}</td><td>{agreed}</td><td>{figure(kappa)}</td><td>{figure(region_overlap)}</td></tr> }
    };
    view! {
        <p>"Krippendorff's alpha is "<b>{figure(alpha)}</b>{format!(", on {} {which}.", count(clips, "clip"))}</p>
            <div class="scrolls"><table class="list">
                <thead><tr><th>"Pair"</th><th>"Clips"</th><th>"Agreed"</th><th>"Cohen's kappa"</th><th title="Time in both their regions over time in either's">"Region overlap"</th></tr></thead>
                <tbody>{pairs.into_iter().map(pair).collect_view()}</tbody>
            </table></div>
    }
    .into_any()
}

#[component]
pub fn Review() -> impl IntoView {
    let desk: Desk = expect_context();
    let ledger = desk.ledger;
    let agreement =
        Memo::new(move |_| desk.survey(|lens| [Agreement::unaided(lens.study), Agreement::overall(lens.study)]));
    let shown = move || {
        let [unaided, overall] = agreement.get();
        if overall.pairs.is_empty() {
            let advice =
                "No two annotators have labelled the same clip yet. With an overlap, each is asked for the same clips.";
            return view! { <p class="quiet">{advice}</p> }.into_any();
        }
        let aided = (overall.clips > unaided.clips)
            .then(|| figures(overall, "with two labels or more, counting those given with a prompt or a suggestion in view, which flatters it"));
        view! { {(!unaided.pairs.is_empty()).then(|| figures(unaided, "with two unaided labels or more"))} {aided} }
            .into_any()
    };
    view! {
        <div class="review">
            <section class="card" aria-label="Agreement"><h2>"Agreement"</h2>{shown}</section>
            <section class="card" aria-label="Annotators">
                <h2>"Annotators"</h2>
                <RulesFields ledger />
                {(!ledger.is_shared()).then(|| view! { <Who ledger /> })}
                <p class="quiet">"Here everyone's labels show, and a key settles the clip for all."</p>
            </section>
        </div>
    }
}
