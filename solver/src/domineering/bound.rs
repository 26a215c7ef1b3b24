//! A lead in moves that one side is sure of, whatever the other does.
//!
//! **What the opponent can get at most.** Mark every second cell of the opponent's runs as a *key*, so
//! that each of their dominoes covers one. They then have no more moves than there are keys, less the
//! keys that we cover. In a run of even length the marks may be counted from either end, or from both
//! towards a meeting point, so we put them where they suit us.
//!
//! **What we are sure of.** Two private cells in a row are a *safe* move, which nobody can take away. On
//! the other cells we pick *claims*: dominoes that do not overlap, and of which no opposing domino
//! touches two. A claim is worth its own move, the keys that it covers, and one more safe move for each
//! pair of cells that it shuts in against a wall. A lone key at the end of a safe move is a claim worth 1,
//! since that move can slide onto it. The opponent spoils at most one claim a turn, so by always taking
//! the best one left we get every other claim in order of worth.
//!
//! **What the opponent must do.** If our lead falls just short, it is often enough unless they spoil one of our best
//! claims. Their other moves then need no search.

use super::bits::Bits;
use super::side::Side;

/// Our sure moves, less the most that the opponent can get. With the first move a lead above 0 wins;
/// with the second, 0 is enough.
#[derive(Clone, Copy)]
pub struct Lead<B> {
    pub moving_first: i32,
    pub moving_second: i32,
    /// The claims that are worth at least 1, 2, and so on.
    worth_at_least: [B; 5],
}

impl<B: Bits> Lead<B> {
    /// What the best claim among these dominoes is worth.
    #[inline(always)]
    pub fn worth(&self, dominoes: B) -> i32 {
        self.worth_at_least.iter().map(|&claims| i32::from((claims & dominoes).any())).sum()
    }

    /// Cells of which the opponent of `S` must cover one, or lose, if `moving_second` is too low by `shortfall`.
    #[inline(always)]
    pub fn threats<S: Side>(&self, mut shortfall: i32) -> B {
        // Of an odd number of claims, we get one more if the opponent leaves them all alone.
        for claims in self.worth_at_least.into_iter().rev() {
            shortfall -= claims.count() & 1;
            if shortfall <= 0 {
                return S::cells(claims);
            }
        }
        !B::NONE
    }
}

#[inline(always)]
pub fn lead<B: Bits, S: Side>(empty: B) -> Lead<B> {
    let safe_ends = S::seconds(S::private(empty));
    let safe = safe_ends | S::previous(safe_ends);
    let (forward_keys, backward_keys) = (S::Other::seconds(empty), S::Other::seconds_backwards(empty));
    let mut keys = forward_keys | backward_keys;

    let (shuts_before, shuts_after) = S::shutting(empty);
    let (shuts_one, shuts_two) = (shuts_before | shuts_after, shuts_before & shuts_after);

    let mut free = empty & !safe;
    let mut claims = B::NONE;
    claim::<B, S>(shuts_one, &mut free, &mut claims);
    claim::<B, S>(S::dominoes(keys), &mut free, &mut claims);
    claim::<B, S>(keys | S::previous(keys), &mut free, &mut claims);
    claim::<B, S>(empty, &mut free, &mut claims);
    let slides = free & keys & S::beside(safe);
    let slides = slides & !S::Other::next(slides);

    // A key counted forwards cannot come after one counted backwards in the same run.
    let claimed = S::cells(claims) | slides;
    let mut behind = claimed & backward_keys & !forward_keys;
    while behind.any() {
        behind = S::Other::next(behind) & empty;
        keys = keys & !(behind & forward_keys);
    }

    let (one_key, two_keys) = (keys | S::previous(keys), S::dominoes(keys));
    let worth_at_least = [
        claims | slides & keys,
        claims & (one_key | shuts_one),
        claims & (two_keys | one_key & shuts_one),
        claims & two_keys & shuts_one,
        claims & two_keys & shuts_two,
    ];
    let sure = safe_ends.count() - forward_keys.count();
    let mut lead = Lead { moving_first: sure, moving_second: sure, worth_at_least };
    for claims in worth_at_least {
        let count = claims.count();
        lead.moving_first += (count + 1) >> 1;
        lead.moving_second += count >> 1;
    }
    lead
}

/// Claims `wanted` dominoes on `free` cells until none fits.
#[inline(always)]
pub fn claim<B: Bits, S: Side>(wanted: B, free: &mut B, claims: &mut B) {
    loop {
        let open = wanted & S::dominoes(*free);
        if !open.any() {
            return;
        }
        // All at once, those that clash with no earlier one.
        let taken = open & !(S::next(open) | S::Other::next(open | S::beside(open)));
        let cells = S::cells(taken);
        *claims = *claims | taken;
        *free = *free & !(cells | S::Other::beside(cells));
    }
}
