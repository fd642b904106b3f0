//! The recipes that have a name.

use handwave_signal::{Kind, mel::MelSettings, sonar::SonarSettings};

use crate::{Analysis, Augmentation, Front, Layer, Member, Recipe, RecipeError, SonarFront, Training, View};

impl Recipe {
    pub const NAMES: [&str; 2] = ["ensemble", "mel-cnn"];

    pub fn named(name: &str) -> Result<Self, RecipeError> {
        match name {
            "ensemble" => Ok(ensemble()),
            "mel-cnn" => Ok(mel_cnn()),
            _ => Err(RecipeError::Unknown(name.into())),
        }
    }

    /// The recipe to use when none is asked for.
    pub fn default_for(kind: Kind) -> Self {
        match kind {
            Kind::Sonar => ensemble(),
            Kind::Scratch => mel_cnn(),
        }
    }
}

fn conv(channels: usize, kernel: [usize; 2], stride: [usize; 2]) -> Layer {
    Layer::Conv { channels, kernel, stride }
}

fn ensemble() -> Recipe {
    let layers = vec![
        conv(16, [3, 5], [2, 2]),
        conv(24, [3, 3], [1, 2]),
        Layer::FoldBands,
        conv(64, [3, 1], [2, 1]),
        conv(64, [5, 1], [1, 1]),
        conv(80, [5, 1], [2, 1]),
        conv(80, [5, 1], [1, 1]),
        Layer::MeanAndMax,
        Layer::Dropout(0.2),
    ];
    let member = |name: &str, view| Member { name: name.into(), view, layers: layers.clone() };
    let sonar = SonarFront { settings: SonarSettings::default(), bands: 31, even_mps: 0.7, fastest_mps: 4.5 };
    Recipe {
        name: "ensemble".into(),
        front: Front { analysis: Analysis::Sonar(sonar), span_secs: 0.0, frames: 64, range_db: 35.0 },
        members: vec![member("Mag", View::Magnitude), member("Phase", View::Phase)],
        training: Training {
            epochs: 50,
            min_steps: 400,
            batch: 32,
            learning_rate: 0.004,
            weight_decay: 0.05,
            label_smoothing: 0.05,
            augmentation: Augmentation {
                replay: 1.25,
                wobble: 1.25,
                stretch: 1.25,
                shift: 0.08,
                ripple_db: 6.0,
                crop: 0.1,
                noise_db: -38.0,
            },
        },
    }
}

fn mel_cnn() -> Recipe {
    let layers = vec![
        conv(16, [3, 5], [1, 2]),
        conv(24, [3, 3], [2, 2]),
        Layer::FoldBands,
        conv(64, [3, 1], [2, 1]),
        conv(64, [5, 1], [2, 1]),
        conv(64, [3, 1], [1, 1]),
        Layer::MeanAndMax,
        Layer::Dropout(0.2),
    ];
    Recipe {
        name: "mel-cnn".into(),
        front: Front { analysis: Analysis::Mel(MelSettings::default()), span_secs: 0.0, frames: 48, range_db: 60.0 },
        members: vec![Member { name: "Mel-CNN".into(), view: View::Magnitude, layers }],
        training: Training {
            augmentation: Augmentation {
                replay: 1.08,
                wobble: 1.0,
                stretch: 1.0,
                shift: 0.1,
                ripple_db: 4.0,
                crop: 0.3,
                noise_db: -40.0,
            },
            ..ensemble().training
        },
    }
}
