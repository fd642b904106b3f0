use std::path::PathBuf;

use anyhow::Context;
use handwave_recipe::{Detection, USUAL_SENSITIVITY};
use handwave_recognize::{Device, Runner};
use handwave_signal::listen::{Heard, Listener, Segment};

use serde_json::json;

use super::{inspect, predict};
use crate::{
    data, models,
    output::{Output, progress},
};

/// List the gestures in a long recording, as the Live page would
#[derive(clap::Args)]
#[command(after_help = "Example:\n  handwave detect digits sitting.wav")]
pub struct Detect {
    #[arg(help = models::HELP)]
    model: PathBuf,
    /// A recording of any length
    file: PathBuf,
    /// From 0, which reports only strong and clear gestures, to 1, which reports faint and doubtful ones too
    #[arg(long, default_value_t = USUAL_SENSITIVITY, value_parser = share)]
    sensitivity: f32,
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}

impl Detect {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let runner = models::load(&self.model)?.on(&Device::flex());
        self.detect(&runner, output).with_context(|| self.file.display().to_string())
    }

    fn detect(&self, runner: &Runner, output: &Output) -> anyhow::Result<()> {
        let (header, facts) = (runner.header(), inspect::facts(&self.file)?);
        facts.check(header.kind())?;
        facts.cut_short().inspect(|remark| output.note(format_args!("{}: {remark}", self.file.display())));
        let bar = progress("Listening", facts.frames as usize);
        let answer = |segment: Segment| {
            let prediction = runner.predict(&segment.clip)?;
            if let Some(detection) = prediction.detection(header, self.sensitivity, segment.secs) {
                let Detection { start, end, label, confidence } = &detection;
                let text = format!("{start:8.2} {end:8.2}  {label} ({:.0}%)", 100.0 * confidence);
                let members = predict::members(header, &prediction);
                let json = json!({ "start": start, "end": end, "label": label, "confidence": confidence, "reported": segment.heard_secs, "members": members });
                bar.suspend(|| output.result(json, text));
            }
            anyhow::Ok(())
        };

        let mut listener =
            Listener::new(header.at_sensitivity(self.sensitivity).0, facts.sample_rate_hz, facts.carrier_hz)?;
        let (mut audio, mut segments) = (data::open_audio(&self.file)?, Vec::new());
        while let Some(block) = audio.next_block()? {
            listener.push(&block[facts.channel], |heard| {
                if let Heard::Segment(segment) = heard {
                    segments.push(segment);
                }
            });
            bar.inc(block[0].len() as u64);
            segments.drain(..).try_for_each(answer)?;
        }
        listener.finish().map_or(Ok(()), answer)
    }
}
