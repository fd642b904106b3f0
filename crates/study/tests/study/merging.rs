use handwave_study::*;

use crate::{ANN, BOB, Desk, new_id};

fn merge(desk: &mut Desk, archive: &[Event], has_audio: bool) -> Merge {
    let merge = desk.study.merge(&desk.log, archive.into(), |_| has_audio, ANN, new_id);
    desk.store(merge.events.clone());
    merge
}

#[test]
fn a_backup_brings_back_what_the_bin_erased_if_it_has_the_audio() {
    let mut desk = Desk::with_clips(2);
    desk.label(ANN, 0, "a", How::Unaided);
    let (backup, clip) = (desk.log.clone(), desk.clips[0]);
    desk.act(ANN, |draft| draft.delete(&[clip])).unwrap();
    desk.empty_bin();
    assert!(merge(&mut desk, &backup, false).events.is_empty());
    assert_eq!(merge(&mut desk, &backup, true).recovered, 1);
    assert_eq!(desk.labels(Basis::Settled), ["", "a"]);
}

#[test]
fn a_colleague_s_archive_erases_nothing_and_deletes_nothing_that_was_labelled_here() {
    for empties_bin in [false, true] {
        let mut desk = Desk::with_clips(2);
        let (mut colleague, clips) = (desk.clone(), desk.clips.clone());
        desk.label(ANN, 0, "a", How::Unaided);
        colleague.act(BOB, |draft| draft.delete(&clips)).unwrap();
        if empties_bin {
            let erased = |clip: &Clip| Event::new(new_id(), BOB, Change::RecordingErased { recording: clip.recording });
            colleague.log.extend(desk.study.clips().map(erased));
        }
        merge(&mut desk, &colleague.log, false);
        assert_eq!((desk.labels(Basis::Settled)[0], desk.study.all_tapes().len()), ("a", 2));
        assert_eq!(desk.clip(1).is_present(), empties_bin);
    }
}

#[test]
fn someone_who_continues_in_another_browser_has_one_layer() {
    let mut first = Desk::with_clips(2);
    (0..2).for_each(|clip| first.label(BOB, clip, "a", How::Unaided));
    let mut second = Desk::with_clips(0);
    assert_eq!(merge(&mut second, &first.log, true).newcomers, [BOB]);
    second.clips = first.clips;
    second.label(ANN, 0, "b", How::Unaided);
    second.store(second.study.hand_over(ANN, BOB, new_id));
    assert_eq!((second.labels(Basis::Settled), second.study.people_with_work()), (vec!["b", "a"], vec![BOB]));
}
