//! Sets of cells, a bit each.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Builds a set's words. A wide set's loops stay out of line: unrolled all through an evaluation, they
/// would add minutes to the build.
#[inline(always)]
fn from_fn<const N: usize>(word: impl FnMut(usize) -> u64) -> [u64; N] {
    #[inline(never)]
    fn out_of_line<const N: usize>(word: impl FnMut(usize) -> u64) -> [u64; N] {
        std::array::from_fn(word)
    }
    if N <= WIDEST_INLINE { std::array::from_fn(word) } else { out_of_line(word) }
}

const WIDEST_INLINE: usize = 3;

/// A set of up to `64 * N` cells. `Bits<1>` costs what a `u64` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits<const N: usize>([u64; N]);

impl<const N: usize> Bits<N> {
    pub const NONE: Self = Self([0; N]);
    pub const EVEN: Self = Self([0x5555_5555_5555_5555; N]);

    #[inline(always)]
    pub fn one(cell: usize) -> Self {
        Self(from_fn(|word| u64::from(N == 1 || word == cell / 64) << (cell % 64)))
    }

    /// Those of the first `cells` cells that pass `test`.
    pub fn such_that(cells: usize, test: impl Fn(usize) -> bool) -> Self {
        let mut set = Self::NONE;
        for cell in 0..cells {
            set.0[cell / 64] |= u64::from(test(cell)) << (cell % 64);
        }
        set
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        #[inline(never)]
        fn out_of_line(words: &[u64]) -> u32 {
            words.iter().map(|word| word.count_ones()).sum()
        }
        if N <= WIDEST_INLINE {
            self.0.iter().map(|word| word.count_ones()).sum()
        } else {
            out_of_line(&self.0)
        }
    }

    /// Each cell moved to the index `by` higher, where `by` is from 1 to 63.
    #[inline(always)]
    pub fn forward(self, by: u32) -> Self {
        Self(from_fn(|at| self.0[at] << by | if at > 0 { self.0[at - 1] >> (64 - by) } else { 0 }))
    }

    /// Each cell moved to the index `by` lower, where `by` is from 1 to 63.
    #[inline(always)]
    pub fn back(self, by: u32) -> Self {
        Self(from_fn(|at| self.0[at] >> by | if at + 1 < N { self.0[at + 1] << (64 - by) } else { 0 }))
    }

    /// The sum of both sets as long numbers. Adding the first cell of a run of cells clears the run.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let mut carry = false;
        Self(from_fn(|at| {
            let sum;
            (sum, carry) = self.0[at].carrying_add(other.0[at], carry);
            sum
        }))
    }

    /// The cell that has `rank` cells before it.
    #[inline(always)]
    pub fn select(self, mut rank: u32) -> usize {
        let mut at = 0;
        let mut before = 0;
        let wanted = rank;
        for word in &self.0[..N - 1] {
            before += word.count_ones();
            at += usize::from(before <= wanted);
            rank = if before <= wanted { wanted - before } else { rank };
        }
        at * 64 + select_in_word(self.0[at], rank)
    }

    /// The lowest cell, taken out of the set.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let (at, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let cell = at * 64 + word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(cell)
    }

    #[inline(always)]
    pub fn cells(mut self) -> impl Iterator<Item = u16> {
        std::iter::from_fn(move || self.pop().map(|cell| cell as u16))
    }

    /// Eight cells in a row from `first` on, as bits. Those outside the set's range are arbitrary.
    #[inline(always)]
    pub fn eight_from(&self, first: isize) -> u8 {
        let word = |at: isize| u128::from(self.0[at.cast_unsigned().min(N - 1)]);
        ((word((first >> 6) + 1) << 64 | word(first >> 6)) >> (first & 63)) as u8
    }

    /// Visits a number for each of the first `cells` cells and perhaps some more, in no set order. Its bit `n` says
    /// whether `sets[n]` has the cell.
    #[inline(always)]
    pub fn each_number(sets: &[Self; 16], cells: usize, mut visit: impl FnMut(u16)) {
        for word in 0..cells.div_ceil(64).clamp(1, N) {
            // Four squares of 16 by 16 bits are transposed at once, by swapping ever smaller blocks.
            let mut rows: [u64; 16] = std::array::from_fn(|set| sets[set].0[word]);
            swap_blocks::<8>(&mut rows, 0x00ff_00ff_00ff_00ff);
            swap_blocks::<4>(&mut rows, 0x0f0f_0f0f_0f0f_0f0f);
            swap_blocks::<2>(&mut rows, 0x3333_3333_3333_3333);
            swap_blocks::<1>(&mut rows, 0x5555_5555_5555_5555);
            for row in rows {
                for shift in [0, 16, 32, 48] {
                    visit((row >> shift) as u16);
                }
            }
        }
    }

    /// `hash` with this set mixed in.
    #[inline(always)]
    pub fn mix_into(self, hash: u64) -> u64 {
        self.0.iter().fold(hash, |hash, word| {
            let product = u128::from(hash ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        })
    }
}

/// In each square of `2 * SIDE` rows and bits, swaps the two blocks off the diagonal. `low` has the low half of each.
#[inline(always)]
fn swap_blocks<const SIDE: usize>(rows: &mut [u64; 16], low: u64) {
    for pair in 0..8 {
        let upper = pair / SIDE * 2 * SIDE + pair % SIDE;
        let differences = (rows[upper] >> SIDE ^ rows[upper + SIDE]) & low;
        rows[upper] ^= differences << SIDE;
        rows[upper + SIDE] ^= differences;
    }
}

/// Finds the byte from running totals, all eight at once, since a branch here could not be predicted.
#[inline(always)]
fn select_in_word(word: u64, rank: u32) -> usize {
    const BYTES: u64 = 0x0101_0101_0101_0101;
    static IN_BYTE: [[u8; 8]; 256] = {
        let mut table = [[0; 8]; 256];
        let mut entry = 0;
        while entry < 256 * 8 {
            let (byte, bit) = (entry / 8, entry % 8);
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
            entry += 1;
        }
        table
    };
    let pairs = word - (word >> 1 & (0x55 * BYTES));
    let nibbles = (pairs & (0x33 * BYTES)) + (pairs >> 2 & (0x33 * BYTES));
    let totals = ((nibbles + (nibbles >> 4)) & (0x0f * BYTES)).wrapping_mul(BYTES);
    let passed = (((u64::from(rank) * BYTES) | (0x80 * BYTES)) - totals) & (0x80 * BYTES);
    let shift = passed.count_ones() * 8;
    let rest = rank - u32::from((totals << 8 >> shift) as u8);
    shift as usize + usize::from(IN_BYTE[usize::from((word >> shift) as u8)][rest as usize % 8])
}

macro_rules! word_by_word {
    ($($trait:ident::$method:ident),*) => {$(
        impl<const N: usize> $trait for Bits<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|at| self.0[at].$method(other.0[at])))
            }
        }
    )*};
}

word_by_word!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl<const N: usize> Not for Bits<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(from_fn(|at| !self.0[at]))
    }
}

#[cfg(test)]
mod tests {
    use referee_protocol::Random;

    use super::*;

    #[test]
    fn select_agrees_with_counting() {
        let mut random = Random::new(1);
        for round in 0..300 {
            let (a, b) = (random.next_u64(), random.next_u64());
            let set = Bits([[a & b, 0, !0][round % 3], a, a | b]);
            for (rank, cell) in set.cells().enumerate() {
                assert_eq!(set.select(rank as u32), usize::from(cell), "{set:?}");
            }
        }
    }
}
