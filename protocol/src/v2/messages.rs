//! Every type here is `non_exhaustive`, because protocol 2 may gain fields and messages.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A line from the referee.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum ToBot {
    /// A game begins. Answer `ready` or `unsupported`.
    Start(Start),
    /// It is the bot's turn. Answer `move`, `resign` or `more`.
    Turn(Turn),
    /// The answer to `more`.
    Random {
        /// The next numbers of this turn's stream.
        values: Vec<f64>,
    },
    /// The game is over. Do not answer.
    End(End),
    /// A message that this version does not know, and that a bot ignores.
    #[serde(other, skip_serializing)]
    #[cfg_attr(test, schemars(skip))]
    Unknown,
}

/// The game and the bot's limits. A limit that is null does not apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Start {
    /// The version of the protocol.
    pub protocol: u32,
    /// The name that the game gives itself.
    pub game: String,
    /// The options that the user gave the game.
    pub options: Map<String, Value>,
    /// The number of seats.
    pub seats: usize,
    /// The bot's seat, counted from 0.
    pub seat: usize,
    /// CPU time granted for each move, in milliseconds.
    pub move_ms: u64,
    /// Whether unused time is carried over to the next move.
    pub credit: bool,
    /// CPU time allowed until `ready`, in milliseconds.
    pub start_ms: Option<u64>,
    /// Time that one reply may spend asleep, in milliseconds.
    pub idle_ms: Option<u64>,
    /// Resident memory allowed for all of the bot's processes together.
    pub memory_bytes: Option<u64>,
    /// The game ends level after this many plies.
    pub max_plies: Option<usize>,
    /// The position at which the bots take over, if the game gives positions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Value>,
}

/// What the bot knows when it is to move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Turn {
    /// The number of steps so far in an open game. In any other, the number of this seat's earlier turns.
    pub ply: usize,
    /// The bot's seat, counted from 0.
    pub seat: usize,
    /// What the game lets this seat see.
    pub view: Value,
    /// The legal moves, if the game lists them. Never empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub legal: Option<Vec<Value>>,
    /// The whole state, if the game gives positions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Value>,
    /// CPU time that this move may take, credit included, in milliseconds.
    pub budget_ms: u64,
    /// The seed of this turn's random stream, below 2^53.
    pub seed: u64,
    /// The first numbers of that stream, in [0, 1).
    pub random: Vec<f64>,
}

/// How the game ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct End {
    /// Each seat's score, or null if the game was stopped before it gave any.
    pub scores: Option<Vec<f64>>,
    /// Each seat's place: 1 plus the number of seats that did better.
    pub places: Vec<usize>,
    /// Why it ended, such as `ply-limit` or `timeout`.
    pub reason: String,
}

/// A line from a bot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum FromBot {
    /// The bot will play this game.
    #[non_exhaustive]
    Ready {
        /// Must be 2. A bot of protocol 1 leaves it out, which reads as 0 and declines the game.
        #[serde(default)]
        #[cfg_attr(test, schemars(!default, extend("const" = 2)))]
        protocol: u32,
        /// Whether this process can take another `start` after `end`.
        #[serde(default)]
        reuse: bool,
    },
    /// The bot does not play this game or these options.
    #[non_exhaustive]
    Unsupported {
        /// Why not, for the user.
        #[serde(default)]
        detail: String,
    },
    /// Asks for the next numbers of this turn's stream.
    #[non_exhaustive]
    More {
        /// How many, from 1 to 65,536.
        #[cfg_attr(test, schemars(range(min = 1, max = 65536)))]
        count: usize,
    },
    /// The bot's move.
    #[non_exhaustive]
    Move {
        /// Any JSON but null, up to 64 KiB and 32 levels.
        #[serde(rename = "move")]
        chosen: Value,
        /// Anything worth logging, such as a score: up to 4 KiB and 32 levels.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        info: Value,
    },
    /// The bot gives up.
    Resign,
}
