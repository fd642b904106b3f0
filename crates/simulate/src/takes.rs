//! Labelled recordings of simulated people, one gesture or many.

use std::ops::Range;

use glam::Vec3;
use handwave_signal::{Kind, Random, db_to_amplitude};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};

use crate::{
    Draw,
    contact::Contact,
    gestures::{Gesture, Unrest, leisurely_mps},
    motion::{Motion, Part, Person},
    noises::Noise,
    room::{Faults, Oscillator, Room},
    scene::Scene,
    surface::Surface,
};

/// The amplitude of the simulated tone at the microphone.
pub const TONE_AMPLITUDE: f32 = 0.1;

/// One thing that a person is asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Hand(Gesture),
    Table(Contact),
}

/// A vocabulary of gestures.
#[derive(Clone, Copy, Debug)]
pub struct GestureSet {
    pub name: &'static str,
    pub about: &'static str,
    pub acts: &'static [(&'static str, Act)],
    /// For sonar: where the hand rests, and how large it draws.
    pub distance_m: f32,
    pub size_m: f32,
}

const fn draw(corners: &'static [[f32; 2]]) -> Act {
    Act::Hand(Gesture::Draw(corners))
}

const W: &[[f32; 2]] = &[[0.0, 1.0], [0.3, 0.0], [0.6, 0.8], [0.9, 0.0], [1.2, 1.0]];
const DOWN: &[[f32; 2]] = &[[0.0, 1.0], [0.0, 0.0]];

pub const SETS: [GestureSet; 5] = [
    GestureSet {
        name: "gestures",
        about: "the shipped sonar gestures",
        acts: &[
            ("push", Act::Hand(Gesture::Push)),
            ("pull", Act::Hand(Gesture::Pull)),
            ("double-tap", Act::Hand(Gesture::DoubleTap)),
            ("wave", Act::Hand(Gesture::Wave)),
        ],
        distance_m: 0.3,
        size_m: 0.15,
    },
    GestureSet {
        name: "near",
        about: "Cheon and Choi's sonar gestures, a few centimetres over the device",
        acts: &[
            ("nothing", Act::Hand(Gesture::Nothing)),
            ("block", Act::Hand(Gesture::Block)),
            ("right", draw(&[[0.0, 0.0], [1.5, 0.0]])),
            ("down", draw(DOWN)),
            ("left", draw(&[[0.0, 0.0], [-1.5, 0.0]])),
            ("up", draw(&[[0.0, 0.0], [0.0, 1.0]])),
            ("circle", Act::Hand(Gesture::Circle(1.0))),
            ("triangle", draw(&[[0.0, 0.0], [-0.6, -1.0], [0.6, -1.0], [0.0, 0.0]])),
        ],
        distance_m: 0.06,
        size_m: 0.12,
    },
    GestureSet {
        name: "shapes",
        about: "Wang and others' sonar gestures, drawn in the air",
        acts: &[
            ("click", Act::Hand(Gesture::Click)),
            ("push-near", Act::Hand(Gesture::Push)),
            ("push-away", Act::Hand(Gesture::Pull)),
            ("clockwise", Act::Hand(Gesture::Circle(1.0))),
            ("anticlockwise", Act::Hand(Gesture::Circle(-1.0))),
            ("N", draw(&[[0.0, 0.0], [0.0, 1.0], [0.7, 0.0], [0.7, 1.0]])),
            ("inverted-N", draw(&[[0.0, 1.0], [0.0, 0.0], [0.7, 1.0], [0.7, 0.0]])),
            ("W", draw(W)),
            ("M", draw(&[[0.0, 0.0], [0.3, 1.0], [0.6, 0.2], [0.9, 1.0], [1.2, 0.0]])),
        ],
        distance_m: 0.3,
        size_m: 0.22,
    },
    GestureSet {
        name: "taps",
        about: "the shipped kinds of tap",
        acts: &[
            ("Knuckle", Act::Table(Contact::Knuckle)),
            ("Nail tap", Act::Table(Contact::Nail)),
            ("Nail tip tap", Act::Table(Contact::NailTip)),
            ("Pad", Act::Table(Contact::Pad)),
        ],
        distance_m: 0.0,
        size_m: 0.0,
    },
    GestureSet {
        name: "scratches",
        about: "Bhargava and others' taps and scratches",
        acts: &[
            ("fingertip-tap", Act::Table(Contact::Pad)),
            ("fingernail-tap", Act::Table(Contact::Nail)),
            ("vertical-scratch", Act::Table(Contact::Scratch(Gesture::Draw(DOWN)))),
            ("circle-scratch", Act::Table(Contact::Scratch(Gesture::Circle(1.0)))),
            ("w-scratch", Act::Table(Contact::Scratch(Gesture::Draw(W)))),
            ("silence", Act::Table(Contact::Silence)),
        ],
        distance_m: 0.0,
        size_m: 0.0,
    },
];

impl GestureSet {
    pub fn named(name: &str) -> Option<Self> {
        SETS.into_iter().find(|set| set.name == name)
    }

    pub fn kind(&self) -> Kind {
        match self.acts[0].1 {
            Act::Hand(_) => Kind::Sonar,
            Act::Table(_) => Kind::Scratch,
        }
    }

    pub fn act(&self, label: &str) -> Option<Act> {
        self.acts.iter().find(|(name, _)| *name == label).map(|(_, act)| *act)
    }
}

/// A simulated recording.
pub struct Take {
    pub samples: Vec<f32>,
    /// When each act happens, in seconds.
    pub spans: Vec<Range<f32>>,
}

/// One person at one device and table.
#[derive(Clone, Debug)]
pub struct Sitting {
    pub set: GestureSet,
    pub person: Person,
    pub sample_rate_hz: u32,
    pub carrier_hz: f32,
    /// The tone over the noise within ±500 Hz.
    pub margin_db: f32,
    /// Whether the device clicks, drifts, drops blocks and has neighbours.
    pub rough: bool,
    device: u64,
    surface: Surface,
}

impl Sitting {
    /// The person with this number. Sets that depend on a device's geometry keep one device for all.
    pub fn new(set: GestureSet, person: u64, seed: u64) -> Self {
        let random = &mut Random::seed_from_u64(seed.wrapping_mul(0x9E37_79B9).wrapping_add(person));
        Self {
            set,
            person: Person::random(random),
            sample_rate_hz: if random.chance(0.5) { 44_100 } else { 48_000 },
            carrier_hz: 1000.0 * random.random_range(18..=20) as f32,
            margin_db: random.between(38.0, 60.0),
            rough: true,
            device: if set.name == "gestures" { random.random() } else { seed },
            surface: Surface::table(random),
        }
    }

    /// A clip of one act, or with `None` of something that is no gesture.
    pub fn take(&self, act: Option<Act>, random: &mut Random) -> Take {
        match (act, self.set.kind()) {
            (Some(Act::Hand(gesture)), _) => {
                let (motion, span) = self.lone_gesture(gesture, random);
                self.sonar(&motion, span.end + random.between(0.15, 0.6), vec![span], random)
            }
            (None, Kind::Sonar) => {
                // Some are a stretch out of a longer spell of unrest, as a stream's segments are.
                if random.chance(0.4) {
                    return self.seated(random.between(1.0, 4.5), random);
                }
                let mut motion = Motion::default();
                let unrest = Unrest::ALL.choose(random).filter(|_| random.chance(0.9));
                let end = unrest.map_or(1.0, |unrest| unrest.perform(&mut motion, 0.2, random));
                self.sonar(&motion, end.min(3.0) + 0.2, Vec::new(), random)
            }
            (act, _) => self.table(&[act], 0.2, random),
        }
    }

    /// A long recording of these acts, `pause_secs` apart; `None` is something that is no gesture.
    pub fn stream(&self, acts: &[Option<Act>], pause_secs: f32, random: &mut Random) -> Take {
        if self.set.kind() == Kind::Scratch {
            return self.table(acts, pause_secs, random);
        }
        let (motion, spans) = self.routine(acts, pause_secs, random);
        self.sonar(&motion, motion.end_secs() + pause_secs, spans, random)
    }

    /// Someone who sits at the device for `secs`, types, shifts about and makes no gesture.
    pub fn seated(&self, secs: f32, random: &mut Random) -> Take {
        if self.set.kind() == Kind::Scratch {
            return self.table(&vec![None; secs as usize], 0.3, random);
        }
        let (mut motion, mut now) = (Motion::default(), 0.0);
        motion.wander(Part::Body, 0.0..secs, 0.006, 2.0, random);
        while now < secs {
            let unrest = *[Unrest::Typing, Unrest::Typing, Unrest::Typing, Unrest::Reach, Unrest::Sway]
                .choose(random)
                .expect("there are five");
            now = unrest.perform(&mut motion, now, random);
            now = motion.go_back(now, leisurely_mps(random)) + random.scale(0.1, 2.5);
        }
        self.sonar(&motion, secs, Vec::new(), random)
    }

    /// The motion of [`Self::stream`], in which the hand goes back to rest after each act.
    pub fn routine(&self, acts: &[Option<Act>], pause_secs: f32, random: &mut Random) -> (Motion, Vec<Range<f32>>) {
        let (mut motion, mut spans, mut now) = (Motion::default(), Vec::new(), pause_secs);
        for act in acts {
            let end = match act {
                Some(Act::Hand(gesture)) => {
                    let end = gesture.perform(&mut motion, now, self.set.size_m, &self.person, random);
                    spans.push(now..end);
                    end
                }
                _ => Unrest::ALL.choose(random).expect("there is unrest").perform(&mut motion, now, random),
            };
            now = motion.go_back(end + random.between(0.5, 0.8), leisurely_mps(random)) + pause_secs;
        }
        (motion, spans)
    }

    /// One gesture, with the hand perhaps arriving just before it and going back just after.
    pub fn lone_gesture(&self, gesture: Gesture, random: &mut Random) -> (Motion, Range<f32>) {
        let (mut motion, mut start) = (Motion::default(), random.between(0.1, 0.5));
        if gesture == Gesture::Pull {
            motion.stroke(Part::Arm, -2.0, 1.0, Vec3::NEG_Z * self.set.distance_m * random.between(0.0, 0.55));
        }
        if random.chance(0.2) && gesture != Gesture::Nothing {
            let from = crate::motion::scatter(0.25 * self.set.size_m, random);
            motion.stroke(Part::Arm, -2.0, 1.0, from);
            start = motion.stroke(Part::Arm, 0.0, random.between(0.5, 0.9), -from) + random.between(-0.1, 0.25);
        }
        let end = gesture.perform(&mut motion, start, self.set.size_m, &self.person, random);
        if random.chance(0.4) {
            motion.go_back(end + random.between(0.0, 0.3), leisurely_mps(random));
        }
        if gesture != Gesture::Nothing {
            // No hand is steady, and a phone held in the other one makes the whole body seem to move.
            motion.wander(Part::Arm, -0.5..end + 0.6, random.scale(0.0003, 0.004), 0.35, random);
            motion.wander(Part::Body, -0.5..end + 0.6, random.scale(0.0005, 0.012), 0.45, random);
        }
        (motion, start..end)
    }

    /// This device with a hand in front of it, placed anew on each call.
    pub fn scene(&self, random: &mut Random) -> Scene {
        let distance_m = self.set.distance_m * random.scale(0.85, 1.25) * self.person.size.sqrt().max(1.0);
        Scene::new(distance_m, random.between(-36.0, -24.0), &mut Random::seed_from_u64(self.device), random)
    }

    /// The room around this device, and its tone.
    pub fn room(&self, random: &mut Random) -> (Room, Oscillator) {
        let faults = Faults::with_margin(self.margin_db, TONE_AMPLITUDE, self.sample_rate_hz);
        let faults = if self.rough { faults.roughened(self.carrier_hz, TONE_AMPLITUDE, random) } else { faults };
        let room = Room::new(self.sample_rate_hz, faults, Random::seed_from_u64(random.random()));
        (room, Oscillator::new(self.sample_rate_hz, self.carrier_hz, TONE_AMPLITUDE))
    }

    /// The first `secs` of what the microphone hears of a motion.
    pub fn sonar(&self, motion: &Motion, secs: f32, spans: Vec<Range<f32>>, random: &mut Random) -> Take {
        let (scene, (mut room, mut tone)) = (self.scene(random), self.room(random));
        let (len, mut samples) = ((secs * self.sample_rate_hz as f32) as usize, Vec::new());
        while samples.len() < len {
            let motion = motion.during(room.secs() as f32..room.secs() as f32 + 1.01);
            let response = |secs: f64| scene.response(&motion.pose(secs as f32), self.carrier_hz);
            let second = 0..(len - samples.len()).min(self.sample_rate_hz as usize);
            samples.extend(second.map(|_| room.hear(tone.next(), self.carrier_hz, response)));
        }
        Take { samples, spans }
    }

    /// The steady sound of the room around a table: hiss and rumble.
    pub fn hum(&self, len: usize, random: &mut Random) -> Vec<f32> {
        let (hiss, mut rumble) = (db_to_amplitude(-25.0 - self.margin_db), 0.0);
        let sample = |_| {
            rumble = 0.99 * rumble + random.normal(0.6 * hiss);
            rumble + random.normal(hiss)
        };
        (0..len).map(sample).collect()
    }

    /// The sound of one act on the table, or with `None` of a noise, and how many seconds the act lasts.
    pub fn touch(&self, act: Option<Act>, random: &mut Random) -> (Vec<f32>, f32) {
        let rate = self.sample_rate_hz;
        let longest_secs = if matches!(act, Some(Act::Table(Contact::Scratch(_)))) { 2.0 } else { 0.7 };
        let mut sound = vec![0.0; (longest_secs * rate as f32) as usize];
        let secs = match act {
            Some(Act::Table(contact)) => contact.perform(&self.surface, &self.person, rate, &mut sound, random),
            _ => {
                Noise::ALL.choose(random).expect("there are noises").perform(rate, &mut sound, random);
                0.4
            }
        };
        sound.truncate(((secs + 0.3) * rate as f32) as usize);
        (sound, secs)
    }

    fn table(&self, acts: &[Option<Act>], pause_secs: f32, random: &mut Random) -> Take {
        let rate = self.sample_rate_hz as f32;
        let (mut sounds, mut spans) = (Vec::new(), Vec::new());
        for &act in acts {
            sounds.resize(sounds.len() + (pause_secs * random.between(0.7, 1.3) * rate) as usize, 0.0);
            let (start, (sound, secs)) = (sounds.len() as f32 / rate, self.touch(act, random));
            spans.extend(act.map(|_| start..start + secs));
            sounds.extend(sound);
        }
        let samples = self
            .hum(sounds.len(), random)
            .iter()
            .zip(sounds)
            .map(|(hum, sound)| (hum + sound).clamp(-1.0, 1.0))
            .collect();
        Take { samples, spans }
    }
}
