//! Shows a gesture to someone who is to do it: the owner's picture or video, or else a hand that acts it out.

use gloo::file::ObjectUrl;
use handwave_formats::handwriting;
use handwave_motion::{Signal, facing};
use handwave_signal::extremes;
use handwave_study::plan::{Media, Signal as Sensing, Task};
use leptos::{prelude::*, task::spawn_local};
use web_sys::Blob;

use crate::{Ledger, browser::bytes_of, widgets::HAND};

/// The hand waits this many steps at each end of its path.
const HELD: usize = 2;

/// `unsaved` is the task's picture or video, if the study does not have it yet.
#[component]
pub fn Prompt(
    task: Task,
    signal: Sensing,
    ledger: Ledger,
    #[prop(optional_no_strip)] unsaved: Option<Blob>,
) -> impl IntoView {
    let (source, address) = (RwSignal::new(None::<String>), StoredValue::new_local(None));
    let writing = RwSignal::new(None);
    if let Some(Media { hash, is_video }) = task.media {
        spawn_local(async move {
            // Without its file, the prompt still has its words and its sketch.
            let Some(file) = (if unsaved.is_some() { unsaved } else { ledger.audio(hash).await.ok() }) else { return };
            if signal.is_handwriting()
                && let Some(raw) = bytes_of(&file).await.ok().and_then(|bytes| handwriting::read_kept(&bytes))
            {
                return drop(writing.try_set(raw.signal(false).ok()));
            }
            // Some browsers play no video whose type they are not told, though any video type will do.
            let typed = file.slice_with_f64_and_f64_and_content_type(
                0.0,
                file.size(),
                if is_video { "video/mp4" } else { "image/png" },
            );
            let url = ObjectUrl::from(typed.unwrap_or(file));
            source.try_set(Some(url.to_string()));
            address.try_set_value(Some(url));
        });
    }
    let shown = move || match (source.get(), task.media) {
        (Some(source), Some(Media { is_video: true, .. })) => {
            view! { <video src=source autoplay loop prop:muted=true playsinline /> }.into_any()
        }
        (Some(source), _) => view! { <img src=source alt="" /> }.into_any(),
        _ if signal.is_handwriting() => writing.get().map(|signal| replay(&signal)).into_any(),
        _ => view! { <div inner_html=sketch(&task.sketch, signal) /> }.into_any(),
    };
    view! { <div class="prompted" aria-hidden="true">{shown}</div> }
}

/// An animated SVG. It holds only numbers.
fn sketch(path: &[[f32; 3]], signal: Sensing) -> String {
    // A movement toward the device is drawn from the side, and any other as the person sees it.
    let from_side = path.iter().any(|point| point[2] != 0.0);
    let place = |&[right, up, toward]: &[f32; 3]| {
        format!("{},{}", (32.0 * right) as i32, (if from_side { 20.0 * toward - 6.0 } else { -28.0 * up }) as i32)
    };
    let places: Vec<String> = path.iter().chain(path.is_empty().then_some(&[0.0; 3])).map(place).collect();
    let held = |place: &String| vec![place.clone(); HELD * places.len().div_ceil(3)];
    let steps = [held(&places[0]), places.clone(), held(&places[places.len() - 1])].concat().join(";");
    let target = match (from_side, signal) {
        (false, _) => "",
        (true, Sensing::Sonar) => r#"<rect x="-22" y="39" width="44" height="6" rx="3" class="target"/>"#,
        (true, _) => r#"<rect x="-58" y="30" width="116" height="3" class="target"/>"#,
    };
    format!(
        r#"<svg viewBox="-60 -50 120 100">{target}<polyline points="{}"/><g><animateTransform attributeName="transform" type="translate"
        values="{steps}" dur="2.4s" repeatCount="indefinite"/><path d="{HAND}" transform="scale(1.4) translate(-12 -12)"/></g></svg>"#,
        places.join(" "),
    )
}

/// Handwriting that draws itself at its own pace, again and again.
pub fn replay(signal: &Signal) -> impl IntoView + use<> {
    let face = facing(&signal.rows);
    let points: Vec<[f32; 2]> = signal.rows.iter().map(|row| face(row)).map(|[x, y, _]| [x, -y]).collect();
    let [[left, right], [top, bottom]] = [0, 1].map(|axis| extremes(points.iter().map(|point| point[axis])));
    let (scale, secs) = (100.0 / (right - left).max(bottom - top).max(1e-9), signal.secs());
    let place = |[x, y]: &[f32; 2]| format!("{:.1},{:.1} ", scale * (x - left), scale * (y - top));
    let grow = |len: &mut f32, pair: &[[f32; 2]]| {
        *len += scale * (pair[1][0] - pair[0][0]).hypot(pair[1][1] - pair[0][1]);
        Some(format!("{len:.1} 1e5"))
    };
    // It rests for a second at its end.
    let mut drawn: Vec<String> = points.windows(2).scan(0.0, grow).collect();
    drawn.extend(vec![drawn[drawn.len() - 1].clone(); (drawn.len() as f32 / secs) as usize]);
    let svg = format!(
        r#"<svg viewBox="-8 -8 {:.0} {:.0}"><polyline points="{}"><animate attributeName="stroke-dasharray" values="{}" dur="{:.2}s" repeatCount="indefinite"/></polyline></svg>"#,
        scale * (right - left) + 16.0,
        scale * (bottom - top) + 16.0,
        points.iter().map(place).collect::<String>(),
        drawn.join(";"),
        secs + 1.0,
    );
    view! { <div class="replay" inner_html=svg /> }
}
