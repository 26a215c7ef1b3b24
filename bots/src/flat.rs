//! `@flat-mc` and `@ucb`: random games after each legal move, without a tree.

use referee_protocol::{Answer, Bot, Random, Turn};
use serde_json::json;

use crate::model::{Model, reward, rounded};

/// How the playouts are given out among the moves.
#[derive(Clone, Copy)]
pub enum Sharing {
    Even,
    /// Each to the move with the highest upper confidence bound, with this weight on exploring.
    Ucb(f32),
}

pub struct Flat<M> {
    model: M,
    playouts_per_move: u64,
    sharing: Sharing,
}

struct Arm<M: Model> {
    mv: M::Move,
    state: M::State,
    playouts: f64,
    rewards: f64,
}

impl<M: Model> Arm<M> {
    fn mean(&self) -> f64 {
        self.rewards / self.playouts
    }
}

impl<M> Flat<M> {
    pub fn new(model: M, playouts_per_move: u64, sharing: Sharing) -> Self {
        Self { model, playouts_per_move, sharing }
    }
}

impl<M: Model> Bot for Flat<M> {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let (model, mut random) = (&self.model, Random::new(turn.seed));
        let root = model.state_of_turn(turn);
        let arm = |mv| Arm::<M> { mv, state: model.after(&root, mv), playouts: 0.0, rewards: 0.0 };
        let moves = model.shuffled_moves(&root, &mut random).into_iter().enumerate();
        let in_time = moves.take_while(|&(at, _)| at == 0 || !model.is_out_of_time());
        let mut arms: Vec<_> = in_time.map(|(_, mv)| arm(mv)).collect();
        let (count, mut played) = (arms.len() as u64, 0);
        while played < self.playouts_per_move * count && !model.is_out_of_time() {
            let at = match self.sharing {
                Sharing::Ucb(c) if played >= count => {
                    let doubt = f64::from(c) * (played as f64).ln().sqrt();
                    highest(&arms, |arm| arm.mean() + doubt / arm.playouts.sqrt())
                }
                _ => (played % count) as usize,
            };
            let arm = &mut arms[at];
            arm.rewards += f64::from(reward(model.playout(&arm.state, &mut random), turn.player));
            arm.playouts += 1.0;
            played += 1;
        }
        // With even shares this is the best average. With UCB it is not fooled by a lucky few playouts.
        let best = &arms[highest(&arms, |arm| arm.rewards)];
        let info = json!({"depth": 1, "nodes": played, "score": rounded(best.mean())});
        Answer::play_with_info(model.notation(&root, best.mv), info)
    }
}

fn highest<T>(items: &[T], worth: impl Fn(&T) -> f64) -> usize {
    let by_worth = items.iter().map(worth).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    by_worth.expect("an unfinished game has a move").0
}
