//! The game's side of the protocol: its messages, and a loop that serves rules written in Rust.
//!
//! `game-wire.md` beside this crate's manifest describes it for authors in any language.
//!
//! In this game two seats take one or two matches in turn, and whoever takes the last one wins.
//!
//! ```no_run
//! use referee_protocol::game::{Ask, Description, Game, Illegal, SeatMove, State, serve};
//!
//! #[derive(Default)]
//! struct Nim {
//!     matches: u64,
//!     to_move: usize,
//! }
//!
//! impl Game for Nim {
//!     fn describe(&self) -> Description {
//!         let mut description = Description::new("nim", 2);
//!         description.open = true;
//!         description
//!     }
//!
//!     fn begin(&mut self, _seed: u64) {
//!         *self = Nim { matches: 7, to_move: 0 };
//!     }
//!
//!     fn step(&mut self, moves: &[SeatMove]) -> Result<(), Illegal> {
//!         self.matches -= moves[0].chosen.as_u64().expect("the referee passes on only legal moves");
//!         self.to_move = 1 - self.to_move;
//!         Ok(())
//!     }
//!
//!     fn state(&self) -> State {
//!         if self.matches == 0 {
//!             let scores = if self.to_move == 0 { [0.0, 1.0] } else { [1.0, 0.0] };
//!             return State::ended(scores, "Took the last match.");
//!         }
//!         State::asking([Ask::new(self.to_move, self.matches).with_legal(1..=self.matches.min(2))])
//!     }
//! }
//!
//! fn main() -> std::io::Result<()> {
//!     serve(|_setup| Ok(Nim::default()))
//! }
//! ```

mod messages;
mod serve;

pub use messages::{
    Ask, Description, FromGame, Illegal, New, RankBy, SeatMove, Setup, Show, State, Step, ToGame,
};
pub use serve::{Game, serve};

/// The version of the game protocol, as sent in [`Setup::protocol`].
pub const VERSION: u32 = 1;
