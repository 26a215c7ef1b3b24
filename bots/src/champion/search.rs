//! Principal variation search with iterative deepening.
//!
//! It reduces and skips unpromising moves, but never in a way that could prove a win or a loss falsely.

use referee_protocol::Random;

use super::evaluation::{Evaluator, LARGEST_GUESS};
use super::knowledge::{Knowledge, Node};
use super::table::{Entry, Table};
use crate::effort::Meter;
use crate::model::natively;

/// The score of a win on the spot. Each ply until the win takes one off.
pub const WIN: i32 = 30_000;
const DEEPEST: usize = 96;
/// Moves are skipped only this near the horizon, so a deeper search sees all that a shallower one missed.
const PRUNING_DEPTH: i32 = 3;
const NO_MOVE: u16 = u16::MAX;
const MOST_MOVES: usize = 1024;
const UNLISTED: i32 = i32::MIN;
const HISTORY_LIMIT: i32 = 1 << 14;
const FORCING_BONUS: i32 = 20_000;

pub fn is_proof(score: i32) -> bool {
    score.abs() > LARGEST_GUESS
}

/// The result of a search, for the player to move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Finding {
    pub best: u16,
    pub score: i32,
    pub depth: i32,
}

/// What is kept from move to move of a game.
pub struct Engine<'e> {
    evaluator: &'e Evaluator,
    table: Table,
    /// By player and move: how often the move refuted its position lately.
    history: Box<[[i32; MOST_MOVES]; 2]>,
    /// By ply: the move that last refuted a position there.
    killers: [u16; DEEPEST + 1],
    /// By depth and rank of a move: the plies that its search is cut short by.
    reductions: Box<[[u8; 64]; 32]>,
    /// By ply and move: the move with its priority in the bits above, or `UNLISTED`. Few moves are ever
    /// taken from such a row, so finding its maximum with vector instructions beats sorting.
    queue: Vec<i32>,
}

impl<'e> Engine<'e> {
    pub fn new<K: Knowledge>(evaluator: &'e Evaluator, table_entries: usize) -> Self {
        let reduction = |depth: usize, rank: usize| {
            ((depth as f32).ln() * (rank as f32).ln() * K::STYLE.reduction as f32 / 100.0 + 0.5) as u8
        };
        Self {
            evaluator,
            table: Table::new(table_entries),
            history: Box::new([[0; MOST_MOVES]; 2]),
            killers: [NO_MOVE; DEEPEST + 1],
            reductions: Box::new(std::array::from_fn(|depth| {
                std::array::from_fn(|rank| reduction(depth, rank))
            })),
            queue: vec![UNLISTED; DEEPEST * K::CELLS],
        }
    }

    /// Searches an unfinished state ever deeper, until the meter runs out or the result is proven.
    pub fn think<K: Knowledge>(
        &mut self,
        game: &K,
        state: &K::State,
        meter: &mut Meter,
        random: &mut Random,
    ) -> Finding {
        // The noise decides between moves that look alike.
        for mv in game.moves(state) {
            self.history[game.player(state).index()][usize::from(mv)] += random.below(16) as i32;
        }
        let best = game.moves(state).next().expect("an unfinished game has a move");
        let is_forced = game.moves(state).nth(1).is_none();
        let root = game.root(state, self.evaluator);
        let mut search = Search { game, engine: self, meter, found: Finding { best, ..Finding::default() } };
        for depth in 1..DEEPEST as i32 {
            let before = search.found;
            search.node(&root, depth, 0, -WIN, WIN);
            // The next depth would take about as long as all before it. A change of mind is worth that.
            let enough = if search.meter.is_timed() && search.found.best == before.best { 0.6 } else { 1.0 };
            if is_forced
                || is_proof(search.found.score)
                || search.meter.is_spent()
                || search.meter.has_used(enough)
            {
                break;
            }
        }
        search.found
    }
}

struct Search<'a, 'e, K> {
    game: &'a K,
    engine: &'a mut Engine<'e>,
    meter: &'a mut Meter,
    found: Finding,
}

impl<K: Knowledge> Search<'_, '_, K> {
    /// The score of `node` if it is between `alpha` and `beta`, else a bound beyond the one that it passes.
    /// `None` is a lost game. Once the meter is spent the result means nothing.
    #[inline(always)]
    fn score(&mut self, node: &Option<Node<K::State>>, depth: i32, ply: usize, alpha: i32, beta: i32) -> i32 {
        match node {
            None => {
                self.meter.tick();
                ply as i32 - WIN
            }
            Some(node) if depth <= 0 => self.settle(node, K::STYLE.forcing_plies, ply, alpha, beta),
            Some(node) => self.node(node, depth, ply, alpha, beta),
        }
    }

    fn node(&mut self, node: &Node<K::State>, depth: i32, ply: usize, mut alpha: i32, beta: i32) -> i32 {
        let (game, style, floor) = (self.game, K::STYLE, alpha);
        let state = &node.state;
        let is_principal = beta - alpha > 1;
        let key = game.key(state);
        let known = self.engine.table.get(key);
        self.meter.tick();
        if let Some(entry) = known.filter(|_| !is_principal) {
            let [at_least, at_most] =
                [entry.at_least, entry.at_most].map(|score| later(score.into(), ply as i32));
            let is_deep = i32::from(entry.depth) >= depth;
            if at_least >= beta && (is_deep || at_least > LARGEST_GUESS) {
                return at_least;
            }
            if at_most <= alpha && (is_deep || at_most < -LARGEST_GUESS) {
                return at_most;
            }
        }
        let may_prune = !is_principal && depth <= PRUNING_DEPTH && !is_proof(beta);
        if may_prune && node.guess - style.safe_lead * depth >= beta {
            return node.guess - style.safe_lead * depth;
        }

        // The move that was best before is tried before the others are even listed.
        let hint = if ply == 0 && depth > 1 { Some(self.found.best) } else { known.map(|entry| entry.best) };
        let hint = hint.filter(|&mv| game.is_legal(state, mv));
        let mut is_listed = false;
        let (mut best, mut best_score) = (NO_MOVE, -WIN);
        for rank in 0.. {
            let mv = match hint {
                Some(mv) if rank == 0 => mv,
                _ => {
                    if may_prune && rank >= style.breadth * depth as usize && !is_proof(best_score) {
                        break;
                    }
                    if !std::mem::replace(&mut is_listed, true) {
                        self.list_moves(node, depth, ply, hint);
                    }
                    match self.take_most_promising(ply) {
                        _ if self.meter.is_spent() => return 0,
                        Some(mv) => mv,
                        None => break,
                    }
                }
            };
            if ply == 0 && best_score < -LARGEST_GUESS && rank > 0 {
                // Should time run out now, a move that is not yet refuted is better than one that is.
                self.found.best = mv;
            }
            let next = game.child(node, mv, self.engine.evaluator);
            let mut score = alpha + 1;
            if rank > 0 {
                let cut = i32::from(self.engine.reductions[depth.min(31) as usize][(rank + 1).min(63)]);
                let cut = (cut - i32::from(is_principal)).min(depth - 1);
                if cut > 0 {
                    score = -self.score(&next, depth - 1 - cut, ply + 1, -alpha - 1, -alpha);
                }
                if score > alpha {
                    score = -self.score(&next, depth - 1, ply + 1, -alpha - 1, -alpha);
                }
            }
            if rank == 0 || (alpha < score && score < beta) {
                score = -self.score(&next, depth - 1, ply + 1, -beta, -alpha);
            }
            if self.meter.is_spent() {
                return 0;
            }
            if score > best_score {
                (best, best_score, alpha) = (mv, score, alpha.max(score));
                if ply == 0 {
                    self.found = Finding { best, score: score.max(-LARGEST_GUESS), depth };
                }
            }
            self.remember(state, mv, depth, score >= beta);
            if score >= beta {
                self.engine.killers[ply] = mv;
                break;
            }
        }
        if ply == 0 {
            self.found = Finding { best, score: best_score, depth };
        }

        let stored = later(best_score, -(ply as i32)) as i16;
        self.engine.table.put(Entry {
            key,
            at_least: if best_score > floor { stored } else { i16::MIN },
            at_most: if best_score < beta { stored } else { i16::MAX },
            best: if best_score > floor { best } else { hint.unwrap_or(best) },
            depth: depth as i16,
        });
        best_score
    }

    /// Follows forcing moves, which either side may decline in favour of the evaluation.
    fn settle(&mut self, node: &Node<K::State>, plies: i32, ply: usize, alpha: i32, beta: i32) -> i32 {
        let game = self.game;
        self.meter.tick();
        let mut best = node.guess;
        if best >= beta || plies == 0 {
            return best;
        }
        for mv in game.forcing_moves(&node.state) {
            let Some(next) = game.child(node, mv, self.engine.evaluator) else { return WIN - ply as i32 - 1 };
            best = best.max(-self.settle(&next, plies - 1, ply + 1, -beta, -alpha.max(best)));
            if best >= beta || self.meter.is_spent() {
                break;
            }
        }
        best
    }

    fn list_moves(&mut self, node: &Node<K::State>, depth: i32, ply: usize, tried: Option<u16>) {
        let state = &node.state;
        let (game, Engine { evaluator, history, killers, queue, .. }) = (self.game, &mut *self.engine);
        let history = &history[game.player(state).index()];
        let row = &mut queue[ply * K::CELLS..][..K::CELLS];
        let entry = |mv: u16, priority: i32| priority * MOST_MOVES as i32 + i32::from(mv);
        row.fill(UNLISTED);
        if depth < K::STYLE.sorting_depth {
            game.moves(state).for_each(|mv| row[usize::from(mv)] = entry(mv, history[usize::from(mv)]));
            game.forcing_moves(state).for_each(|mv| row[usize::from(mv)] += entry(0, FORCING_BONUS));
        } else {
            for mv in game.moves(state) {
                self.meter.tick();
                if self.meter.is_spent() {
                    break;
                }
                let guess = game.child(node, mv, evaluator).map_or(-WIN, |next| next.guess);
                row[usize::from(mv)] = entry(mv, (history[usize::from(mv)] >> 4) - guess * 4);
            }
        }
        if let Some(killer) = row.get_mut(usize::from(killers[ply])).filter(|listed| **listed != UNLISTED) {
            *killer += entry(0, HISTORY_LIMIT);
        }
        if let Some(mv) = tried {
            row[usize::from(mv)] = UNLISTED;
        }
    }

    #[inline(always)]
    fn take_most_promising(&mut self, ply: usize) -> Option<u16> {
        let row = &mut self.engine.queue[ply * K::CELLS..][..K::CELLS];
        let highest = natively(
            #[inline(always)]
            || row[..K::CELLS].iter().fold(UNLISTED, |highest, &entry| highest.max(entry)),
        );
        let mv = highest.rem_euclid(MOST_MOVES as i32) as usize;
        row[mv] = UNLISTED;
        (highest != UNLISTED).then_some(mv as u16)
    }

    #[inline(always)]
    fn remember(&mut self, state: &K::State, mv: u16, depth: i32, refuted: bool) {
        let history = &mut self.engine.history[self.game.player(state).index()][usize::from(mv) % MOST_MOVES];
        let step = (depth * depth).min(64) * if refuted { 32 } else { -4 };
        *history += step - *history * step.abs() / HISTORY_LIMIT;
    }
}

/// A score with its win or loss put off by `plies`. The table counts from the position, the search from its root.
#[inline(always)]
fn later(score: i32, plies: i32) -> i32 {
    if is_proof(score) { score - score.signum() * plies } else { score }
}
