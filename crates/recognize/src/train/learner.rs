//! One network while it learns.

use burn::{
    optim::{AdamW, AdamWConfig, AdamWState, Optimizer},
    tensor::{Device, Tensor, TensorData, activation::log_softmax, module::batch_norm_train},
};
use half::f16;
use handwave_recipe::Training;
use handwave_signal::Random;
use rand::RngExt;

use crate::{
    model::read,
    network::{Matrix, Plan, Weights},
};

const EPSILON: f64 = 1e-5;
const MOMENTUM: f32 = 0.05;
/// The share of training over which the rate rises.
const WARM_UP: f32 = 0.15;

/// A tensor that is learnt, with the optimiser's memory of it.
struct Parameter {
    value: Tensor<2>,
    state: Option<AdamWState<2>>,
}

/// Batch norm's learnt scale, and its running mean and variance.
struct Norm {
    scale: Parameter,
    mean: Tensor<1>,
    variance: Tensor<1>,
}

struct Layer {
    weight: Parameter,
    bias: Parameter,
    norm: Option<Norm>,
}

struct Layers {
    layers: Vec<Layer>,
    /// Burn's own generator is shared between threads, so it would not repeat.
    random: Random,
}

impl Weights for Layers {
    fn affine(&mut self, index: usize, input: Tensor<2>) -> Tensor<2> {
        let Layer { weight, bias, norm } = &mut self.layers[index];
        let product = input.matmul(weight.value.clone());
        let Some(norm) = norm else { return product + bias.value.clone() };
        let flat = |parameter: &Parameter| parameter.value.clone().reshape([-1]);
        let result = batch_norm_train(product, flat(&norm.scale), flat(bias), EPSILON);
        let blend = |running: &Tensor<1>, now: Tensor<1>| {
            running.clone() * (1.0 - MOMENTUM) + now.without_autodiff() * MOMENTUM
        };
        (norm.mean, norm.variance) = (blend(&norm.mean, result.mean), blend(&norm.variance, result.variance));
        result.output
    }

    fn dropout(&mut self, share: f32, input: Tensor<2>) -> Tensor<2> {
        let shape = input.dims();
        let values = (0..shape[0] * shape[1])
            .map(|_| if self.random.random::<f32>() < share { 0.0 } else { 1.0 / (1.0 - share) });
        let mask = Matrix { shape, values: values.collect() }.tensor(&input.device());
        input * mask
    }
}

pub(super) struct Learner {
    plan: Plan,
    layers: Layers,
    training: Training,
    /// For weights, which decay, and for scales and biases, which do not.
    optimizers: [AdamW; 2],
    losses: Vec<Tensor<1>>,
}

impl Learner {
    pub fn new(plan: Plan, training: &Training, device: &Device, mut random: Random) -> Self {
        let parameter = |shape: [usize; 2], values| Parameter {
            value: Matrix { shape, values }.tensor(device).require_grad(),
            state: None,
        };
        let plain = device.clone().without_autodiff();
        let layers = plan.affines.iter().map(|affine| {
            let (outputs, limit) = (affine.outputs, (1.0 / affine.inputs as f32).sqrt());
            Layer {
                weight: parameter(
                    [affine.inputs, outputs],
                    (0..affine.inputs * outputs).map(|_| random.random_range(-limit..limit)).collect(),
                ),
                bias: parameter([1, outputs], vec![0.0; outputs]),
                norm: affine.normalised.then(|| Norm {
                    scale: parameter([1, outputs], vec![1.0; outputs]),
                    mean: Tensor::zeros([outputs], &plain),
                    variance: Tensor::zeros([outputs], &plain),
                }),
            }
        });
        let layers = layers.collect();
        let optimizers = [training.weight_decay, 0.0]
            .map(|decay| AdamWConfig::new().with_weight_decay(decay).with_epsilon(1e-8).build());
        Self { plan, layers: Layers { layers, random }, training: training.clone(), optimizers, losses: Vec::new() }
    }

    /// One step on a batch, `done` of the way through training.
    pub fn step(&mut self, batch: Vec<f32>, targets: &[usize], done: f32) {
        let logits = self.plan.forward(batch, &mut self.layers);
        let ([clips, outputs], smoothing) = (logits.dims(), self.training.label_smoothing);
        let mut wanted = vec![smoothing / outputs as f32; clips * outputs];
        targets.iter().enumerate().for_each(|(clip, target)| wanted[clip * outputs + target] += 1.0 - smoothing);
        let wanted = Tensor::from_data(TensorData::new(wanted, [clips, outputs]), &logits.device());
        let loss = (log_softmax(logits, 1) * wanted).sum() * (-1.0 / clips as f32);
        let mut gradients = loss.backward();
        self.losses.push(loss.without_autodiff());

        let falling = ((done - WARM_UP).max(0.0) / (1.0 - WARM_UP) * std::f32::consts::FRAC_PI_2).cos().powi(2);
        let rate = f64::from(self.training.learning_rate * falling * (0.04 + done / WARM_UP).min(1.0));
        let mut update = |parameter: &mut Parameter, optimizer: &AdamW| {
            let gradient = parameter.value.grad_remove(&mut gradients).expect("every parameter takes part in the loss");
            let (value, state) =
                optimizer.step(rate, parameter.value.clone().without_autodiff(), gradient, parameter.state.take());
            *parameter = Parameter { value: value.autodiff().require_grad(), state };
        };
        for layer in &mut self.layers.layers {
            update(&mut layer.weight, &self.optimizers[0]);
            update(&mut layer.bias, &self.optimizers[1]);
            layer.norm.iter_mut().for_each(|norm| update(&mut norm.scale, &self.optimizers[1]));
        }
    }

    /// The mean loss since this was last asked.
    pub async fn take_loss(&mut self) -> Result<f32, String> {
        Ok(read(Tensor::cat(std::mem::take(&mut self.losses), 0).mean()).await?[0])
    }

    /// The weights as a file holds them: batch norm folded in, and rounded to half precision.
    pub async fn finish(self) -> Result<Vec<[Matrix; 2]>, String> {
        let mut layers = Vec::new();
        for Layer { weight, bias, norm } in self.layers.layers {
            let (mut weight, mut bias) = (weight.value.without_autodiff(), bias.value.without_autodiff());
            if let Some(Norm { scale, mean, variance }) = norm {
                let gain = scale.value.without_autodiff() / (variance + EPSILON).sqrt().unsqueeze();
                (weight, bias) = (weight * gain.clone(), bias - mean.unsqueeze() * gain);
            }
            layers.push([rounded(weight).await?, rounded(bias).await?]);
        }
        Ok(layers)
    }
}

async fn rounded(tensor: Tensor<2>) -> Result<Matrix, String> {
    let shape = tensor.dims();
    let round = |value: f32| f16::from_f32(value.clamp(f16::MIN.to_f32(), f16::MAX.to_f32())).to_f32();
    Ok(Matrix { shape, values: read(tensor).await?.into_iter().map(round).collect() })
}
