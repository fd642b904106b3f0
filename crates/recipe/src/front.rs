//! How a clip becomes a classifier's input.

use handwave_signal::{Kind, SignalError, check_setting, mel::MelSettings, sonar::SonarSettings};
use serde::{Deserialize, Serialize};

/// All settings are in seconds, hertz and metres per second, so that they hold at any sample rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Front {
    Bands(Bands),
    PaperStft(PaperStft),
    WarpFrames(WarpFrames),
    PaperMel(PaperMel),
    /// Handwave's own for handwriting.
    Outline(handwave_motion::outline::Settings),
    /// FMKit's 18 axes, z-scored and resized.
    Axes {
        frames: usize,
    },
}

/// Handwave's own front end: the power over the noise, in bands of speed or of pitch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bands {
    #[serde(flatten)]
    pub analysis: Analysis,
    /// How much of a clip is looked at, around its activity. 0 until it is learnt from the training clips.
    pub span_secs: f32,
    /// That span is resampled to this many frames.
    pub frames: usize,
    /// What lies further under the clip's peak counts as nothing.
    pub range_db: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "analysis", rename_all = "kebab-case")]
pub enum Analysis {
    Sonar(SonarFront),
    Mel(MelSettings),
}

/// The echo in bands of speed, which are narrow near 0 and widen outward as Mel bands do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SonarFront {
    #[serde(flatten)]
    pub settings: SonarSettings,
    /// Odd, so that one lies on the carrier.
    pub bands: usize,
    /// Bands are evenly spaced up to about this speed.
    pub even_mps: f32,
    pub fastest_mps: f32,
    /// Power fades with the square of speed under this, since what is slow is strong and tells little.
    pub slow_mps: f32,
}

/// Cheon and Choi's spectrogram around the carrier, which is left in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaperStft {
    /// The window and the hop count samples at 44.1 kHz, as the paper does.
    pub window: usize,
    pub hop: usize,
    pub span_secs: f32,
    pub step_hz: f32,
    pub bins: usize,
}

/// Wang and others' frames: 171 ms long, 43 ms apart, and 5.86 Hz between bins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WarpFrames {
    pub reach_hz: f32,
    pub high_pass_hz: f32,
    pub normalisation: Normalisation,
    /// Stretches the gesture to this many frames; 0 leaves it as long as it is.
    pub frames: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normalisation {
    UnitLength,
    MinMax,
}

/// Bhargava and others' Mel spectrogram in decibels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaperMel {
    pub window_secs: f32,
    pub frame_rate_hz: u32,
    pub bands: usize,
    pub high_hz: f32,
    pub frames: usize,
    pub fit: Fit,
}

/// How a clip of another length becomes a [`PaperMel`] input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fit {
    /// The input's own length, around the sound.
    Crop,
    /// Twice that length, filled up with silence.
    Pad,
    /// The whole clip, resampled in time.
    Stretch,
}

/// Which side of the spectrogram a network sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    /// How strong each band is. For [`Bands`] of sonar, one more band holds the carrier's own level.
    Magnitude,
    /// For [`Bands`], how far each band's phase turns from frame to frame, faded where there is no
    /// signal; one more band holds speed and distance. For [`PaperStft`], the raw phase.
    Phase,
    /// The sum of each frame of a [`PaperMel`].
    TimeSums,
    /// The sum of each of its bands.
    BandSums,
}

impl Front {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Bands(Bands { analysis: Analysis::Mel(_), .. }) | Self::PaperMel(_) => Kind::Scratch,
            Self::Outline(_) | Self::Axes { .. } => Kind::Handwriting,
            _ => Kind::Sonar,
        }
    }

    /// The frames, bands and channels of an input.
    pub fn shape(&self, view: View) -> [usize; 3] {
        match self {
            Self::Bands(bands) => bands.shape(),
            Self::Outline(settings) => [settings.frames, 1, handwave_motion::outline::WARPED_WIDTH],
            Self::Axes { frames } => [*frames, 1, handwave_motion::AXES],
            Self::PaperStft(stft) => [stft.frames(), stft.bins, 1],
            Self::WarpFrames(frames) => [frames.frames, frames.bins(), 1],
            Self::PaperMel(mel) => {
                let frames = if mel.fit == Fit::Pad { 2 * mel.frames } else { mel.frames };
                [if view == View::BandSums { 1 } else { frames }, if view == View::TimeSums { 1 } else { mel.bands }, 1]
            }
        }
    }

    pub(crate) fn has(&self, view: View) -> bool {
        match view {
            View::Magnitude => true,
            View::Phase => self.kind() == Kind::Sonar && !matches!(self, Self::WarpFrames(_)),
            View::TimeSums | View::BandSums => matches!(self, Self::PaperMel(_)),
        }
    }

    pub(crate) fn check(&self) -> Result<(), SignalError> {
        match self {
            Self::Bands(bands) => bands.check(),
            Self::Outline(settings) => {
                check_setting("frames", settings.frames, 8..=1024)?;
                check_setting("pacing", settings.pacing, 0.0..=1.0)?;
                settings.weights.iter().try_for_each(|&weight| check_setting("weights", weight, 0.0..=100.0))
            }
            Self::Axes { frames } => check_setting("frames", *frames, 8..=1024),
            Self::PaperStft(stft) => {
                check_setting("span_secs", stft.span_secs, 0.5..=10.0)?;
                check_setting("window", stft.window, 250..=20_000)?;
                check_setting("hop", stft.hop, 100..=20_000)?;
                check_setting("step_hz", stft.step_hz, 1.0..=100.0)?;
                check_setting("bins", stft.bins, 1..=255)
            }
            Self::WarpFrames(frames) => {
                check_setting("reach_hz", frames.reach_hz, 10.0..=550.0)?;
                check_setting("high_pass_hz", frames.high_pass_hz, 0.5..=50.0)?;
                check_setting("frames", frames.frames, 0..=1024)
            }
            Self::PaperMel(mel) => {
                check_setting("window_secs", mel.window_secs, 0.025..=0.2)?;
                check_setting("frame_rate_hz", mel.frame_rate_hz, 50..=400)?;
                check_setting("bands", mel.bands, 4..=256)?;
                check_setting("high_hz", mel.high_hz, 2000.0..=48_000.0)?;
                check_setting("frames", mel.frames, 4..=1024)
            }
        }
    }
}

impl Bands {
    /// The settings of the default recipes. Every recipe finds its gestures with these.
    pub fn usual(kind: Kind) -> Self {
        let sonar = SonarFront {
            settings: SonarSettings::default(),
            bands: 31,
            even_mps: 0.7,
            fastest_mps: 4.5,
            slow_mps: 0.3,
        };
        match kind {
            Kind::Sonar => Self { analysis: Analysis::Sonar(sonar), span_secs: 0.0, frames: 64, range_db: 45.0 },
            Kind::Scratch | Kind::Handwriting => {
                Self { analysis: Analysis::Mel(MelSettings::default()), span_secs: 0.0, frames: 48, range_db: 60.0 }
            }
        }
    }

    pub fn shape(&self) -> [usize; 3] {
        match &self.analysis {
            Analysis::Sonar(sonar) => [self.frames, sonar.bands + 1, 3],
            Analysis::Mel(mel) => [self.frames, mel.bands, 2],
        }
    }

    fn check(&self) -> Result<(), SignalError> {
        check_setting("span_secs", self.span_secs, 0.0..=10.0)?;
        check_setting("frames", self.frames, 4..=1024)?;
        check_setting("range_db", self.range_db, 10.0..=100.0)?;
        match &self.analysis {
            Analysis::Sonar(sonar) => {
                check_setting("bands", sonar.bands, 3..=255)?;
                check_setting("even_mps", sonar.even_mps, 0.05..=100.0)?;
                check_setting("fastest_mps", sonar.fastest_mps, 0.2..=10.0)?;
                check_setting("slow_mps", sonar.slow_mps, 0.001..=10.0)?;
                sonar.settings.check()
            }
            Analysis::Mel(mel) => mel.check(),
        }
    }
}

impl SonarFront {
    /// The `bands + 2` corners of the triangles.
    pub fn edges_mps(&self) -> Vec<f32> {
        let reach = (self.fastest_mps / self.even_mps).asinh();
        let edge = |edge: usize| self.even_mps * (reach * (2.0 * edge as f32 / (self.bands + 1) as f32 - 1.0)).sinh();
        (0..self.bands + 2).map(edge).collect()
    }
}

impl PaperStft {
    pub const SAMPLE_RATE_HZ: f32 = 44_100.0;

    pub fn frames(&self) -> usize {
        ((self.span_secs * Self::SAMPLE_RATE_HZ) as usize).saturating_sub(self.window) / self.hop + 1
    }
}

impl WarpFrames {
    pub const BIN_HZ: f32 = 6000.0 / 1024.0;

    pub fn bins(&self) -> usize {
        2 * (self.reach_hz / Self::BIN_HZ).round() as usize + 1
    }
}
