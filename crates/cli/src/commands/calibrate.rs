use std::path::PathBuf;

use anyhow::Context;
use handwave_recognize::{Device, evaluate::Evaluation};

use crate::{
    data,
    destination::{Content, Destination},
    models,
    output::{Output, training_progress},
    reports::ReportFiles,
};

/// Adapt a model to a new person, desk or device, from a few takes of each of its labels
///
/// It prints the accuracy before and after. For the figure after, each half of the takes is
/// answered by a model that was calibrated on the other half; the saved model learns from all.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  handwave calibrate digits my-takes --out my-digits.safetensors")]
pub struct Calibrate {
    #[arg(help = models::HELP)]
    model: PathBuf,
    #[arg(help = data::HELP)]
    dataset: PathBuf,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    files: ReportFiles,
}

impl Calibrate {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        let inputs = [self.model.clone(), self.dataset.clone()];
        let destination = Destination::new(&self.out, Content::Model, &inputs)?;
        let model = models::load(&self.model)?;
        self.files.check(&inputs)?;
        let examples = data::examples(std::slice::from_ref(&self.dataset), Some(model.header().kind()), output)?;
        let (examples, title): (Vec<_>, _) = (examples.iter().collect(), self.dataset.display().to_string());
        let (calibrated, report) = {
            let on_progress = &mut training_progress("Calibrating");
            let evaluation = Evaluation { examples: &examples, seed: self.seed, device: &Device::flex(), on_progress };
            pollster::block_on(evaluation.calibration(&model)).context(title.clone())?
        };
        destination.write(&calibrated.to_bytes())?;
        self.files.deliver(&report, &title, &examples, output)
    }
}
