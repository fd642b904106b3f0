//! Puts the site into the binary, with a compressed copy of each file.
//!
//! `HANDWAVE_SITE` names a site that is built already, or is `none` for checks that need no site. Without it, as under
//! `cargo install`, the site is built here.

use std::{
    collections::HashSet,
    env,
    error::Error,
    fmt::Write,
    fs,
    hash::{DefaultHasher, Hasher},
    path::{Path, PathBuf},
    process::Command,
};

use brotli::enc::BrotliEncoderParams;

/// In a target folder of its own, since the Cargo that runs this holds the lock on its own, and without that Cargo's settings.
fn build_site(out: &Path) -> Result<String, Box<dyn Error>> {
    ["../../web", "../../crates", "../../public"].iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    let (site, target) = (out.with_file_name("site"), out.with_file_name("site-target"));
    let mut command = Command::new("bash");
    let is_cargos = |name: &str| {
        ["RUSTC", "CARGO_ENCODED", "CARGO_CFG", "CARGO_PKG", "CARGO_MANIFEST", "CARGO_BUILD_TARGET"]
            .iter()
            .any(|it| name.starts_with(it))
            || ["CARGO", "RUSTDOC", "RUSTFLAGS", "OUT_DIR", "TARGET", "HOST"].contains(&name)
    };
    for (name, _) in env::vars_os().filter(|(name, _)| is_cargos(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.args(["../../dev", "site"]).arg(&site).env("CARGO_TARGET_DIR", target).stdout(std::io::stderr());
    match command.status().map_err(|cause| format!("building the site needs bash: {cause}"))?.success() {
        true => Ok(site.to_string_lossy().into()),
        false => Err("the site could not be built, for the reason above, and the binary is no use without it".into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=HANDWAVE_SITE");
    println!("cargo::rerun-if-changed=../../public/models");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (mut list, mut wanted) = (String::new(), HashSet::new());
    let site = match env::var("HANDWAVE_SITE") {
        Ok(site) if site == "none" => None,
        Ok(site) => Some(site).inspect(|site| println!("cargo::rerun-if-changed={site}")),
        Err(_) => Some(build_site(&out)?),
    };
    if let Some(site) = site {
        if !Path::new(&site).join("index.html").is_file() {
            return Err(format!("HANDWAVE_SITE names {site}, which holds no built site").into());
        }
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
    for stale in fs::read_dir(&out)?
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| !wanted.is_empty() && !wanted.contains(path))
    {
        fs::remove_file(stale)?;
    }
    Ok(fs::write(out.join("site.rs"), format!("&[{list}]"))?)
}
