use std::{fs, io::Cursor, path::PathBuf};

use handwave_formats::{
    Depth,
    audio::{AudioError, Decoder},
    excerpts::Excerpts,
    facts::Facts,
    write_wav,
};
use proptest::{prelude::*, test_runner::RngSeed};

fn open(bytes: &[u8]) -> Result<Decoder<'_>, AudioError> {
    Decoder::open(Box::new(Cursor::new(bytes)))
}

/// `None`, with a note, where ../shared is absent outside CI.
fn shared(name: &str) -> Option<PathBuf> {
    let path = std::path::absolute("../../../shared").unwrap().join(name);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "CI may not skip this test");
        eprintln!("skipped: ../shared is absent");
    }
    path.exists().then_some(path)
}

fn ramp(len: usize) -> Vec<f32> {
    (0..len).map(|n| (n as f32 * 0.37).sin() * 0.9).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_spans_of_a_float_wav_come_back_exactly(spans in prop::collection::vec((0..90_000u64, 0..9000u64), 0..6)) {
        let (samples, wav) = (ramp(80_000), write_wav(&ramp(80_000), 8000, Depth::Float32));
        let mut excerpts = Excerpts::new(open(&wav).unwrap(), 0).unwrap();
        for (start, len) in spans {
            prop_assert_eq!(&excerpts.read(start..start + len).unwrap(), &samples[start.min(80_000) as usize..(start + len).min(80_000) as usize]);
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
    let Some(folder) = shared("formats/wav") else { return };
    let expected = fs::read_to_string(folder.join("expected.csv")).unwrap();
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

#[test]
fn seeking_in_compressed_audio_gives_the_samples_of_reading_it_through() {
    for name in ["noise/coffee-shop.ogg", "noise/dishes.flac", "taps/Knuckle.m4a"] {
        let Some(bytes) = shared(&format!("recordings/{name}")).map(|path| fs::read(path).unwrap()) else { return };
        let whole = Excerpts::new(open(&bytes).unwrap(), 0).unwrap().read(0..u64::MAX).unwrap();
        let mut excerpts = Excerpts::new(open(&bytes).unwrap(), 0).unwrap();
        for start in [whole.len() * 3 / 4, whole.len() / 3, 0, whole.len() - 3000] {
            let found = excerpts.read(start as u64..start as u64 + 3000).unwrap();
            let power = |samples: &mut dyn Iterator<Item = f32>| samples.map(|it| it * it).sum::<f32>();
            let error = power(&mut found.iter().zip(&whole[start..]).map(|(a, b)| a - b));
            assert!(found.len() == 3000 && error <= 0.02 * power(&mut found.iter().copied()), "{name} at {start}");
        }
    }
}
