use std::{path::PathBuf, time::Instant};

use anyhow::Context;
use clap::builder::PossibleValuesParser;
use handwave_recipe::Recipe;
use handwave_recognize::{Device, train::train};
use serde_json::json;

use crate::{
    data,
    output::{Destination, Output, progress},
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
    /// The method [default: ensemble for sonar, mel-cnn for taps and scratches]
    #[arg(long, value_parser = PossibleValuesParser::new(Recipe::NAMES))]
    recipe: Option<String>,
    /// Change one of the recipe's settings, as in training.epochs=80; `inspect --model --json` lists them
    #[arg(long = "set", value_name = "SETTING=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// The same clips and seed give the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// What the model's card should say it was trained and tested on
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    about: String,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(path, value)| (path.into(), value.into())).ok_or("write it as SETTING=VALUE")
}

impl Train {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let started = Instant::now();
        let destination = Destination::new(&self.out)?;
        let named = self.recipe.as_deref().map(Recipe::named).transpose()?;
        let examples = data::examples(&self.datasets, named.as_ref().map(Recipe::kind), output)?;
        let mut recipe = named.unwrap_or_else(|| Recipe::default_for(examples[0].clip.kind()));
        self.settings.iter().try_for_each(|(path, value)| recipe.set(path, value))?;

        let bar = progress("Training", 1);
        let examples: Vec<_> = examples.iter().collect();
        let device = Device::flex();
        let training = train(&recipe, &examples, self.seed, &device, |progress| {
            bar.set_length(progress.steps as u64);
            bar.set_position(progress.step as u64);
            bar.set_message(format!("loss {:.2?}", progress.losses));
        });
        let mut model = pollster::block_on(training).with_context(|| self.datasets[0].display().to_string())?;
        drop(bar);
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
