use crate::{Board, Move, Player, Size};

/// A board and the player to move.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub board: Board,
    pub player: Player,
    /// Set by a move that wins in a way that the board alone does not show. Ask `Game::outcome`.
    pub(crate) winner: Option<Player>,
}

impl Position {
    /// A position taken on trust. One from a user goes through `Game::position`.
    #[inline]
    pub fn new(board: Board, player: Player) -> Self {
        Self { board, player, winner: None }
    }

    pub fn size(&self) -> Size {
        Size::of(&self.board)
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
        Self { board: self.board.clone(), ..*self }
    }

    /// Keeps the board's allocation, which searches rely on.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.board.clone_from(&source.board);
        (self.player, self.winner) = (source.player, source.winner);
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
