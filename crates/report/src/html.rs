//! The report as one HTML file that needs no script and no other file.

use std::collections::BTreeMap;

use handwave_signal::clip::Clip;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{Metrics, Outcome, Report, Run, figures, media};

/// How the title of every report starts.
pub const TITLE: &str = "Handwave report: ";
/// Pictures and sounds stop at about this many bytes, so that a report can be mailed. Every clip is still named.
const MEDIA_BYTES: usize = 8 << 20;
/// Of the clips that were answered rightly, each cell shows this many.
const RIGHT_PICTURES: usize = 3;

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(crate) fn save(name: &str, bytes: &[u8], title: &str) -> Markup {
    let kind = if name.ends_with(".csv") { "text/csv" } else { "image/svg+xml" };
    html! { a download=(name) href=(media::data_url(kind, bytes)) { (title) } }
}

pub(crate) fn page(title: &str, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (TITLE) (title) }
            style { (PreEscaped(include_str!("report.css"))) }
            main { h1 { (title) } (content) }
        }
    };
    page.into_string()
}

/// A report that was made with sounds, as it is without them. Its texts are escaped, so these can only be its own tags.
pub fn without_sounds(html: &str) -> String {
    html.split("</audio>").map(|part| part.split_once("<audio ").map_or(part, |(before, _)| before)).collect()
}

impl Report {
    /// `clips` are the signals of [`Report::clips`], in their order. Their sounds may hold talk.
    pub fn html(&self, title: &str, clips: &[&Clip], with_sounds: bool) -> String {
        let (files, metrics): (_, Vec<Metrics>) =
            (self.files(), self.runs.iter().map(|run| self.metrics(run)).collect());
        let save = |name: &str, title: &str| html! { @for (_, bytes) in files.iter().filter(|file| file.0 == name) { (save(name, bytes, title)) } };
        let runs = || (1..).zip(self.runs.iter().zip(&metrics));
        let content = html! {
            p.quiet { (self.clips.len()) " clips · seed " (self.seed) " · " (save("predictions.csv", "Save the predictions and folds as CSV")) }
            @for warning in &self.warnings { p.warning { (warning) } }
            .wide { table {
                tr { th { "Recipe" } th { "Accuracy" } th { "95% interval" } th { "Test clips" } th.words { "Split" } }
                @for (number, (run, metrics)) in runs() { tr {
                    th { a href={ "#run-" (number) } { (number) ". " (run.name) } }
                    td { b { (percent(metrics.accuracy)) } }
                    td { (percent(metrics.interval.0)) " to " (percent(metrics.interval.1)) }
                    td { (metrics.clips) }
                    td.words { (run.split) }
                } }
            } }
            figure { (PreEscaped(figures::accuracies(&self.runs, &metrics))) figcaption { (save("accuracy.svg", "Save as SVG")) } }
            @for (number, (run, metrics)) in runs() { section id={ "run-" (number) } {
                h2 { (number) ". " (run.name) }
                p.quiet { (summary(run, metrics)) }
                .pair {
                    figure {
                        (PreEscaped(figures::confusion(run, metrics, |truth, answer| Some(format!("#cell-{number}-{truth}-{answer}")))))
                        figcaption { "Choose a cell to see its clips. " (save(&format!("confusion-{number}.svg"), "Save as SVG")) }
                    }
                    figure { (PreEscaped(figures::roc(run, metrics))) figcaption { "ROC. " (save(&format!("roc-{number}.svg"), "Save as SVG")) } }
                }
                (self.cells(number, run, clips, with_sounds))
                .pair { (classes(run, metrics)) (people(metrics)) }
                (trials(run))
            } }
        };
        page(title, content)
    }

    /// One list of clips for each cell of the confusion matrix, hidden until its cell is chosen.
    fn cells(&self, number: usize, run: &Run, clips: &[&Clip], with_sounds: bool) -> Markup {
        let mut cells = BTreeMap::<(usize, usize), BTreeMap<usize, &Outcome>>::new();
        for outcome in &run.outcomes {
            let truth = run.labels.iter().position(|label| *label == self.clips[outcome.clip].label).unwrap_or(0);
            cells.entry((truth, outcome.answer())).or_default().insert(outcome.clip, outcome);
        }
        // Every cell gets its first clip before any gets a second, and pictures come before sounds.
        let mut shown: Vec<(usize, usize, bool)> = Vec::new();
        for (&(truth, answer), outcomes) in &cells {
            let most = if truth == answer { RIGHT_PICTURES } else { usize::MAX };
            shown.extend(outcomes.keys().take(most).enumerate().map(|(rank, &clip)| (rank, clip, truth == answer)));
        }
        shown.sort_unstable();
        let mut room = (MEDIA_BYTES / self.runs.len()) as isize;
        let mut within = |make: fn(&Clip) -> Option<String>| -> BTreeMap<usize, String> {
            let made = shown.iter().map_while(|&(_, clip, _)| {
                let address = (room > 0).then(|| make(clips[clip]).unwrap_or_default())?;
                room -= address.len() as isize;
                Some((clip, address))
            });
            made.filter(|(_, address)| !address.is_empty()).collect()
        };
        let pictures = within(media::picture);
        let sounds = if with_sounds { within(media::sound) } else { BTreeMap::new() };
        html! {
            @for ((truth, answer), outcomes) in &cells { .cell id={ "cell-" (number) "-" (truth) "-" (answer) } {
                h3 { (run.labels[*truth]) ", answered as " (run.labels[*answer]) }
                ul { @for (clip, outcome) in outcomes { li {
                    @if let Some(picture) = pictures.get(clip) { img src=(picture) alt="Picture of the clip" loading="lazy"; }
                    @if let Some(sound) = sounds.get(clip) { audio src=(sound) controls preload="none" {} }
                    (self.clips[*clip].name) " · " (percent(outcome.probabilities[*answer].into()))
                } } }
            } }
        }
    }
}

fn summary(run: &Run, metrics: &Metrics) -> String {
    let mut parts = vec![format!("Accuracy {}", percent(metrics.accuracy))];
    parts.extend((run.labels.len() > 10).then(|| format!("among the top five {}", percent(metrics.top_five))));
    if run.voters.len() > 1 {
        parts.extend(
            run.voters
                .iter()
                .zip(&metrics.voters)
                .map(|(name, accuracy)| format!("{name} alone {}", percent(*accuracy))),
        );
    }
    parts.extend(metrics.auc().map(|auc| format!("mean AUC {auc:.3}")));
    parts.push(format!("confidence is {:.1} points off accuracy on average", 100.0 * metrics.calibration_error));
    parts.join(" · ")
}

fn classes(run: &Run, metrics: &Metrics) -> Markup {
    html! { .wide { table {
        tr { th { "Label" } th { "Precision" } th { "Recall" } th { "F1" } th { "Tests" } }
        @for (label, class) in run.labels.iter().zip(&metrics.classes) {
            tr { th { (label) } td { (percent(class.precision)) } td { (percent(class.recall)) } td { (percent(class.f1)) } td { (class.tests) } }
        }
    } } }
}

fn people(metrics: &Metrics) -> Markup {
    html! { .wide { table {
        tr { th { "Person" } th { "Accuracy" } th { "Tests" } }
        @for (name, (accuracy, tests)) in &metrics.people {
            tr { th { @if name.is_empty() { "not named" } @else { (name) } } td { (percent(*accuracy)) } td { (tests) } }
        }
    } } }
}

fn trials(run: &Run) -> Markup {
    html! { @if !run.trials.is_empty() { .wide { table {
        tr { th { "Settings" } th { "Fold" } th { "Accuracy on validation clips" } th { "Tested" } }
        @for trial in &run.trials {
            tr { th { (trial.settings) } td { (trial.fold + 1) } td { (percent(trial.accuracy.into())) } td { @if run.chose(trial) { "yes" } } }
        }
    } } } }
}
