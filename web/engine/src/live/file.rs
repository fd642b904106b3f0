//! Listens to a file: all of it at once for the log, and then in real time for the picture.

use std::{error::Error, ops::Range, rc::Rc};

use gloo::timers::future::TimeoutFuture;
use handwave_formats::facts::Facts;
use handwave_signal::listen::{Heard, Listener};
use handwave_study::{Hash, Origin};
use handwave_wire::{
    Js,
    jobs::Excerpt,
    live::{News, Reply, Request, Stage, Stream},
    now_ms, reply,
};
use web_sys::File;

use super::{Run, pipeline::Pipeline};
use crate::blob;

type Failure = Box<dyn Error>;

struct Open<'a> {
    run: &'a Rc<Run>,
    file: &'a File,
    facts: Facts,
}

pub async fn listen(run: &Rc<Run>, file: File) -> Result<(), String> {
    listen_to(run, &file).await.map_err(|error| format!("{}: {error}", file.name()))
}

async fn listen_to(run: &Rc<Run>, file: &File) -> Result<(), Failure> {
    let decoder = match run.decoder(file) {
        Err(_) if run.codecs.is_partial => {
            run.tell(News::NeedsAllCodecs);
            return Ok(());
        }
        opened => opened?,
    };
    let open = Open { run, file, facts: Facts::of(decoder)? };
    open.facts.check(run.hearing()?.0)?;
    if let Some(cut_short) = open.facts.cut_short() {
        run.tell(News::Remark(format!("{}: {cut_short}.", file.name())));
    }
    open.search().await?;
    let mut from_secs = 0.0;
    loop {
        from_secs = open.show(from_secs).await?;
    }
}

impl Open<'_> {
    /// Exactly what `handwave detect` does.
    async fn search(&self) -> Result<(), Failure> {
        let (run, facts) = (self.run, &self.facts);
        let mut listener = Listener::new(run.hearing()?.1, facts.sample_rate_hz, facts.carrier_hz)?;
        let (mut audio, mut frames, mut rested_ms) = (self.run.decoder(self.file)?, 0, now_ms());
        while let Some(block) = audio.next_block()? {
            listener.push(&block[facts.channel], |heard| {
                if let Heard::Segment(segment) = heard {
                    run.networks.ask(run.number, Stage::Found, segment);
                }
            });
            frames += block[0].len() as u64;
            // Lets the networks answer, and Stop get through.
            if now_ms() > rested_ms + 25.0 {
                run.tell(News::Searched((frames as f32 / facts.frames as f32).min(0.99)));
                run.networks.caught_up().await;
                rested_ms = now_ms();
            }
        }
        if let Some(segment) = listener.finish() {
            run.networks.ask(run.number, Stage::Found, segment);
        }
        run.networks.caught_up().await;
        run.tell(News::Searched(1.0));
        Ok(())
    }

    /// Plays the picture from a time on, and returns the next time that is asked for.
    async fn show(&self, from_secs: f64) -> Result<f64, Failure> {
        let Facts { sample_rate_hz, carrier_hz, channel, .. } = self.facts;
        let (mut audio, mut skipped) = (self.run.decoder(self.file)?, 0);
        while (skipped as f64) < from_secs * f64::from(sample_rate_hz)
            && let Some(block) = audio.next_block()?
        {
            skipped += block[0].len() as u64;
        }
        let mut pipeline =
            Pipeline::new(self.run, Stream { sample_rate_hz, carrier_hz, acts: Vec::new() }, Stage::Replayed, skipped)?;
        let started_ms = now_ms() - 1000.0 * pipeline.secs();
        while let Some(block) = audio.next_block()? {
            for piece in block[channel].chunks(sample_rate_hz as usize / 60) {
                pipeline.push(piece);
                TimeoutFuture::new((started_ms + 1000.0 * pipeline.secs() - now_ms()).max(0.0) as u32).await;
                if let Some(secs) = self.obey() {
                    return Ok(secs);
                }
            }
        }
        pipeline.finish();
        self.run.tell(News::Ended);
        loop {
            TimeoutFuture::new(50).await;
            if let Some(secs) = self.obey() {
                return Ok(secs);
            }
        }
    }

    /// Carries out the orders that are waiting, up to one that asks for a replay.
    fn obey(&self) -> Option<f64> {
        loop {
            match self.run.order()? {
                Request::Replay(secs) => return Some(secs),
                Request::Keep { ticket, secs } => {
                    reply(&Reply::Kept { ticket, clip: self.excerpt(secs).map_err(|error| error.to_string()) })
                }
                _ => {}
            }
        }
    }

    /// The file stays as it is; the clip is a span of it.
    fn excerpt(&self, secs: Range<f64>) -> Result<Excerpt, Failure> {
        let sample = |secs: f64| ((secs * f64::from(self.facts.sample_rate_hz)) as u64).min(self.facts.frames);
        let recording = self.facts.recording(Hash::of(blob::reader(self.file))?, Origin::File(self.file.name()));
        Ok(Excerpt { audio: Js(self.file.clone().into()), recording, span: sample(secs.start)..sample(secs.end) })
    }
}
