//! Listens to the worklet's blocks: first the sound check, then the hand.

use std::rc::Rc;

use futures::{StreamExt, channel::mpsc};
use gloo::events::EventListener;
use handwave_signal::{
    CLIPPING_LEVEL,
    check::{LISTEN_SECS, Tuning, assess},
    probe::Probe,
};
use handwave_study::Origin;
use handwave_wire::live::{News, Stream};
use js_sys::{Array, Float32Array};
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, MessagePort};

use super::{Run, pipeline::Recorder};

/// The tone needs this long to reach the microphone, fade in and be locked on to.
const SETTLING_SECS: f64 = 1.0;
/// The tone counts as lost after this long under this margin. Covering the microphone is shorter.
const LOST_SECS: f64 = 3.0;
const LOST_MARGIN_DB: f32 = 15.0;

struct Blocks {
    blocks: mpsc::UnboundedReceiver<Array>,
    /// Where the next block should start.
    expected: Option<f64>,
    port: MessagePort,
    _listener: EventListener,
}

impl Blocks {
    fn new(port: MessagePort) -> Self {
        let (sender, blocks) = mpsc::unbounded();
        let listener = EventListener::new(&port, "message", move |event| {
            drop(sender.unbounded_send(event.unchecked_ref::<MessageEvent>().data().unchecked_into()));
        });
        port.start();
        Self { blocks, expected: None, port, _listener: listener }
    }

    /// Both channels, and whether audio is missing before them.
    async fn next(&mut self) -> ([Vec<f32>; 2], bool) {
        let block = self.blocks.next().await.expect("the listener holds the sender");
        let position = block.get(0).as_f64().unwrap_or_default();
        let channels = [1, 2].map(|index| block.get(index).unchecked_into::<Float32Array>().to_vec());
        // Chromium's clock sometimes stands still for a block and then catches up, which is no gap.
        let expected = self.expected.unwrap_or(position);
        self.expected = Some(position.max(expected) + channels[0].len() as f64);
        (channels, position > expected)
    }

    async fn gather(&mut self, secs: f64, sample_rate_hz: u32) -> [Vec<f32>; 2] {
        let mut heard = [Vec::new(), Vec::new()];
        while (heard[0].len() as f64) < secs * f64::from(sample_rate_hz) {
            heard.iter_mut().zip(self.next().await.0).for_each(|(heard, block)| heard.extend(block));
        }
        heard
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        self.port.close();
    }
}

pub async fn listen(
    run: &Rc<Run>,
    port: MessagePort,
    sample_rate_hz: u32,
    probe_key: Option<u32>,
) -> Result<(), String> {
    let mut blocks = Blocks::new(port);
    let (channel, carrier_hz) = match probe_key {
        Some(key) => {
            let report = assess(&Probe::new(key), &blocks.gather(LISTEN_SECS, sample_rate_hz).await, sample_rate_hz);
            run.tell(News::Checked(report.clone()));
            let Ok(Tuning { channel, carrier_hz, .. }) = report.verdict else { return Ok(()) };
            (channel, Some(carrier_hz.into()))
        }
        None => {
            // Some interfaces have their only microphone on the second channel.
            let [first, second] = blocks
                .gather(0.3, sample_rate_hz)
                .await
                .map(|samples| samples.iter().map(|sample| sample * sample).sum::<f32>());
            (usize::from(second > 10.0 * first), None)
        }
    };

    let mut recorder = Recorder::new(run, Stream { sample_rate_hz, carrier_hz, acts: Vec::new() }, Origin::Microphone)?;
    recorder.pipeline.deaf_until_secs = if carrier_hz.is_some() { SETTLING_SECS } else { 0.0 };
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
