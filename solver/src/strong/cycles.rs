//! Retrograde analysis of the positions from which a cycle can be reached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;

use super::entry::Entry;
use super::memory::{Full, Memory};
use super::stop::Stop;
use crate::stored::{Reader, Writer, damaged};
use crate::{Error, Value};

const NO_EDGE: u32 = u32::MAX;
const BATCH_MOVES: usize = 1024;

struct Node {
    /// The best of the moves that have a score.
    best: Entry,
    unscored_moves: u32,
    /// The head of the list of the moves that lead here.
    first_edge: u32,
    settled: bool,
}

struct Edge {
    /// The position moved from, doubled, plus one if the move gives the turn away.
    from: u32,
    next: u32,
}

/// Waiting positions that one thread has left. It hands them in many at a time, and so seldom takes the lock.
#[derive(Default)]
pub struct Batch {
    /// Each position's number, and the best of its moves that did not have to wait.
    positions: Vec<(u32, Entry)>,
    /// Each move as [`Edge::from`], and the position that it leads to.
    moves: Vec<(u32, u32)>,
}

impl Batch {
    /// Each of `moves` is the waiting position that it leads to, and whether it gives the turn away.
    pub fn add(&mut self, id: u32, best: Entry, moves: &[(u32, bool)], memory: &Memory) -> Result<(), Full> {
        memory.push(&mut self.positions, (id, best))?;
        memory.reserve(&mut self.moves, moves.len())?;
        self.moves.extend(moves.iter().map(|&(to, passes)| (id * 2 + u32::from(passes), to)));
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.moves.len() >= BATCH_MOVES
    }

    pub fn free(&mut self, memory: &Memory) {
        memory.free(&mut self.positions);
        memory.free(&mut self.moves);
    }
}

/// The positions that wait for a score, and the moves between them.
#[derive(Default)]
pub struct Waiting {
    /// By their numbers, of which a few are never used.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Waiting {
    /// Empties the batch.
    pub fn take_in(&mut self, batch: &mut Batch, memory: &Memory) -> Result<(), Full> {
        let ids = batch.positions.iter().map(|&(id, _)| id).chain(batch.moves.iter().map(|&(_, to)| to));
        self.extend_to(ids.max().map_or(0, |id| id + 1), memory)?;
        for (id, best) in batch.positions.drain(..) {
            self.nodes[id as usize].best = best;
        }
        batch.moves.drain(..).try_for_each(|(from, to)| self.link(from, to, memory))
    }

    fn extend_to(&mut self, nodes: u32, memory: &Memory) -> Result<(), Full> {
        let more = (nodes as usize).saturating_sub(self.nodes.len());
        memory.reserve(&mut self.nodes, more)?;
        // Room in the queue, which a position enters at most twice.
        memory.take(more * 2 * size_of::<(u32, u32)>())?;
        let new = || Node { best: Entry::UNSCORED, unscored_moves: 0, first_edge: NO_EDGE, settled: false };
        self.nodes.resize_with(self.nodes.len() + more, new);
        Ok(())
    }

    #[inline]
    fn link(&mut self, from: u32, to: u32, memory: &Memory) -> Result<(), Full> {
        let edge = u32::try_from(self.edges.len()).ok().filter(|&edge| edge != NO_EDGE).ok_or(Full)?;
        let next = std::mem::replace(&mut self.nodes[to as usize].first_edge, edge);
        self.nodes[from as usize / 2].unscored_moves += 1;
        memory.push(&mut self.edges, Edge { from, next })
    }

    /// Writes each position's best move so far, and the moves that lead to it. A [`Waiting::settle`] that was
    /// stopped does no harm: it has only raised the best moves to scores that are final.
    pub fn write(&self, out: &mut Writer) -> io::Result<()> {
        out.number(self.nodes.len() as u64)?;
        for node in &self.nodes {
            out.word(node.best.0)?;
            let mut next = node.first_edge;
            while next != NO_EDGE {
                out.word(self.edges[next as usize].from)?;
                next = self.edges[next as usize].next;
            }
            out.word(NO_EDGE)?;
        }
        Ok(())
    }

    /// Reads what [`Waiting::write`] wrote when all numbers were below `next_id`.
    pub fn read(input: &mut Reader, next_id: u32, memory: &Memory) -> Result<Self, Stop> {
        let (count, mut waiting) = (input.count()?, Self::default());
        let count = u32::try_from(count).ok().filter(|&count| count <= next_id).ok_or_else(damaged)?;
        waiting.extend_to(count, memory)?;
        for to in 0..count {
            waiting.nodes[to as usize].best = Entry(input.word()?);
            loop {
                match input.word()? {
                    NO_EDGE => break,
                    from if from / 2 < count => waiting.link(from, to, memory)?,
                    _ => return Err(damaged().into()),
                }
            }
        }
        Ok(waiting)
    }

    /// Spreads wins and losses backwards, nearest first, and then ties among the rest.
    pub fn settle(&mut self, mut tick: impl FnMut() -> Result<(), Error>) -> Result<(), Error> {
        let mut queue = BinaryHeap::with_capacity(2 * self.nodes.len());
        for goal in [Value::Win, Value::Tie] {
            for (id, node) in (0u32..).zip(&self.nodes) {
                let reached = !node.settled && node.best.value() == Some(goal);
                queue.extend(reached.then(|| Reverse((node.best.remoteness(), id))));
            }
            while let Some(Reverse((_, id))) = queue.pop() {
                tick()?;
                let node = &mut self.nodes[id as usize];
                if std::mem::replace(&mut node.settled, true) {
                    continue;
                }
                let (score, mut next) = (node.best, node.first_edge);
                while next != NO_EDGE {
                    let edge = &self.edges[next as usize];
                    next = edge.next;
                    let parent = &mut self.nodes[edge.from as usize / 2];
                    let offer = score.before(edge.from % 2 == 1).expect("a queued position has a score");
                    parent.unscored_moves -= 1;
                    let improves = offer > parent.best;
                    parent.best = parent.best.max(offer);
                    let lost = parent.unscored_moves == 0 && parent.best.value() == Some(Value::Lose);
                    if lost || (improves && offer.value() == Some(goal)) {
                        queue.push(Reverse((parent.best.remoteness(), edge.from / 2)));
                    }
                }
            }
        }
        Ok(())
    }

    /// A position's score, after [`Waiting::settle`].
    pub fn score(&self, id: u32) -> Entry {
        let node = &self.nodes[id as usize];
        if node.settled { node.best } else { Entry::DRAW }
    }
}
