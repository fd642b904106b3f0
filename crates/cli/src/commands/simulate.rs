use std::{fs, path::PathBuf};

use anyhow::{Context, ensure};
use clap::{
    builder::{PossibleValue, PossibleValuesParser},
    value_parser,
};
use handwave_formats::{
    Depth,
    audacity::{self, Region},
    export::label_folder,
    metadata,
    table::CsvWriter,
    write_wav,
};
use handwave_recipe::BACKGROUND;
use handwave_signal::{Kind, Random, baseband::check_carrier, check_rate};
use handwave_simulate::takes::{Act, GestureSet, SETS, Sitting};
use rand::{SeedableRng, seq::SliceRandom};
use rayon::prelude::*;
use serde_json::json;

use crate::output::{Output, progress};

/// Write a simulated data set
///
/// Each simulated person has their own pace, size and aim, and their own device with its faults.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  handwave simulate clips --set shapes --people 5")]
pub struct Simulate {
    /// The folder to write; it must be new or empty
    out: PathBuf,
    /// Which gestures
    #[arg(long, default_value = "gestures", value_parser = PossibleValuesParser::new(SETS.map(|set| PossibleValue::new(set.name).help(set.about))))]
    set: String,
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u64).range(1..=10_000))]
    people: u64,
    /// Takes of each label by each person
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u64).range(0..=100))]
    takes: u64,
    /// Takes by each person of things that are no gesture, labelled _background
    #[arg(long, default_value_t = 0, value_parser = value_parser!(u64).range(0..=200))]
    background: u64,
    /// Write one long recording for each person, with an Audacity label track, instead of clips
    #[arg(long)]
    streams: bool,
    /// Instead, write this many seconds of each person sitting and typing, with no gesture
    #[arg(long, value_name = "SECS", conflicts_with = "streams", value_parser = value_parser!(u16).range(1..=3600))]
    seated: Option<u16>,
    /// The sample rate in hertz [default: 44100 or 48000, by person]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// The tone in hertz [default: 18000, 19000 or 20000, by person]
    #[arg(long, value_name = "HZ")]
    carrier: Option<f32>,
    /// Leave out clicks, drift, gain steps, dropped blocks and neighbours' tones
    #[arg(long)]
    clean: bool,
    /// The same seed gives the same files
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Simulate {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let set = GestureSet::named(&self.set).expect("the parser knows the sets");
        let sittings = (0..self.people).map(|person| self.sitting(set, person)).collect::<anyhow::Result<Vec<_>>>()?;
        let gestures = set.acts.iter().flat_map(|&(label, act)| (0..self.takes).map(move |_| (label, Some(act))));
        let acts: Vec<(&str, Option<Act>)> = gestures.chain((0..self.background).map(|_| (BACKGROUND, None))).collect();
        ensure!(!acts.is_empty(), "there is nothing to write; ask for some --takes or --background");
        let out = self.out.display().to_string();
        fs::create_dir_all(&self.out).context(out.clone())?;
        ensure!(fs::read_dir(&self.out)?.next().is_none(), "{out}: this folder is not empty; name a new one");

        let (mut table, mut count) =
            (CsvWriter::new(&["file_name", "label", "participant", "carrier_hz", "simulated"]), 0);
        let mut list = |person: usize, label: &str| {
            count += 1;
            let path = format!("{}{count:05}.wav", label_folder(label));
            let carrier_hz =
                if set.kind() == Kind::Sonar { sittings[person].carrier_hz.to_string() } else { String::new() };
            table.row([&path, label, &name(person), &carrier_hz, "true"]);
            path
        };
        let paths: Vec<Vec<String>> =
            (0..sittings.len()).map(|person| acts.iter().map(|(label, _)| list(person, label)).collect()).collect();

        let bar = progress("Simulating", sittings.len());
        sittings.par_iter().zip(&paths).enumerate().try_for_each(|(person, (sitting, paths))| {
            let random = &mut Random::seed_from_u64(self.seed.rotate_left(32) ^ !(person as u64));
            if let Some(secs) = self.seated {
                let samples = sitting.seated(secs.into(), random).samples;
                self.write(
                    &format!("{}.wav", name(person)),
                    &write_wav(&samples, sitting.sample_rate_hz, Depth::Int16),
                )?;
            } else if self.streams {
                self.stream(sitting, &name(person), acts.clone(), random)?;
            } else {
                for (path, &(_, act)) in paths.iter().zip(&acts) {
                    self.write(
                        path,
                        &write_wav(&sitting.take(act, random).samples, sitting.sample_rate_hz, Depth::Int16),
                    )?;
                }
            }
            bar.inc(1);
            anyhow::Ok(())
        })?;
        drop(bar);
        if !self.streams && self.seated.is_none() {
            self.write(metadata::NAME, &table.finish())?;
        }
        let (takes, people) = (self.seated.map_or(acts.len(), |_| 1) * sittings.len(), self.people);
        output.result(
            json!({ "folder": out, "set": set.name, "takes": takes, "people": people }),
            format_args!("{out}: {takes} simulated takes of the set {} by {people} simulated people", set.name),
        );
        Ok(())
    }

    fn sitting(&self, set: GestureSet, person: u64) -> anyhow::Result<Sitting> {
        let mut sitting = Sitting::new(set, person, self.seed);
        sitting.sample_rate_hz = self.rate.unwrap_or(sitting.sample_rate_hz);
        sitting.carrier_hz = self.carrier.unwrap_or(sitting.carrier_hz);
        sitting.rough = !self.clean;
        match set.kind() {
            Kind::Sonar => check_carrier(sitting.sample_rate_hz, sitting.carrier_hz.into())?,
            _ => check_rate(sitting.sample_rate_hz)?,
        }
        Ok(sitting)
    }

    fn stream(
        &self,
        sitting: &Sitting,
        name: &str,
        mut acts: Vec<(&str, Option<Act>)>,
        random: &mut Random,
    ) -> anyhow::Result<()> {
        acts.shuffle(random);
        let take = sitting.stream(&acts.iter().map(|&(_, act)| act).collect::<Vec<_>>(), 1.2, random);
        let labels = acts.iter().filter(|(_, act)| act.is_some()).map(|(label, _)| label.to_string());
        let regions =
            take.spans.iter().zip(labels).map(|(span, text)| Region { secs: span.start.into()..span.end.into(), text });
        self.write(&format!("{name}.txt"), audacity::write(&regions.collect::<Vec<_>>()).as_bytes())?;
        self.write(&format!("{name}.wav"), &write_wav(&take.samples, sitting.sample_rate_hz, Depth::Int16))
    }

    fn write(&self, name: &str, bytes: &[u8]) -> anyhow::Result<()> {
        let path = self.out.join(name);
        let folder = path.parent().unwrap_or(&self.out);
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytes)).with_context(|| path.display().to_string())
    }
}

fn name(person: usize) -> String {
    format!("simulated-{}", person + 1)
}
