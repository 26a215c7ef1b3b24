//! How to play a Domineering position that is lost against best play: steer for the likeliest mistake.
//!
//! This is expectimax. The opponent is taken to be one of the two usual kinds of bot: one that trusts
//! random playouts, or one that counts moves a few plies ahead.

use super::knowledge::Knowledge;
use super::weights::Weights;
use crate::effort::Meter;
use crate::minimax;

/// Predicts the result of random playouts, from the features of the champion's own evaluation.
pub const PLAYOUT_WEIGHTS: &str = include_str!("playouts.weights");

/// The own moves that are tried: at the root, and below it.
const CANDIDATES: [usize; 2] = [12, 4];
/// The replies that are followed, and the chance, beside that of the likeliest, below which none is.
const REPLIES: usize = 7;
const NEGLIGIBLE: f32 = 0.08;
/// The own moves of the longest line.
const MOST_TURNS: u32 = 8;
/// The share of opponents that count moves, and how many plies they look ahead.
const COUNTERS: f32 = 0.4;
const COUNTING_DEPTH: i32 = 3;
/// Counting moves is about this many times as fast as evaluating.
const COUNTS_PER_NODE: u64 = 8;
/// A reply that playouts rate this much lower is `e` times less likely.
const BLUR: f32 = 70.0;
/// A score this much higher has `e` times the odds. Against a fallible opponent a deficit counts for less.
const HOPE_SCALE: f32 = 400.0;

pub struct Trapper<'a, K> {
    pub game: &'a K,
    pub weights: &'a Weights,
    pub playout_weights: &'a Weights,
    pub meter: &'a mut Meter,
}

impl<K: Knowledge> Trapper<'_, K> {
    /// The move with the best chance to win, and that chance. `soundest` stands unless another is better.
    pub fn best(&mut self, state: &K::State, soundest: u16) -> (u16, f32) {
        let mut moves = self.candidates(state, CANDIDATES[0]);
        let mut best = (soundest, 0.0);
        for turns in 1..=MOST_TURNS {
            moves.retain(|&mv| mv != best.0);
            moves.insert(0, best.0);
            let mut highest = -1.0;
            for &mv in &moves {
                let hope = self.hope_after(&self.game.after(state, mv), turns - 1, highest);
                if self.meter.is_spent() {
                    return best;
                }
                if hope > highest {
                    (best, highest) = ((mv, hope), hope);
                }
            }
        }
        best
    }

    /// The `count` moves that look best.
    fn candidates(&mut self, state: &K::State, count: usize) -> Vec<u16> {
        let mut moves = self.rated(state, self.weights);
        moves.truncate(count);
        moves.into_iter().map(|(_, mv)| mv).collect()
    }

    /// The moves with what they are worth to the mover, best first.
    fn rated(&mut self, state: &K::State, weights: &Weights) -> Vec<(i32, u16)> {
        let game = self.game;
        let rate = |mv| (-game.evaluate(&game.after(state, mv), weights), mv);
        let mut moves: Vec<_> = game.moves(state).map(rate).collect();
        self.meter.add(moves.len() as u64);
        moves.sort_unstable_by(|a, b| b.cmp(a));
        moves
    }

    /// The chance to win with the move, looking `turns` own moves ahead.
    fn hope(&mut self, state: &K::State, turns: u32) -> f32 {
        if self.game.outcome(state).is_some() {
            return 0.0;
        }
        if turns == 0 {
            self.meter.tick();
            return 1.0 / (1.0 + (-self.game.evaluate(state, self.weights) as f32 / HOPE_SCALE).exp());
        }
        let mut highest = 0.0_f32;
        for mv in self.candidates(state, CANDIDATES[1]) {
            highest = highest.max(self.hope_after(&self.game.after(state, mv), turns - 1, highest));
            if highest > 0.97 || self.meter.is_spent() {
                break;
            }
        }
        highest
    }

    /// The same with the opponent to move. A chance below `floor` is not worked out in full.
    fn hope_after(&mut self, state: &K::State, turns: u32, floor: f32) -> f32 {
        let mut at_most = 1.0;
        if self.game.outcome(state).is_some() {
            return at_most;
        }
        for (chance, reply) in self.likely_replies(state) {
            at_most -= chance * (1.0 - self.hope(&self.game.after(state, reply), turns));
            if at_most <= floor || self.meter.is_spent() {
                break;
            }
        }
        at_most.max(0.0)
    }

    /// The opponent's likeliest moves, first to last, with chances that add up to 1.
    fn likely_replies(&mut self, state: &K::State) -> Vec<(f32, u16)> {
        let rated = self.rated(state, self.playout_weights);
        let appeal = |&(score, mv): &(i32, u16)| (((score - rated[0].0) as f32 / BLUR).exp(), mv);
        let mut replies: Vec<_> = rated.iter().map(appeal).collect();
        scale_to(&mut replies, 1.0 - COUNTERS);

        let mut counter = minimax::Search::new(self.game, state);
        let (mut highest, mut favourites) = (i32::MIN + 1, Vec::new());
        for (at, &(_, mv)) in replies.iter().enumerate() {
            let score = counter.score(&self.game.after(state, mv), COUNTING_DEPTH - 1, highest - 1, i32::MAX);
            if score > highest {
                (highest, favourites) = (score, Vec::new());
            }
            if score == highest {
                favourites.push(at);
            }
        }
        self.meter.add(counter.nodes / COUNTS_PER_NODE);
        favourites.iter().for_each(|&at| replies[at].0 += COUNTERS / favourites.len() as f32);

        replies.sort_by(|a, b| b.0.total_cmp(&a.0));
        replies.truncate(REPLIES);
        let least = replies[0].0 * NEGLIGIBLE;
        replies.retain(|&(chance, _)| chance >= least);
        scale_to(&mut replies, 1.0);
        replies
    }
}

fn scale_to(chances: &mut [(f32, u16)], total: f32) {
    let factor = total / chances.iter().map(|(chance, _)| chance).sum::<f32>();
    chances.iter_mut().for_each(|(chance, _)| *chance *= factor);
}
