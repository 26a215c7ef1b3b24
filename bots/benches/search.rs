//! Playouts and nodes a second of CPU time, on bitboards and through the plain `Game` trait.
//!
//! `cargo bench -p referee-bots`

use std::hint::black_box;
use std::time::Duration;

use referee_bots::configure;
use referee_bots::effort::cpu_time;
use referee_bots::minimax::Minimax;
use referee_bots::model::{Chains, Dominoes, Model, Plain};
use referee_protocol::{Bot, FromBot, Random, Start, Turn};
use referee_rules::games::{ChainReaction, Domineering};
use referee_rules::{Game, Position, Size};

const EACH: Duration = Duration::from_millis(500);

fn main() {
    println!("{:22}{:16}{:>12}{:>12}{:>8}", "game", "a second", "bitboard", "plain", "ratio");
    compare(&ChainReaction, Size::new(9, 6), Chains::<1>::new);
    compare(&Domineering, Size::new(8, 8), Dominoes::<1>::new);
    compare(&Domineering, Size::new(12, 12), Dominoes::<3>::new);
}

fn compare<M: Model>(game: &'static dyn Game, size: Size, model: fn(Size) -> M) {
    let positions = positions(game, size);
    let title = format!("{} {size}", game.name());
    let row = |work: &str, fast: f64, plain: f64| {
        println!("{title:22}{work:16}{fast:12.0}{plain:12.0}{:8.1}", fast / plain);
    };
    row("playouts", playouts(&model(size), &positions), playouts(&Plain(game), &positions));
    let (mut fast, mut plain) = (Minimax::new(model(size), 3), Minimax::new(Plain(game), 3));
    row("minimax nodes", nodes(&mut fast, game, &positions), nodes(&mut plain, game, &positions));

    let mut start = Start::default();
    (start.game, start.board) = (game.name().into(), game.start(size).board);
    for (work, text) in
        [("mcts playouts", "mcts:playouts=10000"), ("champion nodes", "champion:nodes=100000")]
    {
        let mut bot = configure(text).and_then(|mut factory| factory(&start)).expect("a built-in plays this");
        println!("{title:22}{work:16}{:12.0}", nodes(&mut bot, game, &positions));
    }
}

/// Every eighth position of some random games.
fn positions(game: &dyn Game, size: Size) -> Vec<Position> {
    let (mut random, mut positions) = (Random::new(1), Vec::new());
    for _ in 0..4 {
        let mut position = game.start(size);
        while let legal @ [_, ..] = &game.legal(&position)[..] {
            positions.push(position.clone());
            game.play(&mut position, legal[random.below(legal.len())]).expect("a legal move's chain ends");
        }
    }
    positions.into_iter().step_by(8).collect()
}

/// Repeats `round`, which says how much work it did, and gives the work a second.
fn rate(mut round: impl FnMut() -> u64) -> f64 {
    let (began, mut work) = (cpu_time(), 0);
    while cpu_time() - began < EACH {
        work += round();
    }
    work as f64 / (cpu_time() - began).as_secs_f64()
}

fn playouts<M: Model>(model: &M, positions: &[Position]) -> f64 {
    let states: Vec<_> = positions.iter().map(|position| model.state(position)).collect();
    let mut random = Random::new(2);
    rate(|| {
        for state in states.iter().cycle().take(20 * states.len()) {
            black_box(model.playout(state, &mut random));
        }
        20 * states.len() as u64
    })
}

fn nodes(bot: &mut dyn Bot, game: &dyn Game, positions: &[Position]) -> f64 {
    let mut nodes_in = |position: &Position| {
        let mut turn = Turn::default();
        (turn.board, turn.player, turn.legal) =
            (position.board.clone(), position.player, game.legal(position));
        let FromBot::Move { info, .. } = bot.answer(&turn).into() else { panic!("a built-in resigned") };
        info["nodes"].as_u64().expect("a searching bot reports its nodes")
    };
    rate(|| positions.iter().map(&mut nodes_in).sum())
}
