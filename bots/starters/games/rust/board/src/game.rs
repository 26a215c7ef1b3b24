//! The rules of your board game. They begin as Connect Four: change them, and rules.md too.
//!
//! Test them in the project's folder: `referee check --game .`
//!
//! A `Position` has a `board` and the `player` to move, 1 or -1. In `board[row][col]`, row 0 is on top, 0 is an
//! empty cell, and otherwise the sign is the owner. `println!` is safe: its text goes to stderr.

use crate::board::{Board, Move, Position};
use crate::json::Json;

/// Give your game its own name.
pub const NAME: &str = "connect-four";

/// Each option and its default. `--size 4x5` sets rows and cols.
pub fn default_options() -> Vec<(&'static str, Json)> {
    vec![("rows", 6.into()), ("cols", 7.into())]
}

/// Returns the first position, or says what is wrong with the options.
pub fn start(options: &Json) -> Result<Position, String> {
    match (options["rows"].as_usize(), options["cols"].as_usize()) {
        (Some(rows @ 1..=32), Some(cols @ 1..=32)) => Ok(Position::new(Board::new(rows, cols))),
        _ => Err("rows and cols must be from 1 to 32".into()),
    }
}

/// Lists the moves of the player to move. A move is up to four whole numbers.
///
/// A player who must pass has the one move `vec![]`.
pub fn legal_moves(position: &Position) -> Vec<Move> {
    let board = &position.board;
    (0..board.cols()).filter(|&col| board[0][col] == 0).map(|col| vec![col as i16]).collect()
}

/// Makes a legal move, and sets the player who moves next.
pub fn play(position: &mut Position, chosen: &[i16]) {
    let (board, col) = (&mut position.board, chosen[0] as usize);
    let row = (0..board.rows()).rfind(|&row| board[row][col] == 0).expect("a legal column has room");
    board[row][col] = position.player;
    position.player = -position.player;
}

/// Returns the winner (1 or -1), 0 for a draw, or `None` while the game goes on.
pub fn result(position: &Position) -> Option<i8> {
    let (board, mover) = (&position.board, -position.player);
    let is_movers = |row, col| board.get(row, col) == Some(mover);
    for row in 0..board.rows() as i32 {
        for col in (0..board.cols() as i32).filter(|&col| is_movers(row, col)) {
            for (down, right) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
                if (1..4).all(|steps| is_movers(row + steps * down, col + steps * right)) {
                    return Some(mover);
                }
            }
        }
    }
    if board[0].contains(&0) {
        None
    } else {
        Some(0)
    }
}

/// Says what is wrong with a position that a user may have written. Its size has already been checked.
pub fn check_position(position: &Position) -> Result<(), String> {
    let board = &position.board;
    if board.cells().iter().any(|cell| !(-1..=1).contains(cell)) {
        return Err("a cell must be 0, 1 or -1".into());
    }
    let floats = |row: usize| (0..board.cols()).any(|col| board[row][col] != 0 && board[row + 1][col] == 0);
    if (0..board.rows() - 1).any(floats) {
        return Err("a piece must not have an empty cell below it".into());
    }
    Ok(())
}
