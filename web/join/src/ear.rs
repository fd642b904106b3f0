//! An open microphone, and what it is tuned to.

use handwave_audio::{Blocks, Microphone};
use handwave_signal::{
    Kind,
    check::Tuning,
    listen::{Listener, Timing},
};
use handwave_ui::trouble::Trouble;

use crate::recorder::other;

/// It is closed when this is dropped.
pub struct Ear {
    pub microphone: Microphone,
    pub blocks: Blocks,
    pub listener: Listener,
    pub channel: usize,
    pub carrier_hz: Option<f64>,
    /// The tones that it could play, the best first.
    pub tunings: Vec<Tuning>,
}

impl Ear {
    pub fn listener(rate_hz: u32, carrier_hz: Option<f64>) -> Result<Listener, Trouble> {
        Listener::new(Timing::usual(Kind::of(carrier_hz)), rate_hz, carrier_hz).map_err(other)
    }

    pub fn sound(&mut self, tuning: Tuning) -> Result<(), Trouble> {
        (self.channel, self.carrier_hz) = (tuning.channel, Some(tuning.carrier_hz.into()));
        self.listener = Self::listener(self.microphone.sample_rate_hz(), self.carrier_hz)?;
        Ok(self.microphone.play_tone(&tuning)?)
    }
}
