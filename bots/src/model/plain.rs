//! Any game, through the `Game` trait.

use referee_protocol::Random;
use referee_rules::{Game, Move, Outcome, Player, Position};

use super::Model;

/// Where positions can repeat, a playout of this many plies counts as a tie.
const LONGEST_WANDER: usize = 200;

pub struct Plain(pub &'static dyn Game);

impl Model for Plain {
    type State = Position;
    type Move = Move;

    fn state(&self, position: &Position) -> Position {
        position.clone()
    }

    fn notation(&self, _: &Position, mv: Move) -> Move {
        mv
    }

    fn player(&self, position: &Position) -> Player {
        position.player
    }

    fn moves(&self, position: &Position) -> impl Iterator<Item = Move> {
        let mut moves = Vec::new();
        self.0.push_legal(position, &mut moves);
        moves.into_iter()
    }

    fn play(&self, position: &mut Position, mv: Move) {
        self.0.play(position, mv).expect("a legal move's chain ends");
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.0.outcome(position)
    }

    fn material(&self, position: &Position, player: Player) -> u32 {
        self.0.material(position, player)
    }

    fn playout(&self, position: &Position, random: &mut Random) -> Outcome {
        let (mut position, mut moves) = (position.clone(), Vec::new());
        for _ in 0..self.0.default_max_plies().map_or(usize::MAX, |_| LONGEST_WANDER) {
            if let Some(outcome) = self.outcome(&position) {
                return outcome;
            }
            moves.clear();
            self.0.push_legal(&position, &mut moves);
            self.play(&mut position, moves[random.below(moves.len())]);
        }
        Outcome::Tie
    }
}
