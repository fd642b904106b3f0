//! The tone must never sound unattended.

use gloo::{
    events::EventListener,
    utils::{document, window},
};

use crate::get;

/// The microphone closes after this long without a gesture.
pub const IDLE_MS: f64 = 15.0 * 60_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alarm {
    Escape,
    /// The tab was hidden.
    Hidden,
}

/// Calls `on_alarm` whenever a tone has to stop, until the result is dropped.
pub fn guard(on_alarm: impl Fn(Alarm) + Clone + 'static) -> [EventListener; 2] {
    let on_key = on_alarm.clone();
    [
        EventListener::new(&window(), "keydown", move |key| {
            _ = (get(key, "key") == "Escape").then(|| on_key(Alarm::Escape))
        }),
        EventListener::new(&document(), "visibilitychange", move |_| {
            _ = document().hidden().then(|| on_alarm(Alarm::Hidden))
        }),
    ]
}
