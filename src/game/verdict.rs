//! How a game ended, for any number of seats.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Ending, Ranking};

/// Why a game ended. Readers take any other word for a forfeit too.
pub mod reason {
    pub const WON: &str = "won";
    pub const TIE: &str = "tie";
    pub const PLY_LIMIT: &str = "ply-limit";
    pub const RESIGNED: &str = "resigned";
    pub const ILLEGAL_MOVE: &str = "illegal-move";
    pub const PROTOCOL: &str = "protocol";
    pub const TIMEOUT: &str = "timeout";
    pub const STALLED: &str = "stalled";
    pub const MEMORY: &str = "memory";
    pub const CRASH: &str = "crash";

    /// Whether a game that was lost for this reason was forfeited. To resign is no fault.
    pub fn is_fault(reason: &str) -> bool {
        ![WON, RESIGNED].contains(&reason)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// By seat, the higher the better. `None` if the game ended before its rules gave any.
    pub scores: Option<Vec<f64>>,
    /// By seat: 1 plus the number of seats that did better.
    pub places: Vec<usize>,
    pub reason: String,
    pub detail: String,
    /// The seats that are out by a fault of their own, and those that gave up.
    pub forfeits: Vec<Forfeit>,
    pub resignations: Vec<Forfeit>,
}

/// How a seat went out of the game.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Forfeit {
    pub seat: usize,
    /// The first ply that it did not play.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ply: Option<usize>,
    pub reason: String,
    #[serde(default)]
    pub detail: String,
    pub evidence: Option<Evidence>,
}

impl Forfeit {
    /// The end of its stderr.
    pub fn stderr(&self) -> &str {
        self.evidence.as_ref().map_or("", |evidence| evidence.stderr.trim_end())
    }
}

/// What shows a forfeit to be just.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Evidence {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub attempted: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Value>,
    #[serde(default)]
    pub stderr: String,
}

/// How one seat did against another. As a number, it is the half-points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finish {
    Loss,
    Draw,
    Win,
}

impl Verdict {
    /// For a game that ended by its rules, with all seats in it.
    pub fn by_scores(scores: Vec<f64>) -> Self {
        Ranking::default().verdict(scores.len(), Ending::Rules { scores, detail: String::new() }, Vec::new())
    }

    /// The seat that is first, if only one is.
    pub fn winner(&self) -> Option<usize> {
        let mut firsts = (0..self.places.len()).filter(|&seat| self.places[seat] == 1);
        firsts.next().filter(|_| firsts.next().is_none())
    }

    /// The winner as two-player formats write it: 1 for seat 0, -1 for seat 1, and otherwise 0.
    pub fn winner_sign(&self) -> i8 {
        self.winner().filter(|_| self.places.len() == 2).map_or(0, |seat| referee_rules::PLAYERS[seat].sign())
    }

    /// The first seat that forfeited.
    pub fn forfeiter(&self) -> Option<usize> {
        self.forfeits.first().map(|forfeit| forfeit.seat)
    }

    pub fn forfeit_of(&self, seat: usize) -> Option<&Forfeit> {
        self.forfeits.iter().find(|forfeit| forfeit.seat == seat)
    }

    pub fn has_forfeited(&self, seat: usize) -> bool {
        self.forfeit_of(seat).is_some()
    }

    /// The forfeits and resignations, in the order of play.
    pub fn out(&self) -> Vec<&Forfeit> {
        let mut out: Vec<_> = self.forfeits.iter().chain(&self.resignations).collect();
        out.sort_by_key(|forfeit| (forfeit.ply, forfeit.seat));
        out
    }

    pub fn against(&self, seat: usize, other: usize) -> Finish {
        match self.places[seat].cmp(&self.places[other]) {
            Ordering::Less => Finish::Win,
            Ordering::Equal => Finish::Draw,
            Ordering::Greater => Finish::Loss,
        }
    }

    /// Two for each other seat that this one beat, and one for each that it is level with.
    pub fn half_points(&self, seat: usize) -> usize {
        let others = (0..self.places.len()).filter(|&other| other != seat);
        others.map(|other| self.against(seat, other) as usize).sum()
    }

    /// How a seat did against the best of the others.
    pub fn finish(&self, seat: usize) -> Finish {
        let others = (0..self.places.len()).filter(|&other| other != seat);
        others.map(|other| self.against(seat, other)).min().unwrap_or(Finish::Win)
    }
}
