//! What each lesson says and asks. The page and the worksheet are both made from this.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topic {
    Doppler,
    Window,
    Ruler,
    Network,
    Warping,
    Neighbour,
    Mel,
}

#[derive(Debug, PartialEq)]
pub struct Lesson {
    pub topic: Topic,
    /// Its part of the address.
    pub slug: &'static str,
    pub title: &'static str,
    /// The shipped model that listens during it.
    pub model: &'static str,
    pub idea: &'static str,
    pub task: &'static str,
    pub question: &'static str,
    pub answers: [&'static str; 3],
    pub right: usize,
    pub why: &'static str,
    /// What the worksheet has boxes for.
    pub blanks: &'static [&'static str],
}

pub const LESSONS: [Lesson; 7] = [
    Lesson {
        topic: Topic::Doppler,
        slug: "doppler",
        title: "The Doppler effect",
        model: "gestures",
        idea: "A hand that comes closer meets the sound waves sooner, so its echo has a higher pitch. A hand that goes \
               away lowers it. The shift is 2 × tone × speed ÷ 343 m/s.",
        task: "Push your hand along a ruler toward the device, and listen to the echo. Then freeze the picture, mark \
               the push, and check the speed from the shift against the speed by the ruler.",
        question: "You push twice as fast. What does the shift do?",
        answers: ["It stays the same, and the echo is louder", "It doubles", "It halves"],
        right: 1,
        why: "The shift is in proportion to the speed: about 110 Hz for each metre a second.",
        blanks: &["Time of the push (s)", "Mean shift (Hz)", "Speed from the shift (m/s)", "Speed by the ruler (m/s)"],
    },
    Lesson {
        topic: Topic::Window,
        slug: "spectrogram",
        title: "What a spectrogram is",
        model: "gestures",
        idea: "A spectrogram cuts a sound into short windows, and draws the pitches in each as one column. Time runs \
               to the right, pitch runs up, and bright is loud.",
        task: "Wave your hand, and then drag the window from short to long. Find the size that shows each swing best.",
        question: "What does a longer window give you?",
        answers: ["Sharper pitch, and blurred time", "Sharper time, and blurred pitch", "Both sharper"],
        right: 0,
        why: "To tell two close pitches apart you must listen for longer, and all that happens meanwhile runs together.",
        blanks: &["Best window (ms)", "Pitches it tells apart (Hz)"],
    },
    Lesson {
        topic: Topic::Ruler,
        slug: "ruler",
        title: "Phase as a ruler",
        model: "gestures",
        idea: "The echo's way is there and back. Each time your hand comes half a wavelength closer, about 9 mm, one \
               whole wave drops out of that way, and the echo's phase makes one turn.",
        task: "Press Zero, and slide a book briskly along a ruler, straight at the device. Type how far it went, and \
               the count of turns gives you the speed of sound.",
        question: "The phase makes ten turns. About how far has the hand moved?",
        answers: ["9 mm", "18 cm", "9 cm"],
        right: 2,
        why: "Each turn is half a wavelength, and a wavelength at 19 kHz is 18 mm.",
        blanks: &["Distance (cm)", "Turns", "Tone (Hz)", "Speed of sound = 2 × tone × distance ÷ turns (m/s)"],
    },
    Lesson {
        topic: Topic::Network,
        slug: "network",
        title: "What the network looks at",
        model: "gestures",
        idea: "A neural network sees a gesture as a small picture. Cover one patch at a time, and watch its answer \
               change, to find the parts that it relies on. Here two networks see two pictures, and vote.",
        task: "Push, pull, tap twice or wave, and compare the bright patches. Then find a sloppy gesture on which \
               the two networks disagree.",
        question: "When do two networks that vote do better than one?",
        answers: ["When they make the same mistakes", "When they make different mistakes", "Never"],
        right: 1,
        why: "One that is unsure and wrong is outvoted by one that is sure and right. Two copies of one network gain nothing.",
        blanks: &["A gesture that they disagree on", "Mag says", "Phase says"],
    },
    Lesson {
        topic: Topic::Warping,
        slug: "warping",
        title: "Slow and fast gestures",
        model: "gestures",
        idea: "To compare two gestures, a computer pairs each moment of one with a moment of the other. Dynamic time \
               warping (DTW) stretches time to do so. Dynamic speed warping (DSW) rescales the shift too.",
        task: "Make one gesture fast, and then the same one slowly. Follow the white path: where it is steep or flat, \
               one gesture waits for the other.",
        question: "Why is stretching time not enough for an echo?",
        answers: [
            "A slow gesture is quieter",
            "A slow gesture goes further",
            "A slow gesture also has a smaller shift",
        ],
        right: 2,
        why: "Half the speed takes twice the time and gives half the shift, so the picture is wider and flatter at once.",
        blanks: &["Frames, fast", "Frames, slow"],
    },
    Lesson {
        topic: Topic::Neighbour,
        slug: "neighbour",
        title: "Why it fails on your neighbour",
        model: "gestures",
        idea: "A model only knows its examples. If all are yours, it learns your habits along with the gestures, and \
               a test on you flatters it.",
        task: "Teach your phone three gestures of your own invention, and test it. Then swap phones, and have your \
               neighbour try from your description alone.",
        question: "What is the fair way to test a model that strangers will use?",
        answers: [
            "On people that it has never seen",
            "On its own examples",
            "On new gestures by the person who taught it",
        ],
        right: 0,
        why: "Only new people show what it will do for new people. More kinds of people among its examples help most.",
        blanks: &["Right for me, of 6", "Right for my neighbour, of 6"],
    },
    Lesson {
        topic: Topic::Mel,
        slug: "taps",
        title: "Taps and the Mel scale",
        model: "taps",
        idea: "This lesson plays no tone. Your ear tells low pitches apart far better than high ones. The Mel scale \
               spaces pitches as you hear them, so the low ones get most of the picture.",
        task: "Tap the table with a knuckle, and then with a nail. Compare the two scales for each.",
        question: "Which step sounds largest?",
        answers: ["From 8,000 to 8,200 Hz", "From 200 to 400 Hz", "They are the same: 200 Hz"],
        right: 1,
        why: "From 200 to 400 Hz is a whole octave. The same step at 8,000 Hz is less than a semitone.",
        blanks: &["Middle pitch of a knuckle (Hz)", "Middle pitch of a nail (Hz)"],
    },
];
