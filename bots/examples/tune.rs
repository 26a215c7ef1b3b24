//! Fits the champion's evaluation to its own games, and rewrites a file of weights after each round.
//!
//! ```text
//! cargo run --release -p referee-bots --example tune -- WEIGHTS GAME SIZE[,SIZE…] ROUNDS GAMES NODES
//! ```
//!
//! A round plays GAMES games on each size, at NODES nodes a move. Each quiet position is labelled with
//! a blend of the scores that followed it and the result (TD(λ)), and logistic regression fits the labels.
//! With NODES at 0 the labels are the results of random playouts instead, for `playouts.weights`.

use std::error::Error;
use std::{env, fs};

use referee_bots::champion::knowledge::Knowledge;
use referee_bots::champion::search::{Engine, is_proof};
use referee_bots::champion::weights::{KNOTS, SCALE, Weights, between_knots};
use referee_bots::effort::Meter;
use referee_bots::with_bitboard;
use referee_protocol::Random;
use referee_rules::{Outcome, Position, Size, games};

/// The share of a label that comes from later positions.
const LAMBDA: f32 = 0.8;
/// The share of moves that are random, so that the games also visit what the weights dislike.
const EXPLORATION: f64 = 0.04;
/// Holds weights near zero where the games say little about them.
const RIDGE: f64 = 3.0;
/// Holds a weight near its values at the neighbouring knots, likewise.
const STIFFNESS: f64 = 1000.0;
/// The playouts behind one label.
const PLAYOUTS: usize = 64;

struct Sample {
    stage: usize,
    /// The mover's count and the opponent's, feature after feature.
    counts: Vec<f32>,
    /// The mover's chance to win.
    label: f32,
}

impl Sample {
    fn new<K: Knowledge>(game: &K, state: &K::State, label: f32) -> Self {
        let [mine, theirs] = game.features(state);
        let pairs = mine.as_ref().iter().zip(theirs.as_ref());
        let counts = pairs.flat_map(|(&mine, &theirs)| [mine as f32, theirs as f32]).collect();
        Self { stage: game.stage(state), counts, label }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [path, game, sizes, rounds, count, nodes] = &arguments[..] else {
        return Err("usage: tune WEIGHTS GAME SIZE[,SIZE…] ROUNDS GAMES NODES".into());
    };
    let (game, count, nodes) = (games::by_name(game)?, count.parse()?, nodes.parse()?);
    let mut random = Random::new(nodes);
    for round in 1..=rounds.parse::<u32>()? {
        let text = fs::read_to_string(path)?;
        let mut samples = Vec::new();
        for size in sizes.split(',') {
            let size: Size = size.parse()?;
            let start = game.checked_start(size)?;
            with_bitboard!(game, size, |model| for _ in 0..count {
                match nodes {
                    0 => sample_playouts(&model, &start, &mut random, &mut samples),
                    _ => self_play(&model, &start, &text, nodes, &mut random, &mut samples),
                }
            }, else return Err("the champion does not play that game".into()));
        }
        fs::write(path, with_weights(&text, &fit(&samples)))?;
        println!("round {round}: fitted {} positions", samples.len());
    }
    Ok(())
}

fn self_play<K: Knowledge>(
    game: &K,
    start: &Position,
    weights: &str,
    nodes: u64,
    random: &mut Random,
    samples: &mut Vec<Sample>,
) {
    let mut engine = Engine::new::<K>(Weights::parse(weights), nodes as usize);
    let (mut state, mut path) = (game.state(start), Vec::new());
    let opening = 2 + random.below(6);
    while game.outcome(&state).is_none() {
        let found = engine.think(game, &state, &mut Meter::of_work(nodes), random, |_| false);
        let explores = path.len() < opening || random.next_f64() < EXPLORATION;
        path.push((state, found, explores));
        let moves: Vec<u16> = game.moves(&state).collect();
        game.play(&mut state, if explores { moves[random.below(moves.len())] } else { found.best });
    }
    let mut label = 0.0;
    for (state, found, explored) in path.into_iter().rev() {
        let chance = logistic(found.score as f32 / SCALE);
        // What followed a random move says nothing of the position before it.
        let trust = if explored || is_proof(found.score) { 0.0 } else { LAMBDA };
        label = trust * (1.0 - label) + (1.0 - trust) * chance;
        if !is_proof(found.score) && !game.forcing_moves(&state).any(|mv| mv == found.best) {
            samples.push(Sample::new(game, &state, label));
        }
    }
}

/// Samples a game in which each move after the opening is the best-looking of a random dozen.
fn sample_playouts<K: Knowledge>(game: &K, start: &Position, random: &mut Random, samples: &mut Vec<Sample>) {
    let (weights, mut state, first) = (Weights::parse(K::WEIGHTS), game.state(start), samples.len());
    while game.outcome(&state).is_none() {
        let win = Outcome::Won(game.player(&state));
        let wins = (0..PLAYOUTS).filter(|_| game.playout(&state, random) == win).count();
        let choice = if samples.len() - first < 4 { 1 } else { 12 };
        samples.push(Sample::new(game, &state, wins as f32 / PLAYOUTS as f32));
        let next =
            game.shuffled_moves(&state, random).into_iter().take(choice).map(|mv| game.after(&state, mv));
        state = next.min_by_key(|next| game.evaluate(next, &weights)).expect("an unfinished game has a move");
    }
}

fn logistic(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The weights, knot after knot, that predict the labels best, by Newton's method.
fn fit(samples: &[Sample]) -> Vec<f64> {
    let width = samples[0].counts.len();
    let unknowns = width * KNOTS;
    let mut weights = vec![0.0; unknowns];
    for _ in 0..7 {
        let mut curvature = vec![vec![0.0; unknowns]; unknowns];
        let mut slope: Vec<f64> = weights.iter().map(|weight| -RIDGE * weight).collect();
        let mut inputs = Vec::new();
        for sample in samples {
            let (knot, part) = between_knots(sample.stage);
            let first = knot * width;
            inputs.clear();
            for share in [1.0 - part, part] {
                inputs.extend(sample.counts.iter().map(|count| f64::from(count * share)));
            }
            let logit: f64 = inputs.iter().zip(&weights[first..]).map(|(input, weight)| input * weight).sum();
            let chance = f64::from(logistic(logit as f32));
            for (at, &input) in inputs.iter().enumerate().filter(|(_, input)| **input != 0.0) {
                slope[first + at] += (f64::from(sample.label) - chance) * input;
                let factor = chance * (1.0 - chance) * input;
                for (entry, other) in curvature[first + at][first + at..].iter_mut().zip(&inputs[at..]) {
                    *entry += factor * other;
                }
            }
        }
        (0..unknowns).for_each(|at| curvature[at][at] += RIDGE);
        for (early, late) in (0..unknowns).zip(width..unknowns) {
            let pull = STIFFNESS * (weights[late] - weights[early]);
            (slope[early], slope[late]) = (slope[early] + pull, slope[late] - pull);
            curvature[early][early] += STIFFNESS;
            curvature[late][late] += STIFFNESS;
            curvature[early][late] -= STIFFNESS;
        }
        weights.iter_mut().zip(solve(curvature, slope)).for_each(|(weight, step)| *weight += step);
    }
    weights
}

/// Gaussian elimination on a symmetric, positive definite matrix, of which the upper triangle is given.
fn solve(mut matrix: Vec<Vec<f64>>, mut values: Vec<f64>) -> Vec<f64> {
    for pivot in 0..values.len() {
        let upper = matrix[pivot].clone();
        for row in pivot + 1..values.len() {
            let factor = upper[row] / upper[pivot];
            matrix[row].iter_mut().zip(&upper).skip(row).for_each(|(entry, above)| *entry -= factor * above);
            values[row] -= factor * values[pivot];
        }
    }
    for row in (0..values.len()).rev() {
        let known: f64 =
            matrix[row].iter().zip(&values).skip(row + 1).map(|(entry, value)| entry * value).sum();
        values[row] = (values[row] - known) / matrix[row][row];
    }
    values
}

/// The file `text` with its names kept and its numbers replaced.
fn with_weights(text: &str, weights: &[f64]) -> String {
    let width = weights.len() / KNOTS;
    let line = |(feature, line): (usize, &str)| {
        let weight = |at| weights[at % KNOTS * width + 2 * feature + at / KNOTS] * f64::from(SCALE);
        let numbers: String = (0..2 * KNOTS).map(|at| format!("{:6}", weight(at).round() as i32)).collect();
        format!("{:16}{numbers}\n", line.split(' ').next().unwrap_or_default())
    };
    text.lines().enumerate().map(line).collect()
}
