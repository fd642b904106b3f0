//! For the benchmarks: the median milliseconds of preprocessing one raw file, and of warping it onto another.

use std::{error::Error, fs::File, hint::black_box, time::Instant};

use handwave_formats::handwriting::read;
use handwave_motion::{AXES, Options};
use handwave_warp::Dtw;

fn median_ms<T>(work: impl Fn() -> T) -> f64 {
    let time = |_| {
        let began = Instant::now();
        black_box(work());
        1000.0 * began.elapsed().as_secs_f64()
    };
    let mut times: Vec<f64> = (0..301).map(time).collect();
    *times.select_nth_unstable_by(150, f64::total_cmp).1
}

fn main() -> Result<(), Box<dyn Error>> {
    let raws = std::env::args()
        .skip(1)
        .map(|path| Ok(read(File::open(path)?)?))
        .collect::<Result<Vec<_>, Box<dyn Error>>>()?;
    let [first, second] = &raws[..] else { return Err("name two raw files".into()) };
    let [a, b] =
        [first, second].map(|raw| raw.preprocess(Options::default()).map(|it| it.z_scored().rows.into_flattened()));
    let (a, b, dtw) = (a?, b?, Dtw { squared: true, ..Dtw::default() });
    let figures = serde_json::json!({
        "preprocess_ms": median_ms(|| black_box(first).preprocess(Options::default())),
        "dtw_ms": median_ms(|| dtw.distance(black_box(&a), &b, AXES)),
        "distance": dtw.distance(&a, &b, AXES).sqrt(),
    });
    println!("{figures}");
    Ok(())
}
