//! Any part of a recording, without decoding the rest.

use std::ops::Range;

use crate::audio::{AudioError, Decoder};

/// A step this far back or forward needs no seek, which in some formats means a search from the start.
const NEAR_SECS: u64 = 2;
/// Room is made for a span beforehand, up to this many samples, and for what its last block holds beyond it.
const MOST_RESERVED: u64 = 1 << 20;
const SPARE: usize = 8192;

/// Reads spans of one channel, in any order.
pub struct Excerpts<'a> {
    decoder: Decoder<'a>,
    channel: usize,
    /// The latest samples, which end where the decoder stands.
    kept: Vec<f32>,
    end: u64,
}

impl<'a> Excerpts<'a> {
    pub fn new(decoder: Decoder<'a>, channel: usize) -> Result<Self, AudioError> {
        match channel < decoder.channels() {
            true => Ok(Self { decoder, channel, kept: Vec::new(), end: 0 }),
            false => Err(AudioError::Damaged(format!("it has no channel {}", channel + 1))),
        }
    }

    /// As many of these samples as the recording has.
    pub fn read(&mut self, span: Range<u64>) -> Result<Vec<f32>, AudioError> {
        let near = NEAR_SECS * u64::from(self.decoder.sample_rate_hz());
        if span.start < self.end - self.kept.len() as u64 || span.start > self.end + near {
            self.kept.clear();
            self.end = self.decoder.seek_before(span.start)?;
        }
        self.kept.reserve(span.end.saturating_sub(span.start.max(self.end)).min(MOST_RESERVED) as usize + SPARE);
        while self.end < span.end
            && let Some(block) = self.decoder.next_block()?
        {
            if self.end < span.start {
                self.kept.clear();
            }
            self.kept.extend(&block[self.channel]);
            self.end += block[0].len() as u64;
        }
        let first = self.end - self.kept.len() as u64;
        let within = |position: u64| (position.clamp(first, self.end) - first) as usize;
        let samples = self.kept[within(span.start.min(span.end))..within(span.end)].to_vec();
        self.kept.drain(..self.kept.len().saturating_sub(near as usize));
        Ok(samples)
    }
}
