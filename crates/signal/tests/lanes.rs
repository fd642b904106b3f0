use handwave_signal::{
    lanes::{self, LANES},
    power_to_db,
};
use num_complex::Complex32;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

fn slow_dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sums_and_extremes_are_those_of_a_plain_loop_at_any_length(pairs in vec((-1.0..1.0f32, -1.0..1.0f32), 0..150)) {
        let (a, b): (Vec<f32>, Vec<f32>) = pairs.into_iter().unzip();
        let found = lanes::dots([&a, &b], [&b]);
        prop_assert!((found[0][0] - slow_dot(&a, &b)).abs() < 1e-4 && (found[1][0] - slow_dot(&b, &b)).abs() < 1e-4);
        prop_assert!((lanes::sum(&a) - a.iter().sum::<f32>()).abs() < 1e-4);
        prop_assert_eq!(lanes::peak(&a), a.iter().fold(0.0, |peak, value| value.abs().max(peak)));
    }

    #[test]
    fn each_lane_has_its_own_frame(frames in vec(prop::array::uniform16(-1.0..1.0f32), 5), other in vec(-1.0..1.0f32, 5)) {
        let (products, distances) = (lanes::products(&frames, other.iter().copied()), lanes::squared_distances(&frames, other.iter().copied()));
        for lane in 0..LANES {
            let own: Vec<f32> = frames.iter().map(|values| values[lane]).collect();
            let apart: Vec<f32> = own.iter().zip(&other).map(|(own, other)| own - other).collect();
            prop_assert!((products[lane] - slow_dot(&own, &other)).abs() < 1e-5);
            prop_assert!((distances[lane] - slow_dot(&apart, &apart)).abs() < 1e-5);
        }
    }

    #[test]
    fn levels_and_angles_are_the_standard_librarys(parts in vec((-1.0..1.0f32, -1.0..1.0f32, -14..4i32), 0..20)) {
        let mut values: Vec<Complex32> = parts.iter().map(|&(re, im, size)| Complex32::new(re, im) * 10f32.powi(size)).collect();
        values.push(Complex32::ZERO);
        let (mut levels, mut angles): (Vec<f32>, _) = (values.iter().map(Complex32::norm_sqr).collect(), vec![9.0; values.len()]);
        lanes::powers_to_db(&mut levels);
        lanes::angles(&values, &mut angles);
        for ((value, level), angle) in values.iter().zip(levels).zip(angles) {
            prop_assert!((level - power_to_db(value.norm_sqr())).abs() < 1e-3 && (angle - value.arg()).abs() < 1e-5);
        }
    }

    #[test]
    fn a_rank_is_a_place_in_the_sorted_values_also_among_equals(values in prop::array::uniform20(0..9u8), rank in 0..20u32) {
        let mut sorted = values;
        sorted.sort();
        prop_assert_eq!(lanes::ranked(&values.map(f32::from), rank), f32::from(sorted[rank as usize]));
    }
}
