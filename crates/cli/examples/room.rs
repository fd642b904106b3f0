//! A simulated room for the browser tests and benchmarks.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use clap::Parser;
use handwave_formats::{audio::Decoder, excerpts::Excerpts, facts::Facts};
use handwave_signal::{
    Random,
    baseband::{BASEBAND_RATE_HZ, Baseband},
    keep::interpolate,
    power_to_db,
};
use handwave_simulate::{
    motion::{Motion, Person},
    room::{Faults, Room, Speaker},
    takes::{Act, GestureSet, Sitting},
};
use num_complex::Complex32;
use rand::SeedableRng;

const RATE_HZ: u32 = 48_000;
const BLOCK: usize = 480;
const STEADY_SECS: f64 = 1.5;
const ECHO_RATE_HZ: f64 = 6000.0;

#[derive(Parser)]
enum Task {
    /// Prints what a hand does to a tone, as pairs of 32-bit floats at 6 kHz, for the room inside a page
    Echo {
        /// Gestures of the shipped set; between several, the hand goes back
        #[arg(long, value_delimiter = ',')]
        gestures: Vec<String>,
        /// A real sonar recording, whose baseband is used instead of the simulated hand
        #[arg(long)]
        recording: Option<PathBuf>,
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 20_000.0)]
        carrier_hz: f32,
    },
    /// Stands between a speaker on standard input and a microphone on standard output, both as 32-bit floats
    ///
    /// Ten times a second it prints the speaker's state as JSON on standard error.
    Air(Air),
}

#[derive(clap::Args)]
struct Air {
    /// A named pipe; the hand does each gesture that is written to it
    #[arg(long)]
    orders: PathBuf,
    #[arg(long, default_value_t = 0.0)]
    drift_ppm: f32,
    /// The gain from speaker to microphone; 0 is a muted speaker
    #[arg(long, default_value_t = 0.5)]
    gain: f32,
    #[arg(long, default_value_t = 1e-4)]
    noise: f32,
}

/// What the room does to a tone at a time, and when that is over.
type Script = (Box<dyn Fn(f64, f32) -> Complex32>, f64);

/// One gesture begins at once. Several make a routine.
fn simulated(gestures: &[String], seed: u64) -> Script {
    let (set, random) = (GestureSet::named("gestures").expect("it is shipped"), &mut Random::seed_from_u64(seed));
    let (mut sitting, mut motion) = (Sitting::new(set, 0, 7), Motion::default());
    sitting.person = Person::TYPICAL;
    match &gestures.iter().map(|label| set.act(label)).collect::<Vec<_>>()[..] {
        [] => {}
        [Some(Act::Hand(gesture))] => _ = gesture.perform(&mut motion, 0.3, set.size_m, &sitting.person, random),
        acts => motion = sitting.routine(acts, 0.8, random).0,
    }
    let (scene, secs) = (sitting.scene(&mut Random::seed_from_u64(7)), motion.end_secs().into());
    (Box::new(move |secs, carrier_hz| scene.response(&motion.pose(secs as f32), carrier_hz)), secs)
}

fn recorded(path: &Path) -> anyhow::Result<Script> {
    let open = || anyhow::Ok(Decoder::open(Box::new(File::open(path)?))?);
    let facts = Facts::of(open()?)?;
    let samples = Excerpts::new(open()?, facts.channel)?.read(0..facts.frames)?;
    let band = Baseband::of(&samples, facts.sample_rate_hz, facts.carrier_hz.context("it has no tone")?)?;
    let level = band[0];
    Ok((Box::new(move |secs, _| interpolate(&band, secs * f64::from(BASEBAND_RATE_HZ)) / level), facts.secs()))
}

impl Air {
    fn run(self) -> anyhow::Result<()> {
        let faults = Faults { noise: self.noise, drift_ppm: self.drift_ppm, ..Faults::default() };
        let (mut room, mut speaker) = (Room::new(RATE_HZ, faults, Random::seed_from_u64(0)), Speaker::new(RATE_HZ));
        let (mut input, mut output, mut bytes) = (io::stdin().lock(), io::stdout().lock(), [0; 4 * BLOCK]);
        let (mut script, mut ordered_secs) = (simulated(&[], 0).0, 0.0);
        let (mut carrier_hz, mut steady_since, mut silent_blocks) = (0.0, 0.0, 0);
        let (order, orders) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            while std::fs::read_to_string(&self.orders).is_ok_and(|gesture| order.send(gesture).is_ok()) {}
        });
        for block in 0.. {
            if let Ok(gesture) = orders.try_recv() {
                (script, ordered_secs) = (simulated(&[gesture], block).0, room.secs());
            }
            if input.read_exact(&mut bytes).is_err() {
                break;
            }
            let (mut heard, mut power) = (Vec::new(), 0.0);
            for sample in bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)) {
                power += 2.0 * sample * sample / BLOCK as f32;
                let response = |secs| script(secs - ordered_secs, carrier_hz);
                heard.extend(room.hear(speaker.play(sample) * self.gain, carrier_hz, response).to_le_bytes());
            }
            output.write_all(&heard)?;
            output.flush()?;

            // A tone that has been steady is taken to stay as it is, whatever a dropout makes it look like.
            silent_blocks = if power < 1e-9 { silent_blocks + 1 } else { 0 };
            let is_steady = room.secs() - steady_since > STEADY_SECS;
            if silent_blocks > 20 || !is_steady && speaker.carrier_hz() != carrier_hz {
                (carrier_hz, steady_since) = (speaker.carrier_hz(), room.secs());
            }
            if block % 10 == 0 {
                eprintln!(
                    "{}",
                    serde_json::json!({ "hz": carrier_hz, "dbfs": power_to_db(power), "steady": is_steady })
                );
            }
        }
        Ok(())
    }
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Air(air) => air.run(),
        Task::Echo { gestures, recording, seed, carrier_hz } => {
            let (script, secs) = recording.map_or_else(|| Ok(simulated(&gestures, seed)), |path| recorded(&path))?;
            let responses = (0..(secs * ECHO_RATE_HZ) as u32).map(|n| script(f64::from(n) / ECHO_RATE_HZ, carrier_hz));
            let bytes: Vec<u8> = responses.flat_map(|it| [it.re, it.im]).flat_map(f32::to_le_bytes).collect();
            Ok(io::stdout().write_all(&bytes)?)
        }
    }
}
