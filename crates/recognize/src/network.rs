//! Runs a recipe's layers in Burn.
//!
//! Activations are matrices with one row for each clip, frame and band, and one column for each
//! channel. A convolution gathers each position's neighbours into one row and multiplies by a
//! matrix. Burn's CPU back end does that, and its gradient, much faster than its own convolution.

use burn::tensor::{Device, Int, Tensor, TensorData, activation::relu};
use handwave_recipe::Layer;

/// A network's layers may hold this many values for one clip, which keeps a file from asking for any amount of memory.
const MAX_VALUES: usize = 1 << 24;

/// Weights on the host, row by row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn tensor(&self, device: &Device) -> Tensor<2> {
        Tensor::from_data(TensorData::new(self.values.clone(), self.shape), device)
    }
}

/// A layer with weights: `rows × inputs` times `inputs × outputs`, plus a bias.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub inputs: usize,
    pub outputs: usize,
    /// Whether training puts a batch norm after it. Saved weights have it folded in.
    pub normalised: bool,
}

enum Step {
    /// Makes each row of the result from several rows.
    Gather {
        rows: Tensor<1, Int>,
        shape: [usize; 2],
    },
    Reshape([usize; 2]),
    Affine(usize),
    Relu,
    MeanAndMax([usize; 3]),
    Dropout(f32),
}

/// What differs between running a network and training it.
pub(crate) trait Weights {
    fn affine(&mut self, index: usize, input: Tensor<2>) -> Tensor<2>;

    fn dropout(&mut self, _share: f32, input: Tensor<2>) -> Tensor<2> {
        input
    }
}

/// Each layer's weight and bias.
impl Weights for &[[Tensor<2>; 2]] {
    fn affine(&mut self, index: usize, input: Tensor<2>) -> Tensor<2> {
        let [weight, bias] = self[index].clone();
        input.matmul(weight) + bias
    }
}

/// The layers of a network, laid out for one size of batch.
pub(crate) struct Plan {
    steps: Vec<Step>,
    pub affines: Vec<Affine>,
    input: [usize; 2],
    device: Device,
}

impl Plan {
    /// `None` if the layers would be unreasonably large for an input of `[frames, bands, channels]`.
    pub fn new(layers: &[Layer], shape: [usize; 3], outputs: usize, batch: usize, device: &Device) -> Option<Self> {
        let [mut frames, mut bands, mut channels] = shape;
        let mut plan = Self {
            steps: Vec::new(),
            affines: Vec::new(),
            input: [batch * frames * bands, channels],
            device: device.clone(),
        };
        for layer in layers {
            match *layer {
                Layer::Conv { channels: width, kernel, stride } => {
                    let out = [frames.div_ceil(stride[0]), bands.div_ceil(stride[1])];
                    let inputs = kernel[0] * kernel[1] * channels;
                    if inputs.max(width).checked_mul(out[0] * out[1])?.max(inputs.checked_mul(width)?) > MAX_VALUES {
                        return None;
                    }
                    let rows = neighbours(batch, [frames, bands], out, kernel, stride);
                    let rows = Tensor::from_data(
                        TensorData::new(rows, [batch * out[0] * out[1] * kernel[0] * kernel[1]]),
                        device,
                    );
                    plan.steps.push(Step::Gather { rows, shape: [batch * out[0] * out[1], inputs] });
                    plan.push_affine(Affine { inputs, outputs: width, normalised: true });
                    plan.steps.push(Step::Relu);
                    ([frames, bands], channels) = (out, width);
                }
                Layer::FoldBands => {
                    (bands, channels) = (1, bands * channels);
                    plan.steps.push(Step::Reshape([batch * frames, channels]));
                }
                Layer::MeanAndMax => {
                    plan.steps.push(Step::MeanAndMax([batch, frames * bands, channels]));
                    (frames, bands, channels) = (1, 1, 2 * channels);
                }
                Layer::Dropout(share) => plan.steps.push(Step::Dropout(share)),
            }
        }
        let inputs = frames * bands * channels;
        plan.steps.push(Step::Reshape([batch, inputs]));
        plan.push_affine(Affine { inputs, outputs, normalised: false });
        (inputs.checked_mul(outputs)? <= MAX_VALUES).then_some(plan)
    }

    fn push_affine(&mut self, affine: Affine) {
        self.steps.push(Step::Affine(self.affines.len()));
        self.affines.push(affine);
    }

    /// # Shapes
    ///
    /// - `input`: `[batch, frames, bands, channels]`, flat
    /// - result: `[batch, outputs]` logits
    pub fn forward(&self, input: Vec<f32>, weights: &mut impl Weights) -> Tensor<2> {
        let input = Tensor::from_data(TensorData::new(input, self.input), &self.device);
        self.steps.iter().fold(input, |x, step| match *step {
            Step::Gather { ref rows, shape } => x.select(0, rows.clone()).reshape(shape),
            Step::Reshape(shape) => x.reshape(shape),
            Step::Affine(index) => weights.affine(index, x),
            Step::Relu => relu(x),
            Step::MeanAndMax(shape) => {
                let x = x.reshape(shape);
                Tensor::cat(vec![x.clone().mean_dim(1), x.max_dim(1)], 2).reshape([shape[0], 2 * shape[2]])
            }
            Step::Dropout(share) => weights.dropout(share, x),
        })
    }
}

/// For every output position, the rows that its kernel covers. Beyond the edge, the edge repeats.
fn neighbours(batch: usize, size: [usize; 2], out: [usize; 2], kernel: [usize; 2], stride: [usize; 2]) -> Vec<i32> {
    let covered = |axis: usize, at: usize| {
        (0..kernel[axis])
            .map(move |tap| (at * stride[axis] + tap).saturating_sub((kernel[axis] - 1) / 2).min(size[axis] - 1))
    };
    let mut rows = Vec::new();
    for (clip, frame) in (0..batch).flat_map(|clip| (0..out[0]).map(move |frame| (clip, frame))) {
        for band in 0..out[1] {
            for frame in covered(0, frame) {
                rows.extend(covered(1, band).map(|band| ((clip * size[0] + frame) * size[1] + band) as i32));
            }
        }
    }
    rows
}
