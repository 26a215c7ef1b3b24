//! The network against a slow one in double precision, written from PyTorch's definition of `Conv2d`.

use std::collections::BTreeMap;

use referee_protocol::Random;
use referee_rules::{Position, Size};
use safetensors::SafeTensors;

use crate::{Architecture, Encoding, Example, Network, Pass};

/// The tensors of a model file, by name.
type Tensors = BTreeMap<String, Vec<f64>>;

fn tensors(network: &Network) -> Tensors {
    let numbers =
        |data: &[u8]| data.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four).into()).collect();
    let bytes = network.to_bytes();
    let file = SafeTensors::deserialize(&bytes).unwrap();
    file.iter().map(|(name, view)| (name.into(), numbers(view.data()))).collect()
}

fn conv2d(tensors: &Tensors, name: &str, kernel: usize, size: Size, input: &[f64]) -> Vec<f64> {
    let (weights, biases) = (&tensors[&format!("{name}.weight")], &tensors[&format!("{name}.bias")]);
    let cells = size.rows * size.cols;
    let each = weights.len() / biases.len();
    let output = |at: usize| {
        let mut sum = biases[at / cells];
        for (index, weight) in weights[at / cells * each..][..each].iter().enumerate() {
            let row = (at % cells / size.cols + index / kernel % kernel).wrapping_sub(kernel / 2);
            let col = (at % size.cols + index % kernel).wrapping_sub(kernel / 2);
            if row < size.rows && col < size.cols {
                sum += weight * input[index / (kernel * kernel) * cells + row * size.cols + col];
            }
        }
        sum
    };
    (0..biases.len() * cells).map(output).collect()
}

fn slow_scores(network: &Network, tensors: &Tensors, position: &Position) -> Vec<f64> {
    let (Architecture { layers, kernel, residual, .. }, size) = (network.architecture, position.size());
    let cells = size.rows * size.cols;
    let mut planes = vec![0.0; network.input_planes() * cells];
    network.encode(position, |plane, cell, value| planes[plane * cells + cell] = value.into());
    for layer in 0..layers {
        let sums = conv2d(tensors, &format!("hidden.{layer}"), kernel, size, &planes);
        let skipped = |at: usize| if residual && layer > 0 { planes[at] } else { 0.0 };
        planes = sums.iter().enumerate().map(|(at, sum)| (sum + skipped(at)).max(0.0)).collect();
    }
    conv2d(tensors, "head", 1, size, &planes)
}

fn slow_loss(network: &Network, tensors: &Tensors, examples: &[Example]) -> f64 {
    let loss = |example: &Example| {
        let scores = slow_scores(network, tensors, &example.position);
        scores.iter().map(|score| score.exp()).sum::<f64>().ln() - scores[example.target()]
    };
    examples.iter().map(loss).sum()
}

/// Networks with no parameter at zero, each with the first positions of a random game.
fn cases() -> impl Iterator<Item = (Network, Vec<Example>)> {
    let mut random = Random::new(3);
    let cases = [
        (Encoding::Domineering, "3x17", "4x5"),
        (Encoding::Domineering, "3x5r", "5x3"),
        (Encoding::Domineering, "2x3k9", "3x4"),
        (Encoding::ChainReaction, "2x9k5r", "2x4"),
        (Encoding::ChainReaction, "1x4k1", "3x3"),
        (Encoding::ChainReaction, "2x5rt", "2x3"),
    ];
    cases.into_iter().map(move |(encoding, architecture, size)| {
        let mut network = Network::random(encoding, architecture.parse().unwrap(), &mut random);
        network
            .parameters
            .iter_mut()
            .for_each(|parameter| *parameter += random.next_f64() as f32 * 0.1 - 0.05);
        let game = encoding.game();
        let mut position = game.start(size.parse().unwrap());
        let example = |_| {
            let legal = game.legal(&position);
            let example = Example { position: position.clone(), chosen: legal[random.below(legal.len())] };
            game.play(&mut position, example.chosen).unwrap();
            example
        };
        (network, (0..3).map(example).collect())
    })
}

#[test]
fn the_scores_are_those_of_the_files_tensors() {
    let mut pass = Pass::default();
    for (network, examples) in cases() {
        for Example { position, .. } in &examples {
            let expected = slow_scores(&network, &tensors(&network), position);
            let scores = pass.scores(&network, position);
            assert_eq!(scores.len(), expected.len());
            for (&score, expected) in scores.iter().zip(expected) {
                assert!((f64::from(score) - expected).abs() < 1e-5, "{}", network.architecture);
            }
        }
    }
}

#[test]
fn the_gradient_is_the_slope_of_the_loss() {
    const NUDGE: f64 = 1e-7;
    let (mut pass, mut transposed) = (Pass::default(), Vec::new());
    for (network, examples) in cases() {
        // As a network, the gradient is laid out in a file just as the parameters are.
        let mut gradient = network.clone();
        network.transpose(&mut transposed);
        let loss = pass.backward(&network, &transposed, &examples, &mut gradient.parameters);
        let mut nudged = tensors(&network);
        let base = slow_loss(&network, &nudged, &examples);
        assert!((loss - base).abs() < 1e-4);
        for (name, derivatives) in tensors(&gradient) {
            for (at, derivative) in
                derivatives.iter().enumerate().step_by(if derivatives.len() > 500 { 7 } else { 1 })
            {
                nudged.get_mut(&name).unwrap()[at] += NUDGE;
                let slope = (slow_loss(&network, &nudged, &examples) - base) / NUDGE;
                nudged.get_mut(&name).unwrap()[at] -= NUDGE;
                let architecture = network.architecture;
                assert!(
                    (slope - derivative).abs() < 1e-4,
                    "{architecture} {name}[{at}]: {slope} or {derivative}"
                );
            }
        }
    }
}

#[test]
fn a_model_reads_back_from_its_file() {
    for (network, _) in cases() {
        assert_eq!(Network::from_bytes(&network.to_bytes()), Ok(network));
    }
}
