//! What to play next. Nothing here starts a process or touches a file, so a simulation can drive it too.

mod batch;
mod fixture;
mod ladder;
mod league;
mod line_ups;
mod round_robin;
mod rounds;
mod schedule;
pub mod tuning;

pub use batch::Batch;
pub use fixture::{Fixture, draw_seed};
pub use ladder::Ladder;
pub use league::League;
pub use round_robin::{Order, RoundRobin, Shard};
pub use rounds::{Bracket, Decider, Format, Place, Round, Rounds, Side, SwissScore, Tie, Unplayed};
pub use schedule::{Ids, Schedule, Slot, Version};

use crate::error::{Error, Result};
use crate::log::Record;

pub enum Next {
    Play(Fixture),
    /// There is nothing to play until a result has come, or something else has changed.
    Wait,
    /// Nothing more is needed, not even the games that are being played.
    Done,
}

pub trait Planner: Send {
    fn next(&mut self) -> Result<Next>;

    /// Takes a finished game. One from the log is not planned again, which is how a run is resumed.
    fn record(&mut self, record: Record) -> Result<()>;

    /// Learns that a game has no result. An error that it returns ends the run.
    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()>;
}
