//! Writing WAV files, and mending the headers of those that were never finished.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use hound::{SampleFormat, WavSpec, WavWriter};
use symphonia::core::io::MediaSource;

use crate::audio::{AudioError, Source};

/// The chunks before the audio must end within this many bytes to be mended.
const HEAD_BYTES: u64 = 4096;
/// A recorder that does not know the size yet writes the largest that it can, and promises nothing by that.
const OPEN_ENDED_BYTES: u32 = 0x7fff_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Half the size, for sound whose own noise is louder than the rounding.
    Int16,
    /// Exactly the samples given.
    Float32,
}

/// A mono WAV file.
pub fn write_wav(samples: &[f32], sample_rate_hz: u32, depth: Depth) -> Vec<u8> {
    let (bits_per_sample, sample_format) = match depth {
        Depth::Int16 => (16, SampleFormat::Int),
        Depth::Float32 => (32, SampleFormat::Float),
    };
    let mut bytes = Cursor::new(Vec::with_capacity(samples.len() * usize::from(bits_per_sample / 8) + 128));
    let write = |bytes| {
        let mut writer = WavWriter::new(
            bytes,
            WavSpec { channels: 1, sample_rate: sample_rate_hz, bits_per_sample, sample_format },
        )?;
        for &sample in samples {
            match depth {
                Depth::Int16 => writer.write_sample((sample * 32768.0).round() as i16)?,
                Depth::Float32 => writer.write_sample(sample)?,
            }
        }
        writer.finalize()
    };
    write(&mut bytes).expect("writing to memory does not fail");
    bytes.into_inner()
}

/// A file whose first bytes are replaced by mended ones.
///
/// A recorder writes a WAV file's sizes last, so one that was interrupted says 0 or something too
/// large. RF64 keeps its sizes elsewhere. In each case the audio runs to the end of the file.
pub(crate) struct Mended<'a> {
    source: Box<dyn Source + 'a>,
    head: Vec<u8>,
    position: u64,
    len: u64,
    /// How much of the audio that its header promises the file has, if that is not all.
    pub share_kept: Option<f64>,
}

impl<'a> Mended<'a> {
    pub fn new(mut source: Box<dyn Source + 'a>) -> Result<Self, AudioError> {
        let len = source.seek(SeekFrom::End(0))?;
        let mut head = Vec::new();
        source.rewind()?;
        source.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        source.rewind()?;
        let share_kept = match head.get(..4).zip(head.get(8..12)) {
            _ if len == 0 => return Err(AudioError::Empty),
            Some((b"RIFX", b"WAVE")) => return Err(AudioError::Unsupported("big-endian WAV".into())),
            Some((b"RIFF" | b"RF64", b"WAVE")) => mend(&mut head, len),
            _ => None,
        };
        Ok(Self { source, head, position: 0, len, share_kept })
    }
}

/// Returns [`Mended::share_kept`].
fn mend(head: &mut [u8], file_len: u64) -> Option<f64> {
    let number = |head: &[u8], at: usize| Some(u32::from_le_bytes(*head.get(at..)?.first_chunk()?));
    // All ones means "to the end of the file".
    head[..8].copy_from_slice(b"RIFF\xff\xff\xff\xff");
    let (mut at, mut long_size) = (12, None);
    while let Some(size) = number(head, at + 4) {
        match &head[at..at + 4] {
            b"ds64" if number(head, at + 20) == Some(0) => long_size = number(head, at + 16),
            // Samples of 12 or 20 bits fill the top of whole bytes, and can be read as those.
            b"fmt " if head.get(at + 22).is_some_and(|&bits| bits < 32) && head[at + 8] == 1 => {
                head[at + 22] = head[at + 22].next_multiple_of(8);
            }
            // The decoder wants exactly 18 bytes for A-law and µ-law, and then skips as many more as they state.
            b"fmt " if (20..256).contains(&size) && head.len() > at + 25 && matches!(head[at + 8], 6 | 7) => {
                (head[at + 4], head[at + 24], head[at + 25]) = (18, size as u8 - 18, 0);
            }
            b"data" => {
                let size = long_size.unwrap_or(size);
                let unfinished = size == 0 || at as u64 + 8 + u64::from(size) > file_len;
                let rest = u32::try_from(file_len - at as u64 - 8).unwrap_or(u32::MAX);
                head[at + 4..at + 8].copy_from_slice(&if unfinished { rest } else { size }.to_le_bytes());
                return (rest < size && size < OPEN_ENDED_BYTES).then(|| f64::from(rest) / f64::from(size));
            }
            _ => {}
        }
        at += 8 + size.min(HEAD_BYTES as u32).next_multiple_of(2) as usize;
    }
    None
}

impl Read for Mended<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let mended = &self.head[self.position.min(self.head.len() as u64) as usize..];
        let overlap = count.min(mended.len());
        buffer[..overlap].copy_from_slice(&mended[..overlap]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Mended<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.source.seek(to)?;
        Ok(self.position)
    }
}

impl MediaSource for Mended<'_> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len)
    }
}
