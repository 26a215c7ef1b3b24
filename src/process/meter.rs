//! Holds a tree of processes to its limits, looking no more often than it must.

use std::time::{Duration, Instant};

use bytesize::ByteSize;

use super::linux::clock::Clock;
use super::linux::machine;
use super::linux::sandbox::Watched;
use crate::error::{Context, Result};
use crate::text;

/// The longest time between two looks at memory and idleness.
const TICK: Duration = Duration::from_millis(10);
const SHORTEST_SLEEP: Duration = Duration::from_millis(1);
/// A gap between looks this long means that the referee itself was not running.
const ABSENCE: Duration = Duration::from_millis(500);
/// Less CPU time than this is not worth waiting for the kernel to book.
const NEGLIGIBLE: Duration = Duration::from_micros(200);
const CANNOT_LOOK: &str = "cannot read a bot's clock";

/// The limits until the next reply. `None` is no limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    pub cpu: Option<Duration>,
    pub idle: Option<Duration>,
    pub memory: Option<u64>,
}

/// A limit that was passed.
#[derive(Clone, Copy, Debug)]
pub enum Breach {
    Cpu { used: Duration, limit: Duration },
    Idle { limit: Duration },
    Memory { used: u64, limit: u64 },
    Tasks { limit: usize },
    Files { limit: u64 },
}

impl std::fmt::Display for Breach {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let time = text::duration;
        match *self {
            Self::Cpu { used, limit } => {
                write!(f, "used {} of CPU time, with {} allowed", time(used), time(limit))
            }
            Self::Idle { limit } => write!(f, "slept for {}", time(limit)),
            Self::Memory { used, limit } => {
                write!(f, "held {} of memory, with {} allowed", ByteSize(used), ByteSize(limit))
            }
            Self::Tasks { limit } => write!(f, "ran more than {limit} processes and threads"),
            Self::Files { limit } => write!(f, "wrote more than {} of files", ByteSize(limit)),
        }
    }
}

pub struct Meter {
    pub(super) clock: Clock,
    watched: Option<Watched>,
    allowance: Allowance,
    /// The clock's reading up to which everything has been charged.
    charged: Duration,
    /// The last reading, and when it was taken.
    seen: (Duration, Instant),
    /// When the last reply was asked for.
    asked: Instant,
    idle: Duration,
    due: Instant,
}

impl Meter {
    pub(super) fn new(clock: Clock, watched: Option<Watched>) -> Self {
        let (now, zero) = (Instant::now(), Duration::ZERO);
        let allowance = Allowance::default();
        Self { clock, watched, allowance, charged: zero, seen: (zero, now), asked: now, idle: zero, due: now }
    }

    /// Sets the limits for all that is used from the last reply to the next.
    pub fn allow(&mut self, allowance: Allowance) {
        self.allowance = allowance;
        self.schedule();
    }

    /// Allows `time` of CPU, and as much asleep, from now on, whatever was left.
    pub fn extend(&mut self, time: Duration) {
        self.ask(Instant::now());
        self.allow(Allowance { cpu: Some(self.used() + time), idle: Some(time), ..self.allowance });
    }

    pub fn begin_game(&mut self) -> Result<()> {
        self.clock.rebase().system(CANNOT_LOOK)
    }

    /// A reply is asked for: its wall time and its idle time count from now.
    pub fn ask(&mut self, now: Instant) {
        (self.asked, self.idle) = (now, Duration::ZERO);
    }

    /// When [`Meter::check`] next has something to do.
    pub fn due(&self) -> Instant {
        self.due
    }

    /// CPU time since the last reply, as last seen.
    pub fn used(&self) -> Duration {
        self.seen.0.saturating_sub(self.charged)
    }

    /// `awaited` says whether the referee is waiting for this program. Only then is sleeping idling.
    pub fn check(&mut self, now: Instant, awaited: bool) -> Result<Option<Breach>> {
        if now < self.due {
            return Ok(None);
        }
        let (before, then) = self.seen;
        self.seen = (self.clock.read(now).system(CANNOT_LOOK)?, now);
        let (ran, passed) = (self.seen.0.saturating_sub(before), now - then.max(self.asked));
        if !awaited && passed > ABSENCE {
            // A bot that thinks on its opponent's turn does not pay for a referee that was suspended.
            self.charged += ran;
        } else if awaited && ran < passed && !self.clock.is_busy().system(CANNOT_LOOK)? {
            // A sample speaks for a short while only: a late one says nothing of the time before it.
            self.idle += passed.min(2 * TICK).saturating_sub(ran);
        }
        self.schedule();
        match self.allowance.idle {
            Some(limit) if awaited && self.idle >= limit => Ok(Some(Breach::Idle { limit })),
            _ => self.breach(now),
        }
    }

    /// The reply has come: gives the CPU time and the wall time that it took, unless it passed a limit.
    ///
    /// `thorough` searches for new processes even if the last search was a moment ago.
    pub fn settle(&mut self, thorough: bool) -> Result<Result<(Duration, Duration), Breach>> {
        let now = Instant::now();
        let wall = now - self.asked;
        if thorough {
            self.clock.look_soon();
        }
        self.seen = (self.clock.read(now).system(CANNOT_LOOK)?, now);
        if wall > self.used() + NEGLIGIBLE {
            // What the bot does after its reply belongs to its next move, hence the cap.
            let booked = self.clock.read_booked(self.seen.0).system(CANNOT_LOOK)?;
            self.seen.0 = booked.min(self.charged + wall).max(self.seen.0);
        }
        if let Some(breach) = self.breach(now)? {
            return Ok(Err(breach));
        }
        let cpu = self.used();
        self.charged += cpu;
        Ok(Ok((cpu, wall)))
    }

    fn breach(&mut self, now: Instant) -> Result<Option<Breach>> {
        if let Some(limit) = self.allowance.memory
            && let Some(used) = self.clock.memory_above(limit).system(CANNOT_LOOK)?
        {
            return Ok(Some(Breach::Memory { used, limit }));
        }
        if let Some(breach) =
            self.watched.as_mut().and_then(|watched| watched.breach(self.clock.tasks(), now))
        {
            return Ok(Some(breach));
        }
        // Logs and credit are in whole microseconds.
        let used = self.used();
        let passed = self.allowance.cpu.filter(|limit| used.as_micros() > limit.as_micros());
        Ok(passed.map(|limit| Breach::Cpu { used, limit }))
    }

    /// A budget cannot run out before all cores together could have used it up.
    fn schedule(&mut self) {
        let left = self.allowance.cpu.map_or(Duration::MAX, |limit| limit.saturating_sub(self.used()));
        self.due = self.seen.1 + (left / machine::online_cores()).clamp(SHORTEST_SLEEP, TICK);
    }
}
