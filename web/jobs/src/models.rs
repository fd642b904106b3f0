//! Training, calibrating and testing models on stored clips.

use handwave_engine::blob;
use handwave_recipe::Progress;
use handwave_recognize::{
    Device, Model,
    evaluate::{Candidate, Evaluation, Split},
    train::{self, Example, recipe_for},
};
use handwave_report::Report;
use handwave_signal::clip::Clip;
use handwave_study::Origin;
use handwave_wire::{
    Js, describe,
    jobs::{Done, Labelled, ModelFile, Reply, ReportFile},
    reply,
};
use web_sys::{Blob, BlobPropertyBag};

use crate::{Failure, clips};

/// As on the command line, so that both give the same model.
const SEED: u64 = 0;

fn tell(progress: Progress) {
    reply(&Reply::Progress(progress));
}

fn examples(clips: &[Labelled]) -> Result<Vec<Example>, Failure> {
    let mut examples = Vec::new();
    clips::for_each(clips, |Labelled { excerpt, label, participant }, samples| {
        let recording = &excerpt.recording;
        let source = match &recording.origin {
            Origin::File(name) => name,
            Origin::Microphone => "microphone",
            Origin::Simulated => "simulated",
        };
        let name = format!("clip {} ({source})", examples.len() + 1);
        let clip = Clip::from_audio(&samples, recording.sample_rate_hz, recording.carrier_hz)
            .map_err(|error| format!("{name}: {error}"))?;
        examples.push(Example {
            clip,
            label: label.clone(),
            person: participant.clone(),
            name,
            recording: recording.hash.as_str().into(),
        });
        Ok(())
    })?;
    Ok(examples)
}

fn simulated(clips: &[Labelled]) -> Option<String> {
    let count = clips.iter().filter(|clip| clip.excerpt.recording.origin == Origin::Simulated).count();
    (count > 0).then(|| format!("{count} of the {} clips are simulated.", clips.len()))
}

fn load(file: &Js<Blob>) -> Result<Model, Failure> {
    if file.0.size() > Model::MAX_BYTES as f64 {
        return Err(handwave_recognize::ModelFileError::TooLarge.into());
    }
    Ok(Model::from_bytes(&blob::to_bytes(&file.0)?)?)
}

fn model_file(model: &Model) -> ModelFile {
    ModelFile { file: Js(blob::from_bytes(&model.to_bytes())), summary: model.header().summary() }
}

fn report_file(
    mut report: Report,
    title: &str,
    clips: &[Labelled],
    examples: &[&Example],
) -> Result<ReportFile, Failure> {
    report.warnings.extend(simulated(clips));
    let html = report.html(title, &examples.iter().map(|example| &example.clip).collect::<Vec<_>>());
    let options = BlobPropertyBag::new();
    options.set_type("text/html");
    let html =
        Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&html.into()), &options).map_err(describe)?;
    let accuracies = report.runs.iter().map(|run| (run.name.clone(), report.metrics(run).accuracy as f32)).collect();
    Ok(ReportFile { html: Js(html), accuracies })
}

pub fn inspect(model: &Js<Blob>) -> Result<Done, Failure> {
    Ok(Done::Model(model_file(&load(model)?)))
}

pub async fn train(recipe: &str, clips: &[Labelled], device: &Device) -> Result<Done, Failure> {
    let examples = examples(clips)?;
    let examples: Vec<&Example> = examples.iter().collect();
    let mut model = train::train(&recipe_for(Some(recipe), &examples)?, &examples, SEED, device, &mut tell).await?;
    model.describe(format!(
        "Made in a browser from {} clips, and not tested there. {}",
        clips.len(),
        simulated(clips).unwrap_or_default()
    ));
    Ok(Done::Model(model_file(&model)))
}

pub fn extend(model: &Js<Blob>, clips: &[Labelled]) -> Result<Done, Failure> {
    Ok(Done::Model(model_file(&train::extend(load(model)?, &examples(clips)?.iter().collect::<Vec<_>>())?)))
}

pub async fn calibrate(model: &Js<Blob>, clips: &[Labelled], device: &Device) -> Result<Done, Failure> {
    let (model, examples) = (load(model)?, examples(clips)?);
    let examples: Vec<&Example> = examples.iter().collect();
    let (model, report) =
        Evaluation { examples: &examples, seed: SEED, device, on_progress: &mut tell }.calibration(&model).await?;
    Ok(Done::Calibrated(model_file(&model), report_file(report, "Before and after calibration", clips, &examples)?))
}

pub async fn evaluate(recipes: &[String], clips: &[Labelled], device: &Device) -> Result<Done, Failure> {
    let examples = examples(clips)?;
    let examples: Vec<&Example> = examples.iter().collect();
    let candidate = |name: &String| Ok(Candidate::sweep(recipe_for(Some(name), &examples)?, &[])?);
    let candidates = recipes.iter().map(candidate).collect::<Result<Vec<_>, Failure>>()?;
    let report = Evaluation { examples: &examples, seed: SEED, device, on_progress: &mut tell }
        .recipes(&candidates, &[Split::default()])
        .await?;
    Ok(Done::Report(report_file(report, "Recipes side by side", clips, &examples)?))
}

pub fn compare(models: &[(String, Js<Blob>)], clips: &[Labelled], warnings: Vec<String>) -> Result<Done, Failure> {
    let models = models.iter().map(|(name, file)| Ok((name.clone(), load(file)?))).collect::<Result<_, Failure>>()?;
    let examples = examples(clips)?;
    let examples: Vec<&Example> = examples.iter().collect();
    let report = Evaluation { examples: &examples, seed: SEED, device: &Device::flex(), on_progress: &mut tell }
        .models(models, warnings)?;
    Ok(Done::Report(report_file(report, "Models side by side", clips, &examples)?))
}
