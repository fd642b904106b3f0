//! The rows of a file, and their way to a [`Signal`].

use glam::DVec3;

use crate::{
    AXES, MotionError, Row, Signal, Template, glove, leap,
    series::{active_span, gradient, places},
    signal::RATE_HZ,
};

const LEAST_ROWS: usize = 5;
const SECS: std::ops::RangeInclusive<f64> = 0.1..=60.0;
/// A pen is quicker than a hand in the air, so its clips keep more than FMKit's rate.
const PEN_RATE_HZ: f64 = 100.0;
/// Its square must still fit single precision.
const LARGEST: f32 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Plain,
    Preprocessed,
    Glove,
    Template,
    Leap,
}

impl Layout {
    pub fn name(self) -> &'static str {
        ["a plain trajectory", "a preprocessed signal", "a raw glove signal", "a template", "a raw Leap signal"]
            [self as usize]
    }

    fn time_column(self) -> usize {
        usize::from(matches!(self, Self::Glove | Self::Leap))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Follow the palm, and not the index finger's tip.
    pub palm: bool,
    /// Leave out the filter and the trimming, as FMKit's code does for a glove.
    pub unfiltered: bool,
    /// Keep the skeleton too.
    pub hand: bool,
}

/// Rows as they were read. A value that is missing is NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct Raw {
    pub layout: Layout,
    pub columns: usize,
    pub values: Vec<f64>,
}

/// The rows that can be used, and their times, which rise from 0.
pub(crate) struct Tracked<'a> {
    pub rows: Vec<&'a [f64]>,
    pub times_ms: Vec<f64>,
    /// The time of the whole file, with any invalid rows at its ends.
    pub ms: f64,
}

pub(crate) fn point(row: &[f64], column: usize) -> DVec3 {
    DVec3::new(row[column], row[column + 1], row.get(column + 2).copied().unwrap_or(0.0))
}

/// The longest run of places, in order, at which the times rise. So one wild time costs one row.
fn rising(times: &[f64]) -> Vec<usize> {
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (at, &time) in times.iter().enumerate() {
        let len = if ends.last().is_none_or(|&last| times[last] < time) {
            ends.len()
        } else {
            ends.partition_point(|&end| times[end] < time)
        };
        before.push(len.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(len) {
            None => ends.push(at),
            Some(end) if times[*end] > time => *end = at,
            Some(_) => {}
        }
    }
    let mut places: Vec<usize> = std::iter::successors(ends.last().copied(), |&at| before[at]).collect();
    places.reverse();
    places
}

impl Tracked<'_> {
    /// The times of rows at an even rate, and where each lies among these.
    pub fn resampled(&self, rate_hz: f64) -> (Vec<f32>, Vec<(usize, f64)>) {
        let times = (0..(self.ms * rate_hz / 1000.0) as usize).map(|row| row as f64 * 1000.0 / rate_hz);
        (times.clone().map(|ms| ms as f32).collect(), places(&self.times_ms, times).collect())
    }

    pub fn points(&self, places: &[(usize, f64)], column: usize) -> Vec<DVec3> {
        places
            .iter()
            .map(|&(at, share)| point(self.rows[at], column).lerp(point(self.rows[at + 1], column), share))
            .collect()
    }
}

impl Raw {
    pub fn new(columns: usize, values: Vec<f64>) -> Result<Self, MotionError> {
        let layout = match columns {
            3 | 4 => Layout::Plain,
            19 => Layout::Preprocessed,
            20 => Layout::Glove,
            37 => Layout::Template,
            85 => Layout::Leap,
            _ => return Err(MotionError::Columns(columns)),
        };
        Ok(Self { layout, columns, values })
    }

    fn tracked(&self) -> Result<Tracked<'_>, MotionError> {
        let time = self.layout.time_column();
        let timed: Vec<&[f64]> = self.values.chunks_exact(self.columns).filter(|row| row[time].is_finite()).collect();
        let mut rows: Vec<&[f64]> =
            rising(&timed.iter().map(|row| row[time]).collect::<Vec<_>>()).into_iter().map(|at| timed[at]).collect();
        if timed.len() >= LEAST_ROWS && (rows.len() < LEAST_ROWS || 4 * rows.len() < timed.len()) {
            return Err(MotionError::Times);
        }
        let [start, end] = [rows.first(), rows.last()].map(|row| row.map_or(0.0, |row| row[time]));
        rows.retain(|row| {
            row[time..].iter().all(|value| value.is_finite())
                && (self.layout != Layout::Leap || row[leap::VALID] == 1.0)
        });
        match (rows.len(), (end - start) / 1000.0) {
            (..LEAST_ROWS, _) => Err(MotionError::Lost),
            (_, secs) if !SECS.contains(&secs) => Err(MotionError::Length(secs)),
            _ => Ok(Tracked { times_ms: rows.iter().map(|row| row[time] - start).collect(), rows, ms: end - start }),
        }
    }

    /// To 18 axes, as FMKit does it. Rows without tracking are bridged, and those whose time does not rise are passed over.
    pub fn preprocess(&self, options: Options) -> Result<Signal, MotionError> {
        self.signal_at(RATE_HZ, options)
    }

    /// The form in which recipes take it: the same, but that a plain trajectory keeps its finer detail.
    pub fn signal(&self, hand: bool) -> Result<Signal, MotionError> {
        self.signal_at(PEN_RATE_HZ, Options { hand, ..Options::default() })
    }

    fn signal_at(&self, plain_rate_hz: f64, options: Options) -> Result<Signal, MotionError> {
        let tracked = self.tracked()?;
        let (mut signal, span) = match self.layout {
            Layout::Leap => leap::preprocess(&tracked, options)?,
            Layout::Glove => glove::preprocess(&tracked, options)?,
            layout if options.palm => return Err(MotionError::NoPalm(layout.name())),
            Layout::Plain => plain(&tracked, plain_rate_hz)?,
            Layout::Preprocessed | Layout::Template => {
                let times_ms = tracked.times_ms.iter().map(|&ms| ms as f32).collect();
                return checked(Signal { times_ms, rows: axes(&tracked, 1), hand: Vec::new() });
            }
        };
        if !options.unfiltered {
            if self.layout != Layout::Plain || plain_rate_hz == RATE_HZ {
                signal.low_pass();
            }
            signal.cut(span);
        }
        checked(signal)
    }

    /// `None` for any other layout.
    pub fn template(&self) -> Option<Result<Template, MotionError>> {
        (self.layout == Layout::Template)
            .then(|| Ok(Template { mean: self.signal(false)?, variances: axes(&self.tracked()?, 1 + AXES) }))
    }
}

fn axes(tracked: &Tracked<'_>, first: usize) -> Vec<Row> {
    tracked.rows.iter().map(|row| std::array::from_fn(|axis| row[first + axis] as f32)).collect()
}

fn checked(signal: Signal) -> Result<Signal, MotionError> {
    if !signal.rows.as_flattened().iter().all(|value| value.abs() < LARGEST) {
        Err(MotionError::Range)
    } else if signal.rows.iter().all(|row| row[..3] == signal.rows[0][..3]) {
        Err(MotionError::Still)
    } else {
        Ok(signal)
    }
}

fn plain(tracked: &Tracked<'_>, rate_hz: f64) -> Result<(Signal, std::ops::Range<usize>), MotionError> {
    let (times_ms, places) = tracked.resampled(rate_hz);
    let mut position = tracked.points(&places, 1);
    let velocity = gradient(&position);
    // Against the size of the numbers, since blending equal ones leaves rounding.
    let rounding = 1e-9 * position[0].length();
    let speeds: Vec<f64> = velocity.iter().map(|it| (it.length() - rounding).max(0.0)).collect();
    let span = active_span(&speeds, rate_hz).ok_or(MotionError::Still)?;
    let middle = position[span.clone()].iter().sum::<DVec3>() / span.len() as f64;
    position.iter_mut().for_each(|it| *it -= middle);
    let none = vec![DVec3::ZERO; position.len()];
    Ok((Signal::of(times_ms, [&position, &velocity, &gradient(&velocity), &none, &none]), span))
}
