//! Tic-tac-toe: three in a line win, and a full board without a line is a tie.

use crate::{Board, Effect, RulesError, Game, Look, Move, Outcome, Player, Position, Size, Sizes};
use crate::{cell_move, move_cell};

pub struct TicTacToe;

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

fn line_of(board: &Board, player: Player) -> Option<[usize; 3]> {
    LINES.into_iter().find(|line| line.map(|at| board.cells()[at]) == [player.sign(); 3])
}

impl Game for TicTacToe {
    fn name(&self) -> &'static str {
        "tic-tac-toe"
    }

    fn rules(&self) -> Option<&str> {
        Some(include_str!("tic_tac_toe.md"))
    }

    fn look(&self) -> Look {
        Look::Crosses
    }

    fn sizes(&self) -> Sizes {
        let only = Size::new(3, 3);
        Sizes { default: only, min: only, max: only, square: true }
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        moves
            .extend((0..9).filter(|&at| position.board.cells()[at] == 0).map(|at| cell_move(at / 3, at % 3)));
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError> {
        position.board[move_cell(mv)] = position.player.sign();
        position.player = position.player.opponent();
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        let cells = position.board.cells();
        let has_line = |player: &Player| line_of(&position.board, *player).is_some();
        let winner = [Player::First, Player::Second].into_iter().find(has_line);
        winner.map(Outcome::Won).or((!cells.contains(&0)).then_some(Outcome::Tie))
    }

    fn why_over(&self, board: &Board, outcome: Outcome, names: [&str; 2]) -> Option<String> {
        let Outcome::Won(winner) = outcome else {
            return Some("The board is full, and nobody has three in a line".into());
        };
        let line = match line_of(board, winner)? {
            [first, second, _] if second == first + 1 => format!("row {}", first / 3),
            [first, second, _] if second == first + 3 => format!("column {first}"),
            _ => "a diagonal".into(),
        };
        Some(format!("{} has three in {line}", names[winner.index()]))
    }

    fn why_illegal(&self, position: &Position, mv: Move) -> String {
        position.named_cell(mv).map_or_else(|why| why, |_| "that cell is taken".into())
    }
}
