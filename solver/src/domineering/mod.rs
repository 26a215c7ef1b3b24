//! Who wins a Domineering position.

use referee_rules::games::Domineering;
use referee_rules::{Position, Size};

use crate::weak::{self, Verdict};
use crate::{Error, Limits};

/// Whether the specialist takes boards of this size: up to 16 rows and 15 columns.
pub fn takes(size: Size) -> bool {
    size.rows <= 16 && size.cols <= 15
}

pub struct Solver {
    memory: usize,
}

impl Solver {
    /// A solver whose table grows as needed, to at most `memory` bytes.
    pub fn new(memory: usize) -> Self {
        Self { memory }
    }

    /// Solves on one thread, or gives `None` after about `max_nodes` nodes. The same calls in the same
    /// order give the same answers.
    pub fn solve_within(&mut self, position: &Position, max_nodes: u64) -> Option<Verdict> {
        let mut limits = Limits::new(self.memory).progress(|progress| progress.count < max_nodes);
        self.solve(position, &mut limits).ok()
    }

    /// Solves within the threads, time and progress callback of `limits`.
    pub fn solve(&mut self, position: &Position, limits: &mut Limits) -> Result<Verdict, Error> {
        weak::solve(&Domineering, position, limits)
    }
}
