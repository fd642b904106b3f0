//! Runs a recipe's layers in Burn.
//!
//! Activations are matrices with one row for each clip, frame and band, and one column for each
//! channel. A convolution gathers each position's neighbours into one row and multiplies by a
//! matrix. Burn's CPU back end does that, and its gradient, much faster than its own convolution.

use burn::tensor::{Device, Int, Tensor, TensorData, activation::relu};
use handwave_recipe::Layer;

/// A network's layers may hold this many values for one clip, which keeps a file from asking for any amount of memory.
const MAX_VALUES: usize = 1 << 24;

/// A layer with weights: `rows × inputs` times `inputs × outputs`, plus a bias.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub inputs: usize,
    pub outputs: usize,
    /// Whether training puts a batch norm after it. Saved weights have it folded in.
    #[cfg_attr(not(feature = "train"), expect(dead_code))]
    pub normalised: bool,
}

/// A learnt [`Affine`]. Eight bits for each weight halve a model's download, and cost no measurable accuracy.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Learnt {
    /// By input and output, in steps of that output's scale.
    pub weights: Vec<i8>,
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Learnt {
    /// The weight and the bias.
    pub fn tensors(&self, device: &Device) -> [Tensor<2>; 2] {
        let outputs = self.scales.len();
        let weights =
            self.weights.iter().zip(self.scales.iter().cycle()).map(|(&weight, scale)| f32::from(weight) * scale);
        [matrix(weights.collect(), outputs, device), matrix(self.bias.clone(), outputs, device)]
    }
}

/// Values row by row, as a tensor.
pub(crate) fn matrix(values: Vec<f32>, columns: usize, device: &Device) -> Tensor<2> {
    let shape = [values.len() / columns, columns];
    Tensor::from_data(TensorData::new(values, shape), device)
}

enum Step {
    /// Makes each row of the result from several rows.
    Gather {
        rows: Box<Tensor<1, Int>>,
        shape: [usize; 2],
    },
    Reshape([usize; 2]),
    /// Reduces the middle of these three axes.
    Max([usize; 3]),
    Mean([usize; 3]),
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
    /// Of the input.
    channels: usize,
    device: Device,
}

impl Plan {
    /// A dense layer to the `outputs` comes last.
    ///
    /// `None` if the layers would be unreasonably large for an input of `[frames, bands, channels]`.
    pub fn new(layers: &[Layer], shape: [usize; 3], outputs: usize, batch: usize, device: &Device) -> Option<Self> {
        let [mut frames, mut bands, mut channels] = shape;
        let mut plan = Self { steps: Vec::new(), affines: Vec::new(), channels, device: device.clone() };
        for layer in layers {
            match *layer {
                Layer::Conv { channels: width, kernel, stride, padded, normalised } => {
                    let lead = kernel.map(|size| if padded { (size - 1) / 2 } else { 0 });
                    let fitting = [0, 1]
                        .map(|axis| [frames, bands][axis].saturating_sub(if padded { 0 } else { kernel[axis] - 1 }));
                    let out = [0, 1].map(|axis| fitting[axis].div_ceil(stride[axis]).max(1));
                    plan.gather(batch, [frames, bands, channels], Reach { out, kernel, stride, lead }, width)?;
                    plan.push_affine(Affine { inputs: kernel[0] * kernel[1] * channels, outputs: width, normalised })?;
                    plan.steps.push(Step::Relu);
                    ([frames, bands], channels) = (out, width);
                }
                Layer::MaxPool { size, .. } | Layer::MeanPool { size } => {
                    let rest = size
                        .map(|size| if matches!(layer, Layer::MaxPool { round_up: true, .. }) { size - 1 } else { 0 });
                    let out = [0, 1].map(|axis| (([frames, bands][axis] + rest[axis]) / size[axis]).max(1));
                    plan.gather(
                        batch,
                        [frames, bands, channels],
                        Reach { out, kernel: size, stride: size, lead: [0, 0] },
                        1,
                    )?;
                    let shape = [batch * out[0] * out[1], size[0] * size[1], channels];
                    plan.steps.push(if matches!(layer, Layer::MaxPool { .. }) {
                        Step::Max(shape)
                    } else {
                        Step::Mean(shape)
                    });
                    [frames, bands] = out;
                }
                Layer::Dense(outputs) => {
                    plan.steps.push(Step::Reshape([batch, frames * bands * channels]));
                    plan.push_affine(Affine { inputs: frames * bands * channels, outputs, normalised: false })?;
                    plan.steps.push(Step::Relu);
                    (frames, bands, channels) = (1, 1, outputs);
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
        plan.push_affine(Affine { inputs, outputs, normalised: false })?;
        Some(plan)
    }

    fn gather(
        &mut self,
        batch: usize,
        [frames, bands, channels]: [usize; 3],
        reach: Reach,
        outputs: usize,
    ) -> Option<()> {
        let (positions, width) = (reach.out[0] * reach.out[1], reach.kernel[0] * reach.kernel[1] * channels);
        if width.max(outputs).checked_mul(positions)? > MAX_VALUES {
            return None;
        }
        let rows = reach.rows(batch, [frames, bands]);
        let count = rows.len();
        self.steps.push(Step::Gather {
            rows: Box::new(Tensor::from_data(TensorData::new(rows, [count]), &self.device)),
            shape: [batch * positions, width],
        });
        Some(())
    }

    fn push_affine(&mut self, affine: Affine) -> Option<()> {
        self.steps.push(Step::Affine(self.affines.len()));
        self.affines.push(affine);
        (affine.inputs.checked_mul(affine.outputs)? <= MAX_VALUES).then_some(())
    }

    /// # Shapes
    ///
    /// - `input`: `[batch, frames, bands, channels]`, flat
    /// - result: `[batch, outputs]` logits
    pub fn forward(&self, input: Vec<f32>, weights: &mut impl Weights) -> Tensor<2> {
        self.steps.iter().fold(matrix(input, self.channels, &self.device), |x, step| step.apply(x, weights))
    }
}

impl Step {
    fn apply(&self, x: Tensor<2>, weights: &mut impl Weights) -> Tensor<2> {
        match *self {
            Step::Max(shape) => x.reshape(shape).max_dim(1).reshape([shape[0], shape[2]]),
            Step::Mean(shape) => x.reshape(shape).mean_dim(1).reshape([shape[0], shape[2]]),
            Step::Gather { ref rows, shape } => x.select(0, Tensor::clone(rows)).reshape(shape),
            Step::Reshape(shape) => x.reshape(shape),
            Step::Affine(index) => weights.affine(index, x),
            Step::Relu => relu(x),
            Step::MeanAndMax(shape) => {
                let x = x.reshape(shape);
                Tensor::cat(vec![x.clone().mean_dim(1), x.max_dim(1)], 2).reshape([shape[0], 2 * shape[2]])
            }
            Step::Dropout(share) => weights.dropout(share, x),
        }
    }
}

/// Which positions a kernel covers. Each is `[frames, bands]`.
struct Reach {
    out: [usize; 2],
    kernel: [usize; 2],
    stride: [usize; 2],
    /// How far before the input the first kernel starts.
    lead: [usize; 2],
}

impl Reach {
    /// For every output position, the rows that its kernel covers. Beyond the edge, the edge repeats.
    fn rows(&self, batch: usize, size: [usize; 2]) -> Vec<i32> {
        let covered = |axis: usize, at: usize| {
            (0..self.kernel[axis])
                .map(move |tap| (at * self.stride[axis] + tap).saturating_sub(self.lead[axis]).min(size[axis] - 1))
        };
        let mut rows = Vec::new();
        for (clip, frame) in (0..batch).flat_map(|clip| (0..self.out[0]).map(move |frame| (clip, frame))) {
            for band in 0..self.out[1] {
                for frame in covered(0, frame) {
                    rows.extend(covered(1, band).map(|band| ((clip * size[0] + frame) * size[1] + band) as i32));
                }
            }
        }
        rows
    }
}
