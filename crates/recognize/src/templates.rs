//! Judging a clip by its distances to the examples that a model holds.

use handwave_recipe::{Analysis, Bands, Classifier, Front, Header, Prediction, Recipe, Teach, View, Warp};
use handwave_signal::{Kind, SignalError, clip::Clip};
use handwave_warp::{Dtw, Scaled, dsw, euclidean, stiff};

use crate::features;

/// A class that is this much further away, as a share of the distance, is e times less likely.
const SHARPNESS: f32 = 0.1;
/// The same for the step from a gesture to none, at the model's reach.
const REACH_SHARPNESS: f32 = 0.08;
/// How much nearer examples outweigh further ones of their class in `teach`.
const SOFTNESS: f32 = 0.25;

/// A motion with less than this share of its nearest example's speed is the hand going back, however alike its shape.
const SLOWEST: f32 = 0.5;

/// Whether a template of this length can belong to the recipe.
pub(crate) fn fits(recipe: &Recipe, len: usize) -> bool {
    match (&recipe.classifier, width(recipe)) {
        (_, width) if recipe.kind() == Kind::Handwriting => len == width * recipe.front.shape(View::Magnitude)[0],
        (Classifier::Teach(_), width) => len == width * recipe.front.shape(View::Magnitude)[0],
        (_, width) => len > 0 && len.is_multiple_of(width),
    }
}

/// The values in one frame of a template.
pub(crate) fn width(recipe: &Recipe) -> usize {
    match &recipe.front {
        Front::Bands(Bands { analysis: Analysis::Sonar(sonar), .. }) => sonar.bands,
        front @ (Front::Outline(_) | Front::Axes { .. }) => front.shape(View::Magnitude)[2],
        front => front.shape(View::Magnitude)[1],
    }
}

/// What the default recipe for a few examples compares clips of one kind by, for those who compare many.
pub struct Likeness {
    recipe: Recipe,
    /// The values in one frame of an outline.
    pub width: usize,
    pub stiffness: f32,
}

impl Likeness {
    pub fn new(kind: Kind) -> Self {
        let mut recipe = Recipe::named(Recipe::default_for(kind, 1), kind).expect("every kind has a default");
        if let Front::Outline(settings) = &mut recipe.front {
            settings.frames = 48;
        }
        let stiffness =
            if let Classifier::Teach(Teach { stiffness, .. }) = recipe.classifier { stiffness } else { 0.1 };
        Self { width: width(&recipe), stiffness, recipe }
    }

    pub fn outline(&self, clip: &Clip) -> Result<Vec<f32>, SignalError> {
        Ok(features::inputs(clip, &self.recipe)?.swap_remove(0))
    }
}

/// An input, in the form that its distance takes.
pub(crate) enum Prepared {
    Plain(Vec<f32>),
    Scaled(Scaled),
}

pub(crate) struct Matcher {
    recipe: Recipe,
    pub templates: Vec<Prepared>,
}

impl Matcher {
    /// `None` for a recipe that holds no examples.
    pub fn new(recipe: &Recipe, templates: &[Vec<f32>]) -> Option<Self> {
        if let Classifier::Networks { .. } = recipe.classifier {
            return None;
        }
        let mut matcher = Self { recipe: recipe.clone(), templates: Vec::new() };
        matcher.templates = templates.iter().map(|template| matcher.prepare(template)).collect();
        Some(matcher)
    }

    fn prepare(&self, input: &[f32]) -> Prepared {
        match &self.recipe.classifier {
            Classifier::Nearest { warp: Warp::Dsw { scales, .. }, .. } => {
                Prepared::Scaled(Scaled::new(input, width(&self.recipe), scales))
            }
            _ => Prepared::Plain(input.into()),
        }
    }

    pub fn distance(&self, a: &Prepared, b: &Prepared) -> f32 {
        match (a, b, &self.recipe.classifier) {
            (
                Prepared::Scaled(a),
                Prepared::Scaled(b),
                Classifier::Nearest { warp: Warp::Dsw { debt_limit, .. }, .. },
            ) => dsw(a, b, *debt_limit),
            (Prepared::Plain(a), Prepared::Plain(b), Classifier::Teach(teach)) => {
                stiff(a, b, width(&self.recipe), teach.stiffness)
            }
            (
                Prepared::Plain(a),
                Prepared::Plain(b),
                &Classifier::Nearest { warp: Warp::Banded { band, penalty }, .. },
            ) => Dtw { band: Some(band), penalty, squared: false, averaged: true }.distance(a, b, width(&self.recipe)),
            (Prepared::Plain(a), Prepared::Plain(b), _) => euclidean(a, b, width(&self.recipe)),
            _ => unreachable!("one matcher prepares all its inputs alike"),
        }
    }

    /// The root mean square speed in a `teach` input for sonar.
    fn speed_mps(&self, input: &Prepared) -> Option<f32> {
        let (Front::Bands(Bands { analysis: Analysis::Sonar(sonar), .. }), Prepared::Plain(values)) =
            (&self.recipe.front, input)
        else {
            return None;
        };
        let edges = sonar.edges_mps();
        let moved: f32 =
            values.iter().zip(edges[1..=sonar.bands].iter().cycle()).map(|(value, mps)| (value * mps).powi(2)).sum();
        Some((moved / values.iter().map(|value| value * value).sum::<f32>().max(1e-12)).sqrt())
    }

    pub fn judge(&self, header: &Header, input: &[f32]) -> Prediction {
        let query = self.prepare(input);
        let distances = self.templates.iter().map(|template| self.distance(&query, template).max(1e-6));
        let mut nearest: Vec<(f32, usize)> = distances.zip(header.templates.iter().copied()).collect();
        let closest = (0..nearest.len()).min_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0)).unwrap_or(0);
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));

        // Distances count by their ratios, so that one scale suits every recipe.
        let logit = |class: usize| {
            let own =
                || nearest.iter().filter(move |(_, own)| *own == class).map(|(distance, _)| distance / nearest[0].0);
            let least = own().next().unwrap_or(1e6);
            match self.recipe.classifier {
                Classifier::Nearest { k, .. } if k > 1 => {
                    let votes = nearest.iter().take(k).filter(|(_, own)| *own == class).count();
                    // The nearest example only breaks ties.
                    (votes as f32 + 0.1 / least).ln()
                }
                Classifier::Teach(_) => {
                    let support: f32 = own().map(|ratio| (least / ratio).powf(1.0 / SOFTNESS)).sum();
                    (SOFTNESS * (support.max(1.0) / own().count().max(1) as f32).ln() - least.ln()) / SHARPNESS
                }
                _ => -least.ln() / SHARPNESS,
            }
        };
        let mut prediction = Prediction::from_logits(header, &[(0..header.outputs()).map(logit).collect()]);
        prediction.gesture /= 1.0 + (nearest[0].0 / header.reach.max(1e-6)).powf(1.0 / REACH_SHARPNESS);
        if let Some((own, theirs)) = self.speed_mps(&query).zip(self.speed_mps(&self.templates[closest])) {
            prediction.gesture /= 1.0 + (SLOWEST * theirs / own.max(1e-3)).powf(1.0 / REACH_SHARPNESS);
        }
        prediction
    }
}
