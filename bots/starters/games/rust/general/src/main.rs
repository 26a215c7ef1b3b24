//! Joins the rules in game.rs to the wire. You should not need to change this file.

mod game;
mod json;
mod random;
mod stdout;
mod wire;

use std::io::{self, Write};

use json::Json;
use random::Random;

fn main() -> io::Result<()> {
    wire::serve::<AnyGame>()
}

struct AnyGame {
    options: Json,
    seats: usize,
    random: Random,
    state: game::State,
}

impl wire::Table for AnyGame {
    fn set_up(options: Json, seats: Option<usize>) -> Result<(Self, wire::Fields), String> {
        let seats = seats.unwrap_or(game::SEATS[0]);
        if !game::SEATS.contains(&seats) {
            return Err(format!("the number of seats must be one of {:?}, not {seats}", game::SEATS));
        }
        // Only `start` can tell whether the options are good.
        let mut random = Random::new(0);
        let state = game::start(&options, seats, &mut random)?;
        let mut description = vec![("seats", seats.into()), ("open", (!game::SECRETS).into())];
        if let Some(min_score) = game::MIN_SCORE {
            description.extend([("rank_by", "score".into()), ("min_score", min_score.into())]);
        }
        Ok((Self { options, seats, random, state }, description))
    }

    fn begin(&mut self, seed: u64) -> Result<(), String> {
        self.random = Random::new(seed);
        self.state = game::start(&self.options, self.seats, &mut self.random)?;
        Ok(())
    }

    fn set_position(&mut self, position: &Json) -> Result<(), String> {
        self.state = game::from_position(&self.options, self.seats, position)?;
        Ok(())
    }

    fn step(&mut self, moves: &[Json]) -> Result<Option<(usize, String)>, String> {
        let read = |one: &Json| Some((one["seat"].as_usize()?, one["move"].clone()));
        let moves: Vec<_> = moves.iter().map(read).collect::<Option<_>>().ok_or("each move needs a seat")?;
        for (seat, chosen) in &moves {
            if !chosen.is_null() && game::legal_moves(&self.state, *seat).is_none() {
                if let Err(detail) = game::check_move(&self.state, *seat, chosen) {
                    return Ok(Some((*seat, detail)));
                }
            }
        }
        game::play(&mut self.state, &moves, &mut self.random);
        Ok(None)
    }

    fn write_state(&self, show: bool, out: &mut Vec<u8>) -> io::Result<()> {
        let mut fields = vec![("type", "state".into())];
        match game::result(&self.state) {
            Some((scores, detail)) => fields.extend([("scores", scores.into()), ("detail", detail.into())]),
            None => {
                let seats = game::to_move(&self.state);
                assert!(!seats.is_empty(), "there is no result and no seat to move");
                fields.push(("ask", seats.into_iter().map(|seat| self.ask(seat)).collect()));
            }
        }
        fields.extend(game::to_position(&self.state).map(|position| ("position", position)));
        if show {
            let picture = game::show(&self.state);
            let kind = if picture.trim_start().starts_with("<svg") { "svg" } else { "text" };
            fields.push(("show", Json::object([(kind, picture.into())])));
        }
        write!(out, "{}", Json::object(fields))
    }
}

impl AnyGame {
    fn ask(&self, seat: usize) -> Json {
        let mut fields = vec![("seat", seat.into()), ("view", game::view(&self.state, seat))];
        if let Some(legal) = game::legal_moves(&self.state, seat) {
            assert!(!legal.is_empty(), "seat {seat} is to move, but has no legal move");
            fields.push(("legal", Json::List(legal)));
        }
        Json::object(fields)
    }
}
