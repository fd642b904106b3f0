use std::path::PathBuf;

use anyhow::{Context, ensure};
use handwave_recognize::train::{distances, recipe_for};
use handwave_warp::cluster::{Scores, affinity_propagation};
use serde_json::json;

use crate::{data, output::Output, recipes};

/// Time and memory grow with the square of this.
const MAX_CLIPS: usize = 5000;

/// Group clips by affinity propagation, without using their labels
///
/// Where clips have labels, the groups are then scored against them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  handwave cluster clips --recipe dsw")]
pub struct Cluster {
    #[arg(help = data::HELP)]
    dataset: PathBuf,
    /// Whose distance to use
    #[arg(long, default_value = "teach", value_parser = ["teach", "dsw", "dtw"])]
    recipe: String,
    /// What a group costs, in median distances; more gives fewer groups
    #[arg(long, default_value_t = 2.0)]
    reluctance: f32,
    /// Print only the scores against the labels
    #[arg(long)]
    scores: bool,
}

impl Cluster {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        ensure!((0.0..=1e6).contains(&self.reluctance), "--reluctance must be from 0 to 1000000");
        let name = self.dataset.display().to_string();
        let examples = data::all_clips(std::slice::from_ref(&self.dataset), recipes::kind_of([&self.recipe]), output)?;
        ensure!(
            examples.len() <= MAX_CLIPS,
            "{name}: it has {} clips, and at most {MAX_CLIPS} can be clustered at once",
            examples.len()
        );
        let examples: Vec<_> = examples.iter().collect();
        let distances = distances(&recipe_for(Some(&self.recipe), &examples)?, &examples).context(name.clone())?;
        let clusters = affinity_propagation(&distances, examples.len(), self.reluctance);

        for (example, cluster) in examples.iter().zip(&clusters).filter(|_| !self.scores) {
            output.result(
                json!({ "file": example.name, "cluster": cluster }),
                format_args!("{}: {cluster}", example.name),
            );
        }
        let labelled = clusters.iter().zip(&examples).map(|(&cluster, example)| (cluster, &example.label));
        let Some(Scores { jaccard, fowlkes_mallows, rand }) =
            Scores::of(&labelled.filter(|(_, label)| !label.is_empty()).collect::<Vec<_>>())
        else {
            ensure!(!self.scores, "{name}: scores need at least two labelled clips");
            return Ok(());
        };
        let count = clusters.iter().max().map_or(0, |last| last + 1);
        let text = format!(
            "{count} groups; against the labels, Jaccard {jaccard:.3}, Fowlkes-Mallows {fowlkes_mallows:.3}, Rand {rand:.3}"
        );
        match self.scores {
            true => output.result(json!({ "recipe": self.recipe, "clusters": count, "jaccard": jaccard, "fowlkes_mallows": fowlkes_mallows, "rand": rand }), text),
            false => output.note(text),
        }
        Ok(())
    }
}
