//! Bradley-Terry ratings by Newton's method. The work grows with the pairings that were played, not with
//! the square of the bots, of which a week's log may hold thousands.

use referee_protocol::Random;

use super::{ELO_PER_LOGIT, Score, Z_95, logistic};

/// The most linear systems that are solved for the intervals: one for each bot, or else one for each sample.
const SOLVES: usize = 256;

/// The games between two bots, by their numbers, as the first sees them.
pub type Pairing = ([usize; 2], Score);

/// Elo above the mean of all, and the half-width of its 95% interval.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rating {
    pub elo: f64,
    pub margin: f64,
    /// The variance of the bot's points, on which that margin rests.
    pub scatter: f64,
}

/// Each bot also gets one drawn game against a bot of rating 0, which keeps every figure finite.
pub fn rate(bots: usize, pairings: &[Pairing]) -> Vec<Rating> {
    let logits = fit(bots, pairings);
    let curvature = Curvature::at(&logits, pairings);
    let variances = if bots <= SOLVES { curvature.exact_variances() } else { curvature.sampled_variances() };
    let middle = mean(&logits);
    let rating = |((logit, variance), scatter): ((&f64, f64), f64)| Rating {
        scatter,
        elo: ELO_PER_LOGIT * (logit - middle),
        margin: ELO_PER_LOGIT * Z_95 * variance.sqrt(),
    };
    logits.iter().zip(variances).zip(curvature.own_scatters()).map(rating).collect()
}

fn fit(bots: usize, pairings: &[Pairing]) -> Vec<f64> {
    fit_from(vec![0.0; bots], pairings)
}

/// The likeliest strengths, as log-odds. The nearer the given ones are, the sooner they are found.
pub fn fit_from(mut logits: Vec<f64>, pairings: &[Pairing]) -> Vec<f64> {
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
    logits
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

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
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

    /// The variance of each pairing's points.
    fn scatters(&self) -> Vec<f64> {
        // Draws scatter less than wins and losses, but the next game need not be one.
        let scatter = |((_, score), weight): (&Pairing, &f64)| {
            (weight - score.draws as f64 / 4.0).max(weight / (score.games() as f64).sqrt())
        };
        self.pairings.iter().zip(&self.weights).map(scatter).collect()
    }

    /// The variance of each bot's points.
    fn own_scatters(&self) -> Vec<f64> {
        let mut own_scatters = self.priors.clone();
        for ((pair, _), scatter) in self.pairings.iter().zip(self.scatters()) {
            pair.iter().for_each(|&bot| own_scatters[bot] += scatter);
        }
        own_scatters
    }

    /// The variance of each bot's distance from the mean.
    fn exact_variances(&self) -> Vec<f64> {
        let (bots, scatters) = (self.priors.len(), self.scatters());
        let variance = |bot: usize| {
            let above_mean = (0..bots).map(|other| f64::from(other == bot) - 1.0 / bots as f64).collect();
            // How far that distance moves with a point for each bot.
            let influence = self.solve(above_mean, 1e-6);
            let played = self.pairings.iter().zip(&scatters);
            let played = played
                .map(|(&([one, other], _), scatter)| scatter * (influence[one] - influence[other]).powi(2));
            played.chain(self.priors.iter().zip(&influence).map(|(prior, x)| prior * x * x)).sum()
        };
        (0..bots).map(variance).collect()
    }

    /// Estimates the same variances, by adding random luck to all results and seeing how the ratings move.
    ///
    /// A rating moves by the bot's own luck, whose variance is known, and by a `rest` that comes through
    /// its opponents. Only the rest is sampled.
    fn sampled_variances(&self) -> Vec<f64> {
        let (bots, scatters) = (self.priors.len(), self.scatters());
        let own_scatters = self.own_scatters();
        let mut random = Random::new(0);
        let mut sums = vec![0.0; bots];
        for _ in 0..SOLVES {
            let (luck, control) = self.draw_luck(&scatters, &mut random);
            let moves = self.solve(luck.clone(), 1e-6);
            let mean_move = mean(&moves);
            for bot in 0..bots {
                let weight = self.diagonal[bot];
                let rest = moves[bot] - mean_move - luck[bot] / weight;
                // `control * rest` has a mean of -1 / bots, and cancels most of the noise in `luck * rest`.
                let noise = own_scatters[bot] / weight * (control[bot] * rest + 1.0 / bots as f64);
                sums[bot] += rest * rest + 2.0 * (luck[bot] * rest - noise) / weight;
            }
        }
        let variance =
            |bot: usize| own_scatters[bot] / self.diagonal[bot].powi(2) + sums[bot] / SOLVES as f64;
        (0..bots).map(variance).collect()
    }

    /// Points for each bot that vary as its results do, and a control variate whose covariance with them
    /// is the curvature.
    fn draw_luck(&self, scatters: &[f64], random: &mut Random) -> (Vec<f64>, Vec<f64>) {
        let mut sign = || if random.below(2) == 0 { 1.0 } else { -1.0 };
        let mut luck: Vec<f64> = self.priors.iter().map(|prior| sign() * prior.sqrt()).collect();
        let mut control = luck.clone();
        for ((&([one, other], _), weight), scatter) in self.pairings.iter().zip(&self.weights).zip(scatters) {
            let points = sign() * scatter.sqrt();
            luck[one] += points;
            luck[other] -= points;
            control[one] += weight / points;
            control[other] -= weight / points;
        }
        (luck, control)
    }
}

#[cfg(test)]
mod tests {
    use super::super::simulation::game;
    use super::*;

    /// The mean and the largest relative error of the sampled margins, where these bots play `games` each.
    fn errors(bots: usize, pairs: Vec<[usize; 2]>, games: usize, draws: f64) -> (f64, f64) {
        let mut random = Random::new(4);
        let truth: Vec<f64> = (0..bots).map(|_| 600.0 * random.next_f64()).collect();
        let play = |[one, other]: [usize; 2]| {
            let mut score = Score::default();
            (0..games).for_each(|_| score.add(game(&mut random, truth[one] - truth[other], draws)));
            ([one, other], score)
        };
        let pairings: Vec<Pairing> = pairs.into_iter().map(play).collect();
        let curvature = Curvature::at(&fit(bots, &pairings), &pairings);
        let both = curvature.sampled_variances().into_iter().zip(curvature.exact_variances());
        let errors: Vec<f64> = both.map(|(sampled, exact)| ((sampled / exact).sqrt() - 1.0).abs()).collect();
        (mean(&errors), errors.into_iter().fold(0.0, f64::max))
    }

    #[test]
    fn sampled_margins_agree_with_exact_ones() {
        let (bots, mut random) = (300, Random::new(5));
        let any_opponent = |bot: usize| [bot % bots, (bot + 1 + random.below(bots - 1)) % bots];
        let sparse: Vec<_> = (0..4 * bots).map(any_opponent).collect();
        let round_robin = (0..bots).flat_map(|one| (0..one).map(move |other| [one, other])).collect();
        for (name, pairs, games, draws, most) in [
            ("round robin", round_robin, 2, 0.3, (0.001, 0.005)),
            ("gauntlet", (1..bots).map(|bot| [0, bot]).collect(), 10, 0.3, (0.001, 0.01)),
            ("random opponents", sparse.clone(), 1, 0.0, (0.005, 0.025)),
            ("random opponents, with draws", sparse, 4, 0.6, (0.01, 0.04)),
            ("ladder", (1..bots).map(|bot| [bot - 1, bot]).collect(), 20, 0.3, (0.04, 0.15)),
        ] {
            let (mean, largest) = errors(bots, pairs, games, draws);
            println!("{name}: {:.2}% on average, {:.2}% at most", 100.0 * mean, 100.0 * largest);
            assert!(mean < most.0 && largest < most.1, "{name}");
        }
    }
}
