//! The mistakes of a recorded game: those that are proven, and those that a judge sees.

use std::time::Duration;

use referee_solver::Value;

use super::rating::chance_of;
use super::stages::Stages;
use super::{Judge, Request};
use crate::error::{Error, Mismatch, Result};
use crate::game::Action;
use crate::log::Record;
use crate::solving::SolutionFile;
use crate::text;

/// What the default judge searches in each position, and in those that get a second look.
const CHAMPION_NODES: [u64; 2] = [500_000, 5_000_000];
/// A second look often moves the suspicion to an earlier ply. So there are several rounds, each of a few positions.
const ROUNDS: usize = 4;
const POSITIONS_A_ROUND: usize = 4;

pub struct Analysis {
    /// For each move: whose it was, and what that player provably had before it.
    pub seats: Vec<usize>,
    pub values: Vec<Option<Value>>,
    /// In the order of play. The referee's moves are nobody's mistakes.
    pub mistakes: Vec<Mistake>,
    pub opinions: Option<Opinions>,
}

pub struct Mistake {
    pub ply: usize,
    pub loss: Loss,
    pub better: Action,
}

/// What a player had before a move, and what the move left them.
#[derive(Clone, Copy)]
pub enum Loss {
    Proven {
        before: Value,
        after: Value,
    },
    /// The chances to win.
    Likely {
        before: f64,
        after: f64,
    },
}

impl Mistake {
    pub fn is_proven(&self) -> bool {
        matches!(self.loss, Loss::Proven { .. })
    }
}

/// Both lists are for the player who makes each move.
pub struct Opinions {
    pub judge: String,
    pub scores: Vec<Option<f64>>,
    /// Where the value is proven, the chance follows from that.
    pub chances: Vec<Option<f64>>,
}

impl Analysis {
    /// `None` unless the record is true to the rules. `time` is the solver's.
    pub fn of(
        record: &Record,
        time: Duration,
        saved: Option<&SolutionFile>,
        request: &Request,
    ) -> Result<Option<Self>> {
        let Ok(mut stages) = Mismatch::apart(Stages::of(record))? else { return Ok(None) };
        let (game, start) = (stages.game, stages.start.clone());
        let max_plies = record.clock.and_then(|clock| clock.max_plies);
        let prepare = |nodes| Judge::prepare(&request.or_champion(game, nodes), game, &start, max_plies);
        let judge = prepare(CHAMPION_NODES[0])?;
        if record.has_board() {
            let saved = saved.map(|file| file.solution(game, &start)).transpose()?;
            stages.solve(time, saved.as_deref())?;
        } else if saved.is_some() {
            let game = text::quoted(&record.game);
            return Err(Error::input(format!("--solution is for board games, and {game} is not one")));
        } else if judge.is_none() {
            return Err(Error::input(format!(
                "the solver is for board games, and {} is not one; name a bot that reports a `score` with --judge",
                text::quoted(&record.game)
            )));
        }
        let judge = judge.filter(|_| request.judge.is_some() || !stages.is_solved());
        let Some(judge) = judge else { return Ok(Some(stages.into_analysis(None))) };
        stages.consult(&judge, &stages.to_judge()?)?;
        let is_default = request.judge.is_none() && request.judge_time.is_none();
        if is_default && let Some(deeper) = prepare(CHAMPION_NODES[1])? {
            for _ in 0..ROUNDS {
                let suspects = stages.take_suspects(POSITIONS_A_ROUND);
                stages.consult(&deeper, &suspects)?;
            }
        }
        stages.try_better_moves(time)?;
        let name = if is_default { "@champion".into() } else { judge.bot.name.clone() };
        Ok(Some(stages.into_analysis(Some(name))))
    }

    /// The mover's chance to win before a move, by proof or else by the judge.
    pub fn chance(&self, ply: usize) -> Option<f64> {
        self.opinions.as_ref().map_or(self.values[ply].map(chance_of), |opinions| opinions.chances[ply])
    }

    pub fn mistake_at(&self, ply: usize) -> Option<&Mistake> {
        self.mistakes.iter().find(|mistake| mistake.ply == ply)
    }
}
