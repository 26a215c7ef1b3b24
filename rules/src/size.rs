use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Board;

/// The dimensions of a board, written `ROWSxCOLS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Size {
    pub rows: usize,
    pub cols: usize,
}

impl Size {
    pub const fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols }
    }

    pub fn of(board: &Board) -> Self {
        Self::new(board.rows(), board.cols())
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        match (rows.trim().parse(), cols.trim().parse()) {
            (Ok(rows), Ok(cols)) => Ok(Self::new(rows, cols)),
            _ => Err("a size is ROWSxCOLS, such as 9x6, or one number for a square".into()),
        }
    }
}

/// The sizes on which a game can be played.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub default: Size,
    pub min: Size,
    pub max: Size,
    pub square: bool,
}

impl Sizes {
    pub fn allows(&self, size: Size) -> bool {
        (self.min.rows..=self.max.rows).contains(&size.rows)
            && (self.min.cols..=self.max.cols).contains(&size.cols)
            && (!self.square || size.rows == size.cols)
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.min == self.max {
            return write!(f, "{} only", self.min);
        }
        write!(f, "{}boards from {} to {}", if self.square { "square " } else { "" }, self.min, self.max)
    }
}
