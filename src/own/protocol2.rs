//! The lines that the bots of any other game get. What the game has said is passed on as it was written.

use serde::Serialize;
use serde_json::value::RawValue;

use super::wire::Ask;
use super::{Options, OwnGame};
use crate::error::{Context, Result};
use crate::game::{Legal, Limits, TurnHeader, Verdict};
use crate::json;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum ToBot<'a> {
    Start {
        protocol: u32,
        game: &'a str,
        options: &'a Options,
        seats: usize,
        seat: usize,
        #[serde(flatten)]
        limits: Limits,
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<&'a RawValue>,
    },
    Turn {
        ply: usize,
        seat: usize,
        view: Option<&'a RawValue>,
        #[serde(skip_serializing_if = "Legal::is_unlisted")]
        legal: Legal<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<&'a RawValue>,
        budget_ms: u64,
        seed: u64,
        random: &'a [f64],
    },
    End {
        scores: Option<&'a [f64]>,
        places: &'a [usize],
        reason: &'a str,
    },
}

fn write(message: &ToBot, line: &mut Vec<u8>) -> Result<()> {
    json::push_line(line, message).system("cannot write JSON")
}

pub fn write_start(
    game: &OwnGame,
    seat: usize,
    position: Option<&RawValue>,
    limits: Limits,
    line: &mut Vec<u8>,
) -> Result<()> {
    let (facts, options) = (&game.facts, &game.request.options);
    write(
        &ToBot::Start { protocol: 2, game: &facts.name, options, seats: facts.seats, seat, limits, position },
        line,
    )
}

pub fn write_turn(
    game: &OwnGame,
    ask: &Ask,
    position: Option<&RawValue>,
    header: TurnHeader,
    line: &mut Vec<u8>,
) -> Result<()> {
    let TurnHeader { ply, own_plies, budget_ms, seed, random } = header;
    // How often the others have moved may be a secret.
    let ply = if game.facts.open { ply } else { own_plies };
    let (seat, view, legal) = (ask.seat, ask.view.as_deref(), ask.legal());
    write(&ToBot::Turn { ply, seat, view, legal, position, budget_ms, seed, random }, line)
}

pub fn write_end(verdict: &Verdict, line: &mut Vec<u8>) -> Result<()> {
    write(
        &ToBot::End { scores: verdict.scores.as_deref(), places: &verdict.places, reason: &verdict.reason },
        line,
    )
}
