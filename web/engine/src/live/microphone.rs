//! Listens to the worklet's blocks: first the sound check, then the hand.

use std::rc::Rc;

use handwave_audio::{Blocks, LOST_MARGIN_DB};
use handwave_signal::{CLIPPING_LEVEL, check::Tuning};
use handwave_study::Origin;
use handwave_wire::live::{News, Stream};
use web_sys::MessagePort;

use super::{Run, pipeline::Recorder};

/// The tone needs this long to reach the microphone, fade in and be locked on to.
const SETTLING_SECS: f64 = 1.0;
/// The tone counts as lost after this long unheard. Covering the microphone is shorter.
const LOST_SECS: f64 = 3.0;

pub async fn listen(
    run: &Rc<Run>,
    port: MessagePort,
    sample_rate_hz: u32,
    probe_key: Option<u32>,
    is_drawn: bool,
) -> Result<(), String> {
    let mut blocks = Blocks::new(port);
    let (channel, carrier_hz) = match probe_key {
        Some(key) => {
            let report = blocks.check(key, sample_rate_hz).await;
            run.tell(News::Checked(report.clone()));
            let Ok(Tuning { channel, carrier_hz, .. }) = report.verdict else { return Ok(()) };
            (channel, Some(carrier_hz.into()))
        }
        None => (blocks.live_channel(sample_rate_hz).await, None),
    };

    let mut recorder = Recorder::new(run, Stream { sample_rate_hz, carrier_hz, acts: Vec::new() }, Origin::Microphone)?;
    recorder.pipeline.deaf_until_secs = if carrier_hz.is_some() { SETTLING_SECS } else { 0.0 };
    recorder.pipeline.is_drawn = is_drawn;
    let (mut heard_at, mut clipped_at) = (0.0, f64::MIN);
    loop {
        let (channels, gap) = blocks.next().await;
        recorder.obey(drop)?;
        if gap {
            recorder.pipeline.restart()?;
            run.tell(News::Gap);
        }
        recorder.push(&channels[channel]);

        let now = recorder.pipeline.secs();
        if now > clipped_at + 1.0 && channels[channel].iter().any(|sample| sample.abs() >= CLIPPING_LEVEL) {
            clipped_at = now;
            run.tell(News::Clipped);
        }
        // Scratch input has no tone, and is only lost when the microphone gives nothing at all.
        let alive = || channels[channel].iter().any(|&sample| sample != 0.0);
        if recorder
            .pipeline
            .margin_db()
            .map_or_else(|| heard_at > 0.0 || alive(), |margin_db| margin_db > LOST_MARGIN_DB)
        {
            heard_at = now;
        } else if now > heard_at + LOST_SECS * if carrier_hz.is_some() { 1.0 } else { 3.0 } {
            run.tell(News::Lost);
            return Ok(());
        }
    }
}
