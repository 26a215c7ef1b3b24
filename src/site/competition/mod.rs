//! A competition, run from one folder.
//!
//! One thread watches `bots/`, a few judge entries and uploads, one for each job plays the missing games, and
//! one publishes snapshots. They meet only in the roster and the results. What goes wrong in one of them is
//! told on stderr and tried again: nothing but a signal or a panic stops the site.

mod entry;
mod folder;
mod judge;
mod play;
mod qualify;
mod results;
mod roster;
mod served;
mod threads;
pub mod tokens;
mod upload;
mod watch;

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

pub use folder::Folder;
use play::Queue;
use qualify::Qualifier;
use results::{Results, Shelf, Version};
use roster::Roster;
pub use served::Served;
pub use threads::panicked;
pub use upload::{MAX_UPLOAD, Refusal};

use super::snapshot::{Course, Snapshot};
use crate::arena::pool::{self, locked};
use crate::arena::{Schedule, Settings, Setup};
use crate::error::{Error, Result};
use crate::hash::Hash;
use crate::log::Record;
use crate::output::note;
use crate::stats::Conditions;
use crate::view::film::{Film, Viewer};
use crate::view::standings;
use crate::{interrupt, text};

/// How long a thread with nothing to do waits before it looks again.
const NAP: Duration = Duration::from_millis(200);
/// How long work waits that failed through no entrant's fault.
const RETRY: Duration = Duration::from_secs(10);

pub struct Terms {
    pub settings: Settings,
    pub rounds: u32,
    pub qualify: Option<String>,
    pub close: Option<SystemTime>,
    pub seed: Option<u64>,
    pub jobs: Option<usize>,
    pub fresh: bool,
}

pub struct Competition {
    pub folder: Folder,
    setup: Arc<Setup>,
    seed: u64,
    /// The games between each two entrants.
    games_each: u64,
    jobs: usize,
    close: Option<SystemTime>,
    qualifier: Qualifier,
    /// Whether `bots/` holds no change from before the close that is still to be taken.
    is_shut: AtomicBool,
    has_stopped: Arc<AtomicBool>,
    // Whoever needs two of these at once locks them in this order.
    queue: Mutex<Queue>,
    roster: Mutex<Roster>,
    results: Mutex<Results>,
    shelf: Mutex<Shelf>,
    /// Each job's game so far.
    playing: Mutex<BTreeMap<usize, Record>>,
    snapshot: Mutex<Arc<Snapshot>>,
    _lock: File,
}

fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

/// Tells the teacher of something that went wrong, unless it is only that the site is stopping.
fn warn(what: &str, error: &Error) {
    if !matches!(error, Error::Interrupted) {
        note!("warning: {}", text::plain_lines(&format!("{what}: {error}"), ""));
    }
}

impl Competition {
    /// Reads all that the folder knows. Nothing is built or played yet.
    pub fn open(path: &Path, mut terms: Terms) -> Result<Self> {
        terms.settings.sandbox = true;
        let mut setup = terms.settings.setup(true)?;
        setup.fresh = terms.fresh;
        setup.host.sandbox.iter().try_for_each(|sandbox| sandbox.require_hidden(path))?;
        let qualifier = Qualifier::new(terms.qualify.as_deref(), &terms.settings, &setup)?;
        let folder = Folder::make(path)?;
        let lock = folder.lock()?;
        let seed = folder.seed(terms.seed)?;
        terms.close = folder.close(terms.close)?;
        let test = Hash::new("test").field(Schedule::run_hash(&setup, &[])).field(qualifier.mark()?).hex();
        let is_closed = terms.close.is_some_and(|close| close <= SystemTime::now());
        let games_each = 2 * u64::from(terms.rounds);
        served::store_schedule(&folder, &setup, seed, games_each, &test)?;
        let competition = Self {
            queue: Mutex::default(),
            roster: Mutex::new(Roster::load(&folder, test, !is_closed)?),
            results: Mutex::new(Results::new(&folder)?),
            shelf: Mutex::default(),
            playing: Mutex::default(),
            snapshot: Mutex::default(),
            jobs: pool::jobs(terms.jobs, &setup)?,
            setup: Arc::new(setup),
            seed,
            games_each,
            close: terms.close,
            qualifier,
            is_shut: AtomicBool::new(false),
            has_stopped: Arc::default(),
            folder,
            _lock: lock,
        };
        competition.read_logs()?;
        competition.publish();
        Ok(competition)
    }

    /// Keeps the competition going until `serve` ends.
    pub fn run(&self, serve: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut duties: Vec<threads::Duty> =
            vec![Box::new(|| self.watch()), Box::new(|| self.keep_publishing())];
        for job in 0..self.jobs {
            duties.push(Box::new(move || self.play(job)));
            duties.push(Box::new(|| self.judge()));
        }
        // So that a build without end holds nobody up, even with a single job.
        duties.push(Box::new(|| self.judge()));
        threads::run(duties, &self.has_stopped, serve)
    }

    pub fn goes_on(&self) -> bool {
        interrupt::check().is_ok() && !self.has_stopped.load(Ordering::Relaxed)
    }

    /// Waits for at least a [`NAP`], and says whether to go on.
    fn rest(&self, time: Duration) -> bool {
        let until = Instant::now() + time.max(NAP);
        while self.goes_on() && Instant::now() < until {
            std::thread::sleep(NAP);
        }
        self.goes_on()
    }

    pub fn is_closed(&self) -> bool {
        self.close.is_some_and(|close| close <= SystemTime::now())
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        locked(&self.snapshot).clone()
    }

    /// Any game of the logs, as the public may see it.
    pub fn film(&self, id: &str) -> Result<Option<Film>> {
        let film = |record| {
            Film::of(&record, Viewer::Public).map_err(|mismatch| Error::System(mismatch.to_string()))
        };
        self.record(id)?.map(film).transpose()
    }

    /// The games that are being played.
    pub fn live(&self) -> Vec<Film> {
        let records: Vec<_> = locked(&self.playing).values().cloned().collect();
        records.iter().filter_map(|record| Film::of(record, Viewer::Public).ok()).collect()
    }

    fn keep_publishing(&self) {
        let (mut published, mut took) = (None, Duration::ZERO);
        // Ratings for hundreds of entrants take a while, and must leave the cores to the games.
        while self.rest(10 * took) {
            let (revision, games) = (locked(&self.roster).revision, locked(&self.shelf).len());
            let flags = [self.is_closed(), self.is_shut.load(Ordering::SeqCst), tokens::exist(&self.folder)];
            let (state, began) =
                (Some((revision, games, locked(&self.results).len(), flags)), Instant::now());
            if std::mem::replace(&mut published, state) != state {
                self.publish();
            }
            took = began.elapsed();
        }
    }

    fn publish(&self) {
        let is_shut = self.is_shut.load(Ordering::SeqCst);
        let roster = locked(&self.roster);
        let (participants, is_judged) = (roster.participants(), roster.is_judged());
        let current: HashSet<Version> = roster.versions().collect();
        drop(roster);
        let (groups, games) = locked(&self.results).between(&current);
        let (entrants, size) = (current.len() as u64, self.setup.start.size());
        let (played, planned) =
            (games.len() as u64, entrants * entrants.saturating_sub(1) / 2 * self.games_each);
        let (game, clock) = (self.setup.game.name().into(), Some(self.setup.limits));
        let course = Course {
            conditions: standings::conditions(&Conditions { game, rows: size.rows, cols: size.cols, clock }),
            qualifying: self.qualifier.demand().into(),
            played,
            planned,
            close: self.close.map(timestamp),
            closed: self.is_closed(),
            is_final: is_shut && is_judged && played == planned,
            uploads: tokens::exist(&self.folder),
        };
        let snapshot = Arc::new(Snapshot::new(groups, games, participants, Some(course)));
        *locked(&self.snapshot) = snapshot;
    }
}
