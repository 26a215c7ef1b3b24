//! The two players as types, so that every shift is by a constant.
//!
//! A *run* is an unbroken line of empty cells in the direction of a side's dominoes. A cell is *private*
//! to a side if the other has no domino that covers it. A domino is named by its first cell.

use super::bits::Bits;

pub trait Side {
    type Other: Side<Other = Self>;
    /// 0 for Vertical, 1 for Horizontal.
    const INDEX: usize;

    /// From one end of a domino to the other.
    #[inline(always)]
    fn step<B: Bits>() -> u32 {
        if Self::INDEX == 0 { B::STRIDE } else { 1 }
    }

    /// The cells just after these.
    #[inline(always)]
    fn next<B: Bits>(cells: B) -> B {
        cells << Self::step::<B>()
    }

    /// The cells just before these.
    #[inline(always)]
    fn previous<B: Bits>(cells: B) -> B {
        cells >> Self::step::<B>()
    }

    #[inline(always)]
    fn beside<B: Bits>(cells: B) -> B {
        Self::next(cells) | Self::previous(cells)
    }

    /// The dominoes that lie wholly on these cells.
    #[inline(always)]
    fn dominoes<B: Bits>(cells: B) -> B {
        cells & Self::previous(cells)
    }

    /// The cells that these dominoes cover.
    #[inline(always)]
    fn cells<B: Bits>(dominoes: B) -> B {
        dominoes | Self::next(dominoes)
    }

    #[inline(always)]
    fn private<B: Bits>(empty: B) -> B {
        empty & !Self::Other::beside(empty)
    }

    /// The dominoes that shut a pair of cells in against a wall: before them, and after them.
    #[inline(always)]
    fn shutting<B: Bits>(empty: B) -> (B, B) {
        let (firsts, lasts) = (empty & !Self::Other::next(empty), empty & !Self::Other::previous(empty));
        (
            Self::dominoes(Self::Other::next(firsts) & empty),
            Self::dominoes(Self::Other::previous(lasts) & empty),
        )
    }

    /// The second, fourth, … cell of each run: one for each domino that fits in it.
    #[inline(always)]
    fn seconds<B: Bits>(cells: B) -> B {
        every_second(cells, |cells, steps| cells << (steps * Self::step::<B>()))
    }

    /// The same, counted from the far end of each run.
    #[inline(always)]
    fn seconds_backwards<B: Bits>(cells: B) -> B {
        every_second(cells, |cells, steps| cells >> (steps * Self::step::<B>()))
    }
}

/// Doubles its reach in each round, to runs of 17 cells.
#[inline(always)]
fn every_second<B: Bits>(cells: B, shift: impl Fn(B, u32) -> B) -> B {
    let mut unbroken = cells & shift(cells, 1);
    let mut found = unbroken & !shift(cells, 2);
    for steps in [2, 4, 8] {
        found = found | shift(found, steps) & unbroken;
        unbroken = unbroken & shift(unbroken, steps);
    }
    found
}

pub struct Vertical;
pub struct Horizontal;

impl Side for Vertical {
    type Other = Horizontal;
    const INDEX: usize = 0;
}

impl Side for Horizontal {
    type Other = Vertical;
    const INDEX: usize = 1;
}
