//! The bounds, put together for one size of board.

use referee_rules::Size;

use super::bits::Bits;
use super::board::Board;
use super::side::Side;
use super::strips::Strips;
use super::thermograph::MOVE;
use super::{bound, packing};

/// What the bounds need to know of a size of board.
pub struct Shape {
    /// By side: the lines that its dominoes lie across, and the strips that are as long as those.
    pub lines: [usize; 2],
    pub strips: [Option<&'static Strips>; 2],
}

impl Shape {
    pub fn new(Size { rows, cols }: Size) -> Self {
        Self { lines: [rows, cols], strips: [cols, rows].map(Strips::of_length) }
    }

    /// Whether a bound says that `S`, who is to move, wins. The ranking of the move before has tried the strips.
    #[inline(always)]
    pub fn surely_wins<B: Bits, S: Side>(&self, board: &Board<B>) -> bool {
        let (empty, spare) = (board.empty, board.spare);
        bound::lead::<B, S>(empty).moving_first + spare > 0 || packing::lead::<B, S>(empty, true) + spare > 0
    }

    /// Whether one says that `S` loses.
    #[inline(always)]
    pub fn surely_loses<B: Bits, S: Side>(&self, board: &Board<B>) -> bool {
        let (empty, spare, other) = (board.empty, board.spare, S::Other::INDEX);
        if let Some(strips) = self.strips[other]
            && strips.best_cuts(board.view::<S::Other>(), self.lines[other]).moving_second()
                >= spare * i32::from(MOVE)
        {
            return true;
        }
        bound::lead::<B, S::Other>(empty).moving_second >= spare
            || packing::lead::<B, S::Other>(empty, false) >= spare
    }
}
