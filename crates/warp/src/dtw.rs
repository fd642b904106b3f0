//! Dynamic time warping.

use handwave_signal::fir::dot;

/// The least mean cost of matching `rows` frames with `columns` frames in order.
///
/// A diagonal step counts twice, so every path has the same weight, `rows + columns`, by which the
/// sum is divided. Each other step costs `penalty` more. Memory grows only with `columns`.
fn dtw(rows: usize, columns: usize, penalty: f32, cost: impl Fn(usize, usize) -> f32) -> f32 {
    let mut line = vec![f32::INFINITY; columns + 1];
    line[0] = 0.0;
    for row in 0..rows {
        let mut diagonal = std::mem::replace(&mut line[0], f32::INFINITY);
        for column in 0..columns {
            let (cost, above) = (cost(row, column), line[column + 1]);
            line[column + 1] = (diagonal + 2.0 * cost).min(above.min(line[column]) + cost + penalty);
            diagonal = above;
        }
    }
    line[columns] / (rows + columns) as f32
}

/// [`dtw`] between sequences of frames that are `width` wide, with a cost made from their squared distance.
fn between_frames(a: &[f32], b: &[f32], width: usize, penalty: f32, cost: impl Fn(f32) -> f32) -> f32 {
    let squares = |frames: &[f32]| frames.chunks_exact(width).map(|frame| dot(frame, frame)).collect::<Vec<f32>>();
    let (a_squares, b_squares) = (squares(a), squares(b));
    dtw(a_squares.len(), b_squares.len(), penalty, |i, j| {
        cost((a_squares[i] + b_squares[j] - 2.0 * dot(&a[i * width..][..width], &b[j * width..][..width])).max(0.0))
    })
}

/// Plain dynamic time warping, with a Euclidean cost.
pub fn euclidean(a: &[f32], b: &[f32], width: usize) -> f32 {
    between_frames(a, b, width, 0.0, f32::sqrt)
}

/// With a squared cost, and `stiffness` more for each step off the diagonal.
pub fn stiff(a: &[f32], b: &[f32], width: usize, stiffness: f32) -> f32 {
    between_frames(a, b, width, stiffness, |squared| squared)
}
