//! A competition, run from one folder.
//!
//! One thread watches `bots/`, a few judge entries and uploads, the pool plays the missing games, and
//! one publishes snapshots. They meet only in the roster and the results. What goes wrong in one of them is
//! logged on stderr and tried again: nothing but a signal or a panic stops the site.

pub mod class_list;
mod entry;
mod folder;
mod judge;
mod play;
mod qualify;
mod results;
mod roster;
mod served;
mod spectate;
pub mod tokens;
pub mod upload;
mod watch;

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

pub use folder::Folder;
use qualify::Qualifier;
use results::{GameIndex, Results};
use roster::Roster;
pub use served::Served;
pub use upload::MAX_UPLOAD;

use super::snapshot::{CompetitionState, Snapshot};
use crate::arena::Pool;
use crate::error::{Error, Result};
use crate::hash::Hash;
use crate::log::Record;
use crate::plan::{Order, RoundRobin, Schedule, Shard, Version};
use crate::settings::Settings;
use crate::stats::Conditions;
use crate::sync::{self, Task, locked};
use crate::view::standings;
use crate::{interrupt, text};

/// How long a thread with nothing to do waits before it looks again.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long work waits that failed through no entrant's fault.
const RETRY: Duration = Duration::from_secs(10);

/// What `serve` is told beside the settings of its games.
pub struct Rules {
    pub rounds: u32,
    pub qualify: Option<String>,
    pub close: Option<SystemTime>,
}

pub struct Competition {
    pub folder: Folder,
    schedule: Schedule,
    jobs: usize,
    close: Option<SystemTime>,
    qualifier: Qualifier,
    /// Whether `bots/` holds no change from before the close that is still to be taken.
    is_shut: AtomicBool,
    has_stopped: AtomicBool,
    /// The roster's revision when the plan was last told who plays.
    planned_revision: AtomicU64,
    // Whoever needs two of these at once locks them in this order.
    plan: Mutex<RoundRobin>,
    roster: Mutex<Roster>,
    results: Mutex<Results>,
    index: Mutex<GameIndex>,
    /// The games that are being played, so far, by id.
    playing: Mutex<BTreeMap<String, Record>>,
    snapshot: Mutex<Arc<Snapshot>>,
    _lock: File,
}

fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

/// Tells the teacher of something that went wrong, unless it is only that the site is stopping.
fn warn(what: &str, error: &Error) {
    if !matches!(error, Error::Interrupted) {
        tracing::warn!("{}", text::plain_lines(&format!("{what}: {error}"), ""));
    }
}

impl Competition {
    /// Reads all that the folder knows. Nothing is built or played yet.
    pub fn open(path: &Path, settings: Settings, rules: Rules) -> Result<Self> {
        let settings = Settings { sandbox: true, ..settings };
        let setup = Arc::new(settings.paired()?.setup()?);
        setup.host.sandbox.iter().try_for_each(|sandbox| sandbox.require_hidden(path))?;
        let qualifier = Qualifier::new(rules.qualify.as_deref(), &settings, &setup)?;
        let folder = Folder::make(path)?;
        let lock = folder.lock()?;
        let close = folder.close(rules.close)?;
        let schedule = Schedule {
            setup: setup.clone(),
            run: Schedule::run_hash(&setup, &[]),
            seed: folder.seed(settings.seed)?,
            games: Some(setup.seats() as u64 * u64::from(rules.rounds)),
            deals_anew: setup.own().is_some(),
        };
        let test = Hash::new("test").field(&schedule.run).field(qualifier.mark()?).hex();
        let is_open = close.is_none_or(|close| close > SystemTime::now());
        served::store_schedule(&folder, &schedule, &test)?;
        let competition = Self {
            plan: Mutex::new(RoundRobin::new(schedule.clone(), Order::ByBot, Shard::WHOLE)),
            roster: Mutex::new(Roster::load(&folder, test, is_open)?),
            results: Mutex::new(Results::new(&folder)?),
            index: Mutex::default(),
            playing: Mutex::default(),
            snapshot: Mutex::default(),
            jobs: Pool::fitting(settings.jobs, &setup)?.jobs,
            schedule,
            close,
            qualifier,
            is_shut: AtomicBool::new(false),
            has_stopped: AtomicBool::new(false),
            planned_revision: AtomicU64::new(u64::MAX),
            folder,
            _lock: lock,
        };
        competition.read_logs()?;
        competition.publish();
        Ok(competition)
    }

    /// Keeps the competition going until `serve` ends.
    pub fn run(&self, serve: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        let mut tasks: Vec<Task> = vec![
            Box::new(serve),
            Box::new(|| self.watch()),
            Box::new(|| self.keep_publishing()),
            Box::new(|| self.play()),
        ];
        // One more than there are jobs, so that a build without end holds nobody up.
        tasks.extend((0..=self.jobs).map(|_| Box::new(|| self.judge()) as Task));
        sync::run_together(tasks, &self.has_stopped)
    }

    /// Fails once the site is stopping.
    pub fn check_running(&self) -> Result<()> {
        if self.has_stopped.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { interrupt::check() }
    }

    /// Waits for at least a [`POLL_INTERVAL`], unless the site is stopping.
    fn pause(&self, time: Duration) -> Result<()> {
        let until = Instant::now() + time.max(POLL_INTERVAL);
        while Instant::now() < until {
            self.check_running()?;
            std::thread::sleep(POLL_INTERVAL);
        }
        self.check_running()
    }

    pub fn is_closed(&self) -> bool {
        self.close.is_some_and(|close| close <= SystemTime::now())
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        locked(&self.snapshot).clone()
    }

    fn keep_publishing(&self) -> Result<()> {
        let (mut published, mut took) = (None, Duration::ZERO);
        // Ratings for hundreds of entrants take a while, and must leave the cores to the games.
        loop {
            self.pause(10 * took)?;
            let (revision, games) = (locked(&self.roster).revision, locked(&self.index).len());
            let flags = [self.is_closed(), self.is_shut.load(Ordering::SeqCst), tokens::exist(&self.folder)];
            let revisions = [revision, self.planned_revision.load(Ordering::SeqCst)];
            let (state, began) =
                (Some((revisions, games, locked(&self.results).len(), flags)), Instant::now());
            if std::mem::replace(&mut published, state) != state {
                self.publish();
            }
            took = began.elapsed();
        }
    }

    fn publish(&self) {
        let (setup, is_shut) = (&self.schedule.setup, self.is_shut.load(Ordering::SeqCst));
        let (plan, roster) = (locked(&self.plan), locked(&self.roster));
        let (participants, is_judged) = (roster.participants(), roster.is_judged());
        let is_planned = roster.is_ready() && roster.revision == self.planned_revision.load(Ordering::SeqCst);
        let current: HashSet<Version> = roster.versions().collect();
        drop(roster);
        // With more than two seats, only the plan knows who meets whom.
        let unfinished = (setup.seats() > 2).then(|| plan.unfinished());
        let results = locked(&self.results);
        drop(plan);
        let (groups, games) = results.between(&current);
        let set_aside = results.set_aside.iter().filter(|slot| slot.is_between(&current)).count() as u64;
        drop(results);

        let (entrants, played) = (current.len() as u64, games.len() as u64);
        let line_ups = if setup.seats() == 1 { entrants } else { entrants * entrants.saturating_sub(1) / 2 };
        let planned =
            unfinished.map_or(line_ups * self.schedule.games.unwrap_or(0), |more| played + set_aside + more);
        let competition = CompetitionState {
            conditions: standings::conditions(&Conditions::planned(setup)),
            rules: setup.own().and_then(|own| own.facts.rules.clone()),
            qualifying: self.qualifier.demand().into(),
            played,
            planned,
            set_aside,
            close: self.close.map(timestamp),
            closed: self.is_closed(),
            is_final: is_shut
                && is_judged
                && (is_planned || unfinished.is_none())
                && played + set_aside == planned,
            uploads: tokens::exist(&self.folder),
        };
        let snapshot = Arc::new(Snapshot::new(groups, games, participants, Some(competition)));
        *locked(&self.snapshot) = snapshot;
    }
}
