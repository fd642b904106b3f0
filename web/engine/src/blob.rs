//! Browser blobs as files that Rust can read.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use handwave_formats::{
    audio::{AudioError, Decoder},
    folder::seek,
};
use handwave_wire::describe;
use js_sys::{Array, Uint8Array};
use send_wrapper::SendWrapper;
use web_sys::{Blob, FileReaderSync};

const MOST_BUFFERED: usize = 1 << 20;
const PRESSURE: u32 = 15;

/// Reads piece by piece, so that a long recording is never in memory whole.
pub struct BlobReader {
    blob: SendWrapper<Blob>,
    position: u64,
}

pub fn reader(blob: &Blob) -> BufReader<BlobReader> {
    let capacity = (blob.size() as usize).clamp(1, MOST_BUFFERED);
    BufReader::with_capacity(capacity, BlobReader { blob: SendWrapper::new(blob.clone()), position: 0 })
}

pub fn decoder(blob: &Blob) -> Result<Decoder<'static>, AudioError> {
    Decoder::open(Box::new(reader(blob)))
}

pub fn from_bytes(bytes: &[u8]) -> Blob {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).expect("bytes make a blob")
}

pub fn to_bytes(blob: &Blob) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader(blob).read_to_end(&mut bytes).map(|_| bytes)
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        if start >= self.blob.size() {
            return Ok(0);
        }
        let piece = self.blob.slice_with_f64_and_f64(start, start + buffer.len() as f64);
        let bytes = piece.and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece));
        let bytes = Uint8Array::new(&bytes.map_err(|error| io::Error::other(describe(error)))?.into());
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        // Only a full collection frees these pieces, and the browser would let 200 MB of them gather first. It counts
        // this buffer toward that, though one that is never touched takes no memory.
        drop(js_sys::ArrayBuffer::new(PRESSURE * bytes.length().min(MOST_BUFFERED as u32)));
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = seek(self.position, self.blob.size() as u64, to)?;
        Ok(self.position)
    }
}
