//! The types that game.rs works with. You should not need to change this file.
#![allow(dead_code)] // A game need not call every method.

use std::ops::{Index, IndexMut};

use crate::json::Json;

/// Up to four numbers, such as `[row, col]`. The empty move is a pass.
pub type Move = Vec<i16>;

/// All that settles how the game goes on.
#[derive(Clone, Debug, PartialEq)]
pub struct Position {
    pub board: Board,
    /// Who is to move: 1 or -1.
    pub player: i8,
    /// Whatever else the rules must remember, such as a count of passes. Bots do not see it.
    pub extra: Json,
}

impl Position {
    /// Player 1 is to move on this board.
    pub fn new(board: Board) -> Self {
        Self { board, player: 1, extra: Json::Null }
    }
}

/// Cells from -128 to 127. Read and write them as `board[row][col]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    rows: usize,
    cols: usize,
    cells: Vec<i8>,
}

impl Board {
    /// A board whose cells are all 0.
    pub fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols, cells: vec![0; rows * cols] }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Every cell, row after row.
    pub fn cells(&self) -> &[i8] {
        &self.cells
    }

    /// The cell, or `None` if it is off the board.
    pub fn get(&self, row: i32, col: i32) -> Option<i8> {
        let (row, col) = (usize::try_from(row).ok()?, usize::try_from(col).ok()?);
        (row < self.rows && col < self.cols).then(|| self.cells[row * self.cols + col])
    }
}

impl Index<usize> for Board {
    type Output = [i8];

    fn index(&self, row: usize) -> &[i8] {
        &self.cells[row * self.cols..][..self.cols]
    }
}

impl IndexMut<usize> for Board {
    fn index_mut(&mut self, row: usize) -> &mut [i8] {
        &mut self.cells[row * self.cols..][..self.cols]
    }
}
