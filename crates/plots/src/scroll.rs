//! The last few seconds of a stream, as images that scroll.

use std::collections::VecDeque;

use crate::columns::{Columns, Point};

/// RGBA pixels, row by row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Image {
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
