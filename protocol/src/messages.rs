//! Every type here is `non_exhaustive`, because protocol 1 may gain fields and messages.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Board, Move, Player};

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
    /// The name of the game, such as `chain-reaction`.
    pub game: String,
    /// The height of the board.
    pub rows: usize,
    /// The width of the board.
    pub cols: usize,
    /// The side that the bot plays.
    pub player: Player,
    /// The board on which the bots take over, after any opening moves.
    pub board: Board,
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
}

/// A position in which the bot is to move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Turn {
    /// The number of moves made so far, by both sides.
    pub ply: usize,
    /// The side to move, which is the bot's.
    pub player: Player,
    /// The board as it is now.
    pub board: Board,
    /// The move of the previous ply.
    pub last: Option<Move>,
    /// The legal moves, in ascending order. Never empty.
    pub legal: Vec<Move>,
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
    /// The winning player, or 0 if the game was a draw.
    pub winner: i8,
    /// Why it ended, such as `won` or `timeout`.
    pub reason: String,
    /// The last board.
    pub board: Board,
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
        /// Whether this process can take another `start` after `end`.
        #[serde(default)]
        reuse: bool,
    },
    /// The bot does not play this game or size.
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
        /// One of the turn's legal moves.
        #[serde(rename = "move")]
        chosen: Move,
        /// Anything worth logging, such as a score: up to 4 KiB and 32 levels.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        info: Value,
    },
    /// The bot gives up.
    Resign,
}
