//! A fully convolutional policy network: planes in, a score for each cell out, on a board of any size.

mod convolution;
mod file;
mod matrix;
mod pass;
#[cfg(test)]
mod tests;
mod vector;

use convolution::Convolution;
pub(crate) use matrix::add;
pub use pass::Pass;
use referee_protocol::Random;
use referee_rules::Position;

use crate::{Architecture, Encoding, tactics};

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    encoding: Encoding,
    architecture: Architecture,
    /// The hidden layers, and last the head.
    layers: Vec<Convolution>,
    pub(crate) parameters: Vec<f32>,
}

impl Network {
    /// An untrained network of an architecture that is checked for the game.
    pub fn random(encoding: Encoding, architecture: Architecture, random: &mut Random) -> Self {
        let mut network = Self::zeroed(encoding, architecture);
        for (index, layer) in network.layers.iter().enumerate() {
            // He's variance keeps the signal's strength through a ReLU. Residual layers add up, so they share it.
            let sharers = if network.adds_input(index) { 4 * architecture.layers } else { 1 };
            let bound = (6.0 / (layer.inputs * layer.kernel * layer.kernel * sharers) as f64).sqrt();
            network.parameters[layer.weights()]
                .fill_with(|| ((2.0 * random.next_f64() - 1.0) * bound) as f32);
        }
        network
    }

    fn zeroed(encoding: Encoding, architecture: Architecture) -> Self {
        let Architecture { layers, planes, kernel, tactics, .. } = architecture;
        let (mut inputs, mut start) = (encoding.planes() + if tactics { tactics::PLANES } else { 0 }, 0);
        let shapes = std::iter::repeat_n((planes, kernel), layers).chain([(1, 1)]);
        let layers = shapes.map(|(outputs, kernel)| {
            let layer = Convolution { inputs, outputs, kernel, start };
            (inputs, start) = (outputs, layer.biases().end);
            layer
        });
        Self { encoding, architecture, layers: layers.collect(), parameters: vec![0.0; start] }
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn parameter_count(&self) -> usize {
        self.parameters.len()
    }

    pub fn input_planes(&self) -> usize {
        self.layers[0].inputs
    }

    /// Calls `set(plane, cell, value)` for the inputs that show `position`. All others are 0.
    pub fn encode(&self, position: &Position, mut set: impl FnMut(usize, usize, f32)) {
        self.encoding.encode(position, |plane, cell| set(plane, cell, 1.0));
        if self.architecture.tactics {
            tactics::encode(position, |plane, cell, value| set(self.encoding.planes() + plane, cell, value));
        }
    }

    fn adds_input(&self, layer: usize) -> bool {
        self.architecture.residual && (1..self.architecture.layers).contains(&layer)
    }

    /// The weights in the order that [`Pass::backward`] reads them in.
    pub(crate) fn transpose(&self, transposed: &mut Vec<f32>) {
        transposed.resize(self.parameters.len(), 0.0);
        self.layers.iter().for_each(|layer| layer.transpose(&self.parameters, transposed));
    }
}
