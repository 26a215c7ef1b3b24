//! Ratings, tests and game statistics: pure functions of records. `docs/reference/statistics.md` gives the methods.

mod components;
mod conditions;
mod elo;
mod facts;
mod match_score;
mod meetings;
mod ratings;
mod sample;
#[cfg(test)]
mod simulation;
mod sprt;
mod standings;
mod tally;
mod timeline;
mod totals;

pub use conditions::{Conditions, OwnConditions};
pub use elo::Estimate;
pub use facts::{Activity, Facts};
pub use match_score::{Interim, MatchScore, MatchTotals, Stops};
pub(crate) use ratings::fit_from;
pub use sample::{Mean, Sample};
pub use sprt::{Decision, Sprt};
pub use standings::{Component, CrossTable, Merit, Standing, Standings, versioned};
pub use tally::{Contestant, LongGame, Score, Tally};
pub use timeline::Timeline;

/// The half-width of a 95% interval, in standard deviations.
const Z_95: f64 = 1.959_963_984_540_054;
/// Elo points for one unit of log-odds.
pub(crate) const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

pub(crate) fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}
