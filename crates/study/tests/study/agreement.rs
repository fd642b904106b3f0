use handwave_study::{agreement::*, *};

use crate::{ANN, BOB, Desk};

fn close(value: Option<f64>, expected: f64) -> bool {
    value.is_some_and(|value| (value - expected).abs() < 5e-4)
}

/// The expected values are scikit-learn's `cohen_kappa_score`.
#[test]
fn kappa_matches_a_standard_library() {
    let pairs =
        |counts: &[([u8; 2], usize)]| counts.iter().flat_map(|&(pair, count)| vec![pair; count]).collect::<Vec<_>>();
    assert!(close(kappa(&pairs(&[([0, 0], 20), ([0, 1], 5), ([1, 0], 10), ([1, 1], 15)])), 0.4));
    assert!(close(kappa(&pairs(&[([0, 0], 9), ([0, 2], 4), ([1, 1], 7), ([2, 1], 3), ([2, 2], 2)])), 0.5711));
    assert_eq!((kappa(&pairs(&[([0, 0], 5)])), kappa::<u8>(&[])), (None, None));
}

/// The expected values are those of the Python package `krippendorff`. A dot is a unit that the rater left out.
#[test]
fn alpha_matches_a_standard_library() {
    let units = |raters: &[&str]| -> Vec<Vec<u8>> {
        (0..raters[0].len())
            .map(|unit| raters.iter().map(|it| it.as_bytes()[unit]).filter(|&it| it != b'.').collect())
            .collect()
    };
    assert!(close(alpha(&units(&["123321412...", "1233224125.3", ".3332342251.", "12332441251."])), 0.7434));
    assert!(close(alpha(&units(&["0100000010", "1110010000"])), 0.0952));
    assert_eq!(alpha(&units(&["11", "11"])), None);
}

#[test]
fn a_study_counts_only_unaided_labels_and_each_annotators_own_regions() {
    let mut desk = Desk::with_clips(4);
    for (clip, ann, bob, how) in [
        (0, "a", "a", How::Unaided),
        (1, "b", "b", How::Unaided),
        (2, "a", "b", How::Accepted),
        (3, "a", "b", How::Bulk),
    ] {
        desk.label(ANN, clip, ann, How::Unaided);
        desk.label(BOB, clip, bob, how);
    }
    let recording = desk.clip(0).recording;
    for (author, span) in [(ANN, 0..300), (ANN, 200..400), (BOB, 100..500)] {
        desk.act(author, |draft| _ = draft.draw(recording, span));
    }
    let Agreement { pairs, alpha, clips } = Agreement::unaided(&desk.study);
    assert_eq!((clips, alpha, pairs.len(), pairs[0].clips, pairs[0].kappa), (2, Some(1.0), 1, 2, Some(1.0)));
    assert!(close(pairs[0].region_overlap, 0.6));
    let overall = Agreement::overall(&desk.study);
    assert_eq!((overall.clips, overall.pairs[0].agreed), (4, 2));
}
