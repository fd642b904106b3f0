//! Each clip's spectrograms with their axes, as NumPy arrays.

use std::io::{BufWriter, Write};

use handwave_signal::{
    baseband::DELAY_SECS,
    clip::{Clip, ClipError},
    lanes,
    mel::{self, Mel, MelSettings},
    sonar::{self, Sonar, SonarSettings},
};

use handwave_study::Recording;
use rayon::prelude::*;

use super::{Export, Sink, ZipSink};
use crate::{
    Cause, FileError, InFile,
    audio::{Decoder, Source},
    entry::{Entry, Mark, cut},
    excerpts::Excerpts,
    handwriting,
};

/// A name, a shape, and values row by row.
type Array = (&'static str, Vec<u64>, Vec<f32>);

/// Features are worked out side by side for about this many samples, which bounds their memory.
const SAMPLES_AT_ONCE: u64 = 1 << 22;
/// A long recording's clips are shared among the cores in groups of this many.
const MARKS_TOGETHER: usize = 32;

/// A path within the archive, and the bytes of one array.
type File = (String, Vec<u8>);

fn file(folder: &str, (name, shape, values): Array) -> Result<File, Cause> {
    Ok((format!("{folder}{name}.npy"), handwriting::write_npy(&shape, values)?))
}

fn line(name: &'static str, values: Vec<f32>) -> Array {
    (name, vec![values.len() as u64], values)
}

fn arrays(clip: &Clip) -> Result<Vec<Array>, ClipError> {
    let (mut levels, mut phases) = (Vec::new(), Vec::new());
    let (name, width, first_secs, frame_rate_hz) = match clip {
        Clip::Sonar { band, carrier_hz } => {
            let settings = SonarSettings::default();
            let mut sonar = Sonar::new(settings, *carrier_hz)?;
            let values = (clip.secs() * sonar::FRAME_RATE_HZ as f32) as usize * sonar::BINS;
            (levels, phases) = (Vec::with_capacity(values), Vec::with_capacity(values));
            for &sample in band {
                sonar.step(sample, |frame| {
                    let per_carrier = frame.carrier_power.max(1e-20).recip();
                    levels.extend(frame.spectrum.iter().map(|bin| bin.norm_sqr() * per_carrier));
                    let mut angles = [0.0; sonar::BINS];
                    lanes::angles(&frame.spectrum, &mut angles);
                    phases.extend(angles);
                });
            }
            ("magnitude_db", sonar::BINS, DELAY_SECS as f32 + settings.window_secs / 2.0, sonar::FRAME_RATE_HZ)
        }
        Clip::Scratch { samples, sample_rate_hz } => {
            let settings = MelSettings::default();
            Mel::new(settings, *sample_rate_hz)?.push(samples, |frame| levels.extend(frame.power));
            ("mel_db", settings.bands, settings.window_secs / 2.0, mel::FRAME_RATE_HZ)
        }
        Clip::Handwriting { rows, secs } => {
            let times = (0..rows.len()).map(|row| secs * row as f32 / (rows.len() - 1) as f32);
            return Ok(vec![("axes", vec![rows.len() as u64, 18], rows.concat()), line("time_s", times.collect())]);
        }
    };
    lanes::powers_to_db(&mut levels);
    let frames = levels.len() / width;
    let (shape, times) =
        (vec![frames as u64, width as u64], (0..frames).map(|frame| first_secs + frame as f32 / frame_rate_hz as f32));
    let phases = (!phases.is_empty()).then(|| ("phase_rad", shape.clone(), phases));
    Ok([(name, shape, levels), line("time_s", times.collect())].into_iter().chain(phases).collect())
}

/// Some clips of one recording.
struct Group {
    recording: Recording,
    source: Result<Box<dyn Source>, Cause>,
    marks: Vec<Mark>,
}

impl Group {
    fn samples(&self) -> u64 {
        let span = |mark: &Mark| mark.span(&self.recording);
        // Small files count for more, so that not too many are open at once.
        self.marks.iter().map(|mark| span(mark).end - span(mark).start).sum::<u64>().max(SAMPLES_AT_ONCE / 64)
    }

    /// The files of each clip.
    fn files(self) -> Vec<Result<Vec<File>, FileError>> {
        let Self { recording, source, marks } = self;
        let clips = || -> Result<Vec<Result<Clip, Cause>>, Cause> {
            if recording.is_handwriting() {
                let clip = handwriting::read(source?)?.signal(false)?.into_clip();
                return Ok(marks.iter().map(|_| Ok(clip.clone())).collect());
            }
            let mut excerpts = Excerpts::new(Decoder::open(source?)?, recording.channel)?;
            Ok(marks.iter().map(|mark| Ok(cut(&mut excerpts, &recording, &mark.span(&recording))?.1?)).collect())
        };
        let files = |(clip, mark): (Result<Clip, Cause>, &Mark)| {
            let folder = format!("{}/", mark.status.as_ref().expect("it is from a study").clip);
            arrays(&clip?)?.into_iter().map(|array| file(&folder, array)).collect::<Result<_, Cause>>()
        };
        let clips = clips().unwrap_or_else(|cause| vec![Err(cause)]).into_iter().zip(&marks);
        clips.map(|clip| files(clip).in_file(format_args!("the features of {}", recording.name()))).collect()
    }
}

impl Export<'_> {
    pub(super) fn features(&mut self, entries: impl Iterator<Item = Entry>) -> Result<(), Cause> {
        let mut npz = ZipSink::new(BufWriter::new(self.sink.begin("features.npz", true)?));
        let mel_hz = MelSettings::default().edges_hz()[1..=MelSettings::default().bands].into();
        for axis in [line("shift_hz", (0..sonar::BINS).map(sonar::shift_hz).collect()), line("mel_hz", mel_hz)] {
            file("", axis).and_then(|(path, bytes)| npz.put(&path, &bytes))?;
        }
        let audio = self.audio;
        let mut groups = entries.flat_map(|Entry { recording, marks, .. }| {
            let recording = recording.expect("it is from a study");
            let parts: Vec<Vec<Mark>> = marks.chunks(MARKS_TOGETHER).map(Vec::from).collect();
            parts.into_iter().map(move |marks| Group {
                source: audio(recording.hash),
                recording: recording.clone(),
                marks,
            })
        });
        let mut made: Vec<Result<Vec<File>, FileError>> = Vec::new();
        loop {
            let (mut batch, mut samples) = (Vec::new(), 0);
            while samples < SAMPLES_AT_ONCE
                && let Some(group) = groups.next()
            {
                samples += group.samples();
                batch.push(group);
            }
            let earlier = std::mem::take(&mut made);
            if batch.is_empty() && earlier.is_empty() {
                return Ok(npz.finish()?.flush()?);
            }
            // One batch is written while the next is worked out.
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| made = batch.into_par_iter().flat_map_iter(Group::files).collect());
                let usable =
                    earlier.into_iter().filter_map(|files| files.map_err(|problem| self.problems.push(problem)).ok());
                usable.flatten().try_for_each(|(path, bytes)| npz.put(&path, &bytes))
            })?;
        }
    }
}
