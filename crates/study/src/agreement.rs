//! How far annotators agree: on labels, and on where the regions are.

use std::{collections::BTreeMap, ops::Range};

use crate::{Cut, Hash, How, Layer, Study, Verdict, Viewer};

/// Cohen's kappa of two raters' labels; `None` where chance alone would agree on everything.
pub fn kappa<Label: Ord + Copy>(pairs: &[[Label; 2]]) -> Option<f64> {
    let mut totals = BTreeMap::<Label, [f64; 2]>::new();
    pairs.iter().for_each(|pair| (0..2).for_each(|rater| totals.entry(pair[rater]).or_default()[rater] += 1.0));
    let count = pairs.len() as f64;
    let agreed = pairs.iter().filter(|[a, b]| a == b).count() as f64;
    let by_chance: f64 = totals.values().map(|[a, b]| a * b / count).sum();
    (by_chance < count).then(|| (agreed - by_chance) / (count - by_chance))
}

/// Krippendorff's alpha for nominal labels, from those that each unit got; `None` without two different labels to pair.
pub fn alpha<Label: Ord + Copy>(units: &[Vec<Label>]) -> Option<f64> {
    let (mut totals, mut observed) = (BTreeMap::<Label, f64>::new(), 0.0);
    for unit in units.iter().filter(|unit| unit.len() > 1) {
        unit.iter().for_each(|&label| *totals.entry(label).or_default() += 1.0);
        let unlike = unit.iter().map(|a| unit.iter().filter(|b| a != *b).count()).sum::<usize>();
        observed += unlike as f64 / (unit.len() - 1) as f64;
    }
    let count: f64 = totals.values().sum();
    let expected: f64 = totals.values().map(|total| total * (count - total)).sum();
    (expected > 0.0).then(|| 1.0 - (count - 1.0) * observed / expected)
}

/// How long both sets of spans cover, and how long either does.
pub fn shared_length(a: &[Range<u64>], b: &[Range<u64>]) -> [u64; 2] {
    let covered = |mut spans: Vec<Range<u64>>| {
        spans.sort_by_key(|span| span.start);
        spans
            .iter()
            .fold((0, 0), |(sum, reached), span| {
                (sum + span.end.saturating_sub(span.start.max(reached)), span.end.max(reached))
            })
            .0
    };
    let either = covered([a, b].concat());
    [covered(a.into()) + covered(b.into()) - either, either]
}

/// Two annotators.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pair {
    pub names: [String; 2],
    /// The clips that both labelled, and on how many of them they agree.
    pub clips: usize,
    pub agreed: usize,
    pub kappa: Option<f64>,
    /// The time in both their regions over the time in either's, in the recordings where both drew some.
    pub region_overlap: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agreement {
    pub pairs: Vec<Pair>,
    pub alpha: Option<f64>,
    /// The clips with two labels or more.
    pub clips: usize,
}

#[derive(Default)]
struct Shared {
    labels: Vec<[Verdict; 2]>,
    secs: [f64; 2],
}

impl Agreement {
    /// Of the labels that were given with nothing in view.
    pub fn unaided(study: &Study) -> Self {
        Self::of(study, |how| *how == How::Unaided)
    }

    /// Of all that annotators gave. A prompt or a suggestion that both saw makes them agree more.
    pub fn overall(study: &Study) -> Self {
        Self::of(study, |how| !matches!(how, How::Given | How::Suggested(_)))
    }

    fn of(study: &Study, counts: fn(&How) -> bool) -> Self {
        let viewer = Viewer::ALL;
        let (mut units, mut shared) = (Vec::new(), BTreeMap::<[Layer; 2], Shared>::new());
        let mut regions = BTreeMap::<Hash, BTreeMap<Layer, Vec<Range<u64>>>>::new();
        for clip in study.clips() {
            let counted = study.opinions(viewer, clip).filter(|(opinion, verdict)| {
                counts(&opinion.how) && opinion.layer != Layer::Review && *verdict != Verdict::Hidden
            });
            let counted: Vec<(&Layer, Verdict)> = counted.map(|(opinion, verdict)| (&opinion.layer, verdict)).collect();
            for (a, b) in pairs(&counted) {
                shared.entry([a.0.clone(), b.0.clone()]).or_default().labels.push([a.1, b.1]);
            }
            // Another tool's annotators drew the regions that they labelled.
            let is_part = clip.span != (0..study.recording_of(clip).frames);
            let imported =
                counted.iter().map(|it| it.0.clone()).filter(|it| is_part && matches!(it, Layer::Imported(_)));
            for drawer in imported.chain((clip.cut == Cut::Drawn).then_some(Layer::Annotator(clip.author))) {
                regions.entry(clip.recording).or_default().entry(drawer).or_default().push(clip.span.clone());
            }
            if counted.len() > 1 {
                units.push(counted.iter().map(|(_, verdict)| *verdict).collect());
            }
        }
        for (hash, drawn) in &regions {
            let recording = &study.tape(*hash).expect("a clip has its recording").recording;
            for (a, b) in pairs(&drawn.iter().collect::<Vec<_>>()) {
                let secs = &mut shared.entry([a.0.clone(), b.0.clone()]).or_default().secs;
                secs.iter_mut()
                    .zip(shared_length(a.1, b.1))
                    .for_each(|(secs, samples)| *secs += recording.secs(samples));
            }
        }
        let pair = |(layers, Shared { labels, secs: [both, either] }): ([Layer; 2], Shared)| Pair {
            names: layers.map(|layer| study.name_of(&layer)),
            clips: labels.len(),
            agreed: labels.iter().filter(|[a, b]| a == b).count(),
            kappa: kappa(&labels),
            region_overlap: (either > 0.0).then(|| both / either),
        };
        Self { pairs: shared.into_iter().map(pair).collect(), alpha: alpha(&units), clips: units.len() }
    }
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(place, a)| items[place + 1..].iter().map(move |b| (a, b)))
}
