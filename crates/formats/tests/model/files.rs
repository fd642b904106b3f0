//! What people bring: a few recordings, laid out and labelled in every way.

use std::{collections::BTreeMap, io::Cursor, ops::Range};

use handwave_formats::{Cause, Depth, audio::Source, folder::Folder, write_wav};
use handwave_signal::Random;
use rand::{RngExt, seq::IndexedRandom};

pub const RATE_HZ: u32 = 8000;
pub const FRAMES: u64 = 1600;
pub const LABELS: [&str; 7] = ["push", "Push", "pull", "+1", "=x, y", "밀기", "_background"];
pub const PARTICIPANTS: [&str; 3] = ["p1", "p2", "p3"];
const RECORDINGS: usize = 6;

#[derive(Clone, Default)]
pub struct Files {
    names: Vec<String>,
    bytes: BTreeMap<String, Vec<u8>>,
}

impl FromIterator<(String, Vec<u8>)> for Files {
    fn from_iter<Pairs: IntoIterator<Item = (String, Vec<u8>)>>(pairs: Pairs) -> Self {
        let bytes: BTreeMap<_, _> = pairs.into_iter().collect();
        Self { names: bytes.keys().cloned().collect(), bytes }
    }
}

impl Folder for Files {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause> {
        Ok(Box::new(Cursor::new(self.bytes.get(name).ok_or(Cause::Other("it is missing".into()))?.clone())))
    }
}

impl Files {
    pub fn bytes(&self, name: &str) -> &[u8] {
        &self.bytes[name]
    }

    pub fn text(&self, name: &str) -> &str {
        str::from_utf8(self.bytes(name)).unwrap()
    }
}

pub fn wav(number: usize) -> Vec<u8> {
    let samples: Vec<f32> = (0..FRAMES).map(|n| (n as f32 * (0.3 + number as f32 / 100.0)).sin() / 2.0).collect();
    write_wav(&samples, RATE_HZ, Depth::Int16)
}

/// On a coarse grid, so that spans often coincide and share edges.
pub fn span(random: &mut Random) -> Range<u64> {
    let start = random.random_range(0..8);
    200 * start..200 * random.random_range(start + 1..=8.min(start + 3))
}

fn track(random: &mut Random) -> Vec<u8> {
    let line = |_| {
        let [start, end] = {
            let span = span(random);
            [span.start, span.end]
        }
        .map(|it| it as f64 / f64::from(RATE_HZ));
        let label = if random.random_bool(0.2) { "" } else { LABELS.choose(random).unwrap() };
        format!("{start}\t{end}\t{label}\n")
    };
    (0..3).map(line).collect::<String>().into()
}

pub fn folder(random: &mut Random) -> Files {
    let (layout, mut files, mut table) =
        (random.random_range(0..5), Vec::new(), "file_name;label;participant\n".to_owned());
    for _ in 0..random.random_range(1..4) {
        let (number, label) = (random.random_range(0..RECORDINGS), LABELS.choose(random).unwrap());
        let name = format!("{number}.wav");
        table += &format!("{name};{label};{}\n", PARTICIPANTS[number % 3]);
        match layout {
            0 => files.push((format!("{label}/{name}"), wav(number))),
            1 => files.extend([(name, wav(number)), (format!("{number}.txt"), track(random))]),
            2 => files.push((format!("{number}.txt"), track(random))),
            _ => files.push((name, wav(number))),
        }
    }
    files.extend((layout == 3).then(|| ("metadata.csv".into(), table.into())));
    files.into_iter().collect()
}
