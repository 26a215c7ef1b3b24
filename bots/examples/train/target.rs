//! What the evaluation learns to predict. The opponent's value is always the negative of the mover's.

use referee_bots::champion::evaluation::{LARGEST_GUESS, SCALE};
use referee_bots::champion::knowledge::Knowledge;

/// A lead of one move is taken for this much in the logarithm of the odds of winning.
const LOGIT_OF_A_MOVE: f32 = 2.0;

#[derive(Clone, Copy)]
pub enum Target {
    /// The chance to win, less a half. The fit minimises the cross-entropy.
    Chance,
    /// The lead at the end of a game of Domineering, in moves, by least squares. Unlike the chance, it still tells
    /// good moves from bad ones once the winner is clear.
    Lead,
}

impl Target {
    pub fn of_logit(self, logit: f32) -> f32 {
        match self {
            Self::Chance => 1.0 / (1.0 + (-logit).exp()) - 0.5,
            Self::Lead => logit / LOGIT_OF_A_MOVE,
        }
    }

    /// The value of a state to which a search gave this score.
    pub fn of_search<K: Knowledge>(self, game: &K, state: &K::State, score: i32) -> f32 {
        if matches!(self, Self::Chance) || score.abs() < LARGEST_GUESS {
            return self.of_logit(score as f32 / SCALE);
        }
        // So near the end, each side gets about the dominoes that still fit. With as many each, the mover loses.
        let [mine, theirs] = game.counts(state).map(|counts| counts.as_ref()[0] as f32);
        let lead = mine - theirs - 0.5;
        if score > 0 { lead.max(0.5) } else { lead.min(-0.5) }
    }
}
