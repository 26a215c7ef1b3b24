//! `@perfect`: solves the whole game or reads its solution before it says `ready`, and then looks its moves up.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use referee_protocol::{Answer, Bot, Random, Start, Turn};
use referee_rules::{Game, Move, PLAYERS, Position};
use referee_solver::strong::{self, Solution};
use referee_solver::{Error, Limits, Score};
use serde_json::json;

use crate::effort::cpu_time;
use crate::model::Consulted;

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

/// `start` does not say who moves first, so there are two cases.
fn roots(game: &dyn Game, start: &Start) -> Vec<Position> {
    PLAYERS.into_iter().filter_map(|player| game.position(start.board.clone(), player).ok()).collect()
}

impl Library {
    /// A player that knows every position that can follow `start`, or why that takes too much.
    pub fn player(&mut self, game: &'static dyn Game, start: &Start) -> Result<Perfect, String> {
        let began = cpu_time();
        let roots = roots(game, start);
        let same_game = std::mem::replace(&mut self.game, game.name()) == game.name();
        self.solutions
            .retain(|solution| same_game && roots.iter().any(|root| solution.score(root).is_some()));
        for root in &roots {
            if self.solutions.iter().all(|solution| solution.score(root).is_none()) {
                let held: usize = self.solutions.iter().map(|solution| solution.bytes()).sum();
                let solution = strong::solve(game, root, &mut limits(start, began, held))
                    .map_err(|error| excuse(&format!("{} on {}", game.name(), root.size()), error))?;
                self.solutions.push(Rc::new(solution));
            }
        }
        Ok(Perfect(self.solutions.clone()))
    }
}

impl Bot for Perfect {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let position = Position::new(turn.board.clone(), turn.player);
        let moves =
            self.0.iter().flat_map(|solution| solution.moves(&position)).find(|moves| !moves.is_empty());
        choose(moves, turn)
    }
}

/// The same for a user's game. It keeps the scores of each position's moves, and so needs no rules in play.
#[derive(Clone)]
pub struct Tabulated {
    rules: Consulted,
    moves: Rc<HashMap<u128, Vec<(Move, Score)>>>,
}

fn key(position: &Position) -> u128 {
    position.described.as_ref().map_or(0, |described| described.key)
}

impl Tabulated {
    pub fn new(rules: Consulted) -> Self {
        Self { rules, moves: Rc::default() }
    }

    pub fn player(&mut self, start: &Start) -> Result<Self, String> {
        let root = self.rules.position();
        if !self.moves.contains_key(&key(&root)) {
            self.moves = Rc::default();
            // The table takes about half as much again as the positions do.
            let mut limits = limits(start, cpu_time(), memory(start) / 3);
            let excused = |error| excuse(&start.game, error);
            let game = self.rules.explore(&mut limits).map_err(excused)?;
            let solution = strong::solve(&*game, &root, &mut limits).map_err(excused)?;
            let scored = |(position, _)| {
                limits.report(0, 0)?;
                Ok((key(&position), solution.moves(&position)?))
            };
            self.moves =
                Rc::new(solution.positions().map(scored).collect::<Result<_, _>>().map_err(excused)?);
        }
        Ok(self.clone())
    }
}

impl Bot for Tabulated {
    fn answer(&mut self, turn: &Turn) -> Answer {
        choose(self.moves.get(&key(&self.rules.position())).cloned(), turn)
    }
}

/// How `@perfect` begins to say that it declines a game because of its file.
pub const UNUSABLE_SOLUTION: &str = "it cannot use the solution";

/// A solution that `solve --save` wrote. It is read before the first game.
pub struct SolutionFile {
    path: String,
    /// With its subject.
    read: Option<(String, Rc<Solution<'static>>)>,
}

impl SolutionFile {
    pub fn new(path: &str) -> Self {
        Self { path: path.into(), read: None }
    }

    pub fn player(&mut self, game: &'static dyn Game, start: &Start) -> Result<Perfect, String> {
        let board = Position::new(start.board.clone(), start.player);
        let solution = self.read(game, &strong::subject(game, &board), &board, start)?;
        self.require_any(&solution, &roots(game, start))?;
        Ok(Perfect(vec![solution]))
    }

    pub fn player_for(&mut self, rules: &Consulted, start: &Start) -> Result<Consulting, String> {
        let root = rules.position();
        let solution = self.read(rules.game(), rules.subject(), &root, start)?;
        self.require_any(&solution, &[root])?;
        Ok(Consulting { rules: rules.clone(), solution })
    }

    fn read(
        &mut self,
        game: &'static dyn Game,
        subject: &str,
        root: &Position,
        start: &Start,
    ) -> Result<Rc<Solution<'static>>, String> {
        if let Some((_, solution)) = self.read.as_ref().filter(|(read, _)| read == subject) {
            return Ok(solution.clone());
        }
        let read = Solution::read(self.path.as_ref(), subject, game, root, &mut limits(start, cpu_time(), 0));
        let solution = read.map_err(|error| match error {
            Error::Memory { .. } => self.excuse("it needs a larger --memory"),
            Error::Cancelled => self.excuse("reading it needs a longer --start-time"),
            _ => self.excuse(&error.to_string()),
        })?;
        Ok(self.read.insert((subject.into(), solution.into())).1.clone())
    }

    fn require_any(&self, solution: &Solution, roots: &[Position]) -> Result<(), String> {
        if roots.iter().any(|root| solution.score(root).is_some()) {
            return Ok(());
        }
        Err(self.excuse("it does not cover the position at which this game starts"))
    }

    fn excuse(&self, why: &str) -> String {
        format!("{UNUSABLE_SOLUTION} {:?}: {why}", self.path)
    }
}

/// Plays a user's game from a saved solution. At each turn it asks the game's program where the moves lead.
pub struct Consulting {
    rules: Consulted,
    solution: Rc<Solution<'static>>,
}

impl Bot for Consulting {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let moves = self.solution.moves(&self.rules.position()).unwrap_or_else(|why| self.rules.fail(why));
        choose(Some(moves), turn)
    }
}

fn memory(start: &Start) -> usize {
    (start.memory_bytes.unwrap_or(OWN_MEMORY) / 4 * 3) as usize
}

/// For a solve that began at this CPU time, beside `held` bytes.
fn limits(start: &Start, began: Duration, held: usize) -> Limits<'static> {
    // The rest of the time is for what the process did before, and for freeing the memory on failure.
    let deadline = began + Duration::from_millis(start.start_ms.unwrap_or(OWN_START_MS)).mul_f32(0.8);
    Limits::new(memory(start).saturating_sub(held)).progress(move |_| cpu_time() < deadline)
}

fn excuse(game: &str, error: Error) -> String {
    match error {
        Error::Memory { .. } => format!("it cannot solve {game} within --memory; try a smaller --size"),
        Error::Cancelled => format!("it cannot solve {game} within --start-time; try a smaller --size"),
        _ => format!("it cannot solve {game}: {error}"),
    }
}

/// Any of the best moves. It resigns a position that it does not know, as when a saved solution has the first
/// board only with the other player to move.
fn choose(moves: Option<Vec<(Move, Score)>>, turn: &Turn) -> Answer {
    let Some(mut moves) = moves.filter(|moves| !moves.is_empty()) else { return Answer::resign() };
    let best = moves.iter().fold(moves[0].1, |best, &(_, score)| best.max(score));
    let nodes = moves.len();
    moves.retain(|&(_, score)| score == best);
    let (chosen, _) = moves[Random::new(turn.seed).below(moves.len())];
    Answer::play_with_info(
        chosen,
        json!({"depth": best.remoteness, "nodes": nodes, "score": best.value.name()}),
    )
}
