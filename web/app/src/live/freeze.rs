//! Holding the picture still, and winding it back. Listening goes on meanwhile.

use handwave_plots::{columns::Point, scroll::Scroll};
use leptos::prelude::*;

use super::{Inner, Live};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frozen {
    pub back_secs: f32,
    /// How far back it can go.
    pub most_secs: f32,
    /// The ends of the stretch that is being read, from 0 at the left edge to 1 at the right.
    pub marks: [f32; 2],
}

impl Inner {
    pub fn shown(&self) -> &Scroll {
        self.frozen.as_ref().map_or(&self.scroll, |(_, scroll)| scroll)
    }
}

impl Live {
    /// The marks start on the latest motion if that is in the picture.
    pub fn freeze(self) {
        let (kind, recent) = (untrack(|| self.kind()), self.recent());
        let (visible_secs, mut inner) = (Self::visible_secs(kind) as f32, self.inner.write_value());
        inner.frozen = Some((inner.past.clone(), inner.scroll.clone()));
        let most_secs = (inner.past.columns() as f32 / Self::frame_rate_hz(kind) as f32 - visible_secs).max(0.0);
        let marks = recent
            .map(|secs| [secs.start, secs.end].map(|secs| (1.0 - (inner.secs - secs) as f32 / visible_secs).min(1.0)));
        drop(inner);
        self.frozen.set(Some(Frozen {
            back_secs: 0.0,
            most_secs,
            marks: marks.filter(|[from, _]| *from >= 0.0).unwrap_or([0.0, 1.0]),
        }));
    }

    pub fn thaw(self) {
        self.inner.update_value(|inner| (inner.frozen, inner.painted) = (None, inner.painted.wrapping_add(1)));
        self.frozen.set(None);
    }

    pub fn rewind(self, back_secs: f32) {
        let back = (back_secs * Self::frame_rate_hz(untrack(|| self.kind())) as f32) as usize;
        self.inner.update_value(|inner| {
            inner.frozen.iter_mut().for_each(|(past, scroll)| *scroll = past.scroll(scroll.magnitude.width, back));
            inner.painted = inner.painted.wrapping_add(1);
        });
        self.frozen.write().iter_mut().for_each(|frozen| frozen.back_secs = back_secs);
    }

    /// The points between the marks, and their carrier. It follows both when it is called from a view.
    pub fn marked(self) -> Option<(Vec<Point>, f64)> {
        let ([a, b], carrier_hz) = (self.frozen.get()?.marks, self.stream.read().as_ref()?.carrier_hz?);
        let inner = self.inner.read_value();
        let (points, width) = (&inner.shown().points, inner.shown().magnitude.width);
        let index =
            |mark: f32| (((mark * width as f32) as usize + points.len()).saturating_sub(width)).min(points.len());
        Some((points.range(index(a.min(b))..index(a.max(b))).copied().collect(), carrier_hz))
    }
}
