//! A clip's picture and sound, as addresses that hold their own data.

use base64::{Engine, prelude::BASE64_STANDARD};
use handwave_formats::{Depth, write_wav};
use handwave_plots::{columns::Columns, scroll::Scroll};
use handwave_signal::{clip::Clip, keep::audible_baseband};

/// The audible echo reaches 1,250 Hz, and this is the slowest rate that every browser plays.
const SONAR_RATE_HZ: u32 = 8000;

pub(crate) fn data_url(kind: &str, bytes: &[u8]) -> String {
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes))
}

pub(crate) fn picture(clip: &Clip) -> Option<String> {
    let columns = Columns::of(clip).ok()?;
    let mut scroll = Scroll::new(columns.points.len());
    scroll.push(&columns);
    let (image, mut bytes) = (scroll.magnitude, Vec::new());
    // Every other column at four bits a colour is plenty for a thumbnail, and a fifth of the size.
    let rows = image.pixels.chunks_exact(4 * image.width);
    let pixels: Vec<u8> =
        rows.flat_map(|row| row.chunks(8).flat_map(|pixel| pixel[..3].iter().map(|part| part & 0xf0))).collect();
    let mut encoder = png::Encoder::new(&mut bytes, image.width.div_ceil(2) as u32, image.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(data_url("image/png", &bytes))
}

pub(crate) fn sound(clip: &Clip) -> Option<String> {
    let wav = match clip {
        Clip::Sonar { band, .. } => write_wav(&audible_baseband(band, SONAR_RATE_HZ), SONAR_RATE_HZ, Depth::Int16),
        Clip::Scratch { samples, sample_rate_hz } => write_wav(samples, *sample_rate_hz, Depth::Int16),
        Clip::Handwriting { .. } => return None,
    };
    Some(data_url("audio/wav", &wav))
}
