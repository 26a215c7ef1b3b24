//! One game, whatever the format of its log. `docs/reference/log.md` describes the fields; what a reader can do without is optional.

use std::collections::BTreeMap;
use std::time::SystemTime;

use referee_rules::{Board, Player, Size};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Format2, format1};
use crate::game::{Action, Limits, Ranking, Verdict, reason};
use crate::own::Options;

/// A game whose moves and their `info` take more than this stops at once, so that it fits on a line of the log.
const MAX_STEP_BYTES: usize = 48 << 20;
/// More than the names of the fields and the times that go with a move.
const STEP_OVERHEAD: usize = 100;

/// The attributes give format 1, which built-in games are written in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(remote = "Self")]
pub struct Record {
    pub format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub game: String,
    /// Both are 0 in a game without a board.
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
    /// How many of the first plies the referee made.
    #[serde(default)]
    pub opening: usize,
    #[cfg_attr(test, schemars(with = "Vec<Vec<i16>>"))]
    pub moves: Vec<Action>,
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
    /// Only in a user's game.
    #[serde(skip)]
    pub own: Option<Box<OwnFields>>,
}

#[derive(Clone, Debug, Default)]
pub struct OwnFields {
    pub digest: String,
    pub options: Options,
    /// The first position, if it is not the game's own.
    pub position: Option<Box<RawValue>>,
    /// The game's `seed`, which all games of a set share.
    pub chance_seed: u64,
    pub ranking: Ranking,
    /// If so, the game has no chance and no secrets.
    pub gives_position: bool,
    /// For each of the record's `moves`. In a built-in game they follow from the rules.
    pub turns: Vec<Turn>,
    /// About what its moves take in the log.
    pub step_bytes: usize,
}

/// Whose move one was, and when.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub ply: usize,
    pub seat: usize,
    /// Whether the referee made it for a seat that was out of the game.
    pub is_forced: bool,
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.own {
            Some(own) => Format2::of(self, own).serialize(serializer),
            None => Record::serialize(self, serializer),
        }
    }
}

impl Record {
    pub fn has_board(&self) -> bool {
        self.rows > 0
    }

    pub fn ranking(&self) -> Ranking {
        self.own.as_ref().map(|own| own.ranking).unwrap_or_default()
    }

    /// The number of steps. Several seats may have moved in one.
    pub fn plies(&self) -> usize {
        self.own.as_ref().map_or(self.moves.len(), |own| own.turns.last().map_or(0, |turn| turn.ply + 1))
    }

    /// The moves of the first `plies` steps.
    pub fn moves_before(&self, plies: usize) -> &[Action] {
        let count = self.own.as_ref().map_or(plies, |own| own.turns.partition_point(|turn| turn.ply < plies));
        &self.moves[..count.min(self.moves.len())]
    }

    /// Whether another step could make it too long for the log.
    pub fn is_full(&self) -> bool {
        self.own.as_ref().is_some_and(|own| own.step_bytes > MAX_STEP_BYTES)
    }

    /// A user's game's sentence on why it ended, if its rules ended it. It knows nothing of seats that are out, so it might
    /// then name another winner than the verdict does.
    pub fn games_own_words(&self) -> Option<&str> {
        let is_by_rules =
            [reason::WON, reason::TIE].contains(&self.result.reason.as_str()) && self.result.out().is_empty();
        Some(self.result.detail.as_str())
            .filter(|words| self.own.is_some() && is_by_rules && !words.is_empty())
    }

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

    /// What the bot said with the move at this index.
    pub fn info_of(&self, index: usize) -> Option<&Value> {
        self.info.as_ref()?.get(index).filter(|info| !info.is_null())
    }

    pub fn add_untimed_move(&mut self, turn: Turn, chosen: Action) {
        self.own.iter_mut().for_each(|own| own.turns.push(turn));
        self.moves.push(chosen);
    }

    pub fn add_move(&mut self, turn: Turn, chosen: Action, [cpu_us, wall_us]: [u64; 2], info: Value) {
        if let Some(own) = &mut self.own {
            own.step_bytes +=
                STEP_OVERHEAD + chosen.size() + if info.is_null() { 0 } else { info.to_string().len() };
        }
        self.add_untimed_move(turn, chosen);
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
    /// The git commit that it was taken from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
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
