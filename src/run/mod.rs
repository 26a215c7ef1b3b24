//! A match or a tournament from its flags to its last game: seeding, building, resuming and logging.

mod flags;
mod lock;
mod progress;
mod slurm;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex};

pub use flags::RunFlags;
use lock::RunLock;
pub use progress::Progress;

use crate::arena::pool::{self, locked};
use crate::arena::{Schedule, Shard, Slot, draw_seed};
use crate::entrant::{Entrant, Kind, Spec, stray_import};
use crate::error::{Error, Result, Unfit};
use crate::log::{Appender, Logged, Reader, Record, Replay};
use crate::output::note;
use crate::{interrupt, text};

/// Which games a command wants between its bots.
#[derive(Clone, Copy)]
pub struct Plan {
    /// For each pairing. `None` is no end.
    pub games: Option<u64>,
    pub gauntlet: bool,
    /// Whether a bot that cannot play is listed as failed, instead of stopping the run.
    pub goes_on: bool,
    pub quiet: bool,
}

/// Takes the games of a run, those from the log first.
pub trait Scorer: Send {
    /// Breaks when it needs no more.
    fn add(&mut self, record: &Record) -> Result<ControlFlow<()>>;

    /// A few words for the progress bar.
    fn status(&self) -> String {
        String::new()
    }
}

pub struct Run<'a> {
    pub schedule: Schedule,
    /// In the order in which they were named.
    pub names: Vec<String>,
    flags: &'a RunFlags,
    plan: Plan,
    jobs: usize,
    has_only_built_ins: bool,
    /// Why each bot that cannot play cannot, by name.
    failed: Mutex<BTreeMap<String, Unfit>>,
}

impl<'a> Run<'a> {
    /// Checks everything and builds the bots. Nothing is played or written yet.
    pub fn prepare(flags: &'a RunFlags, bots: &[String], plan: Plan) -> Result<Self> {
        interrupt::catch()?;
        let specs = Spec::parse_all(bots, &flags.set)?;
        specs.iter().try_for_each(Spec::require_program)?;
        let mut setup = flags.settings.setup(true)?;
        setup.fresh = flags.fresh;
        flags.log.open(&setup.host)?;
        flags.cluster.check(plan)?;
        let seed = match flags.seed {
            Some(seed) => seed,
            None if flags.resume => last_seed(flags.log.path(), &Schedule::run_hash(&setup, &specs))?,
            None => draw_seed()?,
        };
        let jobs = pool::jobs(flags.jobs.map(usize::from), &setup)?;
        let entrants = Entrant::prepare_all(&specs, &setup.workshop(plan.quiet), jobs)?;
        let schedule =
            Schedule::new(Arc::new(setup), &specs, plan.gauntlet, plan.games, seed).only(flags.shard);
        let has_only_built_ins = specs.iter().all(|spec| matches!(spec.kind, Kind::BuiltIn(_)));
        let names = specs.into_iter().map(|spec| spec.name).collect();
        let mut run =
            Self { schedule, names, flags, plan, jobs, has_only_built_ins, failed: Mutex::default() };
        for entrant in entrants {
            match entrant {
                Ok(entrant) => run.schedule.enter(entrant),
                Err(unfit) => run.fail(unfit)?,
            }
        }
        Ok(run)
    }

    /// The bots that could not be built, declined the game, or both failed to start in one game.
    pub fn failed(&self) -> Vec<Unfit> {
        locked(&self.failed).values().cloned().collect()
    }

    fn fail(&self, unfit: Unfit) -> Result<()> {
        if !self.plan.goes_on {
            return Err(unfit.into());
        }
        let mut failed = locked(&self.failed);
        for unfit in unfit.of_each() {
            // A cause that keeps the bot out of all games is never replaced.
            if failed.get(&unfit.name).is_none_or(|known| known.opponent.is_some()) {
                failed.insert(unfit.name.clone(), unfit);
            }
        }
        Ok(())
    }

    /// Whether this game is still to be played.
    fn is_playable(&self, slot: Slot) -> bool {
        let failed = locked(&self.failed);
        let Some(bots) = self.schedule.bots(slot) else { return false };
        match bots.map(|bot| failed.get(&bot.name)) {
            [None, None] => true,
            // A bot that does not start still meets the others. Or else it would depend on the order of the
            // games whether a third such bot is found.
            [Some(unfit), None] | [None, Some(unfit)] => unfit.opponent.is_some(),
            [Some(_), Some(_)] => false,
        }
    }

    /// Hands every game of the schedule to `scorer` once, and plays and logs those that the log lacks.
    pub fn play(&self, scorer: &mut dyn Scorer) -> Result<()> {
        let played = self.play_missing(scorer);
        if matches!(played, Err(Error::Interrupted | Error::System(_))) && self.flags.log.path().is_some() {
            let seed = self.flags.seed.is_none().then(|| format!(" --seed {}", self.schedule.seed));
            let flags = seed.unwrap_or_default() + if self.flags.resume { "" } else { " --resume" };
            note!("Stopped. Every finished game is in the log. To go on:\n  {}", own_command(None, &flags));
        }
        played
    }

    fn play_missing(&self, scorer: &mut dyn Scorer) -> Result<()> {
        let _lock = self.flags.log.path().map(|log| RunLock::take(log, &self.schedule)).transpose()?;
        let (mut logged, mut wants_more, mut changed) = (HashSet::new(), true, BTreeSet::new());
        if let Some(path) = self.flags.log.path().filter(|path| path.is_file()) {
            let note_changes = |logged: &Result<Logged>| {
                changed.extend(logged.iter().flat_map(|logged| self.schedule.other_versions(&logged.record)));
            };
            let games = Reader::open(path)?.inspect(note_changes);
            self.read_games(&path.to_string_lossy(), games, &mut logged, |record| {
                wants_more &= scorer.add(record)?.is_continue();
                interrupt::check()
            })?;
        }
        if !self.plan.quiet {
            self.introduce(logged.len() as u64, changed);
        }
        if !wants_more {
            return Ok(());
        }
        let mut sink = Sink {
            appender: self.flags.log.open(&self.schedule.setup.host)?,
            progress: Progress::new(self.schedule.len(), logged.len() as u64, self.plan.quiet),
            scorer,
        };
        if self.flags.cluster.slurm.is_some() {
            return slurm::submit(self, logged, &mut sink);
        }
        let missing = self.schedule.slots().filter(|slot| !logged.contains(slot) && self.is_playable(*slot));
        let played =
            pool::play(self.jobs, missing.filter_map(|slot| self.schedule.fixture(slot)), |result| {
                match result {
                    Ok(record) => sink.add(&record),
                    Err(unfit) => self.fail(unfit).map(ControlFlow::Continue),
                }
            });
        match &played {
            Ok(()) => slurm::sign_off(self, None),
            Err(Error::Unfit(unfit)) => slurm::sign_off(self, Some(unfit)).and(played),
            Err(_) => played,
        }
    }

    /// Says what is skipped, and what is played anew because these bots have `changed`.
    fn introduce(&self, skipped: u64, changed: BTreeSet<&str>) {
        note!("Seed {}.", self.schedule.seed);
        if let Some(Shard { part, of }) = self.flags.shard {
            note!("This is shard {part} of {of}, so its result covers only a part of the run.");
        }
        for name in changed.into_iter().map(text::plain) {
            note!(
                "The log has games of another version of {name}, which do not count. `referee check` lists a bot's files."
            );
        }
        if skipped > 0 {
            note!("Skipping {} that the log already holds.", text::count(skipped, "game"));
            if !self.has_only_built_ins {
                note!(
                    "warning: they are skipped even if an environment variable that a bot reads has changed. \
                     Give such a variable with --set NAME:env.VARIABLE=VALUE."
                );
            }
            for stray in self.schedule.entrants().filter_map(|bot| stray_import(&bot.own_files)) {
                note!("warning: the logged games may be out of date: {stray}");
            }
        }
    }

    /// Hands on the records of this run's games that are not among `known`, and adds them there.
    fn read_games(
        &self,
        log: &str,
        games: impl Iterator<Item = Result<Logged>>,
        known: &mut HashSet<Slot>,
        mut take: impl FnMut(&Record) -> Result<()>,
    ) -> Result<()> {
        for logged in games {
            let Logged { line, record } = logged?;
            if self.schedule.slot_of(&record).is_some_and(|slot| known.insert(slot)) {
                Replay::verify(&record).map_err(|mismatch| mismatch.in_log(log, line))?;
                take(&record)?;
            }
        }
        Ok(())
    }
}

/// Has `tell` print the result of a run, also of one that was interrupted, and tells it which.
pub fn conclude(played: Result<()>, tell: impl FnOnce(bool) -> Result<()>) -> Result<()> {
    match played {
        Ok(()) => tell(false),
        // Ctrl-C may have ended whoever read the output too, and that must not change the exit code.
        Err(Error::Interrupted) => played.and(tell(true)),
        Err(error) => Err(error),
    }
}

/// Where a game goes once it is played.
struct Sink<'a> {
    appender: Option<Appender>,
    progress: Progress,
    scorer: &'a mut dyn Scorer,
}

impl Sink<'_> {
    fn add(&mut self, record: &Record) -> Result<ControlFlow<()>> {
        self.appender.as_mut().map_or(Ok(()), |appender| appender.append(record))?;
        let flow = self.scorer.add(record)?;
        self.progress.advance(|| self.scorer.status());
        Ok(flow)
    }
}

/// The command that started this program as a line for the shell, with `flags` after its own.
fn own_command(program: Option<&Path>, flags: &str) -> String {
    let mut words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
    if let Some(program) = program {
        words[0] = program.to_string_lossy().into();
    }
    let (before, after) = words.split_at(words.iter().position(|word| word == "--").unwrap_or(words.len()));
    format!("{}{flags} {}", text::shell_line(before), text::shell_line(after)).trim_end().into()
}

fn last_seed(log: Option<&Path>, run: &str) -> Result<u64> {
    let (mut seed, mut any_seed) = (None, None);
    for logged in
        log.filter(|log| log.is_file()).map(Reader::open).transpose()?.into_iter().flat_map(Reader::silently)
    {
        let record = logged?.record;
        seed = record.seed.filter(|_| record.run.as_deref() == Some(run)).or(seed);
        any_seed = record.seed.or(any_seed);
    }
    let advice = any_seed.map_or("leave out --resume".into(), |seed| {
        format!("to add bots to the log's last run and keep its games, give --seed {seed} instead")
    });
    let why = "there is nothing to resume: the log has no game of a run with just these bots and settings";
    seed.ok_or_else(|| Error::input(format!("{why}; {advice}")))
}
