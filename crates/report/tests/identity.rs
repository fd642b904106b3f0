use handwave_report::identity::{Attempt, Trial, Verification};

fn run(scores: impl IntoIterator<Item = (usize, Attempt, f32)>) -> Verification {
    let trials =
        scores.into_iter().map(|(account, attempt, score)| Trial { account, clip: 0, attempt, sitting: 1, score });
    Verification { recipe: String::new(), trials: trials.collect() }
}

#[test]
fn two_even_spreads_that_overlap_by_a_fifth_err_by_a_tenth() {
    let spread = |attempt, from: f32| (0..1000).map(move |step| (0, attempt, from + step as f32));
    let rates = &run(spread(Attempt::Genuine, -50.0).chain(spread(Attempt::Forgery, -850.0))).rates()[0];
    let found = [rates.eer, rates.far, rates.frr, rates.strict_frr[0].unwrap()];
    assert!(
        found.iter().zip([0.1, 0.15, 0.05, 0.199]).all(|(found, expected)| (found - expected).abs() < 1e-9),
        "{found:?}"
    );
    assert_eq!(rates.strict_frr[1], None);
}

#[test]
fn one_threshold_for_all_shows_what_each_account_s_own_hides() {
    let rates = &run([
        (0, Attempt::Genuine, 2.0),
        (0, Attempt::Forgery, 1.0),
        (1, Attempt::Genuine, -1.0),
        (1, Attempt::Forgery, -2.0),
    ])
    .rates()[0];
    assert_eq!((rates.eer, rates.eer_by_account), (0.5, 0.0));
    assert_eq!(run([(0, Attempt::Genuine, 1.0), (0, Attempt::KnowsText, 1.0)]).rates()[0].eer, 0.5);
}
