//! Browser blobs as files that Rust can read.
//!
//! Each reading is a round trip to the browser's own process, which takes longer than analysing a clip. So a piece
//! outlives a seek, and small blobs that are read in turn are fetched together.

use std::{
    cell::RefCell,
    io::{self, Read, Seek, SeekFrom},
    sync::Arc,
};

use handwave_formats::{
    audio::{AudioError, Decoder},
    folder::seek,
};
use handwave_wire::describe;
use js_sys::{Array, Map, Uint8Array};
use send_wrapper::SendWrapper;
use web_sys::{Blob, FileReaderSync};

const PIECE_BYTES: f64 = 1_048_576.0;
const MOST_TOGETHER: usize = 32;
const PRESSURE: u32 = 15;

/// Reads piece by piece, so that a long recording is never in memory whole.
pub struct BlobReader {
    blob: SendWrapper<Blob>,
    size: u64,
    position: u64,
    /// The latest piece, and where it starts.
    piece: (Arc<[u8]>, u64),
}

/// The small blobs that a job is going to read.
#[derive(Default)]
struct Expected {
    blobs: Vec<Blob>,
    /// The place of each among them.
    places: Map,
    /// The bytes of a run of them, and the place of its first.
    run: (Vec<Arc<[u8]>>, usize),
}

thread_local! {
    static EXPECTED: RefCell<Expected> = RefCell::default();
}

/// Names the blobs that will be read, as nearly in order as is known, and forgets those that were named before.
pub fn expect<'a>(blobs: impl IntoIterator<Item = &'a Blob>) {
    let mut expected = Expected::default();
    for blob in blobs.into_iter().filter(|blob| blob.size() <= PIECE_BYTES) {
        if !expected.places.has(blob) {
            expected.places.set(blob, &(expected.blobs.len() as f64).into());
            expected.blobs.push(blob.clone());
        }
    }
    EXPECTED.set(expected);
}

impl Expected {
    /// `None` for another blob, and where any of a run cannot be read.
    fn bytes_of(&mut self, blob: &Blob) -> Option<Arc<[u8]>> {
        let (place, (run, first)) = (self.places.get(blob).as_f64()? as usize, &self.run);
        if !(*first..first + run.len()).contains(&place) {
            // Runs only grow while the order holds.
            let count = if place == first + run.len() { (2 * run.len()).clamp(1, MOST_TOGETHER) } else { 1 };
            let blobs = &self.blobs[place..self.blobs.len().min(place + count)];
            self.run = Default::default();
            let (all, mut start) =
                (fetch(&Blob::new_with_blob_sequence(&blobs.iter().collect::<Array>()).ok()?).ok()?, 0);
            let part = |blob: &Blob| {
                let end = start + blob.size() as u32;
                all.subarray(std::mem::replace(&mut start, end), end).to_vec().into()
            };
            self.run = (blobs.iter().map(part).collect(), place);
        }
        Some(self.run.0[place - self.run.1].clone())
    }
}

fn fetch(blob: &Blob) -> io::Result<Uint8Array> {
    let bytes = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(blob));
    let bytes = Uint8Array::new(&bytes.map_err(|error| io::Error::other(describe(error)))?.into());
    // Only a full collection frees these pieces, and the browser would let 200 MB of them gather first. It counts
    // this buffer toward that, though one that is never touched takes no memory.
    drop(js_sys::ArrayBuffer::new(PRESSURE * bytes.length().min(PIECE_BYTES as u32)));
    Ok(bytes)
}

pub fn reader(blob: &Blob) -> BlobReader {
    let piece = EXPECTED.with_borrow_mut(|expected| expected.bytes_of(blob)).unwrap_or_default();
    BlobReader { blob: SendWrapper::new(blob.clone()), size: blob.size() as u64, position: 0, piece: (piece, 0) }
}

pub fn decoder(blob: &Blob) -> Result<Decoder<'static>, AudioError> {
    Decoder::open(Box::new(reader(blob)))
}

pub fn from_bytes(bytes: &[u8]) -> Blob {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).expect("bytes make a blob")
}

pub fn to_bytes(blob: &Blob) -> io::Result<Vec<u8>> {
    Ok(fetch(blob)?.to_vec())
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        if !(self.piece.1..self.piece.1 + self.piece.0.len() as u64).contains(&self.position) {
            let piece = self.blob.slice_with_f64_and_f64(self.position as f64, self.position as f64 + PIECE_BYTES);
            self.piece = (to_bytes(&piece.map_err(|error| io::Error::other(describe(error)))?)?.into(), self.position);
        }
        let count = (&self.piece.0[(self.position - self.piece.1) as usize..]).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = seek(self.position, self.size, to)?;
        Ok(self.position)
    }
}
