//! A game in progress, as the game loop sees it: whom to ask, what to tell them, and how it ended.
//!
//! Seats are known by their indexes, from 0. In a board game, seat 0 is player 1.

mod built_in;
mod credit;
mod limits;
mod verdict;

pub use built_in::BuiltIn;
pub use credit::Credit;
pub use limits::{DEFAULT_LIMITS, Limits};
use referee_rules::{Effect, Move, Position};
use serde_json::Value;
pub use verdict::{Evidence, Finish, Forfeit, Verdict, reason};

use crate::error::Result;

pub enum Status<'a> {
    /// These seats are to move, all at once.
    Ask(&'a [usize]),
    Over(Verdict),
}

/// What the referee adds to the game's own part of a turn.
pub struct TurnHeader<'a> {
    pub ply: usize,
    pub budget_ms: u64,
    pub seed: u64,
    pub random: &'a [f64],
}

/// The `write_` methods append a line for a bot, so the protocol that bots speak is the game's choice.
pub trait GameState {
    fn status(&self) -> Status<'_>;

    /// The legal moves of a seat that is asked.
    fn legal(&self, seat: usize) -> &[Move];

    fn why_illegal(&self, seat: usize, chosen: Move) -> String;

    /// Makes a legal move for each seat that is asked, in their order.
    fn step(&mut self, moves: &[Move]) -> Result<()>;

    fn write_start(&self, seat: usize, limits: Limits, line: &mut Vec<u8>) -> Result<()>;

    fn write_turn(&mut self, seat: usize, header: TurnHeader, line: &mut Vec<u8>) -> Result<()>;

    fn write_end(&self, verdict: &Verdict, line: &mut Vec<u8>) -> Result<()>;

    /// In a board game: the position, and what the last move set off.
    fn board(&self) -> Option<(&Position, Effect)>;
}

/// One seat's move, live or replayed. Plies count from 0.
#[derive(Clone, Copy)]
pub struct Ply<'a> {
    pub number: usize,
    pub seat: usize,
    pub chosen: Move,
    /// Whether the referee made it.
    pub is_opening: bool,
    pub cpu_us: Option<u64>,
    /// What the seat has saved up after it, if it plays with credit.
    pub credit_us: Option<u64>,
    pub info: Option<&'a Value>,
}
