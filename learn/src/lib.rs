//! Policy networks: examples and their files, the network, and its training.
//!
//! This crate is internal to `referee`: its interface may change in any release.

mod architecture;
mod clusters;
mod curves;
mod data;
mod encoding;
mod example;
mod network;
mod optimiser;
mod split;
mod tactics;
mod threats;
mod train;

pub use architecture::Architecture;
pub use curves::curves_svg;
pub use data::{read_examples, write_example};
pub use encoding::Encoding;
pub use example::{Example, Symmetry};
pub use network::{Network, Pass};
pub use optimiser::{BATCH, Optimiser};
pub use split::Split;
pub use train::{Epoch, Trainer};
