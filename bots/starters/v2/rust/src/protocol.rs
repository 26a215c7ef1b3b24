//! Talks to the referee. You should not need to change this file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::clock::cpu_ms;
use crate::json::Json;
use crate::random::Random;
use crate::strategy::Strategy;

const WRONG_PROTOCOL: &str = "this bot speaks only protocol 2, and board games use protocol 1; \
    name its own game with --game";

/// What a bot knows when it is to move.
#[derive(Debug)]
#[allow(dead_code)] // A strategy need not read every field.
pub struct Turn<'a> {
    /// The name of the game.
    pub game: &'a str,
    /// An object with the options that the user set. The game's defaults are not in it.
    pub options: &'a Json,
    /// The number of seats.
    pub seats: usize,
    /// Yours, counted from 0.
    pub seat: usize,
    /// What the game lets you see.
    pub view: &'a Json,
    /// The moves that you may make, if the game lists them.
    pub legal: Option<&'a [Json]>,
    /// The whole state, if the game gives it.
    pub position: Option<&'a Json>,
    /// The CPU time that this move may take, if there is a clock.
    pub budget_ms: Option<u64>,
    answered_at_ms: f64,
    info: RefCell<BTreeMap<String, Json>>,
}

#[allow(dead_code)] // A strategy need not call these.
impl Turn<'_> {
    /// The budget, less the CPU time that the whole bot has used since its previous answer.
    pub fn time_left_ms(&self) -> f64 {
        self.budget_ms.map_or(f64::INFINITY, |budget| budget as f64) - (cpu_ms() - self.answered_at_ms)
    }

    /// Notes a number or a text about this move, for the log and the replay.
    pub fn set_info(&self, name: &str, value: impl Into<Json>) {
        self.info.borrow_mut().insert(name.to_owned(), finite(value.into()));
    }
}

/// JSON has no NaN and no infinity, so they become null.
fn finite(value: Json) -> Json {
    match value {
        Json::Float(number) if !number.is_finite() => Json::Null,
        Json::List(items) => items.into_iter().map(finite).collect(),
        Json::Object(fields) => {
            Json::Object(fields.into_iter().map(|(key, field)| (key, finite(field))).collect())
        }
        other => other,
    }
}

/// Plays games until the referee closes stdin.
pub fn play() -> io::Result<()> {
    let mut referee = crate::stdout::take()?;
    let mut start = Json::Null;
    let mut strategy = Strategy::default();
    let mut answered_at_ms = 0.0;
    for line in io::stdin().lines() {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        let message = Json::parse(&line).expect("the referee writes JSON");
        let reply = match message["type"].as_str() {
            Some("start") if message["protocol"].as_i64() != Some(2) => {
                Json::object([("type", "unsupported".into()), ("detail", WRONG_PROTOCOL.into())])
            }
            Some("start") => {
                start = message;
                if let Some(reason) = Strategy::decline(game(&start), &start["options"], seats(&start)) {
                    Json::object([("type", "unsupported".into()), ("detail", reason.into())])
                } else {
                    strategy = Strategy::default();
                    Json::object([("type", "ready".into()), ("protocol", 2.into()), ("reuse", true.into())])
                }
            }
            Some("turn") => {
                let mut random = Random::new(message["seed"].as_u64().expect("a turn has a seed"));
                let turn = read_turn(&start, &message, answered_at_ms);
                answer(strategy.choose_move(&turn, &mut random), turn.info.take())
            }
            _ => continue,
        };
        answered_at_ms = cpu_ms();
        referee.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}

fn answer(chosen: Option<Json>, info: BTreeMap<String, Json>) -> Json {
    let Some(chosen) = chosen else {
        return Json::object([("type", "resign".into())]);
    };
    let mut fields = vec![("type", "move".into()), ("move", chosen)];
    if !info.is_empty() {
        fields.push(("info", Json::Object(info.into_iter().collect())));
    }
    Json::object(fields)
}

fn game(start: &Json) -> &str {
    start["game"].as_str().expect("a start names the game")
}

fn seats(start: &Json) -> usize {
    start["seats"].as_usize().expect("a start counts the seats")
}

fn read_turn<'a>(start: &'a Json, message: &'a Json, answered_at_ms: f64) -> Turn<'a> {
    Turn {
        game: game(start),
        options: &start["options"],
        seats: seats(start),
        seat: message["seat"].as_usize().expect("a turn has a seat"),
        view: &message["view"],
        legal: message["legal"].as_list(),
        position: message.get("position"),
        budget_ms: message["budget_ms"].as_u64(),
        answered_at_ms,
        info: RefCell::default(),
    }
}
