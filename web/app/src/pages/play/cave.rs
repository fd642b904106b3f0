//! The game, as a picture 100 units high.

use gloo::storage::{LocalStorage as Saved, Storage};
use handwave_lessons::game::{BAT_X, Game, Gate, LIVES, TIP};
use handwave_signal::Kind;
use handwave_ui::canvas::every_frame;
use handwave_wire::now_ms;
use leptos::prelude::*;

use crate::{
    live::{Live, Status},
    views::{Curtain, Hand},
};

const BEST: &str = "handwave-best-1";
const WELCOME: (&str, &str) = (
    "Fly the bat with your hand",
    "Press Start. Move your flat hand toward the device to climb, and away to dive. It plays a very high tone, and Esc silences it.",
);
const WING: &str = "M0 0C-1-4-5-6.5-9.5-6C-8.3-4.6-8.2-3.4-8.6-2C-7-2.6-5.8-2-5.4-.6C-4-1.4-2.4-.8-1.6 1.4Z";
/// Far rocks, which repeat every 150 units.
const RIDGE: &str = "l12-14 9 7 14-21 11 17 8-6 13 15 10-24 12 19 9-8 15 13 11-17 14 12 12 7";

fn rocks(Gate { x, middle, gap, number }: Gate) -> String {
    let (x, tip, foot) = (100.0 * x, 100.0 * TIP, 6.0 + (number % 3) as f32);
    let rock = |base: f32, end: f32| {
        let (waist, round) = ((base + 2.0 * end) / 3.0, end + 2.0 * (base - end).signum());
        format!(
            "M{} {base}Q{} {waist} {} {round}L{x} {end}L{} {round}Q{} {waist} {} {base}Z",
            x - foot,
            x - tip - 1.0,
            x - tip,
            x + tip,
            x + tip + 1.0,
            x + foot
        )
    };
    rock(0.0, 100.0 * (1.0 - middle - gap / 2.0)) + &rock(100.0, 100.0 * (1.0 - middle + gap / 2.0))
}

#[component]
pub fn Cave() -> impl IntoView {
    let live: Live = expect_context();
    live.hurry();
    live.want_model("gestures", |model| model.kind == Kind::Sonar);
    let fresh = |height| Game::new(now_ms().to_bits(), height);
    let (game, best) = (RwSignal::new(fresh(0.5)), RwSignal::new(Saved::get(BEST).unwrap_or(0)));
    let (mut drawn_ms, mut travel_m) = (now_ms(), live.inner.read_value().travel_m);
    every_frame(move || {
        let (now_ms, now_m) = (now_ms(), live.inner.read_value().travel_m);
        let (ms, metres) =
            (now_ms - std::mem::replace(&mut drawn_ms, now_ms), now_m - std::mem::replace(&mut travel_m, now_m));
        if live.status.get_untracked() == Status::Listening {
            game.write().steer(metres as f32);
            game.write().fly(ms as f32 / 1000.0);
        }
    });
    let [score, lives] =
        [|game: &Game| game.score, |game: &Game| game.lives].map(|of| Memo::new(move |_| of(&game.read())));
    Effect::new(move || {
        if score.get() > best.get_untracked() {
            best.set(score.get());
            drop(Saved::set(BEST, score.get()));
        }
    });
    let again = move |_| game.update(|game| *game = fresh(game.height));

    let gates = Memo::new(move |_| game.read().gates.clone());
    let gate = move |gate: Gate| view! { <path class="rock" class:hit=move || game.read().hit == Some(gate.number) d=rocks(gate) /> };
    let ridge = move |class: &'static str, pace: f32, flip: &'static str| {
        let place = move || format!("{flip}translate({:.2})", -(game.read().flown * pace % 150.0));
        view! { <path class=class d=format!("M0 100V96{}V100Z", RIDGE.repeat(4)) transform=place /> }
    };
    view! {
        <section class="stage cave" aria-label="Game" class:flying=move || live.status.get() == Status::Listening>
            <svg class="world" viewBox="0 0 300 100" preserveAspectRatio="xMinYMid slice" aria-hidden="true">
                {ridge("far", 18.0, "translate(0 -70) scale(1 1.7)")}
                {ridge("far", 26.0, "translate(0 130) scale(1 -1.3)")}
                {ridge("near", 45.0, "translate(0 50) scale(1 .5)")}
                <g transform=move || format!("translate({:.2})", -100.0 * game.read().flown)>
                    <For each=move || gates.get() key=|gate| (gate.number, gate.middle.to_bits()) children=gate />
                </g>
                <g class="bat" transform=move || format!("translate({} {:.2})", 100.0 * BAT_X, 100.0 * (1.0 - game.read().height))>
                    <path class="call" d="M5-3a4.5 4.5 0 0 1 0 6" /><path class="call" d="M5-3a4.5 4.5 0 0 1 0 6" />
                    <g class="wings"><path d=WING /><path d=WING transform="scale(-1 1)" /></g>
                    <path d="M-2-1.2l-.2-3 1.6 1.4h1.2l1.6-1.4-.2 3a2.4 2.8 0 1 1-4 0Z" />
                    <circle cx="-.5" cy="-.8" r=".42" /><circle cx="1.2" cy="-.8" r=".42" />
                </g>
            </svg>
            <p class="score">
                <b data-testid="score">{score}</b>
                <span role="img" aria-label=move || format!("{} of {LIVES} lives", lives.get())>
                    {move || "♥".repeat(lives.get() as usize) + &"♡".repeat((LIVES - lives.get()) as usize)}
                </span>
            </p>
            <Hand reach=0.46 />
            <Show when=move || lives.get() == 0>
                <div class="curtain over" role="alert">
                    <h2>{move || format!("You passed {}", handwave_ui::browser::count(score.get() as usize, "gate"))}</h2>
                    <p>{move || format!("The best on this device is {}.", best.get())}</p>
                    <button class="primary" on:click=again>"Fly again"</button>
                </div>
            </Show>
            <Curtain welcome=WELCOME />
        </section>
    }
}
