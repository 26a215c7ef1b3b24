//! How often one entrant may do something.

use std::time::{Duration, SystemTime};

use crate::site::http::Refusal;

pub struct Quota {
    pub most: usize,
    pub span: Duration,
    pub words: &'static str,
}

impl Quota {
    /// `earlier` are the times at which it has been done, by RFC 3339 and the oldest first.
    pub fn require<'a>(&self, earlier: impl DoubleEndedIterator<Item = &'a String>) -> Result<(), Refusal> {
        let oldest = earlier.rev().nth(self.most - 1).and_then(|time| humantime::parse_rfc3339(time).ok());
        match oldest.and_then(|time| (time + self.span).duration_since(SystemTime::now()).ok()) {
            Some(wait) => Err(Refusal::too_often(self.words, wait)),
            None => Ok(()),
        }
    }
}
