//! `@champion`: a selective alpha-beta search with a learnt evaluation, and in Domineering the exact solver.

mod chain_reaction;
mod domineering;
pub mod evaluation;
mod handover;
pub mod knowledge;
pub mod network;
pub mod patterns;
pub mod search;
mod table;

use referee_protocol::{Answer, Bot, Random, Start, Turn};
use referee_rules::Size;
use referee_solver::Value;
use serde_json::json;

use self::handover::Handover;
use self::knowledge::Knowledge;
use self::search::{Engine, WIN, is_proof};
use self::table::Entry;
use crate::effort::{Effort, move_time, table_bytes};

/// About what the search does in a millisecond. Only the sizes of tables depend on it.
const NODES_PER_MS: u64 = 8_000;

pub(crate) struct Champion<K> {
    game: K,
    engine: Engine<'static>,
    handover: Option<Handover>,
    effort: Effort,
}

impl<K: Knowledge> Champion<K> {
    /// `hands_over` says that the game is Domineering, which has an exact solver.
    pub fn new(game: K, nodes: Option<u64>, hands_over: bool, start: &Start) -> Self {
        // A table no larger than a move can fill stays in the processor's cache.
        let nodes_per_move = nodes.unwrap_or(move_time(start).as_millis() as u64 * NODES_PER_MS) as usize;
        let entries = (nodes_per_move / 4).max(1024).min(table_bytes(start) / 4 / size_of::<Entry>()).max(1);
        let engine = Engine::new::<K>(K::evaluator(), entries);
        let solver_bytes = (nodes_per_move * 16).min(table_bytes(start) / 2);
        let handover = hands_over.then(|| Handover::new(Size::of(&start.board), solver_bytes));
        Self { game, engine, handover, effort: Effort::new(nodes, start) }
    }
}

impl<K: Knowledge> Bot for Champion<K> {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let (game, engine) = (&self.game, &mut self.engine);
        let state = game.state_of_turn(turn);
        self.effort.spend(turn, game.urgency(&state), |meter| {
            let verdict = self.handover.as_mut().and_then(|handover| handover.solve(turn, meter));
            if let Some((Value::Win, winning)) = verdict {
                let info = json!({"depth": 0, "nodes": meter.work(), "score": WIN, "proven": "win"});
                return Answer::play_with_info(winning, info);
            }
            // All moves of a lost position are alike to the solver. The search finds one that keeps the game close.
            let found = engine.think(game, &state, meter, &mut Random::new(turn.seed));
            let mut info = json!({"depth": found.depth, "nodes": meter.work(), "score": found.score});
            if verdict.is_some() || is_proof(found.score) {
                info["proven"] = json!(if verdict.is_none() && found.score > 0 { "win" } else { "lose" });
            }
            Answer::play_with_info(game.notation(&state, found.best), info)
        })
    }
}
