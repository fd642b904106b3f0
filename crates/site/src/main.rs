//! Builds the static site. `./dev` and Trunk run this in the root of the checkout.

mod compress;
mod folder;
mod wasm;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, ensure};
use clap::{Parser, ValueEnum};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::{
    folder::Files,
    wasm::{Binary, Builder},
};

#[derive(Parser)]
enum Task {
    /// The site
    Build {
        folder: PathBuf,
        /// Shrink the binaries with wasm-opt, and add copies in Brotli for the server
        #[arg(long)]
        release: bool,
        #[arg(long, value_enum, default_value_t = WebGpu::Now)]
        webgpu: WebGpu,
    },
    /// The listening worker's steps as a module of their own, for timing them
    Stopwatch { folder: PathBuf },
}

/// The WebGPU worker takes longer to build than all the rest.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum WebGpu {
    Now,
    /// Add it, as `now` does, to a site that was built with `later` and is being served
    Added,
    /// Leave it out, and have the page look for it
    Later,
    Never,
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("{name} could not be started"))?;
    ensure!(status.success(), "{name} failed, for the reason above");
    Ok(())
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// What goes into the site as it is.
fn static_files() -> anyhow::Result<Files> {
    let mut files = folder::read(Path::new("public"))?;
    files.append(&mut folder::read(Path::new("web/ui/style"))?);
    for name in ["handwave.js", "example.html"] {
        files.insert(name.into(), fs::read(Path::new("web/embed").join(name))?);
    }
    Ok(files)
}

fn build(folder: &Path, release: bool, webgpu: WebGpu) -> anyhow::Result<()> {
    folder::check_is_replaceable(folder)?;
    let builder = Builder::new(release);
    let mut binaries = wasm::CPU_PATH.to_vec();
    builder.compile(&binaries, &[])?;
    if matches!(webgpu, WebGpu::Now | WebGpu::Added) {
        // In a run of its own, or Cargo would turn Burn's `webgpu` feature on for the other workers too.
        builder.compile(&[wasm::WEBGPU], &[])?;
        binaries.push(wasm::WEBGPU);
    }

    let mut files = static_files()?;
    let bound: anyhow::Result<Vec<Files>> = binaries.par_iter().map(|binary| builder.bind(binary)).collect();
    files.extend(bound?.into_iter().flatten());
    // It stays when the worker is added, since an open page's service worker takes no other version of a file.
    if matches!(webgpu, WebGpu::Later | WebGpu::Added) {
        let page = files.get_mut(Path::new("index.html")).context("public/index.html is missing")?;
        *page = str::from_utf8(page)?.replace("<title>", "<meta name=\"handwave-webgpu-later\" /><title>").into();
    }
    if release {
        files.append(&mut compress::copies(&files, &builder.cache.join("brotli"))?);
    }
    folder::replace(folder, &files)
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Build { folder, release, webgpu } => build(&folder, release, webgpu),
        Task::Stopwatch { folder } => {
            let builder = Builder::new(false);
            builder.compile(&wasm::CPU_PATH, &["--example", "stopwatch"])?;
            folder::replace(&folder, &builder.bind(&Binary::STOPWATCH)?)
        }
    }
}
