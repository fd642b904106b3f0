//! Handwriting as a small picture.

use handwave_motion::{Row, facing};
use handwave_signal::extremes;

/// The shape that the picture is shown in, whatever its pixels.
const ASPECT: f32 = 1.6;
/// One letter or shape is never this many times as long as it is high.
const OVERWRITTEN: f32 = 8.0;

/// The path as its writer sees it, in levels that rise with time. They go column by column, each from the top.
pub fn levels(rows: &[Row], width: usize, height: usize) -> Vec<f32> {
    let face = facing(rows);
    let mut points: Vec<[f32; 3]> = rows.iter().map(|row| face(row)).collect();
    let bounds = |points: &[[f32; 3]]| [0, 1].map(|axis| extremes(points.iter().map(|point| point[axis])));
    let [wide, high] = bounds(&points).map(|[least, most]| most - least);
    let len: f32 = points.windows(2).map(|pair| (pair[1][0] - pair[0][0]).hypot(pair[1][1] - pair[0][1])).sum();
    // In the air, people write each letter over the last. Those are drawn apart, so that they can be read.
    if wide < ASPECT * high && len > OVERWRITTEN * high {
        let step = 0.2 * len / points.len() as f32;
        points.iter_mut().enumerate().for_each(|(row, point)| point[0] += step * row as f32);
    }
    let [[left, right], [bottom, top]] = bounds(&points);
    let scale = 0.8 / ((right - left) / ASPECT).max(top - bottom).max(1e-9);
    let pixel = |[x, y, _]: [f32; 3]| {
        [
            (0.5 + scale * (x - (left + right) / 2.0) / ASPECT) * width as f32,
            (0.5 - scale * (y - (bottom + top) / 2.0)) * height as f32,
        ]
    };
    let (mut levels, reach) =
        (vec![0.0_f32; width * height], [width as f32 / ASPECT, height as f32].map(|size| (size / 45.0).max(1.0)));
    for (step, pair) in points.windows(2).enumerate() {
        let (from, to, level) = (pixel(pair[0]), pixel(pair[1]), 0.5 + 0.5 * step as f32 / points.len() as f32);
        let dots = (2.0 * (to[0] - from[0]).abs().max((to[1] - from[1]).abs())) as usize + 1;
        for share in (0..dots).map(|dot| dot as f32 / dots as f32) {
            let [x, y] = [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]));
            for column in (x - reach[0]) as usize..((x + reach[0]) as usize + 1).min(width) {
                for row in (y - reach[1]) as usize..((y + reach[1]) as usize + 1).min(height) {
                    let off = ((column as f32 + 0.5 - x) / reach[0]).hypot((row as f32 + 0.5 - y) / reach[1]);
                    levels[column * height + row] =
                        levels[column * height + row].max(level * (2.0 - 2.0 * off).min(1.0));
                }
            }
        }
    }
    levels
}
