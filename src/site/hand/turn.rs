//! What a person is offered on their turn.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use referee_rules::{Board, Game, Move, Position};
use serde::Serialize;

use crate::error::Result;
use crate::game::{GameState, Legal};
use crate::view::replay::{Change, changes};

/// A user's game is asked what each move would change. If it is slow, the rest of its moves have no preview.
const PREVIEW_TIME: Duration = Duration::from_secs(3);

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Turn {
    /// An answer names it, so that none is taken for a later turn.
    pub number: u64,
    pub seat: usize,
    /// In a game without a board: what the seat may see, as JSON.
    pub view: Option<String>,
    /// `None` if the game lists no moves.
    pub legal: Option<Vec<Choice>>,
    /// What was wrong with the last answer.
    pub objection: Option<String>,
}

/// A legal move. Cells go by their numbers in reading order.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Choice {
    /// The move as JSON.
    json: String,
    /// The cell to click first, if the move takes two clicks.
    from: Option<usize>,
    /// A click on any of these cells makes the move. Without any, it is only in the list.
    to: Vec<usize>,
    /// What it would change, before any wave.
    changes: Vec<Change>,
}

pub fn choices(rules: &dyn Game, game: &dyn GameState, seat: usize) -> Result<Option<Vec<Choice>>> {
    Ok(match (game.legal(seat), game.position()) {
        (Legal::Board(moves), Some(position)) => Some(on_board(rules, &position, moves)?),
        (Legal::Json(moves), _) => {
            Some(moves.iter().map(|json| Choice { json: json.get().into(), ..Choice::default() }).collect())
        }
        _ => None,
    })
}

fn on_board(rules: &dyn Game, position: &Position, moves: &[Move]) -> Result<Vec<Choice>> {
    let (mut choices, began) = (Vec::new(), Instant::now());
    for &chosen in moves {
        let changes =
            if began.elapsed() < PREVIEW_TIME { preview(rules, position, chosen)? } else { Vec::new() };
        let (from, to) = clicks(&position.board, chosen, &changes);
        choices.push(Choice { json: chosen.to_string(), from, to, changes });
    }
    let mut claims: HashMap<_, usize> = HashMap::new();
    for choice in &choices {
        choice.to.iter().for_each(|&cell| *claims.entry((choice.from, cell)).or_default() += 1);
    }
    for choice in &mut choices {
        // A click must mean one move.
        choice.to.retain(|&cell| claims[&(choice.from, cell)] == 1);
    }
    for choice in choices.iter_mut().filter(|choice| choice.from.is_none() && !choice.to.is_empty()) {
        // The other end of a domino does too, unless a move begins there.
        for cell in filled(&position.board, &choice.changes) {
            if claims.insert((None, cell), 1).is_none() {
                choice.to.push(cell);
            }
        }
    }
    Ok(choices)
}

fn preview(rules: &dyn Game, position: &Position, chosen: Move) -> Result<Vec<Change>> {
    if let Some(before_waves) = rules.waves(position, chosen)?.first() {
        return Ok(changes(&position.board, before_waves));
    }
    let mut after = position.clone();
    rules.play(&mut after, chosen)?;
    // The game loop objects to a board that changes its size, once such a move is made.
    Ok(if after.size() == position.size() { changes(&position.board, &after.board) } else { Vec::new() })
}

/// The empty cells that get a piece.
fn filled(board: &Board, changes: &[Change]) -> impl Iterator<Item = usize> {
    changes.iter().map(|&(cell, _)| cell).filter(|&cell| board.cells()[cell] == 0)
}

/// A game does not say what the numbers of a move mean. They are taken for cells, or for a column, if that fits what
/// the move changes. Otherwise the move is made on the last cell that it fills or changes.
fn clicks(board: &Board, chosen: Move, changes: &[Change]) -> (Option<usize>, Vec<usize>) {
    let cell = |row: i16, col: i16| {
        let (row, col) = (usize::try_from(row).ok()?, usize::try_from(col).ok()?);
        (row < board.rows() && col < board.cols()).then_some(row * board.cols() + col)
    };
    let fits = |cell: usize| changes.is_empty() || changes.iter().any(|&(changed, _)| changed == cell);
    let last = filled(board, changes).last().or(changes.last().map(|&(cell, _)| cell));
    match *chosen {
        [] => (None, Vec::new()),
        [row, col] if let Some(cell) = cell(row, col).filter(|&cell| fits(cell)) => (None, vec![cell]),
        [row, col, to_row, to_col] if let Some(from) = cell(row, col) => {
            // A piece that leaves the board is clicked twice.
            (Some(from), vec![cell(to_row, to_col).unwrap_or(from)])
        }
        [col]
            if let Some(top) =
                cell(0, col).filter(|&top| last.map(|last| last % board.cols()) == Some(top)) =>
        {
            (None, (top..board.cells().len()).step_by(board.cols()).collect())
        }
        _ => (None, Vec::from_iter(last)),
    }
}
