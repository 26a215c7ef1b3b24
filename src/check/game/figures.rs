//! What random games tell of a game's size and balance.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use crate::game::{GameState, Status, Verdict};
use crate::stats::Sample;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Range {
    pub mean: f64,
    pub min: usize,
    pub max: usize,
    #[serde(skip)]
    count: u64,
}

impl Range {
    fn add(&mut self, value: usize) {
        self.min = if self.count == 0 { value } else { self.min.min(value) };
        self.max = self.max.max(value);
        self.count += 1;
        self.mean += (value as f64 - self.mean) / self.count as f64;
    }
}

/// The first seat's share of the points from comparing its place with each other seat's, and its 95% interval.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Share {
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Figures {
    pub games: u64,
    pub plies: Range,
    /// The legal moves of a seat that is asked, where the game lists them.
    pub branching: Option<Range>,
    /// It takes two seats and two games.
    pub first_seat: Option<Share>,
    /// By seat, of the games that ended by their rules.
    pub mean_scores: Vec<f64>,
    pub plies_a_second: f64,
    #[serde(skip)]
    pub ended: u64,
    #[serde(skip)]
    pub seats_asked: BTreeSet<usize>,
    #[serde(skip)]
    shares: Sample,
    #[serde(skip)]
    time: Duration,
}

impl Figures {
    pub(super) fn add_state(&mut self, game: &dyn GameState) {
        let Status::Ask(asked) = game.status() else { return };
        self.seats_asked.extend(asked);
        for legal in asked.iter().map(|&seat| game.legal(seat)).filter(|legal| !legal.is_unlisted()) {
            self.branching.get_or_insert_default().add(legal.count());
        }
    }

    /// A game that was stopped at its limit has no scores.
    pub(super) fn add_game(&mut self, plies: usize, time: Duration, scores: Option<Vec<f64>>) {
        self.games += 1;
        self.plies.add(plies);
        self.time += time;
        self.plies_a_second = (self.plies.mean * self.games as f64 / self.time.as_secs_f64()).round();
        let Some(scores) = scores else { return };
        self.ended += 1;
        self.mean_scores.resize(scores.len(), 0.0);
        for (mean, score) in self.mean_scores.iter_mut().zip(&scores) {
            *mean += (score - *mean) / self.ended as f64;
        }
        if let others @ 1.. = scores.len() - 1 {
            self.shares.add(Verdict::by_scores(scores).half_points(0) as f64 / (2 * others) as f64, 1.0);
            self.first_seat = self.shares.mean().and_then(|mean| {
                Some(Share { share: mean.value, low: mean.low?.max(0.0), high: mean.high?.min(1.0) })
            });
        }
    }
}
