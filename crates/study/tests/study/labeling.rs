use handwave_study::{queue::*, *};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{ANN, BOB, Desk, label};

fn lens<'a>(desk: &'a Desk, insights: &'a Insights) -> Lens<'a> {
    Lens { study: &desk.study, viewer: Viewer { person: ANN, sees_all: false }, insights, hints: true }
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
    let states =
        |sees_all| [0, 1, 2].map(|at| desk.study.standing(Viewer { person: ANN, sees_all }, desk.clip(at)).state);
    assert_eq!(states(true), [State::NeedsReview, State::Accepted, State::Labelled]);
    assert_eq!(states(false), [State::Labelled, State::Accepted, State::Labelled]);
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
    assert_eq!(hows(&desk), [How::Accepted, How::Corrected]);
    assert_eq!(desk.labels(Basis::Settled), ["", "a"]);
    desk.rules(true, 100);
    assert_eq!(hows(&desk), [How::Unaided; 2]);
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

/// What a user sees of a study.
fn appearance(study: &Study) -> String {
    let clips: Vec<_> = study.clips().map(|clip| (clip, study.label_by(Basis::Settled, clip))).collect();
    format!("{clips:?} {:?} {:?}", study.classes.offered(), study.rules)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_action_is_undone_and_redone_exactly_across_reloads(actions in prop::collection::vec((0..8, 0..9usize, "[a-c]"), 1..25)) {
        let mut desk = Desk::with_clips(3);
        let mut seen = vec![appearance(&desk.study)];
        for (kind, pick, text) in actions {
            let (clips, before): (Vec<Clip>, _) = (desk.study.clips().cloned().collect(), desk.log.len());
            let Some(clip) = clips.get(pick % clips.len().max(1)) else { break };
            let class = desk.study.classes.offered().into_iter().nth(pick % 2);
            desk.act(ANN, |draft| match (kind, class) {
                (0, _) => drop(draft.split(clip, (clip.span.start + clip.span.end) / 2)),
                (1, _) => clips.iter().filter(|it| it.recording == clip.recording && it.id != clip.id).take(1).for_each(|it| draft.merge(clip, it)),
                (2, _) => draft.push(Change::ClipRemoved { clip: clip.id, removed: true }),
                (3, _) => draft.push(Change::RemarkSet { clip: clip.id, note: text, doubt: pick > 4 }),
                (4, Some((id, class))) => draft.edit_class(id, Class { name: label(&text), ..class }),
                (5, Some((id, class))) => draft.edit_class(id, Class { key: Some('2'), ..class }),
                _ => {
                    let verdict = draft.verdict(&label(&text));
                    clips.iter().skip(pick % 3).for_each(|clip| draft.label(clip.id, draft.own_layer(), Some(verdict), How::Bulk));
                }
            });
            seen.extend((desk.log.len() > before).then(|| appearance(&desk.study)));
        }
        for expected in seen.iter().rev().skip(1) {
            desk.reload();
            let step = desk.history.to_undo().unwrap().clone();
            desk.act(ANN, |draft| draft.revert(&step));
            prop_assert_eq!(&appearance(&desk.study), expected);
        }
        prop_assert!(desk.history.to_undo().is_none());
        for expected in &seen[1..] {
            desk.reload();
            let step = desk.history.to_redo().unwrap().clone();
            desk.act(ANN, |draft| draft.revert(&step));
            prop_assert_eq!(&appearance(&desk.study), expected);
        }
        let json = serde_json::to_string(&desk.log).unwrap();
        prop_assert_eq!(serde_json::from_str::<Vec<Event>>(&json).unwrap(), desk.log);
    }
}
