//! Models that hold their examples instead of learning from them.

use half::f16;
use handwave_recipe::{Classifier, Progress, Recipe};
use handwave_signal::{Kind, SignalError, quantile};
use rayon::prelude::*;

use super::{Example, TrainError, class_of, resolve};
use crate::{Model, features, templates::Matcher};

/// This many examples of each class are enough to learn how far apart examples lie.
const MEASURED_EACH: usize = 10;
/// A motion is likelier no gesture once it is this many times further from every example than they are from their own kind.
const REACH: f32 = 1.5;
/// A card names this many pairs of labels that are too alike: all that ten labels have.
const MOST_NAMED: usize = 45;

/// Each example's input, as a file will hold it.
fn templates(recipe: &Recipe, examples: &[&Example]) -> Result<Vec<Vec<f32>>, SignalError> {
    let rounded = |example: &&Example| {
        Ok(features::inputs(&example.clip, recipe)?[0].iter().map(|&value| f16::from_f32(value).to_f32()).collect())
    };
    examples.par_iter().map(rounded).collect()
}

/// Takes the examples in.
pub(super) fn add(
    mut model: Model,
    examples: &[&Example],
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Model, TrainError> {
    for (chunk, some) in examples.chunks(64).enumerate() {
        model.templates.extend(templates(&model.header.recipe, some)?);
        on_progress(Progress { done: (chunk * 64 + some.len()) as f32 / examples.len() as f32, losses: Vec::new() });
    }
    let classes: Vec<usize> = examples.iter().map(|example| class_of(&model.header, &example.label)).collect();
    model.header.templates.extend(classes);
    measure(&mut model);
    model.header.check()?;
    Ok(model)
}

/// Learns from the distances between the examples what is too far to be a gesture, and which labels are too alike.
fn measure(model: &mut Model) {
    let header = &model.header;
    // Handwriting is never found in a stream, so it needs no reach, and its labels can be very many.
    if header.kind() == Kind::Handwriting {
        return model.header.reach = 1e6;
    }
    let latest = |class: usize| {
        (0..header.templates.len()).rev().filter(move |&index| header.templates[index] == class).take(MEASURED_EACH)
    };
    let chosen: Vec<usize> = (0..header.labels.len()).flat_map(latest).collect();
    let templates: Vec<Vec<f32>> = chosen.iter().map(|&index| model.templates[index].clone()).collect();
    let (count, distances) = (chosen.len(), between(&header.recipe, &templates));
    let class = |item: usize| header.templates[chosen[item]];
    let nearest = |item: usize| {
        let mut least = vec![None::<f32>; header.labels.len()];
        for (other, &distance) in
            distances[item * count..][..count].iter().enumerate().filter(|(other, _)| *other != item)
        {
            least[class(other)] = Some(least[class(other)].map_or(distance, |least| least.min(distance)));
        }
        least
    };
    let by_class: Vec<Vec<Option<f32>>> = (0..count).map(nearest).collect();

    let mut own: Vec<f32> = (0..count).filter_map(|item| by_class[item][class(item)]).collect();
    let foreign = |item: usize| {
        by_class[item]
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != class(item))
            .filter_map(|(_, distance)| *distance)
            .reduce(f32::min)
    };
    let mut others: Vec<f32> = (0..count).filter_map(foreign).collect();
    // Takes in a row are more alike than later ones will be, so a few of them only half outweigh what is usual.
    let usual = if let Classifier::Teach(teach) = &header.recipe.classifier {
        teach.spread
    } else {
        quantile(&mut others, 0.5)
    };
    let trust = own.len() as f32 / (own.len() as f32 + 12.0);
    let spread = usual + trust * (quantile(&mut own, 0.7) - usual);
    let reach = REACH * spread;

    // Two labels are too alike if a third of their examples are about as near to the other as to their own.
    let confused = |item: usize, other: usize| {
        let own = by_class[item][class(item)].unwrap_or(0.5 * spread);
        by_class[item][other].is_some_and(|distance| distance < 1.05 * own)
    };
    let members: Vec<Vec<usize>> =
        (0..header.labels.len()).map(|own| (0..count).filter(|&item| class(item) == own).collect()).collect();
    let are_alike = |&[a, b]: &[usize; 2]| {
        let theirs = members[a].iter().chain(&members[b]);
        3 * theirs.filter(|&&item| confused(item, a + b - class(item))).count() >= members[a].len() + members[b].len()
    };
    let pairs = (0..header.labels.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let too_alike =
        pairs.filter(are_alike).take(MOST_NAMED).map(|pair| pair.map(|class| header.labels[class].clone())).collect();
    (model.header.reach, model.header.card.too_alike) = (reach, too_alike);
}

fn between(recipe: &Recipe, inputs: &[Vec<f32>]) -> Vec<f32> {
    let matcher = Matcher::new(recipe, inputs).expect("only recipes that hold examples come here");
    all_pairs(&matcher.templates, |a, b| matcher.distance(a, b))
}

/// A symmetric distance between every two items, row by row, on all cores.
pub fn all_pairs<T: Sync>(items: &[T], distance: impl Fn(&T, &T) -> f32 + Sync) -> Vec<f32> {
    let count = items.len();
    let row = |a: usize| (0..a).map(|b| distance(&items[a], &items[b])).collect();
    let lower: Vec<Vec<f32>> = (0..count).into_par_iter().with_max_len(1).map(row).collect();
    (0..count * count)
        .map(|at| (at / count, at % count))
        .map(|(a, b)| if a == b { 0.0 } else { lower[a.max(b)][a.min(b)] })
        .collect()
}

/// The recipe's distance between every two clips, row by row. Labels play no part.
pub fn distances(recipe: &Recipe, examples: &[&Example]) -> Result<Vec<f32>, TrainError> {
    if let Classifier::Networks { .. } = recipe.classifier {
        return Err(TrainError::NoDistance(recipe.name.clone()));
    }
    let recipe = resolve(recipe, examples, 0)?.recipe;
    Ok(between(&recipe, &templates(&recipe, examples)?))
}
