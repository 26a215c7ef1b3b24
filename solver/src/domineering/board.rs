//! A position as the search sees it.

use referee_protocol::Random;
use referee_rules::{Move, Position, Size, cell_move};

use super::bits::Bits;
use super::side::Side;

const PLACES: usize = 256;

/// A random number for each place. A board's hash is that of its empty cells, whatever its size.
static CELL_HASHES: [u128; PLACES] = {
    let (mut hashes, mut random, mut at) = ([0; PLACES], Random::new(1), 0);
    while at < PLACES {
        hashes[at] = (random.next_u64() as u128) << 64 | random.next_u64() as u128;
        at += 1;
    }
    hashes
};

/// For each place, the hashes of the cells onto which the board's four symmetries map it.
pub struct Mirrors([[u128; 4]; PLACES]);

impl Mirrors {
    pub fn new<B: Bits>(size: Size) -> Box<Self> {
        let mut mirrors = Box::new(Self([[0; 4]; PLACES]));
        for (row, col) in (0..size.rows).flat_map(|row| (0..size.cols).map(move |col| (row, col))) {
            let (far_row, far_col) = (size.rows - 1 - row, size.cols - 1 - col);
            let images = [(row, col), (row, far_col), (far_row, col), (far_row, far_col)];
            mirrors.0[place::<B>(row, col)] = images.map(|(row, col)| CELL_HASHES[place::<B>(row, col)]);
        }
        mirrors
    }
}

fn place<B: Bits>(row: usize, col: usize) -> usize {
    row * B::STRIDE as usize + col
}

pub fn move_at<B: Bits>(at: u32) -> Move {
    cell_move((at / B::STRIDE) as usize, (at % B::STRIDE) as usize)
}

pub fn empty_cells<B: Bits>(position: &Position) -> B {
    let cols = position.board.cols();
    let empty = position.board.cells().iter().enumerate().filter(|&(_, &cell)| cell == 0);
    empty.fold(B::NONE, |all, (at, _)| all | B::bit(place::<B>(at / cols, at % cols) as u32))
}

/// The regions that both sides can play in. A region of one line is of use to one side at most, so it is
/// taken off the board and only counted, which lets many more positions meet in the table.
#[derive(Clone, Copy)]
pub struct Board<B> {
    pub empty: B,
    /// The same with rows and columns exchanged. It has no guards.
    turned: B,
    /// The mover's moves in the regions taken off, less the opponent's.
    pub spare: i32,
    hashes: [u128; 4],
}

impl<B: Bits> Board<B> {
    /// The board on which `S` is to move.
    pub fn new<S: Side>(empty: B, mirrors: &Mirrors) -> Self {
        let mut board = Self { empty, turned: B::NONE, spare: 0, hashes: [0; 4] };
        board.toggle(empty, mirrors);
        board.tidy::<S>(mirrors);
        board
    }

    /// The board after `S` has played the domino `at`.
    #[inline(always)]
    pub fn after<S: Side>(&self, at: u32, mirrors: &Mirrors) -> Self {
        let mut board = Self { empty: self.empty & !S::cells(B::bit(at)), spare: -self.spare, ..*self };
        board.toggle_cell(at, mirrors);
        board.toggle_cell(at + S::step::<B>(), mirrors);
        board.tidy::<S::Other>(mirrors);
        board
    }

    /// The empty cells, turned so that the dominoes of `S` lie across the rows.
    #[inline(always)]
    pub fn view<S: Side>(&self) -> B {
        if S::INDEX == 0 { self.empty } else { self.turned }
    }

    /// The same for all mirror images. It leaves out `spare`.
    #[inline(always)]
    pub fn hash<S: Side>(&self) -> u128 {
        let [a, b, c, d] = self.hashes;
        // The least of four leans towards zero in its high bits, so the halves change places.
        let least = a.min(b).min(c.min(d)).rotate_left(64);
        // The last place is a guard on every board, so its number is free for other use.
        least ^ CELL_HASHES[PLACES - 1].wrapping_mul((2 * B::STRIDE as usize + S::INDEX) as u128)
    }

    #[inline(always)]
    fn tidy<S: Side>(&mut self, mirrors: &Mirrors) {
        let mut shared = self.empty & S::beside(self.empty) & S::Other::beside(self.empty);
        loop {
            let grown = self.empty & (shared | S::beside(shared) | S::Other::beside(shared));
            if grown == self.empty {
                return;
            }
            if grown == shared {
                break;
            }
            shared = grown;
        }
        let lines = self.empty & !shared;
        self.spare += S::seconds(lines).count() - S::Other::seconds(lines).count();
        self.empty = shared;
        self.toggle(lines, mirrors);
    }

    #[inline(always)]
    fn toggle(&mut self, cells: B, mirrors: &Mirrors) {
        for at in cells.places() {
            self.toggle_cell(at, mirrors);
        }
    }

    #[inline(always)]
    fn toggle_cell(&mut self, at: u32, mirrors: &Mirrors) {
        self.turned = self.turned ^ B::bit(at % B::STRIDE * B::STRIDE + at / B::STRIDE);
        for (hash, image) in self.hashes.iter_mut().zip(&mirrors.0[at as usize % PLACES]) {
            *hash ^= image;
        }
    }
}
