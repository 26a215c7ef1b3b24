//! Finds the time for which a virtual machine's host paused a core, and which the kernel booked as a bot's CPU time.
//!
//! The kernel means to leave stolen time out of a process's clock, but it learns of a pause only when the pause ends. If
//! another core brings the paused core's accounts up to date meanwhile, the thread that was running there is charged.
//!
//! Such time is refunded on two proofs together. The bot's clock has run on without timer ticks, which a paused core does
//! not get; and a core has had time stolen just then. A bot can fake the first by dodging the ticks, but not the second.

use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use nix::time::ClockId;

use super::procfs;
use super::tree::CpuTime;

/// The time between two timer ticks of a core.
pub static TIMER_TICK: LazyLock<Duration> =
    LazyLock::new(|| ClockId::CLOCK_MONOTONIC_COARSE.res().expect("Linux has the coarse clock").into());
/// A bot that shares its core often misses a tick or two, so a pause shows only from this many on.
const FEWEST_MISSED_TICKS: u32 = 3;
/// A bot that seems to be over its budget is given this long for a pause to end and prove itself.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// Time that was stolen more than twice this long ago proves nothing.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

/// The time that has been stolen from each core since the machine started.
type Stolen = Vec<Duration>;

pub struct Pauses<Source = fn() -> io::Result<Stolen>> {
    read_stolen: Source,
    /// The tree's clocks at the last reading.
    seen: CpuTime,
    /// The CPU time without ticks since they last kept pace with the exact clock.
    unticked: Duration,
    /// Two samples, since a pause can have ended between a reading of the clocks and the later sample.
    earlier: Stolen,
    later: Stolen,
    sampled_at: Instant,
}

impl Pauses {
    pub fn new() -> io::Result<Self> {
        Self::reading(procfs::stolen_times)
    }
}

impl<Source: Fn() -> io::Result<Stolen>> Pauses<Source> {
    fn reading(read_stolen: Source) -> io::Result<Self> {
        let stolen = read_stolen()?;
        Ok(Self {
            read_stolen,
            seen: CpuTime::default(),
            unticked: Duration::ZERO,
            earlier: stolen.clone(),
            later: stolen,
            sampled_at: Instant::now(),
        })
    }

    /// Takes a reading of the tree's clocks, and gives the CPU time that has now turned out to be a pause.
    pub fn refund(&mut self, clocks: CpuTime, now: Instant) -> io::Result<Duration> {
        let ran = clocks.exact - self.seen.exact;
        let ticked = clocks.ticked - self.seen.ticked;
        self.seen = clocks;
        self.unticked = (self.unticked + ran).saturating_sub(ticked);

        let mut refund = Duration::ZERO;
        if self.unticked >= FEWEST_MISSED_TICKS * *TIMER_TICK {
            refund = self.unticked.min(self.take_stolen()?);
            self.unticked -= refund;
        } else if now >= self.sampled_at + SAMPLE_INTERVAL {
            self.earlier = std::mem::replace(&mut self.later, (self.read_stolen)()?);
            self.sampled_at = now;
        }
        if !ticked.is_zero() && ran <= ticked + *TIMER_TICK {
            self.forget();
        }
        Ok(refund)
    }

    /// The most that one core has lost since the earlier sample. No part of it is given twice.
    fn take_stolen(&mut self) -> io::Result<Duration> {
        self.later = (self.read_stolen)()?;
        let lost = self.later.iter().zip(&self.earlier).map(|(now, before)| now.saturating_sub(*before));
        let most = lost.max().unwrap_or_default();
        self.earlier.clone_from(&self.later);
        Ok(most)
    }

    /// The CPU time that may yet turn out to be a pause, which has not ended.
    pub fn in_doubt(&self) -> Duration {
        self.unticked.min(LONGEST_PAUSE)
    }

    /// The bot is known to run, so it is in no pause.
    pub fn forget(&mut self) {
        self.unticked = Duration::ZERO;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Each step is what passed since the last reading, in ticks: the exact clock, the ticked clock, and the time stolen
    /// from each of two cores. Readings are 60 ms apart. It gives the refund and the doubt after each.
    fn follow(steps: &[(u32, u32, [u32; 2])]) -> Vec<(u32, u32)> {
        let stolen = Cell::new([0; 2]);
        let mut pauses =
            Pauses::reading(|| Ok(stolen.get().map(|ticks| ticks * *TIMER_TICK).into())).unwrap();
        let (mut clocks, mut now) = (CpuTime::default(), pauses.sampled_at);
        let in_ticks = |time: Duration| time.div_duration_f64(*TIMER_TICK).round() as u32;
        let step = |&(exact, ticked, lost): &(u32, u32, [u32; 2])| {
            clocks.exact += exact * *TIMER_TICK;
            clocks.ticked += ticked * *TIMER_TICK;
            stolen.set([0, 1].map(|core| stolen.get()[core] + lost[core]));
            now += Duration::from_millis(60);
            (in_ticks(pauses.refund(clocks, now).unwrap()), in_ticks(pauses.in_doubt()))
        };
        steps.iter().map(step).collect()
    }

    #[test]
    fn a_pause_that_was_booked_as_cpu_time_is_refunded() {
        assert_eq!(follow(&[(2, 2, [0, 0]), (22, 2, [0, 25])]), [(0, 0), (20, 0)]);
    }

    #[test]
    fn a_pause_that_is_seen_from_another_core_is_in_doubt_until_it_ends() {
        let steps = [(2, 0, [0, 0]), (10, 0, [0, 0]), (10, 0, [0, 0]), (1, 1, [25, 0])];
        assert_eq!(follow(&steps), [(0, 2), (0, 12), (0, 22), (22, 0)]);
    }

    #[test]
    fn work_is_not_refunded_however_much_is_stolen() {
        assert_eq!(follow(&[(25, 25, [25, 25]), (25, 24, [25, 25]), (25, 24, [25, 25])]), [(0, 0); 3]);
    }

    #[test]
    fn dodging_ticks_gains_only_what_one_core_has_just_lost_and_that_once() {
        assert_eq!(follow(&[(20, 0, [4, 5]), (20, 0, [0, 0])]), [(5, 15), (0, 35)]);
        let quiet = (1, 1, [0, 0]);
        assert_eq!(follow(&[(1, 1, [50, 50]), quiet, quiet, quiet, (20, 0, [0, 0])])[4], (0, 20));
    }

    #[test]
    fn the_doubt_has_an_end() {
        let longest = LONGEST_PAUSE.div_duration_f64(*TIMER_TICK).round() as u32;
        assert_eq!(follow(&[(9999, 0, [0, 0])]), [(0, longest)]);
    }
}
