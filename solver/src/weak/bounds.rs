//! The transposition table of the generic search. It holds whole keys, so it may forget but never errs.

use std::io;

use crate::stored::{Reader, Writer};
use crate::{Error, cache, costly, keys};

const WAYS: usize = 4;
const FIRST_BUCKETS: usize = 64;
/// The horizon of a search that goes on to the end of the game.
pub const ENDLESS: u8 = u8::MAX;

/// The least and the most that a position is worth to its mover: -1, 0 or 1.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: i8,
    pub high: i8,
}

impl Bounds {
    pub const ANY: Self = Self { low: -1, high: 1 };

    /// The same bounds as the opponent sees them, if the turn `passes` to them.
    pub fn flip_if(self, passes: bool) -> Self {
        if passes { Self { low: -self.high, high: -self.low } } else { self }
    }
}

pub struct Table {
    /// Slots of a header and then a key. From its low byte up, a header is the bounds, and the horizon
    /// and size of the search that found them. That of a free slot is zero.
    words: Vec<u32>,
    stride: usize,
    buckets: usize,
    filled: usize,
    memory: usize,
}

fn work_of(slot: &[u32]) -> u8 {
    slot[0].to_le_bytes()[3]
}

impl Table {
    pub fn new(key_words: usize, memory: usize) -> Self {
        let stride = key_words + 1;
        let buckets = (memory / (WAYS * stride * size_of::<u32>())).clamp(1, FIRST_BUCKETS);
        Self { words: vec![0; buckets * WAYS * stride], stride, buckets, filled: 0, memory }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    /// What holds within `horizon` plies, and the horizon within which that was found.
    pub fn get(&self, key: &[u32], horizon: u8) -> (Bounds, u8) {
        let mut slots = self.words[self.bucket(key)].chunks_exact(self.stride);
        let slot = slots.find(|slot| slot[0] != 0 && keys::equal(&slot[1..], key));
        match slot.map(|slot| slot[0].to_le_bytes()) {
            Some([low, high, reach, _]) if reach >= horizon => {
                (Bounds { low: low as i8, high: high as i8 }, reach)
            }
            _ => (Bounds::ANY, ENDLESS),
        }
    }

    pub fn set(&mut self, key: &[u32], bounds: Bounds, horizon: u8, nodes: u64) {
        if self.should_grow_for(self.filled) {
            self.double();
        }
        let work = (nodes + 2).ilog2() as u8;
        self.put(u32::from_le_bytes([bounds.low as u8, bounds.high as u8, horizon, work]), key);
    }

    /// Writes the slots that took the most work.
    pub fn write(&self, out: &mut Writer) -> io::Result<()> {
        let slots = || self.words.chunks_exact(self.stride);
        let (least, count) = costly::select(slots().map(work_of));
        out.number(count)?;
        slots().filter(|slot| work_of(slot) >= least).flatten().try_for_each(|&word| out.word(word))
    }

    /// Takes in what [`Table::write`] wrote. If that does not fit, the costliest slots stay.
    pub fn read(&mut self, input: &mut Reader) -> Result<(), Error> {
        let (count, mut slot) = (input.count()?, vec![0; self.stride]);
        while self.should_grow_for(count) {
            self.double();
        }
        for _ in 0..count {
            for word in &mut slot {
                *word = input.word()?;
            }
            let mut rivals = self.words[self.bucket(&slot[1..])].chunks_exact(self.stride);
            if rivals.any(|rival| work_of(rival) < work_of(&slot)) {
                self.put(slot[0], &slot[1..]);
            }
        }
        Ok(())
    }

    fn should_grow_for(&self, filled: usize) -> bool {
        // The old table is still there while the new one fills.
        filled * 2 > self.buckets * WAYS && self.bytes() * 3 <= self.memory
    }

    fn double(&mut self) {
        let Some(mut doubled) = cache::table(self.words.len() * 2) else {
            self.memory = 0;
            return;
        };
        doubled.resize(self.words.len() * 2, 0);
        let old = std::mem::replace(&mut self.words, doubled);
        (self.buckets, self.filled) = (self.buckets * 2, 0);
        for slot in old.chunks_exact(self.stride).filter(|slot| slot[0] != 0) {
            self.put(slot[0], &slot[1..]);
        }
    }

    /// Writes over the key's own slot, or else over the one that was cheapest to find.
    fn put(&mut self, header: u32, key: &[u32]) {
        let bucket = self.bucket(key);
        let slots = self.words[bucket].chunks_exact_mut(self.stride);
        let slot =
            slots.min_by_key(|slot| (!keys::equal(&slot[1..], key), slot[0])).expect("a bucket has slots");
        self.filled += usize::from(slot[0] == 0);
        slot[0] = header;
        slot[1..].copy_from_slice(key);
    }

    fn bucket(&self, key: &[u32]) -> std::ops::Range<usize> {
        let start = keys::index((keys::hash(key) >> 32) as u32, self.buckets) * WAYS * self.stride;
        start..start + WAYS * self.stride
    }
}
