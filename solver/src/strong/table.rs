//! A map from keys to entries, with both stored in place.

use super::entry::Entry;
use super::memory::{Full, Memory};
use crate::{cache, keys};

/// Each shard grows by itself, so growing neither doubles the memory in use nor stalls the solver.
/// Few enough, too, that those of a large table span huge pages.
pub const SHARDS: usize = 32;

#[derive(Default)]
struct Shard {
    /// Slots of an entry and then its key, found by linear probing. A free slot begins with zero.
    words: Vec<u32>,
    slots: usize,
    len: usize,
}

impl Shard {
    /// The slot that holds `key`, or else the free one where it belongs.
    #[inline(always)]
    fn probe(&self, key: &[u32], hash: u64) -> usize {
        // The games that fit in memory have short keys, which get a loop of their own each.
        match *key {
            [a] => self.scan(&[a], hash),
            [a, b] => self.scan(&[a, b], hash),
            _ => self.scan(key, hash),
        }
    }

    #[inline(always)]
    fn scan(&self, key: &[u32], hash: u64) -> usize {
        let mut slot = self.home(hash);
        loop {
            let words = &self.words[slot * (key.len() + 1)..][..=key.len()];
            if (words[0] == 0) | keys::equal(&words[1..], key) {
                return slot;
            }
            slot = if slot + 1 == self.slots { 0 } else { slot + 1 };
        }
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        keys::index((hash >> 24) as u32, self.slots)
    }

    /// Writes a free slot.
    #[inline(always)]
    fn fill(&mut self, slot: usize, entry: u32, key: &[u32]) {
        let words = &mut self.words[slot * (key.len() + 1)..][..=key.len()];
        words[0] = entry;
        words[1..].iter_mut().zip(key).for_each(|(word, key)| *word = *key);
        self.len += 1;
    }

    #[cold]
    fn grow(&mut self, stride: usize, memory: &mut Memory) -> Result<(), Full> {
        let slots = self.slots + self.slots * 3 / 4 + 4;
        let bytes = slots * stride * size_of::<u32>();
        memory.take(bytes)?;
        let mut words = cache::table(slots * stride).ok_or_else(|| memory.refused(bytes))?;
        words.resize(slots * stride, 0);
        let old = std::mem::replace(self, Self { words, slots, len: 0 });
        for words in old.words.chunks_exact(stride).filter(|words| words[0] != 0) {
            let key = &words[1..];
            self.fill(self.probe(key, keys::hash(key)), words[0], key);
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
    (hash >> (u64::BITS - SHARDS.ilog2())) as usize
}

impl Table {
    pub fn new(key_words: usize) -> Self {
        Self { shards: (0..SHARDS).map(|_| Shard::default()).collect(), stride: key_words + 1 }
    }

    /// Starts to fetch the slot where the search for a key begins, and what follows it.
    #[inline]
    pub fn prefetch(&self, hash: u64) {
        let shard = &self.shards[shard_of(hash)];
        let home = shard.home(hash) * self.stride;
        for at in [home, home + 2 * self.stride] {
            if let Some(word) = shard.words.get(at) {
                cache::prefetch(word);
            }
        }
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

    /// A key's entry. A new key gives `None`, and is added as [`Entry::UNSCORED`].
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        key: &[u32],
        hash: u64,
        memory: &mut Memory,
    ) -> Result<Option<Entry>, Full> {
        let shard = &mut self.shards[shard_of(hash)];
        if (shard.len + 1) * 10 > shard.slots * 6 {
            shard.grow(self.stride, memory)?;
        }
        let slot = shard.probe(key, hash);
        let entry = shard.words[slot * self.stride];
        if entry == 0 {
            shard.fill(slot, Entry::UNSCORED.0, key);
        }
        Ok((entry != 0).then_some(Entry(entry)))
    }

    /// The entry of a key that has been added.
    #[inline(always)]
    pub fn entry(&mut self, key: &[u32], hash: u64) -> &mut u32 {
        let shard = &mut self.shards[shard_of(hash)];
        let slot = shard.probe(key, hash);
        &mut shard.words[slot * self.stride]
    }

    /// Replaces every entry of one shard.
    pub fn map_shard(&mut self, shard: usize, mut change: impl FnMut(Entry) -> Entry) {
        for entry in self.shards[shard].words.iter_mut().step_by(self.stride).filter(|entry| **entry != 0) {
            *entry = change(Entry(*entry)).0;
        }
    }
}
