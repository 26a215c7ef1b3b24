//! Who wins one position, and a best move, in a game without cycles.

mod bounds;
mod search;

use std::io;

use referee_rules::games::Domineering;
use referee_rules::{Game, Move, Position};

use self::search::Search;
use crate::stored::{Reader, Writer};
use crate::{Error, Limits, Value, domineering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// For the player to move.
    pub value: Value,
    /// A move that keeps the value. `None` only if the game is over.
    pub best: Option<Move>,
    /// The positions that the search entered, those that it settled at a glance included.
    pub nodes: u64,
}

/// Solves one position. Too little memory makes it slower, and is no error.
pub fn solve(game: &dyn Game, position: &Position, limits: &mut Limits) -> Result<Verdict, Error> {
    let mut solver = Solver::new(game, position, limits.memory)?;
    if let Some(mut checkpoint) = limits.resume() {
        solver.read(&mut checkpoint)?;
    }
    let verdict = solver.solve(position, limits);
    // A user's game fails if the signal that stops the solve comes in the middle of a move.
    if let Err(Error::Cancelled | Error::Rules(_)) = verdict {
        limits.save(&|out| solver.write(out));
    }
    verdict
}

/// Solves positions of one game and size, and keeps what it learns from one to the next.
pub(crate) enum Solver<'g> {
    Generic(Search<'g>),
    Domineering(domineering::Solver),
}

impl<'g> Solver<'g> {
    pub fn new(game: &'g dyn Game, sample: &Position, memory: usize) -> Result<Self, Error> {
        if game.default_max_plies().is_some() {
            return Err(Error::Cycles { game: game.name() });
        }
        if game.name() == Domineering.name() && domineering::takes(sample.size()) {
            return Ok(Self::Domineering(domineering::Solver::new(memory)));
        }
        Ok(Self::Generic(Search::new(game, sample, memory)))
    }

    pub fn solve(&mut self, position: &Position, limits: &mut Limits) -> Result<Verdict, Error> {
        match self {
            Self::Generic(search) => search.solve(position, limits),
            Self::Domineering(solver) => solver.solve(position, limits),
        }
    }

    fn write(&self, out: &mut Writer) -> io::Result<()> {
        match self {
            Self::Generic(search) => search.write(out),
            Self::Domineering(solver) => solver.write(out),
        }
    }

    fn read(&mut self, input: &mut Reader) -> Result<(), Error> {
        match self {
            Self::Generic(search) => search.read(input),
            Self::Domineering(solver) => solver.read(input),
        }
    }
}
