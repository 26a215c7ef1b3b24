//! Logs are merged with `cat`, so a game may stand in one twice. Only its first record counts.

use std::collections::HashSet;

use super::Record;
use crate::hash::Hash;

#[derive(Default)]
pub struct Seen(HashSet<u128>);

impl Seen {
    /// A record without an id is always new.
    pub fn is_new(&mut self, record: &Record) -> bool {
        record.id.as_ref().is_none_or(|id| self.0.insert(Hash::new("seen").field(id).wide()))
    }
}
