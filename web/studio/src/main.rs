//! The pages that work on a study: Label, Train and Study. The other binary fetches this one when it is first needed.

mod label;
mod pictures;
mod shell;
mod study;
mod train;
mod transfer;
mod write;

fn main() {
    handwave_ui::mount(Some("studio"), shell::Shell);
}
