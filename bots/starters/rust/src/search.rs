//! An alpha-beta search. It looks one move ahead, then two, and so on, while it has time.

use crate::evaluation::{evaluate, setting, Weights};
use crate::protocol::{Move, Turn};
use crate::rules::{Position, Rules};

/// The value of a certain win inside the search.
const CERTAIN: f64 = f64::INFINITY;
/// The score that is reported for it.
const WIN: f64 = 1_000_000.0;

/// Returns the best move that the search finds, and reports on the search in the move's info.
pub fn best_move(turn: &Turn) -> Move {
    // The search goes no deeper than this. If it has the time to get there, its games can be repeated.
    let max_depth = setting("DEPTH", 100.0).round() as u32;
    // Half of the time stays unused. That is a safety margin, and credit for later moves.
    let reserve_ms = turn.time_left_ms() / 2.0;
    let mut search = Search { turn, rules: Rules::new(turn), weights: Weights::read(), reserve_ms, nodes: 0 };
    let position = Position::new(turn);
    let mut moves = search.rules.legal_moves(&position);
    let (mut depth, mut score) = (0, evaluate(&search.rules, &search.weights, &position));
    while depth < max_depth && score.is_finite() {
        let Some(value) = search.move_best_to_front(&position, &mut moves, depth + 1) else { break };
        (depth, score) = (depth + 1, value);
    }
    turn.set_info("depth", depth);
    turn.set_info("nodes", search.nodes);
    turn.set_info("score", score.clamp(-WIN, WIN));
    if score.is_infinite() {
        turn.set_info("proven", if score > 0.0 { "win" } else { "lose" });
    }
    vec![(moves[0] / search.rules.cols) as i32, (moves[0] % search.rules.cols) as i32]
}

/// The search for one move. Its methods return `None` when the time is up.
struct Search<'a> {
    turn: &'a Turn<'a>,
    rules: Rules,
    weights: Weights,
    reserve_ms: f64,
    nodes: u64,
}

impl Search<'_> {
    /// Returns the best move's value. The best move so far goes first, so even an unfinished round
    /// can only improve on it.
    fn move_best_to_front(&mut self, position: &Position, moves: &mut [usize], depth: u32) -> Option<f64> {
        let mut alpha = -CERTAIN;
        for index in 0..moves.len() {
            let value =
                -self.negamax(&self.rules.after(position, moves[index]), depth - 1, -CERTAIN, -alpha)?;
            if value > alpha {
                alpha = value;
                moves[..=index].rotate_right(1);
            }
            if alpha == CERTAIN {
                break;
            }
        }
        Some(alpha)
    }

    /// How good the position is for the player to move, looking `depth` moves ahead.
    ///
    /// That player can get `alpha` elsewhere, and the opponent can hold them to `beta` elsewhere.
    /// So only a value between the two needs to be exact.
    fn negamax(&mut self, position: &Position, depth: u32, mut alpha: f64, beta: f64) -> Option<f64> {
        self.nodes += 1;
        // Reading the clock costs more than a position on a small board does.
        let is_due = position.cells.len() >= 200 || self.nodes % 16 == 1;
        if is_due && self.turn.time_left_ms() < self.reserve_ms {
            return None;
        }
        if position.wiped_out {
            return Some(-CERTAIN);
        }
        if depth == 0 {
            return Some(evaluate(&self.rules, &self.weights, position));
        }
        // Without a move the player has lost, and alpha stays as it is.
        for cell in self.rules.legal_moves(position) {
            // What is good for the opponent is just as bad for the player.
            alpha = alpha.max(-self.negamax(&self.rules.after(position, cell), depth - 1, -beta, -alpha)?);
            if alpha >= beta {
                break;
            }
        }
        Some(alpha)
    }
}
