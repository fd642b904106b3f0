//! From Rust to the JavaScript and WebAssembly that a browser loads.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Context;
use wasm_bindgen_cli_support::Bindgen;

use crate::{
    folder::{self, Files},
    run, sha256,
};

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: &str = "web";

/// The package `handwave-NAME` builds the binary `NAME`.
#[derive(Clone, Copy)]
pub struct Binary {
    name: &'static str,
    /// Workers load their glue with `importScripts`, and the others as a module.
    is_worker: bool,
}

/// Everything but the WebGPU worker.
pub const CPU_PATH: [Binary; 5] = [
    Binary { name: "app", is_worker: false },
    Binary { name: "jobs", is_worker: true },
    Binary { name: "engine", is_worker: true },
    Binary { name: "join", is_worker: false },
    Binary { name: "embed", is_worker: false },
];
pub const WEBGPU: Binary = Binary { name: "engine-gpu", is_worker: true };

impl Binary {
    pub const STOPWATCH: Self = Self { name: "examples/stopwatch", is_worker: false };
}

pub struct Builder {
    /// Where Cargo puts the binaries.
    built: PathBuf,
    /// Holds what has been made of them, so that only those that changed are worked on again.
    pub cache: PathBuf,
    release: bool,
    has_wasm_opt: bool,
}

impl Builder {
    pub fn new(release: bool) -> Self {
        let target = PathBuf::from(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        let has_wasm_opt = release && Command::new("wasm-opt").arg("--version").output().is_ok();
        if release && !has_wasm_opt {
            eprintln!("wasm-opt (Binaryen) is not installed, so the site is larger than it could be.");
        }
        let cache = target.join("site").join(if release { "release" } else { "everyday" });
        Self { built: target.join(TARGET).join(PROFILE), cache, release, has_wasm_opt }
    }

    /// One run of Cargo.
    pub fn compile(&self, binaries: &[Binary], options: &[&str]) -> anyhow::Result<()> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        // `cargo run` describes this program in these. Build scripts that watch them would run again and again.
        for (name, _) in env::vars_os() {
            if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                cargo.env_remove(name);
            }
        }
        cargo.args(["build", "--locked", "--target", TARGET, "--profile", PROFILE]).args(options);
        run(cargo.args(binaries.iter().map(|binary| format!("--package=handwave-{}", binary.name))))
    }

    /// A compiled binary with its JavaScript glue.
    pub fn bind(&self, binary: &Binary) -> anyhow::Result<Files> {
        let input = self.built.join(binary.name).with_extension("wasm");
        // wasm-opt takes minutes on the WebGPU worker.
        let shrinks = self.has_wasm_opt && binary.name != WEBGPU.name;
        let (out, stamp_file) = (self.cache.join(binary.name), self.cache.join(binary.name).with_extension("stamp"));
        let bytes = fs::read(&input).with_context(|| input.display().to_string())?;
        let stamp = format!("{} {shrinks} {}", sha256(&bytes), sha256(include_bytes!("wasm.rs")));
        if fs::read_to_string(&stamp_file).is_ok_and(|last| last == stamp) {
            return folder::read(&out);
        }
        if out.exists() {
            fs::write(&stamp_file, "")?;
            fs::remove_dir_all(&out)?;
        }
        let mut bindgen = Bindgen::new();
        if binary.is_worker {
            bindgen.no_modules(true)?
        } else {
            bindgen.web(true)?
        };
        // Names make a panic's stack readable, and wasm-opt sorts by them before it drops them.
        let keeps_names = shrinks || (!self.release && binary.name != WEBGPU.name);
        bindgen.input_path(&input).omit_default_module_path(false).typescript(false);
        bindgen.demangle(keeps_names).remove_name_section(!keeps_names).generate(&out)?;
        if shrinks {
            shrink(&out.join(format!("{}_bg.wasm", binary.name)))?;
        }
        fs::write(&stamp_file, stamp)?;
        folder::read(&out)
    }
}

fn shrink(file: &Path) -> anyhow::Result<()> {
    let features = ["--enable-simd", "--enable-bulk-memory", "--enable-nontrapping-float-to-int"];
    // What is inlined compresses worse, and like functions side by side better.
    let passes = ["-Os", "--reorder-functions-by-name", "--one-caller-inline-max-function-size=0", "--strip-producers"];
    run(Command::new("wasm-opt").args(passes).args(features).arg(file).arg("-o").arg(file))
}
