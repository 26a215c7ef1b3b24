//! The library under the `referee` command. It is internal: its interface may change in any release.
//!
//! Data flows one way: settings, a planner, one game loop, records, and from those everything that people
//! read. `docs/architecture.md` says where each part is. Each module imports only from those above it.

mod hash;
mod json;
mod order;
mod units;

pub mod error;

mod file;
mod interrupt;
mod output;
mod progress;
mod sync;
mod text;

pub mod game;
mod process;

pub mod program;

pub mod own;

pub mod log;

mod book;
mod destination;
pub mod settings;
pub mod stats;

pub mod plan;
mod solving;

pub mod arena;

mod judge;
mod view;

mod check;
mod run;
mod suite;

mod learning;
mod site;

mod report;

pub mod cli;

#[cfg(test)]
mod schema;

pub use process::fork_server;
