//! The pages that listen. They only draw and decide; the workers do the arithmetic.

mod live;
mod pages;
mod shell;
mod teacher;
mod views;

fn main() {
    handwave_ui::mount(None, shell::Shell);
}
