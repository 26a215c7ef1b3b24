//! All positions of a user's game, for the strong solver.
//!
//! The solver would ask for one move at a time, and wait for each. This asks for many at once, of a process
//! on each core, and the solver then walks the result without any.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use referee_rules::{Effect, Game, Move, Outcome, Position, RulesError, Sizes};
use referee_solver::{Error as Unsolved, Limits};

use super::OwnGame;
use super::connection::Connection;
use super::search::{described, index_of, push_key, write_step};
use crate::error::Result;
use crate::hash::Hash;
use crate::sync::{self, Task, locked};

/// Positions are expanded in rounds, with a look at the limits after each. A round begins with so many, and
/// grows until it takes that long.
const FIRST_ROUND: usize = 256;
const ROUND_TIME: Duration = Duration::from_millis(100);
/// What a position takes beside its text, cells and moves, and what each move takes.
const POSITION_BYTES: usize = 350;
const MOVE_BYTES: usize = 24;

pub struct Graph {
    game: &'static OwnGame,
    /// In the order in which they were found, with the numbers of the positions that their moves lead to.
    nodes: Vec<(Position, Vec<u32>)>,
    /// The numbers of the positions: by their keys, and by the hashes of the lines that gave them.
    numbers: HashMap<u128, u32>,
    pub bytes: usize,
}

/// A move, by the number of its position and its index there.
type Edge = (usize, usize);

impl Graph {
    /// The inner error is a limit that was reached.
    pub fn explore(
        game: &'static OwnGame,
        root: &Position,
        limits: &mut Limits,
    ) -> Result<Result<Self, Unsolved>> {
        let mut graph = Self { game, nodes: Vec::new(), numbers: HashMap::new(), bytes: 0 };
        graph.add(root.clone());
        let mut connections = vec![game.connect()?];
        let (mut expanded, mut round_size) = (0, FIRST_ROUND);
        while expanded < graph.nodes.len() {
            let (round, began) = (expanded..graph.nodes.len().min(expanded + round_size), Instant::now());
            let is_full = round.len() == round_size;
            if is_full && connections.len() < limits.threads {
                connections.push(game.connect()?);
            }
            expanded = round.end;
            let moves_of = |node: usize| {
                (0..described(&graph.nodes[node].0).legal.len()).map(move |index| (node, index))
            };
            let edges: Vec<Edge> = round.flat_map(moves_of).collect();
            let share = edges.len().div_ceil(connections.len()).max(1);
            let shared = &Mutex::new(&mut graph);
            let tasks = connections.iter_mut().zip(edges.chunks(share));
            let tasks =
                tasks.map(|(connection, edges)| Box::new(move || follow(shared, connection, edges)) as Task);
            sync::run_together(tasks, &AtomicBool::new(false))?;
            if is_full && began.elapsed() < ROUND_TIME {
                round_size *= 2;
            }

            let positions = graph.nodes.len() as u64;
            if graph.bytes > limits.memory {
                return Ok(Err(Unsolved::Memory { limit: limits.memory, positions }));
            } else if let Err(cancelled) = limits.report(positions, graph.bytes) {
                return Ok(Err(cancelled));
            }
        }
        connections.into_iter().for_each(|connection| game.give_back(connection));
        limits.memory -= graph.bytes;
        Ok(Ok(graph))
    }

    /// Gives the position's number.
    fn add(&mut self, position: Position) -> u32 {
        let about = described(&position);
        let (next, moves) = (self.nodes.len() as u32, about.legal.len());
        let number = *self.numbers.entry(about.key).or_insert(next);
        if number == next {
            let spelled: usize = about.legal_json.iter().map(|json| json.len() + MOVE_BYTES).sum();
            self.bytes += POSITION_BYTES
                + about.text.len()
                + position.board.cells().len()
                + moves * MOVE_BYTES
                + spelled;
            self.nodes.push((position, vec![0; moves]));
        }
        number
    }
}

/// Asks where these moves lead.
fn follow(graph: &Mutex<&mut Graph>, connection: &mut Connection, mut edges: &[Edge]) -> Result<()> {
    let mut lines = Vec::new();
    while !edges.is_empty() {
        lines.clear();
        let (mut count, shared) = (0, locked(graph));
        for &(node, index) in edges {
            let before = lines.len();
            write_step(&shared.nodes[node].0, index, &mut lines);
            if count > 0 && lines.len() > connection.batch_bytes() {
                lines.truncate(before);
                break;
            }
            count += 1;
        }
        drop(shared);
        connection.send_steps(&lines)?;
        for (at, &(node, index)) in edges[..count].iter().enumerate() {
            let line = Hash::new("line").field(connection.hear_step(at)?).wide();
            let known = locked(graph).numbers.get(&line).copied();
            let number = match known {
                Some(number) => number,
                None => {
                    let position = connection.searched_state()?.to_position();
                    locked(graph).add(position)
                }
            };
            let mut shared = locked(graph);
            shared.numbers.insert(line, number);
            shared.nodes[node].1[index] = number;
        }
        edges = &edges[count..];
    }
    Ok(())
}

impl Game for Graph {
    fn name(&self) -> &'static str {
        self.game.name()
    }

    fn sizes(&self) -> Sizes {
        self.game.sizes()
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        self.game.push_legal(position, moves);
    }

    fn play(&self, position: &mut Position, chosen: Move) -> Result<Effect, RulesError> {
        let (known, children) = &self.nodes[self.numbers[&described(position).key] as usize];
        position.clone_from(&self.nodes[children[index_of(known, chosen)] as usize].0);
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.game.outcome(position)
    }

    fn why_illegal(&self, position: &Position, chosen: Move) -> String {
        self.game.why_illegal(position, chosen)
    }

    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        push_key(position, key);
    }
}
