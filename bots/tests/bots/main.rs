//! The built-in bots, driven in this process with fixed work. `tests/cli/ladder.rs` runs them as children.

mod boards;
mod exactness;
mod options;
mod play;

use referee_bots::configure;
use referee_protocol::{Bot, FromBot, Random, Start, Turn};
use referee_rules::{Game, Move, Position, Size};
use serde_json::Value;

fn start_of(game: &dyn Game, position: &Position) -> Start {
    let mut start = Start::default();
    (start.game, start.board, start.player) = (game.name().into(), position.board.clone(), position.player);
    start
}

fn bot(text: &str, game: &dyn Game, position: &Position) -> Box<dyn Bot> {
    configure(text).unwrap()(&start_of(game, position)).unwrap()
}

/// The bot's move, which must be legal, and its `info`.
fn ask(bot: &mut dyn Bot, game: &dyn Game, position: &Position, seed: u64) -> (Move, Value) {
    let mut turn = Turn::default();
    (turn.board, turn.player) = (position.board.clone(), position.player);
    (turn.legal, turn.seed) = (game.legal(position), seed);
    let FromBot::Move { chosen, info, .. } = bot.answer(&turn).into() else { panic!("the bot resigned") };
    assert!(turn.legal.contains(&chosen), "{chosen} is illegal in {position:?}");
    (chosen, info)
}

fn after(game: &dyn Game, position: &Position, mv: Move) -> Position {
    let mut next = position.clone();
    game.play(&mut next, mv).unwrap();
    next
}

/// The unfinished positions of a random game, 5,000 at most.
fn random_game(game: &dyn Game, size: Size, random: &mut Random) -> Vec<Position> {
    let next = |position: &Position| {
        let legal = game.legal(position);
        (!legal.is_empty()).then(|| after(game, position, legal[random.below(legal.len())]))
    };
    let positions = std::iter::successors(Some(game.start(size)), next);
    positions.take_while(|position| game.outcome(position).is_none()).take(5000).collect()
}

fn random_position(game: &dyn Game, size: Size, random: &mut Random) -> Position {
    let mut positions = random_game(game, size, random);
    positions.swap_remove(random.below(positions.len()))
}
