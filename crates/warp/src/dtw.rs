//! Dynamic time warping.

use handwave_signal::fir::dot;

use crate::Alignment;

/// The least mean cost of matching `rows` frames with `columns` frames in order.
///
/// A diagonal step counts twice, so every path has the same weight, `rows + columns`, by which the
/// sum is divided. Each other step costs `penalty` more. Memory grows only with `columns`.
/// `on_cell` gets the cost of reaching each cell diagonally, from above and from the left.
fn dtw(
    rows: usize,
    columns: usize,
    penalty: f32,
    cost: impl Fn(usize, usize) -> f32,
    mut on_cell: impl FnMut([f32; 3]),
) -> f32 {
    let mut line = vec![f32::INFINITY; columns + 1];
    line[0] = 0.0;
    for row in 0..rows {
        let mut diagonal = std::mem::replace(&mut line[0], f32::INFINITY);
        for column in 0..columns {
            let (cost, above, left) = (cost(row, column), line[column + 1], line[column]);
            on_cell([diagonal + 2.0 * cost, above + cost + penalty, left + cost + penalty]);
            line[column + 1] = (diagonal + 2.0 * cost).min(above.min(left) + cost + penalty);
            diagonal = above;
        }
    }
    line[columns] / (rows + columns) as f32
}

/// [`dtw`] between sequences of frames that are `width` wide, with a cost made from their squared distance.
fn between_frames(
    a: &[f32],
    b: &[f32],
    width: usize,
    penalty: f32,
    cost: impl Fn(f32) -> f32,
    on_cell: impl FnMut([f32; 3]),
) -> f32 {
    let squares = |frames: &[f32]| frames.chunks_exact(width).map(|frame| dot(frame, frame)).collect::<Vec<f32>>();
    let (a_squares, b_squares) = (squares(a), squares(b));
    let cost = |i: usize, j: usize| {
        cost((a_squares[i] + b_squares[j] - 2.0 * dot(&a[i * width..][..width], &b[j * width..][..width])).max(0.0))
    };
    dtw(a_squares.len(), b_squares.len(), penalty, cost, on_cell)
}

/// [`euclidean`], with the pairs of frames that it matches.
pub fn euclidean_path(a: &[f32], b: &[f32], width: usize) -> Alignment {
    let (mut ways, columns) = (Vec::new(), b.len() / width);
    let distance = between_frames(a, b, width, 0.0, f32::sqrt, |[diagonal, above, left]| {
        ways.push(if diagonal <= above.min(left) {
            [1, 1]
        } else if above <= left {
            [1, 0]
        } else {
            [0, 1]
        })
    });
    let before = |&[row, column]: &[usize; 2]| {
        let [up, left] = ways[row * columns + column];
        Some([row.checked_sub(up)?, column.checked_sub(left)?])
    };
    Alignment::backwards(distance, std::iter::successors(Some([a.len() / width - 1, columns - 1]), before))
}

/// Plain dynamic time warping, with a Euclidean cost.
pub fn euclidean(a: &[f32], b: &[f32], width: usize) -> f32 {
    between_frames(a, b, width, 0.0, f32::sqrt, drop)
}

/// With a squared cost, and `stiffness` more for each step off the diagonal.
pub fn stiff(a: &[f32], b: &[f32], width: usize, stiffness: f32) -> f32 {
    between_frames(a, b, width, stiffness, |squared| squared, drop)
}
