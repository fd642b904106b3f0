//! For the benchmarks: the milliseconds of `dtw`, `dsw` or `preprocess` on some files, without reading them.

use std::{fs::File, hint::black_box, time::Instant};

use anyhow::{Result, bail};
use handwave_formats::{audio::Decoder, facts::read_clip, handwriting::read};
use handwave_motion::{AXES, Options};
use handwave_recipe::{Classifier, Recipe, Warp};
use handwave_recognize::{insight::align, train::all_pairs};
use handwave_signal::Kind;
use handwave_warp::{Dtw, Scaled, dsw};
use serde_json::{Value, json};

/// Two seconds of the paper's frames.
const FRAMES: usize = 47;

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (black_box(work()), 1000.0 * began.elapsed().as_secs_f64())
}

/// All pairs, on all cores.
fn time_dtw(files: &[String]) -> Result<Value> {
    let signal = |path: &String| Ok(read(File::open(path)?)?.signal(false)?.rows.into_flattened());
    let (signals, dtw) =
        (files.iter().map(signal).collect::<Result<Vec<_>>>()?, Dtw { squared: true, ..Dtw::default() });
    let (distances, ms) = timed(|| all_pairs(&signals, |a, b| dtw.distance(a, b, AXES).sqrt()));
    Ok(json!({ "ms": ms, "distances": distances }))
}

/// Every clip against every clip, on one core. Each gesture is cut or repeated to the same length.
fn time_dsw(files: &[String]) -> Result<Value> {
    let recipe = Recipe::named("dsw", Kind::Sonar)?;
    let Classifier::Nearest { warp: Warp::Dsw { scales, debt_limit }, .. } = &recipe.classifier else {
        bail!("no DSW")
    };
    let gesture = |path: &String| {
        let (clip, _) = read_clip(Decoder::open(Box::new(File::open(path)?))?, Some(Kind::Sonar), None)?;
        let ([frames, _], _) = align(&recipe, [&clip; 2])?;
        Ok(frames.into_iter().cycle().take(FRAMES).flatten().collect())
    };
    let gestures = files.iter().map(gesture).collect::<Result<Vec<Vec<f32>>>>()?;
    let (_, ms) = timed(|| {
        let all: Vec<Scaled> =
            gestures.iter().map(|frames| Scaled::new(frames, frames.len() / FRAMES, scales)).collect();
        all.iter().flat_map(|x| all.iter().map(move |y| dsw(x, y, *debt_limit))).sum::<f32>()
    });
    Ok(json!({ "ms": ms }))
}

/// The median of many times.
fn time_preprocessing(file: &str) -> Result<Value> {
    let raw = read(File::open(file)?)?;
    let mut times: Vec<f64> = (0..301).map(|_| timed(|| black_box(&raw).preprocess(Options::default())).1).collect();
    Ok(json!({ "ms": *times.select_nth_unstable_by(150, f64::total_cmp).1 }))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let figures = match arguments.split_first().map(|(job, files)| (job.as_str(), files)) {
        Some(("dtw", files)) => time_dtw(files),
        Some(("dsw", files)) => time_dsw(files),
        Some(("preprocess", [file])) => time_preprocessing(file),
        _ => bail!("name dtw, dsw or preprocess, and files"),
    };
    println!("{}", figures?);
    Ok(())
}
