//! Phones in one room take turns: one on each carrier at a time, and a sound check alone.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A phone's tone is on for this long before "Go", to settle.
pub const TUNING_MS: i64 = 900;
/// No turn starts sooner than this, which leaves time for a countdown.
const NOTICE_MS: i64 = 1500;
/// Between two turns, for a tone to fade and a network to be late.
const GUARD_MS: i64 = 400;
/// The sound check listens for this long.
const CHECK_MS: i64 = 2200;
pub const MAX_CARRIERS: usize = 8;

/// What a phone asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wish {
    /// Those that it can use, the best first. With none, it wants the room for its sound check.
    pub carriers_hz: Vec<u32>,
}

/// What it gets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub carrier_hz: u32,
    pub wait_ms: u32,
}

/// What every phone keeps asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Room {
    pub silenced: bool,
    pub has_model: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// 0 for all.
    pub carrier_hz: u32,
    pub ms: Range<i64>,
}

impl Turn {
    pub fn clashes_with(&self, other: &Self) -> bool {
        let shares = self.carrier_hz == other.carrier_hz || self.carrier_hz == 0 || other.carrier_hz == 0;
        shares && self.ms.start < other.ms.end && other.ms.start < self.ms.end
    }

    /// The soonest that clashes with none of those `taken`.
    pub fn next(taken: &[Self], wish: &Wish, now_ms: i64, take_secs: f32) -> Self {
        let (carriers, len_ms) = match &wish.carriers_hz[..] {
            [] => (&[0][..], CHECK_MS + GUARD_MS),
            carriers => (carriers, TUNING_MS + (1000.0 * take_secs) as i64 + GUARD_MS),
        };
        let mut starts: Vec<i64> =
            taken.iter().map(|turn| turn.ms.end).chain([0]).map(|ms| ms.max(now_ms + NOTICE_MS)).collect();
        starts.sort_unstable();
        let at = |start: i64| carriers.iter().map(move |&carrier_hz| Self { carrier_hz, ms: start..start + len_ms });
        let is_free = |turn: &Self| !taken.iter().any(|other| turn.clashes_with(other));
        starts.into_iter().flat_map(at).find(is_free).expect("after the last turn, all is free")
    }
}
