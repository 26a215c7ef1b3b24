//! Talks to the referee. You should not need to change this file.

use std::io::{self, Write};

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
    /// The options that the game was given, as an object.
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
}

/// Plays games until the referee closes stdin.
pub fn play() -> io::Result<()> {
    let mut referee = crate::stdout::take()?;
    let mut start = Json::Null;
    let mut strategy = Strategy::default();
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
                (start, strategy) = (message, Strategy::default());
                Json::object([("type", "ready".into()), ("protocol", 2.into()), ("reuse", true.into())])
            }
            Some("turn") => {
                let mut random = Random::new(message["seed"].as_u64().expect("a turn has a seed"));
                match strategy.choose_move(&read_turn(&start, &message), &mut random) {
                    Some(chosen) => Json::object([("type", "move".into()), ("move", chosen)]),
                    None => Json::object([("type", "resign".into())]),
                }
            }
            _ => continue,
        };
        referee.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}

fn read_turn<'a>(start: &'a Json, message: &'a Json) -> Turn<'a> {
    Turn {
        game: start["game"].as_str().expect("a start names the game"),
        options: &start["options"],
        seats: start["seats"].as_usize().expect("a start counts the seats"),
        seat: message["seat"].as_usize().expect("a turn has a seat"),
        view: &message["view"],
        legal: message["legal"].as_list(),
        position: message.get("position"),
        budget_ms: message["budget_ms"].as_u64(),
    }
}
