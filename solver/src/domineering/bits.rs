//! Sets of cells as bits. Each row ends in a bit that is never set, so a shift cannot join two rows.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use referee_rules::Size;

pub trait Bits:
    Copy
    + Eq
    + Send
    + Sync
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The distance between two rows.
    const STRIDE: u32;
    const ROWS: u32;
    const NONE: Self;

    fn bit(at: u32) -> Self;
    fn count(self) -> i32;
    /// The place of the lowest bit, of which there must be one.
    fn lowest(self) -> u32;
    fn without_lowest(self) -> Self;
    fn first_row(self) -> u32;

    fn holds(size: Size) -> bool {
        size.rows <= Self::ROWS as usize && size.cols < Self::STRIDE as usize
    }

    #[inline(always)]
    fn any(self) -> bool {
        self != Self::NONE
    }

    #[inline(always)]
    fn places(mut self) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let at = self.any().then(|| self.lowest())?;
            self = self.without_lowest();
            Some(at)
        })
    }
}

/// Up to 11 rows of 10.
impl Bits for u128 {
    const STRIDE: u32 = 11;
    const ROWS: u32 = 11;
    const NONE: Self = 0;

    #[inline(always)]
    fn bit(at: u32) -> Self {
        1 << at
    }

    #[inline(always)]
    fn count(self) -> i32 {
        self.count_ones() as i32
    }

    #[inline(always)]
    fn lowest(self) -> u32 {
        self.trailing_zeros()
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & self.wrapping_sub(1)
    }

    #[inline(always)]
    fn first_row(self) -> u32 {
        self as u32 % (1 << Self::STRIDE)
    }
}

/// Up to 16 rows of 15: the low half, then the high one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Wide(u128, u128);

impl Bits for Wide {
    const STRIDE: u32 = 16;
    const ROWS: u32 = 16;
    const NONE: Self = Self(0, 0);

    #[inline(always)]
    fn bit(at: u32) -> Self {
        Self(u128::from(at < 128) << (at % 128), u128::from(at >= 128) << (at % 128))
    }

    #[inline(always)]
    fn count(self) -> i32 {
        self.0.count() + self.1.count()
    }

    #[inline(always)]
    fn lowest(self) -> u32 {
        if self.0 != 0 { self.0.lowest() } else { 128 + self.1.lowest() }
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        if self.0 != 0 { Self(self.0.without_lowest(), self.1) } else { Self(0, self.1.without_lowest()) }
    }

    #[inline(always)]
    fn first_row(self) -> u32 {
        self.0 as u32 % (1 << Self::STRIDE)
    }
}

impl BitAnd for Wide {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0, self.1 & other.1)
    }
}

impl BitOr for Wide {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, self.1 | other.1)
    }
}

impl BitXor for Wide {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0, self.1 ^ other.1)
    }
}

impl Not for Wide {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0, !self.1)
    }
}

impl Shl<u32> for Wide {
    type Output = Self;

    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        match by {
            0 => self,
            1..128 => Self(self.0 << by, self.1 << by | self.0 >> (128 - by)),
            _ => Self(0, self.0 << (by - 128)),
        }
    }
}

impl Shr<u32> for Wide {
    type Output = Self;

    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        match by {
            0 => self,
            1..128 => Self(self.0 >> by | self.1 << (128 - by), self.1 >> by),
            _ => Self(self.1 >> (by - 128), 0),
        }
    }
}
