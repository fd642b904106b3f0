use handwave_warp::{
    Scaled,
    cluster::{Scores, affinity_propagation},
    dsw, dsw_path, euclidean, euclidean_path,
};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

const SCALES: [f32; 6] = [0.1, 0.2, 0.4, 0.6, 0.8, 1.0];

/// Every path, one by one.
fn slow_dtw(a: &[f32], b: &[f32]) -> f32 {
    match (a, b) {
        ([], []) => 0.0,
        ([x, a_rest @ ..], [y, b_rest @ ..]) => {
            let cost = (x - y).abs();
            (2.0 * cost + slow_dtw(a_rest, b_rest)).min(cost + slow_dtw(a_rest, b).min(slow_dtw(a, b_rest)))
        }
        _ => f32::INFINITY,
    }
}

/// The paper's recurrence, cell by cell, with a path as its cost, debt and run.
fn slow_dsw(x: &[Vec<f32>], y: &[Vec<f32>], debt_limit: f32) -> f32 {
    let scaled = |frame: &[f32], scale: f32| {
        let at = (0..9).map(|bin| 4.0 + scale * (bin as f32 - 4.0));
        let values: Vec<f32> =
            at.map(|at| frame[at as usize] * (1.0 - at.fract()) + frame[at.ceil() as usize] * at.fract()).collect();
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        values.into_iter().map(move |value| value / length)
    };
    let best = |paths: &[[f32; 3]], counts_run: bool| {
        let excess = |path: &[f32; 3]| {
            (path[1].abs() - debt_limit).max(0.0) + if counts_run { (path[2] - 1.0).max(0.0) } else { 0.0 }
        };
        let path = paths.iter().min_by(|a, b| (a[0] + 1e3 * excess(a)).total_cmp(&(b[0] + 1e3 * excess(b))));
        path.map_or([f32::INFINITY; 3], |path| [path[0] + 0.2 * excess(path), path[1], path[2]])
    };
    let mut table = vec![vec![[Vec::new(), Vec::new()]; y.len() + 1]; x.len() + 1];
    table[0][0][0].push([0.0; 3]);
    for (n, m) in (1..=x.len()).flat_map(|n| (1..=y.len()).map(move |m| (n, m))) {
        let diagonal = best(&table[n - 1][m - 1].concat(), false);
        for (side, sign, own, other, before) in
            [(0, 1.0, &x[n - 1], &y[m - 1], (n - 1, m)), (1, -1.0, &y[m - 1], &x[n - 1], (n, m - 1))]
        {
            let along = best(&table[before.0][before.1][side], true);
            for scale in SCALES {
                let cost = (1.0 - scaled(own, scale).zip(scaled(other, 1.0)).map(|(a, b)| a * b).sum::<f32>()).max(0.0);
                let onward = [along[0] + cost, along[1] + sign * scale, along[2] + scale];
                let across = [diagonal[0] + 2.0 * cost, diagonal[1] + sign * (scale - 1.0), scale];
                table[n][m][side].push(if onward[0] < across[0] { onward } else { across });
            }
        }
    }
    table[x.len()][y.len()].concat().iter().map(|path| path[0]).fold(f32::INFINITY, f32::min)
        / (x.len() + y.len()) as f32
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn paths_run_from_end_to_end_and_cost_the_distance(a in vec(0.0..1.0f32, 3..40), b in vec(0.0..1.0f32, 3..40)) {
        let (a, b) = (&a[..a.len() / 3 * 3], &b[..b.len() / 3 * 3]);
        let (x, y) = (Scaled::new(a, 3, &SCALES), Scaled::new(b, 3, &SCALES));
        let (timed, sped) = (euclidean_path(a, b, 3), dsw_path(&x, &y, 2.0));
        prop_assert_eq!((timed.distance, sped.distance), (euclidean(a, b, 3), dsw(&x, &y, 2.0)));
        for pairs in [&timed.pairs, &sped.pairs] {
            prop_assert_eq!((pairs[0], pairs[pairs.len() - 1]), ([0, 0], [a.len() / 3 - 1, b.len() / 3 - 1]));
            prop_assert!(pairs.windows(2).all(|it| (0..2).map(|side| it[1][side] - it[0][side]).max() == Some(1)));
        }
        let cost = |[i, j]: [usize; 2]| (0..3).map(|at| (a[3 * i + at] - b[3 * j + at]).powi(2)).sum::<f32>().sqrt();
        let steps = timed.pairs.windows(2).map(|it| cost(it[1]) * (it[1][0] + it[1][1] - it[0][0] - it[0][1]) as f32);
        let mean = (2.0 * cost([0, 0]) + steps.sum::<f32>()) * 3.0 / (a.len() + b.len()) as f32;
        prop_assert!((mean - timed.distance).abs() < 2e-3);
    }

    #[test]
    fn dtw_finds_the_cheapest_path(a in vec(-1.0..1.0f32, 1..7), b in vec(-1.0..1.0f32, 1..7)) {
        let reversed = |values: &[f32]| values.iter().rev().copied().collect::<Vec<_>>();
        let expected = slow_dtw(&reversed(&a), &reversed(&b)) / (a.len() + b.len()) as f32;
        prop_assert!((euclidean(&a, &b, 1) - expected).abs() < 1e-3);
    }

    #[test]
    fn dsw_in_blocks_is_dsw_cell_by_cell(x in vec(vec(0.01..1.0f32, 9), 1..40), y in vec(vec(0.01..1.0f32, 9), 1..40)) {
        let found = dsw(&Scaled::new(&x.concat(), 9, &SCALES), &Scaled::new(&y.concat(), 9, &SCALES), 1.05);
        let expected = slow_dsw(&x, &y, 1.05);
        prop_assert!((found - expected).abs() < 1e-3, "{found} against {expected}");
    }

    #[test]
    fn dsw_always_gives_a_distance(x in vec(vec(0.0..1.0f32, 9), 1..60), y in vec(vec(0.0..1.0f32, 9), 1..4)) {
        let [x, y] = [x, y].map(|frames| Scaled::new(&frames.concat(), 9, &SCALES));
        prop_assert!(dsw(&x, &y, 1.0).is_finite() && dsw(&y, &x, 1.0).is_finite());
        prop_assert!(dsw(&x, &x, 1.0) < 1e-5);
    }
}

/// A stroke out and back, whose shifts shrink as it is slowed down.
fn gesture(frames: usize, peak_bins: f32) -> Vec<f32> {
    let shift = |frame: usize| peak_bins * (std::f32::consts::TAU * (frame as f32 + 0.5) / frames as f32).sin();
    let frame =
        |frame| (0..41).map(move |bin| (-((bin as f32 - 20.0 - shift(frame)) / (0.2 * peak_bins)).powi(2)).exp());
    (0..frames).flat_map(frame).collect()
}

#[test]
fn dsw_knows_a_slower_gesture_where_dtw_prefers_a_larger_one() {
    let (fast, slow, longer) = (gesture(20, 15.0), gesture(50, 6.0), gesture(50, 15.0));
    assert!(euclidean(&fast, &longer, 41) < euclidean(&fast, &slow, 41));
    let [fast, slow, longer] = [fast, slow, longer].map(|frames| Scaled::new(&frames, 41, &SCALES));
    assert!(2.0 * dsw(&fast, &slow, 1.0) < dsw(&fast, &longer, 1.0));
}

#[test]
fn affinity_propagation_finds_groups_without_being_told_how_many() {
    let clusters = |points: &[f32]| {
        let distances: Vec<f32> = points.iter().flat_map(|a| points.iter().map(move |b| (a - b).powi(2))).collect();
        affinity_propagation(&distances, points.len(), 1.0)
    };
    assert_eq!(clusters(&[0.0, 10.0, 0.2, 20.1, 10.3, 0.4, 20.0, 9.9, 19.8]), [0, 1, 0, 2, 1, 0, 2, 1, 2]);
    assert_eq!(clusters(&[3.0; 4]), [0; 4]);
    assert_eq!(clusters(&[3.0]), [0]);
}

#[test]
fn scores_count_pairs() {
    // Of 15 pairs, 6 share a label, 3 a cluster, and 2 both.
    let scores = Scores::of(&[(0, 'a'), (0, 'a'), (1, 'a'), (1, 'b'), (2, 'b'), (2, 'b')]).unwrap();
    assert_eq!(scores, Scores { jaccard: 2.0 / 7.0, fowlkes_mallows: 2.0 / 18f64.sqrt(), rand: 10.0 / 15.0 });
}
