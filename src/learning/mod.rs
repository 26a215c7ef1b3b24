//! `referee learn`: from games to examples, and from examples to policy networks.

pub mod compare;
pub mod data;
pub mod teacher;
pub mod training;

use referee_learn::Encoding;

use crate::error::{Error, Result};

/// How the game that `--game` names is learnt.
pub fn encoding_of(game: Option<&str>) -> Result<Encoding> {
    game.map_or(Ok(Encoding::Domineering), |game| Encoding::of(game).map_err(Error::Input))
}
