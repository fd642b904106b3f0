//! The networks against a restatement that works out one value at a time.

use handwave_recipe::{Layer, Prediction};
use handwave_recognize::{Device, Model};
use handwave_signal::Random;
use rand::{RngExt, SeedableRng};
use safetensors::SafeTensors;

/// By frame, band and channel.
type Picture = Vec<Vec<Vec<f32>>>;

fn affine(file: &SafeTensors<'_>, name: &str, input: &[f32]) -> Vec<f32> {
    let part = |part: &str| file.tensor(&format!("{name}.{part}")).unwrap().data();
    let [scales, bias] = ["scale", "bias"]
        .map(|name| part(name).as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect::<Vec<_>>());
    let weights = part("weight");
    let sum = |output: usize| {
        input
            .iter()
            .zip(weights[output..].iter().step_by(bias.len()))
            .map(|(value, &weight)| value * f32::from(weight as i8))
            .sum::<f32>()
    };
    (0..bias.len()).map(|output| sum(output) * scales[output] + bias[output]).collect()
}

/// `each` is given the cells under the kernel at every position.
fn slide(
    x: &Picture,
    kernel: [usize; 2],
    stride: [usize; 2],
    padded: bool,
    each: impl Fn(Vec<Vec<f32>>) -> Vec<f32>,
) -> Picture {
    let places = |axis: usize| {
        let (size, lead) = ([x.len(), x[0].len()][axis], if padded { (kernel[axis] - 1) / 2 } else { 0 });
        let starts = (0..if padded { size } else { size + 1 - kernel[axis] }).step_by(stride[axis]);
        starts.map(move |start| (start..start + kernel[axis]).map(move |at| at.saturating_sub(lead).min(size - 1)))
    };
    let row = |frames: &dyn Fn() -> Vec<usize>| {
        places(1)
            .map(|bands| {
                each(
                    frames()
                        .into_iter()
                        .flat_map(|frame| bands.clone().map(move |band| x[frame][band].clone()))
                        .collect(),
                )
            })
            .collect()
    };
    places(0).map(|frames| row(&|| frames.clone().collect())).collect()
}

fn by_channel(cells: &[Vec<f32>], join: fn(f32, f32) -> f32) -> Vec<f32> {
    (0..cells[0].len()).map(|channel| cells.iter().map(|cell| cell[channel]).reduce(join).unwrap()).collect()
}

fn logits(file: &SafeTensors<'_>, member: usize, layers: &[Layer], mut x: Picture) -> Vec<f32> {
    let mut names = (0..).map(|layer| format!("{member}.{layer}"));
    let rectified = |name: &str, input: Vec<f32>| {
        affine(file, name, &input).into_iter().map(|value| value.max(0.0)).collect::<Vec<_>>()
    };
    for layer in layers {
        x = match *layer {
            Layer::Conv { kernel, stride, padded, .. } => {
                let name = names.next().unwrap();
                slide(&x, kernel, stride, padded, |cells| rectified(&name, cells.concat()))
            }
            Layer::MaxPool { size, round_up } => slide(&x, size, size, round_up, |cells| by_channel(&cells, f32::max)),
            Layer::MeanPool { size } => slide(&x, size, size, false, |cells| {
                by_channel(&cells, |a, b| a + b).iter().map(|sum| sum / cells.len() as f32).collect()
            }),
            Layer::Dense(_) => vec![vec![rectified(&names.next().unwrap(), x.concat().concat())]],
            Layer::FoldBands => x.iter().map(|frame| vec![frame.concat()]).collect(),
            Layer::MeanAndMax => {
                let cells = x.concat();
                let means = by_channel(&cells, |a, b| a + b).into_iter().map(|sum| sum / cells.len() as f32);
                vec![vec![means.chain(by_channel(&cells, f32::max)).collect()]]
            }
            Layer::Dropout(_) => x,
        };
    }
    affine(file, &names.next().unwrap(), &x.concat().concat())
}

#[test]
fn strides_padding_and_pools_give_what_plain_loops_give() {
    let mut random = Random::seed_from_u64(1);
    for bytes in [
        &include_bytes!("../../../public/models/digits.safetensors")[..],
        include_bytes!("../../../tests/stored/1/network.safetensors"),
    ] {
        let (file, runner) =
            (SafeTensors::deserialize(bytes).unwrap(), Model::from_bytes(bytes).unwrap().on(&Device::flex()));
        let (recipe, mut inputs, mut expected) = (&runner.header().recipe, Vec::new(), Vec::new());
        for (number, member) in recipe.members().iter().enumerate() {
            let [frames, bands, channels] = recipe.front.shape(member.view);
            let mut cell = |_| (0..channels).map(|_| random.random::<f32>()).collect();
            let picture: Picture = (0..frames).map(|_| (0..bands).map(&mut cell).collect()).collect();
            inputs.push(picture.concat().concat());
            expected.push(logits(&file, number, &member.layers, picture));
        }
        let (found, expected) =
            (pollster::block_on(runner.run(inputs)).unwrap(), Prediction::from_logits(runner.header(), &expected));
        for (found, expected) in found.members.concat().into_iter().zip(expected.members.concat()) {
            assert!((found.ln() - expected.ln()).abs() < 1e-2, "{}: {found} against {expected}", recipe.name);
        }
    }
}
