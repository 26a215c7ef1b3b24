//! Format 2, in which users' games are logged: any number of seats, and any JSON as a move.

use std::borrow::Cow;

use referee_rules::Board;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{BotEntry, OwnFields, Record, Turn};
use crate::game::{Action, Forfeit, Limits, MAX_SEATS, RankBy, Ranking, Verdict, reason};
use crate::own::Options;

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Format2<'a> {
    format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    game: String,
    game_digest: String,
    #[serde(default)]
    options: Options,
    #[serde(default)]
    rank_by: RankBy,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_score: Option<f64>,
    #[serde(default)]
    gives_position: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cols: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    game_seed: Option<u64>,
    #[serde(default)]
    chance_seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<Limits>,
    bots: Vec<BotEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(with = "Option<Value>"))]
    position: Option<Box<RawValue>>,
    #[serde(default)]
    opening: usize,
    steps: Vec<Vec<SeatsMove<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(with = "Option<Vec<Vec<i8>>>"))]
    board: Option<Board>,
    result: Placing,
    #[serde(skip_serializing_if = "Option::is_none")]
    played: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu_clock: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confinement: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SeatsMove<'a> {
    seat: usize,
    #[serde(rename = "move", deserialize_with = "any_json")]
    #[cfg_attr(test, schemars(with = "Value"))]
    chosen: Cow<'a, Action>,
    #[serde(default)]
    cpu_us: u64,
    #[serde(default)]
    wall_us: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    info: Option<Cow<'a, Value>>,
    /// The referee made it, since the seat was out of the game.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forced: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Placing {
    scores: Option<Vec<f64>>,
    places: Vec<usize>,
    reason: String,
    #[serde(default)]
    detail: String,
    /// With the seats that resigned.
    forfeits: Vec<Forfeit>,
}

fn any_json<'de, 'a, D: serde::Deserializer<'de>>(stored: D) -> Result<Cow<'a, Action>, D::Error> {
    Box::<RawValue>::deserialize(stored).map(|raw| Cow::Owned(Action::Json(raw)))
}

impl<'a> Format2<'a> {
    pub fn of(record: &'a Record, own: &OwnFields) -> Self {
        let mut steps: Vec<Vec<SeatsMove>> = Vec::new();
        for (at, (turn, chosen)) in own.turns.iter().zip(&record.moves).enumerate() {
            let time = |times: &Option<Vec<u64>>| {
                times.as_ref().and_then(|times| times.get(at).copied()).unwrap_or(0)
            };
            steps.resize_with(turn.ply + 1, Vec::new);
            steps[turn.ply].push(SeatsMove {
                seat: turn.seat,
                chosen: Cow::Borrowed(chosen),
                cpu_us: time(&record.cpu_us),
                wall_us: time(&record.wall_us),
                info: record.info_of(at).map(Cow::Borrowed),
                forced: turn.is_forced,
            });
        }
        let Verdict { scores, places, reason, detail, .. } = record.result.clone();
        let forfeits = record.result.out().into_iter().cloned().collect();
        Self {
            format: 2,
            id: record.id.clone(),
            game: record.game.clone(),
            game_digest: own.digest.clone(),
            options: own.options.clone(),
            rank_by: own.ranking.by,
            min_score: own.ranking.min_score,
            gives_position: own.gives_position,
            rows: record.has_board().then_some(record.rows),
            cols: record.has_board().then_some(record.cols),
            run: record.run.clone(),
            seed: record.seed,
            index: record.index,
            game_seed: record.game_seed,
            chance_seed: own.chance_seed,
            clock: record.clock,
            bots: record.bots.clone(),
            position: own.position.clone(),
            opening: record.opening,
            steps,
            board: record.board.clone(),
            result: Placing { scores, places, reason, detail, forfeits },
            played: record.played.clone(),
            version: record.version.clone(),
            cpu_clock: record.cpu_clock.clone(),
            confinement: record.confinement.clone(),
        }
    }

    /// Fails for what no reader could make sense of. All else is left to a replay.
    pub fn into_record(self) -> Result<Record, String> {
        self.check_seats()?;
        let Placing { scores, places, reason, detail, forfeits } = self.result;
        let (forfeits, resignations) =
            forfeits.into_iter().partition(|forfeit| reason::is_fault(&forfeit.reason));
        let own = OwnFields {
            digest: self.game_digest,
            options: self.options,
            position: self.position,
            chance_seed: self.chance_seed,
            ranking: Ranking { by: self.rank_by, min_score: self.min_score },
            gives_position: self.gives_position,
            ..OwnFields::default()
        };
        let mut record = Record {
            format: self.format,
            id: self.id,
            game: self.game,
            rows: self.rows.unwrap_or(0),
            cols: self.cols.unwrap_or(0),
            run: self.run,
            seed: self.seed,
            index: self.index,
            game_seed: self.game_seed,
            clock: self.clock,
            bots: self.bots,
            opening: self.opening,
            board: self.board,
            result: Verdict { scores, places, reason, detail, forfeits, resignations },
            played: self.played,
            version: self.version,
            cpu_clock: self.cpu_clock,
            confinement: self.confinement,
            own: Some(own.into()),
            ..Record::default()
        };
        for (ply, step) in self.steps.into_iter().enumerate() {
            for SeatsMove { seat, chosen, cpu_us, wall_us, info, forced } in step {
                let chosen = match chosen.into_owned() {
                    Action::Json(raw) => Action::from_json(raw, record.has_board()),
                    other => other,
                };
                let info = info.map(Cow::into_owned).unwrap_or_default();
                record.add_move(Turn { ply, seat, is_forced: forced }, chosen, [cpu_us, wall_us], info);
            }
        }
        record.info.iter_mut().for_each(|info| info.resize(record.moves.len(), Value::Null));
        Ok(record)
    }

    fn check_seats(&self) -> Result<(), String> {
        let (seats, Placing { scores, places, forfeits, .. }) = (self.bots.len(), &self.result);
        let mut named =
            self.steps.iter().flatten().map(|one| one.seat).chain(forfeits.iter().map(|one| one.seat));
        Err(if !(1..=MAX_SEATS).contains(&seats) || (self.rows.is_some() && seats != 2) {
            format!("it has {seats} bots")
        } else if places.len() != seats || scores.as_ref().is_some_and(|scores| scores.len() != seats) {
            "its result has no place or score for each bot".into()
        } else if self.rank_by == RankBy::Score && scores.is_none() {
            "it is ranked by score, but has none".into()
        } else if let Some(seat) = named.find(|&seat| seat >= seats) {
            format!("it names seat {seat}, but has {seats} bots")
        } else if self.steps.iter().any(Vec::is_empty) {
            "one of its steps has no move".into()
        } else {
            return Ok(());
        })
    }
}
