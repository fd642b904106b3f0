//! Dynamic time warping.

use std::ops::Range;

use handwave_signal::lanes::{LANES, lesser, squared_distances, widest};

use crate::Alignment;

/// One way to match two sequences of frames in order, by steps in either or in both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dtw {
    /// Counting from 1, frame `i` of `n` may meet frames from `m i / n - band` up to, and without, `m i / n + band`.
    pub band: Option<usize>,
    /// What each step off the diagonal costs more.
    pub penalty: f32,
    /// Whether two frames cost their squared distance, and not their distance.
    pub squared: bool,
    /// Whether a diagonal step counts twice and the sum is divided by `n + m`, which every path then weighs.
    pub averaged: bool,
}

/// What one row of the table was made from, and what it came to. The totals start with the cell before `columns`.
struct Row<'a> {
    columns: Range<usize>,
    costs: &'a [f32],
    above: &'a [f32],
    totals: &'a [f32],
}

impl Dtw {
    /// The least cost, for frames that are `width` wide. It is infinite if the band admits no path.
    pub fn distance(&self, a: &[f32], b: &[f32], width: usize) -> f32 {
        widest(
            #[inline(always)]
            || self.fill(a, b, width, |_| {}),
        )
    }

    /// The same with its pairs of frames. Ties go to the diagonal, and then to a step in `a`.
    pub fn align(&self, a: &[f32], b: &[f32], width: usize) -> Option<Alignment> {
        let (mut ways, mut starts, twice) = (Vec::new(), Vec::new(), self.diagonal());
        let distance = self.fill(a, b, width, |Row { columns, costs, above, totals }| {
            starts.push((ways.len(), columns.start));
            ways.extend(costs.iter().zip(above.windows(2)).zip(totals).map(|((cost, above), left)| {
                let (both, up, left) =
                    (above[0] + twice * cost, above[1] + (cost + self.penalty), left + (cost + self.penalty));
                if both <= up.min(left) {
                    [1_u8, 1]
                } else if up <= left {
                    [1, 0]
                } else {
                    [0, 1]
                }
            }));
        });
        let before = |&[row, column]: &[usize; 2]| {
            let [up, left] = ways[starts[row].0 + column - starts[row].1];
            Some([row.checked_sub(up.into())?, column.checked_sub(left.into())?])
        };
        let last = || Some([a.len() / width - 1, b.len() / width - 1]);
        distance.is_finite().then(|| Alignment::backwards(distance, std::iter::successors(last(), before)))
    }

    fn diagonal(&self) -> f32 {
        if self.averaged { 2.0 } else { 1.0 }
    }

    /// Memory grows only with `b`.
    #[inline(always)]
    fn fill(&self, a: &[f32], b: &[f32], width: usize, mut on_row: impl FnMut(Row<'_>)) -> f32 {
        let (n, m, twice) = (a.len() / width, b.len() / width, self.diagonal());
        // By block of frames, then by axis.
        let mut blocks = vec![[0.0; LANES]; m.div_ceil(LANES) * width];
        for (column, frame) in b.chunks_exact(width).enumerate() {
            blocks[column / LANES * width..]
                .iter_mut()
                .zip(frame)
                .for_each(|(block, value)| block[column % LANES] = *value);
        }
        let (mut costs, mut above) = (vec![[0.0; LANES]; m.div_ceil(LANES)], vec![f32::INFINITY; m + 1]);
        let (mut totals, mut reached) = (above.clone(), 0);
        above[0] = 0.0;
        for (row, frame) in a.chunks_exact(width).enumerate() {
            let middle = m * (row + 1) / n;
            let columns = self
                .band
                .map_or(0..m, |band| middle.saturating_sub(band + 1)..(middle + band).saturating_sub(1).min(m));
            for block in columns.start / LANES..columns.end.div_ceil(LANES) {
                let mut sums = squared_distances(&blocks[block * width..][..width], frame.iter().copied());
                if !self.squared {
                    sums.iter_mut().for_each(|sum| *sum = sum.sqrt());
                }
                costs[block] = sums;
            }
            let (costs, before) = (&costs.as_flattened()[columns.clone()], &above[columns.start..=columns.end]);
            // Only the step from the left has to wait for its neighbour, so the others go first, side by side.
            let line = &mut totals[columns.start..=columns.end];
            for (((total, cost), diagonal), up) in line[1..].iter_mut().zip(costs).zip(before).zip(&before[1..]) {
                *total = lesser(diagonal + twice * cost, up + (cost + self.penalty));
            }
            let mut left = f32::INFINITY;
            line[0] = left;
            for (total, cost) in line[1..].iter_mut().zip(costs) {
                left = lesser(*total, left + (cost + self.penalty));
                *total = left;
            }
            reached = columns.end;
            on_row(Row { columns, costs, above: before, totals: line });
            std::mem::swap(&mut above, &mut totals);
        }
        let total = if reached == m && n > 0 { above[m] } else { f32::INFINITY };
        if self.averaged { total / (n + m) as f32 } else { total }
    }
}

const PLAIN: Dtw = Dtw { band: None, penalty: 0.0, squared: false, averaged: true };

/// Plain dynamic time warping: the least mean Euclidean cost.
pub fn euclidean(a: &[f32], b: &[f32], width: usize) -> f32 {
    PLAIN.distance(a, b, width)
}

/// [`euclidean`], with the pairs of frames that it matches.
pub fn euclidean_path(a: &[f32], b: &[f32], width: usize) -> Alignment {
    PLAIN.align(a, b, width).expect("without a band there is always a path")
}

/// With a squared cost, and `stiffness` more for each step off the diagonal.
pub fn stiff(a: &[f32], b: &[f32], width: usize, stiffness: f32) -> f32 {
    Dtw { penalty: stiffness, squared: true, ..PLAIN }.distance(a, b, width)
}
