//! A move of any game, and the moves that a seat may make.

use std::fmt;
use std::hash::{Hash, Hasher};

use referee_protocol::Random;
use referee_rules::Move;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json;

/// The greatest size of a move that is any JSON.
pub const MAX_MOVE_BYTES: usize = 64 << 10;
/// A deeper move could make an honest game's JSON reader fail.
const MAX_MOVE_DEPTH: usize = 32;

#[derive(Clone, Debug)]
pub enum Action {
    Board(Move),
    Json(Box<RawValue>),
}

impl Action {
    /// What the referee plays where the game lists no moves.
    pub fn null() -> Self {
        Self::Json(RawValue::NULL.to_owned())
    }

    /// In a board game, JSON that is no list of numbers stays JSON, and so is never legal.
    pub fn from_json(raw: Box<RawValue>, has_board: bool) -> Self {
        let on_board = has_board.then(|| serde_json::from_str(raw.get()).ok()).flatten();
        on_board.map_or(Self::Json(raw), Self::Board)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Json(raw) if raw.get() == "null")
    }

    /// The move of a board game.
    pub fn on_board(&self) -> Option<Move> {
        match self {
            Self::Board(chosen) => Some(*chosen),
            Self::Json(_) => None,
        }
    }

    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// As the game spells it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// About the bytes that it takes in a log.
    pub fn size(&self) -> usize {
        match self {
            Self::Board(chosen) => 7 * chosen.len(),
            Self::Json(raw) => raw.get().len(),
        }
    }
}

impl PartialEq for Action {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Board(one), Self::Board(other)) => one == other,
            (Self::Json(one), Self::Json(other)) => json::is_same(one, other),
            _ => false,
        }
    }
}

/// By its spelling, which for a listed move is always the game's own.
impl Hash for Action {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Board(chosen) => chosen.hash(hasher),
            Self::Json(raw) => raw.get().hash(hasher),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Board(chosen) => chosen.fmt(f),
            Self::Json(raw) => f.pad(&crate::text::plain(&crate::text::quoted(raw.get()))),
        }
    }
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Board(chosen) => chosen.serialize(serializer),
            Self::Json(raw) => raw.serialize(serializer),
        }
    }
}

/// Reads the move of a board game.
impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Move::deserialize(deserializer).map(Self::Board)
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Legal<'a> {
    Board(&'a [Move]),
    Json(&'a [Box<RawValue>]),
    /// The game judges each move itself.
    Unlisted,
}

impl Legal<'_> {
    pub fn is_unlisted(&self) -> bool {
        matches!(self, Self::Unlisted)
    }

    /// How many moves the referee can choose from. Where none are listed, it has only `null`.
    pub fn count(self) -> usize {
        match self {
            Self::Board(moves) => moves.len(),
            Self::Json(moves) => moves.len(),
            Self::Unlisted => 1,
        }
    }

    pub fn get(self, index: usize) -> Action {
        match self {
            Self::Board(moves) => Action::Board(moves[index]),
            Self::Json(moves) => Action::Json(moves[index].clone()),
            Self::Unlisted => Action::null(),
        }
    }

    pub fn draw(self, random: &mut Random) -> Action {
        self.get(random.below(self.count()))
    }

    /// The move as the game spells it, if it may be passed on to the game.
    #[inline]
    pub fn find(self, chosen: &Action) -> Option<Action> {
        match (self, chosen) {
            (Self::Board(moves), Action::Board(chosen)) => {
                moves.contains(chosen).then_some(Action::Board(*chosen))
            }
            (Self::Json(moves), Action::Json(chosen)) => {
                let exact = moves.iter().find(|listed| listed.get() == chosen.get());
                let found = exact.or_else(|| {
                    let wanted = json::canonical(chosen)?;
                    moves.iter().find(|listed| json::canonical(listed).as_ref() == Some(&wanted))
                });
                found.cloned().map(Action::Json)
            }
            (Self::Unlisted, Action::Json(raw)) => {
                let value = serde_json::from_str(raw.get()).ok()?;
                (json::depth(&value) <= MAX_MOVE_DEPTH).then(|| chosen.clone())
            }
            _ => None,
        }
    }

    /// Why a move that [`Legal::find`] does not find is illegal.
    pub fn objection(self) -> String {
        match self {
            Self::Unlisted => format!("it is nested more than {MAX_MOVE_DEPTH} levels deep"),
            _ => format!("it is not in the list of legal moves, which begins with {}", self.get(0)),
        }
    }
}
