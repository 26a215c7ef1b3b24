//! Your bot. Change `choose_move`, then try it in the project's folder: `referee play . @grandpa`
//!
//! `println!` is safe: its text goes to stderr, which `referee play --show-stderr` shows.

use crate::protocol::{Move, Random, Turn};

/// Each game gets a new `Strategy`, so keep what you want to remember in its fields.
#[derive(Default)]
pub struct Strategy {}

impl Strategy {
    /// Returns one of `turn.legal`.
    pub fn choose_move(&mut self, turn: &Turn, random: &mut Random) -> Move {
        let index = (random.next_f64() * turn.legal.len() as f64) as usize;
        turn.legal[index].clone()
    }
}
