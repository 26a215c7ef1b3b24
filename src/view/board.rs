//! A board for the terminal.

use anstyle::{AnsiColor, Style};
use referee_rules::{Board, Game, Move, Player};

pub fn colour(seat: usize) -> Style {
    use AnsiColor::{Blue, Cyan, Green, Magenta, Red, Yellow};
    let colours = [Yellow, Cyan, Green, Magenta, Red, Blue];
    colours[seat % colours.len()].on_default()
}

/// The board in the game's notation, with the cell of the `last` move set off.
///
/// `numbered` adds the numbers of the rows and columns.
pub fn board(game: &dyn Game, board: &Board, last: Option<Move>, numbered: bool) -> String {
    let digits = |count: usize| if numbered { (count - 1).to_string().len() } else { 0 };
    let widest = board.cells().iter().map(|&cell| game.cell_text(cell).len()).max().unwrap_or(0);
    let (margin, width) = (digits(board.rows()), digits(board.cols()).max(widest));
    let separator = if numbered { " " } else { game.cell_separator() };
    let mut lines = Vec::new();
    if numbered {
        let numbers: Vec<_> = (0..board.cols()).map(|col| format!("{col:>width$}")).collect();
        lines.push(format!("{:margin$}   {}", "", numbers.join(separator)));
    }
    for row in 0..board.rows() {
        let cell = |col: usize| {
            let value = board[(row, col)];
            let style =
                Player::try_from(value.signum()).map_or(Style::new().dimmed(), |owner| colour(owner.index()));
            let is_last = last.is_some_and(|last| last.ends_with(&[row as i16, col as i16]));
            let style = if is_last { style.invert() } else { style };
            format!("{style}{:>width$}{style:#}", game.cell_text(value))
        };
        let cells = (0..board.cols()).map(cell).collect::<Vec<_>>().join(separator);
        lines.push(if numbered { format!("{row:>margin$} | {cells}") } else { cells });
    }
    lines.join("\n")
}
