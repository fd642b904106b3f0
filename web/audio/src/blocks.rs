//! The worklet's blocks.

use futures::{FutureExt, StreamExt, channel::mpsc};
use gloo::events::EventListener;
use handwave_signal::{
    check::{LISTEN_SECS, Report, assess},
    probe::Probe,
};
use js_sys::{Array, Float32Array};
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, MessagePort};

/// Under this margin, the tone is no longer heard.
pub const LOST_MARGIN_DB: f32 = 15.0;

/// What the port of an open microphone gives, in a worker or in a page.
pub struct Blocks {
    blocks: mpsc::UnboundedReceiver<Array>,
    /// Where the next block should start.
    expected: Option<f64>,
    port: MessagePort,
    _listener: EventListener,
}

impl Blocks {
    pub fn new(port: MessagePort) -> Self {
        let (sender, blocks) = mpsc::unbounded();
        let listener = EventListener::new(&port, "message", move |event| {
            drop(sender.unbounded_send(event.unchecked_ref::<MessageEvent>().data().unchecked_into()));
        });
        port.start();
        Self { blocks, expected: None, port, _listener: listener }
    }

    /// Both channels, and whether audio is missing before them.
    pub async fn next(&mut self) -> ([Vec<f32>; 2], bool) {
        let block = self.blocks.next().await.expect("the listener holds the sender");
        let position = block.get(0).as_f64().unwrap_or_default();
        let channels = [1, 2].map(|index| block.get(index).unchecked_into::<Float32Array>().to_vec());
        // Chromium's clock sometimes stands still for a block and then catches up, which is no gap.
        let expected = self.expected.unwrap_or(position);
        self.expected = Some(position.max(expected) + channels[0].len() as f64);
        (channels, position > expected)
    }

    /// Drops the blocks that are waiting, so that the next is of the present.
    pub fn skip(&mut self) {
        while self.blocks.next().now_or_never().is_some() {}
        self.expected = None;
    }

    /// Listens while the probe with this key plays.
    pub async fn check(&mut self, probe_key: u32, sample_rate_hz: u32) -> Report {
        assess(&Probe::new(probe_key), &self.gather(LISTEN_SECS, sample_rate_hz).await, sample_rate_hz)
    }

    /// The channel for taps. Some interfaces have their only microphone on the second.
    pub async fn live_channel(&mut self, sample_rate_hz: u32) -> usize {
        let [first, second] =
            self.gather(0.3, sample_rate_hz).await.map(|samples| samples.iter().map(|it| it * it).sum::<f32>());
        usize::from(second > 10.0 * first)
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
