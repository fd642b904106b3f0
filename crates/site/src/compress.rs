//! Copies in Brotli, for the server to send.

use std::path::{Path, PathBuf};

use brotli::enc::BrotliEncoderParams;
use rayon::prelude::*;

use crate::{
    folder::{self, Files},
    sha256,
};

/// The best quality takes seconds for each megabyte, so it is not spent on what only some visitors need.
const RARELY_NEEDED: [&str; 2] = ["engine-gpu_bg.wasm", "jobs_bg.wasm"];

/// A copy of each file, under the name by which the server finds it. Those in `cache` are not made again.
pub fn copies(files: &Files, cache: &Path) -> anyhow::Result<Files> {
    let cached = folder::read(cache)?;
    let compress = |(path, bytes): (&PathBuf, &Vec<u8>)| {
        let name = PathBuf::from(sha256(bytes));
        if let Some(copy) = cached.get(&name) {
            return Ok((name, copy.clone()));
        }
        let quality = if RARELY_NEEDED.iter().any(|rare| path.ends_with(rare)) { 7 } else { 11 };
        let (settings, mut copy) = (BrotliEncoderParams { quality, lgwin: 23, ..Default::default() }, Vec::new());
        brotli::BrotliCompress(&mut bytes.as_slice(), &mut copy, &settings)?;
        Ok((name, copy))
    };
    let copies = files.iter().par_bridge().map(compress).collect::<anyhow::Result<Files>>()?;
    folder::replace(cache, &copies)?;
    Ok(copies.into_iter().map(|(name, copy)| (Path::new(folder::BROTLI).join(name), copy)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_named_by_its_original_and_the_cache_keeps_only_the_present_ones() {
        let cache = tempfile::tempdir().unwrap();
        for text in ["first ", "second ", "second "].map(|word| word.repeat(100).into_bytes()) {
            let copies = copies(&Files::from([("app.js".into(), text.clone())]), cache.path()).unwrap();
            let mut expanded = Vec::new();
            let copy = &copies[&Path::new(".brotli").join(sha256(&text))];
            brotli::BrotliDecompress(&mut copy.as_slice(), &mut expanded).unwrap();
            assert_eq!(expanded, text);
            assert_eq!(folder::read(cache.path()).unwrap().len(), 1);
        }
    }
}
