//! One step of training: the gradient of a batch, on several threads, and AdamW.

use std::sync::Mutex;

use crate::network::add;
use crate::{Example, Network, Pass};

/// The examples of one step.
pub const BATCH: usize = 48;
/// The examples that go through the network together: few enough to stay in the cache, and as many as
/// a tile of the matrix product has rows.
const SHARE: usize = 6;

// PyTorch's defaults, but for a stronger decay.
const MEAN_KEPT: f32 = 0.9;
const SQUARE_KEPT: f32 = 0.999;
const EPSILON: f32 = 1e-8;
const WEIGHT_DECAY: f32 = 0.1;
/// Added to every derivative. The averages of a dead unit would else fade into slow subnormal numbers.
const FLOOR: f32 = 1e-16;

/// A thread's part of a batch. The parts are the same on any number of threads, and so is their sum.
#[derive(Default)]
struct Share {
    gradient: Vec<f32>,
    loss: f64,
}

pub struct Optimiser {
    network: Network,
    transposed: Vec<f32>,
    /// Running averages of each parameter's derivative and of its square.
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
    shares: Vec<Share>,
    /// One for each thread.
    passes: Vec<Pass>,
}

impl Optimiser {
    pub fn new(network: Network, threads: usize) -> Self {
        let zeros = vec![0.0; network.parameter_count()];
        let passes = (0..threads.clamp(1, BATCH / SHARE)).map(|_| Pass::default()).collect();
        let (means, squares) = (zeros.clone(), zeros);
        Self { network, transposed: Vec::new(), means, squares, steps: 0, shares: Vec::new(), passes }
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Learns from a batch that is not empty. Gives its summed cross-entropy from before the step.
    pub fn step(&mut self, batch: &[Example], rate: f32) -> f64 {
        self.network.transpose(&mut self.transposed);
        self.shares.resize_with(batch.len().div_ceil(SHARE), Share::default);
        share_out(&mut self.passes, batch.chunks(SHARE).zip(&mut self.shares), |pass, (examples, share)| {
            share.loss = pass.backward(&self.network, &self.transposed, examples, &mut share.gradient);
        });
        let (total, others) = self.shares.split_first_mut().expect("a batch has examples");
        for share in others {
            add(&mut total.gradient, &share.gradient);
            total.loss += share.loss;
        }

        self.steps = self.steps.saturating_add(1);
        let stride = rate / (1.0 - MEAN_KEPT.powi(self.steps));
        let square_scale = 1.0 / (1.0 - SQUARE_KEPT.powi(self.steps));
        let (kept, each) = (1.0 - rate * WEIGHT_DECAY, 1.0 / batch.len() as f32);
        let averages = self.means.iter_mut().zip(&mut self.squares);
        for ((parameter, sum), (mean, square)) in
            self.network.parameters.iter_mut().zip(&total.gradient).zip(averages)
        {
            let derivative = sum * each + FLOOR;
            *mean = MEAN_KEPT * *mean + (1.0 - MEAN_KEPT) * derivative;
            *square = SQUARE_KEPT * *square + (1.0 - SQUARE_KEPT) * derivative * derivative;
            *parameter = kept * *parameter - stride * *mean / ((*square * square_scale).sqrt() + EPSILON);
        }
        total.loss
    }

    /// The mean cross-entropy of `examples`, and the percentage in which the best legal move is theirs.
    pub fn test(&mut self, examples: &[Example]) -> (f64, f64) {
        let mut results = vec![(0.0, 0); examples.len().div_ceil(SHARE)];
        share_out(&mut self.passes, examples.chunks(SHARE).zip(&mut results), |pass, (examples, result)| {
            *result = pass.test(&self.network, examples);
        });
        let (loss, correct) = results.iter().fold((0.0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        (loss / examples.len() as f64, 100.0 * correct as f64 / examples.len() as f64)
    }
}

/// Does all `jobs`, on a thread for each pass. This thread is the first.
fn share_out<J>(
    passes: &mut [Pass],
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut Pass, J) + Sync,
) {
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().expect("taking a job does not panic").next();
    let drain = |pass: &mut Pass| std::iter::from_fn(next).for_each(|job| work(pass, job));
    let (own, others) = passes.split_first_mut().expect("there is a thread");
    std::thread::scope(|scope| {
        for pass in others {
            // If the system has no thread to give, the others take its jobs.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || drain(pass));
        }
        drain(own);
    });
}
