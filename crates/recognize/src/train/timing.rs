//! Learns from the clips how long their gestures last and how long they pause inside.

use handwave_recipe::{BACKGROUND, is_idle};
use handwave_signal::{
    Kind, SignalError,
    listen::Timing,
    quantile,
    segment::{Segmenter, SegmenterSettings},
};
use rayon::prelude::*;

use super::Example;
use crate::features::Spectrogram;

/// The closing pauses that are tried, as multiples of the usual one.
const PAUSES: [f32; 6] = [0.8, 1.0, 1.3, 1.6, 2.0, 2.5];
/// This share of the gestures must stay in one piece, and fit the span.
const MOST: f32 = 0.95;

/// The timing for a stream, and the span that a network should look at.
pub(super) fn learn(kind: Kind, examples: &[&Example]) -> Result<(Timing, f32), SignalError> {
    if kind == Kind::Handwriting {
        return Ok((Timing::usual(kind), 0.0));
    }
    let usual = Timing::usual(kind).segmenter;
    let measure = |example: &&Example| {
        let spectrogram = Spectrogram::usual(&example.clip)?;
        let found = PAUSES.map(|factor| {
            main_segment(&spectrogram, SegmenterSettings { pause_secs: usual.pause_secs * factor, ..usual })
        });
        let whole = found[PAUSES.len() - 1].1;
        let needed = found.iter().position(|(_, salience)| *salience >= 0.85 * whole).unwrap_or(0);
        Ok((whole > 0.0).then_some((usual.pause_secs * PAUSES[needed], found[needed].0)))
    };
    let gestures = examples.par_iter().filter(|example| example.label != BACKGROUND && !is_idle(&example.label));
    let measured: Vec<Option<(f32, f32)>> = gestures.map(measure).collect::<Result<_, SignalError>>()?;
    let (mut pauses, mut lengths): (Vec<f32>, Vec<f32>) = measured.into_iter().flatten().unzip();

    let (margin_secs, shortest_secs) = if kind == Kind::Sonar { (0.2, 0.8) } else { (0.05, 0.24) };
    let span_secs = (quantile(&mut lengths, MOST) + margin_secs).clamp(shortest_secs, 6.0);
    let pause_secs = quantile(&mut pauses, MOST).max(usual.pause_secs * PAUSES[0]);
    Ok((
        Timing { segmenter: SegmenterSettings { pause_secs, ..usual }, longest_secs: 2.0 * span_secs + 0.5 },
        span_secs,
    ))
}

/// The seconds and the summed salience of the segment that has the most.
fn main_segment(spectrogram: &Spectrogram, settings: SegmenterSettings) -> (f32, f32) {
    let mut segmenter = Segmenter::new(settings, spectrogram.frame_rate_hz);
    let mut segments: Vec<_> =
        spectrogram.activity_db.iter().filter_map(|&activity| segmenter.step(activity)).collect();
    segments.extend(segmenter.close());
    let measured = segments.into_iter().map(|frames| {
        let salience = &spectrogram.salience[frames.start as usize..frames.end as usize];
        (salience.len() as f32 / spectrogram.frame_rate_hz as f32, salience.iter().sum::<f32>())
    });
    measured.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
