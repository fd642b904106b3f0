//! Each clip's spectrograms with their axes, as NumPy arrays.

use handwave_signal::{
    baseband::DELAY_SECS,
    clip::{Clip, ClipError},
    mel::{self, Mel, MelSettings},
    power_to_db,
    sonar::{self, Sonar, SonarSettings},
};

use super::{Export, Sink, ZipSink};
use crate::{
    Cause, InFile,
    audio::Decoder,
    entry::{Entry, Mark, cut},
    excerpts::Excerpts,
    handwriting,
};

/// A name, a shape, and values row by row.
type Array = (&'static str, Vec<u64>, Vec<f32>);

fn put(npz: &mut dyn Sink, folder: &str, (name, shape, values): Array) -> Result<(), Cause> {
    npz.put(&format!("{folder}{name}.npy"), &handwriting::write_npy(&shape, values)?)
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
            for &sample in band {
                sonar.step(sample, |frame| {
                    levels.extend(
                        frame.spectrum.iter().map(|bin| power_to_db(bin.norm_sqr()) - power_to_db(frame.carrier_power)),
                    );
                    phases.extend(frame.spectrum.iter().map(|bin| bin.arg()));
                });
            }
            ("magnitude_db", sonar::BINS, DELAY_SECS as f32 + settings.window_secs / 2.0, sonar::FRAME_RATE_HZ)
        }
        Clip::Scratch { samples, sample_rate_hz } => {
            let settings = MelSettings::default();
            Mel::new(settings, *sample_rate_hz)?
                .push(samples, |frame| levels.extend(frame.power.iter().map(|&power| power_to_db(power))));
            ("mel_db", settings.bands, settings.window_secs / 2.0, mel::FRAME_RATE_HZ)
        }
        Clip::Handwriting { rows, secs } => {
            let times = (0..rows.len()).map(|row| secs * row as f32 / (rows.len() - 1) as f32);
            return Ok(vec![("axes", vec![rows.len() as u64, 18], rows.concat()), line("time_s", times.collect())]);
        }
    };
    let frames = levels.len() / width;
    let (shape, times) =
        (vec![frames as u64, width as u64], (0..frames).map(|frame| first_secs + frame as f32 / frame_rate_hz as f32));
    let phases = (!phases.is_empty()).then(|| ("phase_rad", shape.clone(), phases));
    Ok([(name, shape, levels), line("time_s", times.collect())].into_iter().chain(phases).collect())
}

impl Export<'_> {
    pub(super) fn features(&mut self, entries: impl Iterator<Item = Entry>) -> Result<(), Cause> {
        let mut npz = ZipSink::new(self.sink.begin("features.npz", true)?);
        put(&mut npz, "", line("shift_hz", (0..sonar::BINS).map(sonar::shift_hz).collect()))?;
        put(&mut npz, "", line("mel_hz", MelSettings::default().edges_hz()[1..=MelSettings::default().bands].into()))?;
        for entry in entries {
            let recording = entry.recording.as_ref().expect("it is from a study");
            let (name, mut excerpts) = (format!("the features of {}", recording.name()), None);
            let mut clip_of = |mark: &Mark| {
                if recording.is_handwriting() {
                    return Ok(handwriting::read((self.audio)(recording.hash)?)?.signal(false)?.into_clip());
                }
                let excerpts = match &mut excerpts {
                    Some(excerpts) => excerpts,
                    none => {
                        none.insert(Excerpts::new(Decoder::open((self.audio)(recording.hash)?)?, recording.channel)?)
                    }
                };
                Ok::<_, Cause>(cut(excerpts, recording, &mark.span(recording))?.1?)
            };
            for mark in &entry.marks {
                let folder = format!("{}/", mark.status.as_ref().expect("it is from a study").clip);
                match clip_of(mark).and_then(|clip| Ok(arrays(&clip)?)).in_file(&name) {
                    Ok(arrays) => arrays.into_iter().try_for_each(|array| put(&mut npz, &folder, array))?,
                    Err(problem) => self.problems.push(problem),
                }
            }
        }
        npz.finish().map(drop)
    }
}
