//! What the champion knows of Chain Reaction.
//!
//! A cell is *ripe* if one more orb makes it overflow. A pattern is a cell and its four neighbours, with three
//! bits for each. Two are the level of an occupied cell, and the third is set if the cell is empty or the opponent's.
//! A cell beyond the edge has none set.

use std::sync::LazyLock;

use super::evaluation::{Evaluator, Weights};
use super::knowledge::{Knowledge, Style};
use super::patterns::{Patterns, rearranged};
use crate::model::chains::Orbs;
use crate::model::{Bits, Chains};

/// The cells of the largest board that the weights may be trained on.
const LARGEST_TRAINED: usize = 100;
const CELL_BITS: usize = 3;
const PATTERN_CELLS: usize = 5;
const PATTERNS: Patterns = Patterns { count: 1 << (CELL_BITS * PATTERN_CELLS), least_image, opposite };

static EVALUATOR: LazyLock<Evaluator> = LazyLock::new(|| {
    Evaluator::new(&Weights::from_bytes(include_bytes!("chain_reaction.weights")), &PATTERNS)
});

/// The cell itself comes first, then its neighbours in its column, and then those in its row.
fn least_image(pattern: u16) -> u16 {
    let mut least = pattern;
    for [a, b] in [[1, 2], [2, 1]] {
        for [c, d] in [[3, 4], [4, 3]] {
            let [mirrored, turned] =
                [[0, a, b, c, d], [0, c, d, a, b]].map(|order| rearranged(pattern, CELL_BITS, order));
            least = least.min(mirrored).min(turned);
        }
    }
    least
}

fn opposite(pattern: u16) -> u16 {
    let occupied = (pattern | pattern >> 1) & 0b001_001_001_001_001;
    pattern ^ occupied << 2
}

impl<const N: usize> Chains<N> {
    /// The counts for the owner of `own`.
    #[inline(always)]
    fn counts_of(&self, state: &Orbs<N>, own: Bits<N>, other: Bits<N>) -> [u32; 6] {
        let ripe = state.twos & state.ones;
        let attacked = self.beside(other & ripe);
        // What the opponent's chains reach if they pass through one more cell.
        let exposed = self.beside(attacked & own & ripe);
        // And if they pass through one or three, whoever owns those.
        let doomed = self.beside((self.beside(exposed & ripe) | attacked) & ripe);
        [
            own.len(),
            (own & ripe).len(),
            (own & exposed).len(),
            (own & doomed).len(),
            (own & doomed & ripe).len(),
            u32::from(!(own & ripe & attacked).is_empty()),
        ]
    }
}

impl<const N: usize> Knowledge for Chains<N> {
    const PATTERNS: Patterns = PATTERNS;
    const CELLS: usize = 64 * N;
    const STYLE: Style =
        Style { sorting_depth: 3, safe_lead: 150, breadth: 12, reduction: 75, forcing_plies: 7 };

    fn evaluator() -> &'static Evaluator {
        &EVALUATOR
    }

    #[inline(always)]
    fn key(&self, state: &Orbs<N>) -> u64 {
        state.mine.mix_into(state.twos.mix_into(state.ones.mix_into(0)))
    }

    #[inline(always)]
    fn is_legal(&self, state: &Orbs<N>, mv: u16) -> bool {
        !(self.all & !state.theirs & Bits::one(mv.into())).is_empty()
    }

    #[inline(always)]
    fn each_pattern(&self, state: &Orbs<N>, visit: impl FnMut(u16)) {
        let occupied = state.mine | state.theirs;
        let own_bits = [state.ones & occupied, state.twos & occupied, self.all & !state.mine];
        let mut planes = [Bits::NONE; 16];
        for bit in 0..CELL_BITS {
            planes[bit] = own_bits[bit];
            let neighbours = self.steps(own_bits[bit]);
            for cell in 1..PATTERN_CELLS {
                planes[CELL_BITS * cell + bit] = neighbours[cell - 1];
            }
        }
        Bits::each_number(&planes, self.cells(), visit);
    }

    #[inline(always)]
    fn counts(&self, state: &Orbs<N>) -> [impl AsRef<[u32]>; 2] {
        [self.counts_of(state, state.mine, state.theirs), self.counts_of(state, state.theirs, state.mine)]
    }

    #[inline(always)]
    fn surplus(&self) -> f32 {
        if Self::CELLS <= LARGEST_TRAINED { 0.0 } else { 1.0 - LARGEST_TRAINED as f32 / self.cells() as f32 }
    }

    /// One move for each group of ripe cells that captures. Any cell of a group sets off all of it, and
    /// the results differ only in where the new orb ends up.
    #[inline(always)]
    fn forcing_moves(&self, state: &Orbs<N>) -> impl Iterator<Item = u16> {
        let ripe = state.ones & state.twos;
        let mut triggers = state.mine & ripe & self.beside(state.theirs);
        std::iter::from_fn(move || {
            let trigger = triggers.pop()?;
            let mut group = Bits::one(trigger);
            while !triggers.is_empty() {
                let more = self.beside(group) & ripe & !group;
                if more.is_empty() {
                    break;
                }
                (group, triggers) = (group | more, triggers & !more);
            }
            Some(trigger as u16)
        })
    }

    /// Games are decided once the board is crowded.
    fn urgency(&self, state: &Orbs<N>) -> f32 {
        (3.0 * self.fullness(state) - 0.7).clamp(0.2, 1.0)
    }
}
