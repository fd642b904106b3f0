//! Short-time Fourier transforms.

use std::{cell::RefCell, sync::Arc};

use num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftPlanner};

use crate::{
    fir::hann,
    framer::Framer,
    lanes::{dot, widest},
};

thread_local! {
    static PLANNER: RefCell<FftPlanner<f32>> = RefCell::new(FftPlanner::new());
    static REAL_PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

/// A forward transform of any length. With one place that plans, a page holds the transforms' code once.
#[inline(never)]
pub fn fft(len: usize) -> Arc<dyn Fft<f32>> {
    PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(len))
}

/// The same for a few short transforms. In WebAssembly it does without SIMD, whose code is 50 kB of a page's download.
#[inline(never)]
pub fn occasional_fft(len: usize) -> Arc<dyn Fft<f32>> {
    if cfg!(target_arch = "wasm32") { rustfft::FftPlannerScalar::new().plan_fft_forward(len) } else { fft(len) }
}

/// The complex spectrum of a baseband, frame by frame.
///
/// Frame `t` starts at sample `t * hop_len`; nothing is padded. Bins run from the most negative
/// frequency to the most positive, with 0 Hz at `fft_len / 2`, so bins above the middle mean
/// approach. A tone has its own amplitude in its bin, and its phase at the middle of the window.
pub struct Stft {
    framer: Framer<Complex32>,
    window: Vec<f32>,
    fft: Arc<dyn Fft<f32>>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Stft {
    /// Needs `hop_len <= window_len <= fft_len`, and an even `fft_len`.
    pub fn new(window_len: usize, hop_len: u32, fft_len: usize) -> Self {
        assert!(window_len <= fft_len && fft_len.is_multiple_of(2));
        let fft = fft(fft_len);
        Self {
            framer: Framer::new(window_len, hop_len, 1),
            window: hann(window_len),
            spectrum: vec![Complex32::ZERO; fft_len],
            scratch: vec![Complex32::ZERO; fft.get_inplace_scratch_len()],
            fft,
        }
    }

    /// Takes a block of any length and lends out each finished frame. Does not allocate.
    pub fn push(&mut self, samples: &[Complex32], mut on_frame: impl FnMut(&[Complex32])) {
        self.framer.push(samples, |window| {
            // The middle of the window comes first.
            let (half, len) = (self.window.len() / 2, self.spectrum.len());
            self.spectrum.fill(Complex32::ZERO);
            for (from, to) in [(0..half, len - half), (half..self.window.len(), 0)] {
                let weighed = window.samples[from.clone()].iter().zip(&self.window[from]);
                self.spectrum[to..].iter_mut().zip(weighed).for_each(|(out, (sample, weight))| *out = sample * weight);
            }
            self.fft.process_with_scratch(&mut self.spectrum, &mut self.scratch);
            let (positive, negative) = self.spectrum.split_at_mut(self.fft.len() / 2);
            positive.swap_with_slice(negative);
            on_frame(&self.spectrum);
        });
    }
}

/// The one-sided power spectral density of audio, frame by frame, in power per hertz.
///
/// Densities do not depend on the sample rate or the window, so features made from them carry
/// over between devices.
pub struct Density {
    framer: Framer<f32>,
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    input: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
    density: Vec<f32>,
    bin_hz: f32,
}

impl Density {
    /// `frame_rate_hz` frames a second, each of `window_len` samples padded to a power of two.
    /// A window that is just longer than one is folded onto it, which only puts the bins further apart.
    pub fn new(sample_rate_hz: u32, window_len: usize, frame_rate_hz: u32) -> Self {
        let fft =
            REAL_PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward((window_len * 9 / 10).next_power_of_two()));
        let mut window = hann(window_len);
        let energy: f32 = dot(&window, &window);
        let scale = (2.0 / (energy * sample_rate_hz as f32)).sqrt();
        window.iter_mut().for_each(|weight| *weight *= scale);
        Self {
            framer: Framer::new(window_len, sample_rate_hz, frame_rate_hz),
            window,
            input: fft.make_input_vec(),
            spectrum: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            density: vec![0.0; fft.complex_len()],
            bin_hz: sample_rate_hz as f32 / fft.len() as f32,
            fft,
        }
    }

    /// Bin `k` lies at `k * bin_hz`.
    pub fn bin_hz(&self) -> f32 {
        self.bin_hz
    }

    pub fn bins(&self) -> usize {
        self.density.len()
    }

    /// Takes a block of any length and lends out each finished frame, and the samples that it
    /// was made from. Does not allocate.
    pub fn push(&mut self, samples: &[f32], on_frame: impl FnMut(&[f32], &[f32])) {
        self.push_some(samples, || true, on_frame);
    }

    /// The same for those frames that `is_wanted`, which is asked before each.
    pub fn push_some(
        &mut self,
        samples: &[f32],
        mut is_wanted: impl FnMut() -> bool,
        mut on_frame: impl FnMut(&[f32], &[f32]),
    ) {
        widest(
            #[inline(always)]
            || {
                self.framer.push(
                    samples,
                    #[inline(always)]
                    |window| {
                        if !is_wanted() {
                            return;
                        }
                        let len = self.window.len().min(self.input.len());
                        for ((out, sample), weight) in self.input.iter_mut().zip(window.samples).zip(&self.window) {
                            *out = sample * weight;
                        }
                        for ((out, sample), weight) in
                            self.input.iter_mut().zip(&window.samples[len..]).zip(&self.window[len..])
                        {
                            *out += sample * weight;
                        }
                        self.input[len..].fill(0.0);
                        self.fft
                            .process_with_scratch(&mut self.input, &mut self.spectrum, &mut self.scratch)
                            .expect("the plan made these buffers");
                        for (density, bin) in self.density.iter_mut().zip(&self.spectrum) {
                            *density = bin.norm_sqr();
                        }
                        on_frame(&self.density, window.samples);
                    },
                )
            },
        );
    }
}
