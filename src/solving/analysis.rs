//! Which moves of a recorded game threw a value away.

use std::time::Duration;

use referee_solver::{Limits, Mistake, Value};

use crate::error::{Error, Mismatch, Result};
use crate::game::Action;
use crate::log::{Record, Replayer};
use crate::text;

pub struct Analysis {
    /// For each move, what its player had before it; `None` where that was too hard to solve.
    pub values: Vec<Option<Value>>,
    /// In the order of play, each with the seat that made it. The referee's opening moves are nobody's mistakes.
    pub mistakes: Vec<(usize, Mistake)>,
}

impl Analysis {
    /// `None` unless the record is true to the rules.
    pub fn of(record: &Record, time: Duration) -> Result<Option<Self>> {
        if !record.has_board() {
            return Err(Error::input(format!(
                "--analyse is for board games, and {} is not one",
                text::quoted(&record.game)
            )));
        }
        let replayed = Replayer::new(record).and_then(|mut replayer| {
            let mut seats = Vec::new();
            while let Some(ply) = replayer.step()? {
                seats.push(ply.seat);
            }
            replayer.check_end().map(|()| (replayer.game, replayer.start, seats))
        });
        let Ok((game, start, seats)) = Mismatch::apart(replayed)? else { return Ok(None) };
        let moves: Vec<_> = record.moves.iter().filter_map(Action::on_board).collect();
        let mut limits = Limits::new(super::default_memory()).time(time);
        let found = referee_solver::analyse(game, &start, &moves, &mut limits)
            .map_err(|why| super::explain(game, why))?;
        let unknown = std::iter::repeat_n(None, found.first_ply);
        let mistakes = found.mistakes.into_iter().filter(|mistake| mistake.ply >= record.opening);
        Ok(Some(Self {
            values: unknown.chain(found.values.into_iter().map(Some)).collect(),
            mistakes: mistakes.map(|mistake| (seats[mistake.ply], mistake)).collect(),
        }))
    }

    pub fn mistake_at(&self, ply: usize) -> Option<&Mistake> {
        self.mistakes.iter().map(|(_, mistake)| mistake).find(|mistake| mistake.ply == ply)
    }
}
