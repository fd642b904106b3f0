//! Cuts a stream into overlapping windows.

/// One stretch of the stream.
pub(crate) struct Window<'a, T> {
    /// The position of its first sample.
    pub start: u64,
    /// How far after `start` it would begin with an exact hop, as a fraction of a sample.
    pub late: f64,
    pub samples: &'a [T],
}

/// Window `t` starts at sample `floor(t * hop)`. The hop may be a fraction, and nothing is padded.
pub(crate) struct Framer<T> {
    buffer: Vec<T>,
    /// The stream position of `buffer[0]`.
    offset: u64,
    len: usize,
    hop_numerator: u64,
    hop_denominator: u64,
    next: u64,
}

impl<T: Copy> Framer<T> {
    /// Windows of `len` samples, `windows` of them to every `samples` of the stream.
    pub fn new(len: usize, samples: u32, windows: u32) -> Self {
        assert!(samples.div_ceil(windows) as usize <= len, "windows must cover the stream");
        Self {
            buffer: Vec::with_capacity(len + len.max(4096)),
            offset: 0,
            len,
            hop_numerator: samples.into(),
            hop_denominator: windows.into(),
            next: 0,
        }
    }

    pub fn push(&mut self, mut samples: &[T], mut on_window: impl FnMut(Window<'_, T>)) {
        while !samples.is_empty() {
            if self.buffer.len() == self.buffer.capacity() {
                let start = self.next * self.hop_numerator / self.hop_denominator;
                self.buffer.drain(..(start - self.offset) as usize);
                self.offset = start;
            }
            let (now, later) = samples.split_at(samples.len().min(self.buffer.capacity() - self.buffer.len()));
            self.buffer.extend_from_slice(now);
            samples = later;
            loop {
                let exact = self.next * self.hop_numerator;
                let start = exact / self.hop_denominator;
                let from = (start - self.offset) as usize;
                let Some(samples) = self.buffer.get(from..from + self.len) else { break };
                let late = (exact % self.hop_denominator) as f64 / self.hop_denominator as f64;
                on_window(Window { start, late, samples });
                self.next += 1;
            }
        }
    }
}
