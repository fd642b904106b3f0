//! Training and testing on different clips, into a report.

mod split;

use burn::tensor::Device;
use handwave_recipe::{BACKGROUND, Prediction, Progress, Recipe, RecipeError};
use handwave_report::{ClipFacts, Outcome, Report, Run, Trial};
use handwave_signal::Random;
use rand::SeedableRng;
use rayon::prelude::*;
pub use split::{Fold, Split};

use crate::{
    Model,
    train::{Example, TrainError, calibrate, check_fit, train},
};

/// A recipe, or several variants of one, of which the best on validation clips is tested.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// Each with the settings that set it apart.
    pub variants: Vec<(String, Recipe)>,
}

impl Candidate {
    /// Every combination of these settings, each given with its values.
    pub fn sweep(recipe: Recipe, sweeps: &[(String, Vec<String>)]) -> Result<Self, RecipeError> {
        let mut variants = vec![(String::new(), recipe)];
        for (path, values) in sweeps {
            let vary = |((name, recipe), value): (&(String, Recipe), &String)| {
                let mut recipe = recipe.clone();
                recipe.set(path, value)?;
                let setting = path.rsplit('.').next().unwrap_or(path);
                Ok((format!("{name} {setting}={value}").trim().to_owned(), recipe))
            };
            let pairs = variants.iter().flat_map(|variant| values.iter().map(move |value| (variant, value)));
            variants = pairs.map(vary).collect::<Result<_, RecipeError>>()?;
        }
        Ok(Self { variants })
    }
}

/// What every run of one evaluation shares.
pub struct Evaluation<'a> {
    pub examples: &'a [&'a Example],
    pub seed: u64,
    pub device: &'a Device,
    pub on_progress: &'a mut dyn FnMut(Progress),
}

impl Evaluation<'_> {
    fn pick(&self, indices: &[usize]) -> Vec<&Example> {
        indices.iter().map(|&index| self.examples[index]).collect()
    }

    fn report(&self, runs: Vec<Run>, warnings: Vec<String>) -> Report {
        let facts = |example: &&Example| ClipFacts {
            name: example.name.clone(),
            label: example.label.clone(),
            person: example.person.clone(),
            secs: example.clip.secs(),
        };
        Report::new(self.examples.iter().map(facts).collect(), runs, self.seed, warnings)
    }

    /// The model's answers for these clips. A fold's model may lack a label of the run, which then gets 0.
    fn test(&self, model: Model, fold: usize, clips: &[usize], labels: &[String]) -> Result<Vec<Outcome>, TrainError> {
        let places: Vec<Option<usize>> =
            labels.iter().map(|label| model.header.labels.iter().position(|own| own == label)).collect();
        let arranged = |probabilities: &Vec<f32>| {
            places.iter().map(|place| place.map_or(0.0, |place| probabilities[place])).collect()
        };
        let (runner, examples) = (model.on(&Device::flex()), self.examples);
        let outcome = |&clip: &usize| {
            let Prediction { members, vote, .. } = runner.predict(&examples[clip].clip)?;
            Ok(Outcome { clip, fold, probabilities: arranged(&vote), members: members.iter().map(arranged).collect() })
        };
        clips.par_iter().filter(|&&clip| examples[clip].label != BACKGROUND).map(outcome).collect()
    }

    fn labels(&self) -> Vec<String> {
        let labels = self.examples.iter().map(|example| &example.label).filter(|label| *label != BACKGROUND);
        labels.collect::<std::collections::BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// Tests each candidate on each split. No test clip has a say in training or in choosing a variant.
    pub async fn recipes(mut self, candidates: &[Candidate], splits: &[Split]) -> Result<Report, TrainError> {
        let (labels, mut runs, mut warnings) = (self.labels(), Vec::new(), Vec::new());
        let planned = splits
            .iter()
            .map(|split| split.plan(self.examples, &mut Random::seed_from_u64(self.seed)))
            .collect::<Result<Vec<_>, _>>()?;
        let trainings =
            |candidate: &Candidate| if candidate.variants.len() > 1 { candidate.variants.len() + 1 } else { 1 };
        let total = planned.iter().map(|plan| plan.folds.len()).sum::<usize>()
            * candidates.iter().map(trainings).sum::<usize>();
        let mut finished = 0;
        for (plan, candidate) in
            planned.iter().flat_map(|plan| candidates.iter().map(move |candidate| (plan, candidate)))
        {
            let first = &candidate.variants[0].1;
            let mut run = Run::new(first.name.clone(), plan.about.clone(), labels.clone(), first.voters());
            for (number, fold) in plan.folds.iter().enumerate() {
                let (mut chosen, mut best) = (first, -1.0);
                if candidate.variants.len() > 1 {
                    let inner = fold.validation(self.examples, &mut Random::seed_from_u64(self.seed))?;
                    for (settings, recipe) in &candidate.variants {
                        let model = self.train(recipe, &inner.train, &mut finished, total).await?;
                        let outcomes = self.test(model, number, &inner.test, &labels)?;
                        let right = outcomes
                            .iter()
                            .filter(|outcome| labels[outcome.answer()] == self.examples[outcome.clip].label)
                            .count();
                        let accuracy = right as f32 / outcomes.len().max(1) as f32;
                        run.trials.push(Trial { fold: number, settings: settings.clone(), accuracy });
                        if accuracy > best {
                            (chosen, best) = (recipe, accuracy);
                        }
                    }
                }
                let model = self.train(chosen, &fold.train, &mut finished, total).await?;
                run.outcomes.extend(self.test(model, number, &fold.test, &labels)?);
            }
            runs.push(run);
        }
        planned.into_iter().for_each(|plan| warnings.extend(plan.warnings));
        Ok(self.report(runs, warnings))
    }

    async fn train(
        &mut self,
        recipe: &Recipe,
        clips: &[usize],
        finished: &mut usize,
        total: usize,
    ) -> Result<Model, TrainError> {
        let examples: Vec<&Example> = clips.iter().map(|&index| self.examples[index]).collect();
        let before = std::mem::replace(finished, *finished + 1) as f32;
        let mut on_progress = |progress: Progress| {
            (self.on_progress)(Progress { done: (before + progress.done) / total as f32, ..progress })
        };
        train(recipe, &examples, self.seed, self.device, &mut on_progress).await
    }

    /// Tests finished models, each under its name, on all the clips.
    pub fn models(self, models: Vec<(String, Model)>, warnings: Vec<String>) -> Result<Report, TrainError> {
        let all: Vec<usize> = (0..self.examples.len()).collect();
        let run = |(name, model): (String, Model)| {
            let known: Vec<&Example> =
                self.pick(&all).into_iter().filter(|example| example.label != BACKGROUND).collect();
            check_fit(&model.header, &known).map_err(|error| TrainError::Split(format!("{name}: {error}")))?;
            let mut run = Run::new(
                name,
                "all these clips, which only counts if the model did not learn from them".into(),
                model.header.labels.clone(),
                model.header.recipe.voters(),
            );
            run.outcomes = self.test(model, 0, &all, &run.labels)?;
            Ok(run)
        };
        let runs = models.into_iter().map(run).collect::<Result<_, TrainError>>()?;
        Ok(self.report(runs, warnings))
    }

    /// Calibrates a model on all the takes, and tests it before and after.
    ///
    /// For the figure after, each half of the takes is answered by a model calibrated on the other
    /// half; with a single take of some label, there is none.
    pub async fn calibration(self, model: &Model) -> Result<(Model, Report), TrainError> {
        let (header, all) = (&model.header, (0..self.examples.len()).collect::<Vec<_>>());
        check_fit(header, self.examples)?;
        let run = |name: &str, about: &str| {
            Run::new(name.into(), about.into(), header.labels.clone(), header.recipe.voters())
        };
        let mut runs = vec![Run {
            outcomes: self.test(model.clone(), 0, &all, &header.labels)?,
            ..run("before", "the model as it was, on all the takes")
        }];
        let enough = header
            .labels
            .iter()
            .all(|label| self.examples.iter().filter(|example| example.label == *label).count() >= 2);
        let halves = if enough {
            split::stratified(self.examples, &all, 2, &mut Random::seed_from_u64(self.seed))
        } else {
            Vec::new()
        };

        let (total, mut tuned) = (halves.len() as f32 + 1.0, Vec::new());
        for (number, clips) in halves.iter().map(|half| &half.train).chain([&all]).enumerate() {
            let examples: Vec<&Example> = clips.iter().map(|&index| self.examples[index]).collect();
            let mut on_progress = |progress: Progress| {
                (self.on_progress)(Progress { done: (number as f32 + progress.done) / total, ..progress })
            };
            tuned.push(calibrate(model, &examples, self.seed, self.device, &mut on_progress).await?);
        }
        let calibrated = tuned.pop().expect("the last is on all the takes");
        let mut after = run("after", "each half of the takes, after calibrating on the other half");
        for (number, (half, model)) in halves.iter().zip(tuned).enumerate() {
            after.outcomes.extend(self.test(model, number, &half.test, &header.labels)?);
        }
        runs.extend(enough.then_some(after));
        let warnings = (!enough)
            .then(|| "The accuracy after calibration cannot be measured without two takes of every label.".into());
        Ok((calibrated, self.report(runs, warnings.into_iter().collect())))
    }
}
