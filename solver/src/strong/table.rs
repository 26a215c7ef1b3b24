//! A map from keys to entries, with both stored in place.

use super::entry::Entry;
use super::memory::{Full, Memory};
use crate::keys;

/// Each shard grows by itself, so growing neither doubles the memory in use nor stalls the solver.
pub const SHARDS: usize = 256;

#[derive(Default)]
struct Shard {
    /// Slots of an entry and then its key, found by linear probing. A free slot begins with zero.
    words: Vec<u32>,
    slots: usize,
    len: usize,
}

impl Shard {
    /// The slot that holds `key`, or else the free one where it belongs.
    #[inline]
    fn probe(&self, key: &[u32], hash: u64) -> usize {
        let mut slot = self.home(hash);
        loop {
            let words = &self.words[slot * (key.len() + 1)..][..=key.len()];
            if words[0] == 0 || keys::equal(&words[1..], key) {
                return slot;
            }
            slot = if slot + 1 == self.slots { 0 } else { slot + 1 };
        }
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        keys::index((hash >> 24) as u32, self.slots)
    }

    #[inline]
    fn put(&mut self, entry: u32, key: &[u32], hash: u64) {
        let at = self.probe(key, hash) * (key.len() + 1);
        self.len += usize::from(self.words[at] == 0);
        self.words[at] = entry;
        self.words[at + 1..][..key.len()].copy_from_slice(key);
    }

    fn grow(&mut self, stride: usize, memory: &mut Memory) -> Result<(), Full> {
        let slots = self.slots + self.slots * 3 / 4 + 2;
        memory.take(slots * stride * size_of::<u32>())?;
        let old = std::mem::replace(self, Self { words: vec![0; slots * stride], slots, len: 0 });
        for words in old.words.chunks_exact(stride).filter(|words| words[0] != 0) {
            self.put(words[0], &words[1..], keys::hash(&words[1..]));
        }
        memory.give_back(size_of_val(&*old.words));
        Ok(())
    }
}

pub struct Table {
    shards: Vec<Shard>,
    stride: usize,
}

#[inline]
fn shard_of(hash: u64) -> usize {
    (hash >> 56) as usize
}

impl Table {
    pub fn new(key_words: usize) -> Self {
        Self { shards: (0..SHARDS).map(|_| Shard::default()).collect(), stride: key_words + 1 }
    }

    /// Reads where the search for a key begins. Done for many keys in a row, their cache misses overlap.
    #[inline]
    pub fn touch(&self, hash: u64) -> u32 {
        let shard = &self.shards[shard_of(hash)];
        shard.words.get(shard.home(hash) * self.stride).copied().unwrap_or(0)
    }

    /// A key's entry, and a number that no other key has until the table next grows.
    #[inline]
    pub fn find(&self, key: &[u32], hash: u64) -> Option<(Entry, usize)> {
        let shard = &self.shards[shard_of(hash)];
        let slot = (shard.slots > 0).then(|| shard.probe(key, hash))?;
        let entry = shard.words[slot * self.stride];
        (entry != 0).then_some((Entry(entry), slot * SHARDS + shard_of(hash)))
    }

    /// A bound on the numbers that [`Table::find`] gives.
    pub fn number_bound(&self) -> usize {
        self.shards.iter().map(|shard| shard.slots * SHARDS).max().unwrap_or(0)
    }

    #[inline]
    pub fn set(&mut self, key: &[u32], hash: u64, entry: Entry, memory: &mut Memory) -> Result<(), Full> {
        let shard = &mut self.shards[shard_of(hash)];
        if (shard.len + 1) * 10 > shard.slots * 7 {
            shard.grow(self.stride, memory)?;
        }
        shard.put(entry.0, key, hash);
        Ok(())
    }

    /// Replaces every entry of one shard.
    pub fn map_shard(&mut self, shard: usize, mut change: impl FnMut(Entry) -> Entry) {
        for entry in self.shards[shard].words.iter_mut().step_by(self.stride).filter(|entry| **entry != 0) {
            *entry = change(Entry(*entry)).0;
        }
    }
}
