//! Retrograde analysis of the positions from which a cycle can be reached.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::entry::Entry;
use super::memory::{Full, Memory};
use super::stop::Stop;
use super::team::{locked, share};
use crate::stored::{Reader, Writer, damaged};
use crate::{Error, Value};

const NO_EDGE: u32 = u32::MAX;
const BATCH_MOVES: usize = 1024;
/// How many positions a thread settles at once.
const CHUNK_POSITIONS: usize = 512;

struct Node {
    /// The best of the moves that have a score.
    best: AtomicU32,
    /// The moves to waiting positions that are not known to lose.
    hopeful_moves: AtomicU32,
    /// The head of the list of the moves that lead here.
    first_edge: u32,
    settled: AtomicBool,
}

impl Node {
    fn new() -> Self {
        Self {
            best: Entry::UNSCORED.0.into(),
            hopeful_moves: 0.into(),
            first_edge: NO_EDGE,
            settled: false.into(),
        }
    }

    fn best(&self) -> Entry {
        Entry(self.best.load(Relaxed))
    }

    /// Takes the score of one of its moves. Gives its own score, if that move has decided it.
    #[inline]
    fn take_offer(&self, offer: Entry) -> Option<Entry> {
        let improves = offer > self.best() && offer.0 > self.best.fetch_max(offer.0, Relaxed);
        if offer.value() != Some(Value::Lose) {
            return improves.then_some(offer);
        }
        let can_lose = || self.best().value() == Some(Value::Lose);
        let was_last_hope = can_lose() && self.hopeful_moves.fetch_sub(1, AcqRel) == 1;
        was_last_hope.then(|| self.best())
    }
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
            self.nodes[id as usize].best = best.0.into();
        }
        batch.moves.drain(..).try_for_each(|(from, to)| self.link(from, to, memory))
    }

    fn extend_to(&mut self, nodes: u32, memory: &Memory) -> Result<(), Full> {
        let more = (nodes as usize).saturating_sub(self.nodes.len());
        memory.reserve(&mut self.nodes, more)?;
        // Room in the queue, which a position enters at most twice, and whose vectors may be half empty.
        memory.take(more * 4 * size_of::<u32>())?;
        self.nodes.resize_with(self.nodes.len() + more, Node::new);
        Ok(())
    }

    #[inline]
    fn link(&mut self, from: u32, to: u32, memory: &Memory) -> Result<(), Full> {
        let edge = u32::try_from(self.edges.len()).ok().filter(|&edge| edge != NO_EDGE).ok_or(Full)?;
        let next = std::mem::replace(&mut self.nodes[to as usize].first_edge, edge);
        *self.nodes[from as usize / 2].hopeful_moves.get_mut() += 1;
        memory.push(&mut self.edges, Edge { from, next })
    }

    /// Writes each position's best move so far, and the moves that lead to it. A [`Waiting::settle`] that was
    /// stopped does no harm: it has only raised the best moves to scores that are final.
    pub fn write(&self, out: &mut Writer) -> io::Result<()> {
        out.number(self.nodes.len() as u64)?;
        for node in &self.nodes {
            out.word(node.best().0)?;
            self.moves_to(node).try_for_each(|from| out.word(from))?;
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
            waiting.nodes[to as usize].best = input.word()?.into();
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

    /// Spreads wins and losses backwards, nearest first, and then ties among the rest. The threads share the
    /// positions of one remoteness, whose order makes no difference. `report` is called on this thread.
    pub fn settle(&self, threads: usize, mut report: impl FnMut() -> Result<(), Error>) -> Result<(), Stop> {
        let queue = Mutex::new(Queue::new());
        for goal in [Value::Win, Value::Tie] {
            let is_reached = |node: &Node| !node.settled.load(Relaxed) && node.best().value() == Some(goal);
            let reached = (0..).zip(&self.nodes).filter(|(_, node)| is_reached(node));
            enqueue(&queue, reached.map(|(id, node)| (node.best().remoteness(), id)));
            loop {
                let Some((_, ids)) = locked(&queue).pop_first() else { break };
                let threads = threads.min(ids.len() / CHUNK_POSITIONS);
                share(threads, ids.chunks(CHUNK_POSITIONS), &mut report, |chunk| {
                    enqueue(&queue, self.spread(chunk));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Settles these positions, and offers their scores to those that lead to them. Gives the remoteness and
    /// number of each that is now won, lost or tied.
    fn spread(&self, ids: &[u32]) -> Vec<(u32, u32)> {
        let mut reached = Vec::new();
        for node in ids.iter().map(|&id| &self.nodes[id as usize]) {
            if node.settled.load(Relaxed) {
                continue;
            }
            node.settled.store(true, Relaxed);
            let score = node.best();
            for from in self.moves_to(node) {
                let offer = score.before(from % 2 == 1).expect("a queued position has a score");
                let score = self.nodes[from as usize / 2].take_offer(offer);
                reached.extend(score.map(|score| (score.remoteness(), from / 2)));
            }
        }
        reached
    }

    /// The [`Edge::from`] of each move that leads to this position.
    fn moves_to(&self, node: &Node) -> impl Iterator<Item = u32> {
        let edge = |at: u32| self.edges.get(at as usize);
        std::iter::successors(edge(node.first_edge), move |last| edge(last.next)).map(|edge| edge.from)
    }

    /// A position's score, after [`Waiting::settle`].
    pub fn score(&self, id: u32) -> Entry {
        let node = &self.nodes[id as usize];
        if node.settled.load(Relaxed) { node.best() } else { Entry::DRAW }
    }
}

/// The numbers of the positions to settle, by their remoteness.
type Queue = BTreeMap<u32, Vec<u32>>;

fn enqueue(queue: &Mutex<Queue>, positions: impl IntoIterator<Item = (u32, u32)>) {
    let mut queue = locked(queue);
    for (remoteness, id) in positions {
        queue.entry(remoteness).or_default().push(id);
    }
}
