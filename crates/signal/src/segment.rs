//! Finds where gestures and taps begin and end.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{SignalError, check_setting};

/// The background climbs slowly, so that a gesture hardly lifts it, and falls quickly.
const BACKGROUND_RISE_DB_PER_SEC: f32 = 3.0;
const BACKGROUND_FALL_DB_PER_SEC: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmenterSettings {
    /// Activity that a segment must reach at least once.
    pub open_db: f32,
    /// Activity that starts a segment and keeps it going.
    pub keep_db: f32,
    /// What lies this far under the segment's peak no longer keeps it going.
    pub range_db: f32,
    /// A segment with less active time than this is dropped.
    pub min_secs: f32,
    /// The stillness that closes a segment.
    pub pause_secs: f32,
}

impl SegmenterSettings {
    pub const SONAR: Self = Self { open_db: 19.0, keep_db: 14.0, range_db: 28.0, min_secs: 0.14, pause_secs: 0.3 };
    pub const SCRATCH: Self = Self { open_db: 16.0, keep_db: 10.0, range_db: 35.0, min_secs: 0.01, pause_secs: 0.1 };

    pub fn check(&self) -> Result<(), SignalError> {
        check_setting("open_db", self.open_db, 0.0..=100.0)?;
        check_setting("keep_db", self.keep_db, 0.0..=self.open_db)?;
        check_setting("range_db", self.range_db, 1.0..=200.0)?;
        check_setting("min_secs", self.min_secs, 0.0..=5.0)?;
        check_setting("pause_secs", self.pause_secs, 0.01..=5.0)
    }
}

struct Open {
    frames: Range<u64>,
    active_frames: u32,
    peak_db: f32,
    /// Whether it has reached the opening threshold.
    strong: bool,
}

/// Cuts a stream of activity into segments, counted in frames.
///
/// Its thresholds rise with the background, so lasting unrest in the room does not hold a segment
/// open for ever.
pub struct Segmenter {
    settings: SegmenterSettings,
    frame_secs: f32,
    frame: u64,
    background_db: f32,
    open: Option<Open>,
}

impl Segmenter {
    pub fn new(settings: SegmenterSettings, frame_rate_hz: u32) -> Self {
        Self { settings, frame_secs: 1.0 / frame_rate_hz as f32, frame: 0, background_db: 0.0, open: None }
    }

    /// Takes one frame's activity, and returns the segment that this closes, if any.
    pub fn step(&mut self, activity_db: f32) -> Option<Range<u64>> {
        let SegmenterSettings { open_db, keep_db, range_db, pause_secs, .. } = self.settings;
        let frame = self.frame;
        self.frame += 1;
        self.background_db += (activity_db - self.background_db)
            .clamp(-BACKGROUND_FALL_DB_PER_SEC * self.frame_secs, BACKGROUND_RISE_DB_PER_SEC * self.frame_secs);
        let raised_db = (self.background_db - keep_db / 2.0).max(0.0);
        let peak_db = self.open.as_ref().map_or(0.0, |open| open.peak_db);

        if activity_db > (keep_db + raised_db).max(peak_db - range_db) {
            let open = self.open.get_or_insert(Open { frames: frame..frame, active_frames: 0, peak_db, strong: false });
            open.frames.end = frame + 1;
            open.active_frames += 1;
            open.peak_db = peak_db.max(activity_db);
            open.strong |= activity_db > open_db + raised_db;
            return None;
        }
        let open = self.open.as_ref()?;
        // A flicker that never grew strong must not drag the start of the next gesture forward.
        let patience_secs = if open.strong { pause_secs } else { pause_secs.min(0.1) };
        let still_secs = (self.frame - open.frames.end) as f32 * self.frame_secs;
        if still_secs >= patience_secs { self.close() } else { None }
    }

    /// The segment under way, once it is strong and long enough to count.
    pub fn current(&self) -> Option<Range<u64>> {
        let counts =
            |open: &&Open| open.strong && open.active_frames as f32 * self.frame_secs >= self.settings.min_secs;
        self.open.as_ref().filter(counts).map(|open| open.frames.clone())
    }

    /// Ends the segment under way without waiting for its pause, as at the end of a file.
    pub fn close(&mut self) -> Option<Range<u64>> {
        let segment = self.current();
        self.open = None;
        segment
    }
}
