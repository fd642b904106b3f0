//! Arithmetic on several values at once.

use std::f32::consts::LOG10_E;

use num_complex::Complex32;
use pulp::{Arch, Simd, WithSimd};
pub use wide::f32x4;

/// A loop over this many values fills the widest registers, and keeps narrower ones busy.
pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];
/// [`dots`] is quickest on a multiple of this many values.
pub const WHOLE: usize = 2 * LANES;

/// Runs `work` compiled for the widest instructions that this processor has.
///
/// Only code that is inlined into it gains, so mark it and its inner loops `#[inline(always)]`.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// One instruction, where `f32::min` takes several to look after NaN.
#[inline(always)]
pub fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// The same for `f32::max`.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

/// Folds `values` in any order, for a `join` that does not mind.
#[inline(always)]
fn fold(values: &[f32], start: f32, join: impl Fn(f32x4, f32x4) -> f32x4) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut parts = [f32x4::splat(start); 4];
    for chunk in chunks {
        parts
            .iter_mut()
            .zip(chunk.as_chunks().0)
            .for_each(|(part, &values)| *part = join(*part, f32x4::from_array(values)));
    }
    let lanes = join(join(parts[0], parts[1]), join(parts[2], parts[3])).to_array();
    lanes.iter().chain(rest).fold(f32x4::splat(start), |all, &value| join(all, value.into())).to_array()[0]
}

#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    fold(values, 0.0, |a, b| a + b)
}

/// The least and the greatest of some values.
pub fn range(values: &[f32]) -> [f32; 2] {
    [fold(values, f32::MAX, f32x4::fast_min), most(values)]
}

pub fn most(values: &[f32]) -> f32 {
    fold(values, f32::MIN, f32x4::fast_max)
}

/// The greatest size among some values; 0 if there are none.
pub fn peak(values: &[f32]) -> f32 {
    let [least, most] = range(values);
    most.max(-least).max(0.0)
}

/// The dot product of two slices of one length.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    dots([a], [b])[0][0]
}

/// The dot product of each of `rows` with each of `columns`, which all have one length and are read once.
#[inline(always)]
pub fn dots<const N: usize, const M: usize>(rows: [&[f32]; N], columns: [&[f32]; M]) -> [[f32; M]; N] {
    Arch::new().dispatch(Dots(rows, columns))
}

struct Dots<'a, const N: usize, const M: usize>([&'a [f32]; N], [&'a [f32]; M]);

impl<const N: usize, const M: usize> WithSimd for Dots<'_, N, M> {
    type Output = [[f32; M]; N];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        // Two registers at a time, so that one sum need not wait for the one before.
        let Self(rows, columns) = self;
        let count = rows[0].len() / (2 * S::F32_LANES);
        let pairs = |values| &S::as_simd_f32s(values).0.as_chunks::<2>().0[..count];
        let (row_pairs, column_pairs) = (rows.map(pairs), columns.map(pairs));
        let mut sums = [[[simd.splat_f32s(0.0); 2]; M]; N];
        for at in 0..count {
            for (sums, row) in sums.iter_mut().zip(row_pairs) {
                for (sums, column) in sums.iter_mut().zip(column_pairs) {
                    sums[0] = simd.mul_add_e_f32s(row[at][0], column[at][0], sums[0]);
                    sums[1] = simd.mul_add_e_f32s(row[at][1], column[at][1], sums[1]);
                }
            }
        }
        let (mut totals, done) = ([[0.0; M]; N], 2 * S::F32_LANES * count);
        for ((totals, sums), row) in totals.iter_mut().zip(sums).zip(rows) {
            for ((total, [even, odd]), column) in totals.iter_mut().zip(sums).zip(columns) {
                *total = simd.reduce_sum_f32s(simd.add_f32s(even, odd));
                row[done..].iter().zip(&column[done..]).for_each(|(a, b)| *total += a * b);
            }
        }
        totals
    }
}

/// For a frame in each lane, given value by value: its dot product with one other frame.
#[inline(always)]
pub fn products(frames: &[Lanes], other: impl Iterator<Item = f32>) -> Lanes {
    Arch::new().dispatch(Against::<_, false>(frames, other))
}

/// The same for its squared distance.
#[inline(always)]
pub fn squared_distances(frames: &[Lanes], other: impl Iterator<Item = f32>) -> Lanes {
    Arch::new().dispatch(Against::<_, true>(frames, other))
}

struct Against<'a, I, const IS_DISTANCE: bool>(&'a [Lanes], I);

impl<I: Iterator<Item = f32>, const IS_DISTANCE: bool> WithSimd for Against<'_, I, IS_DISTANCE> {
    type Output = Lanes;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Lanes {
        let (mut sums, mut totals) = ([simd.splat_f32s(0.0); LANES], [0.0; LANES]);
        for (values, other) in self.0.iter().zip(self.1) {
            let other = simd.splat_f32s(other);
            for (sum, &values) in sums.iter_mut().zip(S::as_simd_f32s(values).0) {
                let (a, b) = if IS_DISTANCE {
                    (simd.sub_f32s(values, other), simd.sub_f32s(values, other))
                } else {
                    (values, other)
                };
                *sum = simd.mul_add_e_f32s(a, b, *sum);
            }
        }
        S::as_mut_simd_f32s(&mut totals).0.copy_from_slice(&sums[..LANES / S::F32_LANES]);
        totals
    }
}

/// Changes the values four at a time.
#[inline(always)]
pub fn map(values: &mut [f32], change: impl Fn(f32x4) -> f32x4) {
    let (chunks, rest) = values.as_chunks_mut::<4>();
    chunks.iter_mut().for_each(|chunk| *chunk = change((*chunk).into()).to_array());
    if !rest.is_empty() {
        let last = change(std::array::from_fn(|lane| rest[lane % rest.len()]).into()).to_array();
        rest.copy_from_slice(&last[..rest.len()]);
    }
}

/// [`crate::power_to_db`] of each.
pub fn powers_to_db(powers: &mut [f32]) {
    widest(
        #[inline(always)]
        || map(powers, |power| power.fast_max(1e-20.into()).ln() * (10.0 * LOG10_E)),
    );
}

/// The angle of each, in radians.
pub fn angles(values: &[Complex32], angles: &mut [f32]) {
    let four = |values: [Complex32; 4]| {
        f32x4::from_array(values.map(|it| it.im)).atan2(values.map(|it| it.re).into()).to_array()
    };
    let ((chunks, rest), (angles, last)) = (values.as_chunks(), angles.as_chunks_mut());
    widest(
        #[inline(always)]
        || angles.iter_mut().zip(chunks).for_each(|(angles, &values)| *angles = four(values)),
    );
    last.iter_mut().zip(rest).for_each(|(angle, &value)| *angle = four([value; 4])[0]);
}

/// The value that has `rank` others below it. For a few dozen, comparing all pairs beats sorting.
#[inline(always)]
pub fn ranked<const N: usize>(values: &[f32; N], rank: u32) -> f32 {
    let mut below = [0_u32; N];
    for other in values {
        for at in 0..N {
            below[at] += u32::from(*other < values[at]);
        }
    }
    fold(
        &std::array::from_fn::<_, N, _>(|at| if below[at] <= rank { values[at] } else { f32::MIN }),
        f32::MIN,
        f32x4::fast_max,
    )
}
