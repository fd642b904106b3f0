//! Runs a recipe's layers in Burn.
//!
//! Activations are matrices with one row for each clip, frame and band, and one column for each
//! channel. A convolution gathers each position's neighbours into one row and multiplies by a
//! matrix. Burn's CPU back end does that, and its gradient, much faster than its own convolution.

use burn::tensor::{Device, Int, Tensor, TensorData, activation::relu};
use handwave_recipe::Layer;

/// A network's layers may hold this many values in all for one clip, which keeps a file from asking for any amount of memory.
const MAX_VALUES: usize = 1 << 25;

/// A layer with weights of `inputs × outputs`, whose bias is added to so many `rows`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub rows: usize,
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
    /// Makes each row of the result from several rows, or from several values if `by_value`.
    Gather {
        places: Box<Tensor<1, Int>>,
        by_value: bool,
        shape: [usize; 2],
    },
    Reshape([usize; 2]),
    /// Reduces so many equal blocks of rows to one.
    Max(usize),
    Mean(usize),
    Product(usize),
    Bias(usize),
    Relu,
    MeanAndMax([usize; 3]),
    Dropout(f32),
}

/// What differs between running a network and training it.
pub(crate) trait Weights {
    fn product(&mut self, index: usize, input: Tensor<2>) -> Tensor<2>;

    /// What is left of the layer once its product has been pooled.
    fn bias(&mut self, index: usize, product: Tensor<2>) -> Tensor<2>;

    fn dropout(&mut self, _share: f32, input: Tensor<2>) -> Tensor<2> {
        input
    }
}

/// Each layer's weight and bias.
impl Weights for &[[Tensor<2>; 2]] {
    fn product(&mut self, index: usize, input: Tensor<2>) -> Tensor<2> {
        input.matmul(self[index][0].clone())
    }

    fn bias(&mut self, index: usize, product: Tensor<2>) -> Tensor<2> {
        product + self[index][1].clone()
    }
}

/// The layers of a network, laid out for one size of batch.
pub(crate) struct Plan {
    steps: Vec<Step>,
    pub affines: Vec<Affine>,
    /// How many more values the layers may hold.
    room: usize,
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
        let mut plan =
            Self { steps: Vec::new(), affines: Vec::new(), room: MAX_VALUES, channels, device: device.clone() };
        let mut layers = layers.iter().peekable();
        while let Some(layer) = layers.next() {
            match *layer {
                Layer::Conv { channels: width, kernel, stride, padded, normalised } => {
                    let reach = Reach::of_convolution([frames, bands], kernel, stride, padded);
                    // Pooling first leaves less to add a bias to and to rectify, and gives the same.
                    let pool = layers.next_if(|next| matches!(next, Layer::MaxPool { .. }));
                    let pool = Reach::of_pool(reach.out, pool.unwrap_or(&Layer::MeanPool { size: [1, 1] }));
                    plan.gather(batch, channels, &reach, &pool, width)?;
                    plan.push_affine(
                        Affine {
                            rows: batch * pool.out[0] * pool.out[1],
                            inputs: reach.taps() * channels,
                            outputs: width,
                            normalised,
                        },
                        pool.taps(),
                    )?;
                    plan.steps.push(Step::Relu);
                    ([frames, bands], channels) = (pool.out, width);
                }
                Layer::MaxPool { .. } | Layer::MeanPool { .. } => {
                    let pool = Reach::of_pool([frames, bands], layer);
                    plan.gather(
                        batch,
                        channels,
                        &Reach::of_convolution([frames, bands], [1, 1], [1, 1], true),
                        &pool,
                        1,
                    )?;
                    plan.steps
                        .push(if matches!(layer, Layer::MaxPool { .. }) { Step::Max } else { Step::Mean }(pool.taps()));
                    [frames, bands] = pool.out;
                }
                Layer::Dense(outputs) => {
                    plan.steps.push(Step::Reshape([batch, frames * bands * channels]));
                    plan.push_affine(
                        Affine { rows: batch, inputs: frames * bands * channels, outputs, normalised: false },
                        1,
                    )?;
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
        plan.push_affine(Affine { rows: batch, inputs, outputs, normalised: false }, 1)?;
        Some(plan)
    }

    /// One row for each position of a convolution that is pooled: a block of rows for each place within the pool.
    fn gather(&mut self, batch: usize, channels: usize, reach: &Reach, pool: &Reach, outputs: usize) -> Option<()> {
        let (positions, width) = (pool.taps() * pool.out[0] * pool.out[1], reach.taps() * channels);
        self.room = self.room.checked_sub(width.max(outputs).checked_mul(positions)?)?;
        // Copying a row has a price of its own, which a few values do not repay.
        let (by_value, mut places) = (channels < 4, Vec::new());
        let each = if by_value { channels } else { 1 };
        for (place, clip) in (0..pool.taps()).flat_map(|place| (0..batch).map(move |clip| (place, clip))) {
            for at in (0..pool.out[0] * pool.out[1]).map(|at| pool.covered([at / pool.out[1], at % pool.out[1]], place))
            {
                for [frame, band] in (0..reach.taps()).map(|tap| reach.covered(at, tap)) {
                    let row = (clip * reach.size[0] + frame) * reach.size[1] + band;
                    places.extend((row * each..(row + 1) * each).map(|place| place as i32));
                }
            }
        }
        let count = places.len();
        let places = Box::new(Tensor::from_data(TensorData::new(places, [count]), &self.device));
        self.steps.push(Step::Gather { places, by_value, shape: [batch * positions, width] });
        Some(())
    }

    /// Takes the greatest of so many blocks of the product.
    fn push_affine(&mut self, affine: Affine, pooled: usize) -> Option<()> {
        let index = self.affines.len();
        self.steps.extend([Step::Product(index), Step::Max(pooled), Step::Bias(index)]);
        self.affines.push(affine);
        self.room = self.room.checked_sub(affine.inputs.checked_mul(affine.outputs)?)?;
        Some(())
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
            Step::Max(blocks) => greatest(x, blocks),
            Step::Mean(blocks) => {
                let [rows, columns] = x.dims();
                x.reshape([blocks, rows / blocks * columns]).mean_dim(0).reshape([rows / blocks, columns])
            }
            Step::Gather { ref places, by_value: true, shape } => {
                x.reshape([1, -1]).select(1, Tensor::clone(places)).reshape(shape)
            }
            Step::Gather { ref places, shape, .. } => x.select(0, Tensor::clone(places)).reshape(shape),
            Step::Reshape(shape) => x.reshape(shape),
            Step::Product(index) => weights.product(index, x),
            Step::Bias(index) => weights.bias(index, x),
            Step::Relu => relu(x),
            Step::MeanAndMax(shape) => {
                let x = x.reshape(shape);
                Tensor::cat(vec![x.clone().mean_dim(1), x.max_dim(1)], 2).reshape([shape[0], 2 * shape[2]])
            }
            Step::Dropout(share) => weights.dropout(share, x),
        }
    }
}

/// The greatest of so many blocks of rows. By halves where it can, since each cut costs its gradient a whole copy.
fn greatest(x: Tensor<2>, blocks: usize) -> Tensor<2> {
    let parts = if blocks.is_multiple_of(2) { 2 } else { blocks };
    // Burn's own maximum goes value by value, and these three steps go by whole registers.
    let greater = |most: Tensor<2>, next: Tensor<2>| relu(next - most.clone()) + most;
    match blocks {
        1 => x,
        _ => greatest(x.chunk(parts, 0).into_iter().reduce(greater).expect("there are parts"), blocks / parts),
    }
}

/// Which positions a kernel covers. Each is `[frames, bands]`.
struct Reach {
    size: [usize; 2],
    out: [usize; 2],
    kernel: [usize; 2],
    stride: [usize; 2],
    /// How far before the input the first kernel starts.
    lead: [usize; 2],
}

impl Reach {
    fn of_convolution(size: [usize; 2], kernel: [usize; 2], stride: [usize; 2], padded: bool) -> Self {
        let fitting = |axis: usize| size[axis].saturating_sub(if padded { 0 } else { kernel[axis] - 1 });
        let lead = kernel.map(|size| if padded { (size - 1) / 2 } else { 0 });
        Self { size, out: [0, 1].map(|axis| fitting(axis).div_ceil(stride[axis]).max(1)), kernel, stride, lead }
    }

    fn of_pool(size: [usize; 2], layer: &Layer) -> Self {
        let (Layer::MaxPool { size: kernel, .. } | Layer::MeanPool { size: kernel }) = *layer else {
            unreachable!("it is a pool")
        };
        let rest =
            |axis: usize| if matches!(layer, Layer::MaxPool { round_up: true, .. }) { kernel[axis] - 1 } else { 0 };
        let out = [0, 1].map(|axis| ((size[axis] + rest(axis)) / kernel[axis]).max(1));
        Self { size, out, kernel, stride: kernel, lead: [0, 0] }
    }

    fn taps(&self) -> usize {
        self.kernel[0] * self.kernel[1]
    }

    /// The position under one tap of the kernel at an output position. Beyond the edge, the edge repeats.
    fn covered(&self, at: [usize; 2], tap: usize) -> [usize; 2] {
        let tap = [tap / self.kernel[1], tap % self.kernel[1]];
        [0, 1].map(|axis| {
            (at[axis] * self.stride[axis] + tap[axis]).saturating_sub(self.lead[axis]).min(self.size[axis] - 1)
        })
    }
}
