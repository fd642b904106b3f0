//! Handwriting as a fixed number of frames that depend on neither its size nor its sensor's rate.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::{
    Row,
    series::{gradient, mean_and_deviation, places, stretched},
};

const RATE_HZ: f32 = 100.0;
/// Smoothing, in samples at that rate.
const BLUR: f64 = 1.3;

/// The parts of a frame. The first [`WARPED`] decide how two outlines are aligned.
pub const PARTS: [std::ops::Range<usize>; 8] = [0..3, 3..6, 6..7, 7..8, 8..11, 11..14, 14..17, 17..18];
pub const WARPED: usize = 6;
pub const WARPED_WIDTH: usize = PARTS[WARPED].start;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub frames: usize,
    /// How far the frames' clock follows the length of the path instead of time, from 0 to 1.
    pub pacing: f32,
    /// Of place, direction, speed, speeding up, bending, and the hand's turning.
    pub weights: [f32; WARPED],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// After the warped parts come velocity, and the logarithm of the speed in sizes a second.
    pub frames: Vec<[f32; 18]>,
    /// Logarithms of the whole's duration, length in sizes, change of velocity, and tremor.
    pub totals: [f32; 4],
}

/// Repeats its ends.
fn blurred(values: &[DVec3], deviation: f64) -> Vec<DVec3> {
    let reach = (3.0 * deviation).ceil() as isize;
    let weights: Vec<f64> = (-reach..=reach).map(|step| (-0.5 * (step as f64 / deviation).powi(2)).exp()).collect();
    let (sum, last) = (weights.iter().sum::<f64>(), values.len() as isize - 1);
    let around = |at: isize| {
        (at - reach..).zip(&weights).map(|(at, weight)| values[at.clamp(0, last) as usize] * *weight).sum::<DVec3>()
            / sum
    };
    (0..=last).map(around).collect()
}

fn root_mean_square(values: &[DVec3]) -> f64 {
    (values.iter().map(|it| it.length_squared()).sum::<f64>() / values.len() as f64).sqrt()
}

fn scaled(values: Vec<DVec3>) -> Vec<DVec3> {
    let size = root_mean_square(&values) + 1e-9;
    values.into_iter().map(|it| it / size).collect()
}

fn centred(values: Vec<DVec3>) -> Vec<DVec3> {
    let mean = values.iter().sum::<DVec3>() / values.len() as f64;
    values.into_iter().map(|it| it - mean).collect()
}

impl Outline {
    pub fn of(rows: &[Row], secs: f32, settings: &Settings) -> Self {
        let len = ((secs * RATE_HZ).round() as usize + 1).max(3);
        let evenly = |first: usize| {
            let at = |row: usize| glam::Vec3::from_slice(&rows[row][first..]).as_dvec3();
            stretched(rows.len(), len).map(|(row, share)| at(row).lerp(at(row + 1), share)).collect::<Vec<_>>()
        };
        // In units of its own size from here on.
        let rough = scaled(centred(evenly(0)));
        let position = blurred(&rough, BLUR);
        let velocity = gradient(&position);
        let (acceleration, speeds): (_, Vec<f64>) =
            (gradient(&velocity), velocity.iter().map(|it| it.length()).collect());
        let usual = mean_and_deviation(speeds.iter().copied()).0 + 1e-12;
        let direction: Vec<DVec3> =
            velocity.iter().zip(&speeds).map(|(it, speed)| *it / (speed + 0.1 * usual)).collect();

        let pacing = f64::from(settings.pacing);
        let tick = |now: &mut f64, speed: &f64| {
            let step = 1.001 - pacing + pacing * speed / usual;
            *now += step;
            Some(*now - step / 2.0)
        };
        let (clock, last): (Vec<f64>, _) = (speeds.iter().scan(0.0, tick).collect(), (settings.frames - 1) as f64);
        let wanted = (0..settings.frames).map(|frame| clock[0] + (clock[len - 1] - clock[0]) * frame as f64 / last);
        let places: Vec<(usize, f64)> = places(&clock, wanted).collect();
        let framed = |values: &[DVec3]| {
            let values = blurred(values, 0.5 * len as f64 / settings.frames as f64);
            places.iter().map(|&(at, share)| values[at].lerp(values[at + 1], share)).collect::<Vec<_>>()
        };
        let single =
            |values: &mut dyn Iterator<Item = f64>| framed(&values.map(|it| DVec3::X * it).collect::<Vec<_>>());

        let place = centred(framed(&position));
        let size = root_mean_square(&place) + 1e-9;
        let parts = [
            scaled(place),
            framed(&direction),
            scaled(centred(single(&mut speeds.iter().map(|speed| (speed / usual).sqrt())))),
            scaled(single(&mut gradient(&speeds).into_iter())),
            scaled(framed(
                &direction.iter().zip(&acceleration).map(|(way, change)| way.cross(*change)).collect::<Vec<_>>(),
            )),
            scaled(framed(&evenly(12))),
            scaled(framed(&velocity)),
            single(&mut speeds.iter().map(|speed| (speed / size + 0.01).ln())),
        ];
        let mut frames = vec![[0.0; 18]; settings.frames];
        for (part, (columns, values)) in PARTS.iter().zip(parts).enumerate() {
            let weight = settings.weights.get(part).unwrap_or(&1.0);
            for (frame, value) in frames.iter_mut().zip(values) {
                frame[columns.clone()].copy_from_slice(&(value.as_vec3() * *weight).to_array()[..columns.len()]);
            }
        }
        let mean_length = |values: &mut dyn Iterator<Item = DVec3>| {
            values.map(DVec3::length).sum::<f64>() / len as f64 / usual + 1e-3
        };
        let tremor = mean_length(&mut rough.iter().zip(&position).map(|(rough, smooth)| *rough - *smooth));
        let totals = [len as f64, usual * len as f64 / size, mean_length(&mut acceleration.into_iter()), tremor];
        Self { frames, totals: totals.map(|total| total.ln() as f32) }
    }

    /// The parts that are warped, as the mean of every so many frames.
    pub fn warped(&self, pool: usize) -> Vec<f32> {
        let mean = |frames: &[[f32; 18]]| -> [f32; WARPED_WIDTH] {
            std::array::from_fn(|column| frames.iter().map(|frame| frame[column]).sum::<f32>() / frames.len() as f32)
        };
        self.frames.chunks(pool).flat_map(mean).collect()
    }
}
