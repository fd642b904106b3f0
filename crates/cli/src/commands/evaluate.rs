use std::path::PathBuf;

use anyhow::Context;
use clap::{ValueEnum, builder::PossibleValuesParser, value_parser};
use handwave_recipe::{EXPERIMENTS, Recipe};
use handwave_recognize::{
    Device,
    evaluate::{Candidate, Evaluation, Split},
    train::Example,
};

use handwave_signal::Kind;

use super::verify::Enrolling;
use crate::{
    data, models,
    output::{Output, training_progress},
    recipes::{self, Settings},
    reports::ReportFiles,
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum By {
    /// Test on people who were left out of training
    Person,
    /// Test on clips drawn at random, which flatters every method
    Random,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Task {
    /// Give each clip its label
    #[value(alias = "words")]
    Classify,
    /// Handwriting: accept an account's writer, and refuse others
    Verify,
    /// Handwriting: find the account
    Identify,
}

/// Train and test recipes on different clips, and report how they do
#[derive(clap::Args)]
#[command(after_help = "Examples:
  handwave evaluate clips --recipe ensemble --recipe ensemble-paper --report report.html
  handwave evaluate clips --recipe teach --shots 1,3
  handwave evaluate clips --recipe dsw --shots 1,5,10 --people 1,4 --draws 200
  handwave evaluate clips --experiment windows
  handwave evaluate signatures --task verify --recipe handwriting --recipe handwriting-paper")]
pub struct Evaluate {
    #[arg(value_name = "DATASET", required = true, help = data::HELP)]
    datasets: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "classify")]
    task: Task,
    #[command(flatten)]
    protocol: Enrolling,
    /// A method to test; repeat it to compare several [default: as for `train`]
    #[arg(long = "recipe", value_name = "RECIPE", value_parser = recipes::names())]
    recipes: Vec<String>,
    /// Test this finished model on all the clips instead; it may be repeated
    #[arg(long = "model", value_name = "MODEL", conflicts_with_all = ["recipes", "shots", "sweeps", "experiment", "settings"])]
    models: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "person")]
    split: By,
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = value_parser!(u16).range(2..))]
    folds: u16,
    /// Run only the first so many folds
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    max_folds: Option<u16>,
    /// Train on only this many clips of each label: each person's own, tested on the rest of theirs. Takes a list
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = value_parser!(u16).range(1..))]
    shots: Vec<u16>,
    /// With --shots: take them from this many people, and test on everyone else. Takes a list
    #[arg(long, value_name = "N", value_delimiter = ',', requires = "shots", value_parser = value_parser!(u16).range(1..))]
    people: Vec<u16>,
    /// With --shots: how often they are drawn anew
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    draws: u16,
    /// Choose a setting among these values on validation clips, as in k=1,3,5; several make a grid
    #[arg(long = "sweep", value_name = "SETTING=VALUES", value_parser = recipes::assignment)]
    sweeps: Vec<(String, String)>,
    /// One of the papers' sweeps, on its own recipe unless another is named
    #[arg(long, value_parser = PossibleValuesParser::new(EXPERIMENTS.map(|experiment| experiment.name)))]
    experiment: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Decides the split and the training
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    files: ReportFiles,
}

impl Evaluate {
    pub fn run(mut self, output: &Output) -> anyhow::Result<()> {
        self.files.check(&[&self.datasets[..], &self.models].concat())?;
        if self.task != Task::Classify {
            let is_plain =
                self.models.is_empty() && self.shots.is_empty() && self.sweeps.is_empty() && self.experiment.is_none();
            anyhow::ensure!(
                is_plain,
                "--model, --shots, --sweep and --experiment go with --task classify; --enrolments sets how many enrol"
            );
            let examples = data::examples(&self.datasets, Some(Kind::Handwriting), output)?;
            let title = self.datasets[0].display().to_string();
            let report = self
                .protocol
                .run(&examples, &self.recipes, self.task == Task::Identify, self.seed, output)
                .context(title.clone())?;
            return self.files.write(|| report.html(&title), || report.files());
        }
        if let Some(experiment) =
            EXPERIMENTS.iter().find(|experiment| Some(experiment.name) == self.experiment.as_deref())
        {
            self.sweeps.extend(experiment.sweeps.iter().map(|&(path, values)| (path.into(), values.into())));
            self.recipes.extend(self.recipes.is_empty().then(|| experiment.recipe.into()));
        }
        let models = self
            .models
            .iter()
            .map(|path| Ok((path.display().to_string(), models::load(path)?)))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let kind = models.first().map(|(_, model)| model.header().kind()).or(recipes::kind_of(&self.recipes));
        let examples = data::examples(&self.datasets, kind, output)?;
        let (examples, title): (Vec<_>, _) = (examples.iter().collect(), self.datasets[0].display().to_string());

        let report = {
            let on_progress = &mut training_progress("Evaluating");
            let evaluation = Evaluation { examples: &examples, seed: self.seed, device: &Device::flex(), on_progress };
            match models.is_empty() {
                true => pollster::block_on(evaluation.recipes(&self.candidates(&examples)?, &self.splits())),
                false => evaluation.models(models, Vec::new()),
            }
        };
        self.files.deliver(&report.context(title.clone())?, &title, &examples, output)
    }

    fn candidates(&self, examples: &[&Example]) -> anyhow::Result<Vec<Candidate>> {
        let sweeps: Vec<_> = self
            .sweeps
            .iter()
            .map(|(path, values)| (path.clone(), values.split(',').map(String::from).collect()))
            .collect();
        let few = self.shots.iter().max().map(|&shots| Recipe::default_for(examples[0].clip.kind(), shots.into()));
        let names: Vec<_> = if self.recipes.is_empty() {
            vec![few]
        } else {
            self.recipes.iter().map(|name| Some(name.as_str())).collect()
        };
        names.into_iter().map(|name| Ok(Candidate::sweep(self.settings.recipe(name, examples)?, &sweeps)?)).collect()
    }

    fn splits(&self) -> Vec<Split> {
        let (folds, most, draws) =
            (self.folds.into(), self.max_folds.map_or(usize::MAX, usize::from), self.draws.into());
        let shots = self.shots.iter().map(|&shots| usize::from(shots));
        match (&self.shots[..], &self.people[..]) {
            ([], _) if self.split == By::Person => vec![Split::Person { folds, most }],
            ([], _) => vec![Split::Random { folds, most }],
            (_, []) => shots.map(|shots| Split::Own { shots, draws }).collect(),
            (_, people) => shots
                .flat_map(|shots| {
                    people.iter().map(move |&people| Split::Others { shots, people: people.into(), draws })
                })
                .collect(),
        }
    }
}
