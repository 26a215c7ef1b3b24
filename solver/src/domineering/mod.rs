//! Who wins a Domineering position: a search on bitboards, cut short by bounds on each side's moves.

mod bits;
mod board;
mod bound;
mod cpu;
mod order;
mod packing;
mod search;
mod shape;
mod side;
#[cfg(test)]
mod soundness;
mod strips;
mod table;
mod thermograph;

use std::sync::atomic::Ordering::Relaxed;

use referee_rules::{Player, Position, Size};

use self::bits::{Bits, Wide};
use self::board::{Board, Mirrors};
use self::search::{Team, Worker};
use self::shape::Shape;
use self::side::{Horizontal, Side, Vertical};
use self::table::Table;
use crate::stored::{Reader, Writer};
use crate::weak::Verdict;
use crate::{Error, Limits, Value};

/// Whether the specialist takes boards of this size: up to 16 rows and 15 columns.
pub fn takes(size: Size) -> bool {
    Wide::holds(size)
}

/// Makes the tables for a size now, which the first solve would else do. That can take a tenth of a second.
pub fn prepare(size: Size) {
    Shape::new(size);
}

/// The specialist. Its table stays valid from call to call, across games and sizes too.
pub struct Solver {
    table: Table,
    stores: u64,
}

impl Solver {
    /// A solver whose table grows as needed, to at most `memory` bytes.
    pub fn new(memory: usize) -> Self {
        Self { table: Table::new(memory), stores: 0 }
    }

    /// The contents of a checkpoint.
    pub(crate) fn write(&self, out: &mut Writer) -> std::io::Result<()> {
        self.table.write(out)
    }

    pub(crate) fn read(&mut self, input: &mut Reader) -> Result<(), Error> {
        self.table.read(input).map(|stores| self.stores += stores)
    }

    /// Solves on one thread, or gives `None` on a board that it does not [take](takes) or after
    /// `max_nodes` nodes, which it checks every thousand or so. What an unfinished search found is
    /// kept. The same calls in the same order give the same answers.
    pub fn solve_within(&mut self, position: &Position, max_nodes: u64) -> Option<Verdict> {
        let mut limits = Limits::new(0).progress(|progress| progress.count < max_nodes);
        takes(position.size()).then(|| self.solve(position, &mut limits).ok())?
    }

    /// Solves a board that it takes, within the threads, time and progress callback of `limits`.
    pub(crate) fn solve(&mut self, position: &Position, limits: &mut Limits) -> Result<Verdict, Error> {
        match (u128::holds(position.size()), position.player) {
            (true, Player::First) => self.solve_as::<u128, Vertical>(position, limits),
            (true, Player::Second) => self.solve_as::<u128, Horizontal>(position, limits),
            (false, Player::First) => self.solve_as::<Wide, Vertical>(position, limits),
            (false, Player::Second) => self.solve_as::<Wide, Horizontal>(position, limits),
        }
    }

    fn solve_as<B: Bits, S: Side>(
        &mut self,
        position: &Position,
        limits: &mut Limits,
    ) -> Result<Verdict, Error> {
        let (empty, mirrors) = (board::empty_cells::<B>(position), Mirrors::new::<B>(position.size()));
        let board = Board::new::<S>(empty, &mirrors);
        let mut nodes = 1;
        let winner = if board.empty.any() {
            self.search::<B, S>(&board, &mirrors, position.size(), &mut nodes, limits)?
        } else {
            // Only lines are left, and the first domino of one wastes nothing.
            S::dominoes(empty).places().next().filter(|_| board.spare > 0)
        };
        let ranker = order::Ranker::new::<S>(&board, &Shape::new(position.size()));
        let stubborn = || S::dominoes(empty).places().max_by_key(|&at| ranker.promise::<S>(at));
        let value = if winner.is_some() { Value::Win } else { Value::Lose };
        Ok(Verdict { value, best: winner.or_else(stubborn).map(board::move_at::<B>), nodes })
    }

    /// The place of a winning move. Whenever the table is full, the threads stop, it grows, and they
    /// start again, which soon leads them back to where they were.
    fn search<B: Bits, S: Side>(
        &mut self,
        board: &Board<B>,
        mirrors: &Mirrors,
        size: Size,
        nodes: &mut u64,
        limits: &mut Limits,
    ) -> Result<Option<u32>, Error> {
        loop {
            let (threads, bytes) = (limits.threads, self.table.bytes());
            if self.stores >= self.table.stores_before_growing() {
                self.table.grow(|| limits.report(*nodes, bytes))?;
                continue;
            }
            limits.report(*nodes, bytes)?;
            let room = self.table.stores_before_growing() - self.stores;
            let team = &Team::new(&self.table, mirrors, size, threads);
            let mut report = Ok(());
            let mut go_on = || {
                limits.save_if_due(&|out| self.write(out));
                report = limits.report(*nodes + team.nodes.load(Relaxed), bytes);
                report.is_ok() && team.stores.load(Relaxed) < room
            };
            let answer = std::thread::scope(|scope| {
                let help = || Worker::run::<S>(team, board, &mut || true).ok();
                // A thread that the system refuses only makes the team smaller.
                let helpers: Vec<_> = (1..threads)
                    .flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, help))
                    .collect();
                let own = Worker::run::<S>(team, board, &mut go_on).ok();
                helpers
                    .into_iter()
                    .fold(own, |answer, helper| answer.or(helper.join().expect("a search thread panicked")))
            });
            *nodes += team.nodes.load(Relaxed);
            self.stores += team.stores.load(Relaxed);
            match answer {
                Some(winner) => return Ok(winner),
                None => report?,
            }
        }
    }
}
