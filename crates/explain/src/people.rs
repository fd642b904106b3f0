//! Simulated people, for where there are no real ones at hand.

use handwave_lessons::Panel;
use handwave_plots::scroll::Image;
use handwave_recipe::Recipe;
use handwave_recognize::{
    Device,
    train::{Example, train},
};
use handwave_signal::{Kind, Random, clip::Clip};
use handwave_simulate::takes::{GestureSet, Sitting};
use rand::SeedableRng;

use crate::Panels;

const PEOPLE: u64 = 5;

/// One take by a simulated person.
pub struct Simulated {
    /// From 1.
    pub person: u64,
    /// From 0.
    pub round: usize,
    pub label: &'static str,
    pub samples: Vec<f32>,
    pub sample_rate_hz: u32,
    pub carrier_hz: f64,
}

/// Each person does each gesture of the set in each round. It is the same every time.
pub fn simulated_class(set: &str, people: u64, rounds: usize) -> impl Iterator<Item = Simulated> {
    let set = GestureSet::named(set).expect("the simulator has this set");
    (1..=people).flat_map(move |person| {
        let (mut sitting, mut random) = (Sitting::new(set, person, 0), Random::seed_from_u64(person));
        sitting.rough = false;
        (0..rounds).flat_map(move |round| set.acts.iter().map(move |act| (round, act))).map(
            move |(round, &(label, act))| Simulated {
                person,
                round,
                label,
                samples: sitting.take(Some(act), &mut random).samples,
                sample_rate_hz: sitting.sample_rate_hz,
                carrier_hz: sitting.carrier_hz.into(),
            },
        )
    })
}

/// Each person teaches a model with one take of each gesture, and everyone tests it with another.
pub fn strangers() -> Panels {
    let (mut rounds, device, recipe) = ([Vec::new(), Vec::new()], Device::flex(), Recipe::named("teach", Kind::Sonar)?);
    for take in simulated_class("shapes", PEOPLE, 2) {
        let clip = Clip::from_audio(&take.samples, take.sample_rate_hz, Some(take.carrier_hz))?;
        let (label, person) = (take.label.into(), take.person.to_string());
        rounds[take.round].push(Example {
            clip,
            label,
            person,
            sitting: String::new(),
            name: String::new(),
            recording: String::new(),
        });
    }
    let [taught, tested] = rounds.each_ref().map(|round| round.chunks_exact(round.len() / PEOPLE as usize));
    let mut shares: Vec<Vec<f32>> = Vec::new();
    for examples in taught {
        let runner = pollster::block_on(train(&recipe, &examples.iter().collect::<Vec<_>>(), 0, &device, &mut drop))?
            .on(&device);
        let is_right = |example: &&Example| {
            runner.predict(&example.clip).is_ok_and(|it| runner.header().labels[it.best().0] == example.label)
        };
        shares.push(tested.clone().map(|own| own.iter().filter(is_right).count() as f32 / own.len() as f32).collect());
    }
    let (people, all) = (shares.len(), shares.iter().flatten().sum::<f32>());
    let own: f32 = (0..people).map(|person| shares[person][person]).sum();
    let [own, others] = [own / people as f32, (all - own) / (people * (people - 1)) as f32].map(|share| 100.0 * share);
    Ok(vec![Panel {
        title: format!("{own:.0}% right for its teacher, {others:.0}% for others"),
        caption: format!(
            "Simulated: {people} people draw nine shapes. Across is who taught, upward who tried, and bright is right. On the line they are the same person."
        ),
        image: Image::of(people, people, |teacher, tester| 0.9 * shares[teacher][tester]),
        line: vec![[0.0, 0.0], [1.0, 1.0]],
    }])
}
