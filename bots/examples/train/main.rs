//! Learns the champion's evaluation from its own games, and rewrites a file of weights after each round.
//!
//! ```text
//! cargo run --release -p referee-bots --example train -- WEIGHTS GAME SIZE:GAMES[,…] NODESxROUNDS[,…]
//! ```
//!
//! A round plays so many GAMES on each SIZE, at NODES nodes a move, and fits the weights to the latest games.
//! It starts from nothing, and the same command gives the same file.

mod adam;
mod fit;
mod self_play;
mod target;

use std::collections::VecDeque;
use std::error::Error;
use std::{env, fs};

use referee_bots::champion::evaluation::Evaluator;
use referee_bots::champion::knowledge::Knowledge;
use referee_bots::champion::patterns::Patterns;
use referee_bots::effort::cpu_time;
use referee_bots::with_bitboard;
use referee_protocol::Random;
use referee_rules::games::{self, Domineering};
use referee_rules::{Game, Size};

use crate::fit::Fit;
use crate::self_play::SelfPlay;
use crate::target::Target;

const USAGE: &str = "usage: train WEIGHTS GAME SIZE:GAMES[,…] NODESxROUNDS[,…], such as new.weights domineering 8x8:1000 500x10";
/// A round's positions are learnt from in this many rounds.
const ROUNDS_KEPT: usize = 5;
/// The learning rate falls from the first of these to the second.
const RATES: [f32; 2] = [0.003, 0.0002];
/// So does the share of a label that comes from later positions. At first only the results of games are known.
const LAMBDAS: [f32; 2] = [1.0, 0.75];
/// The evaluation is linear for so many rounds. Otherwise it would learn that all early positions are level, and
/// never find out what makes one better.
const LINEAR_ROUNDS: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [path, game, boards, schedule] = &arguments[..] else { return Err(USAGE.into()) };
    let game = games::by_name(game)?;
    let boards: Vec<(Size, usize)> = pairs(boards, ':').ok_or(USAGE)?;
    let schedule: Vec<(u64, usize)> = pairs(schedule, 'x').ok_or(USAGE)?;
    let rounds: Vec<u64> = schedule.iter().flat_map(|&(nodes, rounds)| vec![nodes; rounds]).collect();
    for &(size, _) in &boards {
        game.checked_start(size)?;
    }
    let patterns = with_bitboard!(game, boards[0].0, |model| patterns_of(&model),
        else return Err("the champion does not play that game".into()));

    let mut random = Random::new(rounds.iter().sum());
    let target = if game.name() == Domineering.name() { Target::Lead } else { Target::Chance };
    let mut fit = Fit::new(&patterns, target, &mut random);
    let mut kept = VecDeque::new();
    for (round, &nodes) in rounds.iter().enumerate() {
        let done = (round + 1) as f32 / rounds.len() as f32;
        let evaluator = Evaluator::new(&fit.weights(), &patterns);
        let (self_play, mut samples) =
            (SelfPlay { evaluator, target, nodes, lambda: between(LAMBDAS, done) }, Vec::new());
        for &(size, games) in &boards {
            let start = game.start(size);
            with_bitboard!(game, size, |model| for _ in 0..games {
                samples.extend(self_play.game(&model, &start, &mut random));
            }, else unreachable!("it has patterns"));
        }
        let (count, error, seconds) = (samples.len(), fit.error(&samples), cpu_time().as_secs());
        println!("round {}: {count} new positions, on which the error is {error:.5}; {seconds} s", round + 1);
        kept.push_front(samples);
        kept.truncate(ROUNDS_KEPT);
        fit.epoch(kept.iter().flatten().collect(), between(RATES, done), round < LINEAR_ROUNDS, &mut random);
        fs::write(path, fit.weights().to_bytes())?;
    }
    Ok(())
}

fn between([first, last]: [f32; 2], part: f32) -> f32 {
    first + (last - first) * part
}

fn patterns_of<K: Knowledge>(_: &K) -> Patterns {
    K::PATTERNS
}

/// Reads a list such as `8x8:100,9x9:50`.
fn pairs<T: std::str::FromStr>(list: &str, between: char) -> Option<Vec<(T, usize)>> {
    let pair = |text: &str| {
        let (value, count) = text.split_once(between)?;
        Some((value.parse().ok()?, count.parse().ok()?))
    };
    list.split(',').map(pair).collect()
}
