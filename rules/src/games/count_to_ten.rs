//! Count to ten: add 1 or 2 to a total, and win by reaching the target. The board is the total, in unary.

use crate::{Board, Effect, RulesError, Game, Look, Move, Outcome, Position, Size, Sizes};

pub struct CountToTen;

fn total(position: &Position) -> usize {
    position.board.cells().iter().take_while(|&&cell| cell != 0).count()
}

fn left(position: &Position) -> usize {
    position.board.cols() - total(position)
}

impl Game for CountToTen {
    fn name(&self) -> &'static str {
        "count-to-ten"
    }

    fn rules(&self) -> Option<&str> {
        Some(include_str!("count_to_ten.md"))
    }

    fn look(&self) -> Look {
        Look::Track
    }

    fn sizes(&self) -> Sizes {
        Sizes { default: Size::new(1, 10), min: Size::new(1, 1), max: Size::new(1, 1000), square: false }
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        moves.extend((1..=left(position).min(2)).map(|step| Move::new([step as i16])));
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError> {
        let from = total(position);
        position.board.cells_mut()[from..][..mv[0] as usize].fill(position.player.sign());
        position.player = position.player.opponent();
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        (left(position) == 0).then_some(Outcome::Won(position.player.opponent()))
    }

    /// Both players have the same moves, so only the total matters.
    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        key.push(total(position) as u32);
    }

    fn why_over(&self, board: &Board, outcome: Outcome, names: [&str; 2]) -> Option<String> {
        let Outcome::Won(winner) = outcome else { return None };
        Some(format!("{} has reached the target of {}", names[winner.index()], board.cols()))
    }

    fn why_illegal(&self, _: &Position, mv: Move) -> String {
        if *mv == [2] { "it would pass the target" } else { "a move is [1] or [2]" }.into()
    }

    fn check(&self, position: &Position) -> Result<(), String> {
        if position.board.cells()[total(position)..].iter().any(|&cell| cell != 0) {
            return Err("the row must be filled from the left, without gaps".into());
        }
        position.require_single_pieces()
    }
}
