//! Cuts a stream into overlapping windows.

/// One stretch of the stream.
pub(crate) struct Window<'a, T> {
    /// The position of its first sample.
    pub start: u64,
    /// How far after `start` it would begin with an exact hop, in parts of a sample, of which there are `windows`.
    pub late: u32,
    pub samples: &'a [T],
}

/// Window `t` starts at sample `floor(t * hop)`. The hop may be a fraction, and nothing is padded.
pub(crate) struct Framer<T> {
    buffer: Vec<T>,
    /// The stream position of `buffer[0]`.
    offset: u64,
    len: usize,
    /// The hop and the next window's start, each in whole samples and in `parts` of one.
    hop: (u64, u32),
    next: (u64, u32),
    parts: u32,
}

impl<T: Copy> Framer<T> {
    /// Windows of `len` samples, `windows` of them to every `samples` of the stream.
    pub fn new(len: usize, samples: u32, windows: u32) -> Self {
        assert!(samples.div_ceil(windows) as usize <= len, "windows must cover the stream");
        Self {
            buffer: Vec::with_capacity(2 * len + 4096),
            offset: 0,
            len,
            hop: ((samples / windows).into(), samples % windows),
            next: (0, 0),
            parts: windows,
        }
    }

    /// Only the windows that began in an earlier block are copied.
    #[inline(always)]
    pub fn push(&mut self, samples: &[T], mut on_window: impl FnMut(Window<'_, T>)) {
        let (first, joined) = (self.offset + self.buffer.len() as u64, &samples[..samples.len().min(self.len)]);
        if self.buffer.len() + joined.len() > self.buffer.capacity() {
            self.buffer.drain(..(self.next.0 - self.offset) as usize);
            self.offset = self.next.0;
        }
        self.buffer.extend_from_slice(joined);
        loop {
            let (start, late) = self.next;
            let (source, from) = if start < first { (&self.buffer[..], self.offset) } else { (samples, first) };
            let Some(samples) = source[(start - from) as usize..].get(..self.len) else { break };
            on_window(Window { start, late, samples });
            let carry = late + self.hop.1 >= self.parts;
            self.next = (start + self.hop.0 + u64::from(carry), late + self.hop.1 - if carry { self.parts } else { 0 });
        }
        if joined.len() < samples.len() {
            self.buffer.clear();
            self.buffer.extend_from_slice(&samples[(self.next.0 - first) as usize..]);
            self.offset = self.next.0;
        }
    }
}
