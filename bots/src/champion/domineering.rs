//! What the champion knows of Domineering.
//!
//! A cell is *private* if the opponent can never cover it, and a move is *safe* if both its cells are.
//! A pattern is a square of four by four cells, with a bit for each empty one. It may reach over the edge.

use std::sync::LazyLock;

use super::evaluation::{Evaluator, Sums, Weights};
use super::knowledge::{Knowledge, Node, Style};
use super::patterns::{Patterns, rearranged};
use crate::model::dominoes::{Gaps, View};
use crate::model::{Bits, Dominoes};

const PATTERNS: Patterns = Patterns { count: 1 << 16, least_image, opposite };
/// The order of a pattern's rows, which is the quickest for [`square`]. It is its own inverse.
const ROWS: [usize; 4] = [0, 2, 1, 3];
/// The cells of a domino among its surroundings.
const DOMINO: u64 = 0b11 << (3 * 8 + 3);

static EVALUATOR: LazyLock<Evaluator> =
    LazyLock::new(|| Evaluator::new(&Weights::from_bytes(include_bytes!("domineering.weights")), &PATTERNS));

/// The pattern that begins at this row and column of a domino's surroundings.
#[inline(always)]
fn square(surroundings: u64, row: u32, col: u32) -> u16 {
    let rows = surroundings >> (8 * row + col) & 0x0f0f_0f0f;
    (rows | rows >> 12) as u16
}

fn least_image(pattern: u16) -> u16 {
    let upside_down = rearranged(pattern, 4, [3, 2, 1, 0]);
    pattern.min(pattern.reverse_bits()).min(upside_down).min(upside_down.reverse_bits())
}

/// Rows become columns.
fn opposite(pattern: u16) -> u16 {
    rearranged::<16>(pattern, 1, std::array::from_fn(|at| 4 * ROWS[at % 4] + ROWS[at / 4]))
}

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

/// The counts for the owner of `view`: the dominoes that fit, the safe ones, and those that fit beside them.
#[inline(always)]
fn counts_of<const N: usize>(view: &View<N>, empty: Bits<N>) -> [u32; 3] {
    let private = empty & !(empty.forward(view.width) | empty.back(view.width));
    let safe = disjoint(view.within(private));
    [disjoint(view.within(empty)).len(), safe.len(), disjoint(view.within(empty & !covered(safe))).len()]
}

impl<const N: usize> Knowledge for Dominoes<N> {
    const PATTERNS: Patterns = PATTERNS;
    const CELLS: usize = 64 * N;
    const STYLE: Style =
        Style { sorting_depth: 4, safe_lead: 300, breadth: 8, reduction: 70, forcing_plies: 0 };

    fn evaluator() -> &'static Evaluator {
        &EVALUATOR
    }

    #[inline(always)]
    fn key(&self, state: &Gaps<N>) -> u64 {
        state.mine.mix_into((state.player.index() as u64).wrapping_mul(0xd6e8_feb8_6659_fd93))
    }

    #[inline(always)]
    fn is_legal(&self, state: &Gaps<N>, mv: u16) -> bool {
        !(self.legal(state) & Bits::one(mv.into())).is_empty()
    }

    fn each_pattern(&self, state: &Gaps<N>, mut visit: impl FnMut(u16)) {
        let view = self.view(state.player);
        for at in 0..view.height * view.width {
            // A cell has the square that ends in it. Those on the last row and column also have the ones beyond.
            let rows = if at / view.width + 1 == view.height { 4 } else { 1 };
            let cols = if at % view.width + 1 == view.width { 4 } else { 1 };
            let surroundings = view.surroundings(&state.mine, at as u16);
            (0..rows).for_each(|row| (0..cols).for_each(|col| visit(square(surroundings, row, col))));
        }
    }

    /// Only the twenty squares that the domino overlaps change.
    #[inline(always)]
    fn sums_after(&self, parent: &Node<Gaps<N>>, mv: u16, _: &Gaps<N>, evaluator: &Evaluator) -> Sums {
        let surroundings = self.view(parent.state.player).surroundings(&parent.state.mine, mv);
        let mut sums = parent.sums;
        for row in 0..4 {
            for col in 0..5 {
                let before = square(surroundings, row, col);
                let after = before ^ square(DOMINO, row, col);
                sums = sums.plus(evaluator.channels(after).minus(evaluator.channels(before)));
            }
        }
        sums.opposite()
    }

    #[inline(always)]
    fn counts(&self, state: &Gaps<N>) -> [impl AsRef<[u32]>; 2] {
        [
            counts_of(self.view(state.player), state.mine),
            counts_of(self.view(state.player.opponent()), state.theirs),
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
