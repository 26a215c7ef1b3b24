//! The log: one finished game a line. It is the only store of results.

mod append;
mod audit;
mod edit;
mod format1;
mod format2;
mod read;
mod record;
mod replay;
mod seen;
mod select;
mod source;

pub use append::Appender;
pub use edit::Edit;
pub use format2::Format2;
pub use read::{Logged, Reader};
pub use record::{BotEntry, OwnFields, Record, Start, Turn, short_id};
pub use replay::{Replayer, seat_name};
pub use seen::Seen;
pub use select::{Filter, find, find_last};
pub use source::Source;

/// The newest format. Every earlier one is read too.
pub const FORMAT: u32 = 2;
