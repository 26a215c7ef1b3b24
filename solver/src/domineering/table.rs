//! The transposition table, which threads share without locks.
//!
//! A slot is two words: the data, and half of the hash XOR the data, so that a slot torn between two
//! writers matches no position. With 40 more bits of the hash in the data, 104 bits identify a position.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::stored::{Reader, Writer};
use crate::{Error, cache, costly};

const FIRST_BUCKETS: usize = 1 << 10;
const GROWTH: usize = 4;
const WAYS: usize = 4;
const HASH_SHIFT: u32 = 24;

/// What is known of a board: the mover wins with at least `wins_from` spare moves, and loses with at
/// most `loses_to`.
#[derive(Clone, Copy)]
struct Known {
    wins_from: i8,
    loses_to: i8,
    /// The logarithm of the nodes that it took to find out. Zero in a free slot.
    work: u8,
}

impl Known {
    const NOTHING: Self = Self { wins_from: i8::MAX, loses_to: i8::MIN, work: 0 };

    #[inline(always)]
    fn unpack(data: u64) -> Self {
        Self { wins_from: data as i8, loses_to: (data >> 8) as i8, work: (data >> 16) as u8 }
    }

    #[inline(always)]
    fn pack(self, hash: u128) -> u64 {
        let bytes = u32::from_le_bytes([self.wins_from as u8, self.loses_to as u8, self.work, 0]);
        (hash as u64) << HASH_SHIFT | u64::from(bytes)
    }
}

#[derive(Default)]
struct Slot {
    check: AtomicU64,
    data: AtomicU64,
}

impl Slot {
    /// The high half of the hash, and the data.
    #[inline(always)]
    fn read(&self) -> (u64, u64) {
        let data = self.data.load(Relaxed);
        (self.check.load(Relaxed) ^ data, data)
    }

    #[inline(always)]
    fn known(&self, hash: u128) -> Option<Known> {
        let (high, data) = self.read();
        (high == (hash >> 64) as u64 && (data ^ (hash as u64) << HASH_SHIFT) >> HASH_SHIFT == 0)
            .then(|| Known::unpack(data))
    }

    #[inline(always)]
    fn write(&self, high: u64, data: u64) {
        self.check.store(high ^ data, Relaxed);
        self.data.store(data, Relaxed);
    }
}

/// One cache line.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([Slot; WAYS]);

impl Bucket {
    #[inline(always)]
    fn cheapest(&self) -> &Slot {
        self.0.iter().min_by_key(|slot| Known::unpack(slot.data.load(Relaxed)).work).unwrap_or(&self.0[0])
    }
}

pub struct Table {
    buckets: Vec<Bucket>,
    memory: usize,
}

impl Table {
    pub fn new(memory: usize) -> Self {
        let count = (memory / size_of::<Bucket>()).clamp(1, FIRST_BUCKETS);
        Self { buckets: (0..count).map(|_| Bucket::default()).collect(), memory }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.buckets)
    }

    /// The number of stores after which the table should grow, if it can.
    pub fn stores_before_growing(&self) -> u64 {
        self.next_len().map_or(u64::MAX, |_| (self.buckets.len() * WAYS * 3 / 4) as u64)
    }

    /// The old table is still there while the new one fills, so both must fit.
    fn next_len(&self) -> Option<usize> {
        let room = self.memory.saturating_sub(self.bytes()) / size_of::<Bucket>();
        Some(room.min(self.buckets.len() * GROWTH)).filter(|&len| len > self.buckets.len())
    }

    /// Moves to a larger table. That takes seconds for a large one, so `go_on` is asked along the way.
    pub fn grow<E>(&mut self, mut go_on: impl FnMut() -> Result<(), E>) -> Result<(), E> {
        let Some((len, mut buckets)) = self.next_len().and_then(|len| Some((len, cache::table(len)?))) else {
            self.memory = 0;
            return Ok(());
        };
        for (at, bucket) in self.buckets.iter().enumerate() {
            if at % 4096 == 0 {
                go_on()?;
            }
            for (high, data) in bucket.0.iter().map(Slot::read).filter(|&(_, data)| data != 0) {
                let index = index(high, len);
                buckets.resize_with(buckets.len().max(index + 1), Bucket::default);
                buckets[index].cheapest().write(high, data);
            }
        }
        buckets.resize_with(len, Bucket::default);
        self.buckets = buckets;
        Ok(())
    }

    /// Writes about how many slots follow, and those that took the most work. Other threads may go on storing.
    pub fn write(&self, out: &mut Writer) -> io::Result<()> {
        let slots = || self.buckets.iter().flat_map(|bucket| &bucket.0).map(Slot::read);
        let (least, count) = costly::select(slots().map(|(_, data)| Known::unpack(data).work));
        out.number(count)?;
        for (high, data) in slots().filter(|&(_, data)| Known::unpack(data).work >= least) {
            out.number(high)?;
            out.number(data)?;
        }
        Ok(())
    }

    /// Takes in what [`Table::write`] wrote, and gives the number of stores. If it does not fit, the costliest slots stay.
    pub fn read(&mut self, input: &mut Reader) -> Result<u64, Error> {
        let count = input.number()?;
        while count > self.stores_before_growing() {
            self.grow(|| Ok::<(), Error>(()))?;
        }
        while !input.is_at_end() {
            let (high, data) = (input.number()?, input.number()?);
            let slot = self.buckets[index(high, self.buckets.len())].cheapest();
            if Known::unpack(slot.read().1).work < Known::unpack(data).work {
                slot.write(high, data);
            }
        }
        Ok(count)
    }

    /// Starts to bring a position's bucket into the cache.
    #[inline(always)]
    pub fn prefetch(&self, hash: u128) {
        cache::prefetch(self.bucket(hash));
    }

    /// Whether the mover wins, if that is known.
    #[inline(always)]
    pub fn wins(&self, hash: u128, spare: i32) -> Option<bool> {
        let known = self.bucket(hash).0.iter().find_map(|slot| slot.known(hash))?;
        let wins = spare >= known.wins_from.into();
        (wins || spare <= known.loses_to.into()).then_some(wins)
    }

    /// No board holds more than 120 dominoes, so `spare` fits in a byte.
    #[inline(always)]
    pub fn store(&self, hash: u128, spare: i32, wins: bool, nodes: u64) {
        let bucket = self.bucket(hash);
        let own = bucket.0.iter().find_map(|slot| Some((slot, slot.known(hash)?)));
        let (slot, mut known) = own.unwrap_or_else(|| (bucket.cheapest(), Known::NOTHING));
        *(if wins { &mut known.wins_from } else { &mut known.loses_to }) = spare as i8;
        known.work = known.work.max((nodes + 2).ilog2() as u8);
        slot.write((hash >> 64) as u64, known.pack(hash));
    }

    #[inline(always)]
    fn bucket(&self, hash: u128) -> &Bucket {
        &self.buckets[index((hash >> 64) as u64, self.buckets.len())]
    }
}

#[inline(always)]
fn index(high: u64, len: usize) -> usize {
    ((u128::from(high) * len as u128) >> 64) as usize
}
