//! How far a solver has got, on stderr: one changing line on a terminal, and elsewhere a line now and then.

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::output::note;

const REDRAW: Duration = Duration::from_millis(100);
const FIRST_LINE: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct SolverStatus {
    bar: ProgressBar,
    /// What the solver counts, in the plural.
    noun: &'static str,
    began: Instant,
    /// The time since `began` at which to speak next.
    due: Duration,
}

impl SolverStatus {
    pub fn new(noun: &'static str, quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style);
        let due = match (quiet, bar.is_hidden()) {
            (true, _) => Duration::MAX,
            (false, true) => FIRST_LINE,
            (false, false) => REDRAW,
        };
        Self { bar, noun, began: Instant::now(), due }
    }

    /// Cheap unless it is time to speak.
    pub fn update(&mut self, done: referee_solver::Progress) {
        let spent = self.began.elapsed();
        if spent < self.due {
            return;
        }
        let (count, bytes) = (HumanCount(done.count), ByteSize(done.bytes as u64));
        let line = format!("solving: {count} {}, {bytes}, {} s", self.noun, spent.as_secs());
        if self.bar.is_hidden() {
            note!("{line}");
            self.due = spent + spent.min(LONGEST_SILENCE);
        } else {
            self.bar.set_message(line);
            self.due = spent + REDRAW;
        }
    }
}

impl Drop for SolverStatus {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
