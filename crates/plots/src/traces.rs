//! Speed, distance and the waveform, on the time axis of a [`Scroll`].

use handwave_signal::extremes;
use plotters::{coord::Shift, prelude::*};

use crate::scroll::Scroll;

pub const SPEED: RGBColor = RGBColor(255, 176, 92);
pub const DISTANCE: RGBColor = RGBColor(104, 211, 255);
const WAVE: RGBColor = RGBColor(196, 181, 253);
const ZERO: RGBColor = RGBColor(52, 48, 74);

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// Draws a line through values from -1 to 1, the last of them at the right edge.
fn line<B: DrawingBackend>(
    area: &DrawingArea<B, Shift>,
    columns: usize,
    values: &[f32],
    style: ShapeStyle,
) -> Drawn<B> {
    let (width, height) = area.dim_in_pixel();
    let point = |(index, value): (usize, &f32)| {
        let x = (columns - values.len() + index) as f32 / (columns - 1).max(1) as f32;
        ((x * width as f32) as i32, ((0.5 - 0.45 * value) * height as f32).round() as i32)
    };
    area.draw(&PathElement::new(values.iter().enumerate().map(point).collect::<Vec<_>>(), style))
}

/// Speed around the middle line, and distance scaled to what it covers. Up is toward the device.
pub fn motion<B: DrawingBackend>(area: &DrawingArea<B, Shift>, scroll: &Scroll, stroke_px: u32) -> Drawn<B> {
    let (columns, points) = (scroll.magnitude.width, &scroll.points);
    line(area, 2, &[0.0; 2], ZERO.stroke_width(1))?;
    let [furthest, nearest] = extremes(points.iter().map(|point| point.approach_m));
    let (middle, reach) = ((furthest + nearest) / 2.0, ((nearest - furthest) / 2.0).max(0.05));
    let distances: Vec<f32> = points.iter().map(|point| (point.approach_m - middle) / reach).collect();
    line(area, columns, &distances, DISTANCE.stroke_width(stroke_px))?;
    let fastest = points.iter().fold(0.5, |most, point| point.speed_mps.abs().max(most));
    let speeds: Vec<f32> = points.iter().map(|point| point.speed_mps / fastest).collect();
    line(area, columns, &speeds, SPEED.stroke_width(stroke_px))
}

/// The waveform, scaled to its own peak unless that is only noise.
pub fn wave<B: DrawingBackend>(area: &DrawingArea<B, Shift>, scroll: &Scroll, stroke_px: u32) -> Drawn<B> {
    let values = || scroll.points.iter().flat_map(|point| point.wave);
    let peak = values().fold(0.06, |most, value| value.abs().max(most));
    line(area, 2, &[0.0; 2], ZERO.stroke_width(1))?;
    line(
        area,
        2 * scroll.magnitude.width,
        &values().map(|value| value / peak).collect::<Vec<_>>(),
        WAVE.stroke_width(stroke_px.div_ceil(2)),
    )
}

/// The colour of each network's loss.
pub const LOSSES: [RGBColor; 2] = [SPEED, DISTANCE];

/// Each network's loss over the share of training that is done, from 0 at the bottom to the highest at the top.
pub fn losses<B: DrawingBackend>(
    area: &DrawingArea<B, Shift>,
    history: &[(f32, Vec<f32>)],
    stroke_px: u32,
) -> Drawn<B> {
    let (width, height) = area.dim_in_pixel();
    let highest = history.iter().flat_map(|(_, losses)| losses).fold(1e-6, |most, loss| loss.max(most));
    for (member, colour) in LOSSES.iter().enumerate() {
        let point = |(done, losses): &(f32, Vec<f32>)| {
            Some(((done * width as f32) as i32, ((0.97 - 0.9 * losses.get(member)? / highest) * height as f32) as i32))
        };
        area.draw(&PathElement::new(
            history.iter().filter_map(point).collect::<Vec<_>>(),
            colour.stroke_width(stroke_px),
        ))?;
    }
    Ok(())
}
