//! Where games are played. A [`Table`] seats the bots of a fixture and runs the one game loop, and a [`Pool`]
//! keeps a table for each job busy with what a planner asks for.

mod bot;
mod fault;
mod free_time;
mod game_loop;
mod human;
mod message;
mod pool;
mod remote;
mod seats;
mod stderr_files;
mod table;

pub use pool::Pool;
pub use remote::{Answer, Remote};
pub use table::Table;

use std::time::Duration;

use crate::error::Result;
use crate::game::{GameState, Ply};

/// What happens in a game, as it happens. A number is a seat.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// All bots have answered `start`, or one has forfeited.
    Began(&'a dyn GameState),
    /// A move, and the game after it.
    Moved(Ply<'a>, &'a dyn GameState),
    /// A line to a bot, without its newline.
    Sent(usize, &'a [u8]),
    /// A line from a bot, without its newline.
    Heard(usize, &'a [u8]),
    Stderr(usize, &'a [u8]),
    /// The bot is about to be asked, and has been seen to use this CPU time since its last answer.
    Pondered(usize, Duration),
    /// The bot has answered `ready`, offering `reuse` or not.
    Ready {
        seat: usize,
        reuse: bool,
    },
    /// A reused process failed before `ready`, and a new one takes its place without blame.
    Replaced(usize),
    /// The bot did not leave at the end of its input, and was killed.
    Lingered(usize),
    Warning(usize, &'a str),
    /// The referee may be about to wait for a few milliseconds. This is the moment at which to give a game up.
    Waiting,
}

/// Is told every event. An error that it returns ends the game without a result.
pub type Observer<'a, 'b> = &'a mut (dyn FnMut(Event) -> Result<()> + 'b);
