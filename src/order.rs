//! Games finish in any order, and results that must not depend on `--jobs` count them in the planned one.

use std::collections::HashMap;

pub struct InOrder<T> {
    early: HashMap<u64, T>,
    next: u64,
}

impl<T> Default for InOrder<T> {
    fn default() -> Self {
        Self { early: HashMap::new(), next: 0 }
    }
}

impl<T> InOrder<T> {
    /// Items are numbered from 0, without gaps.
    pub fn push(&mut self, number: u64, item: T) {
        self.early.insert(number, item);
    }

    /// The next item and its number, if it has come.
    pub fn pop(&mut self) -> Option<(u64, T)> {
        let next = self.early.remove_entry(&self.next)?;
        self.next += 1;
        Some(next)
    }
}
