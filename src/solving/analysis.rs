//! Which moves of a recorded game threw a value away.

use std::time::Duration;

use clap::Args;
use referee_rules::Player;
use referee_solver::{Limits, Mistake, Value};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use serde_json::json;

use crate::error::{Error, Result};
use crate::log::{Record, Replay};
use crate::units;

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Analysis")]
pub struct AnalyseFlags {
    /// Mark the moves that threw away a win, a tie or a draw, from the end back as far as time allows
    #[arg(long, alias = "analyze")]
    analyse: bool,

    /// The time for the analysis of one game
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds)]
    #[arg(default_value = "5s", requires = "analyse")]
    analyse_time: u64,
}

pub struct Analysis {
    /// For each move, what its player had before it; `None` where that was too hard to solve.
    pub values: Vec<Option<Value>>,
    /// In the order of play, each with who made it. The referee's opening moves are nobody's mistakes.
    pub mistakes: Vec<(Player, Mistake)>,
}

impl AnalyseFlags {
    /// `None` unless it was asked for and the record is true to the rules.
    pub fn analysis(&self, record: &Record) -> Result<Option<Analysis>> {
        let Some(mut replay) = self.analyse.then(|| Replay::new(record).ok()).flatten() else {
            return Ok(None);
        };
        let (start, mut players) = (replay.position.clone(), Vec::new());
        while let Ok(Some(ply)) = replay.step() {
            players.push(ply.player);
        }
        if players.len() < record.moves.len() || replay.check_end().is_err() {
            return Ok(None);
        }
        let mut limits = Limits::new(super::default_memory()).time(Duration::from_millis(self.analyse_time));
        let found = referee_solver::analyse(replay.game, &start, &record.moves, &mut limits)
            .map_err(|bug| Error::System(bug.to_string()))?;
        let unknown = std::iter::repeat_n(None, found.first_ply);
        let mistakes = found.mistakes.into_iter().filter(|mistake| mistake.ply >= record.opening);
        Ok(Some(Analysis {
            values: unknown.chain(found.values.into_iter().map(Some)).collect(),
            mistakes: mistakes.map(|mistake| (players[mistake.ply], mistake)).collect(),
        }))
    }
}

impl Analysis {
    pub fn mistake_at(&self, ply: usize) -> Option<&Mistake> {
        self.mistakes.iter().map(|(_, mistake)| mistake).find(|mistake| mistake.ply == ply)
    }
}

impl Serialize for Analysis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values: Vec<_> = self.values.iter().map(|value| value.map(Value::name)).collect();
        let mistake = |(_, Mistake { ply, before, after, better }): &(Player, Mistake)| json!({"ply": ply, "before": before.name(), "after": after.name(), "better": better});
        let mut fields = serializer.serialize_struct("Analysis", 2)?;
        fields.serialize_field("values", &values)?;
        fields.serialize_field("mistakes", &self.mistakes.iter().map(mistake).collect::<Vec<_>>())?;
        fields.end()
    }
}
