//! `@champion`: a selective alpha-beta search with a tuned evaluation, and in Domineering the exact solver.

mod chain_reaction;
mod domineering;
mod handover;
pub mod knowledge;
pub mod search;
mod table;
mod traps;
pub mod weights;

use referee_protocol::{Answer, Bot, Random, Start, Turn};
use referee_solver::Value;
use serde_json::json;

use self::handover::{Handover, is_within_reach};
use self::knowledge::{Knowledge, LARGEST_GUESS};
use self::search::{Engine, Finding, WIN, is_proof};
use self::table::Entry;
use self::traps::{PLAYOUT_WEIGHTS, Trapper};
use self::weights::Weights;
use crate::effort::{Effort, move_time, table_bytes};
use crate::model::rounded;

/// About what the search does in a millisecond. Only the sizes of tables depend on it.
const NODES_PER_MS: u64 = 8_000;
/// A score below this, at this depth or more, is taken for a loss. It stands for one chance in five.
const HOPELESS: i32 = -350;
const SURE_DEPTH: i32 = 6;

pub(crate) struct Champion<K> {
    game: K,
    engine: Engine,
    endgame: Option<Endgame>,
    effort: Effort,
}

/// What only Domineering has.
struct Endgame {
    handover: Handover,
    playout_weights: Weights,
}

impl<K: Knowledge> Champion<K> {
    /// `hands_over` says that the game is Domineering, which has an exact solver.
    pub fn new(game: K, nodes: Option<u64>, hands_over: bool, start: &Start) -> Self {
        // A table no larger than a move can fill stays in the processor's cache.
        let nodes_per_move = nodes.unwrap_or(move_time(start).as_millis() as u64 * NODES_PER_MS) as usize;
        let entries = (nodes_per_move / 4).max(1024).min(table_bytes(start) / 4 / size_of::<Entry>()).max(1);
        let engine = Engine::new::<K>(Weights::parse(K::WEIGHTS), entries);
        let endgame = hands_over.then(|| Endgame {
            handover: Handover::new((nodes_per_move * 16).min(table_bytes(start) / 2)),
            playout_weights: Weights::parse(PLAYOUT_WEIGHTS),
        });
        Self { game, engine, endgame, effort: Effort::new(nodes, start) }
    }
}

impl<K: Knowledge> Bot for Champion<K> {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let (game, engine) = (&self.game, &mut self.engine);
        let state = game.state_of_turn(turn);
        self.effort.spend(turn, game.urgency(&state), |meter| {
            let verdict = self.endgame.as_mut().and_then(|endgame| endgame.handover.solve(turn, meter));
            if let Some((Value::Win, winning)) = verdict {
                let info = json!({"depth": 0, "nodes": meter.work(), "score": WIN, "proven": "win"});
                return Answer::play_with_info(winning, info);
            }
            // All moves of a lost position are alike to the solver. The search finds one that keeps the game
            // close. With many moves left that is the best hope; with few, a trap is.
            let endgame = self.endgame.as_ref().filter(|_| is_within_reach(turn) && turn.legal.len() > 1);
            let needs_trap = |found: &Finding| {
                let looks_lost = found.depth >= SURE_DEPTH && (verdict.is_some() || found.score < HOPELESS);
                endgame.is_some() && (looks_lost || found.score < -LARGEST_GUESS)
            };
            let found = engine.think(game, &state, meter, &mut Random::new(turn.seed), needs_trap);
            let trap = endgame.filter(|_| needs_trap(&found)).map(|Endgame { playout_weights, .. }| {
                meter.stop_at_aim();
                Trapper { game, weights: engine.weights(), playout_weights, meter }.best(&state, found.best)
            });

            let mut info = json!({"depth": found.depth, "nodes": meter.work(), "score": found.score});
            if verdict.is_some() || is_proof(found.score) {
                info["proven"] = json!(if verdict.is_none() && found.score > 0 { "win" } else { "lose" });
            }
            if let Some((_, hope)) = trap {
                info["hope"] = json!(rounded(hope.into()));
            }
            Answer::play_with_info(game.notation(&state, trap.map_or(found.best, |(mv, _)| mv)), info)
        })
    }
}
