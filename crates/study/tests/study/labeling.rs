use handwave_study::{access::Role, queue::*, *};

use crate::{ANN, BOB, Desk, label};

fn lens<'a>(desk: &'a Desk, insights: &'a Insights) -> Lens<'a> {
    Lens { study: &desk.study, viewer: Viewer { person: ANN, sight: Sight::Own }, insights, hints: true }
}

#[test]
fn a_stored_label_passes_the_same_check_as_a_typed_one() {
    assert_eq!(serde_json::from_str::<Label>("\" 밀기 \"").unwrap(), label("밀기"));
    assert!(serde_json::from_str::<Label>("\"a\\tb\"").is_err());
}

#[test]
fn a_review_outranks_the_majority_and_a_tie_gives_no_label() {
    let mut desk = Desk::with_clips(3);
    for (author, clip, text) in [(ANN, 0, "a"), (BOB, 0, "b"), (ANN, 1, "a"), (BOB, 1, "b"), (BOB, 2, "b")] {
        desk.label(author, clip, text, How::Unaided);
    }
    let clip = desk.clips[1];
    desk.act(BOB, |draft| draft.label(clip, Layer::Review, Some(Verdict::Nothing), How::Corrected));
    assert_eq!(desk.labels(Basis::Settled), ["", BACKGROUND, "b"]);
    assert_eq!(desk.labels(Basis::Reviewed), ["", BACKGROUND, ""]);
    assert_eq!(desk.labels(Basis::Annotator(ANN)), ["a", "a", ""]);
    let states = |sight| [0, 1, 2].map(|at| desk.study.standing(Viewer { person: ANN, sight }, desk.clip(at)).state);
    assert_eq!(states(Sight::All), [State::NeedsReview, State::Accepted, State::Labelled]);
    assert_eq!(states(Sight::Own), [State::Labelled, State::Accepted, State::Labelled]);
}

#[test]
fn keys_stay_with_their_classes_and_a_rename_to_a_taken_name_merges() {
    let mut desk = Desk::with_clips(3);
    ["push", "7", "shove"].iter().enumerate().for_each(|(clip, text)| desk.label(ANN, clip, text, How::Unaided));
    let keys = |desk: &Desk| desk.study.classes.offered().iter().map(|(_, it)| it.key.unwrap()).collect::<String>();
    assert_eq!(keys(&desk), "172");
    let rename = |desk: &mut Desk, from, to| {
        let id = desk.study.classes.find(&label(from)).unwrap();
        let class = Class { name: label(to), ..desk.study.classes.get(id).unwrap().clone() };
        desk.act(ANN, |draft| draft.edit_class(id, class));
    };
    rename(&mut desk, "push", "shove");
    rename(&mut desk, "shove", "press");
    assert_eq!((desk.labels(Basis::Settled), keys(&desk)), (vec!["press", "7", "press"], "27".into()));
}

#[test]
fn a_label_is_unaided_only_with_no_hint_in_view_and_the_overlap_shows_none() {
    let mut desk = Desk::with_clips(2);
    desk.label(ANN, 1, "a", How::Unaided);
    let a = Verdict::Class(desk.study.classes.find(&label("a")).unwrap());
    let insights = Insights::from_iter([(desk.clips[0], Insight { suggestion: Some((a, 0.9)), ..Insight::default() })]);
    let hows = |desk: &Desk| [a, Verdict::Nothing].map(|verdict| lens(desk, &insights).how(desk.clip(0), verdict));
    assert_eq!(
        hows(&desk),
        [How::FromSuggestion { model: "teach".into(), confidence: 0.9, in_bulk: false }, How::Corrected]
    );
    assert_eq!(desk.labels(Basis::Settled), ["", "a"]);
    desk.rules(true, 100);
    assert_eq!(hows(&desk), [How::Unaided, How::Unaided]);
    assert_eq!((lens(&desk, &insights).offered(desk.clip(0)), lens(&desk, &insights).name(desk.clip(0))), (None, ""));
}

#[test]
fn the_queue_keeps_its_order_while_its_clips_change() {
    let (mut desk, insights) = (Desk::with_clips(12), Insights::default());
    let filter = Filter { state: Some(State::Unlabelled), search: "TAKE 1".into(), ..Filter::default() };
    let mut queue = Queue::new(filter.list(lens(&desk, &insights), Sort::Name), None);
    let order = [1, 10, 11].map(|place| desk.clips[place]);
    desk.label(ANN, 1, "a", How::Unaided);
    queue.advance();
    queue.extend(filter.list(lens(&desk, &insights), Sort::Newest));
    assert_eq!((queue.order(), queue.targets()), (&order[..], vec![order[1]]));
    queue.select_to(0);
    assert_eq!(queue.targets(), order[..2]);
    queue.advance();
    assert_eq!(queue.targets(), [order[2]]);
}

fn press(desk: &mut Desk, insights: &Insights, targets: &[Id], choice: Choice) -> Result<usize, Obstacle> {
    let labeling = lens(desk, insights).decide(targets, Layer::Annotator(ANN), choice)?;
    let spared = labeling.spared;
    desk.act(ANN, |draft| draft.give(labeling));
    Ok(spared)
}

#[test]
fn a_key_for_many_spares_labels_given_by_hand_unless_only_those_are_selected() {
    let (mut desk, none) = (Desk::with_clips(4), Insights::default());
    let clips = desk.clips.clone();
    (0..2).for_each(|clip| desk.label(ANN, clip, "a", How::Unaided));
    desk.label(ANN, 2, "a", How::Bulk);
    assert_eq!(press(&mut desk, &none, &clips, Choice::Named(label("b"))), Ok(2));
    assert_eq!(desk.labels(Basis::Settled), ["a", "a", "b", "b"]);
    assert_eq!(press(&mut desk, &none, &clips[..2], Choice::Named(label("c"))), Ok(0));
    assert_eq!(desk.labels(Basis::Settled), ["c", "c", "b", "b"]);
}

#[test]
fn a_key_that_would_change_nothing_says_why() {
    let (mut desk, none) = (Desk::with_clips(2), Insights::default());
    let clips = desk.clips.clone();
    desk.act(BOB, |draft| {
        draft.label(clips[0], Layer::Review, Some(Verdict::Nothing), How::Unaided);
        draft.label(clips[1], Layer::Imported(String::new()), Some(Verdict::Nothing), How::Given);
    });
    assert_eq!(press(&mut desk, &none, &clips[..1], Choice::Named(label("a"))), Err(Obstacle::Reviewed));
    let clear = |role| {
        let mut draft = Draft::new(&desk.study, ANN, crate::new_id).with_role(role);
        draft.clear(lens(&desk, &none), &clips[1..], &Layer::Annotator(ANN)).map(|()| draft.finish().len())
    };
    assert_eq!([Role::Annotator, Role::Owner].map(clear), [Err(Obstacle::NoOwnLabel), Ok(1)]);
}

#[test]
fn suggestions_accepted_in_bulk_keep_their_model_and_a_removed_label_is_not_suggested() {
    let (mut desk, none) = (Desk::with_clips(3), Insights::default());
    let clips = desk.clips.clone();
    let answers = || clips.iter().zip(["a", "a", "b"]).map(|(&clip, text)| (clip, label(text), 0.5)).collect();
    desk.act(ANN, |draft| draft.suggest("net", answers()));
    let class = desk.study.classes.find(&label("b")).unwrap();
    desk.act(ANN, |draft| {
        draft.edit_class(class, Class { retired: true, ..draft.study.classes.get(class).unwrap().clone() })
    });
    assert_eq!(desk.act(ANN, |draft| draft.suggest("net", answers())), 2);
    press(&mut desk, &none, &clips, Choice::Offered).unwrap();
    assert_eq!(desk.labels(Basis::Settled), ["a", "a", ""]);
    let how = &desk.clip(0).opinion(&Layer::Annotator(ANN)).unwrap().how;
    assert_eq!(*how, How::FromSuggestion { model: "net".into(), confidence: 0.5, in_bulk: true });
    assert_eq!(desk.study.verdict_by(Basis::Settled, desk.clip(0)).unwrap().1, "suggestion accepted in bulk");
}

#[test]
fn the_queue_is_finished_after_its_last_clip_until_another_comes_or_the_cursor_moves() {
    let mut queue = Queue::new(vec![ANN], None);
    queue.advance();
    assert!(queue.is_finished());
    queue.extend(vec![BOB]);
    assert_eq!((queue.is_finished(), queue.current()), (false, Some(BOB)));
    queue.advance();
    queue.go_to(usize::MAX);
    assert_eq!((queue.is_finished(), queue.current()), (false, Some(BOB)));
}

#[test]
fn a_filter_follows_a_label_that_is_merged() {
    let mut desk = Desk::with_clips(2);
    ["a", "b"].iter().enumerate().for_each(|(clip, text)| desk.label(ANN, clip, text, How::Unaided));
    let [a, b] = ["a", "b"].map(|text| desk.study.classes.find(&label(text)).unwrap());
    desk.act(ANN, |draft| draft.edit_class(b, draft.study.classes.get(a).unwrap().clone()));
    let mut filter = Filter { class: Some(b), participant: Some("gone".into()), ..Filter::default() };
    assert!(filter.follow(&desk.study));
    assert_eq!(filter, Filter { class: Some(a), ..Filter::default() });
}

#[test]
fn in_the_overlap_an_owner_sees_what_is_settled_and_an_annotator_does_not() {
    let mut desk = Desk::with_clips(2);
    desk.rules(true, 100);
    desk.label(BOB, 0, "a", How::Unaided);
    let clip = desk.clips[1];
    desk.act(BOB, |draft| draft.label(clip, Layer::Review, Some(Verdict::Nothing), How::Unaided));
    let states = |sight| [0, 1].map(|at| desk.study.standing(Viewer { person: ANN, sight }, desk.clip(at)).state);
    assert_eq!(states(Sight::Own), [State::Unlabelled; 2]);
    assert_eq!(states(Sight::Reviews), [State::Unlabelled, State::Accepted]);
    assert_eq!(states(Sight::Progress), [State::Labelled, State::Accepted]);
}

#[test]
fn renaming_prompts_renames_their_labels_even_when_two_swap() {
    let mut desk = Desk::with_clips(2);
    let task = |title: &str| plan::Task { title: title.into(), ..Default::default() };
    let first = plan::Plan {
        name: "A test".into(),
        tasks: vec![task("a"), task("b")],
        takes: 1,
        take_secs: 1.0,
        ..Default::default()
    };
    desk.act(ANN, |draft| draft.set_plan(first));
    ["a", "b"].iter().enumerate().for_each(|(clip, text)| desk.label(BOB, clip, text, How::Unaided));
    for titles in [["b", "a"], ["c", "a"]] {
        let mut plan = *desk.study.plan.clone().unwrap();
        plan.tasks.iter_mut().zip(titles).for_each(|(task, title)| task.title = title.into());
        desk.act(ANN, |draft| draft.set_plan(plan));
        assert_eq!((desk.labels(Basis::Settled), desk.study.classes.offered().len()), (titles.into(), 2));
    }
}

#[test]
fn two_annotators_of_one_name_are_told_apart() {
    let mut desk = Desk::with_clips(0);
    desk.act(ANN, |draft| [ANN, BOB].map(|person| draft.push(Change::PersonNamed { person, name: "Kim".into() })));
    assert_eq!([ANN, BOB].map(|person| desk.study.name_of(&Layer::Annotator(person))), ["Kim", "Kim (2)"]);
}
