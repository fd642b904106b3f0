//! The model file: safetensors, with eight-bit weights and the header in its metadata.

use std::collections::HashMap;

use burn::tensor::Device;
use half::f16;
use handwave_recipe::Header;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::{Model, model::plans, network::Learnt};

/// The version that this program writes, and the newest that it reads.
const FORMAT: u32 = 1;
const METADATA_KEY: &str = "handwave";

#[derive(Debug, thiserror::Error)]
pub enum ModelFileError {
    #[error("this is not a model file, or it is damaged: {0}")]
    NotSafetensors(#[from] safetensors::SafeTensorError),
    #[error("this safetensors file is not a Handwave model")]
    Foreign,
    #[error("the model has format {0}, and this Handwave reads up to {FORMAT}; update Handwave")]
    Newer(u32),
    #[error("the model file is damaged: {0}")]
    Damaged(String),
    #[error("the model file is larger than {} MB, so it is no Handwave model", Model::MAX_BYTES >> 20)]
    TooLarge,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u32,
    /// Of the header's text and then every tensor's bytes, so that a damaged model cannot answer.
    sha256: String,
    #[serde(borrow)]
    header: &'a RawValue,
}

fn checksum<'a>(header: &RawValue, tensors: impl Iterator<Item = &'a [u8]>) -> String {
    let hash = tensors.fold(Sha256::new().chain_update(header.get()), Sha256::chain_update);
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn damaged(cause: impl ToString) -> ModelFileError {
    ModelFileError::Damaged(cause.to_string())
}

impl Model {
    pub const MAX_BYTES: usize = 256 << 20;

    /// The same model always gives the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut tensors: Vec<(String, Dtype, Vec<usize>, Vec<u8>)> = Vec::new();
        for (member, layers) in self.weights.iter().enumerate() {
            for (layer, Learnt { weights, scales, bias }) in layers.iter().enumerate() {
                let (name, outputs) = (|part: &str| format!("{member}.{layer}.{part}"), scales.len());
                tensors.push((
                    name("weight"),
                    Dtype::I8,
                    vec![weights.len() / outputs, outputs],
                    weights.iter().map(|&weight| weight as u8).collect(),
                ));
                for (part, values) in [("scale", scales), ("bias", bias)] {
                    tensors.push((
                        name(part),
                        Dtype::F32,
                        vec![outputs],
                        values.iter().flat_map(|value| value.to_le_bytes()).collect(),
                    ));
                }
            }
        }
        for (index, values) in self.templates.iter().enumerate() {
            let bytes = values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect();
            tensors.push((format!("template.{index}"), Dtype::F16, vec![values.len()], bytes));
        }
        let header = serde_json::value::to_raw_value(&self.header).expect("a header is plain data");
        let sha256 = checksum(&header, tensors.iter().map(|(.., bytes)| bytes.as_slice()));
        let envelope =
            serde_json::to_string(&Envelope { format: FORMAT, sha256, header: &header }).expect("it is plain data");
        let views = tensors.iter().map(|(name, kind, shape, bytes)| {
            (name, TensorView::new(*kind, shape.clone(), bytes).expect("the values fill their shape"))
        });
        safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.into(), envelope)])))
            .expect("the views are valid")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelFileError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(ModelFileError::TooLarge);
        }
        let (_, metadata) = SafeTensors::read_metadata(bytes)?;
        let envelope = metadata
            .metadata()
            .as_ref()
            .and_then(|entries| entries.get(METADATA_KEY))
            .ok_or(ModelFileError::Foreign)?;
        let envelope: Envelope<'_> = serde_json::from_str(envelope).map_err(damaged)?;
        if envelope.format > FORMAT {
            return Err(ModelFileError::Newer(envelope.format));
        }
        let header: Header = serde_json::from_str(envelope.header.get()).map_err(damaged)?;
        header.check().map_err(damaged)?;

        let (file, mut stored) = (SafeTensors::deserialize(bytes)?, Vec::new());
        let mut take = |name: String, kind: Dtype, fits: &dyn Fn(&[usize]) -> bool| {
            let view = file.tensor(&name).ok().filter(|view| view.dtype() == kind && fits(view.shape()));
            stored.push(view.ok_or_else(|| damaged(format!("its tensor {name} does not fit its header")))?.data());
            Ok::<_, ModelFileError>(stored[stored.len() - 1])
        };
        let mut weights = Vec::new();
        for (member, plan) in
            plans(&header, 1, &Device::flex()).ok_or_else(|| damaged("its layers are too large"))?.iter().enumerate()
        {
            let layers = plan.affines.iter().enumerate().map(|(layer, affine)| {
                let name = |part: &str| format!("{member}.{layer}.{part}");
                let weights = take(name("weight"), Dtype::I8, &|shape| shape == [affine.inputs, affine.outputs])?;
                let mut floats = |part: &str| {
                    let bytes = take(name(part), Dtype::F32, &|shape| shape == [affine.outputs])?;
                    Ok::<_, ModelFileError>(
                        bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
                    )
                };
                Ok(Learnt {
                    weights: weights.iter().map(|&byte| byte as i8).collect(),
                    scales: floats("scale")?,
                    bias: floats("bias")?,
                })
            });
            weights.push(layers.collect::<Result<_, ModelFileError>>()?);
        }
        let template = |index: usize| {
            let bytes = take(
                format!("template.{index}"),
                Dtype::F16,
                &|shape| matches!(*shape, [len] if crate::templates::fits(&header.recipe, len)),
            )?;
            Ok(bytes.as_chunks().0.iter().map(|&pair| f16::from_le_bytes(pair).to_f32()).collect())
        };
        let templates = (0..header.templates.len()).map(template).collect::<Result<_, ModelFileError>>()?;
        if checksum(envelope.header, stored.into_iter()) != envelope.sha256 {
            return Err(damaged("its checksum is wrong"));
        }
        Ok(Self { header, weights, templates })
    }
}
