//! Games of the champion against itself, as labelled positions.

use referee_bots::champion::evaluation::Evaluator;
use referee_bots::champion::knowledge::Knowledge;
use referee_bots::champion::search::{Engine, is_proof};
use referee_bots::effort::Meter;
use referee_protocol::Random;
use referee_rules::Position;

use crate::fit::Sample;
use crate::target::Target;

/// The share of moves that are random, so that the games also visit what the weights dislike.
const EXPLORATION: f64 = 0.06;

pub struct SelfPlay {
    pub evaluator: Evaluator,
    pub target: Target,
    pub nodes: u64,
    /// The share of a label that comes from later positions.
    pub lambda: f32,
}

impl SelfPlay {
    /// The quiet positions of one game. Each label is a blend of the scores that followed (TD(λ)).
    pub fn game<K: Knowledge>(&self, game: &K, start: &Position, random: &mut Random) -> Vec<Sample> {
        let mut engine = Engine::new::<K>(&self.evaluator, self.nodes as usize);
        let (mut state, mut path) = (game.state(start), Vec::new());
        let opening = 2 + random.below(6);
        while game.outcome(&state).is_none() {
            let found = engine.think(game, &state, &mut Meter::of_work(self.nodes), random);
            let explores = path.len() < opening || random.next_f64() < EXPLORATION;
            path.push((state, found, explores));
            let mv = if explores { game.shuffled_moves(&state, random)[0] } else { found.best };
            game.play(&mut state, mv);
        }
        // Both are of the next position, as the opponent sees it.
        let (mut next_value, mut next_label) = (-0.5, -0.5);
        let mut samples = Vec::new();
        for (state, found, explored) in path.into_iter().rev() {
            let value = self.target.of_search(game, &state, found.score);
            // What a random move cost says nothing of the position before it, but later surprises do.
            let surprise = if explored { next_value - next_label } else { -next_label - value };
            let label = if is_proof(found.score) { value } else { value + self.lambda * surprise };
            if !game.forcing_moves(&state).any(|mv| mv == found.best) {
                samples.push(Sample::new(game, &state, label));
            }
            (next_value, next_label) = (value, label);
        }
        samples
    }
}
