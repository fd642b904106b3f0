//! The sound check: from what the microphone heard of the [`Probe`] to a tone, or to a cause.

use std::f64::consts::TAU;

use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::{
    CLIPPING_LEVEL,
    baseband::{BASEBAND_RATE_HZ, Baseband},
    power_to_db,
    probe::{CARRIERS_HZ, CHIP_SECS, MEASURED_SECS, PROBE_DBFS, Probe},
    quantile,
    stft::Density,
};

/// How long the check listens. The probe must arrive within it, which allows 0.7 s of delay.
pub const LISTEN_SECS: f64 = 2.2;
/// The margin (carrier over the noise within ±500 Hz) at which echoes are clear.
pub const GOOD_MARGIN_DB: f32 = 45.0;
/// The margin under which nothing can be sensed.
pub const LEAST_MARGIN_DB: f32 = 30.0;
pub const LOUDEST_DBFS: f32 = -12.0;
const QUIETEST_DBFS: f32 = -36.0;
/// The tone may come back this loud, which leaves the microphone room for other sounds.
const LOUDEST_HEARD_DBFS: f32 = -9.0;
const RATE: f64 = BASEBAND_RATE_HZ as f64;

/// A tone to play, and where to listen for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    pub carrier_hz: u32,
    pub level_dbfs: f32,
    /// One speaker and one microphone channel: at a wavelength of 18 mm, two can cancel.
    pub speaker: usize,
    pub channel: usize,
    /// The margin to expect at that level.
    pub margin_db: f32,
}

/// Why sonar cannot work, as far as the sound itself tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// The microphone gives only zeros.
    Silence,
    Clipping,
    /// The rate is under 44.1 kHz, or the sound stops where a headset's would.
    HeadsetRate,
    /// There is sound up to 15 kHz, and none at all in the sonar band.
    VoiceProcessing,
    /// The room is heard and the probe is not: a muted speaker, headphones or HDMI.
    NotHeard,
    /// Another device's tone is heard, and leaves no carrier on which ours is.
    OtherTone,
    /// The probe is heard, but even the loudest tone allowed would not be enough.
    TooWeak,
}

/// What the check found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The best tuning for each of [`CARRIERS_HZ`]; `None` where the probe was not heard.
    pub carriers: [Option<Tuning>; 3],
    pub verdict: Result<Tuning, Fault>,
}

/// Judges [`LISTEN_SECS`] of each microphone channel, recorded while `probe` played.
pub fn assess(probe: &Probe, channels: &[Vec<f32>], sample_rate_hz: u32) -> Report {
    let failed = |fault| Report { carriers: [None; 3], verdict: Err(fault) };
    let mut bands = Vec::new();
    for (channel, samples) in channels.iter().enumerate() {
        for carrier_hz in CARRIERS_HZ {
            let Ok(band) = Baseband::of(samples, sample_rate_hz, carrier_hz.into()) else {
                return failed(Fault::HeadsetRate);
            };
            bands.push(Band::new(probe, channel, carrier_hz, band));
        }
    }
    let samples = || channels.iter().flatten();
    if samples().all(|sample| sample.abs() < 1e-7) {
        return failed(Fault::Silence);
    }
    if samples().filter(|sample| sample.abs() >= CLIPPING_LEVEL).count() > sample_rate_hz as usize / 50 {
        return failed(Fault::Clipping);
    }

    let probe_len = (probe.secs() * RATE) as usize;
    let delays = 0..bands[0].samples.len().saturating_sub(probe_len);
    let strength =
        |delay: usize| bands.iter().flat_map(|band| &band.chips).map(|chip| chip.amplitude(delay)).sum::<f32>();
    let Some((delay, _)) = delays.map(|delay| (delay, strength(delay))).max_by(|a, b| a.1.total_cmp(&b.1)) else {
        return failed(Fault::NotHeard);
    };

    let carriers = CARRIERS_HZ.map(|carrier_hz| {
        let pairs = bands.iter().filter(|band| band.carrier_hz == carrier_hz).flat_map(|band| [(band, 0), (band, 1)]);
        let heard = pairs.filter_map(|(band, speaker)| band.measure(speaker, delay, probe_len));
        heard.max_by(|a, b| a.probe_margin_db().total_cmp(&b.probe_margin_db()))
    });
    let heard = || carriers.iter().flatten().copied();
    let good = heard().rfind(|tuning| tuning.margin_db >= GOOD_MARGIN_DB - 0.01);
    let verdict = match good.or_else(|| heard().max_by(|a, b| a.margin_db.total_cmp(&b.margin_db))) {
        Some(tuning) if tuning.margin_db >= LEAST_MARGIN_DB => Ok(tuning),
        Some(_) => Err(Fault::TooWeak),
        None => Err(why_unheard(channels, sample_rate_hz)),
    };
    Report { carriers, verdict }
}

impl Tuning {
    fn probe_margin_db(&self) -> f32 {
        self.margin_db - self.level_dbfs + PROBE_DBFS
    }
}

/// One carrier's band on one microphone channel.
struct Band {
    channel: usize,
    carrier_hz: u32,
    samples: Vec<Complex32>,
    chips: Vec<ChipMeter>,
}

/// Measures one chip's pitch at any delay, from a running sum.
struct ChipMeter {
    speaker: usize,
    /// Where its measured part starts, without any delay.
    start: usize,
    sums: Vec<Complex32>,
}

impl ChipMeter {
    const LEN: usize = (MEASURED_SECS * RATE + 0.5) as usize;

    fn amplitude(&self, delay: usize) -> f32 {
        (self.sums[delay + Self::LEN] - self.sums[delay]).norm_sqr().sqrt() / Self::LEN as f32
    }
}

impl Band {
    fn new(probe: &Probe, channel: usize, carrier_hz: u32, samples: Vec<Complex32>) -> Self {
        let ours = probe.chips.iter().enumerate().filter(|(_, chip)| chip.carrier_hz == carrier_hz);
        let chips = ours.map(|(index, chip)| {
            let start = ((index as f64 * CHIP_SECS + (CHIP_SECS - MEASURED_SECS) / 2.0) * RATE) as usize;
            let turn = Complex32::cis((-TAU * chip.hop_hz / RATE) as f32);
            let sums = samples.iter().skip(start).scan((Complex32::ZERO, Complex32::ONE), |(sum, rotor), sample| {
                *rotor *= turn;
                *sum += sample * *rotor;
                Some(*sum)
            });
            ChipMeter { speaker: chip.speaker, start, sums: sums.collect() }
        });
        Self { channel, carrier_hz, chips: chips.collect(), samples }
    }

    /// The quietest tone that gives a good margin through this speaker, or else the loudest allowed.
    fn measure(&self, speaker: usize, delay: usize, probe_len: usize) -> Option<Tuning> {
        let chips = || self.chips.iter().filter(|chip| chip.speaker == speaker);
        let levels_db: Vec<f32> = chips().map(|chip| power_to_db(chip.amplitude(delay).powi(2))).collect();
        let heard_dbfs = levels_db.iter().sum::<f32>() / levels_db.len() as f32;

        // The noise is what is there while the probe is not. A microphone that is still opening gives zeros.
        let quiet = [&self.samples[..delay], &self.samples[delay + probe_len..]];
        let blocks = quiet.iter().flat_map(|part| part.chunks_exact(30));
        let powers = blocks.map(|block| block.iter().map(Complex32::norm_sqr).sum::<f32>() / 30.0);
        let noise_db =
            power_to_db(quantile(&mut powers.filter(|&power| power > 0.0).collect::<Vec<_>>(), 0.5).max(1e-12));

        // Every note must be there, and be most of what sounds at that moment: that is the key.
        let stands_out = |chip: &ChipMeter| {
            let all: f32 = self.samples[chip.start + delay..][..ChipMeter::LEN].iter().map(Complex32::norm_sqr).sum();
            chip.amplitude(delay).powi(2) > 0.5 * all / ChipMeter::LEN as f32
        };
        if !chips().all(stands_out) || heard_dbfs < noise_db {
            return None;
        }
        let margin_db = heard_dbfs - noise_db;
        let wanted_dbfs = (PROBE_DBFS + GOOD_MARGIN_DB - margin_db).clamp(QUIETEST_DBFS, LOUDEST_DBFS);
        let level_dbfs = wanted_dbfs.min(PROBE_DBFS + LOUDEST_HEARD_DBFS - heard_dbfs);
        let margin_db = margin_db + level_dbfs - PROBE_DBFS;
        Some(Tuning { carrier_hz: self.carrier_hz, level_dbfs, speaker, channel: self.channel, margin_db })
    }
}

/// Tells from the shape of the room's own sound why the probe is missing.
fn why_unheard(channels: &[Vec<f32>], sample_rate_hz: u32) -> Fault {
    let mut density = Density::new(sample_rate_hz, sample_rate_hz as usize / 12, 24);
    let (bin_hz, mut mean) = (density.bin_hz(), vec![0.0; density.bins()]);
    let energy = |samples: &&Vec<f32>| samples.iter().map(|sample| sample * sample).sum::<f32>();
    let loudest = channels.iter().max_by(|a, b| energy(a).total_cmp(&energy(b))).expect("silence was ruled out");
    density.push(loudest, |frame, _| mean.iter_mut().zip(frame).for_each(|(sum, bin)| *sum += bin));
    let level_db = |low_hz: f32, high_hz: f32, fraction: f32| {
        power_to_db(quantile(&mut mean[(low_hz / bin_hz) as usize..(high_hz / bin_hz) as usize].to_vec(), fraction))
    };
    let (speech_db, sonar_db) = (level_db(300.0, 4000.0, 0.5), level_db(17_500.0, 20_500.0, 0.5));
    if level_db(17_500.0, 20_500.0, 1.0) > sonar_db + 25.0 && level_db(17_500.0, 20_500.0, 1.0) > speech_db - 30.0 {
        Fault::OtherTone
    } else if sonar_db > speech_db - 50.0 {
        Fault::NotHeard
    } else if level_db(13_000.0, 15_000.0, 0.5) > sonar_db + 20.0 {
        Fault::VoiceProcessing
    } else {
        Fault::HeadsetRate
    }
}
