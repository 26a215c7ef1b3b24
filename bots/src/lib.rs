//! The built-in bots, and the starters that `referee new` writes.
//!
//! This crate is internal to `referee`: its interface may change in any release.

mod registry;
mod simple;
mod sister;
pub mod starters;

pub use registry::{BUILT_INS, BuiltIn, Factory, configure};
