//! The generalized sequential probability ratio test, on logistic Elo.

use serde::Serialize;

use super::elo::scored;
use super::{ELO_PER_LOGIT, logistic};

/// Under wide hypotheses a handful of lopsided pairs would cross a bound.
const FEWEST_PAIRS: f64 = 16.0;
/// Stands in for a count of zero, so that every mean can be reached.
const NEVER: f64 = 0.001;

#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Decision {
    H0,
    H1,
}

impl Sprt {
    /// The log-likelihood ratios at which ELO0 and ELO1 are accepted.
    pub fn bounds(&self) -> [f64; 2] {
        [(self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln()]
    }

    /// From the counts of independent results, the worst first.
    pub fn llr(&self, counts: &[f64]) -> f64 {
        if counts.iter().all(|&count| count == 0.0) {
            return 0.0;
        }
        misfit(counts, logistic(self.elo0 / ELO_PER_LOGIT))
            - misfit(counts, logistic(self.elo1 / ELO_PER_LOGIT))
    }

    pub fn decide(&self, counts: &[f64]) -> Option<Decision> {
        let (llr, [lower, upper]) = (self.llr(counts), self.bounds());
        let decision = (llr <= lower).then_some(Decision::H0).or((llr >= upper).then_some(Decision::H1));
        decision.filter(|_| counts.iter().sum::<f64>().round() >= FEWEST_PAIRS)
    }
}

/// The log-likelihood that is lost by holding the results' distribution to this mean.
///
/// The likeliest such distribution divides each observed share by `1 + x (score - mean)`, where the
/// Lagrange multiplier `x` makes the shares add up to 1.
fn misfit(counts: &[f64], mean: f64) -> f64 {
    let gaps = scored(counts).map(|(count, score)| (count.max(NEVER), score - mean));
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..60 {
        let x = (low + high) / 2.0;
        let slope: f64 = gaps.clone().map(|(count, gap)| count * gap / (1.0 + x * gap)).sum();
        *(if slope > 0.0 { &mut low } else { &mut high }) = x;
    }
    gaps.map(|(count, gap)| count * ((low + high) / 2.0 * gap).ln_1p()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(elo0: f64, elo1: f64) -> Sprt {
        Sprt { elo0, elo1, alpha: 0.05, beta: 0.05 }
    }

    /// The figures are from fishtest's statistics code.
    #[test]
    fn agrees_with_fishtest() {
        let llr = |counts: &[f64], elo0, elo1| format!("{:.6}", between(elo0, elo1).llr(counts));
        assert_eq!(llr(&[871.0, 26175.0, 55983.0, 26678.0, 821.0], 0.0, 2.0), "-4.978673");
        assert_eq!(llr(&[100.0, 0.0, 250.0, 0.0, 150.0], 0.0, 10.0), "2.470210");
        assert_eq!(llr(&[450.0, 0.0, 550.0], 0.0, 10.0), "2.464080");
        assert_eq!(llr(&[21184.0, 40708.0, 21404.0], 0.5, 2.5), "-1.571889");
        assert_eq!(between(0.0, 5.0).bounds().map(|bound| format!("{bound:.3}")), ["-2.944", "2.944"]);
    }

    #[test]
    fn a_few_lopsided_pairs_decide_nothing() {
        assert_eq!(between(0.0, 400.0).decide(&[0.0, 0.0, 0.0, 0.0, 15.0]), None);
        assert_eq!(between(0.0, 400.0).decide(&[0.0, 0.0, 0.0, 0.0, 16.0]), Some(Decision::H1));
        assert_eq!(between(0.0, 10.0).decide(&[0.0, 0.0, 1.0, 0.0, 30.0]), None);
    }
}
