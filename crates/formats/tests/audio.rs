use std::{fs, io::Cursor, path::Path};

use handwave_formats::{
    Depth,
    audio::{AudioError, Decoder},
    facts::{Facts, excerpts},
    write_wav,
};
use proptest::{prelude::*, test_runner::RngSeed};

fn open(bytes: &[u8]) -> Result<Decoder<'_>, AudioError> {
    Decoder::open(Box::new(Cursor::new(bytes)))
}

fn ramp(len: usize) -> Vec<f32> {
    (0..len).map(|n| (n as f32 * 0.37).sin() * 0.9).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_spans_of_a_float_wav_come_back_exactly(spans in prop::collection::vec((0..9000u64, 0..9000u64), 0..6)) {
        let samples = ramp(8000);
        let spans: Vec<_> = spans.into_iter().map(|(a, b)| a.min(b)..a.max(b)).collect();
        let found = excerpts(open(&write_wav(&samples, 48_000, Depth::Float32)).unwrap(), 0, &spans).unwrap();
        for (span, found) in spans.iter().zip(found) {
            prop_assert_eq!(&found, &samples[span.start.min(8000) as usize..span.end.min(8000) as usize]);
        }
    }

    #[test]
    fn an_interrupted_wav_is_read_as_far_as_it_goes(len in 46..10_044usize, sizes in prop::sample::select(vec![None, Some(0u32), Some(u32::MAX)])) {
        let mut bytes = write_wav(&ramp(5000), 44_100, Depth::Int16);
        bytes.truncate(len);
        if let Some(size) = sizes {
            [4, 40].into_iter().for_each(|at| bytes[at..at + 4].copy_from_slice(&size.to_le_bytes()));
        }
        prop_assert_eq!(Facts::of(open(&bytes).unwrap()).unwrap().frames, (len as u64 - 44) / 2);
    }

    #[test]
    fn a_damaged_header_gives_an_error_or_no_more_than_is_there(damage in prop::collection::vec((0..44usize, any::<u8>()), 1..4)) {
        let mut bytes = write_wav(&ramp(500), 44_100, Depth::Int16);
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(facts) = open(&bytes).and_then(Facts::of) {
            prop_assert!(facts.frames <= 1044);
        }
    }
}

#[test]
fn a_sample_that_is_no_number_is_refused() {
    let error = open(&write_wav(&[0.0, f32::NAN], 8000, Depth::Float32)).err().unwrap();
    assert!(error.to_string().contains("not a number"), "{error}");
}

#[test]
fn channels_in_opposite_phase_are_not_averaged() {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 48_000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for n in 0..24_000 {
        let sample = (std::f64::consts::TAU * 19_000.0 * f64::from(n) / 48_000.0).sin() as f32;
        [0.19 * sample, -0.2 * sample].into_iter().for_each(|sample| writer.write_sample(sample).unwrap());
    }
    writer.finalize().unwrap();
    let facts = Facts::of(open(bytes.get_ref()).unwrap()).unwrap();
    assert_eq!((facts.channel, facts.carrier_hz.map(f64::round)), (1, Some(19_000.0)));
}

#[test]
fn real_wav_variants_are_read_as_libsndfile_reads_them_or_refused_by_name() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/formats/wav");
    let Ok(expected) = fs::read_to_string(folder.join("expected.csv")) else {
        assert!(std::env::var_os("CI").is_none(), "CI may not skip this test");
        return eprintln!("skipped: ../shared is absent");
    };
    for (name, facts) in expected.lines().skip(1).map(|line| line.split_once(',').unwrap()) {
        match open(&fs::read(folder.join(name)).unwrap()).and_then(Facts::of) {
            Ok(read) => {
                assert_eq!(format!("{},{},{}", read.sample_rate_hz, read.channels, read.frames), facts, "{name}")
            }
            Err(error) if name.contains("-be") => assert!(error.to_string().contains("big-endian"), "{name}: {error}"),
            Err(error) => assert_eq!(facts, ",,", "{name}: {error}"),
        }
    }
}
