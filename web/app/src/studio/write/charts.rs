//! Signals over time: their axes, two of them aligned, and a template with its spread.

use handwave_motion::{AXES, AXIS_NAMES, Row, Signal, Template};
use handwave_warp::Dtw;
use leptos::prelude::*;

use super::path::PathView;

const COLOURS: [&str; 3] = ["x", "y", "z"];
/// An alignment shows about so many of its pairs.
const LINKS: usize = 70;

/// Points in a box that is 100 wide, around a middle line.
fn points(values: impl ExactSizeIterator<Item = f32>, middle: f32, scale: f32) -> Vec<String> {
    let step = 100.0 / (values.len() - 1) as f32;
    values.enumerate().map(|(at, value)| format!("{:.2},{:.2}", step * at as f32, middle - scale * value)).collect()
}

/// All 18 axes, three to a box, each within its deviation if there are variances.
fn boxes(title: &'static str, rows: &[Row], variances: Option<&[Row]>) -> impl IntoView + use<> {
    let group = |(group, name): (usize, &'static str)| {
        let bound = |axis: usize, side: f32| {
            (0..rows.len()).map(move |at| rows[at][axis] + side * variances.map_or(0.0, |it| it[at][axis].sqrt()))
        };
        let most = (3 * group..3 * group + 3)
            .flat_map(|axis| bound(axis, 1.0).chain(bound(axis, -1.0)))
            .fold(0.0, |most, it| it.abs().max(most));
        let axis = |(axis, class): (usize, &'static str)| {
            let [line, upper, mut lower] =
                [0.0, 1.0, -1.0].map(|side| points(bound(axis, side), 10.0, 9.5 / most.max(1e-9)));
            lower.reverse();
            view! { <g class=class>{variances.map(|_| view! { <polygon points=[upper, lower].concat().join(" ") /> })}<polyline points=line.join(" ") /></g> }
        };
        view! {
            <div><span>{name}{(most == 0.0).then_some(": not measured")}</span>
                <svg viewBox="0 0 100 20" preserveAspectRatio="none" aria-hidden="true">{(3 * group..).zip(COLOURS).map(axis).collect_view()}</svg>
            </div>
        }
    };
    view! {
        <figure class="chart" aria-label=title>
            <figcaption>{title}{COLOURS.map(|name| view! { <b class=name>{name}</b> })}</figcaption>
            <div class="axes">{AXIS_NAMES.into_iter().enumerate().map(group).collect_view()}</div>
        </figure>
    }
}

pub fn spread(template: &Template) -> impl IntoView + use<> {
    boxes("Template, with one deviation", &template.mean.rows, Some(&template.variances))
}

/// The up and down of both, with lines between the moments that are matched.
fn alignment(a: &Signal, b: &Signal) -> Option<impl IntoView + use<>> {
    let pairs = Dtw::default().align(a.rows.as_flattened(), b.rows.as_flattened(), AXES)?.pairs;
    let [upper, lower] = [(a, 12.0), (b, 38.0)].map(|(signal, middle)| {
        let face = handwave_motion::facing(&signal.rows);
        points(signal.rows.iter().map(|row| face(row)[1]), middle, 4.0)
    });
    let links: String = pairs
        .iter()
        .step_by(pairs.len().div_ceil(LINKS))
        .map(|[i, j]| format!("M{}L{}", upper[*i], lower[*j]))
        .collect();
    Some(view! {
        <figure class="chart space" aria-label="Alignment">
            <figcaption>"Alignment"<b class="x">"first"</b><b class="y">"second"</b></figcaption>
            <svg viewBox="0 0 100 50" preserveAspectRatio="none" aria-hidden="true">
                <path class="faint" d=links /><polyline class="x" points=upper.join(" ") /><polyline class="y" points=lower.join(" ") />
            </svg>
        </figure>
    })
}

/// The latest signal; `other` aligned to the first of one's `own`; and their template if there are several.
#[component]
pub fn Comparison(own: Vec<Signal>, other: Option<Signal>) -> impl IntoView {
    let latest = other.clone().or(own.last().cloned())?;
    let scored: Vec<Signal> = own.into_iter().map(Signal::z_scored).collect();
    let template = scored.split_first().filter(|(_, others)| !others.is_empty()).map(|(first, others)| {
        match Template::of(first, others) {
            Ok(template) => spread(&template).into_any(),
            Err(cause) => view! { <p class="warning">{format!("There is no template, since {cause}.")}</p> }.into_any(),
        }
    });
    let aligned = other.zip(scored.first()).and_then(|(other, first)| alignment(first, &other.z_scored()));
    let axes = boxes("The 18 axes", &latest.rows, None);
    Some(view! { <div class="charts"><PathView signal=latest />{axes}{aligned}{template}</div> })
}
