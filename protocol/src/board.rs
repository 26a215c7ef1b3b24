use std::fmt;
use std::ops::{Index, IndexMut};

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::whole::Whole;

/// A matrix of cells, indexed by `(row, col)` with row 0 on top. A cell's sign is its owner; 0 is empty.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    rows: usize,
    cols: usize,
    cells: Vec<i8>,
}

impl Board {
    /// An empty board.
    pub fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols, cells: vec![0; rows * cols] }
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// All cells in reading order.
    #[inline]
    pub fn cells(&self) -> &[i8] {
        &self.cells
    }

    /// All cells in reading order, to change.
    #[inline]
    pub fn cells_mut(&mut self) -> &mut [i8] {
        &mut self.cells
    }

    /// Begins a board that is read cell by cell.
    pub(crate) fn clear(&mut self) {
        (self.rows, self.cols) = (0, 0);
        self.cells.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: i8) {
        self.cells.push(cell);
    }

    /// Makes a row of the cells that were pushed since the last one.
    pub(crate) fn end_row(&mut self) -> Result<(), String> {
        let (rows, cols, length) = (self.rows, self.cols, self.cells.len() - self.rows * self.cols);
        if rows > 0 && length != cols {
            return Err(format!("row {rows} has {length} cells, but row 0 has {cols}"));
        }
        (self.rows, self.cols) = (rows + 1, length);
        Ok(())
    }
}

impl Clone for Board {
    #[inline]
    fn clone(&self) -> Self {
        Self { cells: self.cells.clone(), ..*self }
    }

    /// Keeps the allocation, which searches rely on.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        (self.rows, self.cols) = (source.rows, source.cols);
        self.cells.clone_from(&source.cells);
    }
}

impl Index<(usize, usize)> for Board {
    type Output = i8;

    #[inline]
    fn index(&self, (row, col): (usize, usize)) -> &i8 {
        &self.cells[row * self.cols..][..self.cols][col]
    }
}

impl IndexMut<(usize, usize)> for Board {
    #[inline]
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut i8 {
        &mut self.cells[row * self.cols..][..self.cols][col]
    }
}

impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.cells.chunks(self.cols.max(1)))
    }
}

impl<'de> Deserialize<'de> for Board {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Rows)
    }
}

struct Rows;

impl<'de> Visitor<'de> for Rows {
    type Value = Board;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a board: an array of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Board, A::Error> {
        let mut board = Board { cells: Vec::with_capacity(64), ..Board::default() };
        while seq.next_element_seed(Row(&mut board))?.is_some() {
            board.end_row().map_err(A::Error::custom)?;
        }
        Ok(board)
    }
}

/// Pushes the cells of one row.
struct Row<'a>(&'a mut Board);

impl<'de> DeserializeSeed<'de> for Row<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Row<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row of the board: an array of integers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        while let Some(cell) = seq.next_element_seed(Whole::<i8>::new("a cell: a small whole number"))? {
            self.0.push(cell);
        }
        Ok(())
    }
}
