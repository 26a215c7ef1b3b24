//! A solve from its start or its checkpoint to its solution.
//!
//! The threads walk until the table is full or a checkpoint is due. They then give up their paths, and later begin
//! again at the root, which soon leads them back. So between two walks, all that is known is in [`Exploration`].

use std::io;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use referee_rules::{Game, PLAYERS, Position};

use super::cycles::Waiting;
use super::entry::Entry;
use super::memory::Memory;
use super::stop::Stop;
use super::table::{Order, Table};
use super::team::{Task, Team, locked, together};
use super::walk::Walk;
use super::{Counts, Solution};
use crate::stored::{Reader, Writer, damaged};
use crate::{Error, Limits, keys};

/// A small game is solved before many threads would have started.
const POSITIONS_PER_THREAD: u64 = 256;

/// What the threads share.
pub struct Exploration<'a> {
    pub game: &'a dyn Game,
    pub root: &'a Position,
    pub table: Table,
    pub memory: Memory,
    pub team: Team,
    pub waiting: Mutex<Waiting>,
    /// No waiting position has this number or a higher one.
    pub next_id: AtomicU32,
    pub found: AtomicU64,
    pub must_grow: AtomicBool,
}

pub fn explore<'g>(game: &'g dyn Game, root: &Position, limits: &mut Limits) -> Result<Solution<'g>, Error> {
    let mut exploration = Exploration {
        game,
        root,
        table: Table::new(keys::of(game, root).len()),
        memory: Memory::new(limits.memory),
        team: Team::default(),
        waiting: Mutex::default(),
        next_id: 0.into(),
        found: 0.into(),
        must_grow: true.into(),
    };
    if let Some(mut checkpoint) = limits.resume() {
        exploration.read(&mut checkpoint, limits).map_err(|stop| exploration.error(stop))?;
    }
    let solved = exploration.walk(limits).and_then(|()| exploration.settle(limits));
    match solved.map_err(|stop| exploration.error(stop)) {
        Ok(counts) => {
            let Exploration { table, memory, .. } = exploration;
            Ok(Solution { game, root: root.clone(), table, counts, bytes: memory.used() })
        }
        Err(Error::Cancelled) => {
            limits.save(&|out| exploration.write(out));
            Err(Error::Cancelled)
        }
        Err(error) => Err(error),
    }
}

impl Exploration<'_> {
    fn error(&self, stop: Stop) -> Error {
        stop.into_error(&self.memory, self.table.len())
    }

    fn walk(&mut self, limits: &mut Limits) -> Result<(), Stop> {
        loop {
            if std::mem::take(self.must_grow.get_mut()) {
                self.table.grow(&self.memory, limits)?;
            }
            self.team.add(Task { position: self.root.clone(), waiting_id: None }, &self.memory)?;
            let found = self.table.len();
            self.found = found.into();
            let threads = limits.threads.min(1 + (found / POSITIONS_PER_THREAD) as usize);
            let mut report = |found| {
                if limits.is_checkpoint_due() {
                    self.team.stop();
                }
                limits.report(found, self.memory.used())
            };
            together(threads, || Walk::run(self, &mut report), || Walk::run(self, &mut |_| Ok(())))?;
            if !self.team.restart() {
                return Ok(());
            }
            limits.save_if_due(&|out| self.write(out));
        }
    }

    /// Scores the positions that wait, and counts all.
    fn settle(&mut self, limits: &mut Limits) -> Result<Counts, Stop> {
        let (found, waiting) = (self.table.len(), &*locked(&self.waiting));
        waiting.settle(limits.threads, || limits.report(found, self.memory.used()))?;
        let counts = self.table.map(&self.memory, limits, |entry, counts: &mut Counts| {
            let entry = entry.waiting_id().map_or(entry, |id| waiting.score(id));
            counts.add(entry.value().expect("every position is scored or waiting"));
            entry
        })?;
        Ok(counts.into_iter().fold(Counts::default(), Counts::sum))
    }

    /// Writes the table. If positions wait, their moves follow, and those positions whose moves are not yet known.
    fn write(&self, out: &mut Writer) -> io::Result<()> {
        self.table.write(out, Order::Any)?;
        let next_id = self.next_id.load(Relaxed);
        if next_id == 0 {
            return Ok(());
        }
        out.word(next_id)?;
        locked(&self.waiting).write(out)?;
        self.team.with_tasks(|tasks| {
            for Task { position, waiting_id } in tasks {
                let Some(id) = *waiting_id else { continue };
                out.word(id)?;
                out.word(position.player.index() as u32)?;
                out.bytes(&position.board.cells().iter().map(|&cell| cell as u8).collect::<Vec<_>>())?;
            }
            Ok(())
        })
    }

    fn read(&mut self, input: &mut Reader, limits: &mut Limits) -> Result<(), Stop> {
        let accept = |entry: Entry| {
            entry == Entry::UNSCORED || entry.waiting_id().is_some() || entry.value().is_some()
        };
        self.table = Table::read(input, self.table.key_words(), &self.memory, limits, accept)?;
        self.must_grow = false.into();
        if input.is_at_end() {
            return Ok(());
        }
        let next_id = input.word()?;
        self.next_id = next_id.into();
        self.waiting = Waiting::read(input, next_id, &self.memory)?.into();
        while !input.is_at_end() {
            let (id, player, cells) = (input.word()?, input.word()?, input.bytes()?);
            let player = *PLAYERS.get(player as usize).ok_or_else(damaged)?;
            let mut position = Position::new(self.root.board.clone(), player);
            position.board.cells_mut().iter_mut().zip(cells).for_each(|(cell, byte)| *cell = byte as i8);
            self.team.add(Task { position, waiting_id: Some(id) }, &self.memory)?;
        }
        Ok(())
    }
}
