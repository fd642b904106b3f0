//! The participant's page. It has no networks and no simulator, so it is small, and every take is a real one.

mod arrival;
mod consent;
mod ear;
mod ending;
mod next_person;
mod questions;
mod recorder;
mod takes;
mod unsent;
mod visit;
mod writing;

fn main() {
    handwave_ui::mount(arrival::Page);
}
