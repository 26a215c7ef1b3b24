//! Every type here is `non_exhaustive`, because the protocol may gain fields and messages.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Board, Move, Player};

/// A line from the referee. Each gets exactly one line in answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum ToGame {
    /// The first line. Answer `game` or `error`.
    Setup(Setup),
    /// A game begins. Answer `state`, or `error` to refuse the position.
    New(New),
    /// The seats have moved. Answer `state`, `illegal`, or `error` to refuse the position.
    Step(Step),
    /// A message that this version does not know, and that a game answers with `error`.
    #[serde(other, skip_serializing)]
    #[cfg_attr(test, schemars(skip))]
    Unknown,
}

/// What the user asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Setup {
    /// The version of the game protocol.
    pub protocol: u32,
    /// The game's options. Bots are told them too.
    pub options: Map<String, Value>,
    /// The number of seats, or null to leave it to the game.
    pub seats: Option<usize>,
}

/// The start of one game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct New {
    /// All of this game's chance must follow from this number.
    pub seed: u64,
    /// Where to start, if not at the beginning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Value>,
    /// Whether the answer should have `show`.
    #[serde(default)]
    pub show: bool,
}

/// One ply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step {
    /// A move for each seat that was asked.
    pub moves: Vec<SeatMove>,
    /// The position from which to make them, if not the present one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Value>,
    /// Whether the answer should have `show`.
    #[serde(default)]
    pub show: bool,
}

/// One seat's part of a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SeatMove {
    /// The seat, counted from 0.
    pub seat: usize,
    /// Its move. Null stands in for a seat that has forfeited, where the game lists no legal moves.
    #[serde(rename = "move")]
    pub chosen: Value,
}

impl SeatMove {
    /// The move `chosen` by `seat`.
    pub fn new(seat: usize, chosen: impl Into<Value>) -> Self {
        Self { seat, chosen: chosen.into() }
    }
}

/// A line from a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum FromGame {
    /// The answer to `setup`.
    Game(Description),
    /// The answer to `new` and `step`.
    State(State),
    /// Rejects a move of a seat that was given no `legal`.
    Illegal(Illegal),
    /// Refuses a `setup` or a position.
    #[non_exhaustive]
    Error {
        /// Why, for the user.
        #[serde(default)]
        detail: String,
    },
}

/// What kind of game this is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Description {
    /// The game's name, which must not be that of a built-in game.
    pub name: String,
    /// The number of seats that `setup` asked for, or else the game's own.
    #[cfg_attr(test, schemars(range(min = 1, max = 16)))]
    pub seats: usize,
    /// Whether it is a board game, whose bots speak protocol 1.
    #[serde(default)]
    pub board: bool,
    /// Whether nothing in it is secret.
    #[serde(default)]
    pub open: bool,
    /// What counts in the standings.
    #[serde(default)]
    pub rank_by: RankBy,
    /// The score of a seat that forfeits. Required if the game is ranked by score or has one seat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_score: Option<f64>,
    /// The default limit on the number of plies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_plies: Option<usize>,
    /// The default number of random plies before the bots take over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_plies: Option<usize>,
    /// The rules for players, in Markdown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
}

impl Description {
    /// A game that may have secrets and is ranked by place. Set the other fields to change that.
    pub fn new(name: impl Into<String>, seats: usize) -> Self {
        Self { name: name.into(), seats, ..Self::default() }
    }

    /// A board game: two seats that take turns on a matrix of integers, without chance or secrets.
    pub fn board_game(name: impl Into<String>) -> Self {
        Self { board: true, open: true, ..Self::new(name, 2) }
    }
}

/// What counts in the standings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RankBy {
    /// Only the order of the scores.
    #[default]
    Place,
    /// Their amounts, as in poker.
    Score,
}

/// Who is to move, or how the game ended. It has either `ask` or `scores`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct State {
    /// The seats that are to move, all at once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ask: Vec<Ask>,
    /// At the end, a finite number for each seat. Higher is better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<f64>>,
    /// At the end, a sentence on why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// All that settles how the game goes on. Only an open game without chance may give it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Value>,
    /// The whole state for a spectator, if it was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub show: Option<Show>,
}

impl State {
    /// The game goes on with the moves of these seats.
    pub fn asking(seats: impl IntoIterator<Item = Ask>) -> Self {
        Self { ask: seats.into_iter().collect(), ..Self::default() }
    }

    /// The game is over, with a score for each seat and a sentence on why.
    pub fn ended(scores: impl Into<Vec<f64>>, detail: impl Into<String>) -> Self {
        Self { scores: Some(scores.into()), detail: Some(detail.into()), ..Self::default() }
    }

    /// Adds the position, which [`Game::set_position`](super::Game::set_position) must take back.
    #[must_use]
    pub fn with_position(self, position: impl Into<Value>) -> Self {
        Self { position: Some(position.into()), ..self }
    }

    /// Adds the position of a board game, which every one of its states needs.
    ///
    /// ```
    /// use referee_protocol::game::{Ask, State};
    /// use referee_protocol::{Board, Move, Player};
    ///
    /// let ask = Ask::on_board(Player::Second, [Move::new([0, 1])]);
    /// let state = State::asking([ask]).with_board(&Board::new(1, 2), Player::Second);
    /// assert_eq!(
    ///     serde_json::to_string(&state)?,
    ///     r#"{"ask":[{"seat":1,"legal":[[0,1]]}],"position":{"board":[[0,0]],"player":-1}}"#
    /// );
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[must_use]
    pub fn with_board(self, board: &Board, to_move: Player) -> Self {
        self.with_position(serde_json::json!({ "board": board, "player": to_move }))
    }
}

/// A seat that is to move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Ask {
    /// The seat, counted from 0.
    pub seat: usize,
    /// What this seat may see. A board game leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<Value>,
    /// Its legal moves, never empty. Without them, the game itself judges the move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(length(min = 1)))]
    pub legal: Option<Vec<Value>>,
}

impl Ask {
    /// Asks `seat` for a move, and shows it `view`.
    pub fn new(seat: usize, view: impl Into<Value>) -> Self {
        Self { seat, view: Some(view.into()), legal: None }
    }

    /// Asks a player of a board game for one of these moves.
    pub fn on_board(player: Player, legal: impl IntoIterator<Item = Move>) -> Self {
        let ask = Self { seat: usize::from(player != Player::First), ..Self::default() };
        ask.with_legal(legal.into_iter().map(|one| Value::from(&*one)))
    }

    /// Lists the legal moves, so that the referee passes on no other.
    #[must_use]
    pub fn with_legal(self, legal: impl IntoIterator<Item: Into<Value>>) -> Self {
        Self { legal: Some(legal.into_iter().map(Into::into).collect()), ..self }
    }
}

/// A picture of the whole state, secrets included. It has either field or both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Show {
    /// Lines for a font of fixed width.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// An SVG document. It is shown as an image, so no script in it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub svg: Option<String>,
}

impl Show {
    /// A picture in text. Set `svg` to give both kinds.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), svg: None }
    }

    /// A picture in SVG. Set `text` to give both kinds.
    pub fn svg(svg: impl Into<String>) -> Self {
        Self { text: None, svg: Some(svg.into()) }
    }
}

/// A move that the game rejects. Its seat forfeits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Illegal {
    /// The seat that made the move.
    pub seat: usize,
    /// What is wrong with it, for the bot's author.
    #[serde(default)]
    pub detail: String,
}

impl Illegal {
    /// Rejects the move of `seat`.
    pub fn new(seat: usize, detail: impl Into<String>) -> Self {
        Self { seat, detail: detail.into() }
    }
}
