//! Epochs: the order of the examples, the learning rate, and the best network so far.

use referee_protocol::Random;
use serde::Serialize;

use crate::{Architecture, BATCH, Network, Optimiser, Split, Symmetry};

/// The learning rate rises to this over the first steps, and then falls evenly to zero.
const PEAK_RATE: f32 = 0.003;
const RISING_PART: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Epoch {
    /// From 1.
    pub epoch: usize,
    /// The mean cross-entropy of the epoch's examples, each when it was learnt.
    pub train_loss: f64,
    pub test_loss: f64,
    /// In percent.
    pub test_accuracy: f64,
    /// That of a random legal move.
    pub random_accuracy: f64,
}

pub struct Trainer<'a> {
    split: Split<'a>,
    optimiser: Optimiser,
    random: Random,
    /// Every training example in every symmetry.
    order: Vec<(usize, Symmetry)>,
    planned_epochs: usize,
    epochs: Vec<Epoch>,
    best: Option<(Epoch, Network)>,
}

impl<'a> Trainer<'a> {
    /// The same arguments give the same networks, whatever the number of `threads`.
    pub fn new(
        split: Split<'a>,
        architecture: Architecture,
        epochs: usize,
        seed: u64,
        threads: usize,
    ) -> Self {
        let mut random = Random::new(seed);
        let optimiser = Optimiser::new(Network::random(split.encoding, architecture, &mut random), threads);
        let order =
            (0..split.train.len()).flat_map(|at| Symmetry::ALL.map(|symmetry| (at, symmetry))).collect();
        Self { split, optimiser, random, order, planned_epochs: epochs, epochs: Vec::new(), best: None }
    }

    pub fn examples_per_epoch(&self) -> usize {
        self.order.len()
    }

    pub fn epochs(&self) -> &[Epoch] {
        &self.epochs
    }

    /// The epoch with the lowest test error, and the network as it was then.
    pub fn best(&self) -> Option<&(Epoch, Network)> {
        self.best.as_ref()
    }

    /// Trains for an epoch, and tests. After each step `go_on` is told how many examples that took, and
    /// may cut the epoch short.
    pub fn epoch(&mut self, mut go_on: impl FnMut(usize) -> bool) -> Epoch {
        for last in (1..self.order.len()).rev() {
            self.order.swap(last, self.random.below(last + 1));
        }
        let (mut loss, mut seen) = (0.0, 0);
        for picks in self.order.chunks(BATCH) {
            let Split { encoding, train, .. } = self.split;
            let batch: Vec<_> =
                picks.iter().map(|&(at, symmetry)| train[at].mirrored(encoding, symmetry)).collect();
            let within = (seen + batch.len() / 2) as f32 / self.order.len() as f32;
            let done = (self.epochs.len() as f32 + within) / self.planned_epochs as f32;
            let rate = PEAK_RATE * (done / RISING_PART).min((1.0 - done) / (1.0 - RISING_PART));
            loss += self.optimiser.step(&batch, rate.max(0.0));
            seen += batch.len();
            if !go_on(batch.len()) {
                break;
            }
        }
        let (test_loss, test_accuracy) = self.optimiser.test(self.split.test);
        let epoch = Epoch {
            epoch: self.epochs.len() + 1,
            train_loss: loss / seen as f64,
            test_loss,
            test_accuracy,
            random_accuracy: self.split.chance(),
        };
        if test_loss < self.best.as_ref().map_or(f64::INFINITY, |(best, _)| best.test_loss) {
            self.best = Some((epoch, self.optimiser.network().clone()));
        }
        self.epochs.push(epoch);
        epoch
    }
}
