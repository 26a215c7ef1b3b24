//! What the champion knows of Chain Reaction.
//!
//! A cell is *ripe* if one more orb makes it overflow, *near* if two do, and *far* otherwise.

use super::knowledge::{Knowledge, Style};
use super::weights::STAGES;
use crate::model::chains::Orbs;
use crate::model::{Bits, Chains};

impl<const N: usize> Chains<N> {
    /// The counts for the owner of `own`, in the order of `chain_reaction.weights`.
    #[inline(always)]
    fn counts(&self, state: &Orbs<N>, own: Bits<N>, other: Bits<N>) -> [u32; 25] {
        let (ripe, near, far) = (state.twos & state.ones, state.twos & !state.ones, !state.twos);
        let empty = self.all & !(own | other);
        let (backed, attacked) = (self.beside(own & ripe), self.beside(other & ripe));
        let (claimed, pressed) = (self.beside(own & near), self.beside(other & near));
        let inner = !(self.edges | self.corners);
        // What the opponent's chains reach if they pass through one more cell.
        let exposed = self.beside(attacked & own & ripe);
        // And if they pass through one or three, whoever owns those.
        let doomed = self.beside((self.beside(exposed & ripe) | attacked) & ripe);
        [
            1,
            (own & self.corners).len(),
            (own & self.edges & near).len(),
            (own & self.edges & ripe).len(),
            (own & far).len(),
            (own & inner & near).len(),
            (own & inner & ripe).len(),
            (own & ripe & attacked).len(),
            (own & near & attacked).len(),
            (own & far & attacked).len(),
            (own & ripe & pressed).len(),
            (own & near & pressed & !attacked).len(),
            (own & far & pressed & !attacked).len(),
            (own & ripe & backed).len(),
            (own & near & backed).len(),
            (own & exposed).len(),
            (empty & backed & !attacked).len(),
            (empty & claimed & !attacked & !pressed).len(),
            (own & !ripe & !attacked & !pressed).len(),
            (own & near & attacked & backed).len(),
            (own & doomed).len(),
            (own & doomed & ripe).len(),
            u32::from(!(own & ripe & attacked).is_empty()),
            (own & near & self.beside(other & far)).len(),
            (own & self.edges & attacked).len(),
        ]
    }
}

impl<const N: usize> Knowledge for Chains<N> {
    const WEIGHTS: &str = include_str!("chain_reaction.weights");
    const CELLS: usize = 64 * N;
    const STYLE: Style =
        Style { sorting_depth: 3, safe_lead: 120, breadth: 8, reduction: 70, forcing_plies: 6 };

    #[inline(always)]
    fn key(&self, state: &Orbs<N>) -> u64 {
        state.mine.mix_into(state.twos.mix_into(state.ones.mix_into(0)))
    }

    #[inline(always)]
    fn is_legal(&self, state: &Orbs<N>, mv: u16) -> bool {
        !(self.all & !state.theirs & Bits::one(mv.into())).is_empty()
    }

    /// By how full the board is.
    #[inline(always)]
    fn stage(&self, state: &Orbs<N>) -> usize {
        let orbs = state.ones.len() + 2 * state.twos.len() - self.empty_levels;
        ((orbs * self.share_of_an_orb) as usize / ((1 << 24) / STAGES)).min(STAGES - 1)
    }

    #[inline(always)]
    fn features(&self, state: &Orbs<N>) -> [impl AsRef<[u32]>; 2] {
        [self.counts(state, state.mine, state.theirs), self.counts(state, state.theirs, state.mine)]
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
        (3.0 * self.stage(state) as f32 / STAGES as f32 - 0.7).clamp(0.2, 1.0)
    }
}
