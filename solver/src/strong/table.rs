//! A map from keys to entries, with both stored in place. Threads share it without locks, and stop while it grows.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::entry::Entry;
use super::memory::{Full, Memory};
use super::stop::Stop;
use super::team::{locked, share};
use crate::stored::{Reader, Writer, damaged};
use crate::{Error, Limits, cache, keys};

/// The shards grow one after another, so growing does not double the memory in use.
/// They are few enough that those of a large table span huge pages.
const SHARDS: usize = 32;
/// In place of an entry: a free slot, and one whose key is being written.
const FREE: u32 = 0;
const FILLING: u32 = 3;
/// Smaller shards are not worth a thread.
const SLOTS_FOR_THREADS: usize = 4096;

/// A key's entry.
#[derive(Clone, Copy)]
pub struct Slot<'t>(&'t AtomicU32);

impl Slot<'_> {
    #[inline]
    pub fn get(self) -> Entry {
        Entry(self.0.load(Acquire))
    }

    #[inline]
    pub fn set(self, entry: Entry) {
        self.0.store(entry.0, Release);
    }

    pub fn is(self, other: Slot) -> bool {
        std::ptr::eq(self.0, other.0)
    }

    /// Says whether the entry was still `old`, and so has been replaced.
    pub fn replace(self, old: Entry, new: Entry) -> bool {
        self.0.compare_exchange(old.0, new.0, AcqRel, Acquire).is_ok()
    }
}

pub enum Lookup<'t> {
    Found(Slot<'t>),
    Added(Slot<'t>),
    /// The table must grow first.
    NoRoom,
}

/// How many keys one thread may still add to each shard. Threads would slow each other if they counted every key together.
#[derive(Default)]
pub struct Room([usize; SHARDS]);

#[derive(Default)]
struct Shard {
    /// Slots of an entry and then its key, found by linear probing.
    words: Vec<AtomicU32>,
    slots: usize,
    /// The keys that it has, and those for which threads have [`Room`].
    promised: AtomicUsize,
}

/// The most keys in a shard of so many slots.
fn capacity(slots: usize) -> usize {
    slots * 6 / 10
}

fn grown(slots: usize) -> usize {
    slots + slots * 3 / 4 + 4
}

#[inline]
fn shard_of(hash: u64) -> usize {
    (hash >> (u64::BITS - SHARDS.ilog2())) as usize
}

/// The bits of a hash that place a key within its shard.
#[inline]
fn place(hash: u64) -> u32 {
    (hash >> 24) as u32
}

fn load(words: &[AtomicU32]) -> impl Iterator<Item = u32> {
    words.iter().map(|word| word.load(Relaxed))
}

fn load_key(slot: &[AtomicU32], key: &mut [u32]) {
    key.iter_mut().zip(load(&slot[1..])).for_each(|(word, stored)| *word = stored);
}

#[inline(always)]
fn fill(slot: &[AtomicU32], entry: Entry, key: &[u32]) {
    slot[1..].iter().zip(key).for_each(|(stored, &word)| stored.store(word, Relaxed));
    Slot(&slot[0]).set(entry);
}

impl Shard {
    /// The slot that holds `key`, or else as an error the free one where it belongs.
    #[inline(always)]
    fn probe(&self, key: &[u32], hash: u64) -> Result<usize, usize> {
        // The games that fit in memory have short keys, which get a loop of their own each.
        match *key {
            [a] => self.scan(&[a], hash),
            [a, b] => self.scan(&[a, b], hash),
            _ => self.scan(key, hash),
        }
    }

    #[inline(always)]
    fn scan(&self, key: &[u32], hash: u64) -> Result<usize, usize> {
        let mut at = self.home(hash);
        loop {
            let slot = self.slot(at, key.len() + 1);
            let differs = || load(&slot[1..]).zip(key).fold(0, |differ, (a, b)| differ | a ^ b) != 0;
            match slot[0].load(Acquire) {
                FREE => return Err(at),
                FILLING => std::thread::yield_now(),
                _ if differs() => at = if at + 1 == self.slots { 0 } else { at + 1 },
                _ => return Ok(at),
            }
        }
    }

    #[inline(always)]
    fn slot(&self, at: usize, stride: usize) -> &[AtomicU32] {
        &self.words[at * stride..][..stride]
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        keys::index(place(hash), self.slots)
    }

    /// Room for a few more keys, or for none if it is full.
    #[cold]
    fn promise(&self) -> usize {
        let keys = (self.slots / 4096).clamp(1, 64);
        let add = |promised| Some(promised + keys).filter(|&promised| promised <= capacity(self.slots));
        self.promised.try_update(Relaxed, Relaxed, add).map_or(0, |_| keys)
    }

    fn grow(&mut self, slots: usize, stride: usize, memory: &Memory) -> Result<(), Full> {
        if self.slots >= slots {
            return Ok(());
        }
        let bytes = slots * stride * size_of::<u32>();
        memory.take(bytes)?;
        let mut words = cache::table(slots * stride).ok_or_else(|| memory.refused(bytes))?;
        words.resize_with(slots * stride, AtomicU32::default);
        let old = std::mem::replace(&mut self.words, words);
        self.slots = slots;
        let mut key = vec![0; stride - 1];
        for slot in old.chunks_exact(stride).filter(|slot| slot[0].load(Relaxed) != FREE) {
            load_key(slot, &mut key);
            let (Ok(at) | Err(at)) = self.probe(&key, keys::hash(&key));
            fill(self.slot(at, stride), Slot(&slot[0]).get(), &key);
        }
        let old_bytes = size_of_val(&*old);
        drop(old);
        memory.give_back(old_bytes);
        Ok(())
    }

    fn filled(&self, stride: usize) -> impl Iterator<Item = &[AtomicU32]> {
        self.words.chunks_exact(stride).filter(|slot| slot[0].load(Relaxed) != FREE)
    }
}

/// The order in which keys are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Any,
    /// The same for the same keys, however they were added.
    Fixed,
}

pub struct Table {
    shards: Vec<Shard>,
    stride: usize,
}

impl Table {
    pub fn new(key_words: usize) -> Self {
        Self { shards: (0..SHARDS).map(|_| Shard::default()).collect(), stride: key_words + 1 }
    }

    pub fn key_words(&self) -> usize {
        self.stride - 1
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
    pub fn find(&self, key: &[u32], hash: u64) -> Option<(Slot<'_>, usize)> {
        let shard = Some(&self.shards[shard_of(hash)]).filter(|shard| shard.slots > 0)?;
        let at = shard.probe(key, hash).ok()?;
        Some((Slot(&shard.words[at * self.stride]), at * SHARDS + shard_of(hash)))
    }

    /// A bound on the numbers that [`Table::find`] gives.
    pub fn number_bound(&self) -> usize {
        self.shard_slots() * SHARDS
    }

    fn shard_slots(&self) -> usize {
        self.shards.iter().map(|shard| shard.slots).max().unwrap_or(0)
    }

    /// A key's entry. A new key is added with `entry`. The table must have grown at least once.
    #[inline(always)]
    pub fn find_or_add(&self, key: &[u32], hash: u64, entry: Entry, room: &mut Room) -> Lookup<'_> {
        let (shard, room) = (&self.shards[shard_of(hash)], &mut room.0[shard_of(hash)]);
        loop {
            let slot = match shard.probe(key, hash) {
                Ok(at) => return Lookup::Found(Slot(&shard.words[at * self.stride])),
                Err(free) => shard.slot(free, self.stride),
            };
            if *room == 0 {
                *room = shard.promise();
            }
            if *room == 0 {
                return Lookup::NoRoom;
            }
            if slot[0].compare_exchange(FREE, FILLING, Acquire, Relaxed).is_ok() {
                *room -= 1;
                fill(slot, entry, key);
                return Lookup::Added(Slot(&slot[0]));
            }
        }
    }

    /// Takes back the room that a thread has not used.
    pub fn give_back(&self, room: Room) {
        for (shard, keys) in self.shards.iter().zip(room.0) {
            shard.promised.fetch_sub(keys, Relaxed);
        }
    }

    /// The number of keys, while no thread has [`Room`].
    pub fn len(&self) -> u64 {
        self.shards.iter().map(|shard| shard.promised.load(Relaxed) as u64).sum()
    }

    pub fn grow(&mut self, memory: &Memory, limits: &mut Limits) -> Result<(), Stop> {
        self.grow_to(grown(self.shard_slots()), memory, limits)
    }

    fn grow_to(&mut self, slots: usize, memory: &Memory, limits: &mut Limits) -> Result<(), Stop> {
        let stride = self.stride;
        let grow = |shard: &mut Shard| shard.grow(slots, stride, memory);
        match self.for_each_shard(limits.threads, memory, limits, grow) {
            // Each thread holds a shard twice while it moves, so one thread alone may still succeed.
            Err(Stop::Full) => self.for_each_shard(1, memory, limits, grow),
            other => other,
        }
    }

    /// Replaces every entry, and gives a tally of each shard.
    pub fn map<T: Default + Send>(
        &mut self,
        memory: &Memory,
        limits: &mut Limits,
        change: impl Fn(Entry, &mut T) -> Entry + Sync,
    ) -> Result<Vec<T>, Stop> {
        let (stride, tallies) = (self.stride, Mutex::new(Vec::new()));
        self.for_each_shard(limits.threads, memory, limits, |shard| {
            let mut tally = T::default();
            for entry in shard.filled(stride).map(|slot| Slot(&slot[0])) {
                entry.set(change(entry.get(), &mut tally));
            }
            locked(&tallies).push(tally);
            Ok(())
        })?;
        Ok(std::mem::take(&mut locked(&tallies)))
    }

    fn for_each_shard(
        &mut self,
        threads: usize,
        memory: &Memory,
        limits: &mut Limits,
        work: impl Fn(&mut Shard) -> Result<(), Full> + Sync,
    ) -> Result<(), Stop> {
        let threads = if self.shard_slots() < SLOTS_FOR_THREADS { 1 } else { threads.min(SHARDS) };
        let len = self.len();
        share(threads, self.shards.iter_mut(), || limits.report(len, memory.used()), work)
    }

    /// Writes the length of a key and the number of keys, and then each entry with its key.
    pub fn write(&self, out: &mut Writer, order: Order) -> io::Result<()> {
        out.word(self.key_words() as u32)?;
        out.number(self.len())?;
        let mut write = |slot| load(slot).try_for_each(|word| out.word(word));
        let mut key = vec![0; self.key_words()];
        for shard in &self.shards {
            if order == Order::Any {
                shard.filled(self.stride).try_for_each(&mut write)?;
                continue;
            }
            let placed = |slot| {
                load_key(slot, &mut key);
                (place(keys::hash(&key)), slot)
            };
            let mut slots: Vec<_> = shard.filled(self.stride).map(placed).collect();
            slots.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| load(&a.1[1..]).cmp(load(&b.1[1..]))));
            slots.into_iter().try_for_each(|(_, slot)| write(slot))?;
        }
        Ok(())
    }

    /// Reads what [`Table::write`] wrote. `accept` says whether an entry can be right.
    pub fn read(
        input: &mut Reader,
        key_words: usize,
        memory: &Memory,
        limits: &mut Limits,
        mut accept: impl FnMut(Entry) -> bool,
    ) -> Result<Self, Error> {
        if input.word()? as usize != key_words {
            return Err(damaged());
        }
        let (count, mut table) = (input.count()?, Self::new(key_words));
        let failed = |stop: Stop| stop.into_error(memory, (count as u64).saturating_sub(1));
        // It gets one of the sizes that it has in a solve, and so fits wherever that does.
        let mut slots = grown(0);
        while capacity(slots) * SHARDS < count {
            slots = grown(slots);
        }
        table.grow_to(slots, memory, limits).map_err(failed)?;

        let (mut key, mut room) = (vec![0; key_words], Room::default());
        for done in 0..count {
            if done % 16384 == 0 {
                limits.report(done as u64, memory.used())?;
            }
            let entry = Some(Entry(input.word()?)).filter(|&entry| accept(entry)).ok_or_else(damaged)?;
            for word in &mut key {
                *word = input.word()?;
            }
            while let Lookup::NoRoom = table.find_or_add(&key, keys::hash(&key), entry, &mut room) {
                table.grow(memory, limits).map_err(failed)?;
            }
        }
        table.give_back(room);
        Ok(table)
    }
}
