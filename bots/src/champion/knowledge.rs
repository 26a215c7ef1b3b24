//! What the search needs to know of a game, beyond its rules.

use super::evaluation::{Evaluator, Sums};
use super::patterns::Patterns;
use crate::model::{Model, natively};

/// A state with its evaluation.
#[derive(Clone, Copy)]
pub struct Node<S> {
    pub state: S,
    pub sums: Sums,
    /// A guess at the score of the player to move.
    pub guess: i32,
}

/// A game in which the players alternate, and that ends with the loser to move.
pub trait Knowledge: Model<State: Copy, Move = u16> {
    const PATTERNS: Patterns;
    const STYLE: Style;
    /// Every move is below this.
    const CELLS: usize;

    /// The evaluation that is built in.
    fn evaluator() -> &'static Evaluator;

    /// A hash of the state.
    fn key(&self, state: &Self::State) -> u64;

    fn is_legal(&self, state: &Self::State, mv: u16) -> bool;

    /// Visits the pattern at each place of the board, as the player to move sees it.
    fn each_pattern(&self, state: &Self::State, visit: impl FnMut(u16));

    /// What else the evaluation counts: for the player to move, and for the opponent.
    fn counts(&self, state: &Self::State) -> [impl AsRef<[u32]>; 2];

    /// The moves that are searched past the horizon.
    fn forcing_moves(&self, state: &Self::State) -> impl Iterator<Item = u16>;

    /// The share of the usual time that a move in this state deserves.
    fn urgency(&self, state: &Self::State) -> f32;

    /// See [`Evaluator::score`].
    #[inline(always)]
    fn surplus(&self) -> f32 {
        0.0
    }

    #[inline(always)]
    fn sums(&self, state: &Self::State, evaluator: &Evaluator) -> Sums {
        let mut sums = Sums::default();
        self.each_pattern(
            state,
            #[inline(always)]
            |pattern| sums = sums.plus(evaluator.channels(pattern)),
        );
        sums
    }

    /// The sums of `next`, to which `mv` leads from `parent`. A game may have a quicker way than to start afresh.
    #[inline(always)]
    fn sums_after(
        &self,
        _parent: &Node<Self::State>,
        _mv: u16,
        next: &Self::State,
        evaluator: &Evaluator,
    ) -> Sums {
        self.sums(next, evaluator)
    }

    #[inline(always)]
    fn node(&self, state: Self::State, sums: Sums, evaluator: &Evaluator) -> Node<Self::State> {
        let [mine, theirs] = self.counts(&state);
        Node { state, sums, guess: evaluator.score(sums, [mine.as_ref(), theirs.as_ref()], self.surplus()) }
    }

    fn root(&self, state: &Self::State, evaluator: &Evaluator) -> Node<Self::State> {
        self.node(*state, self.sums(state, evaluator), evaluator)
    }

    /// The node after a move, or `None` if that move wins the game.
    #[inline(always)]
    fn child(&self, parent: &Node<Self::State>, mv: u16, evaluator: &Evaluator) -> Option<Node<Self::State>> {
        natively(
            #[inline(always)]
            || {
                let next = self.after(&parent.state, mv);
                if self.outcome(&next).is_some() {
                    return None;
                }
                Some(self.node(next, self.sums_after(parent, mv, &next, evaluator), evaluator))
            },
        )
    }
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
