//! Turns frames into columns of pixels and points of traces.

use handwave_signal::{
    SignalError,
    clip::Clip,
    extremes,
    listen::Heard,
    mel::{Mel, MelFrame, MelSettings},
    sonar::{Sonar, SonarFrame, SonarSettings},
};
use serde::{Deserialize, Serialize};

use crate::{colours, writing};

/// What the traces show of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The waveform's extremes: the echo against the carrier for sonar, and the audio itself for scratch input.
    pub wave: [f32; 2],
    pub speed_mps: f32,
    pub quick_mps: f32,
    pub approach_m: f32,
}

/// Some frames as pictures. Pixels are RGBA, column by column, each from the top.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    #[serde(with = "serde_bytes")]
    pub magnitude: Vec<u8>,
    /// Empty for scratch input.
    #[serde(with = "serde_bytes")]
    pub phase: Vec<u8>,
    /// One for each column.
    pub points: Vec<Point>,
}

impl Columns {
    /// The picture of a whole clip.
    pub fn of(clip: &Clip) -> Result<Self, SignalError> {
        let mut columns = Self::default();
        match clip {
            Clip::Sonar { band, carrier_hz } => {
                let mut sonar = Sonar::new(SonarSettings::default(), *carrier_hz)?;
                band.iter().for_each(|&sample| sonar.step(sample, |frame| columns.sonar(frame)));
            }
            Clip::Scratch { samples, sample_rate_hz } => {
                Mel::new(MelSettings::default(), *sample_rate_hz)?.push(samples, |frame| columns.mel(frame))
            }
            Clip::Handwriting { rows, .. } => {
                columns.magnitude = writing::levels(rows, 160, 50).into_iter().flat_map(colours::magnitude).collect();
                columns.points = vec![Point::default(); 160];
            }
        }
        Ok(columns)
    }

    /// Adds a column if this is a frame.
    pub fn paint(&mut self, heard: &Heard<'_>) {
        match heard {
            Heard::Sonar(frame) => self.sonar(frame),
            Heard::Mel(frame) => self.mel(frame),
            Heard::Glimpse(_) | Heard::Segment(_) => {}
        }
    }

    /// The pixels in one column.
    pub fn height(&self) -> usize {
        self.magnitude.len() / 4 / self.points.len().max(1)
    }

    fn sonar(&mut self, frame: &SonarFrame) {
        for (level, turns) in colours::sonar_levels(frame) {
            self.magnitude.extend(colours::magnitude(level));
            self.phase.extend(colours::phase(level, turns));
        }
        let wave = frame.wave.map(|value| value / frame.carrier_power.sqrt().max(1e-9));
        self.points.push(Point {
            wave,
            speed_mps: frame.speed_mps,
            quick_mps: frame.quick_mps,
            approach_m: frame.approach_m,
        });
    }

    fn mel(&mut self, frame: &MelFrame<'_>) {
        self.magnitude.extend(colours::mel_levels(frame).flat_map(colours::magnitude));
        self.points.push(Point { wave: extremes(frame.samples.iter().copied()), ..Point::default() });
    }
}
