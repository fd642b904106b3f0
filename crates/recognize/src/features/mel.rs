//! Taps and scratches in Mel bands.

use handwave_signal::{
    SignalError,
    lanes::dot,
    mel::{FRAME_RATE_HZ, Mel, MelSettings},
};

use super::bands::{Spectrogram, steady_power};

pub(super) fn analyse(samples: &[f32], sample_rate_hz: u32, settings: MelSettings) -> Result<Spectrogram, SignalError> {
    let mut mel = Mel::new(settings, sample_rate_hz)?;
    let frames = samples.len() / (sample_rate_hz / FRAME_RATE_HZ) as usize;
    let mut out = Spectrogram::empty(FRAME_RATE_HZ, settings.window_secs, settings.bands, frames);
    // The power in each band and not its density, or the few low bands would outweigh all the rest.
    let widths_hz: Vec<f32> = settings.edges_hz().windows(3).map(|edges| edges[2] - edges[0]).collect();
    mel.push(samples, |frame| {
        out.power.extend(frame.power.iter().zip(&widths_hz).map(|(power, width)| power * width));
        out.activity_db.push(frame.activity_db);
    });

    let steady = steady_power(&out.power, settings.bands, FRAME_RATE_HZ);
    for row in out.power.chunks_exact_mut(settings.bands) {
        row.iter_mut().zip(&steady).for_each(|(power, steady)| *power = (*power - 3.0 * steady).max(0.0));
        out.salience.push(row.iter().map(|power| power.sqrt()).sum::<f32>().powi(2));
    }
    out.noise = handwave_signal::quantile(&mut steady.clone(), 0.5);
    Ok(out)
}

impl Spectrogram {
    /// Just enough to [`focus`](Self::focus) on a sound: one band, of the changes between samples, where rumble is faint.
    pub(crate) fn envelope(samples: &[f32], sample_rate_hz: u32) -> Self {
        let start = |frame: usize| (frame as u64 * u64::from(sample_rate_hz) / u64::from(FRAME_RATE_HZ)) as usize;
        let frames =
            (samples.len().saturating_sub(1) as u64 * u64::from(FRAME_RATE_HZ) / u64::from(sample_rate_hz)) as usize;
        let (mut out, mut changes) = (Self::empty(FRAME_RATE_HZ, 1.0 / FRAME_RATE_HZ as f32, 1, frames), Vec::new());
        for frame in 0..frames {
            let samples = &samples[start(frame)..=start(frame + 1)];
            changes.clear();
            changes.extend(samples[1..].iter().zip(samples).map(|(now, before)| now - before));
            out.power.push(dot(&changes, &changes));
        }
        let steady = steady_power(&out.power, 1, FRAME_RATE_HZ)[0];
        out.salience = out.power.iter().map(|power| (power - 3.0 * steady).max(0.0)).collect();
        out
    }
}
