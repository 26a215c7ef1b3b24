//! Chain Reaction on bitboards: a whole wave is a few dozen logical operations.
//!
//! A cell's *level* is its orbs plus the neighbours that it lacks, so every cell overflows at level 4.
//! An overflow then takes 4, and an orb thrown off the board comes back to the cell that threw it.

use referee_protocol::Random;
use referee_rules::games::chain_reaction::capacity;
use referee_rules::{Move, Outcome, Player, Position, Size, cell_move};

use super::{Bits, Model, natively, random_cell};

pub struct Chains<const N: usize> {
    size: Size,
    pub(crate) all: Bits<N>,
    corners: Bits<N>,
    /// The rim without its corners.
    edges: Bits<N>,
    top: Bits<N>,
    bottom: Bits<N>,
    left: Bits<N>,
    right: Bits<N>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbs<const N: usize> {
    /// The two binary digits of each cell's level.
    pub(crate) ones: Bits<N>,
    pub(crate) twos: Bits<N>,
    /// The cells of the player to move.
    pub(crate) mine: Bits<N>,
    pub(crate) theirs: Bits<N>,
    pub(crate) player: Player,
    lost: bool,
}

impl<const N: usize> Chains<N> {
    pub fn new(size: Size) -> Self {
        let Size { rows, cols } = size;
        let cells = rows * cols;
        let holding = |orbs| Bits::such_that(cells, |at| capacity(size, (at / cols, at % cols)) == orbs);
        Self {
            size,
            all: Bits::such_that(cells, |_| true),
            corners: holding(2),
            edges: holding(3),
            top: Bits::such_that(cells, |at| at < cols),
            bottom: Bits::such_that(cells, |at| at / cols == rows - 1),
            left: Bits::such_that(cells, |at| at % cols == 0),
            right: Bits::such_that(cells, |at| at % cols == cols - 1),
        }
    }

    /// The neighbours of `cells` to the south, north, east and west.
    #[inline(always)]
    pub(crate) fn steps(&self, cells: Bits<N>) -> [Bits<N>; 4] {
        let cols = self.size.cols as u32;
        [
            (cells & !self.bottom).forward(cols),
            cells.back(cols),
            (cells & !self.right).forward(1),
            (cells & !self.left).back(1),
        ]
    }

    /// The cells next to any of `cells`.
    #[inline(always)]
    pub(crate) fn beside(&self, cells: Bits<N>) -> Bits<N> {
        let [south, north, east, west] = self.steps(cells);
        south | north | east | west
    }

    /// The orbs in `cells`.
    #[inline(always)]
    pub(crate) fn orbs(&self, state: &Orbs<N>, cells: Bits<N>) -> u32 {
        let levels = (state.ones & cells).len() + 2 * (state.twos & cells).len();
        levels - (self.edges & cells).len() - 2 * (self.corners & cells).len()
    }

    #[inline(always)]
    pub(crate) fn cells(&self) -> usize {
        self.size.rows * self.size.cols
    }

    /// The orbs on the board, as a share of all that it can hold at rest.
    pub(crate) fn fullness(&self, state: &Orbs<N>) -> f32 {
        let Size { rows, cols } = self.size;
        self.orbs(state, self.all) as f32 / (3 * rows * cols - 2 * (rows + cols)) as f32
    }

    /// Lets `full` overflow until the board is at rest or the opponent has no orb.
    #[inline(always)]
    fn run_chain(&self, state: &mut Orbs<N>, mut full: Bits<N>) {
        while !full.is_empty() {
            let [south, north, east, west] = self.steps(full);
            state.theirs = state.theirs & !(south | north | east | west);
            if state.theirs.is_empty() {
                state.lost = true;
                return;
            }
            let (a, b) = (south | full & self.top, north | full & self.bottom);
            let (c, d) = (east | full & self.left, west | full & self.right);
            let (partial, first_carry) = add(a, b, c);
            let second_carry;
            (state.ones, second_carry) = add(partial, d, state.ones);
            (state.twos, full) = add(first_carry, second_carry, state.twos);
        }
        let occupied = (state.ones ^ self.edges) | (state.twos ^ self.corners);
        state.mine = occupied & !state.theirs;
    }
}

/// The sum and the carry of three binary digits.
#[inline(always)]
fn add<const N: usize>(a: Bits<N>, b: Bits<N>, c: Bits<N>) -> (Bits<N>, Bits<N>) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

impl<const N: usize> Model for Chains<N> {
    type State = Orbs<N>;
    type Move = u16;

    fn state(&self, position: &Position) -> Orbs<N> {
        let (cells, cols, player) = (position.board.cells(), self.size.cols, position.player);
        let level = |at: usize| cells[at].abs() + 4 - capacity(self.size, (at / cols, at % cols));
        Orbs {
            ones: Bits::such_that(cells.len(), |at| level(at) & 1 != 0),
            twos: Bits::such_that(cells.len(), |at| level(at) & 2 != 0),
            mine: Bits::such_that(cells.len(), |at| cells[at].signum() == player.sign()),
            theirs: Bits::such_that(cells.len(), |at| cells[at].signum() == -player.sign()),
            player,
            lost: false,
        }
    }

    fn notation(&self, _: &Orbs<N>, mv: u16) -> Move {
        cell_move(usize::from(mv) / self.size.cols, usize::from(mv) % self.size.cols)
    }

    #[inline(always)]
    fn player(&self, state: &Orbs<N>) -> Player {
        state.player
    }

    #[inline(always)]
    fn moves(&self, state: &Orbs<N>) -> impl Iterator<Item = u16> {
        (self.all & !state.theirs).cells()
    }

    #[inline(always)]
    fn play(&self, state: &mut Orbs<N>, mv: u16) {
        let cell = Bits::one(mv.into());
        let carry = state.ones & cell;
        let full = state.twos & carry;
        (state.ones, state.twos, state.mine) = (state.ones ^ cell, state.twos ^ carry, state.mine | cell);
        if !full.is_empty() {
            self.run_chain(state, full);
        }
        (state.mine, state.theirs, state.player) = (state.theirs, state.mine, state.player.opponent());
    }

    #[inline(always)]
    fn outcome(&self, state: &Orbs<N>) -> Option<Outcome> {
        state.lost.then_some(Outcome::Won(state.player.opponent()))
    }

    #[inline(always)]
    fn material(&self, state: &Orbs<N>, player: Player) -> u32 {
        let cells = if player == state.player { state.mine } else { state.theirs };
        natively(
            #[inline(always)]
            || self.orbs(state, cells),
        )
    }

    fn playout(&self, state: &Orbs<N>, random: &mut Random) -> Outcome {
        natively(
            #[inline(always)]
            || {
                let mut state = *state;
                while !state.lost {
                    let mv = random_cell(self.all & !state.theirs, random);
                    self.play(&mut state, mv);
                }
                Outcome::Won(state.player.opponent())
            },
        )
    }
}
