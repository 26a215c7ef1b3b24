//! The messages that `referee` exchanges with bots, and a loop that serves a Rust bot.
//!
//! `README.md` beside this crate's manifest describes the protocol for authors in any language.
//! The items here are protocol 1, for board games. [`v2`] is for the bots of any other game, and [`game`] is for
//! writing a game.
//!
//! ```no_run
//! use referee_protocol::{Answer, Bot, Turn, serve};
//!
//! struct FirstMove;
//!
//! impl Bot for FirstMove {
//!     fn answer(&mut self, turn: &Turn) -> Answer {
//!         Answer::play(turn.legal[0])
//!     }
//! }
//!
//! fn main() -> std::io::Result<()> {
//!     serve(|_start| Ok(FirstMove))
//! }
//! ```
#![warn(missing_docs)]

// The name by which `mutate.rs` knows this crate, wherever it is included.
#[cfg(test)]
extern crate self as referee_protocol;

mod board;
pub mod game;
mod lines;
mod messages;
mod moves;
#[cfg(test)]
mod mutate;
mod player;
mod random;
mod scan;
#[cfg(test)]
mod schema;
mod serve;
pub mod v2;
mod whole;

pub use board::Board;
pub use messages::{End, FromBot, Start, ToBot, Turn};
pub use moves::Move;
pub use player::Player;
pub use random::Random;
pub use serve::{Answer, Bot, serve};

/// The version of the protocol, as sent in [`Start::protocol`].
pub const VERSION: u32 = 1;
