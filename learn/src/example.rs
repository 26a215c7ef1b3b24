//! A position with the move to learn, and its mirror images.

use referee_rules::{Move, Position, Size, cell_move, move_cell};

use crate::Encoding;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub position: Position,
    /// A legal move.
    pub chosen: Move,
}

/// A way to mirror a board. Turning it by a quarter is none: that would swap the players of Domineering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    pub upside_down: bool,
    pub left_to_right: bool,
}

impl Symmetry {
    pub const ALL: [Self; 4] = [
        Self { upside_down: false, left_to_right: false },
        Self { upside_down: false, left_to_right: true },
        Self { upside_down: true, left_to_right: false },
        Self { upside_down: true, left_to_right: true },
    ];
}

impl Example {
    pub fn mirrored(&self, encoding: Encoding, symmetry: Symmetry) -> Self {
        let (size, footprint) = (self.position.size(), encoding.footprint(self.position.player));
        let (mut position, (mut row, mut col)) = (self.position.clone(), move_cell(self.chosen));
        // Reversing all cells mirrors both ways at once.
        if symmetry.upside_down {
            position.board.cells_mut().reverse();
            row = size.rows - footprint.rows - row;
        }
        if symmetry.upside_down != symmetry.left_to_right {
            position.board.cells_mut().chunks_mut(size.cols).for_each(<[i8]>::reverse);
        }
        if symmetry.left_to_right {
            col = size.cols - footprint.cols - col;
        }
        Self { position, chosen: cell_move(row, col) }
    }

    /// The chosen cell, counted in reading order.
    pub(crate) fn target(&self) -> usize {
        cell_index(self.position.size(), self.chosen)
    }
}

pub(crate) fn cell_index(size: Size, mv: Move) -> usize {
    let (row, col) = move_cell(mv);
    row * size.cols + col
}
