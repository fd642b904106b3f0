//! Plans to start from: the gesture sets that the simulator knows.

use handwave_signal::Kind;
use handwave_simulate::takes::{Act, GestureSet};
use handwave_study::{
    Draft, Label,
    plan::{Plan, Signal as Sensing, Task},
};

/// Each set's name, and its title.
pub const PRESETS: [(&str, &str); 5] = [
    ("gestures", "Push, pull, double-tap and wave"),
    ("near", "Eight gestures close over the device (Cheon and Choi)"),
    ("shapes", "Nine shapes in the air (Wang and others)"),
    ("taps", "Four kinds of tap on the table"),
    ("scratches", "Taps and scratches on the table (Bhargava and others)"),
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

pub fn plan(name: String, preset: Option<&str>) -> Plan {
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

/// Says what is wrong with a plan's labels, if anything is.
pub fn check(plan: &Plan) -> Result<(), String> {
    plan.check()?;
    let mut labels = std::collections::HashSet::new();
    for task in &plan.tasks {
        if !labels.insert(Label::try_from(task.title.clone()).map_err(|cause| cause.to_string())?) {
            return Err(format!("two prompts have the label “{}”", task.title));
        }
    }
    Ok(())
}

/// Stores a checked plan. A prompt that is new or has a new title gets the class of that name.
pub fn set(draft: &mut Draft<'_>, mut plan: Plan) {
    let study = draft.study;
    for task in &mut plan.tasks {
        if !study.plan.iter().flat_map(|old| &old.tasks).any(|old| (old.class, &old.title) == (task.class, &task.title))
        {
            task.class = draft.class(&Label::try_from(task.title.clone()).expect("it was checked"));
        }
    }
    draft.push(handwave_study::Change::PlanSet(Box::new(plan)));
}
