//! Where the ticks of the live pictures go.

use handwave_signal::{
    hz_per_mps,
    mel::{MelSettings, hz_to_mel},
    sonar::BIN_HZ,
};

use crate::colours::SONAR_REACH;

#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// From 0 at the top or left to 1 at the bottom or right.
    pub at: f32,
    pub text: String,
}

/// The shift at the upper edge of a sonar picture.
const TOP_HZ: f32 = (SONAR_REACH as f32 + 0.5) * BIN_HZ;

fn signed(value: i32, hz: f32, unit: &str) -> Tick {
    let text = match value {
        0 => format!("0 {unit}"),
        1.. => format!("+{value}"),
        _ => format!("−{}", -value),
    };
    Tick { at: 0.5 - hz / TOP_HZ / 2.0, text }
}

/// For a picture that is magnified so many times.
pub fn shift_ticks(zoom: i32) -> Vec<Tick> {
    let step = [150, 100, 50, 50, 25][zoom.clamp(1, 5) as usize - 1];
    (-375 / step..=375 / step).map(|number| signed(number * step, (number * step) as f32, "Hz")).collect()
}

pub fn speed_ticks(carrier_hz: f64) -> Vec<Tick> {
    let ticks = (-3..=3).map(|mps| signed(mps, mps as f32 * hz_per_mps(carrier_hz), "m/s"));
    ticks.filter(|tick| (0.04..0.96).contains(&tick.at)).collect()
}

pub fn mel_ticks() -> Vec<Tick> {
    let settings = MelSettings::default();
    let (low, high) = (hz_to_mel(settings.low_hz), hz_to_mel(settings.high_hz));
    let tick = |hz: u16| {
        let band = (hz_to_mel(hz.into()) - low) / (high - low) * (settings.bands + 1) as f32 - 0.5;
        let text = if hz < 1000 { format!("{hz} Hz") } else { format!("{} kHz", hz / 1000) };
        Tick { at: 1.0 - band / settings.bands as f32, text }
    };
    [200, 500, 1000, 2000, 4000, 8000, 12_000].map(tick).into()
}

/// One for each second before now.
pub fn time_ticks(secs: u32) -> Vec<Tick> {
    let text = |ago| if ago == 0 { "now".into() } else { format!("−{ago} s") };
    (0..secs).map(|ago| Tick { at: 1.0 - ago as f32 / secs as f32, text: text(ago) }).collect()
}
