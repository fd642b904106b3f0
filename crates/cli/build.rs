//! Chooses the folder of the site that the binary serves.
//!
//! `HANDWAVE_SITE` names a site that is built already, or is `none`. Without it, a debug build reads `dist/` when it
//! runs, and a release build, as under `cargo install`, builds the site here.

use std::{
    env,
    error::Error,
    path::{Path, PathBuf},
    process::Command,
};

/// Whether Cargo set this variable for the build script, so that it would mislead another Cargo.
fn is_from_cargo(name: &str) -> bool {
    let prefixes = ["RUSTC", "CARGO_ENCODED", "CARGO_CFG", "CARGO_PKG", "CARGO_MANIFEST", "CARGO_BUILD_TARGET"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || ["CARGO", "RUSTDOC", "RUSTFLAGS", "OUT_DIR", "TARGET", "HOST"].contains(&name)
}

/// In a target folder of its own, since the Cargo that runs this holds the lock on its own.
fn build_site(checkout: &Path, out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    for source in ["web", "crates", "public"] {
        println!("cargo::rerun-if-changed={}", checkout.join(source).display());
    }
    let (site, target) = (out.with_file_name("site"), out.with_file_name("site-target"));
    let mut command = Command::new("bash");
    for (name, _) in env::vars_os().filter(|(name, _)| is_from_cargo(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.arg(checkout.join("dev")).arg("site").arg(&site);
    command.env("CARGO_TARGET_DIR", target).stdout(std::io::stderr());
    match command.status().map_err(|cause| format!("building the site needs bash: {cause}"))?.success() {
        true => Ok(site),
        false => Err("the site could not be built, for the reason above, and the binary is no use without it".into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=HANDWAVE_SITE");
    println!("cargo::rerun-if-changed=../../public/models");
    let (checkout, out) = (Path::new("../..").canonicalize()?, PathBuf::from(env::var("OUT_DIR")?));
    let site = match env::var("HANDWAVE_SITE") {
        Ok(site) if site == "none" => out.join("no-site"),
        Ok(site) if !Path::new(&site).join("index.html").is_file() => {
            return Err(format!("HANDWAVE_SITE names {site}, which holds no built site").into());
        }
        Ok(site) => {
            println!("cargo::rerun-if-changed={site}");
            site.into()
        }
        Err(_) if env::var("PROFILE")? == "debug" => checkout.join("dist"),
        Err(_) => build_site(&checkout, &out)?,
    };
    println!("cargo::rustc-env=HANDWAVE_SITE_FOLDER={}", site.display());
    Ok(())
}
