//! Turns frames into columns of pixels and points of traces.

use std::{f32::consts::TAU, sync::LazyLock};

use handwave_signal::{
    SignalError,
    clip::Clip,
    extremes,
    listen::Heard,
    mel::{Mel, MelFrame, MelSettings},
    power_to_db,
    sonar::{CENTRE_BIN, Sonar, SonarFrame, SonarSettings},
};
use serde::{Deserialize, Serialize};

/// The sonar picture shows this many bins either side of the carrier: ±400 Hz.
pub const SONAR_REACH: usize = 34;
/// From black to white, over the noise.
const SONAR_RANGE_DB: f32 = 42.0;
const MEL_RANGE_DB: f32 = 64.0;

type Palette = LazyLock<[[u8; 3]; 256]>;
/// Perceptually even.
static MAGNITUDE: Palette = LazyLock::new(|| palette(colorous::MAGMA));
/// Cyclic, as phase is.
static PHASE: Palette = LazyLock::new(|| palette(colorous::RAINBOW));

fn palette(gradient: colorous::Gradient) -> [[u8; 3]; 256] {
    std::array::from_fn(|index| gradient.eval_rational(index, 256).as_array())
}

fn colour(palette: &Palette, share: f32, brightness: f32) -> [u8; 4] {
    let [red, green, blue] = palette[(share * 255.0) as u8 as usize].map(|part| (f32::from(part) * brightness) as u8);
    [red, green, blue, 255]
}

/// What the traces show of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The waveform's extremes: the echo against the carrier for sonar, and the audio itself for scratch input.
    pub wave: [f32; 2],
    pub speed_mps: f32,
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
        let black_db = power_to_db(frame.noise.max(5e-7 * frame.carrier_power).max(1e-16)) - 1.0;
        for bin in frame.spectrum[CENTRE_BIN - SONAR_REACH..=CENTRE_BIN + SONAR_REACH].iter().rev() {
            let level = (power_to_db(bin.norm_sqr()) - black_db) / SONAR_RANGE_DB;
            self.magnitude.extend(colour(&MAGNITUDE, level, 1.0));
            // The phase of noise means nothing, so it fades out.
            self.phase.extend(colour(&PHASE, bin.arg() / TAU + 0.5, (3.0 * (level - 0.14)).clamp(0.0, 1.0)));
        }
        let wave = frame.wave.map(|value| value / frame.carrier_power.sqrt().max(1e-9));
        self.points.push(Point { wave, speed_mps: frame.speed_mps, approach_m: frame.approach_m });
    }

    fn mel(&mut self, frame: &MelFrame<'_>) {
        for (power, floor) in frame.power.iter().zip(frame.floor).rev() {
            self.magnitude.extend(colour(&MAGNITUDE, power_to_db(power / (floor + 1e-14)) / MEL_RANGE_DB, 1.0));
        }
        self.points.push(Point { wave: extremes(frame.samples.iter().copied()), ..Point::default() });
    }
}
