//! A signal's path in space, which can be turned and replayed.

use handwave_motion::{Signal, facing};
use handwave_ui::canvas::every_frame;
use handwave_wire::now_ms;
use leptos::{ev::PointerEvent, prelude::*};

#[component]
pub fn PathView(signal: Signal) -> impl IntoView {
    let (face, len, secs) = (facing(&signal.rows), signal.rows.len(), f64::from(signal.secs()));
    let middle: [f32; 3] =
        std::array::from_fn(|axis| signal.rows.iter().map(|row| row[axis]).sum::<f32>() / len as f32);
    let centred = move |point: &[f32]| face(&std::array::from_fn::<f32, 3, _>(|axis| point[axis] - middle[axis]));
    let reach = |point: &[f32]| centred(point).iter().map(|part| part * part).sum::<f32>().sqrt();
    let joints = signal.hand.iter().flatten().flatten().map(|joint| 0.6 * reach(joint));
    let scale = 56.0 / signal.rows.iter().map(|row| reach(row)).chain(joints).fold(1e-9, f32::max);

    // In degrees; and when the replay began, while it runs.
    let (turn, tilt, began) = (
        RwSignal::new(if signal.hand.is_empty() { 0.0_f32 } else { 35.0 }),
        RwSignal::new(0.0_f32),
        StoredValue::new(None),
    );
    let (row, signal, dragged) = (RwSignal::new(len - 1), StoredValue::new(signal), StoredValue::new([0, 0]));
    every_frame(move || {
        if let Some(share) = began.get_value().map(|began: f64| (now_ms() - began) / 1000.0 / secs) {
            row.set(((share * len as f64) as usize).min(len - 1));
            began.update_value(|began| *began = began.filter(|_| share < 1.0));
        }
    });
    let line = move |points: &mut dyn Iterator<Item = &[f32]>| {
        let ((sin, cos), (lean, upright)) = (turn.get().to_radians().sin_cos(), tilt.get().to_radians().sin_cos());
        let place = |[x, y, z]: [f32; 3]| {
            format!("{:.2} {:.2}", scale * (x * cos + z * sin), -scale * (y * upright - (z * cos - x * sin) * lean))
        };
        format!("M{}", points.map(|point| place(centred(point))).collect::<Vec<_>>().join("L"))
    };
    let until =
        move |end: usize| signal.with_value(|signal| line(&mut signal.rows[..=end].iter().map(|row| &row[..3])));
    let hand = move || {
        let fingers = signal.read_value().hand.get(row.get()).copied()?;
        let across = |joint: usize| line(&mut fingers.iter().map(|finger| &finger[joint][..]));
        Some(
            fingers
                .iter()
                .map(|finger| line(&mut finger.iter().map(|joint| &joint[..])))
                .chain([across(0), across(1)])
                .collect::<String>(),
        )
    };
    let drag = move |event: PointerEvent| {
        let ([x, y], now) = (dragged.get_value(), [event.client_x(), event.client_y()]);
        dragged.set_value(now);
        if event.buttons() == 1 && event.type_() == "pointermove" {
            turn.update(|turn| *turn = (*turn + (now[0] - x) as f32 / 2.0 + 180.0).rem_euclid(360.0) - 180.0);
            tilt.update(|tilt| *tilt = (*tilt + (now[1] - y) as f32 / 2.0).clamp(-90.0, 90.0));
        }
    };
    let angle = |name: &'static str, most: i32, value: RwSignal<f32>| {
        view! { <label class="slider">{name}<input type="range" min=-most max=most prop:value=value on:input=move |event| value.set(event_target_value(&event).parse().unwrap_or(0.0)) /></label> }
    };
    view! {
        <figure class="chart space">
            <figcaption>"Path"</figcaption>
            <svg viewBox="-80 -50 160 100" role="img" aria-label="The path" on:pointerdown=drag on:pointermove=drag>
                <path class="faint" d=move || until(len - 1) />
                <path class="skeleton" d=hand />
                <path class="drawn" d=move || until(row.get()) />
            </svg>
            <div class="row acts">
                <button on:click=move |_| began.set_value(Some(now_ms()))>"▶ Replay"</button>
                {angle("Turn", 180, turn)}{angle("Tilt", 90, tilt)}
            </div>
        </figure>
    }
}
