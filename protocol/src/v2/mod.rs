//! Protocol 2, which bots speak in every game that is not a board game.
//!
//! `protocol-2.md` beside this crate's manifest describes it for authors in any language.
//!
//! ```no_run
//! use referee_protocol::Random;
//! use referee_protocol::v2::{Answer, Bot, Turn, serve};
//!
//! struct AnyMove;
//!
//! impl Bot for AnyMove {
//!     fn answer(&mut self, turn: &Turn) -> Answer {
//!         match &turn.legal {
//!             Some(legal) => Answer::play(legal[Random::new(turn.seed).below(legal.len())].clone()),
//!             None => Answer::resign(),
//!         }
//!     }
//! }
//!
//! fn main() -> std::io::Result<()> {
//!     serve(|_start| Ok(AnyMove))
//! }
//! ```

mod messages;
mod serve;

pub use messages::{End, FromBot, Start, ToBot, Turn};
pub use serve::{Answer, Bot, serve, serve_either};

/// The version of the protocol, as sent in [`Start::protocol`] and in `ready`.
pub const VERSION: u32 = 2;
