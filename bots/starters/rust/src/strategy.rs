//! Your bot. Change `choose_move`, and then try it in one of two ways:
//! - On a competition's site, upload the whole folder and play a practice game.
//! - If the referee is installed, run this in the folder: referee play . @grandpa
//!
//! `println!` is safe anywhere. The site shows its text beside a practice game, and
//! `referee play` shows it if you add --show-stderr.

use crate::protocol::{Move, Random, Turn};
use crate::rules::Rules;
use crate::search;

/// Change false to true, and the bot looks several moves ahead with search.rs.
const USE_SEARCH: bool = false;

/// Each game gets a new `Strategy`, so keep what you want to remember in its fields.
#[derive(Default)]
pub struct Strategy {}

impl Strategy {
    /// Returns one of `turn.legal`.
    ///
    /// `turn.time_left_ms()` is how much of the budget is left now, and `turn.set_info("depth", 3)`
    /// notes a number or a text about this move, for the log and the replay.
    pub fn choose_move(&mut self, turn: &Turn, random: &mut Random) -> Move {
        if USE_SEARCH {
            return search::best_move(turn);
        }
        let index = (random.next_f64() * turn.legal.len() as f64) as usize;
        turn.legal[index].clone()
    }

    /// Returns `None` to play this game on this board, or else a text that says why you will not.
    pub fn decline(game: &str, _rows: usize, _cols: usize) -> Option<String> {
        if USE_SEARCH && !Rules::knows(game) {
            return Some("its search knows only Chain Reaction and Domineering".to_owned());
        }
        None
    }
}
