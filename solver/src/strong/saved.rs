//! A solution in a file. `docs/reference/long-solves.md` describes the format, which every later release must read.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use referee_rules::{Game, Position};

use super::entry::Entry;
use super::memory::Memory;
use super::table::{Order, Table};
use super::{Counts, Solution};
use crate::stored::{self, Kind, Reader, Writer};
use crate::{Error, Limits, keys};

/// The line by which a file names a game and the size of its board. That of a user's game says more.
pub fn subject(game: &dyn Game, position: &Position) -> String {
    format!("{} {}", game.name().escape_debug(), position.size())
}

impl<'g> Solution<'g> {
    /// The same solution gives the same bytes, however it was found.
    pub fn write(&self, out: &mut dyn Write, subject: &str) -> io::Result<()> {
        stored::write(out, Kind::Solution, subject, &|out| self.table.write(out, Order::Fixed))
    }

    /// The contents of a checkpoint, from which a solve gets this solution back.
    pub fn write_checkpoint(&self, out: &mut Writer) -> io::Result<()> {
        self.table.write(out, Order::Any)
    }

    /// Reads a solution of `subject`, to be asked about `root` and what follows. It need not hold `root`,
    /// and its counts are those of the whole file.
    pub fn read(
        path: &Path,
        subject: &str,
        game: &'g dyn Game,
        root: &Position,
        limits: &mut Limits,
    ) -> Result<Self, Error> {
        // The file is read twice, and to open a pipe would wait for its writer.
        if !path.metadata()?.is_file() {
            return Err(Error::File("it is not a plain file".into()));
        }
        let mut input = Reader::new(File::open(path)?, Kind::Solution)?;
        if input.subject != subject {
            return Err(Error::File(format!("it is for {}, but this is {subject}", input.subject)));
        }
        let (memory, mut counts) = (Memory::new(limits.memory), Counts::default());
        let count = |entry: Entry| entry.value().map(|value| counts.add(value)).is_some();
        let table = Table::read(&mut input, keys::of(game, root).len(), &memory, limits, count)?;
        Ok(Self { game, root: root.clone(), table, counts, bytes: memory.used() })
    }
}
