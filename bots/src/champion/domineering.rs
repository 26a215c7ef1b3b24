//! What the champion knows of Domineering.
//!
//! A cell is *private* if the opponent can never cover it, and a move is *safe* if both its cells are.

use super::knowledge::{Knowledge, Style};
use super::weights::STAGES;
use crate::model::dominoes::{Gaps, View};
use crate::model::{Bits, Dominoes};

/// As many of `moves` as can all be played: every other one of each run, from its first.
#[inline(always)]
fn disjoint<const N: usize>(moves: Bits<N>) -> Bits<N> {
    let firsts = moves & !moves.forward(1);
    let odd_runs = moves.plus(firsts & Bits::EVEN);
    moves & (odd_runs ^ Bits::EVEN)
}

#[inline(always)]
fn covered<const N: usize>(moves: Bits<N>) -> Bits<N> {
    moves | moves.forward(1)
}

/// The counts for the owner of `view`, in the order of `domineering.weights`.
#[inline(always)]
fn counts<const N: usize>(view: &View<N>, empty: Bits<N>) -> [u32; 14] {
    let width = view.width;
    let (open_above, open_below) = (empty & empty.forward(width), empty & empty.back(width));
    let private = empty & !(open_above | open_below);
    let moves = view.within(empty);
    let safe = disjoint(view.within(private));
    let unsafe_cells = empty & !covered(safe);
    let contested = view.within(unsafe_cells);
    let half_safe = contested & (private | private.back(1));
    // Cells with one open side, which a domino on that side makes private.
    let (tops, bottoms) = (open_below & !open_above, open_above & !open_below);
    let shielding = (tops.forward(width), bottoms.back(width));
    let makes_safe = view.within(shielding.0) | view.within(shielding.1);
    let completes = (tops & covered(half_safe)).forward(width) | (bottoms & covered(half_safe)).back(width);
    [
        1,
        moves.len(),
        disjoint(moves).len(),
        safe.len(),
        disjoint(half_safe).len(),
        disjoint(contested).len(),
        (private & covered(contested)).len(),
        covered(moves).len(),
        disjoint(makes_safe).len(),
        (completes & covered(moves)).len(),
        disjoint(view.within(tops | bottoms)).len(),
        view.within(open_below).len(),
        disjoint(view.within(open_above & open_below)).len(),
        (contested & !contested.forward(1) & !contested.back(1)).len(),
    ]
}

impl<const N: usize> Knowledge for Dominoes<N> {
    const WEIGHTS: &str = include_str!("domineering.weights");
    const CELLS: usize = 64 * N;
    const STYLE: Style =
        Style { sorting_depth: 4, safe_lead: 300, breadth: 8, reduction: 70, forcing_plies: 0 };

    #[inline(always)]
    fn key(&self, state: &Gaps<N>) -> u64 {
        state.mine.mix_into((state.player.index() as u64).wrapping_mul(0xd6e8_feb8_6659_fd93))
    }

    #[inline(always)]
    fn is_legal(&self, state: &Gaps<N>, mv: u16) -> bool {
        !(self.legal(state) & Bits::one(mv.into())).is_empty()
    }

    /// By the moves that are left, since a lead counts for more the fewer they are.
    #[inline(always)]
    fn stage(&self, state: &Gaps<N>) -> usize {
        let moves = self.legal(state).len() + self.view(state.player.opponent()).within(state.theirs).len();
        (STAGES - 1).saturating_sub(moves as usize / 7)
    }

    #[inline(always)]
    fn features(&self, state: &Gaps<N>) -> [impl AsRef<[u32]>; 2] {
        [
            counts(self.view(state.player), state.mine),
            counts(self.view(state.player.opponent()), state.theirs),
        ]
    }

    /// None: every move gains about as much as the last, which the weight of the turn allows for.
    #[inline(always)]
    fn forcing_moves(&self, _: &Gaps<N>) -> impl Iterator<Item = u16> {
        std::iter::empty()
    }

    /// The last moves are solved in no time, so there is nothing to save for.
    fn urgency(&self, _: &Gaps<N>) -> f32 {
        1.3
    }
}
