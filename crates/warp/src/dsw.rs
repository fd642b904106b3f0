//! Dynamic speed warping (Wang, Sun, Zhao, Wang and Gu, 2020).
//!
//! A slower gesture lasts longer *and* has smaller shifts. Scaling a frame by `a <= 1` reads its
//! spectrum at `a` times each frequency, and makes it last `a` of a frame. One side is scaled at each
//! step, and a debt keeps count of the time by which the two sides have drifted apart.

use handwave_signal::lanes::{LANES, Lanes, dot, greater, products, widest};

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
    frames: usize,
    /// By block of frames, then each scale and lastly the frames as they are, then bin.
    values: Vec<Lanes>,
}

impl Scaled {
    pub fn new(frames: &[f32], width: usize, scales: &[f32]) -> Self {
        let (middle, count, versions) = ((width - 1) as f32 / 2.0, frames.len() / width, scales.len() + 1);
        let (mut values, mut scaled) = (vec![[0.0; LANES]; count.div_ceil(LANES) * versions * width], vec![0.0; width]);
        for (index, frame) in frames.chunks_exact(width).enumerate() {
            for (version, scale) in scales.iter().chain([&1.0]).enumerate() {
                for (bin, value) in scaled.iter_mut().enumerate() {
                    let at = middle + scale * (bin as f32 - middle);
                    let (below, beyond) = (at as usize, at - (at as usize) as f32);
                    *value = frame[below] * (1.0 - beyond) + frame[(below + 1).min(width - 1)] * beyond;
                }
                let length = dot(&scaled, &scaled).sqrt().max(1e-12);
                let bins = &mut values[(index / LANES * versions + version) * width..];
                bins.iter_mut().zip(&scaled).for_each(|(bin, value)| bin[index % LANES] = value / length);
            }
        }
        Self { width, scales: scales.into(), frames: count, values }
    }

    /// All scaled versions of a block of frames, and the block itself.
    #[inline(always)]
    fn block(&self, block: usize) -> (&[Lanes], &[Lanes]) {
        let len = (self.scales.len() + 1) * self.width;
        self.values[block * len..][..len].split_at(len - self.width)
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

/// A path for each row of a block.
#[derive(Clone, Copy)]
struct Paths<T> {
    trail: [T; LANES],
    cost: Lanes,
    debt: Lanes,
    run: Lanes,
}

impl<T: Copy> Paths<T> {
    #[inline(always)]
    fn all(Path { trail, cost, debt, run }: Path<T>) -> Self {
        Self { trail: [trail; LANES], cost: [cost; LANES], debt: [debt; LANES], run: [run; LANES] }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Path<T> {
        Path { trail: self.trail[lane], cost: self.cost[lane], debt: self.debt[lane], run: self.run[lane] }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, Path { trail, cost, debt, run }: Path<T>) {
        (self.trail[lane], self.cost[lane], self.debt[lane], self.run[lane]) = (trail, cost, debt, run);
    }

    /// Each row's neighbour above, with `first` above them all.
    #[inline(always)]
    fn below(&self, first: Path<T>) -> Self {
        let mut moved = Self::all(first);
        (1..LANES).for_each(|lane| moved.set(lane, self.get(lane - 1)));
        moved
    }
}

/// The best of the paths offered, as the start of one kind of step.
#[derive(Clone, Copy)]
struct Best<T> {
    paths: Paths<T>,
    ranks: Lanes,
}

impl<T: Copy> Best<T> {
    #[inline(always)]
    fn offer(&mut self, lane: usize, path: Path<T>, excess: f32) {
        let (rank, held) = (path.cost + EXCESS_AVERSION * excess, (self.paths.get(lane), self.ranks[lane]));
        let (path, rank) =
            if rank < held.1 { (Path { cost: path.cost + EXCESS_COST * excess, ..path }, rank) } else { held };
        self.paths.set(lane, path);
        self.ranks[lane] = rank;
    }
}

/// The distance between two gestures of at least one frame, made with the same scales. It is always finite.
pub fn dsw(x: &Scaled, y: &Scaled, debt_limit: f32) -> f32 {
    widest(
        #[inline(always)]
        || search(x, y, debt_limit, (), |(), _| ()).0,
    )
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

/// The cosine between each pair of frames, for a block of `x` and every frame of `y`: by moment, then side and scale.
///
/// Row `lane` of the block meets a column at the moment `column + lane`.
#[inline(always)]
fn compare(x: &Scaled, block: usize, y: &Scaled, likeness: &mut [Lanes]) {
    let ((x_scaled, x_plain), count) = (x.block(block), x.scales.len());
    for column in 0..y.frames {
        let ((y_scaled, y_plain), own) = (y.block(column / LANES), column % LANES);
        for (scale, (x_scaled, y_scaled)) in
            x_scaled.chunks_exact(x.width).zip(y_scaled.chunks_exact(x.width)).enumerate()
        {
            let sums = [
                products(x_scaled, y_plain.iter().map(|bin| bin[own])),
                products(x_plain, y_scaled.iter().map(|bin| bin[own])),
            ];
            for (side, sums) in sums.iter().enumerate() {
                let moments = likeness[(2 * column + side) * count + scale..].iter_mut().step_by(2 * count);
                moments.zip(sums).enumerate().for_each(|(lane, (likeness, sum))| likeness[lane] = *sum);
            }
        }
    }
}

/// `step` makes the trail of a path that goes on to a pair of frames.
///
/// A cell waits for its neighbours above and to the left, so the rows of a block advance together, each one column
/// behind the row above. Cells outside the table are worked out too, and no path through them is ever used.
#[inline(always)]
fn search<T: Copy>(
    x: &Scaled,
    y: &Scaled,
    debt_limit: f32,
    start: T,
    mut step: impl FnMut(T, [usize; 2]) -> T,
) -> (f32, T) {
    let none = Path { trail: start, cost: f32::INFINITY, debt: 0.0, run: 0.0 };
    let nothing = Best { paths: Paths::all(none), ranks: [f32::INFINITY; LANES] };
    // From the last row of the block before, by column: where to start a diagonal step, and a further frame of `x`.
    let mut line = vec![[none; 2]; y.frames + LANES];
    let (mut likeness, mut least) = (vec![[0.0; LANES]; (y.frames + LANES) * 2 * x.scales.len()], nothing);
    for block in 0..x.frames.div_ceil(LANES) {
        compare(x, block, y, &mut likeness);
        let moments = y.frames + (x.frames - block * LANES).min(LANES) - 1;
        let mut diagonal = nothing.paths.below(if block == 0 { Path { cost: 0.0, ..none } } else { none });
        let (mut onto, mut along) = (nothing, [nothing; 2]);
        for (moment, likeness) in likeness.chunks_exact(2 * x.scales.len()).take(moments).enumerate() {
            let (above, before) =
                (onto.paths.below(line[moment][0]), [along[0].paths.below(line[moment][1]), along[1].paths]);
            (onto, along, least) = (nothing, [nothing; 2], nothing);
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                let (before, mut further) = (before[side], nothing);
                for (likeness, &scale) in likeness[side * x.scales.len()..].iter().zip(&x.scales) {
                    for (lane, likeness) in likeness.iter().enumerate() {
                        let (cost, before, diagonal) =
                            (greater(0.0, 1.0 - likeness), before.get(lane), diagonal.get(lane));
                        let onward = Path {
                            cost: before.cost + cost,
                            debt: before.debt + sign * scale,
                            run: before.run + scale,
                            ..before
                        };
                        let across = Path {
                            cost: diagonal.cost + 2.0 * cost,
                            debt: diagonal.debt + sign * (scale - 1.0),
                            run: scale,
                            ..diagonal
                        };
                        let path = if onward.cost < across.cost { onward } else { across };
                        let path = Path {
                            trail: step(path.trail, [block * LANES + lane, moment.saturating_sub(lane)]),
                            ..path
                        };
                        let owed = greater(0.0, path.debt.abs() - debt_limit);
                        onto.offer(lane, path, owed);
                        further.offer(lane, path, owed + greater(0.0, path.run - 1.0));
                        least.offer(lane, path, 0.0);
                    }
                }
                along[side] = further;
            }
            if let Some(column) = moment.checked_sub(LANES - 1) {
                line[column] = [onto, along[0]].map(|best| best.paths.get(LANES - 1));
            }
            diagonal = above;
        }
    }
    let least = least.paths.get((x.frames + LANES - 1) % LANES);
    (least.cost / (x.frames + y.frames) as f32, least.trail)
}
