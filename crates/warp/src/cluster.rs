//! Affinity propagation (Frey and Dueck, 2007), and scores of a clustering against known labels.

use std::{collections::HashMap, hash::Hash};

use handwave_signal::{
    lanes::{greater, lesser, most, widest},
    quantile,
};

const DAMPING: f32 = 0.8;
const MAX_ROUNDS: usize = 400;
/// It has settled when the exemplars stay the same for this many rounds.
const SETTLED_ROUNDS: usize = 25;

/// The cluster of each of `count` items, numbered by first appearance, from their distances row by row.
///
/// Being an exemplar costs `reluctance` times the median distance; more gives fewer clusters.
pub fn affinity_propagation(distances: &[f32], count: usize, reluctance: f32) -> Vec<usize> {
    let mut others: Vec<f32> =
        (0..count * count).filter(|at| at / count != at % count).map(|at| distances[at]).collect();
    let median = quantile(&mut others, 0.5);
    // Equal candidates would take turns for ever, so the earlier is very slightly preferred.
    let similarity = |at: usize| {
        -(if at / count == at % count { reluctance * median } else { distances[at] })
            - 1e-4 * median * (at % count) as f32 / count as f32
    };
    let similarities: Vec<f32> = (0..count * count).map(similarity).collect();
    let (mut responsibility, mut availability) = (vec![0.0; count * count], vec![0.0; count * count]);
    let (mut exemplars, mut unchanged) = (Vec::new(), 0);
    for _ in 0..MAX_ROUNDS {
        widest(
            #[inline(always)]
            || exchange(&similarities, &mut responsibility, &mut availability, count),
        );
        let now: Vec<usize> = (0..count)
            .filter(|item| responsibility[item * (count + 1)] + availability[item * (count + 1)] > 0.0)
            .collect();
        unchanged = if now == exemplars && !now.is_empty() { unchanged + 1 } else { 0 };
        exemplars = now;
        if unchanged == SETTLED_ROUNDS {
            break;
        }
    }
    let mut numbers = HashMap::new();
    let cluster = |item: usize| {
        let nearest =
            exemplars.iter().min_by(|&&a, &&b| distances[item * count + a].total_cmp(&distances[item * count + b]));
        let next = numbers.len();
        *numbers.entry(nearest).or_insert(next)
    };
    (0..count).map(cluster).collect()
}

/// One round of messages. An item's own place in its row is mended afterwards, so that the loops have no branches.
#[inline(always)]
fn exchange(similarities: &[f32], responsibility: &mut [f32], availability: &mut [f32], count: usize) {
    let damped = |old: f32, new: f32| DAMPING * old + (1.0 - DAMPING) * new;
    let (mut support, mut offers) = (vec![0.0; count], vec![0.0; count]);
    let rows = similarities
        .chunks_exact(count)
        .zip(availability.chunks_exact(count))
        .zip(responsibility.chunks_exact_mut(count));
    for (item, ((similarities, availability), row)) in rows.enumerate() {
        offers.iter_mut().zip(similarities.iter().zip(availability)).for_each(|(offer, (s, a))| *offer = s + a);
        let first = most(&offers);
        let best = offers.iter().position(|&offer| offer == first).unwrap_or(0);
        offers[best] = f32::MIN;
        let of_best = damped(row[best], similarities[best] - most(&offers));
        row.iter_mut().zip(similarities).for_each(|(value, similarity)| *value = damped(*value, similarity - first));
        row[best] = of_best;
        let own = support[item] + row[item];
        support.iter_mut().zip(&*row).for_each(|(support, &value)| *support += greater(0.0, value));
        support[item] = own;
    }
    for (item, (row, responsibility)) in
        availability.chunks_exact_mut(count).zip(responsibility.chunks_exact(count)).enumerate()
    {
        let own = damped(row[item], support[item] - responsibility[item]);
        for ((value, &theirs), support) in row.iter_mut().zip(responsibility).zip(&support) {
            // The constant keeps what fades from becoming a slow subnormal number.
            *value = damped(*value, lesser(-1e-20, support - greater(0.0, theirs)));
        }
        row[item] = own;
    }
}

/// Agreement between clusters and labels, counted over pairs of items. Each is 1 for a perfect match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    pub jaccard: f64,
    pub fowlkes_mallows: f64,
    pub rand: f64,
}

impl Scores {
    /// From each item's cluster and label; `None` with fewer than two items.
    pub fn of<Label: Hash + Eq>(items: &[(usize, Label)]) -> Option<Self> {
        fn pairs<Key: Hash + Eq>(keys: impl Iterator<Item = Key>) -> f64 {
            let mut sizes = HashMap::new();
            keys.for_each(|key| *sizes.entry(key).or_insert(0.0) += 1.0);
            sizes.values().map(|size| size * (size - 1.0) / 2.0).sum()
        }
        let (all, both) = (pairs(items.iter().map(drop)), pairs(items.iter()));
        let (clustered, labelled) = (pairs(items.iter().map(|item| item.0)), pairs(items.iter().map(|item| &item.1)));
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { f64::from(clustered == labelled) };
        (all > 0.0).then(|| Self {
            jaccard: share(both, clustered + labelled - both),
            fowlkes_mallows: share(both, (clustered * labelled).sqrt()),
            rand: (all - clustered - labelled + 2.0 * both) / all,
        })
    }
}
