//! A trained model, and running it on a device.

use burn::tensor::{Device, Tensor};
use handwave_recipe::{Header, Prediction};
use handwave_signal::{Kind, SignalError, clip::Clip};

use crate::{
    features,
    network::{Affine, Learnt, Plan, matrix},
    templates::Matcher,
};

/// Why a clip got no answer.
#[derive(Debug, thiserror::Error)]
pub enum PredictError {
    #[error("the model is for {model} signals, and this is {clip}")]
    WrongKind { model: Kind, clip: Kind },
    #[error(transparent)]
    Signal(#[from] SignalError),
    #[error("the networks gave no usable result: {0}")]
    Device(String),
}

/// A header and weights whose shapes agree with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) header: Header,
    /// For each member, its layers.
    pub(crate) weights: Vec<Vec<Learnt>>,
    /// The examples that it holds, as their inputs.
    pub(crate) templates: Vec<Vec<f32>>,
}

impl Model {
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Says on the model's card what it was trained and tested on.
    pub fn describe(&mut self, about: String) {
        self.header.card.about = about;
    }

    /// Each member's input for a clip.
    pub fn inputs(&self, clip: &Clip) -> Result<Vec<Vec<f32>>, PredictError> {
        let recipe = &self.header.recipe;
        if clip.kind() != recipe.kind() {
            return Err(PredictError::WrongKind { model: recipe.kind(), clip: clip.kind() });
        }
        Ok(features::inputs(clip, recipe)?)
    }

    /// The inputs for a moment of nothing, to warm a device up with.
    pub fn blank_inputs(&self) -> Vec<Vec<f32>> {
        let nothing = match self.header.kind() {
            Kind::Sonar => Clip::Sonar { band: vec![1.0.into(); 1000], carrier_hz: 19_000.0 },
            Kind::Scratch => Clip::Scratch { samples: vec![0.0; 4000], sample_rate_hz: 16_000 },
            Kind::Handwriting => Clip::Handwriting { rows: vec![[0.0; 18], [1.0; 18]], secs: 1.0 },
        };
        self.inputs(&nothing).expect("a checked model takes any clip of its kind")
    }

    /// Puts the weights on a device.
    pub fn on(self, device: &Device) -> Runner {
        let plans = plans(&self.header, 1, device).expect("a model's layers were planned when it was made");
        let upload = |(plan, layers): (Plan, &Vec<Learnt>)| {
            // A bias as large as its layer is added in one sweep.
            let spread = |(layer, affine): (&Learnt, &Affine)| {
                let [weight, _] = layer.tensors(device);
                [weight, matrix(layer.bias.repeat(affine.rows), affine.outputs, device)]
            };
            let tensors = layers.iter().zip(&plan.affines).map(spread).collect();
            (plan, tensors)
        };
        let networks = plans.into_iter().zip(&self.weights).map(upload).collect();
        Runner { networks, matcher: Matcher::new(&self.header.recipe, &self.templates), model: self }
    }
}

/// The plan of each member; `None` if one is unreasonably large.
pub(crate) fn plans(header: &Header, batch: usize, device: &Device) -> Option<Vec<Plan>> {
    let recipe = &header.recipe;
    recipe
        .members()
        .iter()
        .map(|member| Plan::new(&member.layers, recipe.front.shape(member.view), header.outputs(), batch, device))
        .collect()
}

/// A model that is ready to answer.
pub struct Runner {
    model: Model,
    networks: Vec<(Plan, Vec<[Tensor<2>; 2]>)>,
    /// For a model that holds examples.
    matcher: Option<Matcher>,
}

impl Runner {
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn header(&self) -> &Header {
        &self.model.header
    }

    /// Judges [`Model::inputs`]. A GPU answers later, so this is asynchronous.
    pub async fn run(&self, inputs: Vec<Vec<f32>>) -> Result<Prediction, PredictError> {
        if let Some(matcher) = &self.matcher {
            return Ok(matcher.judge(self.header(), &inputs[0]));
        }
        let outputs = self
            .networks
            .iter()
            .zip(inputs)
            .map(|((plan, weights), input)| plan.forward(input, &mut weights.as_slice()));
        let values = read(Tensor::cat(outputs.collect(), 0)).await.map_err(PredictError::Device)?;
        let logits: Vec<Vec<f32>> = values.chunks_exact(self.header().outputs()).map(<[f32]>::to_vec).collect();
        Ok(Prediction::from_logits(self.header(), &logits))
    }

    /// Features and networks in one step, for a device that answers at once as the CPU does.
    pub fn predict(&self, clip: &Clip) -> Result<Prediction, PredictError> {
        pollster::block_on(self.run(self.model.inputs(clip)?))
    }
}

/// A tensor's values, if the device delivers them and all are numbers.
pub(crate) async fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>, String> {
    let data = tensor.into_data_async().await.map_err(|error| error.to_string())?;
    let values: Vec<f32> = data.iter::<f32>().collect();
    match values.iter().all(|value| value.is_finite()) {
        true => Ok(values),
        false => Err("a value is not a number".into()),
    }
}
