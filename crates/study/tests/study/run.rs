use handwave_study::{plan::*, run::Run, *};

use crate::{ANN, Desk, label, recording};

#[test]
fn a_run_practises_once_asks_again_twice_and_ends_with_every_take() {
    let (mut desk, mut plan) = (Desk::with_clips(0), Plan { takes: 2, ..Plan::default() });
    desk.act(ANN, |draft| {
        plan.tasks = ["a", "b", "c"]
            .map(|name| Task { class: draft.class(&label(name)), title: name.into(), ..Task::default() })
            .into();
    });
    let take = |desk: &mut Desk, spoilt| {
        let (task, number) = (Run::of(&plan, &desk.study, ANN, "").task.unwrap(), desk.log.len());
        desk.act(ANN, |draft| draft.take(recording(number), String::new(), task.class, spoilt));
        (task.title, Run::of(&plan, &desk.study, ANN, ""))
    };
    assert!(Run::of(&plan, &desk.study, ANN, "").is_practice);
    assert!(!take(&mut desk, Some(Spoilt::Practice)).1.is_practice);
    let bad = [(); 3].map(|()| take(&mut desk, Some(Spoilt::NoMotion)));
    assert!(bad.iter().all(|(title, _)| *title == bad[0].0));
    assert_eq!(bad.map(|(_, run)| (run.done, run.retry.is_some())), [(0, true), (0, true), (1, false)]);

    let (first, run) = take(&mut desk, None);
    desk.act(ANN, |draft| draft.push(Change::ClipSpoilt { clip: run.redoable.unwrap(), reason: Some(Spoilt::Redone) }));
    let rest = [(); 5].map(|()| take(&mut desk, None));
    assert_eq!((&rest[0].0, &rest[4].1.task, rest[4].1.done), (&first, &None, 6));
    assert_eq!(desk.labels(Basis::Settled).iter().filter(|label| !label.is_empty()).count(), 5);
}
