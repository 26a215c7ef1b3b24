//! One game, whatever the format of its log. `docs/log.md` describes the fields; what a reader can do without is optional.

use std::collections::BTreeMap;
use std::time::SystemTime;

use referee_rules::{Board, Move, Player, Size};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::format1;
use crate::game::{Limits, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    /// By seat.
    #[serde(deserialize_with = "format1::read_bots")]
    pub bots: Vec<BotEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Start>,
    /// How many of the moves the referee made.
    #[serde(default)]
    pub opening: usize,
    #[cfg_attr(test, schemars(with = "Vec<Vec<i16>>"))]
    pub moves: Vec<Move>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall_us: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub info: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(with = "Option<Vec<Vec<i8>>>"))]
    pub board: Option<Board>,
    #[serde(deserialize_with = "format1::read_result", serialize_with = "format1::write_result")]
    #[cfg_attr(test, schemars(with = "format1::StoredResult"))]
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
    /// True while it is played, and for a course link that stops short. No log holds such a game.
    #[serde(skip)]
    pub is_unfinished: bool,
}

impl Record {
    pub fn name(&self, seat: usize) -> &str {
        &self.bots[seat].name
    }

    pub fn names(&self) -> Vec<String> {
        self.bots.iter().map(|bot| bot.name.clone()).collect()
    }

    pub fn seat_of(&self, name: &str) -> Option<usize> {
        self.bots.iter().position(|bot| bot.name == name)
    }

    pub fn size(&self) -> Size {
        Size::new(self.rows, self.cols)
    }

    /// A seat's time a move, unless it had no clock or the record does not say.
    pub fn move_ms(&self, seat: usize) -> Option<u64> {
        let bot = self.bots.get(seat)?;
        bot.move_ms.or(self.clock.and_then(|clock| clock.move_ms)).filter(|_| !bot.no_clock)
    }

    /// Adds what went with the next of its `moves`.
    pub fn note_move(&mut self, cpu_us: u64, wall_us: u64, info: Value) {
        let times = self.cpu_us.get_or_insert_default();
        if !info.is_null() {
            let all = self.info.get_or_insert_default();
            all.resize(times.len(), Value::Null);
            all.push(info);
        }
        times.push(cpu_us);
        self.wall_us.get_or_insert_default().push(wall_us);
    }

    pub fn finish(mut self, result: Verdict) -> Self {
        self.info.iter_mut().for_each(|info| info.resize(self.moves.len(), Value::Null));
        let played = Some(humantime::format_rfc3339_millis(SystemTime::now()).to_string());
        Self { result, played, is_unfinished: false, ..self }
    }

    /// Enough of the id to find the game by.
    pub fn short_id(&self) -> String {
        short_id(self.id.as_deref().unwrap_or_default())
    }
}

pub fn short_id(id: &str) -> String {
    id.chars().take(10).collect()
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Start {
    #[cfg_attr(test, schemars(with = "Vec<Vec<i8>>"))]
    pub board: Board,
    #[cfg_attr(test, schemars(with = "i8"))]
    pub player: Player,
}
