//! Gives the exact Domineering solver the first part of each move.

use referee_protocol::Turn;
use referee_rules::games::Domineering;
use referee_rules::{Game, Move, Position, Size};
use referee_solver::Value;
use referee_solver::domineering::{Solver, prepare, takes};

use crate::effort::Meter;

/// The solver runs in slices of this many nodes, with a look at the meter between them.
const SLICE: u64 = 1000;
/// With more moves than this on the board, both sides' together, only a lopsided game is solved in time.
const WITHIN_REACH: u32 = 110;

/// Whether the solver has a fair chance with the turn's position.
fn is_within_reach(turn: &Turn) -> bool {
    let position = Position::new(turn.board.clone(), turn.player);
    turn.legal.len() as u32 + Domineering.material(&position, turn.player.opponent()) <= WITHIN_REACH
}

pub struct Handover(Solver);

impl Handover {
    pub fn new(size: Size, memory: usize) -> Self {
        prepare(size);
        Self(Solver::new(memory))
    }

    /// The value of the turn's position and a move that keeps it, if that is found in the solver's share.
    pub fn solve(&mut self, turn: &Turn, meter: &mut Meter) -> Option<(Value, Move)> {
        let position = Position::new(turn.board.clone(), turn.player);
        let share = if is_within_reach(turn) { 0.5 } else { 0.03 };
        while takes(position.size()) && meter.can_spare(SLICE) && !meter.has_used(share) {
            let verdict = self.0.solve_within(&position, SLICE);
            meter.add(verdict.map_or(SLICE, |verdict| verdict.nodes));
            if let Some(verdict) = verdict {
                return Some((verdict.value, verdict.best?));
            }
        }
        None
    }
}
