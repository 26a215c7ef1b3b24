//! Bradley-Terry ratings by Newton's method. The work grows with the pairings that were played, not with
//! the square of the bots, of which a week's log may hold thousands.

use super::{ELO_PER_LOGIT, Score, Z_95, logistic};

/// The games between two bots, by their numbers, as the first sees them.
pub type Pairing = ([usize; 2], Score);

/// Elo above the mean of all, and the half-width of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Rating {
    pub elo: f64,
    pub margin: f64,
}

/// Each bot also gets one drawn game against a bot of rating 0, which keeps every figure finite.
pub fn rate(bots: usize, pairings: &[Pairing]) -> Vec<Rating> {
    let mut logits = vec![0.0; bots];
    for _ in 0..200 {
        let mut slope: Vec<f64> = logits.iter().map(|&logit| 0.5 - logistic(logit)).collect();
        for &([one, other], score) in pairings {
            let surprise = score.points() - score.games() as f64 * logistic(logits[one] - logits[other]);
            slope[one] += surprise;
            slope[other] -= surprise;
        }
        let step = Curvature::at(&logits, pairings).solve(slope, 1e-12);
        // Far from the top, a whole step overshoots.
        let longest = step.iter().fold(0.0, |longest: f64, step| longest.max(step.abs()));
        logits.iter_mut().zip(step).for_each(|(logit, step)| *logit += step / longest.max(1.0));
        if longest < 1e-7 {
            break;
        }
    }
    let (curvature, mean) = (Curvature::at(&logits, pairings), logits.iter().sum::<f64>() / bots as f64);
    let rating = |bot: usize| {
        let above_mean = (0..bots).map(|other| f64::from(other == bot) - 1.0 / bots as f64).collect();
        let variance = curvature.variance(&curvature.solve(above_mean, 1e-6));
        Rating { elo: ELO_PER_LOGIT * (logits[bot] - mean), margin: ELO_PER_LOGIT * Z_95 * variance.sqrt() }
    };
    (0..bots).map(rating).collect()
}

/// The log-likelihood's second derivatives, negated: a weighted graph.
struct Curvature<'a> {
    pairings: &'a [Pairing],
    weights: Vec<f64>,
    /// The weights of the made-up draws.
    priors: Vec<f64>,
    diagonal: Vec<f64>,
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

impl<'a> Curvature<'a> {
    fn at(logits: &[f64], pairings: &'a [Pairing]) -> Self {
        let spread = |logit: f64| logistic(logit) * logistic(-logit);
        let weight =
            |&([one, other], score): &Pairing| score.games() as f64 * spread(logits[one] - logits[other]);
        let weights: Vec<f64> = pairings.iter().map(weight).collect();
        let priors: Vec<f64> = logits.iter().map(|&logit| spread(logit)).collect();
        let mut diagonal = priors.clone();
        for ((bots, _), weight) in pairings.iter().zip(&weights) {
            bots.iter().for_each(|&bot| diagonal[bot] += weight);
        }
        Self { pairings, weights, priors, diagonal }
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product: Vec<f64> = vector.iter().zip(&self.diagonal).map(|(x, weight)| x * weight).collect();
        for (&([one, other], _), weight) in self.pairings.iter().zip(&self.weights) {
            product[one] -= weight * vector[other];
            product[other] -= weight * vector[one];
        }
        product
    }

    /// Conjugate gradients, scaled by the diagonal, until the squared residual has shrunk by `tolerance`.
    fn solve(&self, mut residual: Vec<f64>, tolerance: f64) -> Vec<f64> {
        let scaled =
            |residual: &[f64]| residual.iter().zip(&self.diagonal).map(|(r, d)| r / d).collect::<Vec<_>>();
        let (mut solution, mut direction) = (vec![0.0; residual.len()], scaled(&residual));
        let mut size = dot(&residual, &direction);
        let enough = size * tolerance;
        for _ in 0..2 * residual.len() + 20 {
            if size <= enough {
                break;
            }
            let pushed = self.times(&direction);
            let length = size / dot(&direction, &pushed);
            solution.iter_mut().zip(&direction).for_each(|(x, d)| *x += length * d);
            residual.iter_mut().zip(&pushed).for_each(|(r, p)| *r -= length * p);
            let next = scaled(&residual);
            let before = std::mem::replace(&mut size, dot(&residual, &next));
            direction.iter_mut().zip(next).for_each(|(d, next)| *d = next + size / before * *d);
        }
        solution
    }

    /// The variance of a figure that moves by `influence[bot]` with each point of each bot.
    fn variance(&self, influence: &[f64]) -> f64 {
        let played = self.pairings.iter().zip(&self.weights).map(|(&([one, other], score), weight)| {
            // Draws scatter less than wins and losses, but the next game need not be one.
            let scatter = (weight - score.draws as f64 / 4.0).max(weight / (score.games() as f64).sqrt());
            scatter * (influence[one] - influence[other]).powi(2)
        });
        played.chain(self.priors.iter().zip(influence).map(|(prior, x)| prior * x * x)).sum()
    }
}
