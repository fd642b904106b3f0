//! What the networks rely on, and how warping pairs two gestures.

use handwave_lessons::Panel;
use handwave_plots::scroll::Image;
use handwave_recipe::Recipe;
use handwave_recognize::{
    Runner,
    insight::{Attention, PATCHES, align},
};
use handwave_signal::{Kind, clip::Clip, lanes::dot};

use crate::Panels;

/// What a network does not rely on keeps this much of its brightness.
const DIMMED: f32 = 0.25;

pub fn attention(runner: &Runner, clip: &Clip) -> Panels {
    let panel = |Attention { name, answer: (label, share), input, reliance }: Attention| {
        let (frames, bands) = (input.len(), input[0].len());
        let peak = input.iter().flatten().copied().fold(1e-6, f32::max);
        let most = reliance.as_flattened().iter().copied().fold(1e-6, f32::max);
        let level = |x: usize, y: usize| {
            let relied = (reliance[x * PATCHES[0] / frames][y * PATCHES[1] / bands] / most).max(0.0).sqrt();
            input[x][y] / peak * (DIMMED + (0.85 - DIMMED) * relied) + 0.15 * relied
        };
        Panel {
            title: format!("{name} says “{}”, {:.0}%", runner.header().labels[label], 100.0 * share),
            caption: "Bright patches change its mind most when they are covered.".into(),
            image: Image::of(frames, bands, level),
            ..Panel::default()
        }
    };
    Ok(runner.attention(clip)?.into_iter().map(panel).collect())
}

pub fn warping(clips: [&Clip; 2]) -> Panels {
    let panel = |name: &str| {
        let ([first, second], alignment) = align(&Recipe::named(name, Kind::Sonar)?, clips)?;
        let likeness = |x: usize, y: usize| {
            let (a, b) = (&first[x], &second[y]);
            0.8 * dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-12)
        };
        let (columns, rows) = (first.len(), second.len());
        let place = |[x, y]: &[usize; 2]| [(*x as f32 + 0.5) / columns as f32, (*y as f32 + 0.5) / rows as f32];
        Ok(Panel {
            title: name.to_uppercase(),
            caption: format!(
                "Across, the first gesture's {columns} frames; upward, the second's {rows}. Bright is alike, before any rescaling."
            ),
            image: Image::of(columns, rows, likeness),
            line: alignment.pairs.iter().map(place).collect(),
        })
    };
    ["dtw", "dsw"].into_iter().map(panel).collect()
}
