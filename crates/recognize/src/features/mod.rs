//! From a clip to the inputs of a recipe.

mod bands;
mod mel;
mod published;
mod sonar;

pub(crate) use bands::Spectrogram;
use handwave_motion::{Signal, outline::Outline};
use handwave_recipe::{Classifier, Front, Recipe, View};
use handwave_signal::{SignalError, clip::Clip};
pub(crate) use published::focus as published_focus;

/// One input for each network, or the one that a matcher takes, in the order of [`Front::shape`]. Fails if the clip is not of the front end's kind.
pub(crate) fn inputs(clip: &Clip, recipe: &Recipe) -> Result<Vec<Vec<f32>>, SignalError> {
    let views = recipe.members().iter().map(|member| member.view);
    Ok(match (&recipe.front, clip) {
        (Front::Bands(bands), _) => {
            let spectrogram = Spectrogram::of(clip, bands)?;
            if let Classifier::Teach(teach) = &recipe.classifier {
                return Ok(vec![spectrogram.outline(bands, teach.pacing)]);
            }
            let look = spectrogram.focus(bands.span_secs);
            recipe.members().iter().map(|member| spectrogram.input(bands, member.view, member.pacing, &look)).collect()
        }
        (Front::PaperStft(settings), Clip::Sonar { band, carrier_hz }) => {
            let spectra =
                published::stft(band, *carrier_hz, settings, published_focus(clip, settings.span_secs)?.start);
            views.map(|view| published::stft_view(&spectra, view)).collect()
        }
        (Front::WarpFrames(settings), Clip::Sonar { band, .. }) => {
            let frames = published::warp_frames(band, settings, Spectrogram::usual(clip)?.active_secs());
            vec![frames; views.len().max(1)]
        }
        (Front::PaperMel(settings), Clip::Scratch { .. }) => {
            let picture = published::mel(clip, settings, views.clone().any(|view| view != View::Magnitude))?;
            views.map(|view| published::mel_view(&picture, settings.bands, view)).collect()
        }
        (Front::Outline(settings), Clip::Handwriting { rows, secs }) => {
            vec![Outline::of(rows, *secs, settings).warped(1); views.len().max(1)]
        }
        (Front::Axes { frames }, Clip::Handwriting { rows, secs }) => {
            vec![Signal::even(rows, *secs).z_scored().resized(*frames).rows.into_flattened(); views.len().max(1)]
        }
        _ => return Err(SignalError::Setting("front")),
    })
}

#[cfg(test)]
mod tests;
