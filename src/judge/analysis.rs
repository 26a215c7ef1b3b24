//! The mistakes of a recorded game: those that are proven, and those that a judge sees.

use std::time::Duration;

use referee_rules::{Game, Position};
use referee_solver::{Limits, Value};

use super::rating::chance_of;
use super::{Judge, Opinion, Request, chances};
use crate::error::{Error, Mismatch, Result};
use crate::game::{Action, Finish, Status, reason};
use crate::log::{Record, Replayer};
use crate::{interrupt, solving, text};

/// What the default judge searches in each position.
const CHAMPION_NODES: u64 = 500_000;
/// Each question replays the game up to its position, so the work grows with the square of this.
const MOST_JUDGED_PLIES: usize = 2000;
/// A move that costs its player so much of its chance to win is a likely mistake.
const NOTABLE_LOSS: f64 = 0.2;
/// So is one that costs this much, and makes the other player the favourite or gives up a proven win.
const DECISIVE_LOSS: f64 = 0.05;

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

/// The position before a move, or the last one.
#[derive(Clone, Default)]
struct Stage {
    /// In a game that is over, either seat will do.
    seat: usize,
    is_over: bool,
    has_choice: bool,
    /// Whether a bot chose the move that was made here.
    is_bots: bool,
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

impl Analysis {
    /// `None` unless the record is true to the rules. `time` is the solver's.
    pub fn of(record: &Record, time: Duration, request: &Request) -> Result<Option<Self>> {
        let Ok((game, start, mut stages)) = Mismatch::apart(replay(record))? else { return Ok(None) };
        let max_plies = record.clock.and_then(|clock| clock.max_plies);
        let judge = Judge::prepare(&request.or_champion(game, CHAMPION_NODES), game, &start, max_plies)?;
        if record.has_board() {
            solve(game, &start, record, time, &mut stages)?;
        } else if judge.is_none() {
            return Err(Error::input(format!(
                "the solver is for board games, and {} is not one; name a bot that reports a `score` with --judge",
                text::quoted(&record.game)
            )));
        }
        let is_solved = stages.iter().all(|stage| stage.value.is_some());
        let judge = judge.filter(|_| request.judge.is_some() || !is_solved);
        judge.iter().try_for_each(|judge| consult(judge, record, &mut stages))?;
        look_back(record, &mut stages);

        let mistakes =
            stages.windows(2).enumerate().filter_map(|(ply, two)| mistake(record, ply, &two[0], &two[1]));
        let moves = || stages[..record.moves.len()].iter();
        Ok(Some(Self {
            seats: moves().map(|stage| stage.seat).collect(),
            values: moves().map(|stage| stage.value).collect(),
            mistakes: mistakes.collect(),
            opinions: judge.map(|judge| Opinions {
                judge: judge.bot.name.clone(),
                scores: moves().map(|stage| stage.score).collect(),
                chances: moves().map(|stage| stage.chance_for(stage.seat)).collect(),
            }),
        }))
    }

    /// The mover's chance to win before a move, by proof or else by the judge.
    pub fn chance(&self, ply: usize) -> Option<f64> {
        self.opinions.as_ref().map_or(self.values[ply].map(chance_of), |opinions| opinions.chances[ply])
    }

    pub fn mistake_at(&self, ply: usize) -> Option<&Mistake> {
        self.mistakes.iter().find(|mistake| mistake.ply == ply)
    }
}

fn replay(record: &Record) -> Result<(&'static dyn Game, Position, Vec<Stage>)> {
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
    Ok((replayer.game, replayer.start, stages))
}

/// Has the solver work backwards from the end.
fn solve(
    game: &dyn Game,
    start: &Position,
    record: &Record,
    time: Duration,
    stages: &mut [Stage],
) -> Result<()> {
    let moves: Vec<_> = record.moves.iter().filter_map(Action::on_board).collect();
    let mut limits =
        Limits::new(solving::default_memory()).time(time).progress(|_| interrupt::check().is_ok());
    let found = referee_solver::analyse(game, start, &moves, &mut limits);
    interrupt::check()?;
    let found = found.map_err(|why| solving::explain(game, why))?;
    for (stage, value) in stages[found.first_ply..].iter_mut().zip(found.values) {
        stage.value = Some(value);
    }
    for mistake in &found.mistakes {
        stages[mistake.ply].best = Some(Action::Board(mistake.better));
    }
    // The solver does not give the value of a last position in which the game could go on, but its last move does.
    if let [.., before, last] = stages
        && let Some(value) = before.value.filter(|_| !last.is_over)
    {
        let lost = found.mistakes.last().filter(|mistake| mistake.ply + 1 == moves.len());
        last.value = Some(lost.map_or(value, |mistake| mistake.after).flip_if(before.seat != last.seat));
    }
    Ok(())
}

fn consult(judge: &Judge, record: &Record, stages: &mut [Stage]) -> Result<()> {
    if record.plies() > MOST_JUDGED_PLIES {
        return Err(Error::input(format!(
            "a judge takes games of up to {MOST_JUDGED_PLIES} plies, and this has {}; add --judge none",
            record.plies()
        )));
    }
    let can_go_on =
        stages.last().is_some_and(|last| !last.is_over) && record.result.reason != reason::PLY_LIMIT;
    let asked = &mut stages[..record.plies() + usize::from(can_go_on)];
    let opinions = judge.ask(asked.iter().enumerate().map(|(ply, stage)| {
        let mut question = judge.question(stage.seat)?;
        question.go_on_from(record, ply);
        Ok(question)
    }))?;
    let ratings: Vec<_> = opinions.iter().map(|opinion| Some(opinion.as_ref()?.rating)).collect();
    let chances = chances(&judge.bot.command(), &ratings);
    for ((stage, opinion), chance) in asked.iter_mut().zip(opinions).zip(chances) {
        let Some(Opinion { chosen, rating }) = opinion else { continue };
        (stage.score, stage.chance) = (rating.score, chance);
        // What the solver has found stands, with its move.
        if stage.value.is_none() {
            stage.value = rating.claim.filter(|_| judge.is_prover());
            stage.best = Some(chosen);
        }
    }
    Ok(())
}

/// Carries back what a move shows of the position in which it was made.
fn look_back(record: &Record, stages: &mut [Stage]) {
    for (ply, played) in record.moves.iter().enumerate().rev() {
        let [stage, next] = &mut stages[ply..ply + 2] else { continue };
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

fn mistake(record: &Record, ply: usize, stage: &Stage, next: &Stage) -> Option<Mistake> {
    let better = stage.best.clone().filter(|best| stage.is_bots && *best != record.moves[ply])?;
    if let Some((before, after)) = stage.value.zip(next.value_for(stage.seat)) {
        return (after < before).then_some(Mistake { ply, loss: Loss::Proven { before, after }, better });
    }
    let (before, after) = stage.chance_for(stage.seat).zip(next.chance_for(stage.seat))?;
    let is_decisive = (before >= 0.5 && after < 0.5) || stage.value == Some(Value::Win);
    let least = if is_decisive { DECISIVE_LOSS } else { NOTABLE_LOSS };
    (before - after >= least).then_some(Mistake { ply, loss: Loss::Likely { before, after }, better })
}
