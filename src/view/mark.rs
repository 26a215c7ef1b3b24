//! The word before a case or a check.

use anstyle::{AnsiColor, Style};

/// `None` is for one that was not tried. All three words are equally wide.
pub fn mark(passed: Option<bool>) -> String {
    let (style, word) = match passed {
        Some(true) => (AnsiColor::Green.on_default(), "ok"),
        Some(false) => (AnsiColor::Red.on_default().bold(), "FAIL"),
        None => (Style::new().dimmed(), "skip"),
    };
    format!("{style}{word:4}{style:#}")
}
