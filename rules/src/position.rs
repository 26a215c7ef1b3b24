use std::sync::Arc;

use crate::{Board, Move, Outcome, Player, Size};

/// A board and the player to move.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub board: Board,
    pub player: Player,
    /// Set by a move that wins in a way that the board alone does not show. Ask `Game::outcome`.
    pub(crate) winner: Option<Player>,
    /// Only in a game whose rules are a user's program.
    pub described: Option<Arc<Described>>,
}

/// What a game's program has said of a position.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Described {
    /// The position as JSON, which may hold more than the board.
    pub text: Box<str>,
    /// A hash that is the same for equal positions, however they are written.
    pub key: u128,
    pub legal: Vec<Move>,
    /// In a game without a board, `legal` only numbers the moves, and these are they as JSON.
    pub legal_json: Vec<Box<str>>,
    pub outcome: Option<Outcome>,
}

impl Position {
    /// A position taken on trust. One from a user goes through `Game::position`.
    #[inline]
    pub fn new(board: Board, player: Player) -> Self {
        Self { board, player, winner: None, described: None }
    }

    pub fn size(&self) -> Size {
        Size::of(&self.board)
    }

    /// Appends the lowest `BITS` bits of every cell, the player to move and any winner.
    #[inline]
    pub(crate) fn pack<const BITS: u32>(&self, key: &mut Vec<u32>) {
        let (mut held, mut count) = (0u64, 0);
        let mut push = |bits: u64, length: u32| {
            held |= bits << count;
            count += length;
            if count >= 32 {
                key.push(held as u32);
                (held, count) = (held >> 32, count - 32);
            }
        };
        let (fours, rest) = self.board.cells().as_chunks::<4>();
        let mask = (1 << BITS) - 1;
        for four in fours {
            let bytes = u32::from_le_bytes(four.map(|cell| cell as u8)) & (mask * 0x0101_0101);
            let halves = (bytes & 0x00ff_00ff) | (bytes & 0xff00_ff00) >> (8 - BITS);
            push(((halves & 0xffff) | halves >> 16 << (2 * BITS)).into(), 4 * BITS);
        }
        for &cell in rest {
            push((cell as u32 & mask).into(), BITS);
        }
        push(self.player.index() as u64, 1);
        push(self.winner.map_or(0, |winner| 1 + winner.index() as u64), 2);
        if count > 0 {
            key.push(held as u32);
        }
    }

    /// The cell at `(row, col)`, or `None` off the board.
    #[inline]
    pub(crate) fn cell(&self, row: i16, col: i16) -> Option<i8> {
        let (row, col) = (usize::try_from(row).ok()?, usize::try_from(col).ok()?);
        (row < self.board.rows() && col < self.board.cols()).then(|| self.board[(row, col)])
    }

    /// The cell that a `[row, col]` move names, or why it names none.
    pub(crate) fn named_cell(&self, mv: Move) -> Result<i8, String> {
        let [row, col] = *mv else { return Err("a move is two numbers, [row, col]".into()) };
        self.cell(row, col).ok_or_else(|| {
            let (rows, cols) = (self.board.rows() - 1, self.board.cols() - 1);
            format!("it is off the board: rows go from 0 to {rows} and columns from 0 to {cols}")
        })
    }

    /// Refuses any cell but 1, -1 and 0, for the games that have no others.
    pub(crate) fn require_single_pieces(&self) -> Result<(), String> {
        match self.board.cells().iter().position(|cell| !(-1..=1).contains(cell)) {
            None => Ok(()),
            Some(at) => {
                let cell = cell_move(at / self.board.cols(), at % self.board.cols());
                Err(format!("cell {cell} holds {}, but a cell is 1, -1 or 0", self.board.cells()[at]))
            }
        }
    }
}

impl Clone for Position {
    #[inline]
    fn clone(&self) -> Self {
        Self { board: self.board.clone(), described: self.described.clone(), ..*self }
    }

    /// Keeps the board's allocation, which searches rely on.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.board.clone_from(&source.board);
        (self.player, self.winner) = (source.player, source.winner);
        self.described.clone_from(&source.described);
    }
}

/// The move `[row, col]`.
#[inline]
pub fn cell_move(row: usize, col: usize) -> Move {
    Move::new([row as i16, col as i16])
}

/// The `(row, col)` with which a legal move begins.
#[inline]
pub fn move_cell(mv: Move) -> (usize, usize) {
    (mv[0] as usize, mv[1] as usize)
}
