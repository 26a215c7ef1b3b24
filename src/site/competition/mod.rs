//! A competition, run from one folder.
//!
//! One thread watches the folder, a few judge entries and uploads, the pool plays the missing games, a few play
//! practice games, one holds the final, and one publishes snapshots. They meet only in the roster and the results.
//! What goes wrong in one of them is logged on stderr and tried again: nothing but a signal or a panic stops the site.

mod account;
pub mod class_list;
pub mod config;
mod draw;
mod entry;
mod finals;
mod folder;
mod history;
mod judge;
pub mod mine;
pub mod organiser;
mod play;
pub mod practice;
mod primer;
mod publish;
mod qualify;
mod quota;
mod results;
mod roster;
mod served;
mod spectate;
pub mod tokens;
pub mod upload;
mod venue;
mod watch;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use config::{Config, Flags, Notice, ScheduleKind};
use draw::Draw;
use finals::Finals;
pub use folder::Folder;
pub use primer::Primer;
use publish::Publisher;
use qualify::Qualifier;
use results::Results;
use roster::Roster;
pub use served::Served;
pub use spectate::{Names, Watched};

use super::snapshot::Snapshot;
use crate::arena::Pool;
use crate::error::{Context, Error, Result};
use crate::hash::Hash;
use crate::log::Record;
use crate::plan::{League, Schedule};
use crate::program::{Entrant, Spec};
use crate::sync::{self, Task, locked};
use crate::{interrupt, text};

/// How long a thread with nothing to do waits before it looks again.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long work waits that failed through no entrant's fault.
const RETRY: Duration = Duration::from_secs(10);
const KEPT_WARNINGS: usize = 10;

/// The latest warnings with their times, for the organiser's page.
static WARNINGS: Mutex<VecDeque<(String, String)>> = Mutex::new(VecDeque::new());

pub struct Competition {
    pub folder: Folder,
    pub primer: Arc<Primer>,
    /// As it was at the start. What has changed since is in `notice`.
    config: Config,
    /// The games that count. Unless this is a round robin for good, it has no end.
    schedule: Schedule,
    /// Whether the round robin becomes a ladder once it is large.
    may_become_ladder: bool,
    house: Vec<Spec>,
    jobs: usize,
    qualifier: Qualifier,
    is_paused: AtomicBool,
    /// Whether `bots/` holds no change from before the close that is still to be taken.
    is_shut: AtomicBool,
    has_stopped: AtomicBool,
    /// The roster's revision when the plan was last told who plays.
    planned_revision: AtomicU64,
    // Whoever needs two of these at once locks them in this order.
    publisher: Mutex<Publisher>,
    finals: Mutex<Finals>,
    plan: Mutex<League>,
    roster: Mutex<Roster>,
    results: Mutex<Results>,
    /// The ranked games that are being played, so far, by id.
    live: Mutex<BTreeMap<String, Record>>,
    /// When each entrant last went back to a version or chose a name.
    changes: Mutex<HashMap<String, Vec<String>>>,
    notice: Mutex<Notice>,
    snapshot: Mutex<Arc<Snapshot>>,
    _lock: File,
}

fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

/// Tells the teacher of something that went wrong, unless it is only that the site is stopping.
fn warn(what: &str, error: &Error) {
    if matches!(error, Error::Interrupted) {
        return;
    }
    let (warning, mut latest) = (text::plain_lines(&format!("{what}: {error}"), ""), locked(&WARNINGS));
    tracing::warn!("{warning}");
    latest.push_front((timestamp(SystemTime::now()), warning));
    latest.truncate(KEPT_WARNINGS);
}

impl Competition {
    /// Reads all that the folder knows. No entry is built and nothing is played yet.
    pub fn open(path: &Path, flags: &Flags) -> Result<Self> {
        let config = Config::load(path, flags)?;
        let setup = Arc::new(config.settings.paired()?.setup()?);
        setup.host.require_hidden(path)?;
        config.require_possible(&setup)?;
        let qualifier = Qualifier::new(&config, &setup)?;
        let from_anywhere = std::path::absolute(path).context("cannot find the current folder")?;
        let house = Spec::parse_all_in(&from_anywhere, &config.house, &[])?;
        house.iter().try_for_each(Spec::require_program)?;
        let folder = Folder::make(path)?;
        let lock = folder.lock()?;
        let run = folder.run(config.settings.seed)?;
        let kind = match config.kind.unwrap_or(run.kind) {
            ScheduleKind::Auto if run.kind == ScheduleKind::Ladder => ScheduleKind::Ladder,
            kind => kind,
        };
        let schedule = Schedule {
            setup: setup.clone(),
            run: Schedule::run_hash(&setup, &[]),
            seed: run.seed,
            games: (kind == ScheduleKind::RoundRobin).then_some(setup.seats() as u64 * config.rounds),
            deals_anew: setup.own().is_some(),
        };
        let plan = match kind {
            ScheduleKind::Ladder => League::ladder(schedule.clone(), config.ladder_games),
            _ => League::round_robin(Schedule {
                games: schedule.games.or(Some(setup.seats() as u64)),
                ..schedule.clone()
            }),
        };
        let test =
            Hash::new("test").field(&schedule.run).field(qualifier.mark()?).fields(&config.require).hex();
        let prepare = |spec| Entrant::prepare(spec, &setup.builder(false)).map(Arc::new);
        let house_bots = house.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        let primer = Arc::new(Primer::new(&setup)?);

        if !path.join(config::FILE).exists() {
            config::write_first(path, flags)?;
        }
        let notice =
            Notice { close: folder.settle_close(flags.close, config.notice.close)?, ..config.notice.clone() };
        served::store_schedule(&folder, &schedule, &test, &house_bots)?;
        let mut roster =
            Roster::load(&folder, test, notice.close.is_none_or(|close| close > SystemTime::now()))?;
        roster.house = house_bots;
        let competition = Self {
            publisher: Mutex::new(Publisher::new(&folder, &schedule)),
            finals: Mutex::new(Finals::new(Draw::load(&folder)?)),
            plan: Mutex::new(plan),
            roster: Mutex::new(roster),
            results: Mutex::new(Results::new(&folder)?),
            live: Mutex::default(),
            changes: Mutex::default(),
            notice: Mutex::new(notice),
            snapshot: Mutex::default(),
            jobs: Pool::fitting(config.settings.jobs, &setup)?.jobs,
            may_become_ladder: kind == ScheduleKind::Auto,
            is_paused: AtomicBool::new(folder.is_paused()?),
            is_shut: AtomicBool::new(false),
            has_stopped: AtomicBool::new(false),
            planned_revision: AtomicU64::new(u64::MAX),
            primer,
            config,
            schedule,
            house,
            qualifier,
            folder,
            _lock: lock,
        };
        competition.read_logs()?;
        competition.review_final()?;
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
            Box::new(|| self.hold_final()),
        ];
        // One more than there are jobs, so that a build without end holds nobody up.
        tasks.extend((0..=self.jobs).map(|_| Box::new(|| self.judge()) as Task));
        tasks.extend((0..self.jobs).map(|worker| Box::new(move || self.practise(worker)) as Task));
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
        locked(&self.notice).close.is_some_and(|close| close <= SystemTime::now())
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        locked(&self.snapshot).clone()
    }
}
