//! Fits the evaluation to labelled positions by AdamW, in floating point.
//!
//! The network's inputs come in pairs, the mover's and the opponent's. Both are large and nearly equal, which makes
//! a fit very slow. So here the network sees each pair's difference, and a small part of its sum.

use std::array::from_fn;

use referee_bots::champion::evaluation::{CHANNELS, Weights};
use referee_bots::champion::knowledge::Knowledge;
use referee_bots::champion::network::{BIAS_ONE, BIASES, HIDDEN, OUTPUT, OUTPUT_ONE, PAIRS, Rows, TOTAL_ONE};
use referee_bots::champion::patterns::Patterns;
use referee_protocol::Random;

use crate::adam::Adam;
use crate::target::Target;

const BATCH: usize = 512;
/// Here a channel is from -1 to 1. In the file this stands for 1.
const CHANNEL_ONE: f32 = i8::MAX as f32;
/// The factors of the difference and of the sum: for a pair of channels, and for a pair of counts.
const CHANNEL_MIX: [f32; 2] = [0.5, 0.15];
const COUNT_MIX: [f32; 2] = [0.5, 0.02];

pub struct Sample {
    patterns: Box<[u16]>,
    counts: Box<[[u16; 2]]>,
    label: f32,
}

impl Sample {
    pub fn new<K: Knowledge>(game: &K, state: &K::State, label: f32) -> Self {
        let mut patterns = Vec::new();
        game.each_pattern(state, |pattern| patterns.extend((pattern != 0).then_some(pattern)));
        let [mine, theirs] = game.counts(state);
        let counts = mine.as_ref().iter().zip(theirs.as_ref()).map(|(&a, &b)| [a as u16, b as u16]);
        Self { patterns: patterns.into(), counts: counts.collect(), label }
    }
}

/// What the network computes on the way to a position's value.
struct Activations {
    inputs: [f32; 2 * PAIRS],
    hidden: [f32; HIDDEN],
    prediction: f32,
}

pub struct Fit {
    target: Target,
    classes: Vec<[u16; 2]>,
    network: Adam<HIDDEN>,
    channels: Adam<CHANNELS>,
}

impl Fit {
    /// Only the linear unit has an effect at first.
    pub fn new(patterns: &Patterns, target: Target, random: &mut Random) -> Self {
        let classes = patterns.classes();
        let count = classes.iter().fold(0, |count, &[class, _]| count.max(usize::from(class) + 1));
        let mut network = Adam::new(OUTPUT + 1);
        for row in &mut network.values[..OUTPUT] {
            row[1..].fill_with(|| 0.6 * (random.next_f64() as f32 - 0.5));
        }
        // It reads the difference of the first pair of channels, and the sum of the second.
        (network.values[0][0], network.values[3][0], network.values[OUTPUT][0]) = (0.5, 0.5, 1.0);
        Self { target, classes, network, channels: Adam::new(count) }
    }

    pub fn weights(&self) -> Weights {
        let rows = &self.network.values;
        let weight = |row: usize, unit: usize| match row {
            BIASES => rows[row][unit] * BIAS_ONE as f32,
            OUTPUT => rows[row][unit] * OUTPUT_ONE as f32,
            _ => {
                let (pair, sign) = (row / 2, [1.0, -1.0][row % 2]);
                let [of_difference, of_sum] = mix(pair);
                let weight = sign * of_difference * rows[2 * pair][unit] + of_sum * rows[2 * pair + 1][unit];
                weight * TOTAL_ONE as f32 / if pair < CHANNELS { CHANNEL_ONE } else { 1.0 }
            }
        };
        let network: Rows<i16> = from_fn(|row| from_fn(|unit| weight(row, unit).round() as i16));
        let to_byte = |channel: f32| (channel * CHANNEL_ONE).round() as i8;
        Weights { network, channels: self.channels.values.iter().map(|class| class.map(to_byte)).collect() }
    }

    /// The root of the mean square of the difference between the labels and the predictions.
    pub fn error(&self, samples: &[Sample]) -> f64 {
        let error = |sample: &Sample| f64::from(self.forward(sample).prediction - sample.label).powi(2);
        (samples.iter().map(error).sum::<f64>() / samples.len() as f64).sqrt()
    }

    /// Learns from each sample once. While it `is_linear`, the units with a ReLU stay without effect.
    pub fn epoch(&mut self, mut samples: Vec<&Sample>, rate: f32, is_linear: bool, random: &mut Random) {
        (1..samples.len()).for_each(|at| samples.swap(at, random.below(at + 1)));
        for batch in samples.chunks(BATCH) {
            batch.iter().for_each(|sample| self.backward(sample));
            if is_linear {
                self.network.gradient[OUTPUT][1..].fill(0.0);
            }
            self.network.step(rate, 2.0);
            self.channels.step(rate, 1.0);
        }
    }

    fn forward(&self, sample: &Sample) -> Activations {
        let (network, channels) = (&self.network.values, &self.channels.values);
        let (mut mine, mut theirs) = ([0.0; CHANNELS], [0.0; CHANNELS]);
        for &pattern in &sample.patterns {
            let [own, other] = self.classes[usize::from(pattern)].map(usize::from);
            add_scaled(&mut mine, &channels[own], 1.0);
            add_scaled(&mut theirs, &channels[other], 1.0);
        }
        let sums = (0..CHANNELS).map(|channel| [mine[channel], theirs[channel]]);
        let mut inputs = [[0.0; 2]; PAIRS];
        for (pair, [a, b]) in sums.chain(sample.counts.iter().map(|pair| pair.map(f32::from))).enumerate() {
            let [of_difference, of_sum] = mix(pair);
            inputs[pair] = [of_difference * (a - b), of_sum * (a + b)];
        }
        let inputs = from_fn(|at| inputs.as_flattened()[at]);
        let mut hidden = network[BIASES];
        inputs.iter().zip(network).for_each(|(&input, row)| add_scaled(&mut hidden, row, input));
        hidden[1..].iter_mut().for_each(|total| *total = total.max(0.0));
        let logit = hidden.iter().zip(network[OUTPUT]).map(|(value, weight)| value * weight).sum();
        Activations { inputs, hidden, prediction: self.target.of_logit(logit) }
    }

    /// Adds a sample's part to the gradients.
    fn backward(&mut self, sample: &Sample) {
        let Activations { inputs, hidden, prediction } = self.forward(sample);
        let Adam { values: network, gradient, .. } = &mut self.network;
        let by_logit = (prediction - sample.label) / BATCH as f32;
        add_scaled(&mut gradient[OUTPUT], &hidden, by_logit);
        let by_hidden: [f32; HIDDEN] =
            from_fn(
                |unit| if unit == 0 || hidden[unit] > 0.0 { by_logit * network[OUTPUT][unit] } else { 0.0 },
            );
        add_scaled(&mut gradient[BIASES], &by_hidden, 1.0);
        inputs.iter().zip(gradient).for_each(|(&input, row)| add_scaled(row, &by_hidden, input));

        let by_input =
            |at: usize| network[at].iter().zip(by_hidden).map(|(weight, by)| weight * by).sum::<f32>();
        let by_difference: [f32; CHANNELS] = from_fn(|pair| CHANNEL_MIX[0] * by_input(2 * pair));
        let mut by_mine: [f32; CHANNELS] = from_fn(|pair| CHANNEL_MIX[1] * by_input(2 * pair + 1));
        let mut by_theirs = by_mine;
        add_scaled(&mut by_mine, &by_difference, 1.0);
        add_scaled(&mut by_theirs, &by_difference, -1.0);
        for &pattern in &sample.patterns {
            let [own, other] = self.classes[usize::from(pattern)].map(usize::from);
            add_scaled(&mut self.channels.gradient[own], &by_mine, 1.0);
            add_scaled(&mut self.channels.gradient[other], &by_theirs, 1.0);
        }
    }
}

fn mix(pair: usize) -> [f32; 2] {
    if pair < CHANNELS { CHANNEL_MIX } else { COUNT_MIX }
}

/// Adds `factor` times `row` to `total`.
#[inline(always)]
fn add_scaled<const N: usize>(total: &mut [f32; N], row: &[f32; N], factor: f32) {
    *total = from_fn(|at| total[at] + factor * row[at]);
}
