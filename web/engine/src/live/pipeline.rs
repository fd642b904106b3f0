//! From a source's samples to the page's pictures, the networks' questions and kept clips.

use std::{ops::Range, rc::Rc};

use handwave_formats::take;
use handwave_plots::columns::Columns;
use handwave_signal::listen::{Heard, Listener, Ring, Segment};
use handwave_study::Origin;
use handwave_wire::{
    Js,
    jobs::Excerpt,
    live::{LONGEST_TAKE_SECS, News, Reply, Request, Stage, Stream},
    reply,
};

use super::Run;
use crate::blob;

/// Pictures and questions. Times count from the start of the source.
pub struct Pipeline {
    run: Rc<Run>,
    stream: Stream,
    listener: Listener,
    /// What a finished segment counts as.
    stage: Stage,
    samples: u64,
    /// When the present listener began.
    offset_secs: f64,
    /// Segments that start before this are the sound settling, not a hand.
    pub deaf_until_secs: f64,
    pub is_drawn: bool,
}

impl Pipeline {
    /// Starts the picture anew, `samples` into the source.
    pub fn new(run: &Rc<Run>, stream: Stream, stage: Stage, samples: u64) -> Result<Self, String> {
        let listener = Self::listener(run, &stream)?;
        run.tell(News::Started(stream.clone()));
        let offset_secs = samples as f64 / f64::from(stream.sample_rate_hz);
        Ok(Self {
            run: run.clone(),
            stream,
            listener,
            stage,
            samples,
            offset_secs,
            deaf_until_secs: 0.0,
            is_drawn: true,
        })
    }

    fn listener(run: &Run, stream: &Stream) -> Result<Listener, String> {
        let listener = Listener::new(run.hearing()?.1, stream.sample_rate_hz, stream.carrier_hz);
        listener.map(Listener::with_glimpses).map_err(|error| error.to_string())
    }

    /// Forgets the segment under way, as after a gap or for another model.
    pub fn restart(&mut self) -> Result<(), String> {
        (self.listener, self.offset_secs) = (Self::listener(&self.run, &self.stream)?, self.secs());
        Ok(())
    }

    pub fn secs(&self) -> f64 {
        self.samples as f64 / f64::from(self.stream.sample_rate_hz)
    }

    pub fn margin_db(&self) -> Option<f32> {
        self.listener.margin_db()
    }

    pub fn push(&mut self, samples: &[f32]) {
        let (mut columns, mut segments) = (Columns::default(), Vec::new());
        self.listener.push(samples, |heard| match heard {
            Heard::Glimpse(segment) => segments.push((Stage::UnderWay, segment)),
            Heard::Segment(segment) => segments.push((self.stage, segment)),
            frame if self.is_drawn => columns.paint(&frame),
            _ => {}
        });
        self.samples += samples.len() as u64;
        if !columns.points.is_empty() {
            self.run.tell(News::Columns { columns, secs: self.secs() });
        }
        segments.into_iter().for_each(|(stage, segment)| self.ask(stage, segment));
    }

    pub fn finish(mut self) {
        if let Some(segment) = self.listener.finish() {
            self.ask(self.stage, segment);
        }
    }

    fn ask(&self, stage: Stage, mut segment: Segment) {
        segment.secs = segment.secs.start + self.offset_secs..segment.secs.end + self.offset_secs;
        if segment.secs.start >= self.deaf_until_secs {
            self.run.networks.ask(self.run.number, stage, segment);
        }
    }
}

/// A [`Pipeline`] for sound that exists nowhere else, so that it remembers enough to make clips from.
pub struct Recorder {
    pub pipeline: Pipeline,
    origin: Origin,
    past: Ring<f32>,
    /// Clips whose end has not come yet.
    wanted: Vec<(u32, Range<f64>)>,
}

impl Recorder {
    pub fn new(run: &Rc<Run>, stream: Stream, origin: Origin) -> Result<Self, String> {
        let past = Ring::new(LONGEST_TAKE_SECS as f32 + 5.0, stream.sample_rate_hz);
        Ok(Self { pipeline: Pipeline::new(run, stream, Stage::Finished, 0)?, origin, past, wanted: Vec::new() })
    }

    /// Carries out the orders that are waiting, and hands on those that are the source's own.
    pub fn obey(&mut self, mut other: impl FnMut(Request)) -> Result<(), String> {
        while let Some(order) = self.pipeline.run.order() {
            match order {
                Request::Keep { ticket, secs } => self.wanted.push((ticket, secs)),
                Request::Sensitivity(_) => self.pipeline.restart()?,
                order => other(order),
            }
        }
        Ok(())
    }

    pub fn push(&mut self, samples: &[f32]) {
        self.past.extend(samples);
        self.pipeline.push(samples);
        self.keep_until(self.past.secs());
    }

    fn keep_until(&mut self, now_secs: f64) {
        for (ticket, secs) in self.wanted.extract_if(.., |(_, secs)| secs.end <= now_secs).collect::<Vec<_>>() {
            reply(&Reply::Kept { ticket, clip: self.clip(secs).map_err(|error| error.to_string()) });
        }
    }

    fn clip(&self, secs: Range<f64>) -> Result<Excerpt, Box<dyn std::error::Error>> {
        let Stream { sample_rate_hz, carrier_hz, .. } = self.pipeline.stream;
        let (recording, bytes) = take::keep(&self.past.between(secs), sample_rate_hz, carrier_hz, self.origin.clone())?;
        Ok(Excerpt { audio: Js(blob::from_bytes(&bytes)), span: 0..recording.frames, recording })
    }
}

impl Drop for Recorder {
    /// A take that is cut short by Stop is kept as far as it went.
    fn drop(&mut self) {
        drop(self.obey(drop));
        self.keep_until(f64::MAX);
    }
}
