//! The one path from a stream of samples to clips worth recognising.

use std::{collections::VecDeque, ops::Range};

use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::{
    Kind, SignalError,
    baseband::{BASEBAND_RATE_HZ, Baseband},
    check_setting,
    clip::Clip,
    mel::{self, Mel, MelFrame, MelSettings},
    segment::{Segmenter, SegmenterSettings},
    sonar::{self, Sonar, SonarFrame, SonarSettings},
};

/// A clip takes this much from before and after its segment, where its noise can be measured.
const SONAR_CONTEXT_SECS: f32 = 0.2;
const SCRATCH_CONTEXT_SECS: f32 = 0.1;
/// A gesture under way is shown to the recogniser this often.
const GLIMPSES_PER_SEC: u32 = 10;

/// How a stream is cut into gestures. A model learns this from its clips.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub segmenter: SegmenterSettings,
    /// Activity that lasts longer than this is no gesture.
    pub longest_secs: f32,
}

impl Timing {
    /// For listening without a model.
    pub fn usual(kind: Kind) -> Self {
        match kind {
            Kind::Sonar => Self { segmenter: SegmenterSettings::SONAR, longest_secs: 5.0 },
            Kind::Scratch | Kind::Handwriting => Self { segmenter: SegmenterSettings::SCRATCH, longest_secs: 3.0 },
        }
    }

    pub fn check(&self) -> Result<(), SignalError> {
        check_setting("longest_secs", self.longest_secs, 0.05..=20.0)?;
        self.segmenter.check()
    }
}

/// One stretch of activity.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    /// From the start of the stream.
    pub secs: Range<f64>,
    /// How far the stream had come when this was cut.
    pub heard_secs: f64,
    /// The signal, with a little before and after.
    pub clip: Clip,
}

/// What a [`Listener`] reports, in order of time.
pub enum Heard<'a> {
    Sonar(&'a SonarFrame),
    Mel(&'a MelFrame<'a>),
    /// A segment that is still under way. Only for listeners made [`Listener::with_glimpses`].
    Glimpse(Segment),
    Segment(Segment),
}

/// Front end and segmenter. It allocates only the clips that it hands out.
pub struct Listener {
    front: Front,
    cutter: Cutter,
}

enum Front {
    Sonar(Baseband, Box<Sonar>),
    Scratch(Box<Mel>),
}

/// The latest few seconds, which clips are cut from.
enum Past {
    Sonar { band: Ring<Complex32>, carrier_hz: f64 },
    Scratch { samples: Ring<f32>, sample_rate_hz: u32 },
}

struct Cutter {
    past: Past,
    segmenter: Segmenter,
    timing: Timing,
    frame_rate_hz: u32,
    /// A frame's middle lies this long after its start.
    half_window_secs: f64,
    frames: u64,
    glimpses: bool,
}

impl Listener {
    /// Listens for sonar if there is a carrier, and otherwise for taps and scratches.
    pub fn new(timing: Timing, sample_rate_hz: u32, carrier_hz: Option<f64>) -> Result<Self, SignalError> {
        timing.check()?;
        let past_secs = timing.longest_secs + timing.segmenter.pause_secs + 1.0;
        let (front, past, frame_rate_hz, window_secs) = match carrier_hz {
            Some(carrier_hz) => {
                let settings = SonarSettings::default();
                let front = Front::Sonar(
                    Baseband::new(sample_rate_hz, carrier_hz)?,
                    Box::new(Sonar::new(settings, carrier_hz)?),
                );
                let band = Ring::new(past_secs, BASEBAND_RATE_HZ);
                (front, Past::Sonar { band, carrier_hz }, sonar::FRAME_RATE_HZ, settings.window_secs)
            }
            None => {
                let settings = MelSettings::default();
                let front = Front::Scratch(Box::new(Mel::new(settings, sample_rate_hz)?));
                let samples = Ring::new(past_secs, sample_rate_hz);
                (front, Past::Scratch { samples, sample_rate_hz }, mel::FRAME_RATE_HZ, settings.window_secs)
            }
        };
        let segmenter = Segmenter::new(timing.segmenter, frame_rate_hz);
        let half_window_secs = f64::from(window_secs) / 2.0;
        Ok(Self {
            front,
            cutter: Cutter { past, segmenter, timing, frame_rate_hz, half_window_secs, frames: 0, glimpses: false },
        })
    }

    /// Also reports segments while they are under way, for live probabilities.
    pub fn with_glimpses(mut self) -> Self {
        self.cutter.glimpses = true;
        self
    }

    /// Takes a block of any length.
    pub fn push(&mut self, samples: &[f32], mut on_heard: impl FnMut(Heard<'_>)) {
        let cutter = &mut self.cutter;
        match &mut self.front {
            Front::Sonar(baseband, sonar) => baseband.push(samples, |sample| {
                if let Past::Sonar { band, .. } = &mut cutter.past {
                    band.extend(&[sample]);
                }
                sonar.step(sample, |frame| {
                    on_heard(Heard::Sonar(frame));
                    cutter.step(frame.activity_db, &mut on_heard);
                });
            }),
            // In pieces, so that a long block cannot push a segment out of the past before it is cut.
            Front::Scratch(mel) => samples.chunks(1024).for_each(|piece| {
                if let Past::Scratch { samples, .. } = &mut cutter.past {
                    samples.extend(piece);
                }
                mel.push(piece, |frame| {
                    on_heard(Heard::Mel(frame));
                    cutter.step(frame.activity_db, &mut on_heard);
                });
            }),
        }
    }

    /// Ends the stream, and returns the segment that was under way.
    pub fn finish(&mut self) -> Option<Segment> {
        self.cutter.segmenter.close().and_then(|frames| self.cutter.cut(frames))
    }

    /// How far the carrier stands over the noise within ±500 Hz; `None` for scratch input.
    pub fn margin_db(&self) -> Option<f32> {
        match &self.front {
            Front::Sonar(_, sonar) => Some(sonar.margin_db()),
            Front::Scratch(_) => None,
        }
    }
}

impl Cutter {
    fn step(&mut self, activity_db: f32, on_heard: &mut impl FnMut(Heard<'_>)) {
        self.frames += 1;
        if let Some(segment) = self.segmenter.step(activity_db).and_then(|frames| self.cut(frames)) {
            on_heard(Heard::Segment(segment));
        } else if self.glimpses
            && self.frames.is_multiple_of(u64::from(self.frame_rate_hz / GLIMPSES_PER_SEC))
            && let Some(segment) = self.segmenter.current().and_then(|frames| self.cut(frames))
        {
            on_heard(Heard::Glimpse(segment));
        }
    }

    fn cut(&self, frames: Range<u64>) -> Option<Segment> {
        let at = |frame: u64| frame as f64 / f64::from(self.frame_rate_hz) + self.half_window_secs;
        let secs = at(frames.start)..at(frames.end);
        if secs.end - secs.start > f64::from(self.timing.longest_secs) {
            return None;
        }
        let heard_secs = at(self.frames - 1) + self.half_window_secs;
        // Only as far as the latest frame reaches, however much more of the block has arrived.
        let around = |context_secs: f32| {
            let context_secs = f64::from(context_secs);
            secs.start - context_secs..(secs.end + context_secs).min(heard_secs - 0.001)
        };
        let clip = match self.past {
            Past::Sonar { ref band, carrier_hz } => {
                Clip::from_baseband(band.between(around(SONAR_CONTEXT_SECS)), carrier_hz)
            }
            Past::Scratch { ref samples, sample_rate_hz } => {
                Clip::Scratch { samples: samples.between(around(SCRATCH_CONTEXT_SECS)), sample_rate_hz }
            }
        };
        Some(Segment { secs, heard_secs, clip })
    }
}

/// The last few seconds of a stream.
pub struct Ring<T> {
    values: VecDeque<T>,
    capacity: usize,
    rate_hz: f64,
    /// How many values the stream has had.
    seen: u64,
}

impl<T: Copy> Ring<T> {
    pub fn new(secs: f32, rate_hz: u32) -> Self {
        let capacity = (secs * rate_hz as f32) as usize;
        Self { values: VecDeque::with_capacity(capacity), capacity, rate_hz: rate_hz.into(), seen: 0 }
    }

    /// Does not allocate.
    pub fn extend(&mut self, values: &[T]) {
        self.seen += values.len() as u64;
        let values = &values[values.len().saturating_sub(self.capacity)..];
        self.values.drain(..(self.values.len() + values.len()).saturating_sub(self.capacity));
        self.values.extend(values);
    }

    /// How long the stream has run.
    pub fn secs(&self) -> f64 {
        self.seen as f64 / self.rate_hz
    }

    /// What is still held of the stream between two times.
    pub fn between(&self, secs: Range<f64>) -> Vec<T> {
        let oldest = self.seen - self.values.len() as u64;
        let index = |secs: f64| (((secs * self.rate_hz) as u64).clamp(oldest, self.seen) - oldest) as usize;
        self.values.range(index(secs.start).min(index(secs.end))..index(secs.end)).copied().collect()
    }
}
