//! The studio's pages. They only draw and decide; the workers do the arithmetic.

mod browser;
mod jobs;
mod library;
mod live;
mod pages;
mod shelf;
mod shell;
mod teacher;
mod trainer;
mod views;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(shell::Shell);
}
