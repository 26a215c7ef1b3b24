//! The difference in strength between two bots.

use serde::Serialize;

use super::{ELO_PER_LOGIT, Z_95};

/// What is `None` is unbounded, or unknown for want of games.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Estimate {
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    /// The likelihood of superiority.
    pub los: Option<f64>,
}

/// Each count with its score, where the counts are of evenly spaced scores from 0 to 1.
pub(super) fn scored(counts: &[f64]) -> impl Iterator<Item = (f64, f64)> + Clone {
    counts.iter().enumerate().map(|(at, &count)| (count, at as f64 / (counts.len() - 1) as f64))
}

fn elo(score: f64) -> Option<f64> {
    (score > 0.0 && score < 1.0).then(|| ELO_PER_LOGIT * (score / (1.0 - score)).ln())
}

impl Estimate {
    /// From the counts of independent results, the worst first.
    pub fn of(counts: &[f64]) -> Self {
        let n = counts.iter().sum::<f64>();
        if n == 0.0 {
            return Self::default();
        }
        let mean = scored(counts).map(|(count, score)| count * score).sum::<f64>() / n;
        let variance = scored(counts).map(|(count, score)| count * (score - mean).powi(2)).sum::<f64>() / n;
        let error = (variance / n).sqrt();
        // Few or like results show too little variance. A result that never came up may yet be this
        // likely, and may be the worst or the best there is.
        let unseen = 1.0 - 0.025f64.powf(1.0 / n);
        let low = (mean - Z_95 * error).min(mean * (1.0 - unseen));
        let high = (mean + Z_95 * error).max(mean + (1.0 - mean) * unseen);
        let normal = if mean == 0.5 { 0.5 } else { 0.5 * libm::erfc((0.5 - mean) / error / 2f64.sqrt()) };
        // So much doubt is left even after nothing but wins.
        let doubt = 0.5f64.powf(n + 1.0);
        Self {
            elo: elo(mean),
            elo_low: elo(low),
            elo_high: elo(high),
            los: Some(normal.clamp(doubt, 1.0 - doubt)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(counts: &[f64]) -> String {
        let Estimate { elo: Some(elo), elo_low: Some(low), elo_high: Some(high), .. } = Estimate::of(counts)
        else {
            panic!("unbounded")
        };
        format!("{elo:.2} ± {:.2}", (high - low) / 2.0)
    }

    /// The figures are from fastchess's tests.
    #[test]
    fn agrees_with_fastchess() {
        assert_eq!(shown(&[96.0, 111.0, 136.0]), "40.70 ± 30.43");
        assert_eq!(format!("{:.4}", Estimate::of(&[96.0, 111.0, 136.0]).los.unwrap()), "0.9960");
        assert_eq!(shown(&[34.0, 54.0, 63.0, 64.0, 75.0]), "55.58 ± 27.65");
    }

    #[test]
    fn like_results_leave_doubt() {
        let all_won = Estimate::of(&[0.0, 0.0, 0.0, 0.0, 1.0]);
        assert_eq!((all_won.elo, all_won.elo_high, all_won.los), (None, None, Some(0.75)));
        assert!(all_won.elo_low.unwrap() < 0.0);
        assert_eq!(shown(&[0.0, 0.0, 50.0, 0.0, 0.0]), "0.00 ± 24.75");
        assert_eq!(Estimate::of(&[0.0; 5]).los, None);
    }
}
