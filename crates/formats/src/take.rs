//! What is stored of sound that was just heard.

use handwave_signal::{
    CLIPPING_LEVEL, Kind,
    clip::{ClipError, check_fit},
    keep::only_sonar,
};
use handwave_study::{Hash, Origin, Recording};

use crate::{Depth, write_wav};

/// A WAV file and its facts. Of sonar it holds only the band around the carrier, so that no talk is kept.
pub fn keep(
    heard: &[f32],
    sample_rate_hz: u32,
    carrier_hz: Option<f64>,
    origin: Origin,
) -> Result<(Recording, Vec<u8>), ClipError> {
    let peak = handwave_signal::lanes::peak(heard);
    let samples =
        carrier_hz.map_or_else(|| Ok(heard.to_vec()), |carrier_hz| only_sonar(heard, sample_rate_hz, carrier_hz))?;
    // A microphone that gives anything at all has recorded the silence that a prompt may ask for.
    check_fit(Kind::of(carrier_hz), sample_rate_hz, samples.len() as u64, f32::from(peak > 0.0), carrier_hz)?;
    let (bytes, frames) = (write_wav(&samples, sample_rate_hz, Depth::Float32), samples.len() as u64);
    let (hash, clipped) = (Hash::of_bytes(&bytes), peak >= CLIPPING_LEVEL);
    Ok((Recording { hash, origin, sample_rate_hz, frames, channel: 0, carrier_hz, clipped }, bytes))
}
