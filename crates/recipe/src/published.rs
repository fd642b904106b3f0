//! The published methods. `docs/recipes.md` says which of these settings the papers leave open.

use crate::{
    Classifier, Fit, Front, Layer, Loss, Member, Normalisation, Optimiser, PaperMel, PaperStft, Training, View, Warp,
    WarpFrames,
};

fn conv(channels: usize, kernel: [usize; 2], padded: bool, normalised: bool) -> Layer {
    Layer::Conv { channels, kernel, stride: [1, 1], padded, normalised }
}

const HALVE: Layer = Layer::MaxPool { size: [2, 2], round_up: false };

fn adam(epochs: usize, learning_rate: f32) -> Training {
    Training {
        epochs,
        min_steps: 200,
        batch: 32,
        learning_rate,
        weight_decay: 0.0,
        optimiser: Optimiser::AdamW,
        annealed: false,
        loss: Loss::CrossEntropy(0.0),
        augmentation: None,
    }
}

fn single(name: &str, view: View, layers: Vec<Layer>, training: Training) -> Classifier {
    Classifier::Networks { members: vec![Member { name: name.into(), view, pacing: 0.0, layers }], training }
}

pub(crate) fn ensemble() -> (Front, Classifier) {
    let pair = |(index, channels): (usize, usize)| {
        [
            conv(channels, [3, 1], true, true),
            Layer::MaxPool { size: [2, if index < 5 { 1 } else { 2 }], round_up: true },
        ]
    };
    let pairs = [8, 8, 16, 16, 32, 32, 64, 64].into_iter().enumerate().flat_map(pair);
    let layers: Vec<Layer> = pairs.chain([Layer::MeanPool { size: [2, 3] }]).collect();
    let members = [("Mag", View::Magnitude), ("Phase", View::Phase)].map(|(name, view)| Member {
        name: name.into(),
        view,
        pacing: 0.0,
        layers: layers.clone(),
    });
    let front =
        PaperStft { window: 5000, hop: 250, span_secs: 2.0, step_hz: PaperStft::SAMPLE_RATE_HZ / 2048.0, bins: 19 };
    (
        Front::PaperStft(front),
        Classifier::Networks { members: members.into(), training: Training { annealed: true, ..adam(60, 0.003) } },
    )
}

fn warp_frames(frames: usize) -> Front {
    Front::WarpFrames(WarpFrames {
        reach_hz: 117.0,
        high_pass_hz: 6.0,
        normalisation: Normalisation::UnitLength,
        frames,
    })
}

pub(crate) fn dsw() -> (Front, Classifier) {
    (
        warp_frames(0),
        Classifier::Nearest { warp: Warp::Dsw { scales: vec![0.1, 0.2, 0.4, 0.6, 0.8, 1.0], debt_limit: 1.0 }, k: 1 },
    )
}

pub(crate) fn dtw() -> (Front, Classifier) {
    (warp_frames(0), Classifier::Nearest { warp: Warp::Dtw, k: 1 })
}

pub(crate) fn svm() -> (Front, Classifier) {
    let training = Training { loss: Loss::SquaredHinge(0.001), annealed: true, ..adam(100, 0.003) };
    (warp_frames(32), single("SVM", View::Magnitude, Vec::new(), training))
}

pub(crate) fn lenet() -> (Front, Classifier) {
    let layers = vec![
        conv(6, [5, 5], false, false),
        HALVE,
        conv(16, [5, 5], false, false),
        HALVE,
        Layer::Dense(120),
        Layer::Dense(84),
    ];
    (warp_frames(32), single("LeNet", View::Magnitude, layers, adam(40, 0.001)))
}

fn mel() -> Front {
    Front::PaperMel(PaperMel {
        window_secs: 2048.0 / 44_100.0,
        frame_rate_hz: 86,
        bands: 100,
        high_hz: 22_050.0,
        frames: 65,
        fit: Fit::Crop,
    })
}

pub(crate) fn mel_cnn() -> (Front, Classifier) {
    let layers = vec![conv(12, [3, 3], false, true), HALVE, conv(12, [3, 3], false, true), HALVE, Layer::Dense(100)];
    let training = Training { optimiser: Optimiser::Sgd, batch: 48, ..adam(50, 0.1) };
    (mel(), single("Mel-CNN", View::Magnitude, layers, training))
}

pub(crate) fn mlp(view: View) -> (Front, Classifier) {
    (mel(), single("MLP", view, vec![Layer::Dense(100)], adam(200, 0.001)))
}

/// Each signal is shown 25 times, each time as another of FMKit's augmentations.
pub(crate) fn handwriting() -> (Front, Classifier) {
    let pair = |channels| [conv(channels, [3, 1], true, true), Layer::MaxPool { size: [2, 1], round_up: false }];
    let layers = [32, 48, 64, 96, 128].into_iter().flat_map(pair).collect();
    (Front::Axes { frames: 256 }, single("CNN", View::Magnitude, layers, adam(25, 0.001)))
}
