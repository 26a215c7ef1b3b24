//! The CPU time of a whole tree of processes. `docs/reference/fairness.md` says what each method cannot see.
//!
//! Living processes are read by their own CPU clocks, which are exact and leave out the time that a
//! hypervisor steals, except as `pauses.rs` describes. What those clocks miss is the time of processes that ended
//! before they were read. It is added from what their parents collected, and from a perf counter or the sandbox's
//! tracer. These sources only ever add: none can lower what another has seen.

use std::fs::File;
use std::io::{self, Read};
use std::time::{Duration, Instant};

use nix::unistd::Pid;

use super::tree::Tree;
use super::{procfs, sys};

const REBASE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockMethod {
    Perf,
    Proc,
}

impl ClockMethod {
    pub fn probe() -> Self {
        let allowed = !super::is_ruled_out("perf") && sys::open_task_clock(Pid::this()).is_ok();
        if allowed { Self::Perf } else { Self::Proc }
    }

    /// As the log has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Perf => "perf",
            Self::Proc => "proc",
        }
    }
}

/// A perf task clock: it sees every process, but also counts time that a hypervisor steals.
struct Counter {
    file: File,
    /// How far it was ahead of the processes' own clocks when it was last read.
    lead: Duration,
    base: Base,
}

/// The readings from which the time of processes that left no trace is reckoned.
struct Base {
    at: Instant,
    lead: Duration,
    missed: Duration,
    stolen: Duration,
}

impl Base {
    fn new(lead: Duration, missed: Duration) -> io::Result<Self> {
        Ok(Self { at: Instant::now(), lead, missed, stolen: procfs::stolen_time()? })
    }
}

impl Counter {
    /// The time that the processes' own clocks have missed. `known` is how much of it was found before.
    fn missed(&mut self, tree: &Tree, known: Duration) -> io::Result<Duration> {
        let mut bytes = [0; 8];
        self.file.read_exact(&mut bytes)?;
        let lead = Duration::from_nanos(u64::from_ne_bytes(bytes)).saturating_sub(tree.cpu_seen());
        let gained = lead.saturating_sub(std::mem::replace(&mut self.lead, lead));
        let of_the_dead = if tree.had_deaths() { (known + gained).min(lead) } else { known };

        // A process can also come and go between two scans with nobody waiting for it. Then only the lead
        // shows it, less what the kernel has yet to book for running threads and all that can have been stolen.
        let unbooked = procfs::ticks(tree.parallelism().into());
        let mut traceless = (self.base.missed + lead).saturating_sub(self.base.lead + unbooked);
        if traceless > of_the_dead {
            traceless = traceless.saturating_sub(procfs::stolen_time()?.saturating_sub(self.base.stolen));
        }
        Ok(of_the_dead.max(traceless))
    }
}

pub struct Clock {
    counter: Option<Counter>,
    /// The time that the processes' own clocks have missed. It never falls.
    missed: Duration,
    /// The time of all processes that the tracer has seen end.
    traced: Duration,
}

impl Clock {
    /// Times all that will descend from this process.
    pub fn attach(method: ClockMethod, supervisor: Pid) -> io::Result<Self> {
        let zero = Duration::ZERO;
        let counter = match method {
            ClockMethod::Perf => Some(Counter {
                file: sys::open_task_clock(supervisor)?,
                lead: zero,
                base: Base::new(zero, zero)?,
            }),
            ClockMethod::Proc => None,
        };
        Ok(Self { counter, missed: zero, traced: zero })
    }

    /// The CPU time used until the tree's clocks were last read.
    pub fn total(&self, tree: &Tree) -> Duration {
        tree.cpu_seen() + self.missed
    }

    /// To be called before a scan, so that the scan finds none of those processes alive.
    pub fn note_ended(&mut self, cpu: Duration) {
        self.traced = cpu;
    }

    /// After a scan of the tree: adds the time of the processes that have ended.
    pub fn catch_up(&mut self, tree: &Tree) -> io::Result<()> {
        let proven = tree.cpu_accounted().max(self.traced + tree.cpu_of_living());
        let by_counter =
            self.counter.as_mut().map(|counter| counter.missed(tree, self.missed)).transpose()?;
        self.missed =
            self.missed.max(proven.saturating_sub(tree.cpu_seen())).max(by_counter.unwrap_or_default());
        Ok(())
    }

    /// Forgets time stolen long ago, which would otherwise excuse more and more in a reused process.
    pub fn rebase(&mut self) -> io::Result<()> {
        if let Some(counter) = &mut self.counter
            && counter.base.at.elapsed() > REBASE_INTERVAL
        {
            counter.base = Base::new(counter.lead, self.missed)?;
        }
        Ok(())
    }
}
