//! The log: one finished game a line. It is the only store of results.

mod append;
mod edit;
mod format1;
mod read;
mod record;
mod replay;
mod seen;
mod select;
mod source;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use append::Appender;
pub use edit::Edit;
pub use read::{Logged, Reader};
pub use record::{BotEntry, Record, Start, short_id};
pub use replay::{Mismatch, Replayer};
pub use seen::Seen;
pub use select::{find, find_last};
pub use source::Source;

/// The newest format. Every earlier one is read too.
pub const FORMAT: u32 = 1;

/// How every line that we write begins.
const RECORD_START: &[u8] = br#"{"format":"#;

/// Whether this file begins as a log does.
pub fn is_log(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = |file| crate::text::decoded(file).take(64).read_to_end(&mut start);
    path.is_file()
        && File::open(path).and_then(read).is_ok()
        && start.trim_ascii_start().starts_with(RECORD_START)
}
