//! The moves that the referee makes before the bots take over.

use referee_protocol::Random;

use super::{Action, GameState, Status};
use crate::error::{Error, Result};
use crate::interrupt;

#[derive(Clone, Debug)]
pub enum Opening {
    /// Random moves that leave the game unfinished: fewer plies than asked for if there are no more such.
    Random {
        plies: usize,
        seed: u64,
    },
    Moves(Vec<Action>),
}

impl Opening {
    /// Gives the moves, and leaves the game at its start, knowing where they lead.
    pub fn prepare(&self, game: &mut dyn GameState) -> Result<Vec<Action>> {
        let moves = self.play(game)?;
        if !moves.is_empty() {
            game.rewind()?;
        }
        Ok(moves)
    }

    /// Makes the moves, and gives them.
    pub fn play(&self, game: &mut dyn GameState) -> Result<Vec<Action>> {
        match self {
            Self::Random { plies, seed } => draw(game, *plies, &mut Random::new(*seed)),
            Self::Moves(moves) => follow(game, moves).map(|()| moves.clone()),
        }
    }
}

/// Test vectors pin the order in which this uses its numbers.
fn draw(game: &mut dyn GameState, plies: usize, random: &mut Random) -> Result<Vec<Action>> {
    let mut moves = Vec::new();
    'plies: for _ in 0..plies {
        let Status::Ask(asked) = game.status() else { break };
        let asked = asked.to_vec();
        let mut untried: Vec<usize> = (0..game.legal(asked[0]).count()).collect();
        while !untried.is_empty() {
            let mut step = vec![game.legal(asked[0]).get(untried.remove(random.below(untried.len())))];
            step.extend(asked[1..].iter().map(|&seat| game.legal(seat).draw(random)));
            follow(game, &step)?;
            if matches!(game.status(), Status::Ask(_)) {
                moves.extend(step);
                continue 'plies;
            }
            game.rewind()?;
            follow(game, &moves)?;
        }
        break;
    }
    Ok(moves)
}

/// Makes moves that the game has accepted or listed before.
fn follow(game: &mut dyn GameState, mut moves: &[Action]) -> Result<()> {
    while !moves.is_empty() {
        let step = match game.status() {
            Status::Ask(asked) => moves.split_off(..asked.len()),
            Status::Over(_) => None,
        };
        match step.map(|step| game.step(step, &mut interrupt::check)).transpose()? {
            Some(None) => {}
            _ => return Err(Opening::went_otherwise()),
        }
    }
    Ok(())
}

impl Opening {
    pub fn went_otherwise() -> Error {
        let hint = "Every random choice must come from the seed; `referee check --game` tests that";
        Error::Game(format!("the game behaved differently when its opening was played again. {hint}"))
    }
}
