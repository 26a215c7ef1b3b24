//! How a game ended, for any number of seats.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    pub forfeits: Vec<Forfeit>,
}

/// A seat that lost by a fault of its own.
#[derive(Clone, Debug)]
pub struct Forfeit {
    pub seat: usize,
    pub evidence: Option<Evidence>,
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
    pub fn by_scores(scores: Vec<f64>, reason: &str, detail: String) -> Self {
        let place = |own: &f64| 1 + scores.iter().filter(|&other| other > own).count();
        let places = scores.iter().map(place).collect();
        Self { scores: Some(scores), places, reason: reason.into(), detail, forfeits: Vec::new() }
    }

    /// For a game that was cut short: the `losers` come last, and all others are level.
    pub fn cut_short(seats: usize, losers: &[usize], reason: &str, detail: String) -> Self {
        let place = |seat| if losers.contains(&seat) { 1 + seats - losers.len() } else { 1 };
        let places = (0..seats).map(place).collect();
        Self { scores: None, places, reason: reason.into(), detail, forfeits: Vec::new() }
    }

    /// The seat that is first, if only one is.
    pub fn winner(&self) -> Option<usize> {
        let mut firsts = (0..self.places.len()).filter(|&seat| self.places[seat] == 1);
        firsts.next().filter(|_| firsts.next().is_none())
    }

    /// The winner as two-player formats write it: 1 for seat 0, -1 for seat 1, and 0 for a level game.
    pub fn winner_sign(&self) -> i8 {
        self.winner().map_or(0, |seat| referee_rules::PLAYERS[seat].sign())
    }

    /// The first seat that forfeited.
    pub fn forfeiter(&self) -> Option<usize> {
        self.forfeits.first().map(|forfeit| forfeit.seat)
    }

    /// The evidence against that seat.
    pub fn evidence(&self) -> Option<&Evidence> {
        self.forfeits.first()?.evidence.as_ref()
    }

    /// The end of that seat's stderr.
    pub fn stderr(&self) -> &str {
        self.evidence().map_or("", |evidence| evidence.stderr.trim_end())
    }

    pub fn has_forfeited(&self, seat: usize) -> bool {
        self.forfeits.iter().any(|forfeit| forfeit.seat == seat)
    }

    pub fn against(&self, seat: usize, other: usize) -> Finish {
        match self.places[seat].cmp(&self.places[other]) {
            Ordering::Less => Finish::Win,
            Ordering::Equal => Finish::Draw,
            Ordering::Greater => Finish::Loss,
        }
    }

    /// How a seat did against the best of the others.
    pub fn finish(&self, seat: usize) -> Finish {
        let others = (0..self.places.len()).filter(|&other| other != seat);
        others.map(|other| self.against(seat, other)).min().unwrap_or(Finish::Win)
    }
}
