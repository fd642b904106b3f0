//! An accelerometer and a gyroscope, integrated into a path that is pulled back toward its start.

use std::ops::Range;

use glam::{DQuat, DVec3};

use crate::{
    MotionError, Options, Signal,
    raw::{Tracked, point},
    series::active_span,
    signal::{RATE_HZ, frame},
};

/// Where the index tip's sensor starts, and the palm's.
const SENSORS: [usize; 2] = [2, 11];
/// A sensor at rest gives less than this, in m/s².
pub(crate) const STILL: f64 = 0.4;

/// The untrimmed signal, and its active span.
pub(crate) fn preprocess(tracked: &Tracked<'_>, options: Options) -> Result<(Signal, Range<usize>), MotionError> {
    let (first, secs) = (SENSORS[usize::from(options.palm)], RATE_HZ.recip());
    let [forces, turns] =
        [0, 3].map(|offset| tracked.rows.iter().map(|row| point(row, first + offset)).collect::<Vec<_>>());
    let strengths: Vec<f64> = forces.iter().map(|it| it.length()).collect();
    let moves = forces.iter().any(|it| it.distance(forces[0]) > STILL);
    let span = active_span(&strengths, RATE_HZ).filter(|_| moves).ok_or(MotionError::Still)?;

    let turn = |now: &mut DQuat, turn: &DVec3| {
        Some(std::mem::replace(now, (*now * DQuat::from_scaled_axis(*turn * secs)).normalize()))
    };
    let turned: Vec<DQuat> = turns.iter().scan(DQuat::IDENTITY, turn).collect();
    let mean = |axis: DVec3| turned[span.clone()].iter().map(|it| *it * axis).sum::<DVec3>();
    let into_frame = frame(mean(DVec3::X), mean(DVec3::Z)).conjugate();
    let orientations: Vec<DQuat> =
        turned.iter().map(|it| into_frame * *it).map(|it| if it.w < 0.0 { -it } else { it }).collect();

    let (mut at, mut speed) = (DVec3::ZERO, DVec3::ZERO);
    let [mut position, mut velocity, mut acceleration] = [(); 3].map(|()| vec![DVec3::ZERO]);
    for (orientation, force) in orientations.iter().zip(&forces).skip(1) {
        let force = *orientation * *force;
        speed += force * secs;
        // The limits only bite where FMKit's damping would overshoot, and then grow without bound.
        speed -= speed * (0.2 * speed.abs()).min(DVec3::ONE);
        at += speed * secs + force * (secs * secs / 2.0);
        at -= at * (5.0 * at.abs()).min(DVec3::ONE);
        position.push(1000.0 * at);
        velocity.push(speed);
        acceleration.push(force);
    }
    let (times_ms, orientations): (_, Vec<_>) =
        tracked.times_ms.iter().zip(orientations).map(|(&ms, it)| (ms as f32, it.xyz())).unzip();
    Ok((Signal::of(times_ms, [&position, &velocity, &acceleration, &orientations, &turns]), span))
}
