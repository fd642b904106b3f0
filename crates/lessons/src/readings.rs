//! Shift, speed and distance, read off a trace.

use std::fmt::Write;

use handwave_plots::columns::Point;
use handwave_signal::{hz_per_mps, sonar::FRAME_RATE_HZ};

/// What a stretch of the trace comes to. Toward the device is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub secs: f32,
    pub mean_shift_hz: f32,
    pub mean_speed_mps: f32,
    pub distance_m: f32,
    /// Of the echo's phase. Unlike the distance, they assume no speed of sound.
    pub turns: f32,
}

impl Reading {
    pub fn of(points: &[Point], carrier_hz: f64) -> Self {
        let secs = points.len() as f32 / FRAME_RATE_HZ as f32;
        let mean_speed_mps = points.iter().map(|point| point.speed_mps).sum::<f32>() / points.len().max(1) as f32;
        let mean_shift_hz = mean_speed_mps * hz_per_mps(carrier_hz);
        Self { secs, mean_shift_hz, mean_speed_mps, distance_m: mean_speed_mps * secs, turns: mean_shift_hz * secs }
    }
}

/// From the turns that a known distance gave; `None` if there were too few to tell.
pub fn speed_of_sound_mps(turns: f32, distance_m: f32, carrier_hz: f64) -> Option<f32> {
    (turns.abs() >= 2.0 && distance_m > 0.0).then(|| 2.0 * carrier_hz as f32 * distance_m / turns.abs())
}

/// One row for each point, with time and distance counted from the first.
pub fn csv(points: &[Point], carrier_hz: f64) -> String {
    let mut text = "time_s,shift_hz,speed_m_per_s,distance_mm,phase_turns\n".to_owned();
    let (hz_per_mps, start_m) = (hz_per_mps(carrier_hz), points.first().map_or(0.0, |point| point.approach_m));
    for (frame, Point { speed_mps, approach_m, .. }) in points.iter().enumerate() {
        let (secs, metres) = (frame as f32 / FRAME_RATE_HZ as f32, approach_m - start_m);
        let (hz, mm, turns) = (speed_mps * hz_per_mps, 1000.0 * metres, metres * hz_per_mps);
        writeln!(text, "{secs:.2},{hz:.1},{speed_mps:.3},{mm:.1},{turns:.2}").expect("a string takes any text");
    }
    text
}
