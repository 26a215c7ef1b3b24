//! The built-in bots, and the starters that `referee new` writes.
//!
//! This crate is internal to `referee`: its interface may change in any release.

pub mod champion;
pub mod effort;
mod flat;
mod mcts;
pub mod minimax;
pub mod model;
mod net;
mod options;
mod perfect;
mod registry;
mod simple;
mod sister;
pub mod starters;

pub use perfect::UNUSABLE_SOLUTION;
pub use registry::{BUILT_INS, BuiltIn, Factory, Reach, built_in, configure, configure_for, version};
pub use simple::Simple;
