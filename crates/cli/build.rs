//! Puts the built site, which `HANDWAVE_SITE` names, into the binary, with a compressed copy of each file.
//!
//! Checks and tests compile without a site, and `serve` then says that it is missing.

use std::{
    collections::HashSet,
    env,
    error::Error,
    fmt::Write,
    fs,
    hash::{DefaultHasher, Hasher},
    path::PathBuf,
};

use brotli::enc::BrotliEncoderParams;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=HANDWAVE_SITE");
    println!("cargo::rerun-if-changed=../../public/models");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (mut list, mut wanted) = (String::new(), HashSet::new());
    if let Ok(site) = env::var("HANDWAVE_SITE") {
        println!("cargo::rerun-if-changed={site}");
        for entry in walkdir::WalkDir::new(&site).sort_by_file_name() {
            let file = entry?.into_path();
            if file.is_dir() {
                continue;
            }
            let (bytes, mut hasher) = (fs::read(&file)?, DefaultHasher::new());
            hasher.write(&bytes);
            let tag = format!("{:016x}", hasher.finish());
            let compressed = out.join(format!("{tag}.br"));
            if !compressed.exists() {
                // The best setting takes seconds for each megabyte, so it is spent on what every visitor needs.
                let rare = ["engine-gpu_bg.wasm", "jobs_bg.wasm"].iter().any(|name| file.ends_with(name));
                let settings =
                    BrotliEncoderParams { quality: if rare { 7 } else { 11 }, lgwin: 23, ..Default::default() };
                let mut small = Vec::new();
                brotli::BrotliCompress(&mut bytes.as_slice(), &mut small, &settings)?;
                fs::write(&compressed, small)?;
            }
            let path = file.strip_prefix(&site)?.to_string_lossy().replace('\\', "/");
            write!(list, "Asset {{ path: {path:?}, tag: {tag:?}, bytes: include_bytes!({file:?}), ")?;
            writeln!(list, "brotli: include_bytes!({compressed:?}) }},")?;
            wanted.insert(compressed);
        }
    }
    for stale in fs::read_dir(&out)?.flatten().map(|entry| entry.path()).filter(|path| !wanted.contains(path)) {
        fs::remove_file(stale)?;
    }
    Ok(fs::write(out.join("site.rs"), format!("&[{list}]"))?)
}
