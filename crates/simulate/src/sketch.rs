//! How each act is shown and described to someone who is to do it.

use crate::{contact::Contact, gestures::Gesture, takes::Act};

impl Gesture {
    fn sketch(self) -> Vec<[f32; 3]> {
        let toward = |depths: &[f32]| depths.iter().map(|&depth| [0.0, 0.0, depth]).collect();
        match self {
            Self::Push => toward(&[-1.0, 1.0]),
            Self::Pull => toward(&[1.0, -1.0]),
            Self::DoubleTap => toward(&[-0.5, 0.5, -0.5, 0.5, -0.5]),
            Self::Click => toward(&[0.0, 0.5, 0.0]),
            Self::Block => toward(&[0.0, 1.0, 1.0, 0.0]),
            Self::Wave => [0.0, -1.0, 1.0, -1.0, 1.0, 0.0].map(|right| [right, 0.0, 0.0]).into(),
            Self::Circle(turn) => (0..=24)
                .map(|step| (step as f32 * std::f32::consts::TAU / 24.0).sin_cos())
                .map(|(sin, cos)| [turn * sin, cos, 0.0])
                .collect(),
            Self::Draw(corners) => {
                let [across, up] =
                    [0, 1].map(|axis| handwave_signal::extremes(corners.iter().map(|corner| corner[axis])));
                let size = (across[1] - across[0]).max(up[1] - up[0]);
                corners
                    .iter()
                    .map(|[x, y]| [(2.0 * x - across[0] - across[1]) / size, (2.0 * y - up[0] - up[1]) / size, 0.0])
                    .collect()
            }
            Self::Nothing => Vec::new(),
        }
    }
}

impl Act {
    /// The path of the hand: right, up and toward the device or the table, each from -1 to 1. Empty for doing nothing.
    pub fn sketch(self) -> Vec<[f32; 3]> {
        match self {
            Self::Hand(gesture) | Self::Table(Contact::Scratch(gesture)) => gesture.sketch(),
            Self::Table(Contact::Silence) => Vec::new(),
            Self::Table(_) => vec![[0.0, 0.0, -0.5], [0.0, 0.0, 1.0], [0.0, 0.0, -0.5]],
        }
    }

    pub fn instruction(self) -> &'static str {
        match self {
            Self::Hand(Gesture::Push) => "Push your open hand briskly toward the device, and hold it there.",
            Self::Hand(Gesture::Pull) => "Pull your open hand briskly away from the device, and hold it there.",
            Self::Hand(Gesture::DoubleTap) => "Pat the air twice, toward the device.",
            Self::Hand(Gesture::Wave) => "Wave from side to side a few times.",
            Self::Hand(Gesture::Click) => "Tap the air once with a finger.",
            Self::Hand(Gesture::Block) => "Cover the microphone with your hand for a moment.",
            Self::Hand(Gesture::Draw(_) | Gesture::Circle(_)) => "Draw this in the air with your hand.",
            Self::Hand(Gesture::Nothing) | Self::Table(Contact::Silence) => "Keep still.",
            Self::Table(Contact::Knuckle) => "Knock on the table once with a knuckle.",
            Self::Table(Contact::Nail) => "Tap the table once with a fingernail.",
            Self::Table(Contact::NailTip) => "Tap the table once with the very tip of a nail.",
            Self::Table(Contact::Pad) => "Tap the table once with the soft pad of a finger.",
            Self::Table(Contact::Scratch(_)) => "Scratch this on the table with a fingernail.",
        }
    }
}
