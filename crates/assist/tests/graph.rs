use handwave_assist::Graph;
use handwave_signal::Random;
use rand::{RngExt, SeedableRng};

const KINDS: usize = 4;

/// Clip `n` is a noisy take of shape `n % KINDS`, and the last is a copy of the first.
fn graph() -> Graph {
    let random = &mut Random::seed_from_u64(1);
    let shapes: Vec<Vec<f32>> = (0..KINDS).map(|_| (0..48).map(|_| random.random()).collect()).collect();
    let mut outlines: Vec<Vec<f32>> = (0..120)
        .map(|clip| shapes[clip % KINDS].iter().map(|value| value + 0.3 * random.random::<f32>()).collect())
        .collect();
    outlines.push(outlines[0].clone());
    Graph::new(&outlines, 6, 0.1, drop)
}

#[test]
fn it_asks_first_for_one_of_each_kind_and_then_suggests_the_rest() {
    let (graph, mut labels) = (graph(), vec![None; 121]);
    for _ in 0..KINDS {
        let advice = graph.advise(&labels);
        let asked = (0..121).max_by(|&a, &b| advice[a].worth.total_cmp(&advice[b].worth)).unwrap();
        labels[asked] = Some(asked % KINDS);
    }
    for (clip, advice) in graph.advise(&labels).iter().enumerate() {
        assert_eq!(advice.suggestion.map(|(label, _)| label).or(labels[clip]), Some(clip % KINDS));
    }
}

#[test]
fn a_flipped_label_is_the_most_suspect_and_a_copy_is_found() {
    let (graph, mut labels) = (graph(), (0..121).map(|clip| Some(clip % KINDS)).collect::<Vec<_>>());
    labels[17] = Some(3);
    let suspects: Vec<usize> =
        (0..).zip(graph.advise(&labels)).filter(|(_, it)| it.suspicion > Some(0.0)).map(|it| it.0).collect();
    let copies: Vec<usize> = (0..).zip(graph.duplicates()).filter(|it| it.1).map(|it| it.0).collect();
    assert_eq!((suspects, copies), (vec![17], vec![0, 120]));
}

#[test]
fn clusters_and_the_map_keep_kinds_apart() {
    let graph = graph();
    let (clusters, map) = (graph.clusters(), graph.map());
    assert!(*clusters.iter().max().unwrap() < 20);
    for clip in 0..121 {
        assert!((0..121).all(|other| clusters[other] != clusters[clip] || other % KINDS == clip % KINDS));
        let apart = |other: &usize| (1e6 * (map[clip][0] - map[*other][0]).hypot(map[clip][1] - map[*other][1])) as u32;
        assert_eq!((0..121).filter(|&other| other != clip).min_by_key(apart).unwrap() % KINDS, clip % KINDS);
    }
}

#[test]
fn one_clip_or_none_is_no_trouble() {
    for outlines in [vec![], vec![vec![0.0; 12]]] {
        let graph = Graph::new(&outlines, 6, 0.1, drop);
        assert_eq!(
            [graph.map().len(), graph.clusters().len(), graph.advise(&vec![None; outlines.len()]).len()],
            [outlines.len(); 3]
        );
    }
}
