//! Which moves of a recorded game threw a value away.

use std::time::Duration;

use referee_solver::{Limits, Mistake, Value};

use crate::error::{Error, Result};
use crate::log::{Record, Replayer};

pub struct Analysis {
    /// For each move, what its player had before it; `None` where that was too hard to solve.
    pub values: Vec<Option<Value>>,
    /// In the order of play, each with the seat that made it. The referee's opening moves are nobody's mistakes.
    pub mistakes: Vec<(usize, Mistake)>,
}

impl Analysis {
    /// `None` unless the record is true to the rules.
    pub fn of(record: &Record, time: Duration) -> Result<Option<Self>> {
        let Ok(mut replayer) = Replayer::new(record) else { return Ok(None) };
        let start = replayer.position.clone();
        let seats: Vec<_> = std::iter::from_fn(|| Some(replayer.step().ok()??.seat)).collect();
        if seats.len() < record.moves.len() || replayer.check_end().is_err() {
            return Ok(None);
        }
        let mut limits = Limits::new(super::default_memory()).time(time);
        let found = referee_solver::analyse(replayer.game, &start, &record.moves, &mut limits)
            .map_err(|bug| Error::System(bug.to_string()))?;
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
