//! Retrograde analysis of the positions from which a cycle can be reached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::entry::Entry;
use super::memory::{Full, Memory};
use crate::{Error, Value};

const NO_EDGE: u32 = u32::MAX;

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

/// The positions that wait for a score, and the moves between them.
#[derive(Default)]
pub struct Waiting {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Waiting {
    pub fn add(&mut self, memory: &mut Memory) -> Result<u32, Full> {
        let id = u32::try_from(self.nodes.len()).ok().filter(|&id| id < Entry::MAX).ok_or(Full)?;
        memory.reserve(&mut self.nodes, 1)?;
        // Room in the queue, which a position enters at most twice.
        memory.take(2 * size_of::<(u32, u32)>())?;
        let best = Entry::UNSCORED;
        self.nodes.push(Node { best, unscored_moves: 0, first_edge: NO_EDGE, settled: false });
        Ok(id)
    }

    pub fn link(&mut self, from: u32, to: u32, passes: bool, memory: &mut Memory) -> Result<(), Full> {
        let edge = u32::try_from(self.edges.len()).ok().filter(|&edge| edge != NO_EDGE).ok_or(Full)?;
        memory.reserve(&mut self.edges, 1)?;
        let next = std::mem::replace(&mut self.nodes[to as usize].first_edge, edge);
        self.edges.push(Edge { from: from * 2 + u32::from(passes), next });
        self.nodes[from as usize].unscored_moves += 1;
        Ok(())
    }

    /// Records the best of a position's moves that did not have to wait.
    pub fn set_best(&mut self, id: u32, best: Entry) {
        self.nodes[id as usize].best = best;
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
