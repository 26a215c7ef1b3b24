//! Your bot. Change `choose_move`, then try it in the project's folder: `referee test suite.toml`
//!
//! `println!` is safe: its text goes to stderr, which `referee play --show-stderr` shows.

use crate::json::Json;
use crate::protocol::Turn;
use crate::random::Random;

/// Each game gets a new `Strategy`, so keep what you want to remember in its fields.
#[derive(Default)]
pub struct Strategy {}

impl Strategy {
    /// Returns your move, or `None` to resign. The game's rules say what its views and moves look like.
    ///
    /// Read a view as in `turn.view["hand"][0].as_i64()`. json.rs shows how to build a move.
    pub fn choose_move(&mut self, turn: &Turn, random: &mut Random) -> Option<Json> {
        let Some(legal) = turn.legal else {
            println!("This game lists no legal moves, so you must write a move in src/strategy.rs.");
            return None;
        };
        Some(legal[random.below(legal.len())].clone())
    }
}
