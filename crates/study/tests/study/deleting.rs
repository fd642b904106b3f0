use handwave_study::{access::Role, *};

use crate::{ANN, BOB, Desk, new_id};

#[test]
fn undoing_a_cut_or_deleting_every_region_leaves_the_recording() {
    let mut desk = Desk::with_clips(0);
    let long = desk.import_long(9);
    let spans = vec![0..100, 200..300];
    desk.act(ANN, |draft| draft.propose(long, spans.clone()));
    desk.undo();
    assert_eq!((desk.study.clips().count(), desk.study.bin().count()), (0, 0));
    let regions = desk.act(ANN, |draft| draft.propose(long, spans));
    assert_eq!(desk.act(ANN, |draft| draft.delete(&regions)), Ok(2));
    desk.empty_bin();
    assert!(desk.study.tape(long).unwrap().is_present());
}

#[test]
fn undo_after_importing_a_long_recording_takes_that_back_and_nothing_else() {
    let mut desk = Desk::with_clips(1);
    desk.label(ANN, 0, "a", How::Unaided);
    let long = desk.import_long(9);
    desk.undo();
    assert_eq!((desk.labels(Basis::Settled), desk.study.tape(long).unwrap().is_present()), (vec!["a"], false));
    desk.import_long(9);
    assert!(desk.study.tape(long).unwrap().is_present());
}

#[test]
fn deleting_never_restores_and_a_recording_comes_back_with_the_clips_that_went_with_it() {
    let mut desk = Desk::with_clips(2);
    let clips = desk.clips.clone();
    assert_eq!([&clips[..1], &clips].map(|targets| desk.act(ANN, |draft| draft.delete(targets))), [Ok(1), Ok(1)]);
    assert_eq!((desk.study.clips().count(), desk.study.bin().count()), (0, 2));

    let long = desk.import_long(9);
    let regions = desk.act(ANN, |draft| draft.propose(long, vec![0..100, 200..300]));
    desk.act(ANN, |draft| draft.delete(&regions[..1])).unwrap();
    desk.act(ANN, |draft| draft.delete_recording(long));
    desk.act(ANN, |draft| draft.restore_recording(long));
    assert!(desk.study.clips().map(|clip| clip.id).eq([regions[1]]));
}

#[test]
fn after_the_bin_is_emptied_undo_goes_on_with_what_is_left() {
    let mut desk = Desk::with_clips(2);
    desk.label(ANN, 0, "a", How::Unaided);
    let deleted = desk.clips[1];
    desk.act(ANN, |draft| draft.delete(&[deleted])).unwrap();
    desk.empty_bin();
    desk.undo();
    assert_eq!((desk.labels(Basis::Settled), desk.history.to_undo()), (vec![""], None));
}

#[test]
fn an_annotator_cannot_delete_takes() {
    let desk = Desk::with_clips(3);
    let mut draft = Draft::new(&desk.study, ANN, new_id).with_role(Role::Annotator);
    assert_eq!(draft.delete(&desk.clips), Err(Obstacle::NotOwn));
    assert_eq!(Draft::new(&desk.study, BOB, new_id).delete(&desk.clips), Ok(3));
}

#[test]
fn a_log_of_format_1_tells_an_undone_cut_from_a_deleted_take() {
    let mut desk = Desk::with_clips(1);
    let long = desk.import_long(9);
    let region = desk.act(ANN, |draft| draft.propose(long, vec![0..100, 200..300]))[0];
    let removed = |clip| Event {
        group: Some(new_id()),
        ..Event::new(new_id(), ANN, Change::ClipRemoved { clip, removed: true })
    };
    desk.store(vec![Event { reverts: desk.log.last().unwrap().group, ..removed(region) }, removed(desk.clips[0])]);
    assert!(desk.study.bin().map(|tape| tape.recording.hash).eq([desk.clip(0).recording]));
    assert_eq!(desk.act(ANN, |draft| draft.propose(long, vec![0..100, 200..300])), [region]);
}
