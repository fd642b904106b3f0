//! Tells the binary where the built site is, so that it can hold it.

use std::{env, fs, path::PathBuf};

fn main() {
    println!("cargo::rerun-if-env-changed=HANDWAVE_SITE");
    println!("cargo::rerun-if-changed=../../public/models");
    let site = env::var_os("HANDWAVE_SITE").map(PathBuf::from).unwrap_or_else(|| {
        // Checks and tests compile without the site, and `serve` then says that it is missing.
        let empty = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("no-site");
        fs::create_dir_all(&empty).expect("the build folder is writable");
        empty
    });
    println!("cargo::rerun-if-changed={}", site.display());
    println!("cargo::rustc-env=HANDWAVE_SITE_DIR={}", site.display());
}
