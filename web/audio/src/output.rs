//! What the speaker plays.

use std::f64::consts::TAU;

use handwave_signal::{
    check::{LOUDEST_DBFS, Tuning},
    db_to_amplitude,
    probe::Probe,
};
use wasm_bindgen::JsValue;
use web_sys::{AudioContext, GainNode};

/// A tone that starts or stops faster than this is heard as a click.
pub(crate) const FADE_SECS: f64 = 0.05;

/// A sound that fades out when it is dropped.
pub(crate) struct Sound {
    context: AudioContext,
    gain: GainNode,
}

impl Sound {
    pub fn probe(context: &AudioContext, probe: &Probe) -> Result<Self, JsValue> {
        Self::play(context, &probe.render(context.sample_rate() as u32), false)
    }

    /// One second in a loop: a whole number of cycles, and so purer than the browser's oscillator need be.
    pub fn tone(context: &AudioContext, tuning: &Tuning) -> Result<Self, JsValue> {
        let rate_hz = context.sample_rate() as u64;
        let amplitude = db_to_amplitude(tuning.level_dbfs.min(LOUDEST_DBFS));
        let sample = |n: u64| {
            amplitude * (TAU * (n * u64::from(tuning.carrier_hz) % rate_hz) as f64 / rate_hz as f64).sin() as f32
        };
        let mut channels = [(); 2].map(|()| vec![0.0; rate_hz as usize]);
        channels[tuning.speaker] = (0..rate_hz).map(sample).collect();
        Self::play(context, &channels, true)
    }

    fn play(context: &AudioContext, channels: &[Vec<f32>; 2], looped: bool) -> Result<Self, JsValue> {
        let buffer = context.create_buffer(2, channels[0].len() as u32, context.sample_rate())?;
        (0..).zip(channels).try_for_each(|(index, samples)| buffer.copy_to_channel(samples, index))?;
        let (source, gain) = (context.create_buffer_source()?, context.create_gain()?);
        source.set_buffer(Some(&buffer));
        source.set_loop(looped);
        source.connect_with_audio_node(&gain)?.connect_with_audio_node(&context.destination())?;

        // On a whole sample: between two, the browser interpolates, which takes 10 dB off a 19 kHz tone.
        let rate_hz = f64::from(context.sample_rate());
        let start = ((context.current_time() + 2.0 * FADE_SECS) * rate_hz).ceil() / rate_hz;
        if looped {
            gain.gain().set_value(0.0);
            gain.gain().set_target_at_time(1.0, start, FADE_SECS / 4.0)?;
        }
        source.start_with_when(start)?;
        Ok(Self { context: context.clone(), gain })
    }
}

impl Drop for Sound {
    fn drop(&mut self) {
        // If this fails, the context is closed and silent already.
        let gain = self.gain.gain();
        drop(gain.cancel_scheduled_values(self.context.current_time()));
        drop(gain.set_target_at_time(0.0, self.context.current_time(), FADE_SECS / 4.0));
    }
}
