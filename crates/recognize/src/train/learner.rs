//! One network while it learns.

use burn::{
    optim::{AdamW, AdamWConfig, AdamWState, Optimizer},
    tensor::{
        Device, Tensor,
        activation::{log_softmax, relu},
    },
};
use handwave_recipe::{Loss, Optimiser, Training};
use handwave_signal::Random;
use rand::RngExt;

use crate::{
    model::read,
    network::{Learnt, Plan, Weights, matrix},
};

const EPSILON: f64 = 1e-5;
const MOMENTUM: f32 = 0.1;
/// The share of annealed training over which the rate rises.
const WARM_UP: f32 = 0.15;

/// The classes of two clips that were blended, each with its share.
pub(super) type Target = [(usize, f32); 2];

/// A tensor that is learnt, with the optimiser's memory of it.
struct Parameter {
    value: Tensor<2>,
    state: Option<AdamWState<2>>,
}

impl Parameter {
    fn new(value: Tensor<2>) -> Self {
        Self { value: value.autodiff().require_grad(), state: None }
    }
}

/// Batch norm's learnt scale, and a mean and a variance: the running ones, and those of the batch under way.
struct Norm {
    scale: Parameter,
    running: Option<[Tensor<2>; 2]>,
    batch: Option<[Tensor<2>; 2]>,
}

/// The gain and the offset that batch norm comes to. The gain is never negative, so it may follow a max pool.
fn folded(scale: Tensor<2>, bias: Tensor<2>, [mean, variance]: [Tensor<2>; 2]) -> [Tensor<2>; 2] {
    let gain = scale.abs() / (variance + EPSILON).sqrt();
    [gain.clone(), bias - mean * gain]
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
    fn product(&mut self, index: usize, input: Tensor<2>) -> Tensor<2> {
        let Layer { weight, norm, .. } = &mut self.layers[index];
        let product = input.matmul(weight.value.clone());
        if let Some(norm) = norm {
            // Written out, since Burn's own batch norm would transpose these rows several times.
            let mean = product.clone().mean_dim(0);
            let variance = relu((product.clone() * product.clone()).mean_dim(0) - mean.clone() * mean.clone());
            let now = norm.batch.insert([mean, variance]).clone().map(Tensor::without_autodiff);
            let before = norm.running.take().unwrap_or_else(|| now.clone());
            norm.running =
                Some([0, 1].map(|part| before[part].clone() * (1.0 - MOMENTUM) + now[part].clone() * MOMENTUM));
        }
        product
    }

    fn bias(&mut self, index: usize, product: Tensor<2>) -> Tensor<2> {
        let Layer { bias, norm, .. } = &mut self.layers[index];
        let Some(Norm { scale, batch, .. }) = norm else { return product + bias.value.clone() };
        let [gain, offset] =
            folded(scale.value.clone(), bias.value.clone(), batch.take().expect("the product came first"));
        product * gain + offset
    }

    fn dropout(&mut self, share: f32, input: Tensor<2>) -> Tensor<2> {
        let [rows, columns] = input.dims();
        let values =
            (0..rows * columns).map(|_| if self.random.random::<f32>() < share { 0.0 } else { 1.0 / (1.0 - share) });
        let mask = matrix(values.collect(), columns, &input.device());
        input * mask
    }
}

pub(super) struct Learner {
    plan: Plan,
    layers: Layers,
    training: Training,
    /// The first this many outputs compete. The rest are left alone.
    classes: usize,
    /// For weights, which decay, and for scales and biases, which do not.
    optimizers: [AdamW; 2],
    losses: Vec<Tensor<1>>,
}

impl Learner {
    /// Starts from random weights, or carries on from learnt ones, whose batch norm stays folded in.
    pub fn new(
        plan: Plan,
        learnt: Option<&[Learnt]>,
        training: &Training,
        classes: usize,
        device: &Device,
        mut random: Random,
    ) -> Self {
        let layers = plan.affines.iter().enumerate().map(|(index, affine)| {
            let (outputs, limit) = (affine.outputs, (1.0 / affine.inputs as f32).sqrt());
            let row = |value: f32| matrix(vec![value; outputs], outputs, device);
            let fresh = || {
                [
                    matrix(
                        (0..affine.inputs * outputs).map(|_| random.random_range(-limit..limit)).collect(),
                        outputs,
                        device,
                    ),
                    row(0.0),
                ]
            };
            let [weight, bias] = learnt.map_or_else(fresh, |learnt| learnt[index].tensors(device)).map(Parameter::new);
            let norm = (affine.normalised && learnt.is_none()).then(|| Norm {
                scale: Parameter::new(row(1.0)),
                running: None,
                batch: None,
            });
            Layer { weight, bias, norm }
        });
        let layers = layers.collect();
        let optimizers = [training.weight_decay, 0.0]
            .map(|decay| AdamWConfig::new().with_weight_decay(decay).with_epsilon(1e-8).build());
        Self { plan, layers: Layers { layers, random }, training: *training, classes, optimizers, losses: Vec::new() }
    }

    fn loss(&self, logits: Tensor<2>, targets: &[Target]) -> Tensor<1> {
        let (logits, classes) = (logits.narrow(1, 0, self.classes), self.classes);
        let wanted = |others: f32, own: f32| {
            let share = |target: &Target, class: usize| {
                target.iter().filter(|(own, _)| *own == class).map(|(_, share)| share).sum::<f32>()
            };
            let rows = targets
                .iter()
                .flat_map(|target| (0..classes).map(move |class| others + (own - others) * share(target, class)));
            matrix(rows.collect(), classes, &logits.device())
        };
        match self.training.loss {
            Loss::CrossEntropy(smoothing) => {
                let wanted = wanted(smoothing / classes as f32, 1.0 - smoothing + smoothing / classes as f32);
                (log_softmax(logits, 1) * wanted).sum() / -(targets.len() as f32)
            }
            Loss::SquaredHinge(penalty) => {
                let signs = wanted(1.0, -1.0);
                let misses = relu(logits * signs + 1.0).square().sum() / targets.len() as f32;
                self.layers
                    .layers
                    .iter()
                    .fold(misses, |loss, layer| loss + layer.weight.value.clone().square().sum() * penalty)
            }
        }
    }

    /// One step on a batch, `done` of the way through training.
    pub fn step(&mut self, batch: Vec<f32>, targets: &[Target], done: f32) {
        let logits = self.plan.forward(batch, &mut self.layers);
        let loss = self.loss(logits, targets);
        let mut gradients = loss.backward();
        self.losses.push(loss.without_autodiff());

        let falling = ((done - WARM_UP).max(0.0) / (1.0 - WARM_UP) * std::f32::consts::FRAC_PI_2).cos().powi(2);
        let schedule = if self.training.annealed { falling * (0.04 + done / WARM_UP).min(1.0) } else { 1.0 };
        let rate = self.training.learning_rate * schedule;
        let mut update = |parameter: &mut Parameter, adam: &AdamW| {
            let gradient = parameter.value.grad_remove(&mut gradients).expect("every parameter takes part in the loss");
            let value = parameter.value.clone().without_autodiff();
            let (value, state) = match self.training.optimiser {
                Optimiser::AdamW => adam.step(rate.into(), value, gradient, parameter.state.take()),
                Optimiser::Sgd => {
                    // Unclipped, a published rate of 0.1 kills every hidden unit within a few steps on a small data set.
                    let length = gradient.clone().square().sum().sqrt().clamp_min(1.0).unsqueeze();
                    (value - gradient / length * rate, None)
                }
            };
            *parameter = Parameter { state, ..Parameter::new(value) };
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

    /// The weights as a file holds them: batch norm folded in, and rounded to eight bits.
    pub async fn finish(self) -> Result<Vec<Learnt>, String> {
        let mut layers = Vec::new();
        for Layer { weight, bias, norm } in self.layers.layers {
            let (mut weight, mut bias) = (weight.value.without_autodiff(), bias.value.without_autodiff());
            if let Some(Norm { scale, running: Some(running), .. }) = norm {
                let [gain, offset] = folded(scale.value.without_autodiff(), bias, running);
                (weight, bias) = (weight * gain, offset);
            }
            let (weights, bias) = (read(weight).await?, read(bias).await?);
            let largest = |output: usize| {
                weights[output..].iter().step_by(bias.len()).fold(1e-20, |most, weight| weight.abs().max(most))
            };
            let scales: Vec<f32> = (0..bias.len()).map(|output| largest(output) / 127.0).collect();
            let weights = weights
                .iter()
                .zip(scales.iter().cycle())
                .map(|(weight, scale)| (weight / scale).round() as i8)
                .collect();
            layers.push(Learnt { weights, scales, bias });
        }
        Ok(layers)
    }
}

#[cfg(test)]
mod tests;
