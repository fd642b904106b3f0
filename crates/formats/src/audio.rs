//! Decodes audio files as a stream: WAV, FLAC, MP3, Ogg Vorbis and M4A.

use std::io::{self, Read, Seek};

use symphonia::{
    core::{
        codecs::{
            audio::{
                AudioDecoder,
                well_known::{CODEC_ID_PCM_F32LE, CODEC_ID_PCM_S16LE},
            },
            registry::CodecRegistry,
        },
        errors::Error,
        formats::{
            FormatReader, SeekMode, SeekTo, TrackType,
            probe::{Hint, Probe},
        },
        io::MediaSourceStream,
        units::Timestamp,
    },
    default::{codecs, formats},
};

use crate::wav::Mended;

/// The endings by which audio files are known in a folder.
pub const EXTENSIONS: [&str; 8] = ["wav", "wave", "flac", "mp3", "ogg", "oga", "m4a", "aac"];
/// A lossy codec needs this many samples before its output is right again after a seek.
const WARM_UP: u64 = 16_384;
/// As many as the decoder has positions for.
const MAX_CHANNELS: usize = 26;
/// Floating-point files may go past full scale, but not so far that their squares overflow.
const MAX_SAMPLE: f32 = 1e5;

/// The bytes of a file, wherever they are.
pub trait Source: Read + Seek + Send + Sync {}
impl<T: Read + Seek + Send + Sync> Source for T {}

#[derive(Debug, thiserror::Error)]
pub enum AudioError {
    #[error("the file is empty")]
    Empty,
    #[error("this is not audio that Handwave reads (WAV, FLAC, MP3, Ogg Vorbis or M4A)")]
    NotAudio,
    #[error("the file has a header and no audio")]
    OnlyHeader,
    #[error("Handwave does not read this kind of audio: {0}")]
    Unsupported(String),
    #[error("the audio is damaged: {0}")]
    Damaged(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<Error> for AudioError {
    fn from(error: Error) -> Self {
        match error {
            Error::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => Self::OnlyHeader,
            Error::IoError(error) => Self::Io(error),
            Error::Unsupported(what) if what.contains("probe") => Self::NotAudio,
            Error::Unsupported(what) => Self::Unsupported(what.into()),
            Error::DecodeError(what) if what.contains("channel count") => {
                Self::Unsupported(format!("no channels, or more than {MAX_CHANNELS}"))
            }
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// Whether a name has the ending of an audio file.
pub fn is_audio(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// The ending to write a recording of this name with.
pub(crate) fn ending(name: &str) -> String {
    let is_known = is_audio(name) || crate::handwriting::is_handwriting(name);
    name.rsplit('.').next().filter(|_| is_known).unwrap_or(if name == "written" { "csv" } else { "wav" }).into()
}

/// An open audio file, at the file's own rate and with its channels apart.
pub struct Decoder<'a> {
    reader: Box<dyn FormatReader + 'a>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    sample_rate_hz: u32,
    block: Vec<Vec<f32>>,
    /// Whether `block` has yet to be handed out.
    fresh: bool,
    stated_frames: Option<u64>,
    share_kept: Option<f64>,
    /// The seconds in one tick of the track's clock, and that clock at the first block and at the present one.
    tick_secs: Option<f64>,
    first_tick: i64,
    tick: i64,
}

impl<'a> Decoder<'a> {
    /// Fails unless the file holds at least one sample.
    pub fn open(source: Box<dyn Source + 'a>) -> Result<Self, AudioError> {
        Self::open_with(source, symphonia::default::get_probe(), symphonia::default::get_codecs())
    }

    /// The same for WAV and FLAC alone. A program that calls only this holds no other format's code.
    pub fn open_lossless(mut source: Box<dyn Source + 'a>) -> Result<Self, AudioError> {
        // The probe would also find their marks inside other containers.
        let mut mark = [0; 4];
        source.read_exact(&mut mark)?;
        source.rewind()?;
        if ![b"RIFF", b"RF64", b"fLaC"].contains(&&mark) {
            return Err(AudioError::NotAudio);
        }
        let (mut probe, mut registry) = (Probe::new(), CodecRegistry::new());
        probe.register_format::<formats::WavReader<'_>>();
        probe.register_format::<formats::FlacReader<'_>>();
        registry.register_audio_decoder::<codecs::PcmDecoder>();
        registry.register_audio_decoder::<codecs::FlacDecoder>();
        Self::open_with(source, &probe, &registry)
    }

    fn open_with(source: Box<dyn Source + 'a>, probe: &Probe, registry: &CodecRegistry) -> Result<Self, AudioError> {
        let mended = Mended::new(source)?;
        let share_kept = mended.share_kept;
        let stream = MediaSourceStream::new(Box::new(mended), Default::default());
        let reader = probe.probe(&Hint::new(), stream, Default::default(), Default::default())?;
        let track = reader.default_track(TrackType::Audio).ok_or(AudioError::NotAudio)?;
        let parameters =
            track.codec_params.as_ref().and_then(|parameters| parameters.audio()).ok_or(AudioError::NotAudio)?;
        let codec = registry.make_audio_decoder(parameters, &Default::default())?;
        let tick_secs = track.time_base.map(|base| f64::from(base.numer.get()) / f64::from(base.denom.get()));
        let (track, stated_frames, block) = (track.id, track.num_frames, Vec::new());
        let mut decoder = Self {
            track,
            reader,
            codec,
            sample_rate_hz: 0,
            block,
            fresh: true,
            stated_frames,
            share_kept,
            tick_secs,
            first_tick: 0,
            tick: 0,
        };
        if !decoder.decode()? {
            return Err(AudioError::OnlyHeader);
        }
        decoder.first_tick = decoder.tick;
        match (decoder.channels(), decoder.sample_rate_hz) {
            (_, 0) => Err(AudioError::Damaged("its sample rate is 0".into())),
            (1..=MAX_CHANNELS, _) => Ok(decoder),
            (channels, _) => Err(AudioError::Unsupported(format!("{channels} channels"))),
        }
    }

    pub fn sample_rate_hz(&self) -> u32 {
        self.sample_rate_hz
    }

    pub fn channels(&self) -> usize {
        self.block.len()
    }

    /// The length that the header claims.
    pub fn stated_frames(&self) -> Option<u64> {
        self.stated_frames
    }

    /// The length of the file as it was written. Only a lossless one states that exactly.
    pub(crate) fn written_frames(&self) -> Option<u64> {
        let stated = self.stated_frames.filter(|_| !self.is_lossy())?;
        Some(self.share_kept.map_or(stated, |share| (stated as f64 / share) as u64))
    }

    pub fn is_lossy(&self) -> bool {
        let name = self.codec.codec_info().short_name;
        !name.starts_with("pcm") && name != "flac"
    }

    /// Goes to this sample or a little before it, and returns where the next block starts.
    pub fn seek_before(&mut self, sample: u64) -> Result<u64, AudioError> {
        let samples_per_tick = self.tick_secs.map_or(1.0, |secs| secs * f64::from(self.sample_rate_hz));
        let last = self.stated_frames.map_or(sample, |frames| frames.saturating_sub(1));
        let ticks = (sample.min(last).saturating_sub(WARM_UP) as f64 / samples_per_tick) as i64;
        let ts = Timestamp::new(self.first_tick + ticks);
        self.reader.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track })?;
        self.codec.reset();
        self.fresh = self.decode()?;
        Ok(if self.fresh { ((self.tick - self.first_tick) as f64 * samples_per_tick).round() as u64 } else { sample })
    }

    /// The next samples of each channel; `None` at the end, or where an interrupted file stops.
    pub fn next_block(&mut self) -> Result<Option<&[Vec<f32>]>, AudioError> {
        let more = std::mem::take(&mut self.fresh) || self.decode()?;
        Ok(more.then_some(&self.block))
    }

    fn decode(&mut self) -> Result<bool, AudioError> {
        loop {
            let packet = match self.reader.next_packet().map_err(AudioError::from) {
                Ok(Some(packet)) if packet.track_id != self.track => continue,
                Ok(Some(packet)) => packet,
                Ok(None) | Err(AudioError::OnlyHeader) => return Ok(false),
                Err(error) => return Err(error),
            };
            if self.unpack_plain(&packet.data) {
                self.tick = packet.pts.get();
                return if self.codec.codec_params().codec == CODEC_ID_PCM_S16LE {
                    Ok(true)
                } else {
                    self.check_block()
                };
            }
            let audio = match self.codec.decode(&packet).map_err(AudioError::from) {
                Ok(audio) if audio.is_empty() => continue,
                Ok(audio) => audio,
                // Only the last packet can be cut short.
                Err(error) => {
                    return if matches!(self.reader.next_packet(), Ok(Some(_))) { Err(error) } else { Ok(false) };
                }
            };
            if !self.block.is_empty()
                && (audio.spec().rate(), audio.num_planes()) != (self.sample_rate_hz, self.block.len())
            {
                return Err(AudioError::Unsupported("a rate or channels that change within the file".into()));
            }
            self.sample_rate_hz = audio.spec().rate();
            self.tick = packet.pts.get().saturating_add_unsigned(packet.trim_start.get());
            audio.copy_to_vecs_planar(&mut self.block);
            return self.check_block();
        }
    }

    /// The commonest WAV files need no codec, which takes a sample at a time. It has read their first block.
    fn unpack_plain(&mut self, bytes: &[u8]) -> bool {
        let ([samples], parameters) = (&mut self.block[..], self.codec.codec_params()) else { return false };
        samples.clear();
        match (parameters.codec, parameters.bits_per_coded_sample.or(parameters.bits_per_sample)) {
            (CODEC_ID_PCM_S16LE, Some(16)) => {
                samples.extend(bytes.as_chunks().0.iter().map(|&it| f32::from(i16::from_le_bytes(it)) / 32768.0))
            }
            (CODEC_ID_PCM_F32LE, _) => samples.extend(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it))),
            _ => {}
        }
        !samples.is_empty()
    }

    fn check_block(&self) -> Result<bool, AudioError> {
        let usable =
            |samples: &Vec<f32>| samples.iter().fold(true, |usable, sample| usable & (sample.abs() <= MAX_SAMPLE));
        match self.block.iter().all(usable) {
            true => Ok(true),
            false => Err(AudioError::Damaged("a sample is not a number, or far past full scale".into())),
        }
    }
}
