//! For the benchmarks: the steps from samples to a label, one by one, built as the listening worker is.

use futures::FutureExt;
use handwave_recognize::{Device, Model, Runner, insight};
use handwave_signal::clip::Clip;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Steps(Runner);

#[wasm_bindgen]
impl Steps {
    #[wasm_bindgen(constructor)]
    pub fn new(model: &[u8]) -> Result<Self, JsError> {
        Ok(Self(Model::from_bytes(model)?.on(&Device::flex())))
    }

    /// Each network's probabilities, one after another.
    pub fn label(&self, samples: &[f32], rate_hz: u32, carrier_hz: Option<f64>) -> Result<Vec<f32>, JsError> {
        Ok(self.0.predict(&Clip::from_audio(samples, rate_hz, carrier_hz)?)?.members.concat())
    }

    /// Each network's input, one after another.
    pub fn inputs(&self, samples: &[f32], rate_hz: u32, carrier_hz: Option<f64>) -> Result<Vec<f32>, JsError> {
        Ok(self.0.model().inputs(&Clip::from_audio(samples, rate_hz, carrier_hz)?)?.concat())
    }

    /// The rest of [`Self::label`], for networks whose inputs are equally long.
    pub fn networks(&self, inputs: &[f32]) -> Result<Vec<f32>, JsError> {
        let inputs = inputs.chunks(inputs.len() / self.0.header().recipe.members().len()).map(Vec::from).collect();
        Ok(self.0.run(inputs).now_or_never().expect("the CPU answers at once")?.members.concat())
    }
}

#[wasm_bindgen]
pub fn start_secs(samples: &[f32], rate_hz: u32, carrier_hz: Option<f64>, span_secs: f32) -> Result<f32, JsError> {
    Ok(insight::start_secs(&Clip::from_audio(samples, rate_hz, carrier_hz)?, span_secs)?)
}

fn main() {}
