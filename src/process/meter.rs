//! Holds a tree of processes to its limits, looking no more often than it must.

use std::fmt;
use std::io::{self, PipeReader};
use std::time::{Duration, Instant};

use bytesize::ByteSize;

use super::linux::clock::Clock;
use super::linux::memory::{Memory, Usage};
use super::linux::pauses::{Pauses, TIMER_TICK};
use super::linux::sandbox::{Notice, Watched};
use super::linux::threads::ThreadTimes;
use super::linux::tree::Tree;
use crate::error::{Context, Result};
use crate::text;

/// The longest and the shortest time between two readings of a running program's clocks.
const TICK: Duration = Duration::from_millis(10);
const SHORTEST_SLEEP: Duration = Duration::from_millis(1);
/// A scan for new processes and memory costs as much as several quick moves, so it is made no more often than this.
const SCAN_INTERVAL: Duration = Duration::from_millis(5);
/// Whether a program sleeps is tested about ten times within its limit, and at least this often.
const SLEEP_TEST_INTERVAL: Duration = Duration::from_millis(50);
/// A gap between readings this long means that the referee itself was not running.
const ABSENCE: Duration = Duration::from_millis(500);
/// Less CPU time than this is not worth waiting for the kernel to book.
const NEGLIGIBLE: Duration = Duration::from_micros(200);
/// The threads' times are noted anew once they have used this share of the budget.
const THREAD_TIMES_ERROR: u32 = 10;
const NAMED_THREADS: usize = 4;
const CANNOT_READ: &str = "cannot read a bot's clock";

/// The limits until the next reply. `None` is no limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    pub cpu: Option<Duration>,
    pub idle: Option<Duration>,
    pub memory: Option<u64>,
}

/// A limit that was passed.
#[derive(Clone, Debug)]
pub enum Breach {
    /// `parts` are the threads and processes that used the time, by name, the busiest first.
    Cpu {
        used: Duration,
        limit: Duration,
        parts: Vec<(String, Duration)>,
    },
    Idle {
        limit: Duration,
    },
    Memory {
        used: Usage,
        limit: u64,
    },
    Tasks {
        limit: usize,
    },
    Files {
        limit: u64,
    },
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = text::duration;
        match *self {
            Self::Cpu { used, limit, ref parts } => {
                // It is stopped at the limit, so `used` would make it seem to have missed by a hair.
                write!(f, "used more than the {} of CPU time that it was allowed", time(limit))?;
                division(used, parts).map_or(Ok(()), |division| write!(f, ": {division}"))
            }
            Self::Idle { limit } => write!(f, "slept for {}", time(limit)),
            Self::Memory { used, limit } => {
                write!(f, "used {} of memory, but the limit is {}", ByteSize(used.total()), ByteSize(limit))?;
                if used.elsewhere > used.total() / 10 {
                    let kinds = "shared mappings at their full size, swap, page tables or kernel buffers";
                    write!(f, "; {} of it was in {kinds}", ByteSize(used.elsewhere))?;
                }
                Ok(())
            }
            Self::Tasks { limit } => write!(f, "ran more than {limit} processes and threads"),
            Self::Files { limit } => {
                write!(f, "wrote more than {} of files, or a folder that cannot be read", ByteSize(limit))
            }
        }
    }
}

/// `8 ms in java, 3 ms in java/C2 CompilerThre`. `None` if one thread used nearly all of the time.
fn division(used: Duration, parts: &[(String, Duration)]) -> Option<String> {
    let is_notable = |time: Duration| time > used / 20;
    let named = || parts.iter().take(NAMED_THREADS).filter(|&&(_, time)| is_notable(time));
    let rest = used.saturating_sub(named().map(|&(_, time)| time).sum());
    let mut told: Vec<_> =
        named().map(|(name, time)| format!("{} in {name}", text::duration(*time))).collect();
    if told.len() == 1 && !is_notable(rest) {
        return None;
    }
    told.extend(
        is_notable(rest).then(|| format!("{} in other or ended threads and processes", text::duration(rest))),
    );
    Some(told.join(", "))
}

/// The time that a program has provably spent asleep since it was asked.
struct Sleep {
    total: Duration,
    /// When it was last tested, and its CPU time then if it was asleep.
    tested: Instant,
    asleep_at: Option<Duration>,
}

impl Sleep {
    fn new(now: Instant) -> Self {
        Self { total: Duration::ZERO, tested: now, asleep_at: None }
    }
}

pub struct Meter {
    tree: Tree,
    clock: Clock,
    pauses: Pauses,
    memory: Memory,
    /// In the sandbox: its watched limits, and the pipe on which notices come.
    sandbox: Option<(Watched, PipeReader)>,
    allowance: Allowance,
    /// The clock's reading up to which everything has been charged.
    charged: Duration,
    /// The last reading, and when it was taken.
    seen: Duration,
    seen_at: Instant,
    /// Whether it had not run between the last two readings.
    is_dormant: bool,
    /// Whether the referee is waiting for it. Only then is sleeping idling.
    is_awaited: bool,
    thread_times: ThreadTimes,
    /// The clock's reading when the threads' times were noted.
    threads_noted_at: Duration,
    /// When the last reply was asked for.
    asked: Instant,
    sleep: Sleep,
    due: Instant,
    next_scan: Instant,
}

impl Meter {
    pub(super) fn new(
        tree: Tree,
        clock: Clock,
        memory: Memory,
        sandbox: Option<(Watched, PipeReader)>,
    ) -> io::Result<Self> {
        let now = Instant::now();
        Ok(Self {
            tree,
            clock,
            pauses: Pauses::new()?,
            memory,
            sandbox,
            allowance: Allowance::default(),
            charged: Duration::ZERO,
            seen: Duration::ZERO,
            seen_at: now,
            is_dormant: false,
            is_awaited: false,
            thread_times: ThreadTimes::default(),
            threads_noted_at: Duration::ZERO,
            asked: now,
            sleep: Sleep::new(now),
            due: now,
            next_scan: now,
        })
    }

    /// Sets the limits for all that is used from the last reply to the next.
    pub fn allow(&mut self, allowance: Allowance) -> Result<()> {
        self.allowance = allowance;
        self.schedule();
        // A timeout names the threads that used this budget, so their earlier time must be known.
        if let Some(tolerance) = allowance.cpu.map(|limit| limit / THREAD_TIMES_ERROR)
            && self.seen - self.threads_noted_at > tolerance
        {
            self.thread_times.update(&self.tree, tolerance).system(CANNOT_READ)?;
            self.threads_noted_at = self.seen;
        }
        Ok(())
    }

    /// Allows `time` of CPU, and as much asleep, from now on, whatever was left.
    pub fn extend(&mut self, time: Duration) {
        self.ask(Instant::now());
        self.allowance = Allowance { cpu: Some(self.used() + time), idle: Some(time), ..self.allowance };
        self.schedule();
    }

    /// Asks for a reply within these limits, whatever was used before.
    pub fn renew(&mut self, allowance: Allowance) {
        self.ask(Instant::now());
        self.charged = self.seen;
        self.allowance = allowance;
    }

    pub fn begin_game(&mut self) -> Result<()> {
        self.clock.rebase().system(CANNOT_READ)
    }

    /// A reply is asked for: its wall time and its idle time count from now.
    pub fn ask(&mut self, now: Instant) {
        self.asked = now;
        self.sleep = Sleep::new(now);
        self.is_dormant = false;
        self.is_awaited = true;
    }

    pub fn stop_waiting(&mut self) {
        self.is_awaited = false;
    }

    pub fn is_awaited(&self) -> bool {
        self.is_awaited
    }

    /// The latest time at which to call [`Meter::check`].
    pub fn due(&self) -> Instant {
        if self.is_dormant { self.due + TICK } else { self.due }
    }

    /// CPU time since the last reply, as last seen.
    pub fn used(&self) -> Duration {
        self.seen.saturating_sub(self.charged)
    }

    /// CPU time since the launch, as last seen.
    pub fn total(&self) -> Duration {
        self.seen
    }

    /// Its processes and threads, as last seen.
    pub fn tasks(&self) -> usize {
        self.tree.tasks()
    }

    pub fn check(&mut self, now: Instant) -> Result<Option<Breach>> {
        if now < self.due { Ok(None) } else { self.check_now(now).system(CANNOT_READ) }
    }

    fn check_now(&mut self, now: Instant) -> io::Result<Option<Breach>> {
        let (before, passed) = (self.seen, now - self.seen_at.max(self.asked));
        let breach = self.read(now)?;
        let ran = self.seen - before;
        if !self.is_awaited && passed > ABSENCE {
            // A bot that thinks on its opponent's turn does not pay for a referee that was suspended.
            self.excuse(ran);
        }
        self.is_dormant = !self.is_awaited && ran.is_zero();
        self.schedule();
        if let Some(limit) = self.allowance.idle.filter(|_| self.is_awaited) {
            // A program also sleeps once it has answered. So a test counts only from the next check on, when the
            // caller has looked for that answer.
            if self.sleep.total >= limit {
                return Ok(Some(Breach::Idle { limit }));
            }
            self.test_for_sleep(now, limit)?;
        }
        if breach.is_some() { Ok(breach) } else { self.overtime() }
    }

    /// Takes time that it has been seen to use off its account.
    fn excuse(&mut self, time: Duration) {
        self.charged += time.min(self.used());
    }

    fn refund_pauses(&mut self, now: Instant) -> io::Result<()> {
        let refund = self.pauses.refund(self.tree.clocks(), now)?;
        self.excuse(refund);
        Ok(())
    }

    /// Only the time between two tests that both found it asleep counts.
    fn test_for_sleep(&mut self, now: Instant, limit: Duration) -> io::Result<()> {
        let (interval, passed) = ((limit / 10).min(SLEEP_TEST_INTERVAL), now - self.sleep.tested);
        if passed >= interval {
            let asleep_at = self.tree.is_asleep()?.then(|| self.clock.total(&self.tree));
            if let (Some(before), Some(after)) = (self.sleep.asleep_at, asleep_at) {
                // A test that comes late, since the referee did not run, says nothing of the time before it.
                self.sleep.total += passed.min(interval + 2 * TICK).saturating_sub(after - before);
            }
            self.sleep.asleep_at = asleep_at;
            self.sleep.tested = now;
        }
        Ok(())
    }

    /// Makes the next reading search for new processes, even if the last search was a moment ago.
    pub fn scan_soon(&mut self) {
        self.next_scan = self.seen_at;
    }

    /// The reply has come: gives the CPU time and the wall time that it took, unless it passed a limit.
    pub fn settle(&mut self) -> Result<Result<(Duration, Duration), Breach>> {
        self.settle_now(Instant::now()).system(CANNOT_READ)
    }

    fn settle_now(&mut self, now: Instant) -> io::Result<Result<(Duration, Duration), Breach>> {
        let wall = now - self.asked;
        if let Some(breach) = self.read(now)? {
            return Ok(Err(breach));
        }
        if wall > self.used() + NEGLIGIBLE {
            // What the bot does after its reply belongs to its next move, hence the cap.
            self.seen = self.read_booked()?.min(self.charged + wall).max(self.seen);
            self.refund_pauses(now)?;
        }
        self.pauses.forget();
        if let Some(breach) = self.overtime()? {
            return Ok(Err(breach));
        }
        let cpu = self.used();
        self.charged += cpu;
        Ok(Ok((cpu, wall)))
    }

    /// Reads the clock. If a scan is due, it also checks the limits on memory, processes and files.
    fn read(&mut self, now: Instant) -> io::Result<Option<Breach>> {
        self.tree.read_clocks();
        let is_scan_due = now >= self.next_scan;
        if is_scan_due {
            self.next_scan = now + SCAN_INTERVAL;
            self.take_notices();
        }
        let is_scanned = is_scan_due && self.tree.scan()?;
        if is_scanned {
            self.clock.catch_up(&self.tree)?;
        }
        self.seen = self.clock.total(&self.tree);
        self.seen_at = now;
        self.refund_pauses(now)?;
        if !is_scanned {
            return Ok(None);
        }
        if let Some(limit) = self.allowance.memory
            && let Some(used) = self.memory.above(limit, &self.tree, self.seen)?
        {
            return Ok(Some(Breach::Memory { used, limit }));
        }
        let (tasks, deleted) = (self.tree.tasks(), self.memory.deleted_files());
        Ok(self.sandbox.as_mut().and_then(|(watched, _)| watched.breach(tasks, deleted, now)))
    }

    fn take_notices(&mut self) {
        for notice in self.sandbox.iter().flat_map(|(_, pipe)| Notice::receive(pipe)) {
            match notice {
                Notice::SharedMapping(length) => self.memory.note_shared_mapping(length),
                Notice::EndedCpu(cpu) => self.clock.note_ended(cpu),
            }
        }
    }

    /// A reading that includes everything up to the time of the last one.
    ///
    /// The kernel books the time of a thread that runs on another core only at a timer tick, or when
    /// the thread sleeps. Without this wait, the end of one move would be charged to the next.
    fn read_booked(&mut self) -> io::Result<Duration> {
        let give_up = Instant::now() + *TIMER_TICK;
        let (is_busy, mut pause) = (self.tree.is_busy()?, Duration::from_micros(20));
        loop {
            self.tree.read_clocks();
            let (reading, now) = (self.clock.total(&self.tree), Instant::now());
            if !is_busy || reading > self.seen || now > give_up {
                return Ok(reading);
            }
            std::thread::sleep(pause.min(give_up - now));
            pause *= 3;
        }
    }

    fn overtime(&self) -> io::Result<Option<Breach>> {
        let used = self.used();
        let certain = used.saturating_sub(self.pauses.in_doubt());
        // Logs and credit are in whole microseconds.
        let Some(limit) = self.allowance.cpu.filter(|limit| certain.as_micros() > limit.as_micros()) else {
            return Ok(None);
        };
        Ok(Some(Breach::Cpu { used, limit, parts: ThreadTimes::of(&self.tree)?.since(&self.thread_times)? }))
    }

    /// A budget cannot run out before all its threads together could have used it up.
    fn schedule(&mut self) {
        let left = self.allowance.cpu.map_or(Duration::MAX, |limit| limit.saturating_sub(self.used()));
        self.due = self.seen_at + (left / self.tree.parallelism()).clamp(SHORTEST_SLEEP, TICK);
    }

    /// Kills the processes that are known, without waiting for the supervisor to get a core.
    pub(super) fn kill_known(&mut self) {
        self.tree.kill();
    }
}
