//! Domineering: player 1 lays dominoes upright, player -1 flat, and whoever cannot has lost.

use crate::{Board, Effect, RulesError, Game, Look, Move, Outcome, Player, Position, Size, Sizes};
use crate::{cell_move, move_cell};

pub struct Domineering;

/// The step from a domino's top or left end to its other end.
fn reach(player: Player) -> (usize, usize) {
    match player {
        Player::First => (1, 0),
        Player::Second => (0, 1),
    }
}

fn direction(player: Player) -> &'static str {
    match player {
        Player::First => "a vertical",
        Player::Second => "a horizontal",
    }
}

fn placements(board: &Board, player: Player) -> impl Iterator<Item = Move> {
    let (down, right) = reach(player);
    let (cells, cols) = (board.cells(), board.cols());
    let other_end = down * cols + right;
    (0..board.rows() - down).flat_map(move |row| {
        (0..cols - right)
            .filter(move |col| cells[row * cols + col] | cells[row * cols + col + other_end] == 0)
            .map(move |col| cell_move(row, col))
    })
}

impl Game for Domineering {
    fn name(&self) -> &'static str {
        "domineering"
    }

    fn rules(&self) -> Option<&str> {
        Some(include_str!("domineering.md"))
    }

    fn look(&self) -> Look {
        Look::Dominoes
    }

    fn sizes(&self) -> Sizes {
        Sizes { default: Size::new(12, 12), min: Size::new(1, 1), max: Size::new(32, 32), square: false }
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        placements(&position.board, position.player).for_each(|mv| moves.push(mv));
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError> {
        let ((row, col), (down, right)) = (move_cell(mv), reach(position.player));
        position.board[(row, col)] = position.player.sign();
        position.board[(row + down, col + right)] = position.player.sign();
        position.player = position.player.opponent();
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        let stuck = placements(&position.board, position.player).next().is_none();
        stuck.then_some(Outcome::Won(position.player.opponent()))
    }

    /// The lowest bit of a cell says that it is covered; by whom does not matter.
    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        position.pack::<1>(key);
    }

    fn why_over(&self, _: &Board, outcome: Outcome, names: [&str; 2]) -> Option<String> {
        let Outcome::Won(winner) = outcome else { return None };
        let loser = winner.opponent();
        Some(format!("{} has no room for {} domino", names[loser.index()], direction(loser)))
    }

    fn why_illegal(&self, position: &Position, mv: Move) -> String {
        match position.named_cell(mv) {
            Err(why) => why,
            Ok(0) => {
                let ((row, col), (down, right)) = (move_cell(mv), reach(position.player));
                let end = cell_move(row + down, col + right);
                let side = direction(position.player);
                let state = if position.named_cell(end).is_ok() { "covered" } else { "off the board" };
                format!("{side} domino there also needs {end}, which is {state}")
            }
            Ok(_) => "that cell is covered".into(),
        }
    }

    fn cell_text(&self, cell: i8) -> String {
        ["H", "+", "V"][(cell.signum() + 1) as usize].into()
    }

    fn cell_separator(&self) -> &'static str {
        ""
    }

    fn material(&self, position: &Position, player: Player) -> u32 {
        placements(&position.board, player).count() as u32
    }

    fn material_name(&self) -> &'static str {
        "moves left"
    }

    fn favours_last_mover(&self) -> bool {
        true
    }

    fn default_opening_plies(&self) -> usize {
        4
    }
}
