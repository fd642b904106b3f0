//! The library crates in a program of your own: prints the gestures in a stream of samples.
//!
//! `listen MODEL` listens to a simulated hand that does each of the model's gestures once.

use std::error::Error;

use handwave_recipe::USUAL_SENSITIVITY;
use handwave_recognize::{Device, Model};
use handwave_signal::listen::{Heard, Listener};
use handwave_simulate::puppet::Puppet;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a model file")?;
    let runner = Model::from_bytes(&std::fs::read(path)?)?.on(&Device::flex());
    let header = runner.header();
    let mut hand = Puppet::new(header.kind(), &header.labels);
    let mut listener = Listener::new(header.timing, Puppet::SAMPLE_RATE_HZ, hand.carrier_hz())?;

    for act in std::iter::once(None).chain(hand.acts().into_iter().map(Some)) {
        act.inspect(|act| hand.perform(act));
        // A microphone's blocks go in here, of any length.
        let mut segments = Vec::new();
        listener.push(&hand.sound(4 * Puppet::SAMPLE_RATE_HZ as usize), |heard| {
            if let Heard::Segment(segment) = heard {
                segments.push(segment);
            }
        });
        for segment in segments {
            if let Some(gesture) = runner.predict(&segment.clip)?.detection(header, USUAL_SENSITIVITY, segment.secs) {
                println!("{:.2} s: {}", gesture.start, gesture.label);
            }
        }
    }
    Ok(())
}
