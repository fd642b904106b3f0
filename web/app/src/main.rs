//! Every page but the participant's. They only draw and decide; the workers do the arithmetic.

mod live;
mod pages;
mod shell;
mod studio;
mod teacher;
mod views;
mod webgpu;

fn main() {
    handwave_ui::mount(shell::Shell);
}
