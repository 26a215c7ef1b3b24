//! The rules of every game, behind one trait. No I/O.
//!
//! This crate is internal to `referee`: its interface may change in any release.

mod game;
pub mod games;
pub mod link;
mod position;
mod size;

pub use game::{Effect, Game, Look, Outcome, RulesError};
pub use position::{Described, Position, cell_move, move_cell};
pub use referee_protocol::{Board, Move, Player};
pub use size::{Size, Sizes};

/// The players in the order of [`Player::index`].
pub const PLAYERS: [Player; 2] = [Player::First, Player::Second];
