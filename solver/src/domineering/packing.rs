//! A second sure lead, after the bound in Nathan Bullock's thesis on Domineering. It counts cells where
//! [`super::bound`] counts keys, and so can use dominoes that touch; each proves positions that the other
//! cannot.
//!
//! The board is packed with safe moves, then *squares* (a domino and the pair that it shuts in), then
//! plain dominoes. Of two squares we get one, which is two moves. A move that spoils a square and a
//! domino together leaves the square's inner pair in that domino's place. The opponent can spoil two
//! dominoes that touch, so of those we get one in three, and of lone ones one in two. The opponent's
//! moves are at most half of the cells that they can reach and we do not cover.

use super::bits::Bits;
use super::bound::claim;
use super::side::Side;

/// A number of dominoes, and how many of them have a private cell, which it is no gain to cover.
#[derive(Clone, Copy)]
struct Group {
    all: i32,
    half_private: i32,
}

impl Group {
    #[inline(always)]
    fn new<B: Bits>(dominoes: B, half_private: B) -> Self {
        Self { all: dominoes.count(), half_private: (dominoes & half_private).count() }
    }

    /// Takes one out, and gives the cells that it denies the opponent.
    #[inline(always)]
    fn take(&mut self) -> i32 {
        self.all -= 1;
        let only_private = i32::from(self.half_private > self.all);
        self.half_private -= only_private;
        2 - only_private
    }

    /// The moves that we get, and the cells that they deny the opponent, when we get one in `share`.
    #[inline(always)]
    fn one_in(self, share: i32) -> (i32, i32) {
        (self.all / share, self.all / share + (self.all - self.half_private) / share)
    }
}

/// Our sure moves, less the most that the opponent can get.
#[inline(always)]
pub fn lead<B: Bits, S: Side>(empty: B, moving_first: bool) -> i32 {
    let private = S::private(empty);
    let safe_ends = S::seconds(private);
    let safe = safe_ends | S::previous(safe_ends);

    let (before, after) = S::shutting(empty);
    let (mut free, mut outer) = (empty & !safe, B::NONE);
    claim::<B, S>(before | after, &mut free, &mut outer);
    let inner = S::Other::previous(outer & before) | S::Other::next(outer & !before);
    let square_cells = S::cells(outer | inner);
    let plain = S::previous(S::seconds(empty & !safe & !square_cells));
    let plain_cells = S::cells(plain);
    let near_plain = S::Other::beside(plain_cells);
    let touches = near_plain | S::previous(near_plain);
    let half_private = private | S::previous(private);
    let mut touching = Group::new(plain & touches, half_private);
    let mut lone = Group::new(plain & !touches, half_private);
    // A safe move can slide onto one of these cells. We get one in two.
    let slides = free & !private & !square_cells & !plain_cells & !near_plain & S::beside(safe);
    let slides = (slides & !S::Other::next(slides)).count();

    let mut squares = outer.count();
    let (mut moves, mut denied) = (0, slides / 2);
    if moving_first {
        if squares % 2 == 1 || (squares > 0 && touching.all + lone.all == 0) {
            (squares, moves, denied) = (squares - 1, 2, denied + 4);
        } else if touching.all % 3 != 0 || (touching.all > 0 && lone.all % 2 == 0) {
            (moves, denied) = (1, denied + touching.take());
        } else if lone.all > 0 {
            (moves, denied) = (1, denied + lone.take());
        }
    }
    // A square without a partner still has its inner pair.
    lone.all += squares % 2;
    squares -= squares % 2;
    let (from_touching, from_lone) = (touching.one_in(3), lone.one_in(2));
    // The opponent cannot spoil what is left over of both kinds in one move.
    let left_over = i32::from(touching.all % 3 != 0 && lone.all % 2 != 0);
    moves += squares + from_touching.0 + from_lone.0 + left_over;
    denied += 2 * squares + from_touching.1 + from_lone.1 + left_over;
    safe_ends.count() + moves - ((empty & !private).count() - denied) / 2
}
