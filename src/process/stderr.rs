//! What is kept and shown of a bot's stderr. Some runtimes name an error before its trace, and some after it.

use std::time::{Duration, Instant};

/// The size of a forfeit's evidence, and how much of that is the start of the last burst.
const EVIDENCE: usize = 4 << 10;
const BURST_START: usize = 1 << 10;
/// More than the longest trace that Java prints.
const WINDOW: usize = 256 << 10;
/// After so long a silence, a new burst begins.
const PAUSE: Duration = Duration::from_millis(500);
/// Stands for what is left out of a burst.
const GAP: &str = "[…]";
/// The lines of a stack trace that evidence keeps.
const FRAMES: usize = 20;
/// The lines of evidence that a terminal shows.
pub const SHOWN_LINES: usize = 15;

#[derive(Default)]
pub struct Stderr {
    /// The end of all that came before the last burst.
    earlier: Vec<u8>,
    /// The last burst. A very long one lacks a part of its middle.
    burst: Vec<u8>,
    last_heard: Option<Instant>,
}

impl Stderr {
    pub fn add(&mut self, bytes: &[u8]) {
        if self.last_heard.replace(Instant::now()).is_some_and(|then| then.elapsed() > PAUSE) {
            self.end_burst();
        }
        self.burst.extend_from_slice(bytes);
        if self.burst.len() > 2 * WINDOW {
            self.burst.drain(BURST_START..self.burst.len() - WINDOW);
        }
    }

    /// What comes next belongs to a new burst, as when the bot is asked again.
    pub fn end_burst(&mut self) {
        self.earlier.extend_from_slice(&self.burst[self.burst.len().saturating_sub(EVIDENCE)..]);
        self.earlier.drain(..self.earlier.len().saturating_sub(EVIDENCE));
        self.burst.clear();
    }

    /// The end, or if the last burst alone is too long for that, the start and the end of that burst.
    pub fn evidence(&self) -> String {
        let burst = fold_traces(&String::from_utf8_lossy(&self.burst), FRAMES);
        if burst.len() <= EVIDENCE {
            return end_of(&(String::from_utf8_lossy(&self.earlier).into_owned() + &burst), EVIDENCE).into();
        }
        let start = &burst[..burst.floor_char_boundary(BURST_START)];
        format!("{}\n{GAP}\n{}", start.trim_end(), end_of(&burst, EVIDENCE - BURST_START - GAP.len() - 2))
    }
}

fn end_of(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}

/// Cuts each run of indented lines, which is what a stack trace looks like, to `most` lines, of at least 2.
fn fold_traces(text: &str, most: usize) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let is_frame = |line: &str| line.starts_with([' ', '\t']);
    let fold = |run: &[&str]| {
        if run.len() <= most {
            return run.concat();
        }
        let (first, last) = (most / 2, (most - 1) / 2);
        format!("{}\t{GAP}\n{}", run[..first].concat(), run[run.len() - last..].concat())
    };
    lines.chunk_by(|one, next| is_frame(one) && is_frame(next)).map(fold).collect()
}

/// The most telling lines of a forfeit's evidence: `most` at the most, of at least 4.
pub fn last_lines(evidence: &str, most: usize) -> String {
    let folded = fold_traces(evidence.trim_end(), (most / 2).max(3));
    let lines: Vec<_> = folded.lines().collect();
    if lines.len() <= most {
        return folded;
    }
    let last = &lines[lines.len() - most..];
    // What stands just above a long trace is its cause.
    let ends_in_trace = last.iter().any(|line| line.strip_prefix('\t') == Some(GAP));
    if ends_in_trace || !lines.contains(&GAP) {
        return last.join("\n");
    }
    let first = most / 4;
    [&lines[..first], &[GAP], &lines[lines.len() - (most - first - 1)..]].concat().join("\n")
}
