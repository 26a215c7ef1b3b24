//! The CPU time of a whole tree of processes. `docs/fairness.md` says what each method cannot see.
//!
//! Living processes are read by their own CPU clocks, which are exact and leave out the time that a
//! hypervisor steals. What they miss, the processes that have ended, is added at a *look*: from a perf
//! counter where there is one, and otherwise from what their parents collected.

use std::fs::File;
use std::io::{self, Read};
use std::time::{Duration, Instant};

use nix::time::ClockId;
use nix::unistd::Pid;

use super::keeper::Keeper;
use super::tree::Tree;
use super::{procfs, sys};

/// A look costs as much as several quick moves, so it is taken no more often than this.
const LOOK_INTERVAL: Duration = Duration::from_millis(5);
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
    last: Duration,
    base: Base,
}

/// The readings from which time that only the counter has seen is reckoned.
struct Base {
    at: Instant,
    counted: Duration,
    used: Duration,
    stolen: Duration,
}

impl Base {
    fn new(counted: Duration, used: Duration) -> io::Result<Self> {
        Ok(Self { at: Instant::now(), counted, used, stolen: procfs::stolen_time()? })
    }
}

impl Counter {
    /// The time counted since the last call.
    fn advance(&mut self) -> io::Result<Duration> {
        let mut bytes = [0; 8];
        self.file.read_exact(&mut bytes)?;
        let now = Duration::from_nanos(u64::from_ne_bytes(bytes)).max(self.last);
        Ok(now - std::mem::replace(&mut self.last, now))
    }

    /// Raises `used` to what was counted, less all that can have been stolen. This finds processes
    /// that came and went between two looks without anybody waiting for them.
    fn at_least(&self, used: Duration) -> io::Result<Duration> {
        let counted = (self.base.used + (self.last - self.base.counted)).saturating_sub(procfs::ticks(1));
        if counted <= used {
            return Ok(used);
        }
        Ok(counted.saturating_sub(procfs::stolen_time()?.saturating_sub(self.base.stolen)).max(used))
    }
}

pub struct Clock {
    tree: Tree,
    counter: Option<Counter>,
    /// The reading at the last look, and what known processes have used since.
    settled: Duration,
    recent: Duration,
    next_look: Instant,
    memory_checked: bool,
}

impl Clock {
    /// Starts a keeper by `spawn`, and times all that will descend from it.
    pub fn attach(
        method: ClockMethod,
        spawn: impl FnOnce() -> io::Result<Keeper>,
    ) -> io::Result<(Keeper, Self)> {
        let strangers = procfs::processes()?;
        let keeper = spawn()?;
        let zero = Duration::ZERO;
        let counter = match method {
            ClockMethod::Perf => Some(Counter {
                file: sys::open_task_clock(keeper.pid())?,
                last: zero,
                base: Base::new(zero, zero)?,
            }),
            ClockMethod::Proc => None,
        };
        let (tree, next_look) = (Tree::new(keeper.pid(), strangers), Instant::now());
        Ok((keeper, Self { tree, counter, settled: zero, recent: zero, next_look, memory_checked: false }))
    }

    /// The CPU time used so far.
    pub fn read(&mut self, now: Instant) -> io::Result<Duration> {
        if now < self.next_look {
            self.recent += self.tree.advance();
            return Ok(self.settled + self.recent);
        }
        self.tree.refresh()?;
        let by_clocks = self.settled + std::mem::take(&mut self.recent) + self.tree.advance();
        let deaths = self.tree.take_deaths();
        // Each figure is a lower bound, so taking the greatest counts nothing twice.
        let mut used = by_clocks.max(self.tree.accounted());
        if let Some(counter) = &mut self.counter {
            let by_counter = self.settled + counter.advance()?;
            if deaths {
                // The counter runs ahead of clocks that the kernel has yet to book. Once they catch up,
                // `by_clocks` holds time that was counted before, and only the total sets that right.
                used = used.max(by_counter).min(counter.last.max(self.tree.accounted()));
            }
            used = counter.at_least(used)?;
        }
        self.settled = used;
        (self.next_look, self.memory_checked) = (now + LOOK_INTERVAL, false);
        Ok(self.settled)
    }

    /// A reading that includes everything up to the time at which `stale` was read.
    ///
    /// The kernel books the time of a thread that runs on another core only at a timer tick, or when
    /// the thread sleeps. Without this wait, the end of one move would be charged to the next.
    pub fn read_booked(&mut self, stale: Duration) -> io::Result<Duration> {
        let give_up = Instant::now() + Duration::from(ClockId::CLOCK_MONOTONIC_COARSE.res()?);
        loop {
            let busy = self.tree.is_busy()?;
            let now = Instant::now();
            let reading = self.read(now)?;
            if !busy || reading > stale || now > give_up {
                return Ok(reading);
            }
            std::thread::sleep(Duration::from_micros(20));
        }
    }

    /// Makes the next reading a look.
    pub fn look_soon(&mut self) {
        self.next_look -= LOOK_INTERVAL;
    }

    /// Forgets time stolen long ago, which would otherwise excuse more and more in a reused process.
    pub fn rebase(&mut self) -> io::Result<()> {
        if let Some(counter) =
            self.counter.as_mut().filter(|counter| counter.base.at.elapsed() > REBASE_INTERVAL)
        {
            counter.base = Base::new(counter.last, self.settled)?;
        }
        Ok(())
    }

    pub fn is_busy(&self) -> io::Result<bool> {
        self.tree.is_busy()
    }

    pub fn tasks(&self) -> usize {
        self.tree.tasks()
    }

    /// The tree's memory, if the last look found it above `limit`.
    pub fn memory_above(&mut self, limit: u64) -> io::Result<Option<u64>> {
        if std::mem::replace(&mut self.memory_checked, true) || self.tree.resident() <= limit {
            return Ok(None);
        }
        Ok(Some(self.tree.proportional()?).filter(|&used| used > limit))
    }

    /// Kills the processes that are known, without waiting for the keeper to get a core.
    pub fn kill_known(&mut self) {
        self.tree.kill();
    }
}
