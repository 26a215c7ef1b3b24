//! One game as the log has it. `docs/log.md` describes the fields; what a reader can do without is optional.

use std::collections::BTreeMap;

use referee_rules::{Board, Move, Player};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Why a game ended. Readers take any other word for a forfeit too.
pub mod reason {
    pub const WON: &str = "won";
    pub const TIE: &str = "tie";
    pub const PLY_LIMIT: &str = "ply-limit";
    pub const RESIGNED: &str = "resigned";
    pub const ILLEGAL_MOVE: &str = "illegal-move";
    pub const PROTOCOL: &str = "protocol";
    pub const TIMEOUT: &str = "timeout";
    pub const STALLED: &str = "stalled";
    pub const MEMORY: &str = "memory";
    pub const CRASH: &str = "crash";

    /// Whether a game that was lost for this reason was forfeited. To resign is no fault.
    pub fn is_fault(reason: &str) -> bool {
        ![WON, RESIGNED].contains(&reason)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub game: String,
    pub rows: usize,
    pub cols: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Limits>,
    /// Player 1, then player -1.
    pub bots: [BotEntry; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Start>,
    /// How many of the moves the referee made.
    #[serde(default)]
    pub opening: usize,
    pub moves: Vec<Move>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall_us: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub info: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<Board>,
    pub result: Verdict,
    /// When it ended, by RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub played: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_clock: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confinement: Option<String>,
    /// Only a course link can stop short of a result. No log holds such a game.
    #[serde(skip)]
    pub is_unfinished: bool,
}

impl Record {
    pub fn name(&self, player: Player) -> &str {
        &self.bots[player.index()].name
    }

    /// A player's time a move, unless it had no clock or the record does not say.
    pub fn move_ms(&self, player: Player) -> Option<u64> {
        let bot = &self.bots[player.index()];
        bot.move_ms.or(self.clock.and_then(|clock| clock.move_ms)).filter(|_| !bot.no_clock)
    }

    /// Enough of the id to find the game by.
    pub fn short_id(&self) -> String {
        short_id(self.id.as_deref().unwrap_or_default())
    }
}

pub fn short_id(id: &str) -> String {
    id.chars().take(10).collect()
}

/// The limits of a game. What is `None` did not apply, or is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Limits {
    pub move_ms: Option<u64>,
    pub credit: Option<bool>,
    pub start_ms: Option<u64>,
    pub idle_ms: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub max_plies: Option<usize>,
}

impl Limits {
    pub fn has_credit(&self) -> bool {
        self.credit != Some(false)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BotEntry {
    pub name: String,
    #[serde(default)]
    pub command: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Its own time a move, where that differs from the clock's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_ms: Option<u64>,
    /// No limit applied to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_clock: bool,
}

/// A position as a log or a position file has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(expecting = r#"an object such as {"board": [[0, 1], [-1, 0]], "player": 1}"#)]
pub struct Start {
    pub board: Board,
    pub player: Player,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    /// 0 if the game ended level.
    pub winner: i8,
    pub reason: String,
    #[serde(default)]
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
}

impl Verdict {
    pub fn winning_player(&self) -> Option<Player> {
        self.winner.try_into().ok()
    }

    /// Who lost by a fault.
    pub fn forfeiter(&self) -> Option<Player> {
        self.winning_player().filter(|_| reason::is_fault(&self.reason)).map(Player::opponent)
    }

    /// 2 for a win, 1 for a draw, 0 for a loss.
    pub fn half_points(&self, player: Player) -> usize {
        (1 + self.winner.signum() * player.sign()) as usize
    }
}

/// What shows a forfeit to be just.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub attempted: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Value>,
    #[serde(default)]
    pub stderr: String,
}
