//! A progress bar on stderr, shown only on a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub struct GamesBar(ProgressBar);

impl GamesBar {
    /// `total` is `None` for a run without a known end.
    pub fn new(total: Option<u64>, done: u64, quiet: bool) -> Self {
        let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let template = if total.is_some() {
            "{bar:12} {pos}/{len}, {eta} left  {wide_msg}"
        } else {
            "{pos} games, {elapsed}  {wide_msg}"
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::with_draw_target(total, target).with_style(style).with_position(done);
        bar.reset_eta();
        bar.tick();
        Self(bar)
    }

    /// Counts one more game.
    pub fn advance(&self, status: impl FnOnce() -> String) {
        if !self.0.is_hidden() {
            self.0.inc(1);
            self.0.set_message(status());
        }
    }

    /// Prints a line above the bar.
    pub fn note(&self, line: &str) {
        self.0.suspend(|| crate::output::note!("{line}"));
    }
}

impl Drop for GamesBar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
