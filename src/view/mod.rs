//! Games and results as people read them. Text from users and bots stays text in all of it.

pub mod analysis;
mod board;
pub mod bracket;
pub mod chart;
mod debugging;
mod ending;
pub mod gif;
mod mark;
pub mod match_score;
mod narrator;
pub mod page;
pub mod public;
pub mod replay;
pub mod solution;
pub mod standings;
mod table;
pub mod tuning;

pub use board::board;
pub use debugging::{StderrEcho, Transcript};
pub use ending::ending;
pub use mark::mark;
pub use narrator::Narrator;
pub use table::table;
