//! `@minimax`: alpha-beta search to a fixed depth, and nothing else. Start reading here.

use referee_protocol::{Answer, Bot, Random, Turn};
use referee_rules::{Outcome, Player};
use serde_json::json;

use crate::model::Model;

/// More than any difference in material.
const WIN: i32 = 1_000_000;

pub struct Minimax<M> {
    model: M,
    depth: i32,
}

impl<M: Model> Minimax<M> {
    pub fn new(model: M, depth: i32) -> Self {
        Self { model, depth }
    }
}

/// One turn's search, with every score as `me` sees it.
pub(crate) struct Search<'a, M> {
    model: &'a M,
    me: Player,
    pub nodes: u64,
}

impl<'a, M: Model> Search<'a, M> {
    pub fn new(model: &'a M, root: &M::State) -> Self {
        Self { model, me: model.player(root), nodes: 0 }
    }

    /// The first of the best moves, and its score. `None` if the time ran out.
    fn best(&mut self, root: &M::State, moves: &[M::Move], depth: i32) -> Option<(M::Move, i32)> {
        let (mut best, mut best_score) = (moves[0], i32::MIN);
        for &mv in moves {
            let score = self.score(&self.model.after(root, mv), depth - 1, best_score, i32::MAX);
            if self.model.is_out_of_time() {
                return None;
            } else if score > best_score {
                (best, best_score) = (mv, score);
            }
        }
        Some((best, best_score))
    }

    /// What `state` is worth if both sides look `depth` plies ahead. Elsewhere I am already sure of `alpha`
    /// and my opponent of `beta`, so once the score is outside that range, it does not matter by how much.
    pub fn score(&mut self, state: &M::State, depth: i32, mut alpha: i32, mut beta: i32) -> i32 {
        let (model, me) = (self.model, self.me);
        self.nodes += 1;
        match model.outcome(state) {
            // More depth left means sooner: hurry to win, and put off losing.
            Some(Outcome::Won(winner)) => return if winner == me { WIN + depth } else { -WIN - depth },
            Some(Outcome::Tie) => return 0,
            None if depth == 0 => {
                return model.material(state, me) as i32 - model.material(state, me.opponent()) as i32;
            }
            None => {}
        }
        let is_my_turn = model.player(state) == me;
        for mv in model.moves(state) {
            let score = self.score(&model.after(state, mv), depth - 1, alpha, beta);
            if is_my_turn {
                alpha = alpha.max(score);
            } else {
                beta = beta.min(score);
            }
            if alpha >= beta || model.is_out_of_time() {
                break;
            }
        }
        if is_my_turn { alpha } else { beta }
    }
}

impl<M: Model> Bot for Minimax<M> {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let model = &self.model;
        let root = model.state_of_turn(turn);
        let moves = model.shuffled_moves(&root, &mut Random::new(turn.seed));
        let mut search = Search::new(model, &root);
        let (mut best, mut score, mut reached) = (moves[0], 0, 0);
        // Where time can run out, the shallower searches come first, so that one of them is whole.
        for depth in (1..=self.depth).filter(|&depth| depth == self.depth || M::CAN_RUN_OUT_OF_TIME) {
            let Some(found) = search.best(&root, &moves, depth) else { break };
            ((best, score), reached) = (found, depth);
        }
        let info = json!({"depth": reached, "nodes": search.nodes, "score": score});
        Answer::play_with_info(model.notation(&root, best), info)
    }
}
