//! The last few seconds of a stream, as images that scroll.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::{
    colours,
    columns::{Columns, Point},
};

/// RGBA pixels, row by row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    #[serde(with = "serde_bytes")]
    pub pixels: Vec<u8>,
}

impl Image {
    /// In the colours of magnitude. `level` runs from 0 to 1, and takes a column and a row from the bottom.
    pub fn of(width: usize, height: usize, level: impl Fn(usize, usize) -> f32) -> Self {
        let places = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y)));
        Self { width, height, pixels: places.flat_map(|(x, y)| colours::magnitude(level(x, y))).collect() }
    }

    /// Moves everything left, and puts these columns in at the right.
    fn push(&mut self, columns: &[u8]) {
        let count = (columns.len() / 4 / self.height.max(1)).min(self.width);
        let columns = &columns.as_chunks::<4>().0[columns.len() / 4 - count * self.height..];
        for (y, row) in self.pixels.as_chunks_mut::<4>().0.chunks_exact_mut(self.width).enumerate() {
            row.copy_within(count.., 0);
            for (x, pixel) in row[self.width - count..].iter_mut().enumerate() {
                *pixel = columns[x * self.height + y];
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scroll {
    pub magnitude: Image,
    pub phase: Image,
    /// At most one for each column, the newest last.
    pub points: VecDeque<Point>,
}

impl Scroll {
    /// Empty, and `width` columns wide. It takes its height from the first columns.
    pub fn new(width: usize) -> Self {
        let blank = Image { width: width.max(1), height: 1, pixels: vec![0; 4 * width.max(1)] };
        Self { magnitude: blank.clone(), phase: blank, points: VecDeque::new() }
    }

    pub fn push(&mut self, columns: &Columns) {
        let (width, height) = (self.magnitude.width, columns.height());
        for (image, pixels) in [(&mut self.magnitude, &columns.magnitude), (&mut self.phase, &columns.phase)] {
            if !pixels.is_empty() {
                if image.height != height {
                    *image = Image { width, height, pixels: vec![0; 4 * width * height] };
                }
                image.push(pixels);
            }
        }
        self.points.extend(&columns.points);
        self.points.drain(..self.points.len().saturating_sub(width));
    }
}

/// The columns that have scrolled past, so that a picture can be wound back.
#[derive(Clone, Debug, Default)]
pub struct Past {
    blocks: VecDeque<Columns>,
    len: usize,
}

impl Past {
    /// Forgets what lies further back than `most` columns.
    pub fn push(&mut self, columns: Columns, most: usize) {
        self.len += columns.points.len();
        self.blocks.push_back(columns);
        while let Some(oldest) = self.blocks.front().map(|it| it.points.len()).filter(|len| self.len - len >= most) {
            self.blocks.pop_front();
            self.len -= oldest;
        }
    }

    pub fn columns(&self) -> usize {
        self.len
    }

    /// The picture as it was `back` columns ago.
    pub fn scroll(&self, width: usize, back: usize) -> Scroll {
        let (mut all, mut scroll, len) = (Columns::default(), Scroll::new(width), self.len.saturating_sub(back));
        for block in &self.blocks {
            all.magnitude.extend(&block.magnitude);
            all.phase.extend(&block.phase);
            all.points.extend(&block.points);
        }
        let bytes = 4 * all.height() * len;
        all.magnitude.truncate(bytes);
        all.phase.truncate(bytes);
        all.points.truncate(len);
        scroll.push(&all);
        scroll
    }
}
