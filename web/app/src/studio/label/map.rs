//! All clips on a map, where alike ones lie together, and the clusters that they form.

use std::collections::BTreeMap;

use handwave_study::{Id, Verdict};
use handwave_ui::browser::count;
use leptos::{ev::PointerEvent, html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::desk::Desk;
use crate::studio::pictures::Thumbnail;

const MARGIN: f32 = 0.04;
const MOST_CLUSTERS: usize = 60;
const MOST_IN_LEGEND: usize = 24;

#[derive(Clone, PartialEq)]
struct Dot {
    clip: Id,
    /// As shares of the canvas.
    at: [f32; 2],
    cluster: usize,
    /// The place of its class among those on offer.
    class: Option<usize>,
    is_hint: bool,
}

/// Hues a golden angle apart stay distinct however many there are.
fn colour(class: Option<usize>) -> String {
    class.map_or("#8a84a3".into(), |class| {
        format!("oklch({} 0.16 {})", [0.8, 0.66][class / 5 % 2], (class * 137 + 30) % 360)
    })
}

/// Whether a ray from the point crosses the outline an odd number of times.
fn is_inside(outline: &[[f32; 2]], [x, y]: [f32; 2]) -> bool {
    let crosses = |(a, b): &(&[f32; 2], &[f32; 2])| {
        (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
    };
    outline.iter().zip(outline.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
}

fn draw(canvas: &HtmlCanvasElement, dots: &[Dot]) -> Option<()> {
    let scale = window().device_pixel_ratio();
    let [width, height] = [canvas.client_width(), canvas.client_height()].map(|size| f64::from(size) * scale);
    canvas.set_width(width as u32);
    canvas.set_height(height as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    let radius = scale * (150.0 / (dots.len() as f64).sqrt()).clamp(1.5, 7.0);
    for dot in dots {
        context.set_fill_style_str(&colour(dot.class));
        context.set_global_alpha(if dot.is_hint { 0.4 } else { 0.9 });
        context.begin_path();
        context
            .arc(f64::from(dot.at[0]) * width, f64::from(dot.at[1]) * height, radius, 0.0, std::f64::consts::TAU)
            .ok()?;
        context.fill();
    }
    Some(())
}

#[component]
pub fn Map() -> impl IntoView {
    let desk: Desk = expect_context();
    desk.assistant.is_wanted.set(true);
    let classes = Memo::new(move |_| desk.ledger.study.read().classes.offered());
    let dots = Memo::new(move |_| {
        let classes = classes.read();
        desk.lens(|lens| {
            let dot = |clip: &handwave_study::Clip| {
                let insight = lens.insights.get(&clip.id).filter(|_| !lens.study.is_sealed(lens.viewer, clip.id))?;
                let (offered, is_hint) = (lens.offered(clip), lens.study.standing(lens.viewer, clip).verdict.is_none());
                let class = classes.iter().position(|(id, _)| offered == Some(Verdict::Class(*id)));
                let at = insight.place?.map(|share| MARGIN + share * (1.0 - 2.0 * MARGIN));
                Some(Dot { clip: clip.id, at, cluster: insight.cluster, class, is_hint: is_hint && class.is_some() })
            };
            lens.clips().filter_map(dot).collect::<Vec<_>>()
        })
    });
    let (canvas, lasso, resized) =
        (NodeRef::<html::Canvas>::new(), RwSignal::new(Vec::<[f32; 2]>::new()), RwSignal::new(()));
    let listener = window_event_listener(leptos::ev::resize, move |_| resized.notify());
    on_cleanup(move || listener.remove());
    Effect::new(move |_: Option<Option<()>>| {
        resized.track();
        draw(&canvas.get()?, &dots.read())
    });

    let place = move |event: &PointerEvent| {
        let area = event_target::<web_sys::Element>(event).get_bounding_client_rect();
        [
            (f64::from(event.client_x()) - area.x()) / area.width(),
            (f64::from(event.client_y()) - area.y()) / area.height(),
        ]
        .map(|it| it as f32)
    };
    let begin = move |event: PointerEvent| {
        drop(event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id()));
        lasso.set(vec![place(&event)]);
    };
    let trace = move |event: PointerEvent| {
        if !lasso.read_untracked().is_empty() {
            lasso.write().push(place(&event));
        }
    };
    let end = move |_| {
        let outline = std::mem::take(&mut *lasso.write());
        let clips: Vec<Id> =
            dots.read_untracked().iter().filter(|dot| is_inside(&outline, dot.at)).map(|dot| dot.clip).collect();
        if !clips.is_empty() {
            desk.show_only("From the map".into(), clips, true);
        }
    };
    let outline = move || lasso.read().iter().map(|[x, y]| format!("{x},{y} ")).collect::<String>();
    let legend = move || {
        let entry = |(place, (_, class)): (usize, (Id, handwave_study::Class))| {
            view! { <span style=format!("--dot:{}", colour(Some(place)))>{class.name.as_str().to_owned()}</span> }
        };
        classes.get().into_iter().enumerate().take(MOST_IN_LEGEND).map(entry).collect_view()
    };
    let clusters = move || {
        let mut clusters = BTreeMap::<usize, Vec<Dot>>::new();
        dots.get().into_iter().for_each(|dot| clusters.entry(dot.cluster).or_default().push(dot));
        let cluster = |(number, dots): (usize, Vec<Dot>)| {
            let (name, open) = (
                format!("Cluster {}", number + 1),
                dots.iter().filter(|dot| dot.is_hint || dot.class.is_none()).count(),
            );
            let (clips, title): (Vec<Id>, _) = (dots.iter().map(|dot| dot.clip).collect(), name.clone());
            view! {
                <button class="cluster" on:click=move |_| desk.show_only(name.clone(), clips.clone(), true)>
                    <span class="picture"><Thumbnail clip=Some(dots[dots.len() / 2].clip) /></span>
                    <span><b>{title}</b><br /><span class="quiet">{format!("{}, {open} left", count(dots.len(), "clip"))}</span></span>
                </button>
            }
        };
        clusters.into_iter().take(MOST_CLUSTERS).map(cluster).collect_view()
    };
    view! {
        <div class="desk">
            <div class="map stage">
                <canvas node_ref=canvas role="img" aria-label="Map of the clips" on:pointerdown=begin on:pointerup=end on:pointercancel=move |_| lasso.set(Vec::new())
                    on:pointermove=trace />
                <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
                    <polygon points=outline />
                </svg>
                <p class="advice">{move || desk.assistant.busy.get().unwrap_or("Alike clips lie together. Draw round some to label them at once. Faint ones are suggestions.".into())}</p>
                <div class="legend">{legend}</div>
            </div>
            <aside aria-label="Clusters">{clusters}</aside>
        </div>
    }
}
