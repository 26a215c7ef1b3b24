//! A game as a search sees it: any game through its rules, and the two main ones on bitboards.

mod bits;
pub mod chains;
mod consulted;
pub mod dominoes;
mod native;
mod plain;

pub(crate) use bits::Bits;
pub use chains::Chains;
pub use consulted::Consulted;
pub use dominoes::Dominoes;
pub(crate) use native::natively;
pub use plain::Plain;
use referee_protocol::{Random, Turn};
use referee_rules::{Move, Outcome, Player, Position};

/// The rules of one game on one size of board. The methods mean what those of `Game` do.
pub trait Model: 'static {
    type State: Clone + PartialEq;
    type Move: Copy + Default;
    /// Whether [`Model::is_out_of_time`] is ever true.
    const CAN_RUN_OUT_OF_TIME: bool = false;

    /// The state of an unfinished position.
    fn state(&self, position: &Position) -> Self::State;

    /// A move of `state` as the protocol writes it.
    fn notation(&self, state: &Self::State, mv: Self::Move) -> Move;

    fn player(&self, state: &Self::State) -> Player;

    /// The legal moves of an unfinished state, in any order.
    fn moves(&self, state: &Self::State) -> impl Iterator<Item = Self::Move>;

    fn play(&self, state: &mut Self::State, mv: Self::Move);

    fn outcome(&self, state: &Self::State) -> Option<Outcome>;

    fn material(&self, state: &Self::State, player: Player) -> u32;

    /// How the game ends if both sides play uniformly random moves from `state`, which may be finished.
    fn playout(&self, state: &Self::State, random: &mut Random) -> Outcome;

    /// Whether a search of a fixed size must stop early. Only rules that are slow to ask ever say so.
    #[inline(always)]
    fn is_out_of_time(&self) -> bool {
        false
    }

    #[inline(always)]
    fn after(&self, state: &Self::State, mv: Self::Move) -> Self::State {
        let mut next = state.clone();
        self.play(&mut next, mv);
        next
    }

    /// The legal moves in random order, so that a bot has no favourite among equals.
    fn shuffled_moves(&self, state: &Self::State, random: &mut Random) -> Vec<Self::Move> {
        let mut moves: Vec<_> = self.moves(state).collect();
        (1..moves.len()).for_each(|at| moves.swap(at, random.below(at + 1)));
        moves
    }

    fn state_of_turn(&self, turn: &Turn) -> Self::State {
        self.state(&Position::new(turn.board.clone(), turn.player))
    }
}

/// What an outcome is worth to `player`: 1, ½ or 0.
#[inline]
pub(crate) fn reward(outcome: Outcome, player: Player) -> f32 {
    match outcome {
        Outcome::Won(winner) => f32::from(winner == player),
        Outcome::Tie => 0.5,
    }
}

/// An average reward to three places, for a log.
pub(crate) fn rounded(reward: f64) -> f64 {
    (reward * 1000.0).round() / 1000.0
}

/// A random cell of a set that is not empty.
#[inline(always)]
fn random_cell<const N: usize>(cells: Bits<N>, random: &mut Random) -> u16 {
    cells.select((((random.next_u64() >> 32) * u64::from(cells.len())) >> 32) as u32) as u16
}

/// Evaluates `$body` with `$model` bound to the narrowest bitboard that holds a board of `$size`, or
/// else evaluates `$other`, if `$game` has no bitboard.
#[macro_export]
macro_rules! with_bitboard {
    ($game:expr, $size:expr, |$model:ident| $body:expr, else $other:expr) => {
        match $game.name() {
            "chain-reaction" => $crate::with_bitboard!(@fit Chains, $size, $model, $body),
            "domineering" => $crate::with_bitboard!(@fit Dominoes, $size, $model, $body),
            _ => $other,
        }
    };
    (@fit $board:ident, $size:expr, $model:ident, $body:expr) => {
        match $size.rows * $size.cols {
            ..=64 => { let $model = $crate::model::$board::<1>::new($size); $body }
            65..=192 => { let $model = $crate::model::$board::<3>::new($size); $body }
            _ => { let $model = $crate::model::$board::<16>::new($size); $body }
        }
    };
}
