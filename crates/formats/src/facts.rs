//! What one pass over a recording tells, and the clips that can then be cut from it.

use handwave_signal::{
    CLIPPING_LEVEL, Kind,
    carrier::CarrierFinder,
    clip::{self, Clip, ClipError},
    lanes,
};
use handwave_study::{Hash, Origin, Recording};

use crate::{
    Cause,
    audio::{AudioError, Decoder},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub sample_rate_hz: u32,
    pub channels: usize,
    /// The samples in one channel.
    pub frames: u64,
    pub carrier_hz: Option<f64>,
    /// The channel to listen to: the one with the strongest tone, or else the loudest.
    /// Channels are never averaged, since a tone can reach two microphones in opposite phase.
    pub channel: usize,
    /// Half that channel's range, so that a constant offset counts as silence.
    pub peak: f32,
    pub clipped: bool,
    written_frames: Option<u64>,
}

/// A file that ends before its header says that it does.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the file is cut short: it holds {secs:.2} of its {written_secs:.2} s, so the end of a gesture may be missing")]
pub struct CutShort {
    pub secs: f64,
    pub written_secs: f64,
}

/// Some programs count the header among the audio, which is no loss.
const NEGLIGIBLE_SECS: f64 = 0.01;

/// What a stored recording is of.
pub fn kind_of(recording: &Recording) -> Kind {
    if recording.is_handwriting() { Kind::Handwriting } else { Kind::of(recording.carrier_hz) }
}

impl Facts {
    /// Reads a recording to its end in constant memory.
    pub fn of(decoder: Decoder<'_>) -> Result<Self, AudioError> {
        Self::while_reading(decoder, |_| Ok::<_, AudioError>(true))
    }

    /// A guess from the first seconds and the header, for showing a long recording before it has been read.
    pub fn glance(decoder: Decoder<'_>) -> Result<Option<Self>, AudioError> {
        let (Some(frames), mut left) = (decoder.stated_frames(), 5 * decoder.sample_rate_hz() as usize) else {
            return Ok(None);
        };
        let facts = Self::while_reading(decoder, |block| {
            left = left.saturating_sub(block[0].len());
            Ok::<_, AudioError>(left > 0)
        })?;
        Ok(Some(Self { frames, ..facts }))
    }

    /// As a study holds them.
    pub fn recording(&self, hash: Hash, origin: Origin) -> Recording {
        let Self { sample_rate_hz, frames, channel, carrier_hz, clipped, .. } = *self;
        Recording { hash, origin, sample_rate_hz, frames, channel, carrier_hz, clipped }
    }

    /// Stops early if `on_block` returns false.
    fn while_reading<E: From<AudioError>>(
        mut decoder: Decoder<'_>,
        mut on_block: impl FnMut(&[Vec<f32>]) -> Result<bool, E>,
    ) -> Result<Self, E> {
        let (sample_rate_hz, channels) = (decoder.sample_rate_hz(), decoder.channels());
        let mut finders: Vec<CarrierFinder> =
            (0..channels).filter_map(|_| CarrierFinder::new(sample_rate_hz).ok()).collect();
        let (mut frames, mut ranges) = (0, vec![(f32::MAX, f32::MIN); channels]);
        while let Some(block) = decoder.next_block()? {
            frames += block[0].len() as u64;
            finders.iter_mut().zip(block).for_each(|(finder, samples)| finder.push(samples));
            for (range, samples) in ranges.iter_mut().zip(block) {
                let [low, high] = lanes::range(samples);
                *range = (range.0.min(low), range.1.max(high));
            }
            if !on_block(block)? {
                break;
            }
        }
        let peak = |channel: usize| (ranges[channel].1 - ranges[channel].0) / 2.0;
        let tones = finders.iter().enumerate().filter_map(|(channel, finder)| Some((channel, finder.tone()?)));
        let tone = tones.max_by(|a, b| a.1.power.total_cmp(&b.1.power));
        let loudest = || (0..channels).rev().max_by(|&a, &b| peak(a).total_cmp(&peak(b))).unwrap_or(0);
        let channel = tone.map_or_else(loudest, |(channel, _)| channel);
        let clipped = ranges[channel].1.max(-ranges[channel].0) >= CLIPPING_LEVEL;
        Ok(Self {
            sample_rate_hz,
            channels,
            frames,
            carrier_hz: tone.map(|(_, tone)| tone.hz),
            channel,
            peak: peak(channel),
            clipped,
            written_frames: decoder.written_frames(),
        })
    }

    pub fn kind(&self) -> Kind {
        Kind::of(self.carrier_hz)
    }

    pub fn secs(&self) -> f64 {
        self.frames as f64 / f64::from(self.sample_rate_hz)
    }

    pub fn cut_short(&self) -> Option<CutShort> {
        let written_secs = self.written_frames? as f64 / f64::from(self.sample_rate_hz);
        (written_secs > self.secs() + NEGLIGIBLE_SECS).then(|| CutShort { secs: self.secs(), written_secs })
    }

    /// Says why the recording cannot serve as this kind of signal, if it cannot.
    pub fn check(&self, kind: Kind) -> Result<(), ClipError> {
        clip::check_fit(kind, self.sample_rate_hz, self.frames, self.peak, self.carrier_hz)
    }

    /// Believes a stated carrier over the strongest tone, which may be a neighbour's.
    pub fn with_stated_carrier(mut self, stated_hz: Option<f64>) -> Self {
        if let (Some(found), Some(stated)) = (self.carrier_hz, stated_hz)
            && (found - stated).abs() > 30.0
        {
            self.carrier_hz = Some(stated);
        }
        self
    }
}

/// A whole recording as one clip, of the `wanted` kind or else of whichever it is.
pub fn read_clip(
    decoder: Decoder<'_>,
    wanted: Option<Kind>,
    stated_carrier_hz: Option<f64>,
) -> Result<(Clip, Option<CutShort>), Cause> {
    handwave_signal::check_rate(decoder.sample_rate_hz()).map_err(ClipError::from)?;
    let most = (clip::LONGEST_SECS * decoder.sample_rate_hz() as f32) as usize;
    let mut channels = vec![Vec::new(); decoder.channels()];
    let facts = Facts::while_reading(decoder, |block| {
        channels.iter_mut().zip(block).for_each(|(kept, samples): (&mut Vec<f32>, _)| kept.extend(samples));
        if channels[0].len() > most { Err(Cause::Clip(ClipError::TooLong)) } else { Ok(true) }
    })?
    .with_stated_carrier(stated_carrier_hz);
    facts.check(wanted.unwrap_or(facts.kind()))?;
    Ok((Clip::from_audio(&channels[facts.channel], facts.sample_rate_hz, facts.carrier_hz)?, facts.cut_short()))
}
