use std::time::{Duration, Instant};

use referee_rules::RulesError;

use crate::stored::{Contents, Reader};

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
    /// Why a saved solution or a checkpoint cannot be read.
    #[error("{0}")]
    File(String),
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

/// Where one solve keeps its work. It belongs to one game, position and solver.
pub trait Checkpoint {
    /// What an earlier run has saved.
    fn resume(&self) -> Option<Reader>;

    /// Whether it is time to save. It is asked about every millisecond.
    fn is_due(&self) -> bool;

    /// A solver calls this when it is due, and when it is stopped. A failure to save does not concern the solver.
    fn save(&self, contents: Contents);
}

/// What a solver may spend.
pub struct Limits<'a> {
    pub memory: usize,
    pub threads: usize,
    deadline: Option<Instant>,
    progress: Box<dyn FnMut(Progress) -> bool + 'a>,
    checkpoint: Option<&'a dyn Checkpoint>,
}

impl<'a> Limits<'a> {
    /// One thread, any time, and at most `memory` bytes. Memory is taken only as it is needed.
    pub fn new(memory: usize) -> Self {
        Self { memory, threads: 1, deadline: None, progress: Box::new(|_| true), checkpoint: None }
    }

    /// The threads of the strong solver and the Domineering specialist. The generic weak solver uses one.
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

    /// Lets one solve go on from this checkpoint, and save its work there. `None` takes it away.
    pub fn checkpoint(self, checkpoint: Option<&'a dyn Checkpoint>) -> Self {
        Self { checkpoint, ..self }
    }

    pub fn resume(&self) -> Option<Reader> {
        self.checkpoint?.resume()
    }

    pub fn is_checkpoint_due(&self) -> bool {
        self.checkpoint.is_some_and(Checkpoint::is_due)
    }

    pub fn save(&self, contents: Contents) {
        if let Some(checkpoint) = self.checkpoint {
            checkpoint.save(contents);
        }
    }

    pub fn save_if_due(&self, contents: Contents) {
        if self.is_checkpoint_due() {
            self.save(contents);
        }
    }

    /// Fails once it is time to stop.
    pub fn report(&mut self, count: u64, bytes: usize) -> Result<(), Error> {
        let in_time = self.deadline.is_none_or(|deadline| Instant::now() < deadline);
        if in_time && (self.progress)(Progress { count, bytes }) { Ok(()) } else { Err(Error::Cancelled) }
    }
}
