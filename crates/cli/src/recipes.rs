//! The arguments that choose a recipe and change its settings.

use clap::builder::{PossibleValue, PossibleValuesParser};
use handwave_recipe::{CATALOGUE, Recipe};
use handwave_recognize::train::{Example, recipe_for};
use handwave_signal::Kind;

pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(CATALOGUE.map(|entry| PossibleValue::new(entry.name).help(entry.about)))
}

/// The one kind of signal that a named recipe takes, if any of them takes only one.
pub fn kind_of<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<Kind> {
    let kinds = |name: &String| CATALOGUE.iter().find(|entry| entry.name == name).map(|entry| entry.kinds);
    names.into_iter().filter_map(kinds).find(|kinds| kinds.len() == 1).map(|kinds| kinds[0])
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(path, value)| (path.into(), value.into())).ok_or("write it as SETTING=VALUE")
}

#[derive(clap::Args)]
pub struct Settings {
    /// Change one of the recipe's settings, as in training.epochs=80; `inspect --model --json` lists them
    #[arg(long = "set", value_name = "SETTING=VALUE", value_parser = assignment)]
    settings: Vec<(String, String)>,
}

impl Settings {
    /// The recipe of this name, or else the default for these examples, with the settings changed.
    pub fn recipe(&self, name: Option<&str>, examples: &[&Example]) -> anyhow::Result<Recipe> {
        let mut recipe = recipe_for(name, examples)?;
        self.settings.iter().try_for_each(|(path, value)| recipe.set(path, value))?;
        Ok(recipe)
    }
}
