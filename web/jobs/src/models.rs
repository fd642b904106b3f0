//! Training, calibrating and testing models on stored clips.

use handwave_engine::blob;
use handwave_recipe::Progress;
use handwave_recognize::{
    Device, Model,
    evaluate::{Candidate, Evaluation, Split},
    train::{self, Example, recipe_for},
};
use handwave_report::{Report, without_sounds};
use handwave_study::Origin;
use handwave_wire::{
    Js, Packed, describe,
    jobs::{Done, Excerpt, Labelled, ModelFile, Reply, ReportFile},
    reply,
};
use web_sys::{Blob, BlobPropertyBag};

use crate::{Failure, clips};

/// As on the command line, so that both give the same model.
const SEED: u64 = 0;

pub fn tell(progress: Progress) {
    reply(&Reply::Progress(progress));
}

/// The clips that can be used, and what a reader of any result should know of them.
pub fn examples(clips: &[Labelled]) -> Result<(Vec<Example>, Vec<String>), Failure> {
    blob::expect(clips.iter().map(|clip| &clip.excerpt.audio.0));
    let (mut examples, mut unusable) = (Vec::new(), Vec::new());
    for (number, Labelled { excerpt, label, participant, sitting }) in (1..).zip(clips) {
        let (name, recording) =
            (format!("clip {number} ({})", excerpt.recording.name()), excerpt.recording.hash.to_string());
        match clips::cut(excerpt) {
            Ok((_, clip)) => examples.push(Example {
                clip,
                label: label.clone(),
                person: participant.clone(),
                sitting: sitting.clone(),
                name,
                recording,
            }),
            Err(cause) => unusable.push(format!("{name}: {cause}")),
        }
    }
    if examples.is_empty() && !unusable.is_empty() {
        return Err(unusable.swap_remove(0).into());
    }
    let simulated = clips.iter().filter(|clip| clip.excerpt.recording.origin == Origin::Simulated).count();
    let warnings = [
        (simulated > 0).then(|| format!("{simulated} of the {} clips are simulated.", clips.len())),
        unusable.first().map(|first| format!("{} could not be used, such as {first}.", unusable.len())),
    ];
    Ok((examples, warnings.into_iter().flatten().collect()))
}

pub fn load(file: &Js<Blob>) -> Result<Model, Failure> {
    if file.0.size() > Model::MAX_BYTES as f64 {
        return Err(handwave_recognize::ModelFileError::TooLarge.into());
    }
    Ok(Model::from_bytes(&blob::to_bytes(&file.0)?)?)
}

fn model_file(model: &Model) -> ModelFile {
    ModelFile { file: Js(blob::from_bytes(&model.to_bytes())), summary: model.header().summary() }
}

pub fn pages(html: &str, accuracies: Vec<(String, f32)>) -> Result<ReportFile, Failure> {
    let options = BlobPropertyBag::new();
    options.set_type("text/html");
    let page = |html: &str| {
        Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&html.into()), &options).map(Js).map_err(describe)
    };
    Ok(ReportFile { html: page(html)?, silent_html: page(&without_sounds(html))?, accuracies })
}

fn report_file(
    mut report: Report,
    title: &str,
    notes: Vec<String>,
    examples: &[&Example],
) -> Result<ReportFile, Failure> {
    report.warnings.extend(notes);
    let html = report.html(title, &examples.iter().map(|example| &example.clip).collect::<Vec<_>>(), true);
    let accuracies = report.runs.iter().map(|run| (run.name.clone(), report.metrics(run).accuracy as f32)).collect();
    pages(&html, accuracies)
}

pub fn predict(model: &Js<Blob>, clips: &[Excerpt]) -> Result<Done, Failure> {
    let runner = load(model)?.on(&Device::flex());
    blob::expect(clips.iter().map(|clip| &clip.audio.0));
    let answer = |excerpt: &Excerpt| {
        let (label, confidence) = runner.predict(&clips::cut(excerpt).ok()?.1).ok()?.best();
        Some((runner.header().labels[label].clone(), confidence.clamp(0.0, 1.0)))
    };
    Ok(Done::Predicted(Packed::new(&clips.iter().map(answer).collect())))
}

pub fn inspect(model: &Js<Blob>) -> Result<Done, Failure> {
    Ok(Done::Model(model_file(&load(model)?)))
}

pub async fn train(recipe: &str, clips: &[Labelled], labels: &str, device: &Device) -> Result<Done, Failure> {
    let (examples, notes) = examples(clips)?;
    let examples: Vec<&Example> = examples.iter().collect();
    let mut model = train::train(&recipe_for(Some(recipe), &examples)?, &examples, SEED, device, &mut tell).await?;
    model.describe(format!(
        "Made in a browser from {} clips, and not tested there. {labels} {}",
        examples.len(),
        notes.join(" ")
    ));
    Ok(Done::Model(model_file(&model)))
}

pub fn extend(model: &Js<Blob>, clips: &[Labelled]) -> Result<Done, Failure> {
    Ok(Done::Model(model_file(&train::extend(load(model)?, &examples(clips)?.0.iter().collect::<Vec<_>>())?)))
}

pub async fn calibrate(model: &Js<Blob>, clips: &[Labelled], device: &Device) -> Result<Done, Failure> {
    let (model, (examples, notes)) = (load(model)?, examples(clips)?);
    let examples: Vec<&Example> = examples.iter().collect();
    let (model, report) =
        Evaluation { examples: &examples, seed: SEED, device, on_progress: &mut tell }.calibration(&model).await?;
    Ok(Done::Calibrated(model_file(&model), report_file(report, "Before and after calibration", notes, &examples)?))
}

pub async fn evaluate(
    recipes: &[String],
    clips: &[Labelled],
    labels: String,
    device: &Device,
) -> Result<Done, Failure> {
    let (examples, mut notes) = examples(clips)?;
    notes.push(labels);
    let examples: Vec<&Example> = examples.iter().collect();
    let candidate = |name: &String| Ok(Candidate::sweep(recipe_for(Some(name), &examples)?, &[])?);
    let candidates = recipes.iter().map(candidate).collect::<Result<Vec<_>, Failure>>()?;
    let report = Evaluation { examples: &examples, seed: SEED, device, on_progress: &mut tell }
        .recipes(&candidates, &[Split::default()])
        .await?;
    Ok(Done::Report(report_file(report, "Recipes side by side", notes, &examples)?))
}

pub fn compare(models: &[(String, Js<Blob>)], clips: &[Labelled], warnings: Vec<String>) -> Result<Done, Failure> {
    let models = models.iter().map(|(name, file)| Ok((name.clone(), load(file)?))).collect::<Result<_, Failure>>()?;
    let (examples, notes) = examples(clips)?;
    let examples: Vec<&Example> = examples.iter().collect();
    let report = Evaluation { examples: &examples, seed: SEED, device: &Device::flex(), on_progress: &mut tell }
        .models(models, warnings)?;
    Ok(Done::Report(report_file(report, "Models side by side", notes, &examples)?))
}
