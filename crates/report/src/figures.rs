//! The report's figures as SVG.
//!
//! They are laid out by hand on plotters' drawing areas: its charts measure text through the
//! document, and a worker has none.

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{Metrics, Run};

const INK: RGBColor = RGBColor(29, 25, 48);
const RULE: RGBColor = RGBColor(220, 215, 208);
const ACCENT: RGBColor = RGBColor(179, 48, 95);
/// About the width of a letter.
const LETTER_PX: i32 = 7;

struct Sheet<'a>(DrawingArea<SVGBackend<'a>, Shift>);

impl Sheet<'_> {
    fn text(&self, text: &str, at: (i32, i32), side: HPos, colour: RGBColor) {
        let style = ("sans-serif", 15).into_font().color(&colour).pos(Pos::new(side, VPos::Center));
        self.0.draw_text(text, &style, at).expect("drawing into a string does not fail");
    }

    fn line(&self, points: Vec<(i32, i32)>, style: ShapeStyle) {
        self.0.draw(&PathElement::new(points, style)).expect("drawing into a string does not fail");
    }

    fn block(&self, corners: [(i32, i32); 2], colour: impl Color) {
        self.0.draw(&Rectangle::new(corners, colour.filled())).expect("drawing into a string does not fail");
    }
}

fn svg(width: i32, height: i32, draw: impl FnOnce(&Sheet<'_>)) -> String {
    let mut svg = String::new();
    {
        let sheet = Sheet(SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area());
        sheet.block([(0, 0), (width, height)], WHITE);
        draw(&sheet);
    }
    svg
}

fn short(text: &str, letters: usize) -> String {
    if text.chars().count() > letters { text.chars().take(letters - 1).chain(['…']).collect() } else { text.into() }
}

/// The runs side by side, each with its interval.
pub(crate) fn accuracies(runs: &[Run], metrics: &[Metrics]) -> String {
    let (left, width, bottom) = (170, 420, 14 + 30 * runs.len() as i32);
    let x = |share: f64| left + (share * f64::from(width)) as i32;
    svg(left + width + 70, bottom + 30, |sheet| {
        for tick in 0..=5 {
            let x = x(f64::from(tick) / 5.0);
            sheet.line(vec![(x, 6), (x, bottom)], RULE.into());
            sheet.text(&format!("{}%", 20 * tick), (x, bottom + 14), HPos::Center, INK);
        }
        for (row, (run, metrics)) in (0..).zip(runs.iter().zip(metrics)) {
            let y = 25 + 30 * row;
            sheet.text(&short(&format!("{}. {}", row + 1, run.name), 23), (4, y), HPos::Left, INK);
            sheet.block([(left, y - 9), (x(metrics.accuracy), y + 9)], ACCENT.mix(0.55));
            sheet.line(vec![(x(metrics.interval.0), y), (x(metrics.interval.1), y)], INK.stroke_width(2));
            sheet.text(&format!("{:.1}%", 100.0 * metrics.accuracy), (left + width + 62, y), HPos::Right, INK);
        }
    })
}

/// True labels down and answers across. `link` gives the address that a cell opens.
pub(crate) fn confusion(run: &Run, metrics: &Metrics, link: impl Fn(usize, usize) -> Option<String>) -> String {
    let names: Vec<String> = run.labels.iter().map(|label| short(label, 16)).collect();
    let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as i32;
    let count = names.len() as i32;
    let cell = (380 / count).clamp(28, 84);
    // Names that do not fit over a column are numbered there.
    let numbered = longest * LETTER_PX > cell;
    let (left, top) = (16 + (longest + if numbered { 4 } else { 0 }).max(4) * LETTER_PX, 46);
    let mut links = String::new();
    let figure = svg(left + count * cell + 6, top + count * cell + 6, |sheet| {
        sheet.text("True", (left - 8, 33), HPos::Right, ACCENT);
        sheet.text("Answered", (left + count * cell / 2, 12), HPos::Center, ACCENT);
        for (truth, (name, row)) in names.iter().zip(&metrics.confusion).enumerate() {
            let (middle, number) = (truth as i32 * cell + cell / 2, (truth + 1).to_string());
            sheet.text(
                &if numbered { format!("{name} {number}") } else { name.clone() },
                (left - 8, top + middle),
                HPos::Right,
                INK,
            );
            sheet.text(if numbered { &number } else { name }, (left + middle, 33), HPos::Center, INK);
            for (answer, &clips) in row.iter().enumerate() {
                let (x, y) = (left + answer as i32 * cell, top + truth as i32 * cell);
                let share = (clips as f64 / row.iter().sum::<usize>().max(1) as f64).sqrt();
                let colour = if answer == truth { RGBColor(59, 48, 112) } else { ACCENT };
                sheet.block(
                    [(x + 1, y + 1), (x + cell - 1, y + cell - 1)],
                    if clips == 0 { RULE.mix(0.3) } else { colour.mix(0.1 + 0.9 * share) },
                );
                if clips > 0 {
                    sheet.text(
                        &clips.to_string(),
                        (x + cell / 2, y + cell / 2),
                        HPos::Center,
                        if share > 0.6 { WHITE } else { INK },
                    );
                    let title = format!("{clips} of {} answered as {}", run.labels[truth], run.labels[answer]);
                    let area = |to| maud::html! { a href=(to) aria-label=(title) { rect x=(x) y=(y) width=(cell) height=(cell) fill="transparent" {} } };
                    links.extend(link(truth, answer).map(|to| area(to).into_string()));
                }
            }
        }
    });
    figure.replace("</svg>", &(links + "</svg>"))
}

/// Each label against the rest.
pub(crate) fn roc(run: &Run, metrics: &Metrics) -> String {
    let (left, top, size) = (46, 28, 320);
    let at = |&(x, y): &(f64, f64)| (left + (x * f64::from(size)) as i32, top + size - (y * f64::from(size)) as i32);
    let curves =
        || run.labels.iter().zip(&metrics.classes).filter_map(|(label, class)| Some((label, class.roc.as_ref()?)));
    svg(left + size + 170, (top + size + 46).max(top + 18 * curves().count() as i32 + 10), |sheet| {
        for share in (0..=4).map(|tick| f64::from(tick) / 4.0) {
            sheet.line(vec![at(&(share, 0.0)), at(&(share, 1.0))], RULE.into());
            sheet.line(vec![at(&(0.0, share)), at(&(1.0, share))], RULE.into());
            sheet.text(&share.to_string(), (at(&(share, 0.0)).0, top + size + 14), HPos::Center, INK);
            sheet.text(&share.to_string(), (left - 6, at(&(0.0, share)).1), HPos::Right, INK);
        }
        sheet.text("True positive rate", (4, 10), HPos::Left, ACCENT);
        sheet.text("False positive rate", (left + size / 2, top + size + 34), HPos::Center, ACCENT);
        sheet.text("AUC", (left + size + 166, 10), HPos::Right, ACCENT);
        for (index, (label, roc)) in curves().enumerate() {
            let (colour, y) =
                (HSLColor((0.93 + index as f64 * 0.382).fract(), 0.62, 0.42), top + 6 + 18 * index as i32);
            let mut points: Vec<(i32, i32)> = roc.points.iter().map(at).collect();
            points.dedup();
            sheet.line(points, colour.stroke_width(2));
            sheet.line(vec![(left + size + 12, y), (left + size + 26, y)], colour.stroke_width(3));
            sheet.text(&short(label, 14), (left + size + 32, y), HPos::Left, INK);
            sheet.text(&format!("{:.3}", roc.auc), (left + size + 166, y), HPos::Right, INK);
        }
    })
}

/// False rejections against false acceptances, both on logarithmic axes from 0.01% on.
pub(crate) fn det(curves: &[(String, Vec<(f64, f64)>)]) -> String {
    let (left, top, size) = (58, 28, 340);
    let along = |rate: f64| ((rate.max(1e-4).log10() / 4.0 + 1.0) * f64::from(size)) as i32;
    let at = |&(far, frr): &(f64, f64)| (left + along(far), top + size - along(frr));
    svg(left + size + 330, top + size + 46, |sheet| {
        for (rate, text) in [(1e-4, "0.01%"), (1e-3, "0.1%"), (0.01, "1%"), (0.1, "10%"), (1.0, "100%")] {
            sheet.line(vec![at(&(rate, 0.0)), at(&(rate, 1.0))], RULE.into());
            sheet.line(vec![at(&(0.0, rate)), at(&(1.0, rate))], RULE.into());
            sheet.text(text, (at(&(rate, 0.0)).0, top + size + 14), HPos::Center, INK);
            sheet.text(text, (left - 6, at(&(0.0, rate)).1), HPos::Right, INK);
        }
        sheet.line(vec![at(&(0.0, 0.0)), at(&(1.0, 1.0))], RULE.into());
        sheet.text("False rejections", (4, 10), HPos::Left, ACCENT);
        sheet.text("False acceptances", (left + size / 2, top + size + 34), HPos::Center, ACCENT);
        for (index, (name, points)) in curves.iter().enumerate() {
            let (colour, y) =
                (HSLColor((0.93 + index as f64 * 0.382).fract(), 0.62, 0.42), top + 6 + 18 * index as i32);
            let mut points: Vec<(i32, i32)> = points.iter().map(at).collect();
            points.dedup();
            sheet.line(points, colour.stroke_width(2));
            sheet.line(vec![(left + size + 12, y), (left + size + 26, y)], colour.stroke_width(3));
            sheet.text(&short(name, 46), (left + size + 32, y), HPos::Left, INK);
        }
    })
}
