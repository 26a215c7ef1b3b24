/// More memory was asked for than the limit leaves.
pub struct Full;

/// The account of all that a solve allocates.
pub struct Memory {
    pub used: usize,
    pub limit: usize,
}

impl Memory {
    pub fn new(limit: usize) -> Self {
        Self { used: 0, limit }
    }

    /// To be called before allocating.
    pub fn take(&mut self, bytes: usize) -> Result<(), Full> {
        self.used = self.used.checked_add(bytes).filter(|&used| used <= self.limit).ok_or(Full)?;
        Ok(())
    }

    /// The system has refused `bytes` that were taken, so what is in use is the true limit.
    pub fn refused(&mut self, bytes: usize) -> Full {
        self.give_back(bytes);
        self.limit = self.used;
        Full
    }

    pub fn give_back(&mut self, bytes: usize) {
        self.used -= bytes;
    }

    /// Makes room for `more` items. While a vector moves, both its old and its new buffer count.
    #[inline]
    pub fn reserve<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), Full> {
        let (old, needed) = (items.capacity(), items.len() + more);
        if needed > old {
            let new = needed + needed / 2;
            self.take(new * size_of::<T>())?;
            items.try_reserve_exact(new - items.len()).map_err(|_| self.refused(new * size_of::<T>()))?;
            self.give_back(old * size_of::<T>());
        }
        Ok(())
    }
}
