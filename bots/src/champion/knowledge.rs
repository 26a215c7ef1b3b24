//! What the search needs to know of a game, beyond its rules.

use super::weights::{STAGES, Weights};
use crate::model::{Model, natively};

/// No evaluation is further from zero, so that none is taken for a proof.
pub const LARGEST_GUESS: i32 = 20_000;

/// A game in which the players alternate, and that ends with the loser to move.
pub trait Knowledge: Model<State: Copy, Move = u16> {
    /// The tuned weights of the features, as [`Weights::parse`] reads them.
    const WEIGHTS: &str;
    const STYLE: Style;
    /// Every move is below this.
    const CELLS: usize;

    /// A hash of the state.
    fn key(&self, state: &Self::State) -> u64;

    fn is_legal(&self, state: &Self::State, mv: u16) -> bool;

    /// How far the game has come, from 0 to `STAGES - 1`.
    fn stage(&self, state: &Self::State) -> usize;

    /// What the evaluation counts: for the player to move, and for the opponent.
    fn features(&self, state: &Self::State) -> [impl AsRef<[u32]>; 2];

    /// The moves that are searched past the horizon.
    fn forcing_moves(&self, state: &Self::State) -> impl Iterator<Item = u16>;

    /// The share of the usual time that a move in this state deserves.
    fn urgency(&self, state: &Self::State) -> f32;

    /// A guess at the score of the player to move.
    #[inline(always)]
    fn evaluate(&self, state: &Self::State, weights: &Weights) -> i32 {
        natively(
            #[inline(always)]
            || {
                let [for_mine, for_theirs] = &weights.0[self.stage(state) % STAGES];
                let [mine, theirs] = self.features(state);
                (dot(mine.as_ref(), for_mine) + dot(theirs.as_ref(), for_theirs))
                    .clamp(-LARGEST_GUESS, LARGEST_GUESS)
            },
        )
    }
}

#[inline(always)]
fn dot(counts: &[u32], weights: &[i16]) -> i32 {
    let mut sum = 0;
    for at in 0..counts.len() {
        sum += counts[at] as i32 * i32::from(weights[at]);
    }
    sum
}

/// How selective the search of a game is.
pub struct Style {
    /// From this depth on, moves are ordered by evaluating each; nearer the horizon, by their history.
    pub sorting_depth: i32,
    /// Near the horizon, a lead of this much for each ply left is trusted without a search.
    pub safe_lead: i32,
    /// Near the horizon, only this many moves are tried for each ply left.
    pub breadth: usize,
    /// Late moves are searched less deeply, by this many hundredths of `ln(depth) * ln(rank)`.
    pub reduction: i32,
    /// How many plies of forcing moves are followed past the horizon.
    pub forcing_plies: i32,
}
