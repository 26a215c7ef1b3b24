//! Alpha-beta over the values -1, 0 and 1, against the game trait alone.

use referee_rules::{Game, Move, Position};

use super::Verdict;
use super::bounds::{Bounds, Table};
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
    work: usize,
}

fn number(value: Value) -> i8 {
    i8::from(value == Value::Win) - i8::from(value == Value::Lose)
}

impl<'g> Search<'g> {
    pub fn new(game: &'g dyn Game, sample: &Position, memory: usize) -> Self {
        let key = keys::of(game, sample);
        Self { game, table: Table::new(key.len(), memory), spare_levels: Vec::new(), key, nodes: 0, work: 0 }
    }

    pub fn solve(&mut self, position: &Position, limits: &mut Limits) -> Result<Verdict, Error> {
        self.nodes = 1;
        if let Some(outcome) = self.game.outcome(position) {
            return Ok(Verdict { value: Value::of(outcome, position.player), best: None, nodes: 1 });
        }
        let (value, best) = self.search(position, Bounds { low: -1, high: 1 }, 0, limits)?;
        let value = [Value::Lose, Value::Tie, Value::Win][(value + 1) as usize];
        Ok(Verdict { value, best: Some(best), nodes: self.nodes })
    }

    /// The value and best move of an unfinished position. At or beyond `window` the value is only a bound.
    fn search(
        &mut self,
        position: &Position,
        window: Bounds,
        depth: usize,
        limits: &mut Limits,
    ) -> Result<(i8, Move), Error> {
        if depth == MAX_DEPTH {
            return Err(Error::Cycles { game: self.game.name() });
        }
        let new_level = || Level { child: position.clone(), moves: vec![], open: vec![] };
        let mut level = self.spare_levels.pop().unwrap_or_else(new_level);
        let nodes_before = self.nodes;
        let mut best = self.glance(position, window, &mut level, limits)?;
        for &(_, mv) in &level.open {
            if best.0 >= window.high {
                break;
            }
            level.child.clone_from(position);
            self.game.play(&mut level.child, mv)?;
            let passes = level.child.player != position.player;
            let rest = Bounds { low: window.low.max(best.0), ..window }.flip_if(passes);
            let value = self.search(&level.child, rest, depth + 1, limits)?.0 * if passes { -1 } else { 1 };
            if value > best.0 {
                best = (value, mv);
            }
        }

        self.key.clear();
        self.game.push_key(position, &mut self.key);
        let mut known = self.table.get(&self.key);
        if best.0 > window.low {
            known.low = known.low.max(best.0);
        }
        if best.0 < window.high {
            known.high = known.high.min(best.0);
        }
        self.table.set(&self.key, known, self.nodes - nodes_before);
        self.spare_levels.push(level);
        Ok(best)
    }

    /// Gives the best of the moves that the rules or the table settle, and ranks the others in `level`.
    #[inline(never)]
    fn glance(
        &mut self,
        position: &Position,
        window: Bounds,
        level: &mut Level,
        limits: &mut Limits,
    ) -> Result<(i8, Move), Error> {
        let (game, mover) = (self.game, position.player);
        let Level { child, moves, open } = level;
        moves.clear();
        open.clear();
        game.push_legal(position, moves);
        self.work += moves.len() * position.board.cells().len();
        if self.work >= CELLS_PER_REPORT {
            self.work = 0;
            limits.report(self.nodes, self.table.bytes())?;
        }

        let mut best = (i8::MIN, moves[0]);
        for &mv in moves.iter() {
            self.nodes += 1;
            child.clone_from(position);
            game.play(child, mv)?;
            let known = if let Some(outcome) = game.outcome(child) {
                let value = number(Value::of(outcome, mover));
                Bounds { low: value, high: value }
            } else {
                self.key.clear();
                game.push_key(child, &mut self.key);
                self.table.get(&self.key).flip_if(child.player != mover)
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
