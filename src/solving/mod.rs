//! The solvers as the commands use them: what they may spend, and what their failures mean to a user.

mod checkpoint;
mod progress;
mod saved;

use bytesize::ByteSize;
pub use checkpoint::Checkpoint;
use indicatif::HumanCount;
pub use progress::SolverStatus;
use referee_rules::Game;
pub use saved::{SolutionFile, read_solution, subject};

use crate::error::Error;
use crate::interrupt;
use crate::process::machine;

/// Half of what is free, so that the machine does not swap.
pub fn default_memory() -> usize {
    usize::try_from(machine::available_memory() / 2).unwrap_or(usize::MAX)
}

pub fn explain(game: &dyn Game, why: referee_solver::Error) -> Error {
    use referee_solver::Error::{Cancelled, Cycles, File, Memory, Rules};
    match why {
        Cancelled => Error::Interrupted,
        // A signal makes the program of a user's game fail in the middle of a move.
        Rules(_) if interrupt::check().is_err() => Error::Interrupted,
        Cycles { game } => Error::input(format!("positions of {game} can repeat; solve it without --weak")),
        Memory { limit, positions } => {
            let weak = match game.default_max_plies() {
                None => "--weak finds only who wins, but can solve larger boards",
                Some(_) => "--weak cannot help, since its positions can repeat",
            };
            Error::System(format!(
                "this game has more than {} positions, too many for {} of memory.\n\
                 Try a smaller --size or a larger --max-memory; {weak}.",
                HumanCount(positions),
                ByteSize(limit as u64),
            ))
        }
        File(why) => {
            Error::System(format!("cannot read the checkpoint: {why}; --fresh starts from the beginning"))
        }
        Rules(bug) => bug.into(),
    }
}
