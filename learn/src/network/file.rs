//! The model file: safetensors, with the names and layout that PyTorch gives a list of `Conv2d`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::Network;
use crate::architecture::MAX_WEIGHTS;
use crate::{Architecture, Encoding};

/// More than the file of any allowed architecture takes.
const MAX_MODEL_BYTES: u64 = 5 * MAX_WEIGHTS as u64;
const PLAIN_FORMAT: u64 = 1;
/// Only a network with tactical planes has it, so that older releases still read all others.
const TACTICS_FORMAT: u64 = 2;
/// The one entry of the metadata. Several would be written in an order that changes from run to run.
const KEY: &str = "referee";

#[derive(Serialize, Deserialize)]
struct Description {
    format: u64,
    game: String,
    #[serde(flatten)]
    architecture: Architecture,
}

struct Tensor {
    name: String,
    shape: Vec<usize>,
    /// For each number in the file's order, its index among the network's parameters.
    indices: Vec<usize>,
}

impl Network {
    /// The model that is built in. `docs/reference/models.md` has the commands that make it.
    pub fn shipped(encoding: Encoding) -> Self {
        let bytes: &[u8] = match encoding {
            Encoding::Domineering => include_bytes!("../../models/domineering.safetensors"),
            Encoding::ChainReaction => include_bytes!("../../models/chain-reaction.safetensors"),
        };
        Self::from_bytes(bytes).expect("a built-in model is sound")
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_MODEL_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|error| error.to_string())? as u64 > MAX_MODEL_BYTES {
            return Err(format!("it is larger than {} MB", MAX_MODEL_BYTES / 1_000_000));
        }
        Self::from_bytes(&bytes)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let game = self.encoding.game().name().into();
        let format = if self.architecture.tactics { TACTICS_FORMAT } else { PLAIN_FORMAT };
        let description = Description { format, game, architecture: self.architecture };
        let description = serde_json::to_string(&description).expect("numbers and a name are JSON");
        let bytes = |tensor: &Tensor| {
            tensor.indices.iter().flat_map(|&at| self.parameters[at].to_le_bytes()).collect()
        };
        let tensors: Vec<(Vec<u8>, Tensor)> = self.tensors().map(|tensor| (bytes(&tensor), tensor)).collect();
        let views = tensors.iter().map(|(bytes, Tensor { name, shape, .. })| {
            (name, TensorView::new(Dtype::F32, shape.clone(), bytes).expect("the shape fits the bytes"))
        });
        safetensors::serialize(views, Some([(KEY.into(), description)].into()))
            .expect("the tensors are sound")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let unreadable = |error| format!("it is not a complete safetensors file ({error})");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let description = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let Description { game, architecture, .. } = describe(description)?;
        let encoding = Encoding::of(&game)?;
        let mut network = Self::zeroed(encoding, architecture.checked_for(encoding)?);

        let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let tensors: Vec<Tensor> = network.tensors().collect();
        for Tensor { name, shape, indices } in &tensors {
            let view = file.tensor(name).map_err(|_| format!("it has no tensor {name}"))?;
            if view.dtype() != Dtype::F32 {
                return Err(format!("{name} holds {:?}: save it as float32", view.dtype()));
            }
            if view.shape() != shape {
                let found = view.shape();
                return Err(format!("{name} has the shape {found:?}, but {architecture} needs {shape:?}"));
            }
            for (&at, &number) in indices.iter().zip(view.data().as_chunks().0) {
                network.parameters[at] = f32::from_le_bytes(number);
                if !network.parameters[at].is_finite() {
                    return Err(format!("{name} holds {}: its training diverged", network.parameters[at]));
                }
            }
        }
        // To leave out a layer, such as a batch norm, would be to play another network than the user's.
        match file.names().into_iter().filter(|&name| tensors.iter().all(|tensor| tensor.name != name)).min()
        {
            Some(name) => Err(format!("it has a tensor {name:?}, which is not part of {architecture}")),
            None => Ok(network),
        }
    }

    fn tensors(&self) -> impl Iterator<Item = Tensor> {
        self.layers.iter().enumerate().flat_map(|(index, layer)| {
            let name =
                if index < self.architecture.layers { format!("hidden.{index}") } else { "head".into() };
            let (inputs, outputs, taps) = (layer.inputs, layer.outputs, layer.kernel * layer.kernel);
            let weights = (0..outputs * inputs * taps).map(|at| {
                let (output, input, tap) = (at / taps / inputs, at / taps % inputs, at % taps);
                layer.start + (tap * inputs + input) * outputs + output
            });
            let shape = vec![outputs, inputs, layer.kernel, layer.kernel];
            [
                Tensor { name: format!("{name}.weight"), shape, indices: weights.collect() },
                Tensor {
                    name: format!("{name}.bias"),
                    shape: vec![outputs],
                    indices: layer.biases().collect(),
                },
            ]
        })
    }
}

fn describe(text: Option<&String>) -> Result<Description, String> {
    let text = text.ok_or_else(|| {
        let example =
            r#"{"format":1,"game":"domineering","layers":5,"planes":64,"kernel":3,"residual":false}"#;
        format!("its metadata lacks the entry {KEY:?}, which is text such as {example}")
    })?;
    let wrong = |error| format!("the entry {KEY:?} of its metadata is wrong: {error}");
    // Another format may describe a network in another way, so its number is read first.
    let value: serde_json::Value = serde_json::from_str(text).map_err(wrong)?;
    match value["format"].as_u64() {
        Some(format) if ![PLAIN_FORMAT, TACTICS_FORMAT].contains(&format) => Err(format!(
            "it has format {format}, but this version of referee reads only formats {PLAIN_FORMAT} and {TACTICS_FORMAT}"
        )),
        _ => serde_json::from_value(value).map_err(wrong),
    }
}
