//! `--games-csv` and `--moves-csv`. `docs/reference/data.md` describes their columns.

use std::path::Path;

use referee_rules::PLAYERS;
use serde_json::{Map, Value};

use super::sparse_csv::SparseCsv;
use super::versions::variables;
use crate::destination::is_same_file;
use crate::error::{Error, Result};
use crate::game::Finish;
use crate::log::{Record, Replayer, Turn};
use crate::output::note;
use crate::text::{count, plain};

const GAME_COLUMNS: [&str; 12] = [
    "id", "game", "rows", "cols", "options", "seed", "index", "played", "plies", "opening", "reason",
    "winner",
];
const MOVE_COLUMNS: [&str; 12] = [
    "id",
    "ply",
    "seat",
    "player",
    "bot",
    "digest",
    "result",
    "move",
    "by_referee",
    "cpu_us",
    "wall_us",
    "info",
];
/// Further keys of `info` get no column, and stay in the column `info`.
const MOST_INFO_COLUMNS: usize = 200;

pub struct Tables {
    games: Option<SparseCsv>,
    moves: Option<SparseCsv>,
}

impl Tables {
    pub fn new(games: Option<&Path>, moves: Option<&Path>) -> Result<Self> {
        if games.zip(moves).is_some_and(|(games, moves)| is_same_file(games, moves)) {
            return Err(Error::input("--games-csv and --moves-csv name the same file"));
        }
        Ok(Self {
            games: games.map(|path| SparseCsv::new(path, &GAME_COLUMNS)).transpose()?,
            moves: moves.map(|path| SparseCsv::new(path, &MOVE_COLUMNS)).transpose()?,
        })
    }

    pub fn is_wanted(&self) -> bool {
        self.games.is_some() || self.moves.is_some()
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        self.games.iter_mut().try_for_each(|table| add_game(table, record))?;
        self.moves.iter_mut().try_for_each(|table| add_moves(table, record))
    }

    pub fn finish(self, quiet: bool) -> Result<()> {
        for (table, noun) in [(self.games, "game"), (self.moves, "move")] {
            let Some(table) = table else { continue };
            let news =
                format!("Wrote {} to {}.", count(table.rows, noun), plain(&table.path.to_string_lossy()));
            table.finish()?;
            if !quiet {
                note!("{news}");
            }
        }
        Ok(())
    }
}

fn result(record: &Record, seat: usize) -> &'static str {
    match record.result.finish(seat) {
        Finish::Win => "win",
        Finish::Draw => "draw",
        Finish::Loss => "loss",
    }
}

fn add_game(table: &mut SparseCsv, record: &Record) -> Result<()> {
    let verdict = &record.result;
    let options = record.own.as_ref().map(|own| &own.options).filter(|options| !options.is_empty());
    table.set("id", record.id.as_ref());
    table.set("game", Some(&record.game));
    table.set("rows", record.has_board().then_some(record.rows));
    table.set("cols", record.has_board().then_some(record.cols));
    table.set("options", options.cloned().map(Value::Object));
    table.set("seed", record.seed);
    table.set("index", record.index);
    table.set("played", record.played.as_ref());
    table.set("plies", Some(record.plies()));
    table.set("opening", Some(record.opening));
    table.set("reason", Some(&verdict.reason));
    table.set("winner", verdict.winner().map(|seat| record.name(seat)));
    for (seat, bot) in record.bots.iter().enumerate() {
        let mut set = |title: &str, value: Option<String>| table.set(&format!("{title}_{seat}"), value);
        set("bot", Some(bot.name.clone()));
        set("digest", bot.digest.clone());
        set("commit", bot.commit.clone());
        set("env", Some(variables(&bot.env)));
        set("move_ms", record.move_ms(seat).map(|ms| ms.to_string()));
        set("result", Some(result(record, seat).into()));
        set("place", Some(verdict.places[seat].to_string()));
        set("score", verdict.scores.as_ref().map(|scores| scores[seat].to_string()));
        set("forfeit", verdict.forfeit_of(seat).map(|forfeit| forfeit.reason.clone()));
    }
    table.end_row()
}

/// A user's game has them in its record, and so need not be run.
fn turns(record: &Record) -> Result<Vec<Turn>> {
    if let Some(own) = &record.own {
        return Ok(own.turns.clone());
    }
    let (mut replayer, mut turns) = (Replayer::new(record)?, Vec::new());
    while let Some(ply) = replayer.step()? {
        turns.push(Turn { ply: ply.number, seat: ply.seat, is_forced: false });
    }
    Ok(turns)
}

fn add_moves(table: &mut SparseCsv, record: &Record) -> Result<()> {
    for (at, Turn { ply, seat, is_forced }) in turns(record)?.into_iter().enumerate() {
        let is_referees = is_forced || ply < record.opening;
        let time = |times: &Option<Vec<u64>>| times.as_ref()?.get(at).copied().filter(|_| !is_referees);
        table.set("id", record.id.as_ref());
        table.set("ply", Some(ply));
        table.set("seat", Some(seat));
        table.set("player", record.has_board().then(|| PLAYERS[seat]));
        table.set("bot", Some(record.name(seat)));
        table.set("digest", record.bots[seat].digest.as_ref());
        table.set("result", Some(result(record, seat)));
        table.set("move", Some(record.moves[at].to_json()));
        table.set("by_referee", Some(is_referees));
        table.set("cpu_us", time(&record.cpu_us));
        table.set("wall_us", time(&record.wall_us));
        match record.info_of(at) {
            Some(Value::Object(fields)) => add_info(table, fields),
            other => table.set("info", other.and_then(cell)),
        }
        table.end_row()?;
    }
    Ok(())
}

fn add_info(table: &mut SparseCsv, fields: &Map<String, Value>) {
    let mut rest = Map::new();
    for (key, value) in fields {
        let title = format!("info_{key}");
        if table.has_column(&title) || table.width() < MOVE_COLUMNS.len() + MOST_INFO_COLUMNS {
            table.set(&title, cell(value));
        } else {
            rest.insert(key.clone(), value.clone());
        }
    }
    table.set("info", (!rest.is_empty()).then_some(Value::Object(rest)));
}

/// Text stands without quotes, and all else as JSON.
fn cell(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
