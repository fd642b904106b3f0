//! A Leap Motion's joints, in the frame of the writing hand.

use std::ops::Range;

use glam::{DQuat, DVec3};

use crate::{
    MotionError, Options, Signal,
    raw::Tracked,
    series::{active_span, gradient},
    signal::{RATE_HZ, frame},
};

pub(crate) const VALID: usize = 84;
const TIP: usize = 2;
const PALM: usize = 5;
const INDEX: usize = 1;
const MIDDLE: usize = 2;
const LITTLE: usize = 4;
/// The sensor's own tremor spans less than this.
const STILL_MM: f64 = 3.0;

/// The untrimmed signal, and its active span.
pub(crate) fn preprocess(tracked: &Tracked<'_>, options: Options) -> Result<(Signal, Range<usize>), MotionError> {
    let (times_ms, places) = tracked.resampled(RATE_HZ);
    let joint = |finger: usize, joint: usize| tracked.points(&places, 8 + 15 * finger + 3 * joint);
    let bones =
        |from: Vec<DVec3>, to: Vec<DVec3>| from.into_iter().zip(to).map(|(from, to)| to - from).collect::<Vec<_>>();
    let points = tracked.points(&places, if options.palm { PALM } else { TIP });
    let speeds: Vec<f64> = gradient(&points).iter().map(|it| it.length()).collect();
    let moves = points.iter().any(|it| it.distance(points[0]) > STILL_MM);
    let span = active_span(&speeds, RATE_HZ).filter(|_| moves).ok_or(MotionError::Still)?;

    let mean = |values: &[DVec3]| values[span.clone()].iter().sum::<DVec3>() / span.len() as f64;
    let pointing =
        if options.palm { bones(joint(MIDDLE, 0), joint(MIDDLE, 1)) } else { bones(joint(INDEX, 1), joint(INDEX, 2)) };
    let (middle, into_frame) = (mean(&points), frame(mean(&pointing), DVec3::Z).conjugate());
    let placed = |point: &DVec3| into_frame * (*point - middle);
    let position: Vec<DVec3> = points.iter().map(placed).collect();
    let velocity = gradient(&position);

    let mut before = DQuat::IDENTITY;
    let orient = |(along, across): (DVec3, DVec3)| {
        let now = into_frame * frame(along, along.cross(across));
        before = if now.dot(before) < 0.0 { -now } else { now };
        before
    };
    let axes = bones(joint(INDEX, 0), joint(INDEX, 1)).into_iter().zip(bones(joint(LITTLE, 0), joint(INDEX, 0)));
    let orientations: Vec<DQuat> = axes.map(orient).collect();
    let turn =
        |row: usize| (orientations[row.max(1) - 1].conjugate() * orientations[row.max(1)]).to_scaled_axis() * RATE_HZ;
    let (turns, orientations): (Vec<_>, Vec<_>) =
        (0..points.len()).map(|row| (turn(row), orientations[row].xyz())).unzip();

    let mut signal = Signal::of(times_ms, [&position, &velocity, &gradient(&velocity), &orientations, &turns]);
    if options.hand {
        let joints: [[Vec<DVec3>; 5]; 5] = std::array::from_fn(|finger| std::array::from_fn(|at| joint(finger, at)));
        let skeleton = |row: usize| {
            joints.each_ref().map(|finger| finger.each_ref().map(|joint| placed(&joint[row]).as_vec3().to_array()))
        };
        signal.hand = (0..points.len()).map(skeleton).collect();
    }
    Ok((signal, span))
}
