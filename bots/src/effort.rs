//! How much a bot may do on a move: a fixed amount of work, or what the CPU clock allows.

use std::sync::OnceLock;
use std::time::Duration;

use nix::time::ClockId;
use referee_protocol::{Start, Turn};

/// No move takes longer, however much the clock grants.
const LONGEST_MOVE: Duration = Duration::from_secs(5);
/// Kept back for writing the answer.
const RESERVE: Duration = Duration::from_micros(500);
/// What the kernel may charge at a stroke for work that is not the bot's.
const HICCUP: Duration = Duration::from_millis(5);
/// Reading the clock is a system call, so it is done about this often.
const BETWEEN_READINGS: Duration = Duration::from_micros(60);
const LONGEST_STRIDE: u64 = 1024;
/// About what a node of the Domineering solver takes at most.
const SLOWEST_NODE: Duration = Duration::from_micros(1);

/// The clock of the process that runs a game's rules for this bot.
static RULES_CLOCK: OnceLock<ClockId> = OnceLock::new();

/// From now on, [`cpu_time`] includes this clock.
pub fn count_also(clock: ClockId) {
    RULES_CLOCK.get_or_init(|| clock);
}

/// The CPU time of this process and its rules, which is what the referee charges.
pub fn cpu_time() -> Duration {
    let own = ClockId::CLOCK_PROCESS_CPUTIME_ID.now().expect("a process can read its own CPU clock");
    Duration::from(own)
        + RULES_CLOCK.get().and_then(|clock| clock.now().ok()).map_or(Duration::ZERO, Duration::from)
}

/// A bot's allowance for one game.
pub struct Effort {
    work: Option<u64>,
    move_time: Duration,
    credit: bool,
    /// The charge for a move runs from the answer before it, so it includes reading the turn.
    last_answer: Duration,
}

impl Effort {
    /// So much `work` a move, or without it the clock of `start`. Make it last, when the bot is ready.
    pub fn new(work: Option<u64>, start: &Start) -> Self {
        Self { work, move_time: move_time(start), credit: start.credit, last_answer: cpu_time() }
    }

    /// Runs `think` with a meter for this turn. At an `urgency` of 1 a move takes its share of the time;
    /// below that it saves credit, and above that it spends credit sooner.
    pub fn spend<T>(&mut self, turn: &Turn, urgency: f32, think: impl FnOnce(&mut Meter) -> T) -> T {
        if let Some(work) = self.work {
            return think(&mut Meter::of_work(work));
        }
        let (aim, limit) = self.allot(Duration::from_millis(turn.budget_ms), urgency);
        let result = think(&mut Meter::of_time(self.last_answer, aim, limit));
        self.last_answer = cpu_time();
        result
    }

    /// The time that a move should take, and the time that it may.
    fn allot(&self, budget: Duration, urgency: f32) -> (Duration, Duration) {
        // The kernel now and then charges a process for milliseconds that it did not get. What a move
        // leaves unused is the cushion against that, and with credit the cushion costs little.
        let cushion = if self.credit { (budget / 4 + HICCUP).min(budget / 2) } else { budget / 4 };
        let limit = budget.saturating_sub(cushion + RESERVE).min(LONGEST_MOVE);
        if !self.credit {
            return (limit, limit);
        }
        let saved = budget.saturating_sub(self.move_time).min(LONGEST_MOVE * 8);
        let aim = (self.move_time * 3 / 4 + saved / 8).mul_f32(urgency).min(limit);
        (aim, limit.min(aim * 2))
    }
}

/// The time for a move that a bot can make use of.
pub fn move_time(start: &Start) -> Duration {
    Duration::from_millis(start.move_ms).min(LONGEST_MOVE)
}

/// The memory that a bot's tables may take: a quarter of its limit, and 256 MiB at most.
pub fn table_bytes(start: &Start) -> usize {
    (start.memory_bytes.unwrap_or(u64::MAX) / 4).min(256 << 20) as usize
}

/// Counts the nodes or playouts of one move, and says when to stop.
pub struct Meter {
    work: u64,
    /// The work at which to look up again.
    checkpoint: u64,
    timer: Option<Timer>,
    spent: bool,
}

struct Timer {
    began: Duration,
    aim: Duration,
    limit: Duration,
    last_reading: Duration,
    stride: u64,
}

impl Meter {
    pub fn of_work(work: u64) -> Self {
        Self { work: 0, checkpoint: work, timer: None, spent: false }
    }

    /// Counts from the CPU time `began`.
    pub fn of_time(began: Duration, aim: Duration, limit: Duration) -> Self {
        let timer = Timer { began, aim, limit, last_reading: began, stride: 1 };
        Self { work: 0, checkpoint: 1, timer: Some(timer), spent: false }
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// Counts a unit of work.
    #[inline(always)]
    pub fn tick(&mut self) {
        self.add(1);
    }

    /// Counts several.
    #[inline(always)]
    pub fn add(&mut self, work: u64) {
        self.work += work;
        if self.work >= self.checkpoint {
            self.look_up();
        }
    }

    /// Whether the limit is reached.
    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.spent
    }

    /// Makes the aim the limit, for a search that gains nothing by overrunning it.
    pub fn stop_at_aim(&mut self) {
        if let Some(timer) = &mut self.timer {
            timer.limit = timer.aim;
        }
    }

    /// Whether `part` of the aim is used up. Fixed work is its own aim. This reads the clock.
    pub fn has_used(&self, part: f32) -> bool {
        match &self.timer {
            Some(timer) => cpu_time() - timer.began >= timer.aim.mul_f32(part),
            None => self.work as f32 >= self.checkpoint as f32 * part,
        }
    }

    /// Whether so many nodes in one piece leave at least as much for other things.
    pub fn can_spare(&self, work: u64) -> bool {
        match &self.timer {
            Some(timer) => 2 * work as u32 * SLOWEST_NODE <= timer.aim,
            None => 2 * work <= self.checkpoint,
        }
    }

    pub fn is_timed(&self) -> bool {
        self.timer.is_some()
    }

    #[cold]
    fn look_up(&mut self) {
        let Some(timer) = &mut self.timer else {
            self.spent = true;
            return;
        };
        let now = cpu_time();
        // A unit of work takes from nanoseconds to a millisecond, depending on the game and the board.
        let stride =
            if now - timer.last_reading < BETWEEN_READINGS { timer.stride * 2 } else { timer.stride / 2 };
        (timer.stride, timer.last_reading) = (stride.clamp(1, LONGEST_STRIDE), now);
        self.checkpoint = self.work + timer.stride;
        self.spent = now - timer.began >= timer.limit;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effort(move_ms: u64, credit: bool) -> Effort {
        let mut start = Start::default();
        (start.move_ms, start.credit) = (move_ms, credit);
        Effort::new(None, &start)
    }

    #[test]
    fn a_move_leaves_a_cushion_and_is_never_endless() {
        for move_ms in [0, 1, 10, 1000, 86_400_000, u64::MAX] {
            for (credit, moves_saved) in [(false, 0), (true, 0), (true, 3), (true, 1000)] {
                let budget = Duration::from_millis(move_ms.saturating_mul(1 + moves_saved));
                let (aim, limit) = effort(move_ms, credit).allot(budget, 1.3);
                assert!(
                    aim <= limit && limit <= budget * 3 / 4 && limit <= LONGEST_MOVE,
                    "{move_ms} {credit}"
                );
            }
        }
    }

    #[test]
    fn a_short_move_has_no_time_for_a_slice_of_the_solver() {
        let meter =
            |millis| Meter::of_time(cpu_time(), Duration::from_millis(millis), Duration::from_secs(1));
        assert!(!meter(1).can_spare(1000) && meter(3).can_spare(1000));
    }

    #[test]
    fn credit_is_spent() {
        let (effort, move_time) = (effort(50, true), Duration::from_millis(50));
        let mut budget = Duration::ZERO;
        for _ in 0..40 {
            budget += move_time;
            budget -= effort.allot(budget, 1.0).0;
        }
        assert!(budget < move_time * 3, "{budget:?} of credit is left");
    }
}
