//! Dynamic speed warping (Wang, Sun, Zhao, Wang and Gu, 2020).
//!
//! A slower gesture lasts longer *and* has smaller shifts. Scaling a frame by `a <= 1` reads its
//! spectrum at `a` times each frequency, and makes it last `a` of a frame. One side is scaled at each
//! step, and a debt keeps count of the time by which the two sides have drifted apart.

use handwave_signal::fir::dot;

use crate::Alignment;

/// A path past a limit is only chosen where no other exists, and then pays this for each frame of excess.
/// With hard limits the greedy search finds no path at all for many real pairs.
const EXCESS_COST: f32 = 0.2;
const EXCESS_AVERSION: f32 = 1e3;

/// Doppler frames with the carrier in their middle, at every scale and of unit length.
#[derive(Clone, Debug)]
pub struct Scaled {
    width: usize,
    scales: Vec<f32>,
    /// By frame, then each scale and lastly the frame as it is, then bin.
    values: Vec<f32>,
}

impl Scaled {
    pub fn new(frames: &[f32], width: usize, scales: &[f32]) -> Self {
        let (middle, padded) = ((width - 1) as f32 / 2.0, width.next_multiple_of(16));
        let mut values = Vec::new();
        for frame in frames.chunks_exact(width) {
            for scale in scales.iter().chain([&1.0]) {
                let start = values.len();
                values.extend((0..width).map(|bin| {
                    let at = middle + scale * (bin as f32 - middle);
                    frame[at as usize] * (1.0 - at.fract()) + frame[(at as usize + 1).min(width - 1)] * at.fract()
                }));
                values.resize(start + padded, 0.0);
                let length = dot(&values[start..], &values[start..]).sqrt().max(1e-12);
                values[start..].iter_mut().for_each(|value| *value /= length);
            }
        }
        Self { width: padded, scales: scales.into(), values }
    }

    /// For each frame: all its scaled versions, and itself.
    fn frames(&self) -> impl ExactSizeIterator<Item = (&[f32], &[f32])> {
        self.values
            .chunks_exact((self.scales.len() + 1) * self.width)
            .map(|frame| frame.split_at(self.scales.len() * self.width))
    }
}

#[derive(Clone, Copy)]
struct Path<T> {
    /// Whatever the caller needs to follow it back.
    trail: T,
    cost: f32,
    debt: f32,
    /// How much of the other side's frame the scaled frames have filled.
    run: f32,
}

/// The best of the paths offered, as the start of one kind of step.
#[derive(Clone, Copy)]
struct Best<T> {
    path: Path<T>,
    rank: f32,
}

impl<T> Best<T> {
    fn offer(&mut self, path: Path<T>, excess: f32) {
        let rank = path.cost + EXCESS_AVERSION * excess;
        if rank < self.rank {
            *self = Self { path: Path { cost: path.cost + EXCESS_COST * excess, ..path }, rank };
        }
    }
}

/// What later cells need of one: where to start a diagonal step, and a further scaled frame of either side.
#[derive(Clone, Copy)]
struct Cell<T> {
    diagonal: Best<T>,
    along: [Best<T>; 2],
}

/// The distance between two gestures of at least one frame, made with the same scales. It is always finite.
pub fn dsw(x: &Scaled, y: &Scaled, debt_limit: f32) -> f32 {
    search(x, y, debt_limit, (), |(), _| ()).0
}

/// [`dsw`], with the pairs of frames that it matches.
pub fn dsw_path(x: &Scaled, y: &Scaled, debt_limit: f32) -> Alignment {
    let mut steps = Vec::new();
    let (distance, last) = search(x, y, debt_limit, None, |before, pair| {
        steps.push((before, pair));
        Some(steps.len() - 1)
    });
    Alignment::backwards(distance, std::iter::successors(last, |&step| steps[step].0).map(|step| steps[step].1))
}

/// `step` makes the trail of a path that goes on to a pair of frames.
fn search<T: Copy>(
    x: &Scaled,
    y: &Scaled,
    debt_limit: f32,
    start: T,
    mut step: impl FnMut(T, [usize; 2]) -> T,
) -> (f32, T) {
    let none = Best { path: Path { trail: start, cost: f32::INFINITY, debt: 0.0, run: 0.0 }, rank: f32::INFINITY };
    let nothing = Cell { diagonal: none, along: [none; 2] };
    let mut line = vec![nothing; y.frames().len() + 1];
    line[0].diagonal.path.cost = 0.0;
    let mut least = none.path;
    for (row, (x_scaled, x_plain)) in x.frames().enumerate() {
        let mut diagonal = std::mem::replace(&mut line[0], nothing).diagonal.path;
        for (column, (y_scaled, y_plain)) in y.frames().enumerate() {
            let (above, mut cell) = (line[column + 1], nothing);
            least = none.path;
            let sides =
                [(x_scaled, y_plain, above.along[0].path, 1.0), (y_scaled, x_plain, line[column].along[1].path, -1.0)];
            for (side, (scaled, plain, along, sign)) in sides.into_iter().enumerate() {
                for (frame, &scale) in scaled.chunks_exact(x.width).zip(&x.scales) {
                    let cost = (1.0 - dot(frame, plain)).max(0.0);
                    let onward = Path {
                        cost: along.cost + cost,
                        debt: along.debt + sign * scale,
                        run: along.run + scale,
                        ..along
                    };
                    let across = Path {
                        cost: diagonal.cost + 2.0 * cost,
                        debt: diagonal.debt + sign * (scale - 1.0),
                        run: scale,
                        ..diagonal
                    };
                    let path = if onward.cost < across.cost { onward } else { across };
                    let path = Path { trail: step(path.trail, [row, column]), ..path };
                    let owed = (path.debt.abs() - debt_limit).max(0.0);
                    cell.diagonal.offer(path, owed);
                    cell.along[side].offer(path, owed + (path.run - 1.0).max(0.0));
                    if path.cost < least.cost {
                        least = path;
                    }
                }
            }
            (diagonal, line[column + 1]) = (above.diagonal.path, cell);
        }
    }
    (least.cost / (x.frames().len() + y.frames().len()) as f32, least.trail)
}
