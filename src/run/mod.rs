//! A match, a tournament or a tuning from its settings to its last game: seeding, building, resuming and logging.

mod lock;
mod plan;
pub mod slurm;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lock::RunLock;
pub use plan::Plan;
use slurm::{Cluster, RemotePlanner, Submitter};

use crate::arena::Pool;
use crate::error::{Error, Result, Unfit};
use crate::hash::Hash;
use crate::log::{self, Appender, Logged, Reader, Record, Replayer};
use crate::output::note;
use crate::plan::tuning::{self, Tuning};
use crate::plan::{Fixture, Next, Order, Planner, RoundRobin, Rounds, Schedule, Shard, draw_seed};
use crate::program::{BotKind, Entrant, Spec, stray_import};
use crate::progress::GamesBar;
use crate::settings::{Settings, Setup};
use crate::{interrupt, text};

/// The most games that are submitted to Slurm at once.
const BATCH_GAMES: usize = 100_000;

/// All that defines a run.
pub struct Run {
    /// As the user named them, and their `--set` flags.
    pub bots: Vec<String>,
    pub set: Vec<String>,
    pub settings: Settings,
    pub length: Length,
    pub pairing: Pairing,
    /// Whether a bot that cannot play is listed as failed, instead of stopping the run.
    pub lists_failures: bool,
    pub shard: Option<Shard>,
    pub cluster: Option<Cluster>,
    pub log: Option<PathBuf>,
    pub resume: bool,
    pub quiet: bool,
}

/// Who meets whom.
#[derive(Clone, PartialEq)]
pub enum Pairing {
    RoundRobin,
    /// The first bot against each of the others.
    Gauntlet,
    /// Of so many rounds, or else of the usual number.
    Swiss(Option<usize>),
    Knockout,
    /// Versions of the one bot against each other.
    Tuning(tuning::Request),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// Of a match or a tuning, in all.
    Games(u64),
    /// Sets for each line-up.
    Rounds(u64),
    Endless,
}

impl Length {
    /// The games of each line-up. Only a pair may be cut short.
    fn games_each(self, seats: u64) -> Option<u64> {
        match self {
            Self::Games(games) if seats == 1 => Some(games.div_ceil(2)),
            Self::Games(games) if seats == 2 => Some(games),
            Self::Games(games) => Some(games.next_multiple_of(seats)),
            Self::Rounds(rounds) => Some(rounds * seats),
            Self::Endless => None,
        }
    }
}

/// Takes the games of a run, those from the log first. By default it does nothing with them.
pub trait Scorer: Send {
    fn add(&mut self, _record: &Record) -> Result<()> {
        Ok(())
    }

    /// For a record that is not to be trusted. A scorer that replays every game anyway need not do so twice.
    /// A user's game may be slow, and is not replayed.
    fn add_logged(&mut self, record: &Record) -> Result<()> {
        if record.own.is_none() {
            Replayer::verify(record)?;
        }
        self.add(record)
    }

    /// Whether it needs no more games.
    fn is_settled(&self) -> bool {
        false
    }

    /// A few words for the progress bar.
    fn status(&self) -> String {
        String::new()
    }
}

type Prepared = Result<Arc<Entrant>, Unfit>;

/// What a run has found in its log.
#[derive(Default)]
struct Found {
    games: u64,
    /// The bots that were at another version in a game with its seed.
    changed: BTreeSet<String>,
    /// Whether it has a game with this run's bots, settings and seed that is not one of its own.
    has_other_games: bool,
}

/// A run whose bots are built.
pub struct Runner<'a> {
    pub plan: Plan,
    pub specs: Vec<Spec>,
    run: &'a Run,
    pool: Pool<'static>,
}

impl Run {
    /// Checks everything and builds the bots. Nothing is played or written yet.
    pub fn prepare(&self) -> Result<Runner<'_>> {
        interrupt::catch()?;
        let specs = Spec::parse_all(&self.bots, &self.set)?;
        specs.iter().try_for_each(Spec::require_program)?;
        let setup = self.settings.paired()?.setup()?;
        setup.open_log(self.log.as_deref())?;
        let games = self.length.games_each(setup.seats() as u64);
        if self.has_rounds() {
            Rounds::require_possible(setup.seats(), games)?;
        }
        if self.cluster.is_some() {
            games.ok_or_else(|| Error::input("with --slurm, an SPRT needs --games"))?;
            slurm::require_sbatch()?;
        }
        let run = self.hash(&setup, &specs, games);
        let seed = match self.settings.seed {
            Some(seed) => seed,
            None if self.resume => self.last_seed(&run)?,
            None => draw_seed()?,
        };
        let pool = Pool::fitting(self.settings.jobs, &setup)?;
        let entrants = Entrant::prepare_all(&specs, &setup.builder(self.quiet), pool.jobs)?;
        if let Some(unfit) =
            entrants.iter().find_map(|bot| bot.as_ref().err()).filter(|_| !self.lists_failures)
        {
            return Err(unfit.clone().into());
        }
        let schedule = Schedule { setup: Arc::new(setup), run, seed, games, deals_anew: false };
        let entrants: Vec<_> = entrants.into_iter().map(|bot| bot.map(Arc::new)).collect();
        let plan = match &self.pairing {
            Pairing::RoundRobin | Pairing::Gauntlet => {
                self.plan_round_robin(schedule, entrants, &specs[0].name)
            }
            Pairing::Swiss(_) | Pairing::Knockout => self.plan_rounds(schedule, entrants)?,
            Pairing::Tuning(request) => {
                Plan::Tuning(Tuning::new(schedule, entrants[0].clone()?, request)?.into())
            }
        };
        Ok(Runner { plan, specs, run: self, pool })
    }

    fn has_rounds(&self) -> bool {
        matches!(self.pairing, Pairing::Swiss(_) | Pairing::Knockout)
    }

    /// What `--resume` knows the run by. Where there are rounds, the seeding and the length of a tie are part of it.
    fn hash(&self, setup: &Setup, specs: &[Spec], games: Option<u64>) -> String {
        let run = Schedule::run_hash(setup, specs);
        let format = match &self.pairing {
            Pairing::Tuning(request) => {
                return request.add_to(Hash::new("tuning run").field(run)).number(games.unwrap_or(0)).hex();
            }
            Pairing::RoundRobin | Pairing::Gauntlet => return run,
            Pairing::Swiss(_) => "swiss run",
            Pairing::Knockout => "knockout run",
        };
        Hash::new(format)
            .field(run)
            .number(games.unwrap_or(0))
            .fields(specs.iter().map(|spec| &spec.name))
            .hex()
    }

    fn plan_round_robin(&self, schedule: Schedule, mut entrants: Vec<Prepared>, first_name: &str) -> Plan {
        // Places go by name, so that the order on the command line changes no shard.
        let name = |bot: &Prepared| bot.as_ref().map_or_else(|unfit| &unfit.name, |bot| &bot.name).clone();
        entrants.sort_by_cached_key(name);
        let first = entrants.partition_point(|bot| *name(bot) < *first_name);
        let order = if self.pairing == Pairing::Gauntlet { Order::Gauntlet(first) } else { Order::ByRound };
        let mut plan = RoundRobin::new(schedule, order, self.shard.unwrap_or(Shard::WHOLE));
        entrants.iter().filter_map(|bot| bot.as_ref().err()).for_each(|unfit| plan.withdraw(unfit));
        plan.enter(entrants.into_iter().map(Result::ok));
        Plan::RoundRobin(plan.into())
    }

    fn plan_rounds(&self, schedule: Schedule, entrants: Vec<Prepared>) -> Result<Plan> {
        let seeded = entrants.iter().flatten().cloned().collect();
        let rounds = match self.pairing {
            Pairing::Swiss(rounds) => Rounds::swiss(schedule, seeded, rounds)?,
            _ => Rounds::knockout(schedule, seeded)?,
        };
        let unprepared = entrants.into_iter().filter_map(Result::err).collect();
        Ok(Plan::of_rounds(rounds, unprepared, self.log.as_deref()))
    }

    fn last_seed(&self, run: &str) -> Result<u64> {
        let find = |is_wanted: &dyn Fn(&Record) -> bool| match self.log.as_deref().filter(|log| log.is_file())
        {
            Some(log) => log::find_last(log, |record| record.seed.filter(|_| is_wanted(record))),
            None => Ok(None),
        };
        if let Some(seed) = find(&|record| record.run.as_deref() == Some(run))? {
            return Ok(seed);
        }
        let advice = match (find(&|_| true)?, &self.pairing) {
            (None, _) => "leave out --resume".into(),
            (_, Pairing::Tuning(_)) => "tuning can be resumed only with the same --param and --games".into(),
            (Some(seed), _) => {
                format!("to add bots to the log's last run and keep its games, give --seed {seed} instead")
            }
        };
        let why =
            "there is nothing to resume: the log has no game of a run with exactly these bots and settings";
        Err(Error::input(format!("{why}; {advice}")))
    }
}

impl Runner<'_> {
    /// Hands every game of the run to `scorer` once, and plays and logs those that the log lacks.
    pub fn play(&mut self, scorer: &mut dyn Scorer) -> Result<()> {
        let run = self.run;
        let _span = tracing::info_span!("run", seed = self.plan.schedule().seed).entered();
        let _lock = run.log.as_deref().map(|log| RunLock::take(log, &self.plan, run.shard)).transpose()?;
        let found = self.read_log(scorer)?;
        if run.resume && run.has_rounds() && found.games == 0 && found.has_other_games {
            return Err(self.cannot_resume(found.changed));
        }
        let skipped = found.games;
        if !run.quiet {
            self.introduce(skipped, found.changed);
        }
        self.plan.restore_failures(run.quiet)?;
        if scorer.is_settled() {
            return Ok(());
        }
        let bar = GamesBar::new(self.plan.total(), skipped, run.quiet);
        let appender = self.plan.schedule().setup.open_log(run.log.as_deref())?;
        let mut playing = Playing { run, appender, bar: &bar, plan: &mut self.plan, scorer };
        match &run.cluster {
            Some(cluster) => playing.submit(cluster, &self.specs),
            None => self.pool.play(&mut playing),
        }
    }

    fn read_log(&mut self, scorer: &mut dyn Scorer) -> Result<Found> {
        let mut found = Found::default();
        let Some(path) = self.run.log.as_deref().filter(|path| path.is_file()) else { return Ok(found) };
        let Schedule { run, seed, .. } = self.plan.schedule().clone();
        let digests: HashMap<_, _> =
            self.plan.entrants().iter().map(|bot| (bot.name.clone(), Some(bot.digest.clone()))).collect();
        for logged in Reader::open(path)? {
            interrupt::check()?;
            let Logged { line, record } = logged?;
            if self.plan.lacks(&record) {
                scorer.add_logged(&record).map_err(|error| error.in_log(path, line))?;
                self.plan.record(record)?;
                found.games += 1;
            } else if record.seed == Some(seed) {
                found.has_other_games |= record.run.as_ref() == Some(&run);
                let bots = record.bots.into_iter();
                let old =
                    bots.filter(|bot| digests.get(&bot.name).is_some_and(|digest| *digest != bot.digest));
                found.changed.extend(old.map(|bot| bot.name));
            }
        }
        Ok(found)
    }

    /// With another version of a bot, or without one, the pairings that were played would not stand.
    fn cannot_resume(&self, changed: BTreeSet<String>) -> Error {
        let changed = changed.iter().map(|name| format!("\n{name} has changed."));
        let failed = self.plan.failed().into_iter().map(|unfit| format!("\n{unfit}"));
        Error::input(format!(
            "this tournament cannot be resumed, because its bots have changed since it began. Restore \
             them, or leave out --resume to start again.{}",
            String::from_iter(changed.chain(failed))
        ))
    }

    /// Says what is skipped, and what is played anew because these bots have `changed`.
    fn introduce(&self, skipped: u64, changed: BTreeSet<String>) {
        note!("Seed {}.", self.plan.schedule().seed);
        if let Some(Shard { part, of }) = self.run.shard {
            note!("This is shard {part} of {of}, so its result covers only a part of the run.");
        }
        for name in changed.iter().map(|name| text::plain(name)) {
            note!(
                "The log has games of another version of {name}, which do not count. `referee check` lists a bot's files."
            );
        }
        if let [one, other] = self.plan.entrants()[..]
            && one.digest == other.digest
            && one.move_ms == other.move_ms
            && one.commit() != other.commit()
        {
            note!("warning: {} and {} have the same files", text::plain(&one.name), text::plain(&other.name));
        }
        if skipped == 0 {
            return;
        }
        note!("Skipping {} that the log already has.", text::count(skipped, "game"));
        if self.specs.iter().any(|spec| !matches!(spec.kind, BotKind::BuiltIn(_))) {
            note!(
                "warning: they are skipped even if an environment variable that a bot reads has changed. \
                 Give such a variable with --set NAME:env.VARIABLE=VALUE."
            );
        }
        for stray in self.plan.entrants().into_iter().filter_map(|bot| stray_import(&bot.own_files)) {
            note!("warning: the logged games may be out of date: {stray}");
        }
    }
}

/// The run's plan, with its log, its scorer and its progress bar.
struct Playing<'a> {
    run: &'a Run,
    plan: &'a mut Plan,
    scorer: &'a mut dyn Scorer,
    appender: Option<Appender>,
    bar: &'a GamesBar,
}

impl Playing<'_> {
    /// Has the games that the run lacks played on the cluster.
    fn submit(&mut self, cluster: &Cluster, specs: &[Spec]) -> Result<()> {
        let (run, bar) = (self.run, self.bar);
        let folder =
            plan::beside_log(run.log.as_deref().unwrap_or(Path::new("")), "shards", self.plan.schedule());
        let specs: HashMap<&str, &Spec> = specs.iter().map(|spec| (&*spec.name, spec)).collect();
        let submitter = Submitter {
            cluster,
            folder: &folder,
            settings: &run.settings,
            most_games: BATCH_GAMES,
            spec_of: &|bot| Ok(specs[&*bot.name].clone()),
            note: &|line| bar.note(line),
        };
        submitter.play(self)?;
        // A task that is still ending can keep the folder busy, which must not cost the result.
        if let Err(error) = std::fs::remove_dir_all(&folder) {
            note!("warning: cannot remove {}: {error}", text::plain(&folder.to_string_lossy()));
        }
        Ok(())
    }
}

impl Planner for Playing<'_> {
    fn next(&mut self) -> Result<Next> {
        if self.scorer.is_settled() { Ok(Next::Done) } else { self.plan.next() }
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.appender.as_mut().map_or(Ok(()), |appender| appender.append(&record))?;
        self.scorer.add(&record)?;
        self.bar.advance(|| self.scorer.status());
        self.plan.record(record)
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        if self.run.lists_failures { self.plan.fail(fixture, error) } else { Err(error) }
    }
}

impl RemotePlanner for Playing<'_> {
    fn lacks(&self, record: &Record) -> bool {
        self.plan.lacks(record)
    }

    fn wants_more(&self) -> Result<bool> {
        Ok(!self.scorer.is_settled())
    }
}
