use handwave_study::{access::*, *};

use crate::{ANN, BOB, Desk, new_id};

/// The study as Ann's link gets it.
fn pulled(desk: &Desk) -> Study {
    desk.log.iter().filter_map(|event| desk.study.redact(ANN, event.clone())).collect()
}

#[test]
fn a_blind_annotator_is_sent_no_label_of_another_and_nothing_at_all_in_the_overlap() {
    let mut desk = Desk::with_clips(40);
    for place in 0..40 {
        desk.label(BOB, place, "a", How::Unaided);
        let clip = desk.clips[place];
        desk.act(BOB, |draft| {
            draft.label(clip, Layer::Prompt, Some(Verdict::Nothing), How::Given);
            draft.push(Change::RemarkSet { clip, note: "an a".into(), doubt: true });
        });
    }
    desk.rules(true, 50);
    let study = pulled(&desk);
    let (overlap, rest): (Vec<&Clip>, Vec<&Clip>) = study.clips().partition(|clip| study.rules.overlaps(&clip.id.0));
    assert!(overlap.len() > 10 && overlap.iter().all(|clip| clip.opinions.is_empty()));
    let verdicts = |clip: &Clip| clip.opinions.iter().map(|it| it.verdict).collect::<Vec<_>>();
    assert!(rest.len() > 10 && rest.iter().all(|clip| verdicts(clip) == [Verdict::Hidden, Verdict::Nothing]));
    assert!(study.clips().all(|clip| clip.remarks.is_empty() && !study.recording_of(clip).name().contains("take")));

    desk.rules(false, 0);
    assert_eq!(pulled(&desk), desk.study);
}

#[test]
fn nobody_writes_in_the_name_or_the_layer_of_another() {
    let desk = Desk::with_clips(1);
    let set = |author, layer| {
        Event::new(
            new_id(),
            author,
            Change::LabelSet { clip: desk.clips[0], layer, verdict: Some(Verdict::Nothing), how: How::Unaided },
        )
    };
    for role in [Role::Owner, Role::Annotator, Role::Viewer, Role::Participant, Role::Invitation, Role::Admin] {
        let may = |event| desk.study.permit(role, ANN, &event).is_ok();
        assert_eq!(may(set(ANN, Layer::Annotator(ANN))), matches!(role, Role::Owner | Role::Annotator));
        assert_eq!([may(set(ANN, Layer::Review)), may(set(ANN, Layer::Prompt))], [role == Role::Owner; 2]);
        assert!(!may(set(BOB, Layer::Annotator(BOB))) && !may(set(ANN, Layer::Annotator(BOB))));
    }
}
