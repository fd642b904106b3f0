use std::{path::PathBuf, time::Instant};

use anyhow::Context;
use handwave_recognize::{Device, train::train};
use serde_json::json;

use crate::{
    data,
    destination::{Content, Destination},
    output::{Output, training_progress},
    recipes::{self, Settings},
};

/// Train a model on labelled clips
///
/// Clips labelled `_background` show what is no gesture: the model learns to ignore their like.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  handwave train handwave-clips.zip --out mine.safetensors")]
pub struct Train {
    #[arg(value_name = "DATASET", required = true, help = data::HELP)]
    datasets: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The method [default: teach up to five examples of each label; above that ensemble, or mel-cnn for taps]
    #[arg(long, value_parser = recipes::names())]
    recipe: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// The same clips and seed give the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// What the model's card should say it was trained and tested on
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    about: String,
}

impl Train {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let started = Instant::now();
        let destination = Destination::new(&self.out, Content::Model, &self.datasets)?;
        let examples = data::examples(&self.datasets, recipes::kind_of(&self.recipe), output)?;
        let examples: Vec<_> = examples.iter().collect();
        let recipe = self.settings.recipe(self.recipe.as_deref(), &examples)?;
        let trained = pollster::block_on(train(
            &recipe,
            &examples,
            self.seed,
            &Device::flex(),
            &mut training_progress("Training"),
        ));
        let mut model = trained.with_context(|| self.datasets[0].display().to_string())?;
        for [a, b] in &model.header().card.too_alike {
            output.note(format_args!("{a:?} and {b:?} are too alike to tell apart reliably"));
        }
        model.describe(self.about);
        destination.write(&model.to_bytes())?;

        let (header, secs, out) = (model.header(), started.elapsed().as_secs_f32(), self.out.display().to_string());
        output.result(
            json!({ "model": out, "recipe": recipe.name, "labels": header.labels, "clips": header.card.clips, "seconds": secs }),
            format_args!("{out}: {} on {} clips of {}, in {secs:.0} s", recipe.name, header.card.clips, header.labels.join(", ")),
        );
        Ok(())
    }
}
