//! Which moves are worth a search, and in which order.

use referee_rules::Size;

use super::bits::Bits;
use super::side::Side;

/// The dominoes of `S`, less some that are never better than one of the rest.
#[inline(always)]
pub fn candidates<B: Bits, S: Side>(empty: B) -> B {
    let private = S::private(empty);
    // A safe move, or a spare one, can wait: a domino at the end of a run overlaps only one other of its
    // side, so to play it now costs that one move at most, which is no more than the safe one costs.
    let moves = S::dominoes(empty) & !S::dominoes(private);
    // A domino one cell from the end of its run, whose inner cell is private, does better to slide to
    // that end: it blocks as much and wastes less.
    let (starts, ends) = (empty & !S::next(empty), empty & !S::previous(empty));
    let moves = moves & !(S::next(starts) & S::previous(private));
    // In a run of three, each of two such dominoes may be the other's reason to go.
    moves & !(private & S::previous(S::previous(ends) & moves))
}

/// Ranks the dominoes of one position. The weights are those that searched the fewest nodes.
pub struct Ranker<B> {
    empty: B,
    /// The cells whose loss costs the opponent a move.
    keys: B,
    /// The dominoes that cost their own side two moves, by leaving an odd piece on both ends.
    wasteful: B,
    size: Size,
}

impl<B: Bits> Ranker<B> {
    #[inline(always)]
    pub fn new<S: Side>(empty: B, size: Size) -> Self {
        let keys = S::Other::seconds(empty) | S::Other::seconds_backwards(empty);
        Self { empty, keys, wasteful: S::seconds(empty) & !S::seconds_backwards(empty), size }
    }

    /// How promising the domino `at` is for `S`.
    #[inline(always)]
    pub fn promise<S: Side>(&self, at: u32) -> i32 {
        let (first, cells) = (B::bit(at), S::cells(B::bit(at)));
        let left = self.empty & !cells;
        128 * ((cells & self.keys).count() - i32::from((first & self.wasteful).any()))
            + 128 * (safe_moves::<B, S>(left) - safe_moves::<B, S::Other>(left))
            + placing::<B, S>(at, self.size)
    }
}

/// Exact unless six private cells lie in a row, and quicker for it.
#[inline(always)]
fn safe_moves<B: Bits, S: Side>(empty: B) -> i32 {
    let pairs = S::dominoes(S::private(empty));
    let firsts = pairs & !S::next(pairs);
    (firsts | pairs & S::next(S::next(firsts))).count()
}

/// Favours every second line from the edge and, in a line, places that leave an even number of cells to
/// its end: dominoes laid so shut cells in and waste none.
#[inline(always)]
fn placing<B: Bits, S: Side>(at: u32, size: Size) -> i32 {
    let (row, col) =
        (((at / B::STRIDE) as i32, size.rows as i32), ((at % B::STRIDE) as i32, size.cols as i32));
    let ((line, lines), (cell, cells)) = if S::INDEX == 0 { (col, row) } else { (row, col) };
    let (from_edge, from_end) = (line.min(lines - 1 - line), cell.min(cells - 2 - cell));
    40 * (from_edge & 1) - 3 * from_edge - 20 * (from_end & 1) - from_end
}
