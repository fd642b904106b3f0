//! Plans to start from: the gesture sets that the simulator knows.

use handwave_signal::Kind;
use handwave_simulate::takes::{Act, GestureSet};
use handwave_study::{
    Study,
    plan::{Form, Media, Plan, Question, Signal as Sensing, Task},
    writing::{COPY, IMITATE, OWN_WORD, word_for},
};

/// Each set's name, and its title.
pub const PRESETS: [(&str, &str); 8] = [
    ("gestures", "Push, pull, double-tap and wave"),
    ("near", "Eight gestures close over the device (Cheon and Choi)"),
    ("shapes", "Nine shapes in the air (Wang and others)"),
    ("taps", "Four kinds of tap on the table"),
    ("scratches", "Taps and scratches on the table (Bhargava and others)"),
    ("sign-in", "Handwriting: sign up and sign in, five times each"),
    ("sittings", "Handwriting: one word on four days"),
    ("words", "Handwriting: a list of words"),
];
/// About two minutes' worth.
const TAKES_IN_ALL: u32 = 20;

pub fn task(title: &str, act: Act) -> Task {
    let sketch = act.sketch();
    Task {
        title: title.into(),
        instruction: act.instruction().into(),
        idle: sketch.is_empty(),
        sketch,
        ..Task::default()
    }
}

const WORDS: [&str; 10] = ["open", "close", "yes", "no", "left", "right", "play", "stop", "home", "call"];
const REPLAY: &str = "May other participants watch a replay of your writing, and try to imitate it?";
/// Impostors are asked for so many of the latest accounts.
const TARGETS: usize = 5;

fn writing(title: &str, instruction: &str) -> Task {
    Task { title: title.into(), instruction: instruction.into(), ..Task::default() }
}

fn handwriting(name: String, preset: &str) -> Option<Plan> {
    let own =
        || vec![writing(OWN_WORD, "This made-up word is yours. Write it in your own hand, the same way each time.")];
    let replay =
        || vec![Question { text: REPLAY.into(), after: true, form: Form::Choice(vec!["no".into(), "yes".into()]) }];
    let (tasks, takes, sittings, questions) = match preset {
        "sign-in" => (own(), 10, 1, replay()),
        "sittings" => (own(), 5, 4, replay()),
        "words" => (WORDS.map(|word| writing(word, "Write this word.")).into(), 2, 1, Vec::new()),
        _ => return None,
    };
    Some(Plan { signal: Sensing::Screen, tasks, takes, sittings, questions, ..plan(name, None) })
}

/// A prompt for each of the latest participants' words, and one with a replay for those who have allowed it.
pub fn impostors(study: &Study) -> Vec<Task> {
    let mut tasks = Vec::new();
    let own = study.clips().filter(|clip| study.label_by(handwave_study::Basis::Prompts, clip) == OWN_WORD);
    let takes: handwave_study::OrderedMap<_, _> = own.map(|clip| (clip.author, clip.recording)).collect();
    for (person, &hash) in takes.iter().rev().take(TARGETS) {
        let word = word_for(&person.to_string());
        tasks.push(writing(&format!("{COPY}{word}"), "This is someone else's word. Write it as you think they might."));
        if study.participants.get(person).and_then(|it| it.answers.get(REPLAY)).is_some_and(|answer| answer == "yes") {
            let task = writing(&format!("{IMITATE}{word}"), "Watch the replay, and imitate it as well as you can.");
            // Their take itself, so that it goes when they withdraw.
            tasks.push(Task { media: Some(Media { hash, is_video: false }), ..task });
        }
    }
    tasks
}

pub fn ask_impostors(plan: &mut Plan, tasks: Vec<Task>) {
    (plan.tasks, plan.takes, plan.sittings) = (tasks, 5, 1);
    plan.questions.retain(|question| question.text != REPLAY);
}

pub fn plan(name: String, preset: Option<&str>) -> Plan {
    if let Some(plan) = preset.and_then(|preset| handwriting(name.clone(), preset)) {
        return plan;
    }
    let set = preset.and_then(GestureSet::named);
    let tasks: Vec<Task> = set.iter().flat_map(|set| set.acts).map(|(title, act)| task(title, *act)).collect();
    Plan {
        name,
        signal: if set.is_some_and(|set| set.kind() == Kind::Scratch) { Sensing::Scratch } else { Sensing::Sonar },
        takes: (TAKES_IN_ALL / (tasks.len() as u32).max(4)).max(2),
        take_secs: if preset == Some("taps") { 1.5 } else { 2.5 },
        tasks,
        licence: "CC BY 4.0".into(),
        ..Plan::default()
    }
}

/// Twelve short takes from each pupil, which thirty of them give within ten minutes.
pub fn class(name: String) -> Plan {
    Plan { classroom: true, takes: 3, take_secs: 2.0, licence: String::new(), ..plan(name, Some("gestures")) }
}
