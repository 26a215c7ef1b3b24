//! A random game that is kept, so that the same moves can be played again and the states compared.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::game::{Action, Ending, GameState, Status};
use crate::{interrupt, json};

const PARTS: [&str; 5] = ["scores", "seats to move", "legal moves", "views", "positions"];

/// A hash for each of the [`PARTS`] of a state.
pub type Digest = [u64; PARTS.len()];

pub fn digest(game: &dyn GameState) -> Digest {
    let (scores, asked) = match game.status() {
        Status::Ask(asked) => (Vec::new(), asked),
        Status::Over(Ending::Rules { scores, .. }) => (scores, &[][..]),
        Status::Over(_) => Default::default(),
    };
    let legal: Vec<_> = asked.iter().map(|&seat| game.legal(seat)).collect();
    let views: Vec<Option<Value>> =
        asked.iter().map(|&seat| serde_json::from_str(game.view(seat)?).ok()).collect();
    let position =
        game.position().map(|position| (position.described.map(|own| own.key.to_string()), position.board));
    let hash =
        |part| BuildHasherDefault::<DefaultHasher>::default().hash_one(json::normalised(part).to_string());
    [json!(scores), json!(asked), json!(legal), json!(views), json!(position)].map(hash)
}

pub struct Playout {
    pub chance_seed: u64,
    pub steps: Vec<Vec<Action>>,
    /// Before the first step, and after each.
    pub states: Vec<Digest>,
}

impl Playout {
    /// Makes the steps `from..until` in a game that stands at the first of them. It fails where a state is not
    /// as it was in this playout, with a sentence that begins with `how`.
    pub fn follow(&self, game: &mut dyn GameState, from: usize, until: usize, how: &str) -> Result<()> {
        self.compare(game, from, how)?;
        (from..until).try_for_each(|ply| self.step(game, ply, how))
    }

    pub fn step(&self, game: &mut dyn GameState, ply: usize, how: &str) -> Result<()> {
        game.step(&self.steps[ply], &mut interrupt::check)?;
        self.compare(game, ply + 1, how)
    }

    pub fn compare(&self, game: &dyn GameState, ply: usize, how: &str) -> Result<()> {
        let now = digest(game);
        match (0..PARTS.len()).find(|&part| now[part] != self.states[ply][part]) {
            None => Ok(()),
            Some(part) => {
                Err(Error::Game(format!("{how}, the same moves gave different {} at ply {ply}", PARTS[part])))
            }
        }
    }
}
