//! The rules of Chain Reaction and Domineering.
//!
//! Cells are numbered row by row, as `row * cols + col`, and a move is the number of its cell.

use crate::protocol::Turn;

#[derive(Clone)]
pub struct Position {
    /// 0 is empty, and otherwise the sign is the owner.
    pub cells: Vec<i32>,
    /// Who is to move: 1 or -1.
    pub player: i32,
    /// Whether that player has lost their last orb.
    pub wiped_out: bool,
}

impl Position {
    pub fn new(turn: &Turn) -> Self {
        Self { cells: turn.board.concat(), player: turn.player, wiped_out: false }
    }
}

pub struct Rules {
    pub is_domineering: bool,
    pub rows: usize,
    pub cols: usize,
    /// The cells next to each cell.
    pub neighbours: Vec<Vec<usize>>,
}

impl Rules {
    pub fn knows(game: &str) -> bool {
        game == "chain-reaction" || game == "domineering"
    }

    pub fn new(turn: &Turn) -> Self {
        let (rows, cols) = (turn.board.len(), turn.board[0].len());
        let around = |cell: usize| {
            let (row, col) = (cell / cols, cell % cols);
            let up = (row > 0).then(|| cell - cols);
            let left = (col > 0).then(|| cell - 1);
            let right = (col < cols - 1).then_some(cell + 1);
            let down = (row < rows - 1).then_some(cell + cols);
            [up, left, right, down].into_iter().flatten().collect()
        };
        let neighbours = (0..rows * cols).map(around).collect();
        Self { is_domineering: turn.game == "domineering", rows, cols, neighbours }
    }

    /// The number of orbs at which a cell overflows.
    pub fn capacity(&self, cell: usize) -> i32 {
        self.neighbours[cell].len() as i32
    }

    /// The moves in the referee's order. A player who has none has lost.
    pub fn legal_moves(&self, position: &Position) -> Vec<usize> {
        let cells = 0..position.cells.len();
        if self.is_domineering {
            cells.filter(|&cell| self.domino_fits(position, cell)).collect()
        } else if position.wiped_out {
            Vec::new()
        } else {
            cells.filter(|&cell| position.cells[cell] * position.player >= 0).collect()
        }
    }

    /// The position after the legal move at `cell`.
    pub fn after(&self, position: &Position, cell: usize) -> Position {
        let mut next = position.clone();
        if self.is_domineering {
            next.cells[cell] = position.player;
            next.cells[self.other_end(position.player, cell)] = position.player;
        } else {
            next.wiped_out = self.add_orb(&mut next.cells, position.player, cell);
        }
        next.player = -position.player;
        next
    }

    /// Player 1 lays dominoes upright, and player -1 lays them flat.
    fn other_end(&self, player: i32, cell: usize) -> usize {
        cell + if player == 1 { self.cols } else { 1 }
    }

    fn domino_fits(&self, position: &Position, cell: usize) -> bool {
        let (row, col) = (cell / self.cols, cell % self.cols);
        let is_inside = if position.player == 1 { row < self.rows - 1 } else { col < self.cols - 1 };
        is_inside && position.cells[cell] == 0 && position.cells[self.other_end(position.player, cell)] == 0
    }

    /// Changes the cells, and returns whether the move takes the opponent's last orb.
    fn add_orb(&self, cells: &mut [i32], player: i32, target: usize) -> bool {
        cells[target] += player;
        if cells[target].abs() < self.capacity(target) {
            return false;
        }
        let mut full = vec![target];
        // Each round is one wave, in which all full cells overflow together.
        while !full.is_empty() {
            for &cell in &full {
                cells[cell] -= player * self.capacity(cell);
                for &next in &self.neighbours[cell] {
                    cells[next] = player * (cells[next].abs() + 1);
                }
            }
            if cells.iter().all(|orbs| orbs * player >= 0) {
                return true;
            }
            full = (0..cells.len()).filter(|&cell| cells[cell].abs() >= self.capacity(cell)).collect();
        }
        false
    }
}
