//! A person who plays from somewhere else than the terminal.

use serde_json::value::RawValue;

use super::message::read_any_move;
use crate::error::Result;
use crate::game::{Action, GameState, Legal};

pub enum Answer {
    /// As JSON. It is yet to be checked.
    Move(String),
    Resign,
}

/// The source of the moves of a game's human seats, of which only one is asked at a time. No call waits for them.
pub trait Remote: Send + Sync {
    /// `objection` says what was wrong with their last answer, if they are asked again.
    fn ask(&self, seat: usize, game: &dyn GameState, objection: Option<String>) -> Result<()>;

    fn take_answer(&self) -> Option<Answer>;
}

/// The move as the game spells it, or an objection to it.
pub fn read_move(json: &str, seat: usize, game: &dyn GameState) -> Result<Action, String> {
    let raw: &RawValue = serde_json::from_str(json).map_err(|error| {
        format!(r#"That is not JSON ({error}). A text needs double quotes, as in "pass"."#)
    })?;
    let legal = game.legal(seat);
    let chosen = match legal {
        Legal::Board(_) => serde_json::from_str(json).map_err(|_| "a move is a list of up to four integers"),
        _ if raw.get() == "null" => Err("no player may play null"),
        _ => read_any_move(Some(raw)).map_err(|unplayable| unplayable.1),
    };
    let chosen = chosen.map_err(|why| format!("That is not a move: {why}."))?;
    legal.find(&chosen).ok_or_else(|| format!("{chosen} is illegal: {}.", game.why_illegal(seat, &chosen)))
}
