//! What is known of each position of a game, from the solver and from a judge, and the mistakes that follow from it.

use std::time::Duration;

use referee_rules::{Game, Position};
use referee_solver::strong::Solution;
use referee_solver::{Limits, Value};

use super::analysis::{Analysis, Loss, Mistake, Opinions};
use super::rating::chance_of;
use super::{Judge, Opinion};
use crate::error::{Error, Result};
use crate::game::{Action, Finish, Status, reason};
use crate::log::{Record, Replayer};
use crate::{interrupt, solving};

/// Each question replays the game up to its position, so the work grows with the square of this.
const MOST_JUDGED_PLIES: usize = 2000;
/// A move that costs its player so much of its chance to win is a likely mistake.
const NOTABLE_LOSS: f64 = 0.2;
/// So is one that costs this much, and makes the other player the favourite or gives up a proven win.
const DECISIVE_LOSS: f64 = 0.1;

/// The position before a move, or the last one.
#[derive(Clone, Default)]
struct Stage {
    /// In a game that is over, either seat will do.
    seat: usize,
    is_over: bool,
    has_choice: bool,
    /// Whether a bot chose the move that was made here.
    is_bots: bool,
    has_had_second_look: bool,
    /// All four are for `seat`. If the value is proven, the move keeps it.
    value: Option<Value>,
    chance: Option<f64>,
    best: Option<Action>,
    score: Option<f64>,
}

impl Stage {
    fn value_for(&self, seat: usize) -> Option<Value> {
        self.value.map(|value| value.flip_if(seat != self.seat))
    }

    fn chance_for(&self, seat: usize) -> Option<f64> {
        let chance = self.value.map(chance_of).or(self.chance)?;
        Some(if seat == self.seat { chance } else { 1.0 - chance })
    }
}

fn limits(time: Duration) -> Limits<'static> {
    Limits::new(solving::default_memory()).time(time).progress(|_| interrupt::check().is_ok())
}

pub struct Stages<'a> {
    pub game: &'static dyn Game,
    pub start: Position,
    record: &'a Record,
    /// One more than there are moves.
    all: Vec<Stage>,
}

impl<'a> Stages<'a> {
    pub fn of(record: &'a Record) -> Result<Self> {
        let (mut replayer, mut stages) = (Replayer::new(record)?, Vec::new());
        loop {
            let stage = match replayer.state.status() {
                Status::Ask(&[seat]) if record.bots.len() == 2 => {
                    let legal = replayer.state.legal(seat);
                    Stage { seat, has_choice: legal.is_unlisted() || legal.count() > 1, ..Stage::default() }
                }
                Status::Ask(_) => return Err(Judge::cannot_take(replayer.game)),
                Status::Over(_) => Stage { is_over: true, ..Stage::default() },
            };
            let ply = replayer.step()?;
            stages.push(Stage { is_bots: ply.is_some_and(|ply| !ply.is_referees()), ..stage });
            if ply.is_none() {
                break;
            }
        }
        replayer.check_end()?;
        if let Some(last) = stages.last_mut().filter(|last| last.is_over) {
            let value = match record.result.finish(last.seat) {
                Finish::Loss => Value::Lose,
                Finish::Draw => Value::Tie,
                Finish::Win => Value::Win,
            };
            // Where the game has chance, a result proves nothing of the position before it.
            if record.own.as_ref().is_none_or(|own| own.gives_position) {
                last.value = Some(value);
            }
        }
        Ok(Self { game: replayer.game, start: replayer.start, record, all: stages })
    }

    /// Has the solver work backwards from the end.
    pub fn solve(&mut self, time: Duration, saved: Option<&Solution>) -> Result<()> {
        let moves: Vec<_> = self.record.moves.iter().filter_map(Action::on_board).collect();
        let found = referee_solver::analyse(self.game, &self.start, &moves, saved, &mut limits(time));
        interrupt::check()?;
        let found = found.map_err(|why| solving::explain(self.game, why))?;
        for (stage, value) in self.all[found.first_ply..].iter_mut().zip(found.values) {
            stage.value = Some(value);
        }
        for mistake in &found.mistakes {
            self.all[mistake.ply].best = Some(Action::Board(mistake.better));
        }
        // The solver does not give the value of a last position in which the game could go on, but its last move does.
        if let [.., before, last] = &mut self.all[..]
            && let Some(value) = before.value.filter(|_| !last.is_over)
        {
            let lost = found.mistakes.last().filter(|mistake| mistake.ply + 1 == moves.len());
            last.value = Some(lost.map_or(value, |mistake| mistake.after).flip_if(before.seat != last.seat));
        }
        Ok(())
    }

    pub fn is_solved(&self) -> bool {
        self.all.iter().all(|stage| stage.value.is_some())
    }

    /// The plies before which a judge can be asked for a move.
    pub fn to_judge(&self) -> Result<Vec<usize>> {
        let plies = self.record.plies();
        if plies > MOST_JUDGED_PLIES {
            return Err(Error::input(format!(
                "a judge takes games of up to {MOST_JUDGED_PLIES} plies, and this has {plies}; add --judge none"
            )));
        }
        let can_go_on = !self.all[plies].is_over && self.record.result.reason != reason::PLY_LIMIT;
        Ok((0..plies + usize::from(can_go_on)).collect())
    }

    /// Asks the judge about the positions before these plies.
    pub fn consult(&mut self, judge: &Judge, plies: &[usize]) -> Result<()> {
        let opinions = judge.ask(plies.iter().map(|&ply| {
            let mut question = judge.question(self.all[ply].seat)?;
            question.go_on_from(self.record, ply);
            Ok(question)
        }))?;
        let chances = judge.chances(&opinions);
        for ((&ply, opinion), chance) in plies.iter().zip(opinions).zip(chances) {
            let (stage, Some(Opinion { chosen, rating })) = (&mut self.all[ply], opinion) else { continue };
            (stage.score, stage.chance) = (rating.score, chance);
            // What the solver has found stands, with its move.
            if stage.value.is_none() {
                stage.value = rating.claim.filter(|_| judge.is_prover());
                stage.best = Some(chosen);
            }
        }
        self.look_back();
        Ok(())
    }

    /// Carries back what each move shows of the position in which it was made.
    fn look_back(&mut self) {
        for (ply, played) in self.record.moves.iter().enumerate().rev() {
            let [stage, next] = &mut self.all[ply..ply + 2] else { continue };
            let after = next.value_for(stage.seat);
            if stage.value.is_none() && (after == Some(Value::Win) || !stage.has_choice) {
                (stage.value, stage.best) = (after, Some(played.clone()));
            }
            // A bot with a single move hardly searches.
            if !stage.has_choice {
                stage.chance = next.chance_for(stage.seat).or(stage.chance);
            }
        }
    }

    /// The mover's chance before a ply, and after it.
    fn chances_around(&self, ply: usize) -> Option<(f64, f64)> {
        let seat = self.all[ply].seat;
        self.all[ply].chance_for(seat).zip(self.all[ply + 1].chance_for(seat))
    }

    /// The unproven positions around the moves that seem to lose the most. None is given twice.
    pub fn take_suspects(&mut self, most: usize) -> Vec<usize> {
        let loss = |ply: usize| self.chances_around(ply).map_or(0.0, |(before, after)| before - after);
        let is_suspect = |&ply: &usize| {
            let gives_up_win = self.all[ply].value == Some(Value::Win) && loss(ply) > 0.0;
            self.all[ply].is_bots && (gives_up_win || loss(ply) >= DECISIVE_LOSS)
        };
        let mut moves: Vec<usize> = (0..self.record.plies()).filter(is_suspect).collect();
        moves.sort_by(|&one, &other| loss(other).total_cmp(&loss(one)));
        let is_open = |&ply: &usize| {
            let stage = &mut self.all[ply];
            stage.value.is_none()
                && stage.score.is_some()
                && !std::mem::replace(&mut stage.has_had_second_look, true)
        };
        moves.into_iter().flat_map(|ply| [ply, ply + 1]).filter(is_open).take(most).collect()
    }

    /// The last move before the proofs begin often looks bad only because the judge cannot see as far as they do. So the
    /// solver tries the move that the judge prefers. That proves the mistake, or shows that the move is no better.
    pub fn try_better_moves(&mut self, time: Duration) -> Result<()> {
        let mut limits = limits(time);
        for ply in (0..self.record.plies()).rev() {
            let (stage, next) = (&self.all[ply], &self.all[ply + 1]);
            let (None, Some(after)) = (stage.value, next.value_for(stage.seat)) else { continue };
            let Some(better) = self.mistake(ply).and_then(|mistake| mistake.better.on_board()) else {
                continue;
            };
            let replayer = Replayer::before_ply(self.record, ply)?;
            let value = referee_solver::move_value(self.game, replayer.position(), better, &mut limits);
            interrupt::check()?;
            match value {
                Ok(Value::Win) => self.all[ply].value = Some(Value::Win),
                Ok(value) if value <= after => self.all[ply].best = None,
                Ok(_) | Err(_) => {}
            }
            self.look_back();
        }
        Ok(())
    }

    fn mistake(&self, ply: usize) -> Option<Mistake> {
        let (stage, next) = (&self.all[ply], &self.all[ply + 1]);
        let better = stage.best.clone().filter(|best| stage.is_bots && *best != self.record.moves[ply])?;
        if let Some((before, after)) = stage.value.zip(next.value_for(stage.seat)) {
            return (after < before).then_some(Mistake { ply, loss: Loss::Proven { before, after }, better });
        }
        let (before, after) = self.chances_around(ply)?;
        let is_decisive = (before >= 0.5 && after < 0.5) || stage.value == Some(Value::Win);
        let least = if is_decisive { DECISIVE_LOSS } else { NOTABLE_LOSS };
        (before - after >= least).then_some(Mistake { ply, loss: Loss::Likely { before, after }, better })
    }

    /// `judge` is the name of the one that was consulted, if any.
    pub fn into_analysis(self, judge: Option<String>) -> Analysis {
        let plies = self.record.plies();
        let before_moves = || self.all[..plies].iter();
        Analysis {
            seats: before_moves().map(|stage| stage.seat).collect(),
            values: before_moves().map(|stage| stage.value).collect(),
            mistakes: (0..plies).filter_map(|ply| self.mistake(ply)).collect(),
            opinions: judge.map(|judge| Opinions {
                judge,
                scores: before_moves().map(|stage| stage.score).collect(),
                chances: before_moves().map(|stage| stage.chance_for(stage.seat)).collect(),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The mistakes in a game of tic-tac-toe, if only its end is proven and the judge prefers `better` at the last move but one.
    fn mistakes(moves: serde_json::Value, better: [u8; 2]) -> Vec<(usize, bool)> {
        let record = json!({
            "format": 1, "game": "tic-tac-toe", "rows": 3, "cols": 3, "bots": [{"name": "x"}, {"name": "o"}],
            "moves": moves, "result": {"winner": 1, "reason": "won"},
        });
        let record = Record::deserialize(record).unwrap();
        let mut stages = Stages::of(&record).unwrap();
        let ply = record.plies() - 2;
        (stages.all[ply].chance, stages.all[ply].best) =
            (Some(0.5), serde_json::from_value(json!(better)).ok());
        stages.look_back();
        assert!(stages.mistake(ply).is_some_and(|mistake| !mistake.is_proven()));
        stages.try_better_moves(Duration::from_secs(600)).unwrap();
        stages.into_analysis(None).mistakes.iter().map(|mistake| (mistake.ply, mistake.is_proven())).collect()
    }

    #[test]
    fn the_judges_move_is_proven_to_win_or_found_to_be_no_better() {
        let misses_a_win = json!([[0, 0], [1, 0], [0, 1], [1, 1], [2, 2], [2, 0], [0, 2]]);
        assert_eq!(mistakes(misses_a_win.clone(), [1, 2]), [(5, true)]);
        assert_eq!(mistakes(misses_a_win, [2, 1]), []);
    }
}
