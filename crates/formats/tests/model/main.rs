//! A model test of the study: several people do everything that the pages let them, in random order.
//!
//! It is here since it also imports and exports. The promises that must hold after each step are in `checks`.

mod actions;
mod browser;
mod checks;
mod files;

use handwave_signal::Random;
use rand::SeedableRng;

use crate::actions::World;

/// After so many steps, a study starts anew.
const STEPS_IN_A_RUN: usize = 100;

/// Returns how many steps changed a study. It tries every seed, and then fails with all those that broke a promise.
fn run(seeds: std::ops::Range<u64>) -> usize {
    let (mut changing, mut failed) = (0, Vec::new());
    for seed in seeds {
        let steps = move || {
            let (mut world, mut random) = (World::new(seed), Random::seed_from_u64(seed));
            (0..STEPS_IN_A_RUN).filter(|_| world.step(&mut random)).count()
        };
        match std::panic::catch_unwind(steps) {
            Ok(count) => changing += count,
            Err(_) => failed.push(seed),
        }
    }
    assert_eq!(failed, [0; 0], "these seeds broke a promise");
    changing
}

#[test]
fn random_use_keeps_every_promise() {
    assert!(run(0..12) > 400);
}

#[test]
#[ignore = "a benchmark"]
fn at_length() {
    let runs = 100_000 / STEPS_IN_A_RUN;
    let changing = run(1000..1000 + runs as u64);
    println!("{}", serde_json::json!({ "steps": runs * STEPS_IN_A_RUN, "changing": changing }));
}
