//! Gradients against finite differences, and losses against their definitions.

use burn::tensor::{Device, Tensor};
use handwave_recipe::{Layer, Loss, Optimiser, Training};
use handwave_signal::Random;
use rand::{RngExt, SeedableRng};

use super::{Learner, Parameter, Target};
use crate::{
    model::read,
    network::{Plan, matrix},
    test_signals::assert_near,
};

const CLASSES: usize = 3;
const TARGETS: [Target; 3] = [[(0, 1.0), (0, 0.0)], [(1, 0.7), (2, 0.3)], [(2, 1.0), (2, 0.0)]];

fn values(tensor: Tensor<2>) -> Vec<f32> {
    pollster::block_on(read(tensor.without_autodiff())).unwrap()
}

fn scalar(tensor: Tensor<1>) -> f32 {
    values(tensor.unsqueeze())[0]
}

fn learner(layers: &[Layer], shape: [usize; 3], loss: Loss) -> Learner {
    let training = Training {
        epochs: 1,
        min_steps: 0,
        batch: TARGETS.len(),
        learning_rate: 0.01,
        weight_decay: 0.0,
        optimiser: Optimiser::AdamW,
        annealed: false,
        loss,
        augmentation: None,
    };
    let device = Device::flex();
    let plan = Plan::new(layers, shape, CLASSES, TARGETS.len(), &device).unwrap();
    Learner::new(plan, None, &training, CLASSES, &device, Random::seed_from_u64(1))
}

fn parameters(learner: &mut Learner) -> Vec<&mut Parameter> {
    let layers = learner.layers.layers.iter_mut();
    layers
        .flat_map(|layer| {
            [&mut layer.weight, &mut layer.bias].into_iter().chain(layer.norm.as_mut().map(|norm| &mut norm.scale))
        })
        .collect()
}

/// With the same dropout each time.
fn loss_on(learner: &mut Learner, batch: &[f32]) -> Tensor<1> {
    learner.layers.random = Random::seed_from_u64(2);
    let logits = learner.plan.forward(batch.to_vec(), &mut learner.layers);
    learner.loss(logits, &TARGETS)
}

/// Compares each parameter's gradient with central differences, value by value.
fn check_gradients(layers: &[Layer], shape: [usize; 3], loss: Loss) {
    const STEP: f32 = 1e-3;
    let (mut learner, mut random) = (learner(layers, shape, loss), Random::seed_from_u64(3));
    let len = TARGETS.len() * shape.iter().product::<usize>();
    let batch: Vec<f32> = (0..len).map(|_| random.random_range(-2.0..2.0)).collect();
    let mut gradients = loss_on(&mut learner, &batch).backward();
    let gradients: Vec<Vec<f32>> =
        parameters(&mut learner).into_iter().map(|it| values(it.value.grad_remove(&mut gradients).unwrap())).collect();

    for (index, gradient) in gradients.iter().enumerate() {
        let tensor = parameters(&mut learner)[index].value.clone();
        let (columns, original) = (tensor.dims()[1], values(tensor));
        let mut loss_with = |at: usize, change: f32| {
            let mut changed = original.clone();
            changed[at] += change;
            *parameters(&mut learner)[index] = Parameter::new(matrix(changed, columns, &Device::flex()));
            scalar(loss_on(&mut learner, &batch))
        };
        let slopes: Vec<f32> =
            (0..original.len()).map(|at| (loss_with(at, STEP) - loss_with(at, -STEP)) / (2.0 * STEP)).collect();
        loss_with(0, 0.0);
        // By the whole vector, since a step may cross the kink of a ReLU or a maximum for a few values.
        let length = |values: &mut dyn Iterator<Item = f32>| values.map(|value| value * value).sum::<f32>().sqrt();
        let size = length(&mut slopes.iter().copied());
        let error = length(&mut slopes.iter().zip(gradient).map(|(slope, gradient)| slope - gradient));
        assert!(size > 0.005 && error < 0.04 * size, "parameter {index} of {layers:?}: {error} off {size}");
    }
}

fn conv(stride: [usize; 2], padded: bool, normalised: bool) -> Layer {
    Layer::Conv { channels: 4, kernel: [3, 2], stride, padded, normalised }
}

#[test]
fn gradients_pass_through_convolutions_with_batch_norm_and_max_pools() {
    let pool = |size, round_up| Layer::MaxPool { size, round_up };
    let layers = [conv([1, 1], true, true), pool([2, 2], false), conv([1, 1], true, true), pool([3, 1], true)];
    check_gradients(&layers, [8, 4, 2], Loss::CrossEntropy(0.1));
}

#[test]
fn gradients_pass_through_strides_mean_pools_and_dense_layers() {
    let layers = [conv([2, 1], false, false), Layer::MeanPool { size: [2, 2] }, Layer::Dense(6)];
    check_gradients(&layers, [9, 5, 1], Loss::CrossEntropy(0.0));
}

#[test]
fn gradients_pass_through_folded_bands_global_pools_and_dropout() {
    let layers = [conv([1, 1], true, false), Layer::FoldBands, Layer::MeanAndMax, Layer::Dropout(0.3)];
    check_gradients(&layers, [5, 2, 4], Loss::CrossEntropy(0.1));
}

#[test]
fn gradients_pass_through_the_hinge_loss_and_its_penalty() {
    check_gradients(&[], [3, 2, 1], Loss::SquaredHinge(0.05));
}

#[test]
fn the_losses_are_those_of_their_definitions() {
    let rows = [[2.0f32, -1.0, 0.5], [0.0, 0.3, -0.4], [1.5, 1.0, -2.0]];
    let found =
        |loss| scalar(learner(&[], [1, 1, 1], loss).loss(matrix(rows.concat(), CLASSES, &Device::flex()), &TARGETS));
    let mean = |each: &dyn Fn(&[f32; 3], usize, f32) -> f32| {
        let share = |target: &Target, class| target.iter().filter(|(own, _)| *own == class).map(|it| it.1).sum();
        let cells = (0..3).flat_map(|row| (0..CLASSES).map(move |class| (row, class)));
        cells.map(|(row, class)| each(&rows[row], class, share(&TARGETS[row], class))).sum::<f32>() / 3.0
    };
    let log_probability =
        |row: &[f32; 3], class: usize| row[class] - row.iter().map(|logit| logit.exp()).sum::<f32>().ln();
    let smoothed = mean(&|row, class, share| -(0.9 * share + 0.1 / 3.0) * log_probability(row, class));
    assert_near(found(Loss::CrossEntropy(0.1)), smoothed, 1e-5);
    let hinge = mean(&|row, class, share| (1.0 - (2.0 * share - 1.0) * row[class]).max(0.0).powi(2));
    assert_near(found(Loss::SquaredHinge(0.0)), hinge, 1e-5);
}

#[test]
fn the_saved_weights_answer_as_the_network_did_while_it_learnt() {
    let layers = [conv([1, 1], true, true), Layer::MaxPool { size: [2, 2], round_up: false }];
    let (mut learner, mut random) = (learner(&layers, [4, 4, 2], Loss::CrossEntropy(0.1)), Random::seed_from_u64(4));
    let batch: Vec<f32> = (0..3 * 32).map(|_| random.random_range(0.0..2.0)).collect();
    let before = scalar(loss_on(&mut learner, &batch));
    (0..40).for_each(|_| learner.step(batch.clone(), &TARGETS, 0.5));
    // The running mean and variance settle on this batch's.
    let after = (0..80).map(|_| scalar(loss_on(&mut learner, &batch))).last().unwrap();
    assert!(after < 0.7 * before, "{before} to {after}");

    let learning = values(learner.plan.forward(batch.clone(), &mut learner.layers));
    let device = Device::flex();
    let saved: Vec<_> =
        pollster::block_on(learner.finish()).unwrap().iter().map(|layer| layer.tensors(&device)).collect();
    let plan = Plan::new(&layers, [4, 4, 2], CLASSES, TARGETS.len(), &device).unwrap();
    for (saved, learning) in values(plan.forward(batch, &mut &saved[..])).into_iter().zip(learning) {
        assert_near(saved, learning, 0.05);
    }
}
