//! The CPU time that a bot uses while a person thinks. People have no clock, so the bot does not pay for it.

use std::time::{Duration, Instant};

/// In one game, a bot gets the time of so many moves for free.
const FREE_MOVES: u32 = 60;
/// It also gets one part in so many of the time that it has waited. That is more than an idle runtime uses.
const IDLE_SHARE: u32 = 20;

#[derive(Default)]
pub struct FreeTime {
    used: Duration,
    waited: Duration,
    /// While a person thinks: when it was last counted, and the bot's CPU time then.
    counted: Option<(Instant, Duration)>,
}

impl FreeTime {
    /// `cpu` is the bot's time since its launch.
    pub fn count(&mut self, now: Instant, cpu: Duration) {
        if let Some((then, cpu_then)) = self.counted.replace((now, cpu)) {
            self.used += cpu.saturating_sub(cpu_then);
            self.waited += now - then;
        }
    }

    pub fn is_running(&self) -> bool {
        self.counted.is_some()
    }

    pub fn stop(&mut self) {
        self.counted = None;
    }

    /// The time that it has used, if that is too much.
    pub fn excess(&self, move_time: Duration) -> Option<Duration> {
        let allowed = move_time.saturating_mul(FREE_MOVES).saturating_add(self.waited / IDLE_SHARE);
        (self.used > allowed).then_some(self.used)
    }
}

#[test]
fn a_trickle_is_free_for_hours_and_a_busy_core_is_not() {
    let (start, second) = (Instant::now(), Duration::from_secs(1));
    let excess = |waited: u32, cpu: u32| {
        let mut free = FreeTime::default();
        free.count(start, 500 * second);
        free.count(start + waited * second, (500 + cpu) * second);
        free.excess(second)
    };
    assert_eq!([excess(36_000, 360), excess(63, 63), excess(64, 64)], [None, None, Some(64 * second)]);
}
