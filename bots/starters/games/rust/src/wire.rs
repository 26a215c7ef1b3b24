//! Talks to the referee. You should not need to change this file.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use crate::game;
use crate::json::Json;

/// Part of a JSON object.
pub type Fields = Vec<(&'static str, Json)>;

/// What differs between a board game and any other. An `Err` is a refusal, with its reason for the user.
pub trait Table: Sized {
    /// Also returns the fields that describe the game, other than its name and rules.
    fn set_up(options: Json, seats: Option<usize>) -> Result<(Self, Fields), String>;

    fn begin(&mut self, seed: u64) -> Result<(), String>;

    fn set_position(&mut self, position: &Json) -> Result<(), String>;

    /// Makes the moves, unless it returns a seat whose move is illegal and the reason.
    fn step(&mut self, moves: &[Json]) -> Result<Option<(usize, String)>, String>;

    /// Appends the `state` message.
    fn write_state(&self, show: bool, out: &mut Vec<u8>) -> io::Result<()>;
}

/// Answers the referee until it closes stdin.
pub fn serve<T: Table>() -> io::Result<()> {
    // A panic then shows the calls that led to it.
    std::env::set_var("RUST_BACKTRACE", "1");
    let mut input = BufReader::with_capacity(1 << 16, io::stdin());
    let mut referee = BufWriter::with_capacity(1 << 16, crate::stdout::take()?);
    let (mut line, mut out) = (String::new(), Vec::new());
    let mut table: Option<T> = None;
    loop {
        // The solver sends many lines at once, and their answers can share one write.
        if !input.buffer().contains(&b'\n') {
            referee.flush()?;
        }
        line.clear();
        if input.read_line(&mut line)? == 0 {
            return Ok(());
        }
        if line.trim().is_empty() {
            continue;
        }
        out.clear();
        match answer(&line, &mut table) {
            Ok(Reply::State { table, show }) => table.write_state(show, &mut out)?,
            Ok(Reply::Other(message)) => write!(out, "{message}")?,
            Err(detail) => write!(out, r#"{{"type":"error","detail":{}}}"#, Json::from(detail))?,
        }
        out.push(b'\n');
        referee.write_all(&out)?;
    }
}

enum Reply<'a, T> {
    State { table: &'a T, show: bool },
    Other(Json),
}

fn answer<'a, T: Table>(line: &str, table: &'a mut Option<T>) -> Result<Reply<'a, T>, String> {
    let message = Json::parse(line).ok_or("the line is not JSON")?;
    let kind = message["type"].as_str();
    if kind == Some("setup") {
        return set_up(&message, table).map(Reply::Other);
    }
    let table = table.as_mut().ok_or("the game has not been set up")?;
    match kind {
        Some("new") => table.begin(message["seed"].as_u64().ok_or("`new` needs a seed")?)?,
        Some("step") => {}
        _ => return Err(format!("this game does not know messages of the type {}", message["type"])),
    }
    if !message["position"].is_null() {
        table.set_position(&message["position"])?;
    }
    if kind == Some("step") {
        let moves = message["moves"].as_list().ok_or("`step` needs a list of moves")?;
        if let Some((seat, detail)) = table.step(moves)? {
            let fields = [("type", "illegal".into()), ("seat", seat.into()), ("detail", detail.into())];
            return Ok(Reply::Other(Json::object(fields)));
        }
    }
    Ok(Reply::State { table, show: message["show"].as_bool() == Some(true) })
}

fn set_up<T: Table>(message: &Json, table: &mut Option<T>) -> Result<Json, String> {
    *table = None;
    if message["protocol"].as_i64() != Some(1) {
        return Err(format!("this game speaks version 1 of the wire, not {}", message["protocol"]));
    }
    let seats = match &message["seats"] {
        Json::Null => None,
        seats => Some(seats.as_usize().ok_or_else(|| format!("{seats} is not a number of seats"))?),
    };
    let (fresh, description) = T::set_up(with_defaults(&message["options"])?, seats)?;
    *table = Some(fresh);
    let rules = include_str!("../rules.md");
    let fields = [("type", "game".into()), ("name", game::NAME.into()), ("rules", rules.into())];
    Ok(Json::object(fields.into_iter().chain(description)))
}

/// Every option of the game, each with the user's value or else its default.
fn with_defaults(given: &Json) -> Result<Json, String> {
    let mut options = game::default_options();
    for (key, value) in given.as_object().unwrap_or_default() {
        let Some(index) = options.iter().position(|option| option.0 == key) else {
            let known: Vec<&str> = options.iter().map(|option| option.0).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(format!("{} has no option {key}; its options are: {known}", game::NAME));
        };
        let (fits, wanted) = match options[index].1 {
            Json::Null => (true, "anything"),
            Json::Bool(_) => (value.as_bool().is_some(), "true or false"),
            Json::Int(_) => (value.as_i64().is_some(), "a whole number"),
            Json::BigInt(_) | Json::Float(_) => (value.as_f64().is_some(), "a number"),
            Json::Text(_) => (value.as_str().is_some(), "text"),
            Json::List(_) => (value.as_list().is_some(), "a list"),
            Json::Object(_) => (value.as_object().is_some(), "an object"),
        };
        if !fits {
            return Err(format!("the option {key} must be {wanted}, not {value}"));
        }
        options[index].1 = value.clone();
    }
    Ok(Json::object(options))
}
