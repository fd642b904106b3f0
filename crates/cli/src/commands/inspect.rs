use std::path::{Path, PathBuf};

use handwave_formats::{
    Cause, InFile,
    facts::Facts,
    handwriting::{self, is_handwriting},
};
use serde_json::json;

use crate::{data, models, output::Output};

/// Print the facts of recordings, or a model's card
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  handwave inspect take.wav\n  handwave inspect --model digits")]
pub struct Inspect {
    /// Recordings (WAV, FLAC, MP3, Ogg Vorbis or M4A), handwriting (CSV or .npy), or folders of them
    #[arg(value_name = "FILE", required_unless_present = "model")]
    files: Vec<PathBuf>,
    #[arg(long, help = models::HELP)]
    model: Option<PathBuf>,
}

impl Inspect {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        if let Some(model) = &self.model {
            let model = models::load(model)?;
            let header = model.header();
            let (recipe, labels, card) = (&header.recipe.name, header.labels.join(", "), &header.card);
            let text = format!(
                "{} model, recipe {recipe}, from {} clips\nLabels: {labels}\n{}",
                header.kind(),
                card.clips,
                card.about
            );
            output.result(serde_json::to_value(header)?, text.trim_end());
        }
        for file in data::recordings(&self.files, output) {
            let printed = match is_handwriting(&file.to_string_lossy()) {
                true => print_handwriting(&file, output),
                false => facts(&file).map(|facts| print(&file, &facts, output)),
            };
            printed.in_file(file.display()).unwrap_or_else(|error| output.fail(error));
        }
        Ok(())
    }
}

pub fn facts(file: &Path) -> Result<Facts, Cause> {
    Ok(Facts::of(data::open_audio(file)?)?)
}

fn print(file: &Path, facts: &Facts, output: &Output) {
    let Facts { sample_rate_hz, channels, frames, carrier_hz, clipped, .. } = *facts;
    let carrier_hz = carrier_hz.map(|hz| (hz * 10.0).round() / 10.0);
    let tone = carrier_hz.map_or("no tone".into(), |hz| format!("tone at {hz} Hz"));
    let (file, plural, clipping) =
        (file.display().to_string(), if channels == 1 { "" } else { "s" }, if clipped { ", clipped" } else { "" });
    let cut_short = facts.cut_short();
    let ending = cut_short.map(|it| format!(", cut short from {:.2} s", it.written_secs)).unwrap_or_default();
    output.result(
        json!({ "file": file, "sample_rate": sample_rate_hz, "channels": channels, "frames": frames, "carrier_hz": carrier_hz, "clipped": clipped, "cut_short": cut_short.is_some() }),
        format_args!("{file}: {:.2} s, {sample_rate_hz} Hz, {channels} channel{plural}, {tone}{clipping}{ending}", facts.secs()),
    );
}

fn print_handwriting(file: &Path, output: &Output) -> Result<(), Cause> {
    let raw = handwriting::read(std::fs::File::open(file)?)?;
    let (file, layout, rows, secs) =
        (file.display().to_string(), raw.layout.name(), raw.values.len() / raw.columns, raw.signal(false)?.secs());
    output.result(
        json!({ "file": file, "layout": layout, "channels": raw.columns, "frames": rows, "seconds": secs }),
        format_args!("{file}: {layout} of {rows} rows, with {secs:.2} s of writing"),
    );
    Ok(())
}
