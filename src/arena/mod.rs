//! Where games are played: settings become a [`Setup`], a setup and two entrants a [`Fixture`], and a
//! [`Table`] plays fixtures through the one game loop. Commands differ in their fixtures, and in what
//! they do with the [`Event`]s and records.

mod bot;
mod credit;
mod fixture;
mod forfeit;
mod game;
mod human;
mod message;
pub mod pool;
mod schedule;
mod settings;
pub mod stderr;
mod table;

pub use credit::Credit;
pub use fixture::{Fixture, draw_seed};
use referee_rules::Player;
pub use schedule::{Schedule, Shard, Slot};
pub use settings::{DEFAULT_LIMITS, GameSettings, Settings, Setup};
pub use table::Table;

use crate::error::Result;
use crate::log::Ply;

/// What happens in a game, as it happens.
pub enum Event<'a> {
    /// Both bots have answered `start`, or one has forfeited.
    Began,
    Moved(Ply<'a>),
    /// A line to a bot, without its newline.
    Sent(Player, &'a [u8]),
    /// A line from a bot, without its newline.
    Heard(Player, &'a [u8]),
    Stderr(Player, &'a [u8]),
    /// The bot has answered `ready`, offering `reuse` or not.
    Ready {
        player: Player,
        reuse: bool,
    },
    /// A reused process failed before `ready`, and a new one takes its place without blame.
    Replaced(Player),
    /// The bot did not leave at the end of its input, and was killed.
    Lingered(Player),
    Warning(Player, &'a str),
}

/// Is told every event. An error that it returns ends the game without a result.
pub type Observer<'a> = &'a mut dyn FnMut(Event) -> Result<()>;
