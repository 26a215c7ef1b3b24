//! Domineering on bitboards.
//!
//! Each player has a copy of the board, turned so that their dominoes lie along its rows. One piece of
//! code then serves both, and a row's runs of cells can be measured by the carries of an addition.

use referee_protocol::Random;
use referee_rules::{Move, Outcome, Player, Position, Size, cell_move};

use super::{Bits, Model, natively, random_cell};

pub struct Dominoes<const N: usize> {
    size: Size,
    /// By player.
    views: [View<N>; 2],
}

/// The board as one player sees it. A move is the index of its domino's first cell.
pub(crate) struct View<const N: usize> {
    pub width: u32,
    pub height: u32,
    /// The cells that are not the last of their row.
    heads: Bits<N>,
    /// For each move, the cells that it leaves alone in this view and in the opponent's.
    spared: Vec<[Bits<N>; 2]>,
    /// For each cell, which of its [surroundings](Self::surroundings) are on the board.
    on_board: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaps<const N: usize> {
    /// The empty cells in the view of the player to move.
    pub(crate) mine: Bits<N>,
    /// The same cells in the opponent's view.
    pub(crate) theirs: Bits<N>,
    pub(crate) player: Player,
}

impl<const N: usize> View<N> {
    fn new(height: usize, width: usize) -> Self {
        let turned = |at: usize| Bits::one(at % width * height + at / width);
        let spared = |at| [!(Bits::one(at) | Bits::one(at + 1)), !(turned(at) | turned(at + 1))];
        let on_board = |at: usize| {
            let (row, col) = (at / width, at % width);
            let is_on_board = |bit: &usize| {
                (3..height + 3).contains(&(row + bit / 8)) && (3..width + 3).contains(&(col + bit % 8))
            };
            (0..7 * 8).filter(is_on_board).map(|bit| 1 << bit).sum()
        };
        Self {
            width: width as u32,
            height: height as u32,
            on_board: (0..height * width).map(on_board).collect(),
            heads: Bits::such_that(height * width, |at| at % width + 1 < width),
            spared: (0..height * width - 1).map(spared).collect(),
        }
    }

    /// Those of `cells` that are at most three rows and columns away from the domino `at`: seven rows, a byte each.
    #[inline(always)]
    pub fn surroundings(&self, cells: &Bits<N>, at: u16) -> u64 {
        let mut rows = 0;
        for row in 0..7 {
            rows |=
                u64::from(cells.eight_from(at as isize + (row - 3) * self.width as isize - 3)) << (8 * row);
        }
        rows & self.on_board[usize::from(at)]
    }

    /// The moves that begin in `first` and end in `second`.
    #[inline(always)]
    pub fn joining(&self, first: Bits<N>, second: Bits<N>) -> Bits<N> {
        first & second.back(1) & self.heads
    }

    /// The moves that lie within `cells`.
    #[inline(always)]
    pub fn within(&self, cells: Bits<N>) -> Bits<N> {
        self.joining(cells, cells)
    }
}

impl<const N: usize> Dominoes<N> {
    pub fn new(size: Size) -> Self {
        Self { size, views: [View::new(size.cols, size.rows), View::new(size.rows, size.cols)] }
    }

    #[inline(always)]
    pub(crate) fn view(&self, player: Player) -> &View<N> {
        &self.views[player.index()]
    }

    #[inline(always)]
    pub(crate) fn legal(&self, state: &Gaps<N>) -> Bits<N> {
        self.view(state.player).within(state.mine)
    }

    /// The row and column of the cell `at` of a player's view.
    fn cell(&self, player: Player, at: usize) -> (usize, usize) {
        match player {
            Player::First => (at % self.size.rows, at / self.size.rows),
            Player::Second => (at / self.size.cols, at % self.size.cols),
        }
    }
}

impl<const N: usize> Model for Dominoes<N> {
    type State = Gaps<N>;
    type Move = u16;

    fn state(&self, position: &Position) -> Gaps<N> {
        let (board, player) = (&position.board, position.player);
        let empty = |player| Bits::such_that(board.cells().len(), |at| board[self.cell(player, at)] == 0);
        Gaps { mine: empty(player), theirs: empty(player.opponent()), player }
    }

    fn notation(&self, state: &Gaps<N>, mv: u16) -> Move {
        let (row, col) = self.cell(state.player, mv.into());
        cell_move(row, col)
    }

    #[inline(always)]
    fn player(&self, state: &Gaps<N>) -> Player {
        state.player
    }

    #[inline(always)]
    fn moves(&self, state: &Gaps<N>) -> impl Iterator<Item = u16> {
        self.legal(state).cells()
    }

    #[inline(always)]
    fn play(&self, state: &mut Gaps<N>, mv: u16) {
        let [mine, theirs] = self.view(state.player).spared[usize::from(mv)];
        *state =
            Gaps { mine: state.theirs & theirs, theirs: state.mine & mine, player: state.player.opponent() };
    }

    #[inline(always)]
    fn outcome(&self, state: &Gaps<N>) -> Option<Outcome> {
        self.legal(state).is_empty().then_some(Outcome::Won(state.player.opponent()))
    }

    #[inline(always)]
    fn material(&self, state: &Gaps<N>, player: Player) -> u32 {
        let empty = if player == state.player { state.mine } else { state.theirs };
        natively(
            #[inline(always)]
            || self.view(player).within(empty).len(),
        )
    }

    fn playout(&self, state: &Gaps<N>, random: &mut Random) -> Outcome {
        natively(
            #[inline(always)]
            || {
                let mut state = *state;
                loop {
                    let legal = self.legal(&state);
                    if legal.is_empty() {
                        return Outcome::Won(state.player.opponent());
                    }
                    self.play(&mut state, random_cell(legal, random));
                }
            },
        )
    }
}
