//! The pictures and experiments that the lessons make of a pupil's gestures.

mod methods;
mod people;
mod spectra;

use std::error::Error;

use handwave_lessons::{Panel, Topic};
use handwave_recognize::Runner;
use handwave_signal::clip::Clip;
pub use people::{Simulated, simulated_class};

type Panels = Result<Vec<Panel>, Box<dyn Error>>;

/// `clips` are the latest gestures, the newest last, and `runner` is the model that heard them.
pub fn explain(topic: Topic, clips: &[Clip], runner: &Runner) -> Panels {
    match (topic, clips) {
        (Topic::Window, [.., Clip::Sonar { band, .. }]) => Ok(spectra::windows(band)),
        (Topic::Mel, [.., Clip::Scratch { samples, sample_rate_hz }]) => Ok(spectra::scales(samples, *sample_rate_hz)),
        (Topic::Network, [.., clip]) => methods::attention(runner, clip),
        (Topic::Warping, [.., first, second]) => methods::warping([first, second]),
        (Topic::Neighbour, _) => people::strangers(),
        _ => Ok(Vec::new()),
    }
}
