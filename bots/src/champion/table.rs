//! The transposition table: what the search found in positions that it may meet again.

/// The range in which a position's score lies, as far as a search of `depth` plies can tell.
#[derive(Clone, Copy)]
pub struct Entry {
    pub key: u64,
    pub at_least: i16,
    pub at_most: i16,
    pub best: u16,
    pub depth: i16,
}

pub struct Table(Vec<Entry>);

impl Table {
    /// Writes all of its memory now, so that no move is charged for mapping it.
    pub fn new(entries: usize) -> Self {
        Self(vec![
            Entry { key: u64::MAX, at_least: i16::MIN, at_most: i16::MAX, best: u16::MAX, depth: 0 };
            entries
        ])
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        ((u128::from(key) * self.0.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Entry> {
        Some(self.0[self.slot(key)]).filter(|entry| entry.key == key)
    }

    /// The newest entry always wins its slot: it is the likeliest to be asked for.
    #[inline(always)]
    pub fn put(&mut self, entry: Entry) {
        let slot = self.slot(entry.key);
        self.0[slot] = entry;
    }
}
