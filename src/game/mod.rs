//! A game in progress, as the game loop sees it: whom to ask, what to tell them, and how it ended.
//!
//! Seats are known by their indexes, from 0. In a board game, seat 0 is player 1.

mod action;
mod built_in;
mod credit;
mod limits;
mod opening;
mod protocol1;
mod ranking;
mod verdict;

pub use action::{Action, Legal, MAX_MOVE_BYTES};
pub use built_in::BuiltIn;
pub use credit::Credit;
pub use limits::{DEFAULT_LIMITS, Limits};
pub use opening::Opening;
pub use protocol1::Protocol1;
pub use ranking::{Ending, RankBy, Ranking};
use referee_rules::{Effect, Position};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use verdict::{Evidence, Finish, Forfeit, Verdict, reason};

use crate::error::Result;

pub const MAX_SEATS: usize = 16;

pub enum Status<'a> {
    /// These seats are to move, all at once. They are in ascending order.
    Ask(&'a [usize]),
    Over(Ending),
}

/// The protocol that a bot speaks in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    One,
    Two,
}

/// What the referee adds to the game's own part of a turn.
pub struct TurnHeader<'a> {
    /// The game's steps so far, and how many of them this seat had a part in.
    pub ply: usize,
    pub own_plies: usize,
    pub budget_ms: u64,
    pub seed: u64,
    pub random: &'a [f64],
}

/// A game that lists no moves has found this seat's move illegal, and has not changed.
pub struct Refusal {
    pub seat: usize,
    pub detail: String,
}

/// The whole state, for a spectator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Show {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub svg: Option<String>,
}

/// Is called every few milliseconds while the rules are busy. An error that it returns gives the game up.
pub type Meanwhile<'a, 'b> = &'a mut (dyn FnMut() -> Result<()> + 'b);

/// The `write_` methods append a line for a bot, so the protocol that bots speak is the game's choice.
pub trait GameState {
    fn status(&self) -> Status<'_>;

    /// The legal moves of a seat that is asked.
    fn legal(&self, seat: usize) -> Legal<'_>;

    fn why_illegal(&self, seat: usize, _chosen: &Action) -> String {
        self.legal(seat).objection()
    }

    /// Makes a move from [`Legal`] for each seat that is asked, in their order.
    fn step(&mut self, moves: &[Action], meanwhile: Meanwhile) -> Result<Option<Refusal>>;

    /// Goes back to the start. Bots will be told that they take over in the position that it leaves.
    fn rewind(&mut self) -> Result<()>;

    fn protocol(&self, _seat: usize) -> Protocol {
        Protocol::One
    }

    fn write_start(&self, seat: usize, limits: Limits, line: &mut Vec<u8>) -> Result<()>;

    fn write_turn(&mut self, seat: usize, header: TurnHeader, line: &mut Vec<u8>) -> Result<()>;

    fn write_end(&self, seat: usize, verdict: &Verdict, line: &mut Vec<u8>) -> Result<()>;

    /// In a board game: the position, and what the last move set off.
    fn board(&self) -> Option<(&Position, Effect)>;

    /// A position at which a game can begin, and go on as this one does. Not every game gives one.
    fn position(&self) -> Option<Position>;

    /// In any other game: what a seat that is asked may see, as JSON.
    fn view(&self, _seat: usize) -> Option<&str> {
        None
    }

    /// Only if the game was begun for a spectator.
    fn show(&self) -> Option<&Show> {
        None
    }
}

/// One seat's move, live or replayed. Plies count from 0.
#[derive(Clone, Copy)]
pub struct Ply<'a> {
    pub number: usize,
    pub seat: usize,
    pub chosen: &'a Action,
    /// Whether the referee made it: in the opening, or for a seat that is out of the game.
    pub is_opening: bool,
    pub is_forced: bool,
    /// Whether no later seat moved at the same time.
    pub is_last: bool,
    pub cpu_us: Option<u64>,
    /// What the seat has saved up after it, if it plays with credit.
    pub credit_us: Option<u64>,
    pub info: Option<&'a Value>,
}

impl Ply<'_> {
    pub fn is_referees(&self) -> bool {
        self.is_opening || self.is_forced
    }
}
