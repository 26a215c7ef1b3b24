use std::cmp::Ordering;
use std::fmt;

use referee_rules::{Outcome, Player};

/// What perfect play gives a player, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Lose,
    /// Neither side can force an end.
    Draw,
    /// No win, but a level end can be forced.
    Tie,
    Win,
}

impl Value {
    /// The value of a finished game for `player`.
    pub fn of(outcome: Outcome, player: Player) -> Self {
        match outcome {
            Outcome::Tie => Self::Tie,
            Outcome::Won(winner) if winner == player => Self::Win,
            Outcome::Won(_) => Self::Lose,
        }
    }

    /// The word in text, JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lose => "lose",
            Self::Draw => "draw",
            Self::Tie => "tie",
            Self::Win => "win",
        }
    }

    /// The same value as the opponent sees it, if the turn `passes` to them.
    pub fn flip_if(self, passes: bool) -> Self {
        match self {
            Self::Win if passes => Self::Lose,
            Self::Lose if passes => Self::Win,
            _ => self,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A value with its remoteness. The greater score is the one to play for: a quick win or tie, a slow loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub value: Value,
    /// The plies to the end when the winner hurries and the loser delays. A draw has none.
    pub remoteness: Option<u32>,
}

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_length = self.remoteness.cmp(&other.remoteness);
        self.value.cmp(&other.value).then(if self.value == Value::Lose {
            by_length
        } else {
            by_length.reverse()
        })
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
