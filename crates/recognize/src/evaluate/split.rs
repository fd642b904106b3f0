//! Which clips train and which test.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use handwave_recipe::BACKGROUND;
use handwave_signal::{Random, clip::Clip};
use rand::seq::{IndexedRandom, SliceRandom};

use crate::train::{Example, TrainError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    /// Each fold tests people whom it did not train on; with one person, clips at random. Only the first `most` folds are run.
    Person {
        folds: usize,
        most: usize,
    },
    Random {
        folds: usize,
        most: usize,
    },
    /// Each person teaches with this many of their own clips of each label, and the rest of theirs test.
    Own {
        shots: usize,
        draws: usize,
    },
    /// This many clips of each label from each of so many people train, and everyone else tests.
    Others {
        shots: usize,
        people: usize,
        draws: usize,
    },
}

impl Default for Split {
    fn default() -> Self {
        Self::Person { folds: 5, most: usize::MAX }
    }
}

/// Indices into the examples.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

pub(super) struct Plan {
    pub folds: Vec<Fold>,
    pub about: String,
    pub warnings: Vec<String>,
}

fn grouped<'a>(examples: &[&'a Example], among: &[usize], key: fn(&'a Example) -> &'a str) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<&str, Vec<usize>>::new();
    among.iter().for_each(|&index| groups.entry(key(examples[index])).or_default().push(index));
    groups.into_values().collect()
}

fn each_against_the_rest(mut parts: Vec<Vec<usize>>) -> Vec<Fold> {
    parts.retain(|part| !part.is_empty());
    let rest = |part: usize| [&parts[..part], &parts[part + 1..]].concat().concat();
    (0..parts.len()).map(|part| Fold { train: rest(part), test: parts[part].clone() }).collect()
}

/// Deals each label's clips out evenly.
pub(super) fn stratified(examples: &[&Example], among: &[usize], folds: usize, random: &mut Random) -> Vec<Fold> {
    let mut groups = grouped(examples, among, |example| &example.label);
    groups.iter_mut().for_each(|group| group.shuffle(random));
    let mut parts = vec![Vec::new(); folds.min(among.len())];
    groups.concat().into_iter().enumerate().for_each(|(turn, index)| parts[turn % folds].push(index));
    each_against_the_rest(parts)
}

/// Gives each person, those with most clips first, to the fold that is smallest so far.
fn by_person(mut people: Vec<Vec<usize>>, folds: usize, random: &mut Random) -> Vec<Fold> {
    people.shuffle(random);
    people.sort_by_key(|clips| std::cmp::Reverse(clips.len()));
    let mut parts = vec![Vec::new(); folds.min(people.len())];
    for clips in people {
        parts.iter_mut().min_by_key(|part| part.len()).expect("there is a fold").extend(clips);
    }
    each_against_the_rest(parts)
}

/// So many clips of each label, or all that it has.
fn shots_of(examples: &[&Example], among: &[usize], shots: usize, random: &mut Random) -> Vec<usize> {
    grouped(examples, among, |example| &example.label)
        .iter()
        .flat_map(|clips| clips.sample(random, shots).copied().collect::<Vec<_>>())
        .collect()
}

impl Fold {
    /// Sets some of the training clips aside, by person where there are several.
    pub(super) fn validation(&self, examples: &[&Example], random: &mut Random) -> Result<Fold, TrainError> {
        let people = grouped(examples, &self.train, |example| &example.person);
        let mut folds =
            if people.len() > 1 { by_person(people, 4, random) } else { stratified(examples, &self.train, 5, random) };
        folds
            .pop()
            .filter(|fold| !fold.train.is_empty())
            .ok_or(TrainError::Split("there are too few clips to choose settings on".into()))
    }
}

impl Split {
    pub(super) fn plan(self, examples: &[&Example], random: &mut Random) -> Result<Plan, TrainError> {
        let all: Vec<usize> = (0..examples.len()).collect();
        let (mut people, mut warnings) = (grouped(examples, &all, |example| &example.person), Vec::new());
        let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        let some_folds = |mut folds: Vec<Fold>, most: usize, how: &str| {
            let share = if most < folds.len() { format!("the first {most} of ") } else { String::new() };
            let about = format!("{how}, {share}{}", count(folds.len(), "fold"));
            folds.truncate(most);
            (folds, about)
        };
        let (mut folds, about) = match self {
            Self::Person { folds, most } if people.len() > 1 => {
                if examples.iter().any(|example| example.person.is_empty()) {
                    warnings.push(
                        "Some clips name no participant. They count as one more person, who may be one of the others."
                            .into(),
                    );
                }
                some_folds(by_person(people, folds, random), most, "people left out of training")
            }
            Self::Person { folds, most } | Self::Random { folds, most } => {
                warnings.push(format!(
                    "{}, so the clips are split at random. The figure says how well a model knows the people, devices and \
                     sittings that it was trained on. It will be lower, often much lower, on anyone else.",
                    if people.len() > 1 { "A split by person was declined" } else { "The clips come from one person, or do not say from whom" }
                ));
                some_folds(stratified(examples, &all, folds, random), most, "clips split at random")
            }
            Self::Own { shots, draws } => {
                let fold = |clips: &Vec<usize>| {
                    let train = shots_of(examples, clips, shots, random);
                    Fold { test: clips.iter().copied().filter(|clip| !train.contains(clip)).collect(), train }
                };
                let about =
                    format!("{} of each label from the same person, {}", count(shots, "example"), count(draws, "draw"));
                (people.iter().cycle().take(draws * people.len()).map(fold).collect(), about)
            }
            Self::Others { people: teachers, .. } if teachers >= people.len() => {
                return Err(TrainError::Split(format!(
                    "training on {teachers} of {} people leaves nobody to test",
                    people.len()
                )));
            }
            Self::Others { shots, people: teachers, draws } => {
                let fold = |_| {
                    people.shuffle(random);
                    let train =
                        people[..teachers].iter().flat_map(|clips| shots_of(examples, clips, shots, random)).collect();
                    Fold { train, test: people[teachers..].concat() }
                };
                let about = format!(
                    "{} of each label from {teachers} of the people, tested on the others, {}",
                    count(shots, "example"),
                    count(draws, "draw")
                );
                ((0..draws).map(fold).collect(), about)
            }
        };

        let labels = |clips: &[usize]| clips.iter().map(|&clip| examples[clip].label.as_str()).collect::<BTreeSet<_>>();
        if let Some(&only) = labels(&all).first().filter(|_| labels(&all).len() == 1) {
            return Err(TrainError::OneLabel(only.into()));
        }
        let planned = folds.len();
        folds.retain(|fold| {
            labels(&fold.train).len() > 1 && labels(&fold.test).iter().any(|&label| label != BACKGROUND)
        });
        if folds.is_empty() {
            return Err(TrainError::Split(format!("there are too few clips to both train and test with {about}")));
        } else if folds.len() < planned {
            warnings.push(format!(
                "{} of {planned} folds had too few clips to train and test, and were left out.",
                planned - folds.len()
            ));
        }
        let untaught: BTreeSet<&str> = folds
            .iter()
            .flat_map(|fold| &labels(&fold.test) - &labels(&fold.train))
            .filter(|&label| label != BACKGROUND)
            .collect();
        if !untaught.is_empty() {
            warnings.push(format!(
                "Some folds have no training clip of {untaught:?}, so their test clips of it count as wrong."
            ));
        }
        warnings.extend(on_both_sides(examples, &folds));
        Ok(Plan { folds, about, warnings })
    }
}

/// Finds test clips that are cut from a training clip's recording, or are a copy of one.
fn on_both_sides(examples: &[&Example], folds: &[Fold]) -> Option<String> {
    let fingerprint = |example: &&Example| {
        let mut hasher = DefaultHasher::new();
        match &example.clip {
            Clip::Sonar { band, .. } => band.iter().for_each(|sample| sample.re.to_bits().hash(&mut hasher)),
            Clip::Scratch { samples, .. } => samples.iter().for_each(|sample| sample.to_bits().hash(&mut hasher)),
            Clip::Handwriting { rows, .. } => rows.iter().for_each(|row| row[0].to_bits().hash(&mut hasher)),
        }
        hasher.finish()
    };
    let (fingerprints, mut leaked): (Vec<u64>, _) = (examples.iter().map(fingerprint).collect(), BTreeSet::new());
    for fold in folds {
        let (sounds, recordings): (HashSet<u64>, HashSet<&String>) =
            fold.train.iter().map(|&clip| (fingerprints[clip], &examples[clip].recording)).unzip();
        leaked.extend(
            fold.test
                .iter()
                .copied()
                .filter(|&clip| sounds.contains(&fingerprints[clip]) || recordings.contains(&examples[clip].recording)),
        );
    }
    let example = &examples[*leaked.first()?].name;
    Some(format!(
        "A recording is on both sides: {} test clips, such as {example}, share their recording with a training clip. That flatters the figure.",
        leaked.len()
    ))
}
