//! Alpha-beta over the values -1, 0 and 1, against the game trait alone.
//!
//! It deepens step by step, so that a short win is found however long the other lines are. A position at
//! the horizon is guessed to be level. A win or a loss never rests on a guess, and a tie is believed once
//! it rests on none.

use std::io;

use referee_rules::{Game, Move, Position};

use super::Verdict;
use super::bounds::{Bounds, ENDLESS, Table};
use crate::stored::{Reader, Writer};
use crate::{Error, Limits, Value, keys};

/// Longer than any game without cycles here (Chain Reaction on 32x32 ends within 2,945 plies), and short
/// enough for a thread's stack. A line of this length shows a cycle that the game did not declare.
const MAX_DEPTH: usize = 4000;
/// How much work, in cells copied, lies between two reports of progress.
const CELLS_PER_REPORT: usize = 200_000;

/// The buffers of one depth, kept for their allocations.
struct Level {
    child: Position,
    moves: Vec<Move>,
    /// The moves that need a search, each after its rank: the lowest is tried first.
    open: Vec<(i64, Move)>,
}

pub struct Search<'g> {
    game: &'g dyn Game,
    table: Table,
    spare_levels: Vec<Level>,
    key: Vec<u32>,
    nodes: u64,
    /// The horizon of the search that is under way, and the one with which the next solve begins.
    horizon: u8,
    first_horizon: u8,
    /// How often the search has relied on a horizon.
    guesses: u64,
    work: usize,
    move_cost: usize,
}

fn number(value: Value) -> i8 {
    i8::from(value == Value::Win) - i8::from(value == Value::Lose)
}

impl<'g> Search<'g> {
    pub fn new(game: &'g dyn Game, sample: &Position, memory: usize) -> Self {
        let key = keys::of(game, sample);
        Self {
            game,
            table: Table::new(key.len(), memory),
            spare_levels: Vec::new(),
            key,
            nodes: 0,
            horizon: 1,
            first_horizon: 1,
            guesses: 0,
            work: 0,
            move_cost: game.move_cost(sample),
        }
    }

    pub fn solve(&mut self, position: &Position, limits: &mut Limits) -> Result<Verdict, Error> {
        self.nodes = 1;
        if let Some(outcome) = self.game.outcome(position) {
            return Ok(Verdict { value: Value::of(outcome, position.player), best: None, nodes: 1 });
        }
        let mut horizon = std::mem::replace(&mut self.first_horizon, 1);
        loop {
            (self.horizon, self.guesses) = (horizon, 0);
            let (value, best) = self.search(position, Bounds::ANY, 0, horizon, limits)?;
            if value != 0 || self.guesses == 0 {
                let value = [Value::Lose, Value::Tie, Value::Win][(value + 1) as usize];
                return Ok(Verdict { value, best: Some(best), nodes: self.nodes });
            }
            horizon = if horizon < 8 { horizon + 1 } else { horizon.saturating_mul(4) };
        }
    }

    pub fn write(&self, out: &mut Writer) -> io::Result<()> {
        out.word(self.horizon.into())?;
        self.table.write(out)
    }

    /// The next solve goes on at the horizon of the checkpoint. A nearer one would overwrite what it has found.
    pub fn read(&mut self, input: &mut Reader) -> Result<(), Error> {
        self.first_horizon = (input.word()? as u8).max(1);
        self.table.read(input)
    }

    /// The value and best move of an unfinished position. At or beyond `window` the value is only a bound.
    fn search(
        &mut self,
        position: &Position,
        window: Bounds,
        depth: usize,
        horizon: u8,
        limits: &mut Limits,
    ) -> Result<(i8, Move), Error> {
        if depth == MAX_DEPTH {
            return Err(Error::Cycles { game: self.game.name() });
        }
        let new_level = || Level { child: position.clone(), moves: vec![], open: vec![] };
        let mut level = self.spare_levels.pop().unwrap_or_else(new_level);
        let (nodes_before, guesses_before) = (self.nodes, self.guesses);
        let nearer = horizon - u8::from(horizon != ENDLESS);
        let mut best = self.glance(position, window, nearer, &mut level, limits)?;
        for &(_, mv) in &level.open {
            if best.0 >= window.high {
                break;
            }
            level.child.clone_from(position);
            self.game.play(&mut level.child, mv)?;
            let passes = level.child.player != position.player;
            let rest = Bounds { low: window.low.max(best.0), ..window }.flip_if(passes);
            let value =
                self.search(&level.child, rest, depth + 1, nearer, limits)?.0 * if passes { -1 } else { 1 };
            if value > best.0 {
                best = (value, mv);
            }
        }

        self.key.clear();
        self.game.push_key(position, &mut self.key);
        let (known, horizon) = if best.0 == 0 {
            let horizon = if self.guesses == guesses_before { ENDLESS } else { horizon };
            let (Bounds { low, high }, _) = self.table.get(&self.key, horizon);
            let (is_least, is_most) = (window.low < 0 || low == 0, window.high > 0 || high == 0);
            (Bounds { low: i8::from(is_least) - 1, high: 1 - i8::from(is_most) }, horizon)
        } else {
            (Bounds { low: best.0, high: best.0 }, ENDLESS)
        };
        self.table.set(&self.key, known, horizon, self.nodes - nodes_before);
        self.spare_levels.push(level);
        Ok(best)
    }

    /// Gives the best of the moves that the rules or the table settle, and ranks the others in `level`.
    /// `horizon` is counted from after the move.
    #[inline(never)]
    fn glance(
        &mut self,
        position: &Position,
        window: Bounds,
        horizon: u8,
        level: &mut Level,
        limits: &mut Limits,
    ) -> Result<(i8, Move), Error> {
        let (game, mover) = (self.game, position.player);
        let Level { child, moves, open } = level;
        moves.clear();
        open.clear();
        game.push_legal(position, moves);
        self.work += moves.len() * self.move_cost;
        if self.work >= CELLS_PER_REPORT {
            self.work = 0;
            limits.report(self.nodes, self.table.bytes())?;
            limits.save_if_due(&|out| self.write(out));
        }

        let mut best = (i8::MIN, moves[0]);
        for &mv in moves.iter() {
            self.nodes += 1;
            child.clone_from(position);
            game.play(child, mv)?;
            let known = if let Some(outcome) = game.outcome(child) {
                let value = number(Value::of(outcome, mover));
                Bounds { low: value, high: value }
            } else if horizon == 0 {
                self.guesses += 1;
                Bounds { low: 0, high: 0 }
            } else {
                self.key.clear();
                game.push_key(child, &mut self.key);
                let (known, reach) = self.table.get(&self.key, horizon);
                self.guesses += u64::from(reach != ENDLESS);
                known.flip_if(child.player != mover)
            };
            if known.low >= window.high {
                return Ok((known.low, mv));
            }
            if known.low < known.high && known.high > window.low {
                let material = |player| i64::from(game.material(child, player));
                open.push((material(mover.opponent()) - material(mover), mv));
            } else if known.high > best.0 {
                best = (known.high, mv);
            }
        }
        open.sort_unstable();
        Ok(best)
    }
}
