use std::time::{Duration, Instant};

use referee_rules::RulesError;

/// Why a solver stopped without an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the game does not fit in {} MiB of memory: it has more than {positions} positions", limit >> 20)]
    Memory { limit: usize, positions: u64 },
    /// The time ran out, or the progress callback said to stop.
    #[error("the solver was stopped before it had an answer")]
    Cancelled,
    #[error("positions of {game} can repeat, which only the strong solver handles")]
    Cycles { game: &'static str },
    #[error(transparent)]
    Rules(#[from] RulesError),
}

/// How far a solver has got.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Positions found by the strong solver, or nodes searched by the weak one.
    pub count: u64,
    /// The memory in use.
    pub bytes: usize,
}

/// What a solver may spend.
pub struct Limits<'a> {
    pub memory: usize,
    pub threads: usize,
    deadline: Option<Instant>,
    progress: Box<dyn FnMut(Progress) -> bool + 'a>,
}

impl<'a> Limits<'a> {
    /// One thread, any time, and at most `memory` bytes. Memory is taken only as it is needed.
    pub fn new(memory: usize) -> Self {
        Self { memory, threads: 1, deadline: None, progress: Box::new(|_| true) }
    }

    /// The threads of the Domineering specialist. The other solvers use one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Stops with [`Error::Cancelled`] once this much wall time has passed, counted from now.
    pub fn time(self, time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time), ..self }
    }

    /// Calls `go_on` about every millisecond, on the calling thread, and stops with [`Error::Cancelled`]
    /// when it returns `false`.
    pub fn progress(self, go_on: impl FnMut(Progress) -> bool + 'a) -> Self {
        Self { progress: Box::new(go_on), ..self }
    }

    /// Fails once it is time to stop.
    pub fn report(&mut self, count: u64, bytes: usize) -> Result<(), Error> {
        let in_time = self.deadline.is_none_or(|deadline| Instant::now() < deadline);
        if in_time && (self.progress)(Progress { count, bytes }) { Ok(()) } else { Err(Error::Cancelled) }
    }
}
