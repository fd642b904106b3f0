//! Results on standard output; progress, notes and failures on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Output {
    json: bool,
    failed: AtomicBool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, failed: AtomicBool::new(false) }
    }

    /// One result, in whichever form was asked for.
    pub fn result(&self, json: serde_json::Value, text: impl Display) {
        let written = if self.json { writeln!(io::stdout(), "{json}") } else { writeln!(io::stdout(), "{text}") };
        match written {
            // The reader, such as `head`, has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            Err(error) => self.fail(format_args!("standard output: {error}")),
            Ok(()) => {}
        }
    }

    /// One line on standard error, whatever a file's name or a library's message holds.
    pub fn note(&self, note: impl Display) {
        eprintln!("handwave: {}", note.to_string().replace(char::is_control, " "));
    }

    /// Names a failure. The command goes on, and ends with status 1.
    pub fn fail(&self, failure: impl Display) {
        self.note(failure);
        self.failed.store(true, Ordering::Relaxed);
    }

    pub fn status(&self) -> ExitCode {
        if self.failed.load(Ordering::Relaxed) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

/// A progress bar that shows only on a terminal, and leaves nothing behind.
pub fn progress(doing: impl Into<String>, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {eta:>4} left {msg}")
        .expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_prefix(doing.into()).with_finish(ProgressFinish::AndClear)
}

/// A bar for training, and what moves it.
pub fn training_progress(doing: &str) -> impl FnMut(handwave_recipe::Progress) {
    let bar = progress(doing, 1000);
    move |progress| {
        bar.set_position((1000.0 * progress.done) as u64);
        bar.set_message(if progress.losses.is_empty() {
            String::new()
        } else {
            format!("loss {:.2?}", progress.losses)
        });
    }
}
