//! Training a recipe on labelled clips, and adapting a model to a few more.

mod augment;
mod examples;
mod learner;
mod networks;
mod timing;

use std::collections::{BTreeMap, BTreeSet};

use burn::tensor::Device;
pub use examples::{all_pairs, distances};
use handwave_recipe::{
    BACKGROUND, Card, Classifier, Front, Header, Optimiser, Progress, Recipe, RecipeError, Training,
};
use handwave_signal::{Kind, SignalError, clip::Clip};

use self::networks::Lesson;
use crate::{Model, PredictError};

const MIN_CONFIDENCE: f32 = 0.5;

/// A labelled clip.
#[derive(Clone, Debug)]
pub struct Example {
    pub clip: Clip,
    pub label: String,
    /// Who made it; empty if that is not known.
    pub person: String,
    /// The visit in which it was made; empty if that is not known.
    pub sitting: String,
    /// What a report calls it, and the recording that it is cut from.
    pub name: String,
    pub recording: String,
}

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error("there are no labelled clips")]
    NoClips,
    #[error("every clip is labelled {0:?}; training needs at least two labels")]
    OneLabel(String),
    #[error("the clips have {0} labels, and a model can have {most} labels", most = Header::MAX_LABELS)]
    ManyLabels(usize),
    #[error("the recipe {recipe} is for {wanted} signals, and these clips are {found}")]
    WrongKind { recipe: String, wanted: Kind, found: Kind },
    #[error("the model has no label {0:?}")]
    UnknownLabel(String),
    #[error("there is no clip of {0:?}; calibration needs every label of the model")]
    MissingLabel(String),
    #[error("the recipe {0} has no distance between clips; dsw, dtw and teach do")]
    NoDistance(String),
    #[error("the recipe's layers are too large")]
    TooLarge,
    #[error("{0}")]
    Split(String),
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    #[error(transparent)]
    Signal(#[from] SignalError),
    #[error(transparent)]
    Predict(#[from] PredictError),
    #[error("training failed: {0}")]
    Device(String),
}

/// The recipe of this name, or else the default for these examples' signal and number.
pub fn recipe_for(name: Option<&str>, examples: &[&Example]) -> Result<Recipe, TrainError> {
    let kind = examples.first().ok_or(TrainError::NoClips)?.clip.kind();
    let mut counts = BTreeMap::new();
    examples
        .iter()
        .filter(|example| example.label != BACKGROUND)
        .for_each(|example| *counts.entry(&example.label).or_insert(0) += 1);
    let per_label = counts.values().sum::<usize>().div_ceil(counts.len().max(1));
    Ok(Recipe::named(name.unwrap_or(Recipe::default_for(kind, per_label)), kind)?)
}

/// Trains a model. The same examples and seed give the same model, however many cores share the work.
pub async fn train(
    recipe: &Recipe,
    examples: &[&Example],
    seed: u64,
    device: &Device,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Model, TrainError> {
    let mut labels: BTreeSet<&str> = examples.iter().map(|example| example.label.as_str()).collect();
    if let Some(&only) = labels.first().filter(|_| labels.len() == 1) {
        return Err(TrainError::OneLabel(only.into()));
    }
    let background = labels.remove(BACKGROUND);
    if labels.len() > Header::MAX_LABELS {
        return Err(TrainError::ManyLabels(labels.len()));
    }
    let header = Header {
        labels: labels.into_iter().map(String::from).collect(),
        background,
        ..resolve(recipe, examples, seed)?
    };
    match &header.recipe.classifier {
        Classifier::Networks { members, training } => {
            header.check()?;
            let weights = Lesson { header: &header, members, training, from: None, seed }
                .run(examples, device, on_progress)
                .await?;
            Ok(Model { header, weights, templates: Vec::new() })
        }
        _ => examples::add(Model { header, weights: Vec::new(), templates: Vec::new() }, examples, on_progress),
    }
}

/// Adapts a model to a new person, desk or device, from a few takes of each of its labels.
///
/// Networks are tuned briefly and gently; a model that holds examples takes these in too.
pub async fn calibrate(
    model: &Model,
    examples: &[&Example],
    seed: u64,
    device: &Device,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Model, TrainError> {
    let header = &model.header;
    check_fit(header, examples)?;
    if let Some(label) = header.labels.iter().find(|&label| examples.iter().all(|example| example.label != *label)) {
        return Err(TrainError::MissingLabel(label.clone()));
    }
    let mut model = match &header.recipe.classifier {
        Classifier::Networks { members, training } => {
            let (optimiser, annealed) = (Optimiser::AdamW, true);
            let training = Training {
                epochs: 5,
                min_steps: 100,
                batch: 16,
                learning_rate: 4e-4,
                weight_decay: 0.0,
                optimiser,
                annealed,
                ..*training
            };
            let lesson = Lesson { header, members, training: &training, from: Some(&model.weights), seed };
            Model { weights: lesson.run(examples, device, on_progress).await?, ..model.clone() }
        }
        _ => examples::add(model.clone(), examples, on_progress)?,
    };
    model.describe(format!("Calibrated on {} clips. Before that: {}", examples.len(), header.card.about));
    Ok(model)
}

/// Gives a model that holds examples some more, of any of its labels or of the background.
pub fn extend(mut model: Model, examples: &[&Example]) -> Result<Model, TrainError> {
    if model.templates.is_empty() {
        return Err(TrainError::NoDistance(model.header.recipe.name));
    }
    model.header.background |= examples.iter().any(|example| example.label == BACKGROUND);
    check_fit(&model.header, examples)?;
    model.header.card.clips += examples.len();
    examples::add(model, examples, &mut |_| {})
}

/// Refuses examples that a model cannot be right about.
pub(crate) fn check_fit(header: &Header, examples: &[&Example]) -> Result<(), TrainError> {
    check_kind(&header.recipe, examples)?;
    match examples.iter().find(|example| {
        class_of(header, &example.label) >= header.outputs()
            || (example.label != BACKGROUND && !header.labels.contains(&example.label))
    }) {
        Some(example) => Err(TrainError::UnknownLabel(example.label.clone())),
        None => Ok(()),
    }
}

fn check_kind(recipe: &Recipe, examples: &[&Example]) -> Result<(), TrainError> {
    match examples.iter().find(|example| example.clip.kind() != recipe.kind()) {
        Some(example) => Err(TrainError::WrongKind {
            recipe: recipe.name.clone(),
            wanted: recipe.kind(),
            found: example.clip.kind(),
        }),
        None if examples.is_empty() => Err(TrainError::NoClips),
        None => Ok(()),
    }
}

/// The background comes after the labels.
fn class_of(header: &Header, label: &str) -> usize {
    header.labels.iter().position(|known| known == label).unwrap_or(header.labels.len())
}

/// A header without labels, in which what the recipe leaves open is learnt from the examples.
fn resolve(recipe: &Recipe, examples: &[&Example], seed: u64) -> Result<Header, TrainError> {
    recipe.check()?;
    check_kind(recipe, examples)?;
    let people: BTreeSet<&str> =
        examples.iter().map(|example| example.person.as_str()).filter(|person| !person.is_empty()).collect();
    let mut recipe = recipe.clone();
    let (timing, span_secs) = timing::learn(recipe.kind(), examples)?;
    if let Front::Bands(bands) = &mut recipe.front
        && bands.span_secs == 0.0
    {
        bands.span_secs = span_secs;
    }
    let card = Card { clips: examples.len(), people: people.len(), seed, ..Card::default() };
    Ok(Header {
        recipe,
        labels: Vec::new(),
        background: false,
        templates: Vec::new(),
        reach: 0.0,
        timing,
        min_confidence: MIN_CONFIDENCE,
        card,
    })
}
