use handwave_recognize::{Device, Model, PredictError};
use handwave_signal::clip::Clip;
use proptest::{prelude::*, test_runner::RngSeed};

const TAPS: &[u8] = include_bytes!("../../../public/models/taps.safetensors");
const SHIPPED: [&[u8]; 3] = [
    include_bytes!("../../../public/models/gestures.safetensors"),
    include_bytes!("../../../public/models/digits.safetensors"),
    TAPS,
];

#[test]
fn shipped_models_are_small_have_a_card_and_survive_a_round_trip() {
    for bytes in SHIPPED {
        let model = Model::from_bytes(bytes).unwrap();
        assert!(bytes.len() < 1_000_000 && model.header().card.about.contains("Tested"));
        assert!(model.to_bytes() == bytes);
    }
}

#[test]
fn a_model_refuses_the_other_kind_of_signal() {
    let runner = Model::from_bytes(TAPS).unwrap().on(&Device::flex());
    let sonar = Clip::from_baseband(vec![1.0.into(); 1500], 19_000.0);
    assert!(matches!(runner.predict(&sonar), Err(PredictError::WrongKind { .. })));
}

#[test]
fn a_newer_format_is_named() {
    let mut bytes = TAPS.to_vec();
    let at = bytes.windows(9).position(|text| text == br#"format\":"#).unwrap();
    bytes[at + 9] = b'9';
    assert!(Model::from_bytes(&bytes).unwrap_err().to_string().contains("format 9"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_damage_gives_another_model(at in prop_oneof![0..4000usize, 0..TAPS.len()], bit in 0..8u8) {
        let mut bytes = TAPS.to_vec();
        bytes[at] ^= 1 << bit;
        prop_assert!(Model::from_bytes(&bytes).ok().is_none_or(|model| model == Model::from_bytes(TAPS).unwrap()));
        prop_assert!(Model::from_bytes(&TAPS[..at]).is_err());
    }
}
