//! One thread's search for a winning move.
//!
//! All threads search the same tree and share what they find through the table. High in the tree, a
//! thread puts off a move that another is busy with, and drops a position that another has settled.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use referee_rules::Size;

use super::bits::Bits;
use super::board::{Board, Mirrors};
use super::cpu;
use super::order::Ranker;
use super::shape::Shape;
use super::side::Side;
use super::table::Table;

const NODES_PER_POLL: u64 = 1024;
/// Threads keep out of each other's way on boards with at least this many empty cells.
const SHARED_CELLS: i32 = 36;
const BUSY_SLOTS: usize = 4096;

/// What the threads share.
pub struct Team<'a> {
    pub table: &'a Table,
    pub mirrors: &'a Mirrors,
    shape: Shape,
    pub stop: AtomicBool,
    pub nodes: AtomicU64,
    pub stores: AtomicU64,
    /// Marks of the positions being searched. Only a hint, and empty for a team of one.
    busy: Vec<AtomicU64>,
}

impl<'a> Team<'a> {
    pub fn new(table: &'a Table, mirrors: &'a Mirrors, size: Size, threads: usize) -> Self {
        let busy = (0..if threads > 1 { BUSY_SLOTS } else { 0 }).map(|_| AtomicU64::new(0)).collect();
        Self {
            table,
            mirrors,
            shape: Shape::new(size),
            stop: false.into(),
            nodes: 0.into(),
            stores: 0.into(),
            busy,
        }
    }
}

/// Why the search gives up positions on its path: all of them, or those below a settled shared one.
#[derive(Clone, Copy)]
pub enum Unwind {
    All,
    Settled { depth: usize, wins: bool },
}

pub struct Worker<'a, B> {
    team: &'a Team<'a>,
    /// Asked at each poll whether to go on.
    go_on: &'a mut dyn FnMut() -> bool,
    nodes: u64,
    polled_nodes: u64,
    unpolled_stores: u64,
    /// The moves of every position on the path, each as its promise and, in the low byte, its place.
    moves: Vec<i32>,
    /// The hash and spare moves of the shared positions on the path.
    path: Vec<(u128, i32)>,
    bits: std::marker::PhantomData<B>,
}

impl<'a, B: Bits> Worker<'a, B> {
    /// The place of a winning move on `board`, which must have a region that both sides can play in.
    pub fn run<S: Side>(
        team: &'a Team<'a>,
        board: &Board<B>,
        go_on: &'a mut dyn FnMut() -> bool,
    ) -> Result<Option<u32>, Unwind> {
        let (moves, path, bits) = (Vec::new(), Vec::new(), std::marker::PhantomData);
        let mut worker =
            Self { team, go_on, nodes: 0, polled_nodes: 0, unpolled_stores: 0, moves, path, bits };
        let result = cpu::expand::<B, S>(&mut worker, board);
        team.stop.store(true, Relaxed);
        worker.publish();
        result
    }

    /// Searches the moves of `S` until one wins, and gives its place.
    #[inline(always)]
    pub fn expand<S: Side>(&mut self, board: &Board<B>) -> Result<Option<u32>, Unwind> {
        if self.nodes - self.polled_nodes >= NODES_PER_POLL {
            self.poll()?;
        }
        let cells = board.empty.count();
        let shared = !self.team.busy.is_empty() && cells >= SHARED_CELLS;
        let first = self.moves.len();
        let ranker = Ranker::new::<S>(board, &self.team.shape);
        for at in ranker.moves::<S>().places() {
            if let Some(promise) = ranker.promise::<S>(at) {
                self.moves.push(promise << 8 | at as i32);
            }
        }
        let end = self.moves.len();
        self.moves[first..].sort_unstable_by(|a, b| b.cmp(a));

        let mut next = first;
        let winner = loop {
            let Some(&ranked) = self.moves.get(next) else { break None };
            let at = (ranked & 0xff) as u32;
            let child = board.after::<S>(at, self.team.mirrors);
            // The first move is likely to win, so every thread helps with it.
            let may_wait = shared && (first + 1..end).contains(&next);
            next += 1;
            if may_wait && self.is_busy(child.hash::<S::Other>()) {
                self.moves.push(ranked);
                continue;
            }
            let length = self.moves.len();
            if !self.wins::<S::Other>(&child, shared)? {
                break Some(at);
            }
            self.moves.truncate(length);
        };
        self.moves.truncate(first);
        Ok(winner)
    }

    /// Whether `S`, who is to move, wins.
    #[inline(always)]
    fn wins<S: Side>(&mut self, board: &Board<B>, shared: bool) -> Result<bool, Unwind> {
        let (table, hash) = (self.team.table, board.hash::<S>());
        table.prefetch(hash);
        self.nodes += 1;
        if self.team.shape.surely_wins::<B, S>(board) {
            return Ok(true);
        }
        if let Some(wins) = table.wins(hash, board.spare) {
            return Ok(wins);
        }
        if self.team.shape.surely_loses::<B, S>(board) {
            return Ok(false);
        }

        let nodes_before = self.nodes;
        if shared {
            self.busy_slot(hash).store(hash as u64, Relaxed);
            self.path.push((hash, board.spare));
        }
        let result = cpu::expand::<B, S>(self, board);
        if shared {
            self.busy_slot(hash).store(0, Relaxed);
            self.path.pop();
            if let Err(Unwind::Settled { depth, wins }) = result
                && depth == self.path.len()
            {
                return Ok(wins);
            }
        }
        let wins = result?.is_some();
        table.store(hash, board.spare, wins, self.nodes - nodes_before);
        self.unpolled_stores += 1;
        Ok(wins)
    }

    fn busy_slot(&self, hash: u128) -> &AtomicU64 {
        &self.team.busy[hash as usize % BUSY_SLOTS]
    }

    fn is_busy(&self, hash: u128) -> bool {
        self.busy_slot(hash).load(Relaxed) == hash as u64
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Unwind> {
        self.publish();
        if self.team.stop.load(Relaxed) || !(self.go_on)() {
            return Err(Unwind::All);
        }
        for (depth, &(hash, spare)) in self.path.iter().enumerate() {
            if let Some(wins) = self.team.table.wins(hash, spare) {
                return Err(Unwind::Settled { depth, wins });
            }
        }
        Ok(())
    }

    fn publish(&mut self) {
        self.team.nodes.fetch_add(self.nodes - self.polled_nodes, Relaxed);
        self.team.stores.fetch_add(self.unpolled_stores, Relaxed);
        (self.polled_nodes, self.unpolled_stores) = (self.nodes, 0);
    }
}
