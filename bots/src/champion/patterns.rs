//! Patterns: the contents of a few neighbouring cells, written as one number.

/// The patterns of a game. Pattern 0 is the one without a usable cell, and is worth nothing.
pub struct Patterns {
    /// Every pattern is below this.
    pub count: usize,
    /// The least of a pattern's mirror images.
    pub least_image: fn(u16) -> u16,
    /// The same cells as the opponent sees them.
    pub opposite: fn(u16) -> u16,
}

impl Patterns {
    /// For each pattern, its class as the mover sees it and as the opponent does. Mirror images are one class.
    pub fn classes(&self) -> Vec<[u16; 2]> {
        let (mut classes, mut found) = (Vec::<u16>::with_capacity(self.count), 0..);
        for pattern in (0..=u16::MAX).take(self.count) {
            let earlier = classes.get(usize::from((self.least_image)(pattern))).copied();
            classes.extend(earlier.or_else(|| found.next()));
        }
        let both = |(pattern, &class)| [class, classes[usize::from((self.opposite)(pattern))]];
        (0..=u16::MAX).zip(&classes).map(both).collect()
    }
}

/// The pattern whose cell `n` is the cell `order[n]` of `pattern`. A cell has `bits` bits.
pub fn rearranged<const CELLS: usize>(pattern: u16, bits: usize, order: [usize; CELLS]) -> u16 {
    let cell = |at: usize| pattern >> (at * bits) & ((1 << bits) - 1);
    (0..CELLS).map(|at| cell(order[at]) << (at * bits)).sum()
}
