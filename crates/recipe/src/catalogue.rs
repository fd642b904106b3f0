//! The recipes that have a name. Adding a method starts here.

use handwave_signal::Kind;

use crate::{
    Analysis, Augmentation, Bands, Classifier, Front, Layer, Loss, Member, Optimiser, Recipe, RecipeError, SonarFront,
    Teach, Training, View, Warp, published,
};

/// A recipe's name and what it is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub name: &'static str,
    pub kinds: &'static [Kind],
    pub about: &'static str,
}

const fn entry(name: &'static str, kinds: &'static [Kind], about: &'static str) -> Entry {
    Entry { name, kinds, about }
}

const SONAR: &[Kind] = &[Kind::Sonar];
const HANDWRITING: &[Kind] = &[Kind::Handwriting];
const SCRATCH: &[Kind] = &[Kind::Scratch];

pub const CATALOGUE: [Entry; 13] = [
    entry("ensemble", SONAR, "A Mag and a Phase network that vote"),
    entry("mel-cnn", SCRATCH, "A network on the Mel spectrogram"),
    entry("teach", &[Kind::Sonar, Kind::Scratch], "Ready at once, from a few examples"),
    entry("handwriting", HANDWRITING, "The nearest example, by shape and rhythm"),
    entry("handwriting-paper", HANDWRITING, "FMKit's network, and its SVMs for verifying"),
    entry("ensemble-paper", SONAR, "Cheon and Choi's two networks, as published"),
    entry("dsw", SONAR, "Wang and others' dynamic speed warping"),
    entry("dtw", &[Kind::Sonar, Kind::Handwriting], "Plain dynamic time warping"),
    entry("svm", SONAR, "A linear SVM on their frames"),
    entry("lenet", SONAR, "LeNet on their frames"),
    entry("mel-cnn-paper", SCRATCH, "Bhargava and others' network, as published"),
    entry("mlp-time", SCRATCH, "Their baseline on energy over time"),
    entry("mlp-frequency", SCRATCH, "Their baseline on energy over frequency"),
];

/// One of the papers' experiments: settings, each with the values to choose among.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    pub name: &'static str,
    pub recipe: &'static str,
    pub sweeps: &'static [(&'static str, &'static str)],
}

pub const EXPERIMENTS: [Experiment; 5] = [
    Experiment {
        name: "windows",
        recipe: "ensemble-paper",
        sweeps: &[("front.window", "2000,3000,4000,5000,6000,7000,8000")],
    },
    Experiment {
        name: "grid",
        recipe: "mel-cnn-paper",
        sweeps: &[
            ("members.0.layers.0.conv.channels+members.0.layers.2.conv.channels", "4,8,12"),
            ("training.batch", "24,48,64"),
            ("training.learning_rate", "0.1,0.01"),
        ],
    },
    Experiment { name: "fit", recipe: "mel-cnn-paper", sweeps: &[("front.fit", "crop,pad,stretch")] },
    Experiment { name: "normalisation", recipe: "dsw", sweeps: &[("front.normalisation", "unit-length,min-max")] },
    Experiment { name: "k", recipe: "dsw", sweeps: &[("k", "1,3,5,7,9")] },
];

impl Recipe {
    /// Up to this many examples of each label, `teach` does better than training a network.
    pub const FEW_EXAMPLES: usize = 5;

    pub fn named(name: &str, kind: Kind) -> Result<Self, RecipeError> {
        let (front, classifier) = match name {
            "ensemble" => ensemble(),
            "mel-cnn" => mel_cnn(),
            "teach" => teach(kind),
            "handwriting" => handwriting(),
            "handwriting-paper" => published::handwriting(),
            "dtw" if kind == Kind::Handwriting => {
                (Front::Axes { frames: 64 }, Classifier::Nearest { warp: Warp::Dtw, k: 1 })
            }
            "ensemble-paper" => published::ensemble(),
            "dsw" => published::dsw(),
            "dtw" => published::dtw(),
            "svm" => published::svm(),
            "lenet" => published::lenet(),
            "mel-cnn-paper" => published::mel_cnn(),
            "mlp-time" => published::mlp(View::TimeSums),
            "mlp-frequency" => published::mlp(View::BandSums),
            _ => return Err(RecipeError::Unknown(name.into())),
        };
        match front.kind() == kind {
            true => Ok(Self { name: name.into(), front, classifier }),
            false => Err(RecipeError::WrongKind(name.into(), kind)),
        }
    }

    /// The name of the recipe to use when none is asked for.
    pub fn default_for(kind: Kind, examples_per_label: usize) -> &'static str {
        match kind {
            Kind::Handwriting => "handwriting",
            _ if examples_per_label <= Self::FEW_EXAMPLES => "teach",
            Kind::Sonar => "ensemble",
            Kind::Scratch => "mel-cnn",
        }
    }
}

fn conv(channels: usize, kernel: [usize; 2], stride: [usize; 2]) -> Layer {
    Layer::Conv { channels, kernel, stride, padded: true, normalised: true }
}

fn sonar_members() -> Vec<Member> {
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
    // Each on its own clock, so that they err on different clips.
    [("Mag", View::Magnitude, 0.7), ("Phase", View::Phase, 0.0)]
        .map(|(name, view, pacing)| Member { name: name.into(), view, pacing, layers: layers.clone() })
        .into()
}

fn training(augmentation: Augmentation) -> Training {
    Training {
        epochs: 50,
        min_steps: 400,
        batch: 32,
        learning_rate: 0.004,
        weight_decay: 0.05,
        optimiser: Optimiser::AdamW,
        annealed: true,
        loss: Loss::CrossEntropy(0.0),
        augmentation: Some(augmentation),
    }
}

fn ensemble() -> (Front, Classifier) {
    let augmentation = Augmentation {
        replay: 1.25,
        wobble: 1.25,
        stretch: 1.25,
        shift: 0.08,
        ripple_db: 6.0,
        crop: 0.1,
        noise_db: -38.0,
        flutter_db: -20.0,
        blend: 0.5,
    };
    (
        Front::Bands(Bands::usual(Kind::Sonar)),
        Classifier::Networks { members: sonar_members(), training: training(augmentation) },
    )
}

fn mel_cnn() -> (Front, Classifier) {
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
    let members = vec![Member { name: "Mel-CNN".into(), view: View::Magnitude, pacing: 0.0, layers }];
    let augmentation = Augmentation {
        replay: 1.08,
        wobble: 1.0,
        stretch: 1.0,
        shift: 0.1,
        ripple_db: 4.0,
        crop: 0.3,
        noise_db: -40.0,
        flutter_db: -200.0,
        blend: 0.3,
    };
    (Front::Bands(Bands::usual(Kind::Scratch)), Classifier::Networks { members, training: training(augmentation) })
}

fn teach(kind: Kind) -> (Front, Classifier) {
    let usual = Bands { frames: 32, ..Bands::usual(kind) };
    let (bands, teach) = match usual.analysis {
        Analysis::Sonar(ref sonar) => {
            let analysis = Analysis::Sonar(SonarFront { bands: 37, even_mps: 0.42, slow_mps: 0.25, ..*sonar });
            (
                Bands { analysis, span_secs: 4.0, range_db: 35.0, ..usual },
                Teach { pacing: 0.8, stiffness: 0.4, spread: 0.17 },
            )
        }
        Analysis::Mel(_) => (Bands { span_secs: 2.0, ..usual }, Teach { pacing: 0.5, stiffness: 0.02, spread: 0.008 }),
    };
    (Front::Bands(bands), Classifier::Teach(teach))
}

/// Writers differ in pace far more than in shape, so the clock mostly follows the path.
fn handwriting() -> (Front, Classifier) {
    let outline =
        handwave_motion::outline::Settings { frames: 96, pacing: 0.75, weights: [1.4, 0.8, 0.3, 0.0, 0.2, 0.2] };
    (Front::Outline(outline), Classifier::Nearest { warp: Warp::Banded { band: 17, penalty: 0.15 }, k: 1 })
}
