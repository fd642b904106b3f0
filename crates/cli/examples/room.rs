//! A simulated room between a real speaker and a real microphone, for the closed-loop browser tests.
//!
//! It reads what the speaker plays from standard input and writes what the microphone hears to
//! standard output, both as 32-bit floats. Ten times a second it prints the speaker's state as JSON
//! on standard error. The hand starts once the tone has been steady for a while.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::PathBuf,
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

#[derive(Parser)]
struct Arguments {
    /// Gestures of the shipped set, for the simulated hand to do
    #[arg(long, value_delimiter = ',')]
    gestures: Vec<String>,
    /// A real sonar recording, whose baseband is used instead of the simulated hand
    #[arg(long)]
    recording: Option<PathBuf>,
    /// A named pipe; the hand does each gesture that is written to it
    #[arg(long)]
    orders: Option<PathBuf>,
    #[arg(long, default_value_t = 0.0)]
    drift_ppm: f32,
    /// The gain from speaker to microphone; 0 is a muted speaker
    #[arg(long, default_value_t = 0.5)]
    gain: f32,
    #[arg(long, default_value_t = 1e-4)]
    noise: f32,
    /// The frequency of another device's tone
    #[arg(long)]
    neighbour_hz: Option<f32>,
    /// Write two channels, in opposite phase
    #[arg(long)]
    opposite: bool,
}

/// What the room does to a tone at a time, and when that is over.
type Script = (Box<dyn Fn(f64, f32) -> Complex32>, f64);

fn simulated(gestures: &[String]) -> Script {
    let (set, random) = (GestureSet::named("gestures").expect("it is shipped"), &mut Random::seed_from_u64(7));
    let mut sitting = Sitting::new(set, 0, 7);
    sitting.person = Person::TYPICAL;
    let (motion, _) = sitting.routine(&gestures.iter().map(|label| set.act(label)).collect::<Vec<_>>(), 0.8, random);
    let (scene, secs) = (sitting.scene(random), motion.end_secs().into());
    (Box::new(move |secs, carrier_hz| scene.response(&motion.pose(secs as f32), carrier_hz)), secs)
}

/// One gesture, begun at once.
fn ordered(gesture: &str, seed: u64) -> Script {
    let (set, random) = (GestureSet::named("gestures").expect("it is shipped"), &mut Random::seed_from_u64(seed));
    let (scene, mut motion) = (Sitting::new(set, 0, 7).scene(&mut Random::seed_from_u64(7)), Motion::default());
    if let Some(Act::Hand(gesture)) = set.act(gesture) {
        gesture.perform(&mut motion, 0.3, set.size_m, &Person::TYPICAL, random);
    }
    (Box::new(move |secs, carrier_hz| scene.response(&motion.pose(secs as f32), carrier_hz)), 0.0)
}

fn recorded(path: &PathBuf) -> anyhow::Result<Script> {
    let open = || anyhow::Ok(Decoder::open(Box::new(File::open(path)?))?);
    let facts = Facts::of(open()?)?;
    let samples = Excerpts::new(open()?, facts.channel)?.read(0..facts.frames)?;
    let band = Baseband::of(&samples, facts.sample_rate_hz, facts.carrier_hz.context("it has no tone")?)?;
    let level = band[0].norm();
    Ok((Box::new(move |secs, _| interpolate(&band, secs * f64::from(BASEBAND_RATE_HZ)) / level), facts.secs()))
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let (mut script, script_secs) =
        arguments.recording.as_ref().map_or_else(|| Ok(simulated(&arguments.gestures)), recorded)?;
    let neighbour = arguments.neighbour_hz.map(|hz| (hz, 0.02));
    let faults = Faults { noise: arguments.noise, drift_ppm: arguments.drift_ppm, neighbour, ..Faults::default() };
    let (mut room, mut speaker) = (Room::new(RATE_HZ, faults, Random::seed_from_u64(0)), Speaker::new(RATE_HZ));

    let (mut input, mut output, mut bytes) = (io::stdin().lock(), io::stdout().lock(), [0; 4 * BLOCK]);
    let (mut carrier_hz, mut steady_since, mut started) = (0.0, 0.0, None);
    let (mut silent_blocks, mut retunes_until) = (0, 0.0);
    let (order, orders) = std::sync::mpsc::channel();
    if let Some(pipe) = arguments.orders {
        std::thread::spawn(
            move || while std::fs::read_to_string(&pipe).is_ok_and(|gesture| order.send(gesture).is_ok()) {},
        );
    }
    for block in 0.. {
        if let Ok(gesture) = orders.try_recv() {
            (script, started) = (ordered(&gesture, block).0, Some(room.secs()));
        }
        if input.read_exact(&mut bytes).is_err() {
            break;
        }
        let (mut heard, mut power) = (Vec::new(), 0.0);
        for sample in bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)) {
            let since = |secs: f64| started.map_or(0.0, |started| secs - started);
            let sample = {
                power += 2.0 * sample * sample / BLOCK as f32;
                room.hear(speaker.play(sample) * arguments.gain, carrier_hz, |secs| script(since(secs), carrier_hz))
            };
            heard.extend(sample.to_le_bytes());
            heard.extend(arguments.opposite.then(|| (-sample).to_le_bytes()).into_iter().flatten());
        }
        output.write_all(&heard)?;
        output.flush()?;

        // Once the hand moves, the tone is taken to stay as it is, whatever a dropout makes it look like.
        if started.is_none() {
            if power < 1e-9 || speaker.carrier_hz() != carrier_hz {
                (carrier_hz, steady_since) = (speaker.carrier_hz(), room.secs());
            }
            started = Some(room.secs()).filter(|now| now - steady_since > STEADY_SECS);
        }
        // After a real pause it may be another, as in a class.
        silent_blocks = if power < 1e-9 { silent_blocks + 1 } else { 0 };
        if silent_blocks > 20 {
            retunes_until = room.secs() + 0.5;
        } else if started.is_some() && room.secs() < retunes_until {
            carrier_hz = speaker.carrier_hz();
        }
        if block % 10 == 0 {
            let done = started.is_some_and(|started| room.secs() > started + script_secs + 1.0);
            eprintln!(
                "{}",
                serde_json::json!({ "hz": carrier_hz, "dbfs": power_to_db(power), "started": started.is_some(), "done": done })
            );
        }
    }
    Ok(())
}
