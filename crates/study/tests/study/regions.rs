use std::ops::Range;

use handwave_study::*;

use crate::{ANN, BOB, Desk, label, recording};

fn regions(desk: &Desk) -> Vec<(Range<u64>, &str)> {
    let mut regions: Vec<_> =
        desk.study.clips().map(|it| (it.span.clone(), desk.study.label_by(Basis::Settled, it))).collect();
    regions.sort_by_key(|(span, _)| span.start);
    regions
}

fn import_track(desk: &mut Desk, track: &[(Range<u64>, &str)]) -> ImportCounts {
    let clip = |(span, text): &(Range<u64>, &str)| FoundClip {
        span: span.clone(),
        labels: vec![FoundLabel { layer: Layer::Imported(String::new()), label: label(text), how: How::Given }],
        note: String::new(),
    };
    let clips = track.iter().map(clip).collect();
    let found = Found { recording: recording(0), participant: String::new(), sitting: String::new(), clips };
    let counts = desk.act(ANN, |draft| draft.import(vec![found]));
    desk.clips = desk.study.clips().map(|clip| clip.id).collect();
    counts
}

#[test]
fn regions_take_the_place_and_the_label_of_the_whole_recording_and_a_deleted_one_stays_so() {
    let mut desk = Desk::with_clips(1);
    desk.label(ANN, 0, "a", How::Unaided);
    let cut = |desk: &mut Desk, spans| desk.act(ANN, |draft| draft.propose(recording(0).hash, spans));
    let first = cut(&mut desk, vec![0..100, 200..300]);
    assert_eq!(regions(&desk), [(0..100, "a"), (200..300, "a")]);
    desk.act(ANN, |draft| draft.delete(&first[..1])).unwrap();
    cut(&mut desk, vec![0..110, 200..300, 400..500]);
    assert_eq!(regions(&desk), [(200..300, "a"), (400..500, "")]);
}

#[test]
fn a_merge_keeps_the_label_of_either_region_and_is_refused_if_they_differ() {
    let mut desk = Desk::with_clips(0);
    let long = desk.import_long(0);
    desk.act(ANN, |draft| draft.draw(long, 0..100));
    import_track(&mut desk, &[(200..300, "a"), (400..500, "b"), (600..700, "a")]);
    desk.label(BOB, 3, "a", How::Unaided);
    let merge = |desk: &mut Desk, other| {
        let [kept, other] = [0, other].map(|place| desk.clip(place).clone());
        desk.act(ANN, |draft| draft.merge(&kept, &other))
    };
    assert_eq!(
        [1, 2, 3].map(|other| merge(&mut desk, other)),
        [Ok(()), Err(Obstacle::DifferentLabels), Err(Obstacle::OthersWork)]
    );
    assert_eq!(regions(&desk), [(0..300, "a"), (400..500, "b"), (600..700, "a")]);
}

#[test]
fn a_track_moves_and_relabels_only_what_it_has_changed_itself() {
    let mut desk = Desk::with_clips(1);
    let mut track = [(0..100, "a"), (200..300, "a"), (400..500, "b"), (600..700, "b")];
    import_track(&mut desk, &track);
    let [corrected, deleted] = [0, 1].map(|place| desk.clip(place).clone());
    let class = desk.study.classes.find(&label("b")).unwrap();
    desk.act(ANN, |draft| {
        draft.move_clip(&corrected, 10..120);
        draft.delete(&[deleted.id]).unwrap();
        draft.edit_class(class, Class { name: label("c"), ..draft.study.classes.get(class).unwrap().clone() });
    });
    (track[2].0.end, track[3].1) = (550, "a");
    let counts = import_track(&mut desk, &track);
    assert_eq!(counts, ImportCounts { unchanged: 1, deleted: 1, moved: 1, relabelled: 1, ..ImportCounts::default() });
    assert_eq!(regions(&desk), [(10..120, "a"), (400..550, "c"), (600..700, "a")]);
}

#[test]
fn the_same_audio_under_two_labels_needs_a_review() {
    let mut desk = Desk::with_clips(0);
    import_track(&mut desk, &[(0..96_000, "a"), (0..96_000, "b")]);
    assert_eq!(
        (desk.study.standing(Viewer::ALL, desk.clip(0)).state, desk.labels(Basis::Settled)),
        (State::NeedsReview, vec![""])
    );
}
