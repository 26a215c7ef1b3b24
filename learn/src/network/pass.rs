//! Running a network on a few positions, forwards and back.

use referee_rules::{Move, Position};

use super::convolution::Grid;
use super::{Network, add};
use crate::Example;
use crate::example::cell_index;

/// A probability below this counts as 0, or its products would be subnormal, which processors are slow at.
const NEGLIGIBLE: f32 = 1e-12;

/// The memory in which a network runs, kept from one use to the next.
#[derive(Default)]
pub struct Pass {
    /// The input of each layer, and last the scores.
    planes: Vec<Vec<f32>>,
    /// The derivatives of the loss by the output and by the input of the layer at hand.
    by_output: Vec<f32>,
    by_input: Vec<f32>,
}

impl Pass {
    /// The score of each cell in reading order, before the softmax.
    pub fn scores(&mut self, network: &Network, position: &Position) -> &[f32] {
        self.forward(network, &[position]);
        &self.planes[network.layers.len()]
    }

    /// The probability of each of `moves`, given that one of them is played.
    pub fn policy(&mut self, network: &Network, position: &Position, moves: &[Move]) -> Vec<f32> {
        let scores = self.scores(network, position);
        let mut policy: Vec<f32> = moves.iter().map(|&mv| scores[cell_index(position.size(), mv)]).collect();
        softmax(&mut policy);
        policy
    }

    /// The summed cross-entropy of `examples`, and in how many the best legal move is the chosen one.
    pub(crate) fn test(&mut self, network: &Network, examples: &[Example]) -> (f64, usize) {
        let (_, loss) = self.judge(network, examples);
        let scores = &self.planes[network.layers.len()];
        let correct = examples.iter().enumerate().filter(|&(index, Example { position, chosen })| {
            let score = |mv: Move| scores[cell_index(position.size(), mv) * examples.len() + index];
            let legal = network.encoding.game().legal(position);
            legal.into_iter().min_by(|&a, &b| score(b).total_cmp(&score(a))) == Some(*chosen)
        });
        (loss, correct.count())
    }

    /// The summed cross-entropy of `examples`. Its derivatives by the parameters replace `gradient`.
    pub(crate) fn backward(
        &mut self,
        network: &Network,
        transposed: &[f32],
        examples: &[Example],
        gradient: &mut Vec<f32>,
    ) -> f64 {
        let (grid, loss) = self.judge(network, examples);
        gradient.clear();
        gradient.resize(network.parameters.len(), 0.0);
        for (index, layer) in network.layers.iter().enumerate().rev() {
            let input = &self.planes[index];
            layer.add_gradient(grid, input, &self.by_output, gradient);
            if index == 0 {
                break;
            }
            self.by_input.clear();
            if network.adds_input(index) {
                self.by_input.extend_from_slice(&self.by_output);
            }
            self.by_input.resize(input.len(), 0.0);
            layer.backward(grid, transposed, &self.by_output, &mut self.by_input);
            for (derivative, &value) in self.by_input.iter_mut().zip(input) {
                *derivative = if value > 0.0 { *derivative } else { 0.0 };
            }
            std::mem::swap(&mut self.by_input, &mut self.by_output);
        }
        loss
    }

    /// Runs forwards, and sums the cross-entropy. Leaves its derivatives by the scores in `by_output`.
    fn judge(&mut self, network: &Network, examples: &[Example]) -> (Grid, f64) {
        let positions: Vec<&Position> = examples.iter().map(|example| &example.position).collect();
        let grid = self.forward(network, &positions);
        self.by_output.clone_from(&self.planes[network.layers.len()]);
        let mut loss = 0.0;
        for (index, example) in examples.iter().enumerate() {
            let mut cells: Vec<f32> =
                self.by_output[index..].iter().step_by(grid.examples).copied().collect();
            let chosen_score = cells[example.target()];
            loss += f64::from(softmax(&mut cells) - chosen_score);
            cells[example.target()] -= 1.0;
            for (derivative, cell) in self.by_output[index..].iter_mut().step_by(grid.examples).zip(cells) {
                *derivative = if cell.abs() < NEGLIGIBLE { 0.0 } else { cell };
            }
        }
        (grid, loss)
    }

    fn forward(&mut self, network: &Network, positions: &[&Position]) -> Grid {
        let grid = Grid { size: positions[0].size(), examples: positions.len() };
        self.planes.resize(network.layers.len() + 1, Vec::new());
        let (input, depth) = (&mut self.planes[0], network.input_planes());
        input.clear();
        input.resize(grid.places() * depth, 0.0);
        for (index, position) in positions.iter().enumerate() {
            let set = |plane, cell, value| input[(cell * grid.examples + index) * depth + plane] = value;
            network.encode(position, set);
        }
        for (index, layer) in network.layers.iter().enumerate() {
            let [input, output, ..] = &mut self.planes[index..] else {
                unreachable!("a layer has an output")
            };
            layer.forward(grid, &network.parameters, input, output);
            if network.adds_input(index) {
                add(output, input);
            }
            if index < network.architecture.layers {
                output.iter_mut().for_each(|value| *value = value.max(0.0));
            }
        }
        grid
    }
}

/// Turns scores into probabilities. Gives the logarithm of the sum of their exponentials.
fn softmax(scores: &mut [f32]) -> f32 {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let sum: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    highest + sum.ln()
}
