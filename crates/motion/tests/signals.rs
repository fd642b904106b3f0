use handwave_motion::{
    MotionError, Options, Raw, Signal, Template,
    account::{Account, Writing, identify},
    capture::Capture,
    swap_segment,
};
use handwave_signal::Random;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use rand::SeedableRng;

/// A loop with so many turns, which takes so long, at this size.
fn scrawl(turns: f64, secs: f64, size: f64) -> Raw {
    let row = |step: u32| {
        let share = f64::from(step) / 100.0;
        [1000.0 * secs * share, size * (3.0 * share + (6.0 * turns * share).cos()), size * (6.0 * turns * share).sin()]
    };
    Raw::new(3, (0..=100).flat_map(row).collect()).unwrap()
}

fn writing(raw: &Raw) -> Writing {
    let signal = raw.signal(false).unwrap();
    Writing::new(&signal.rows, signal.secs())
}

fn value() -> impl Strategy<Value = f64> {
    prop_oneof![30 => -200.0..200.0, 5 => Just(1.0), 1 => Just(0.0)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_rows_give_finite_numbers_or_a_reason(
        columns in prop::sample::select(vec![3, 4, 19, 20, 37, 85]),
        mut values in vec(value(), 85 * 40),
        rows in 0..40_usize,
        wild in vec((0..85 * 40_usize, prop::sample::select(vec![f64::NAN, 1e300, -1e9, 0.0])), 0..4),
    ) {
        values.truncate(rows * columns);
        for (at, row) in values.chunks_exact_mut(columns).enumerate() {
            let time = usize::from(columns == 20 || columns == 85);
            row[time] = 17.0 * at as f64 + row[time] / 12.0;
            row[columns - 1] = if columns == 85 { f64::from(at % 7 != 3) } else { row[columns - 1] };
        }
        wild.into_iter().for_each(|(at, value)| _ = values.get_mut(at % (rows * columns).max(1)).map(|it| *it = value));
        let raw = Raw::new(columns, values).unwrap();
        for signal in [raw.preprocess(Options::default()), raw.signal(true)].into_iter().flatten() {
            let own = Writing::new(&signal.rows, signal.secs());
            prop_assert!(Account::new(vec![own.clone(); 2]).score(&own).is_finite());
            prop_assert!(signal.z_scored().resized(16).table().iter().all(|value| value.is_finite()));
        }
    }
}

#[test]
fn rows_that_are_lost_repeated_or_out_of_order_change_next_to_nothing() {
    let (clean, mut faulty) = (scrawl(3.0, 2.0, 40.0), scrawl(3.0, 2.0, 40.0));
    (faulty.values[3 * 20 + 1], faulty.values[3 * 40], faulty.values[3 * 60], faulty.values[3 * 80]) =
        (f64::NAN, faulty.values[3 * 39], 5.0, 9e8);
    let [clean, faulty] = [clean, faulty].map(|raw| raw.preprocess(Options::default()).unwrap().table());
    assert!(
        clean.len() == faulty.len() && clean.iter().zip(faulty).all(|(clean, faulty)| (clean - faulty).abs() < 1.0)
    );
}

#[test]
fn what_cannot_be_mended_is_named() {
    let reason = |change: fn(&mut [f64])| {
        let mut raw = scrawl(3.0, 2.0, 40.0);
        raw.values.chunks_exact_mut(3).for_each(change);
        raw.signal(false).unwrap_err()
    };
    assert_eq!(reason(|row| row[1..].fill(7.3)), MotionError::Still);
    assert_eq!(reason(|row| row[2] = f64::NAN), MotionError::Lost);
    assert_eq!(reason(|row| row[0] = -row[0]), MotionError::Times);
    assert_eq!(reason(|row| row[0] /= 1000.0), MotionError::Length(0.002));
}

#[test]
fn an_account_minds_the_text_and_the_pace_but_not_the_size() {
    let account = |turns: f64| {
        Account::new((0..5).map(|take| writing(&scrawl(turns + 0.02 * f64::from(take), 2.0, 40.0))).collect())
    };
    let score = |turns, secs, size| account(3.0).score(&writing(&scrawl(turns, secs, size)));
    assert!(score(3.03, 2.0, 40.0) > 0.0 && (score(3.03, 2.0, 40.0) - score(3.03, 2.0, 4000.0)).abs() < 0.05);
    assert!(score(4.0, 2.0, 40.0) < 0.0 && score(3.03, 5.0, 40.0) < score(3.03, 2.0, 40.0) - 2.0);
    let accounts: Vec<Account> = (0..30).map(|number| account(1.0 + 0.25 * f64::from(number))).collect();
    assert_eq!(identify(&accounts, &writing(&scrawl(5.05, 2.0, 1.0)))[0].0, 16);
}

#[test]
fn a_template_moves_toward_what_updates_it_and_a_swap_takes_whole_rows() {
    let [old, new]: [Signal; 2] = [3.0, 3.2].map(|turns| scrawl(turns, 2.0, 40.0).signal(false).unwrap().z_scored());
    let mut template = Template::of(&old, &[]).unwrap();
    template.update(&new, 0.5).unwrap();
    assert_eq!(template, Template::of(&old, std::slice::from_ref(&new)).unwrap());
    assert!(template.mean.rows != old.rows && template.variances.as_flattened().iter().any(|variance| *variance > 0.0));

    let (both, mut random) = ([old.resized(50).rows, new.resized(50).rows], Random::seed_from_u64(0));
    let swapped: Vec<_> = (0..20).map(|_| swap_segment(&both, &mut random)).collect();
    assert!(swapped.iter().all(|rows| (0..50).all(|at| both.iter().any(|own| own[at] == rows[at]))));
    assert!(swapped.iter().any(|rows| !both.contains(rows)));
}

#[test]
fn a_phone_s_take_begins_when_it_moves_and_ends_after_a_second_of_stillness() {
    let (mut capture, mut ms) = (Capture::default(), 0.0_f64);
    while !capture.is_over(ms) {
        ms += 1000.0 / 60.0;
        let force = if (5000.0..6500.0).contains(&ms) { 3.0 } else { 0.02 };
        capture.sense(
            ms,
            [[force * (ms / 100.0).cos(), 0.0, force * (ms / 100.0).sin()], [0.0, 0.0, 0.01], [0.0, 0.0, 9.8]],
        );
    }
    assert!((7450.0..7550.0).contains(&ms), "{ms}");
    let raw = capture.finish();
    assert!(raw.columns == 20 && (raw.signal(false).unwrap().secs() - 1.7).abs() < 0.1);
}
