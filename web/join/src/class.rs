//! What a pupil's phone keeps asking the server.

use futures::{FutureExt, select};
use gloo::timers::future::TimeoutFuture;
use handwave_store::Request;
use handwave_study::turns::Room;
use handwave_ui::{Contact, Ledger};
use leptos::{prelude::*, task::spawn_local};

const WHILE_RECORDING_MS: u32 = 400;
const OTHERWISE_MS: u32 = 1500;
/// A phone that has had no answer for this long might have been silenced, and acts so.
const PATIENCE_MS: u32 = 2500;

pub fn turns(ledger: Ledger, method: &str) -> Request {
    ledger.remote.get_value().expect("a participant has a link").request(method, "turns")
}

/// Keeps `room` up to date until the class has ended.
pub fn follow(ledger: Ledger, room: RwSignal<Room>, is_recording: impl Fn() -> bool + 'static) {
    spawn_local(async move {
        while !matches!(*ledger.contact.read_untracked(), Contact::Ended(_)) {
            let answer = select! {
                answer = turns(ledger, "GET").read::<Room>().fuse() => Some(answer),
                () = TimeoutFuture::new(PATIENCE_MS).fuse() => None,
            };
            if matches!(&answer, Some(Err(problem)) if problem.code == "deleted") {
                // Syncing then learns of it too, and erases this phone's copy.
                ledger.saving.notify();
            }
            let now = answer.and_then(Result::ok).unwrap_or(Room { silenced: true, ..room.get_untracked() });
            room.maybe_update(|before| std::mem::replace(before, now) != now);
            TimeoutFuture::new(if untrack(&is_recording) { WHILE_RECORDING_MS } else { OTHERWISE_MS }).await;
        }
    });
}
