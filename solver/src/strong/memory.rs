use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use referee_rules::Position;

/// A generous guess at what the allocator adds to a board.
const ALLOCATION_OVERHEAD: usize = 32;

/// More memory was asked for than the limit leaves.
pub struct Full;

/// The account of all that a solve allocates, on any thread.
pub struct Memory {
    used: AtomicUsize,
    limit: AtomicUsize,
}

/// What a position allocates.
pub fn board_bytes(position: &Position) -> usize {
    position.board.cells().len() + ALLOCATION_OVERHEAD
}

impl Memory {
    pub fn new(limit: usize) -> Self {
        Self { used: 0.into(), limit: limit.into() }
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn limit(&self) -> usize {
        self.limit.load(Relaxed)
    }

    /// To be called before allocating.
    pub fn take(&self, bytes: usize) -> Result<(), Full> {
        let add = |used: usize| used.checked_add(bytes).filter(|&used| used <= self.limit());
        self.used.try_update(Relaxed, Relaxed, add).map(drop).map_err(|_| Full)
    }

    /// The system has refused `bytes` that were taken, so what is in use is the true limit.
    pub fn refused(&self, bytes: usize) -> Full {
        self.give_back(bytes);
        self.limit.store(self.used(), Relaxed);
        Full
    }

    pub fn give_back(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    /// Makes room for `more` items. While a vector moves, both its old and its new buffer count.
    #[inline]
    pub fn reserve<T>(&self, items: &mut Vec<T>, more: usize) -> Result<(), Full> {
        let (old, needed) = (items.capacity(), items.len() + more);
        if needed > old {
            let new = needed + needed / 2;
            self.take(new * size_of::<T>())?;
            items.try_reserve_exact(new - items.len()).map_err(|_| self.refused(new * size_of::<T>()))?;
            self.give_back(old * size_of::<T>());
        }
        Ok(())
    }

    #[inline]
    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<(), Full> {
        self.reserve(items, 1).map(|()| items.push(item))
    }

    /// Frees a vector that has grown only by [`Memory::reserve`].
    pub fn free<T>(&self, items: &mut Vec<T>) {
        self.give_back(std::mem::take(items).capacity() * size_of::<T>());
    }
}
