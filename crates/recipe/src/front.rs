//! How a clip becomes a network's input.

use handwave_signal::{Kind, SignalError, check_setting, mel::MelSettings, sonar::SonarSettings};
use serde::{Deserialize, Serialize};

/// All settings are in seconds, hertz and metres per second, so that they hold at any sample rate and carrier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Front {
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
}

/// Which side of the spectrogram a network sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    /// How strong each band is, on two scales. For sonar, one more band holds the carrier's own level.
    Magnitude,
    /// How far each band's phase turns from frame to frame, faded where there is no signal.
    /// One more band holds the whole echo's turn and its sum, which are speed and distance.
    Phase,
}

impl Front {
    pub fn kind(&self) -> Kind {
        match self.analysis {
            Analysis::Sonar(_) => Kind::Sonar,
            Analysis::Mel(_) => Kind::Scratch,
        }
    }

    /// The frames, bands and channels of an input.
    pub fn shape(&self) -> [usize; 3] {
        match &self.analysis {
            Analysis::Sonar(sonar) => [self.frames, sonar.bands + 1, 2],
            Analysis::Mel(mel) => [self.frames, mel.bands, 2],
        }
    }

    pub(crate) fn check(&self) -> Result<(), SignalError> {
        check_setting("span_secs", self.span_secs, 0.0..=10.0)?;
        check_setting("frames", self.frames, 4..=1024)?;
        check_setting("range_db", self.range_db, 10.0..=100.0)?;
        match &self.analysis {
            Analysis::Sonar(sonar) => {
                check_setting("bands", sonar.bands, 3..=255)?;
                check_setting("even_mps", sonar.even_mps, 0.05..=100.0)?;
                check_setting("fastest_mps", sonar.fastest_mps, 0.2..=10.0)?;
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
