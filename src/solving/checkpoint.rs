//! The work of an unfinished solve, as a file in the user's cache. No trouble with that file ever stops a solve.

use std::cell::{Cell, OnceCell, RefCell};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use referee_rules::{Game, Position};
use referee_solver::stored::{self, Contents, Kind, Reader};

use crate::error::{Context, Result};
use crate::file::Replacement;
use crate::hash::Hash;
use crate::output::note;
use crate::process::machine::OWN_PROGRAM;
use crate::program::{cache, content_hash};
use crate::text;

const FOLDER: &str = "solves";
/// A solve that is stopped sooner leaves nothing.
const SHORT_SOLVE: Duration = Duration::from_secs(1);
/// The wait for the next checkpoint is as long as the solve has run, within these bounds.
const FIRST_WAIT: Duration = Duration::from_secs(5);
const USUAL_WAIT: Duration = Duration::from_secs(60);
/// It is also at least so many times as long as the last one took to write.
const WAIT_PER_WRITE: u32 = 40;
/// Files that have not been written for so long are removed: checkpoints, and the drafts that a kill has left.
const CHECKPOINT_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
const DRAFT_AGE: Duration = Duration::from_secs(600);

pub struct Checkpoint {
    /// It stands for the game, the position and the solver.
    name: String,
    is_fresh: bool,
    quiet: bool,
    began: Instant,
    due: Cell<Instant>,
    /// The digest of this referee. The tables of another build may mean something else.
    build: OnceCell<String>,
    /// The last file may still be on its way to the disk, which the solver need not wait for.
    finishing: RefCell<Option<JoinHandle<io::Result<()>>>>,
    is_saved: Cell<bool>,
    has_warned: Cell<bool>,
}

impl Checkpoint {
    /// `solver` tells the solvers of one position apart. A fresh one ignores the work of earlier runs.
    pub fn new(
        game: &'static dyn Game,
        position: &Position,
        solver: &str,
        is_fresh: bool,
        quiet: bool,
    ) -> Self {
        let mut key = Vec::new();
        game.push_key(position, &mut key);
        let name = Hash::new("checkpoint").field(solver).field(super::subject(game, position));
        let began = Instant::now();
        Self {
            name: name.fields(key.iter().map(|word| word.to_le_bytes())).hex(),
            is_fresh,
            quiet,
            began,
            due: Cell::new(began + FIRST_WAIT),
            build: OnceCell::new(),
            finishing: RefCell::default(),
            is_saved: false.into(),
            has_warned: false.into(),
        }
    }

    /// For a solve that has delivered its result.
    pub fn remove(self) {
        self.wait_for_disk();
        // Mostly there is none.
        if let Ok(folder) = cache::path(FOLDER) {
            let _ = fs::remove_file(folder.join(&self.name));
        }
    }

    /// For a solve that has not.
    pub fn leave(self) {
        self.wait_for_disk();
        if self.is_saved.get() && !self.quiet {
            note!("The progress is saved. Run the same command to resume.");
        }
    }

    fn build(&self) -> Result<&str> {
        if let Some(build) = self.build.get() {
            return Ok(build);
        }
        let digest = Hash::new("build").field(content_hash(Path::new(OWN_PROGRAM))?);
        Ok(self.build.get_or_init(|| digest.hex()))
    }

    /// `None` if there is none.
    fn open(&self, path: &Path) -> Result<Option<Reader>, Box<dyn std::error::Error>> {
        let file = match File::open(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            file => file?,
        };
        let reader = Reader::new(file, Kind::Checkpoint)?;
        if reader.subject != self.subject()? {
            return Err("it is from another solve, or another build of referee".into());
        }
        Ok(Some(reader))
    }

    fn subject(&self) -> Result<String> {
        Ok(format!("{} {}", self.name, self.build()?))
    }

    fn write(&self, contents: Contents) -> Result<()> {
        let (folder, subject) = (cache::folder(FOLDER)?, self.subject()?);
        remove_old_files(&folder);
        let what = format!("cannot write to {}", folder.display());
        let replacement = Replacement::private(&folder.join(&self.name)).system(&what)?;
        stored::write(&mut replacement.file(), Kind::Checkpoint, &subject, contents).system(&what)?;
        let finishing = std::thread::Builder::new().spawn(|| replacement.finish()).system(&what)?;
        self.finishing.replace(Some(finishing));
        Ok(())
    }

    fn wait_for_disk(&self) {
        let Some(finishing) = self.finishing.take() else { return };
        match finishing.join().expect("renaming a file does not panic") {
            Ok(()) => self.is_saved.set(true),
            Err(error) => self.warn(&error),
        }
    }

    fn warn(&self, why: &dyn std::fmt::Display) {
        self.is_saved.set(false);
        if !self.has_warned.replace(true) {
            note!(
                "warning: the latest progress of this solve is not saved: {}",
                text::plain(&why.to_string())
            );
        }
    }
}

impl referee_solver::Checkpoint for Checkpoint {
    fn resume(&self) -> Option<Reader> {
        let path = cache::path(FOLDER).ok().filter(|_| !self.is_fresh)?.join(&self.name);
        let reader = self.open(&path).unwrap_or_else(|why| {
            let why = text::plain(&format!("{}: {why}", path.display()));
            note!("warning: the solve starts again, because it cannot use the checkpoint {why}");
            None
        })?;
        if !self.quiet {
            note!("Resuming an earlier run. To start from the beginning, add --fresh.");
        }
        Some(reader)
    }

    fn is_due(&self) -> bool {
        Instant::now() >= self.due.get()
    }

    fn save(&self, contents: Contents) {
        if self.began.elapsed() < SHORT_SOLVE {
            return;
        }
        let saving = Instant::now();
        self.wait_for_disk();
        if let Err(error) = self.write(contents) {
            self.warn(&error);
        }
        let wait = self.began.elapsed().clamp(FIRST_WAIT, USUAL_WAIT).max(saving.elapsed() * WAIT_PER_WRITE);
        self.due.set(Instant::now() + wait);
    }
}

/// It only tidies, so it ignores whatever is in its way.
fn remove_old_files(folder: &Path) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = file.file_name().as_encoded_bytes().starts_with(b".");
        let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|date| date.elapsed().ok());
        if age > Some(if is_draft { DRAFT_AGE } else { CHECKPOINT_AGE }) {
            let _ = fs::remove_file(file.path());
        }
    }
}
