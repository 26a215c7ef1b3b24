//! All positions of a user's game, for the strong solver.
//!
//! The solver would ask for one move at a time, and wait for each. This asks for many at once, of a process
//! on each core, and the solver then walks the result without any.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use referee_rules::{Board, Described, Effect, Game, Move, Outcome, Player, Position, RulesError, Sizes};
use referee_solver::stored::{Reader, Writer, damaged};
use referee_solver::{Error as Unsolved, Limits};
use serde::{Deserialize, Serialize};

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
    /// So many of the first positions have had their moves followed.
    expanded: usize,
    pub bytes: usize,
}

/// A position in a checkpoint.
#[derive(Serialize, Deserialize)]
struct Kept {
    board: Board,
    player: Player,
    text: Box<str>,
    key: u128,
    legal: Vec<Move>,
    legal_json: Vec<Box<str>>,
    is_over: bool,
    winner: Option<Player>,
    children: Vec<u32>,
}

/// A move, by the number of its position and its index there.
type Edge = (usize, usize);

impl Graph {
    /// The inner error is a limit that was reached. It goes on from the checkpoint of `limits`, and saves its work there.
    pub fn explore(
        game: &'static OwnGame,
        root: &Position,
        limits: &mut Limits,
    ) -> Result<Result<Self, Unsolved>> {
        let mut graph = Self { game, nodes: Vec::new(), numbers: HashMap::new(), expanded: 0, bytes: 0 };
        if let Some(mut checkpoint) = limits.resume()
            && let Err(unread) = graph.read(&mut checkpoint, limits)
        {
            return Ok(Err(unread));
        }
        graph.add(root.clone());
        let expanded = graph.expand(limits);
        if matches!(expanded, Ok(Ok(()))) {
            limits.memory = limits.memory.saturating_sub(graph.bytes);
        } else {
            limits.save(&|out| graph.write_checkpoint(out));
        }
        Ok(expanded?.map(|()| graph))
    }

    fn expand(&mut self, limits: &mut Limits) -> Result<Result<(), Unsolved>> {
        let game = self.game;
        let mut connections = vec![game.connect()?];
        let mut round_size = FIRST_ROUND;
        while self.expanded < self.nodes.len() {
            let end = self.nodes.len().min(self.expanded + round_size);
            let (round, began) = (self.expanded..end, Instant::now());
            let is_full = round.len() == round_size;
            if is_full && connections.len() < limits.threads {
                connections.push(game.connect()?);
            }
            let moves_of =
                |node: usize| (0..described(&self.nodes[node].0).legal.len()).map(move |index| (node, index));
            let edges: Vec<Edge> = round.flat_map(moves_of).collect();
            let share = edges.len().div_ceil(connections.len()).max(1);
            let shared = &Mutex::new(&mut *self);
            let tasks = connections.iter_mut().zip(edges.chunks(share));
            let tasks =
                tasks.map(|(connection, edges)| Box::new(move || follow(shared, connection, edges)) as Task);
            sync::run_together(tasks, &AtomicBool::new(false))?;
            self.expanded = end;
            if is_full && began.elapsed() < ROUND_TIME {
                round_size *= 2;
            }
            if let Err(reached) = self.check(limits) {
                return Ok(Err(reached));
            }
            limits.save_if_due(&|out| self.write_checkpoint(out));
        }
        connections.into_iter().for_each(|connection| game.give_back(connection));
        Ok(Ok(()))
    }

    fn check(&self, limits: &mut Limits) -> Result<(), Unsolved> {
        let positions = self.nodes.len() as u64;
        if self.bytes > limits.memory {
            return Err(Unsolved::Memory { limit: limits.memory, positions });
        }
        limits.report(positions, self.bytes)
    }

    pub fn write_checkpoint(&self, out: &mut Writer) -> io::Result<()> {
        out.number(self.expanded as u64)?;
        for (position, children) in &self.nodes {
            let about = described(position);
            let kept = Kept {
                board: position.board.clone(),
                player: position.player,
                text: about.text.clone(),
                key: about.key,
                legal: about.legal.clone(),
                legal_json: about.legal_json.clone(),
                is_over: about.outcome.is_some(),
                winner: if let Some(Outcome::Won(winner)) = about.outcome { Some(winner) } else { None },
                children: children.clone(),
            };
            out.bytes(&serde_json::to_vec(&kept)?)?;
        }
        Ok(())
    }

    fn read(&mut self, input: &mut Reader, limits: &mut Limits) -> Result<(), Unsolved> {
        self.expanded = input.count()?;
        while !input.is_at_end() {
            let Kept { board, player, text, key, legal, legal_json, is_over, winner, children } =
                serde_json::from_slice(&input.bytes()?).map_err(|_| damaged())?;
            let outcome = is_over.then_some(winner.map_or(Outcome::Tie, Outcome::Won));
            let mut position = Position::new(board, player);
            position.described = Some(Arc::new(Described { text, key, legal, legal_json, outcome }));
            let number = self.add(position);
            self.nodes[number as usize].1 = children;
            self.check(limits)?;
        }
        Ok(())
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
