//! One player's time in one game.

#[derive(Clone, Copy, Debug)]
pub struct Credit {
    move_us: u64,
    /// `None` if unused time is not carried over.
    saved_us: Option<u64>,
}

impl Credit {
    pub fn new(move_ms: u64, carried_over: bool) -> Self {
        Self { move_us: move_ms.saturating_mul(1000), saved_us: carried_over.then_some(0) }
    }

    /// What the next move may take.
    pub fn budget_us(&self) -> u64 {
        self.move_us.saturating_add(self.saved_us.unwrap_or(0))
    }

    pub fn saved_us(&self) -> Option<u64> {
        self.saved_us
    }

    pub fn spend(&mut self, used_us: u64) {
        self.saved_us = self.saved_us.map(|_| self.budget_us().saturating_sub(used_us));
    }
}
