//! The solutions that `solve --save` writes.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bytesize::ByteSize;
use referee_rules::{Game, Position};
use referee_solver::Limits;
use referee_solver::strong::{self, Solution};

use crate::error::{Error, Result};
use crate::own::OwnGame;
use crate::{interrupt, text};

/// The line by which a file says what was solved.
pub fn subject(game: &'static dyn Game, position: &Position) -> String {
    OwnGame::of(game).map_or_else(|| strong::subject(game, position), OwnGame::subject)
}

/// Reads a solution of `subject`, to be asked about `root` and what follows.
pub fn read_solution<'g>(
    path: &Path,
    subject: &str,
    rules: &'g dyn Game,
    root: &Position,
    limits: &mut Limits,
) -> Result<Solution<'g>> {
    Solution::read(path, subject, rules, root, limits).map_err(|why| {
        let what = format!("cannot use the solution {}", path.display());
        match why {
            referee_solver::Error::Cancelled => Error::Interrupted,
            referee_solver::Error::Memory { limit, .. } => {
                Error::System(format!("{what}: it does not fit in {} of memory", ByteSize(limit as u64)))
            }
            _ => Error::input(text::plain(&format!(
                "{what}: {why}. It needs a complete file from `referee solve --save`, with the same --game \
                 and --size"
            ))),
        }
    })
}

/// A solution that is read once for all the games of a log.
pub struct SolutionFile {
    path: PathBuf,
    /// With its subject.
    read: RefCell<Option<(String, Rc<Solution<'static>>)>>,
}

impl SolutionFile {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), read: RefCell::default() }
    }

    /// Fails unless the file is for this game and the size of this position.
    pub fn solution(&self, game: &'static dyn Game, start: &Position) -> Result<Rc<Solution<'static>>> {
        let subject = subject(game, start);
        if let Some((_, solution)) = self.read.borrow().as_ref().filter(|(read, _)| *read == subject) {
            return Ok(solution.clone());
        }
        let mut limits = Limits::new(super::default_memory()).progress(|_| interrupt::check().is_ok());
        let solution = Rc::new(read_solution(&self.path, &subject, game, start, &mut limits)?);
        self.read.replace(Some((subject, solution.clone())));
        Ok(solution)
    }
}
