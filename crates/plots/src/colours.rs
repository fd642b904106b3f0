//! How frames become levels, and levels become colours.

use std::{f32::consts::TAU, sync::LazyLock};

use handwave_signal::{
    lanes,
    mel::MelFrame,
    power_to_db,
    sonar::{CENTRE_BIN, SonarFrame},
};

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

/// Each bin's level, which is 0 at the noise and 1 at white, and its phase in turns; from the top.
pub(crate) fn sonar_levels(frame: &SonarFrame) -> impl Iterator<Item = (f32, f32)> {
    let black_db = power_to_db(frame.noise.max(5e-7 * frame.carrier_power).max(1e-16)) - 1.0;
    let bins: &[_; 2 * SONAR_REACH + 1] =
        frame.spectrum[CENTRE_BIN - SONAR_REACH..].first_chunk().expect("it has them");
    let (mut levels, mut angles) = (bins.map(|bin| bin.norm_sqr()), [0.0; 2 * SONAR_REACH + 1]);
    lanes::powers_to_db(&mut levels);
    lanes::angles(bins, &mut angles);
    levels.into_iter().zip(angles).rev().map(move |(db, angle)| ((db - black_db) / SONAR_RANGE_DB, angle / TAU + 0.5))
}

pub(crate) fn mel_levels<'a>(frame: &MelFrame<'a>) -> impl Iterator<Item = f32> + use<'a> {
    frame.power.iter().zip(frame.floor).rev().map(|(power, floor)| power_to_db(power / (floor + 1e-14)) / MEL_RANGE_DB)
}

fn colour(palette: &Palette, share: f32, brightness: f32) -> [u8; 4] {
    let [red, green, blue] = palette[(share * 255.0) as u8 as usize].map(|part| (f32::from(part) * brightness) as u8);
    [red, green, blue, 255]
}

pub(crate) fn magnitude(level: f32) -> [u8; 4] {
    colour(&MAGNITUDE, level, 1.0)
}

/// The phase of noise means nothing, so it fades out.
pub(crate) fn phase(level: f32, turns: f32) -> [u8; 4] {
    colour(&PHASE, turns, (3.0 * (level - 0.14)).clamp(0.0, 1.0))
}
