//! The solvers as the commands use them: what they may spend, and what their failures mean to a user.

mod analysis;
mod progress;

pub use analysis::Analysis;
pub use progress::SolverStatus;

use crate::process::machine;

/// Half of what is free, so that the machine does not swap.
pub fn default_memory() -> usize {
    usize::try_from(machine::available_memory() / 2).unwrap_or(usize::MAX)
}
