//! Your bot. Change `choose_move`, and then try it in one of two ways:
//! - On a competition's site, upload the whole folder and play a practice game.
//! - If the referee is installed, run this in the folder: referee test suite.toml
//!
//! `println!` is safe anywhere. The site shows its text beside a practice game, and
//! `referee play` shows it if you add --show-stderr.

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
    ///
    /// `turn.time_left_ms()` is how much of the budget is left now, and `turn.set_info("depth", 3)`
    /// notes a number or a text about this move, for the log and the replay.
    pub fn choose_move(&mut self, turn: &Turn, random: &mut Random) -> Option<Json> {
        let Some(legal) = turn.legal else {
            println!("This game lists no legal moves, so you must write a move in src/strategy.rs.");
            return None;
        };
        Some(legal[random.below(legal.len())].clone())
    }

    /// Returns `None` to play this game with these options, or else a text that says why you will not.
    pub fn decline(_game: &str, _options: &Json, _seats: usize) -> Option<String> {
        None
    }
}
