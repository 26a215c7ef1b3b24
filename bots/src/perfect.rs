//! `@perfect`: solves the whole game before it says `ready`, and then looks its moves up.

use std::rc::Rc;
use std::time::Duration;

use referee_protocol::{Answer, Bot, Random, Start, Turn};
use referee_rules::{Game, Player, Position};
use referee_solver::strong::{self, Solution};
use referee_solver::{Error, Limits};
use serde_json::json;

use crate::effort::cpu_time;

/// The limits that it sets itself where the referee sets none.
const OWN_START_MS: u64 = 60_000;
const OWN_MEMORY: u64 = 1 << 30;

type Solutions = Vec<Rc<Solution<'static>>>;

/// The solutions of the last game, which usually cover the next.
#[derive(Default)]
pub struct Library {
    game: &'static str,
    solutions: Solutions,
}

pub struct Perfect(Solutions);

impl Library {
    /// A player that knows every position that can follow `start`, or why that takes too much.
    pub fn player(&mut self, game: &'static dyn Game, start: &Start) -> Result<Perfect, String> {
        // The rest of the time is for what the process did before, and for freeing the memory on failure.
        let deadline =
            cpu_time() + Duration::from_millis(start.start_ms.unwrap_or(OWN_START_MS)).mul_f32(0.8);
        let memory = (start.memory_bytes.unwrap_or(OWN_MEMORY) / 4 * 3) as usize;
        // `start` does not say who moves first, so both cases are solved.
        let roots: Vec<Position> = [Player::First, Player::Second]
            .into_iter()
            .filter_map(|player| game.position(start.board.clone(), player).ok())
            .collect();
        let same_game = std::mem::replace(&mut self.game, game.name()) == game.name();
        self.solutions
            .retain(|solution| same_game && roots.iter().any(|root| solution.score(root).is_some()));
        for root in &roots {
            if self.solutions.iter().all(|solution| solution.score(root).is_none()) {
                let held: usize = self.solutions.iter().map(|solution| solution.bytes()).sum();
                let mut limits = Limits::new(memory.saturating_sub(held)).progress(|_| cpu_time() < deadline);
                let solution = strong::solve(game, root, &mut limits).map_err(|error| {
                    let cannot = format!("it cannot solve {} on {}", game.name(), root.size());
                    match error {
                        Error::Memory { .. } => format!("{cannot} within --memory; try a smaller --size"),
                        Error::Cancelled => format!("{cannot} within --start-time; try a smaller --size"),
                        _ => format!("{cannot}: {error}"),
                    }
                })?;
                self.solutions.push(Rc::new(solution));
            }
        }
        Ok(Perfect(self.solutions.clone()))
    }
}

impl Bot for Perfect {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let position = Position::new(turn.board.clone(), turn.player);
        // A position that cannot follow from the start is one that no referee sends.
        let Some(mut moves) =
            self.0.iter().map(|solution| solution.moves(&position)).find(|moves| !moves.is_empty())
        else {
            return Answer::resign();
        };
        let best = moves.iter().fold(moves[0].1, |best, &(_, score)| best.max(score));
        let nodes = moves.len();
        moves.retain(|&(_, score)| score == best);
        let (chosen, _) = moves[Random::new(turn.seed).below(moves.len())];
        Answer::play_with_info(
            chosen,
            json!({"depth": best.remoteness, "nodes": nodes, "score": best.value.name()}),
        )
    }
}
