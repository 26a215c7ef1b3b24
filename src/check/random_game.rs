//! A game between random movers, with no bot and no clock.

use referee_protocol::Random;
use referee_rules::Position;

use crate::error::Result;
use crate::game::{Action, GameState, Status};
use crate::interrupt;
use crate::own::{self, Begin};
use crate::settings::Setup;

pub fn begin(setup: &Setup, start: &Position, chance_seed: u64) -> Result<Box<dyn GameState>> {
    own::begin(setup.game, start, Begin { seed: chance_seed, ..Begin::default() })
}

/// Plays on for at most so many plies, and gives the moves of each. `visit` sees every state, the last one too.
pub fn play_out(
    game: &mut dyn GameState,
    plies: usize,
    random: &mut Random,
    mut visit: impl FnMut(&dyn GameState, usize),
) -> Result<Vec<Vec<Action>>> {
    let mut steps = Vec::new();
    loop {
        interrupt::check()?;
        visit(game, steps.len());
        let moves: Vec<_> = match game.status() {
            Status::Ask(asked) if steps.len() < plies => {
                asked.iter().map(|&seat| game.legal(seat).draw(random)).collect()
            }
            _ => return Ok(steps),
        };
        // A game that refuses a listed move, or `null`, gives an error.
        game.step(&moves, &mut interrupt::check)?;
        steps.push(moves);
    }
}
