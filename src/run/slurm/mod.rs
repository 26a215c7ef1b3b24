//! Has a planner's games played through Slurm. Slurm does the scheduling; we submit, gather and submit again.
//!
//! What the planner offers at one time is a batch. It has a folder of its own, which the nodes must share, and is
//! played by a job array with a task for each shard. `docs/reference/shards.md` lists the files.

mod batch;
mod files;
mod job;
mod task;

use std::collections::hash_map::Entry;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use self::batch::Batch;
use self::files::{Tail, listed};
use self::task::Specs;
pub use self::task::play_task;
use crate::error::{Context, Error, Result};
use crate::log::{Logged, Record, Replayer};
use crate::plan::{Fixture, Next, Planner};
use crate::program::{Entrant, Spec};
use crate::settings::Settings;
use crate::{interrupt, text};

/// The first argument with which this program is started on a node, before the folder and the shard.
pub const TASK_ARGUMENT: &str = "--internal-slurm-task";
/// NFS may go on denying for 60 seconds that a new file exists.
pub const FILE_DELAY_SECONDS: u64 = 65;
/// How the name of a batch's folder begins.
const BATCH_PREFIX: &str = "batch-";
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long the cluster is left alone after it has failed a batch, if the planner goes on.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// How games are spread over a cluster.
#[derive(Clone)]
pub struct Cluster {
    /// The most tasks of a job array.
    pub shards: u64,
    /// Further options for `sbatch`.
    pub options: Vec<String>,
    /// How long to wait for a file that a node has written.
    pub file_delay: Duration,
}

/// What a planner must tell besides, if its games are played elsewhere.
pub trait RemotePlanner: Planner {
    /// Whether it needs a game that it has not asked for: one that a node finished while no submitter ran.
    fn lacks(&self, record: &Record) -> bool;

    /// Is asked instead of `next` while a job runs. `false` or an error cancels the job.
    fn wants_more(&self) -> Result<bool>;
}

/// The counterpart of [`crate::arena::Pool`] for a cluster.
pub struct Submitter<'a> {
    pub cluster: &'a Cluster,
    /// Is made if it is missing. The nodes must see it under this path, and no other submitter may use it.
    pub folder: &'a Path,
    /// They must give the setup of all games, once they are [`Settings::paired`].
    pub settings: &'a Settings,
    /// The most games of a batch. Their results come in before the planner is asked for more.
    pub most_games: usize,
    /// Names an entrant so that a node can prepare it. An error fails the game.
    pub spec_of: &'a dyn Fn(&Entrant) -> Result<Spec>,
    /// Is told of each submission, and of shards that fail.
    pub note: &'a dyn Fn(&str),
}

pub fn require_sbatch() -> Result<()> {
    which::which("sbatch").map(drop).map_err(|_| Error::input("--slurm needs sbatch on the PATH"))
}

impl Submitter<'_> {
    /// Plays until the planner is done, or returns an error.
    ///
    /// If the cluster fails a batch, the planner is told that each game which it lacks has failed: the first by
    /// the cause, and the others as [`Error::Interrupted`].
    pub fn play(&self, planner: &mut dyn RemotePlanner) -> Result<()> {
        let folder = std::path::absolute(self.folder).context("cannot find the current folder")?;
        fs::create_dir_all(&folder).context(format_args!("cannot make {}", folder.display()))?;
        // A version that knew no batches kept its shards' logs here.
        gather_unasked(&folder, planner)?;
        loop {
            self.clear_out(&folder, planner)?;
            let Some((fixtures, specs)) = self.take_offered(planner)? else { return Ok(()) };
            let mut batch = Batch::new(self, &folder, fixtures);
            let Err(cause) = batch.play(&specs, planner)? else { continue };
            let mut cause = Some(cause);
            for fixture in batch.into_unplayed() {
                planner.fail(&fixture, cause.take().unwrap_or(Error::Interrupted))?;
            }
            let failed = Instant::now();
            while failed.elapsed() < PAUSE_AFTER_FAILURE && planner.wants_more()? {
                pause()?;
            }
        }
    }

    /// Gathers what earlier batches have left, and removes them. That ends their tasks, if any still run.
    fn clear_out(&self, folder: &Path, planner: &mut dyn RemotePlanner) -> Result<()> {
        let is_batch = |path: &Path| {
            path.is_dir()
                && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(BATCH_PREFIX))
        };
        for batch in listed(folder)?.into_iter().filter(|path| is_batch(path)) {
            gather_unasked(&batch, planner)?;
            // A task that is still ending can keep the folder busy. It is then removed the next time.
            let _ = fs::remove_dir_all(batch);
        }
        Ok(())
    }

    /// Waits until the planner offers a game, and takes all that it offers then. `None` once it is done.
    fn take_offered(&self, planner: &mut dyn RemotePlanner) -> Result<Option<(Vec<Fixture>, Specs)>> {
        let (mut fixtures, mut specs) = (Vec::new(), Specs::new());
        while fixtures.len() < self.most_games.max(1) {
            interrupt::check()?;
            match planner.next()? {
                Next::Play(fixture) => match self.add_specs(&fixture, &mut specs) {
                    Ok(()) => fixtures.push(fixture),
                    Err(error) => planner.fail(&fixture, error)?,
                },
                Next::Wait if fixtures.is_empty() => pause()?,
                Next::Wait => break,
                Next::Done => return Ok(None),
            }
        }
        Ok(Some((fixtures, specs)))
    }

    fn add_specs(&self, fixture: &Fixture, specs: &mut Specs) -> Result<()> {
        for bot in &fixture.bots {
            if let Entry::Vacant(entry) = specs.entry((bot.name.clone(), bot.digest.clone())) {
                let spec = entry.insert((self.spec_of)(bot)?);
                spec.name.clone_from(&bot.name);
                spec.move_ms = bot.move_ms;
            }
        }
        Ok(())
    }

    fn say(&self, message: &str) {
        (self.note)(&text::plain_lines(message, ""));
    }
}

fn pause() -> Result<()> {
    std::thread::sleep(POLL_INTERVAL);
    interrupt::check()
}

/// Hands the planner what it lacks of the logs in this folder.
fn gather_unasked(folder: &Path, planner: &mut dyn RemotePlanner) -> Result<()> {
    for log in listed(folder)?.into_iter().filter(|path| path.extension().is_some_and(|end| end == "jsonl")) {
        Tail::new(log.clone()).records(|logged| match planner.lacks(&logged.record) {
            true => planner.record(verified(logged, &log)?),
            false => Ok(()),
        })?;
    }
    Ok(())
}

/// A user's game may be slow, and is not replayed.
fn verified(Logged { line, record }: Logged, log: &Path) -> Result<Record> {
    if record.own.is_none() {
        Replayer::verify(&record).map_err(|error| error.in_log(log, line))?;
    }
    Ok(record)
}
