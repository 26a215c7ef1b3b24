//! A match or a tournament from its settings to its last game: seeding, building, resuming and logging.

mod lock;
mod progress;
pub mod slurm;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use lock::RunLock;
pub use progress::GamesBar;
use serde::{Deserialize, Serialize};

use crate::arena::Pool;
use crate::error::{Error, Result, Unfit};
use crate::log::{self, Appender, Logged, Reader, Record, Replayer};
use crate::output::note;
use crate::plan::{Fixture, Next, Order, Planner, RoundRobin, Schedule, Shard, Slot, draw_seed};
use crate::program::{BotKind, Entrant, Spec, stray_import};
use crate::settings::Settings;
use crate::{interrupt, text};

/// All that defines a run, so that another machine can play a part of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    /// As the user named them, and their `--set` flags.
    pub bots: Vec<String>,
    pub set: Vec<String>,
    pub settings: Settings,
    pub length: Length,
    pub gauntlet: bool,
    /// Whether a bot that cannot play is listed as failed, instead of stopping the run.
    pub lists_failures: bool,
    pub shard: Option<Shard>,
    pub cluster: Option<slurm::Cluster>,
    pub log: Option<PathBuf>,
    pub resume: bool,
    pub quiet: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Length {
    /// Of a match, in all.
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

/// A run whose bots are built.
pub struct Runner<'a> {
    pub plan: RoundRobin,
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
        self.cluster.as_ref().map_or(Ok(()), |_| slurm::require_possible(self))?;
        let run = Schedule::run_hash(&setup, &specs);
        let seed = match self.settings.seed {
            Some(seed) => seed,
            None if self.resume => self.last_seed(&run)?,
            None => draw_seed()?,
        };
        let pool = Pool::fitting(self.settings.jobs, &setup)?;
        let mut entrants = Entrant::prepare_all(&specs, &setup.builder(self.quiet), pool.jobs)?;
        if let Some(unfit) =
            entrants.iter().find_map(|bot| bot.as_ref().err()).filter(|_| !self.lists_failures)
        {
            return Err(unfit.clone().into());
        }

        // Places go by name, so that the order on the command line changes no shard.
        entrants
            .sort_by_cached_key(|bot| bot.as_ref().map_or_else(|unfit| &unfit.name, |bot| &bot.name).clone());
        let first = specs.iter().filter(|spec| spec.name < specs[0].name).count();
        let order = if self.gauntlet { Order::Gauntlet(first) } else { Order::ByRound };
        let games = self.length.games_each(setup.seats() as u64);
        let schedule = Schedule { setup: Arc::new(setup), run, seed, games, deals_anew: false };
        let mut plan = RoundRobin::new(schedule, order, self.shard.unwrap_or(Shard::WHOLE));
        entrants.iter().filter_map(|bot| bot.as_ref().err()).for_each(|unfit| plan.withdraw(unfit));
        plan.enter(entrants.into_iter().map(|bot| bot.ok().map(Arc::new)));
        Ok(Runner { plan, specs, run: self, pool })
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
        let advice = find(&|_| true)?.map_or("leave out --resume".into(), |seed| {
            format!("to add bots to the log's last run and keep its games, give --seed {seed} instead")
        });
        let why =
            "there is nothing to resume: the log has no game of a run with just these bots and settings";
        Err(Error::input(format!("{why}; {advice}")))
    }
}

impl Runner<'_> {
    /// Hands every game of the run to `scorer` once, and plays and logs those that the log lacks.
    pub fn play(&mut self, scorer: &mut dyn Scorer) -> Result<()> {
        let run = self.run;
        let _span = tracing::info_span!("run", seed = self.plan.schedule.seed).entered();
        let _lock = run.log.as_deref().map(|log| RunLock::take(log, &self.plan, run.shard)).transpose()?;
        let (skipped, changed) = self.read_log(scorer)?;
        if !run.quiet {
            self.introduce(skipped, changed);
        }
        if scorer.is_settled() {
            return Ok(());
        }
        let mut playing = Playing {
            run,
            appender: self.plan.schedule.setup.open_log(run.log.as_deref())?,
            bar: GamesBar::new(self.plan.total(), skipped, run.quiet),
            plan: &mut self.plan,
            scorer,
        };
        match &run.cluster {
            Some(cluster) => slurm::submit(cluster, &mut playing),
            None => self.pool.play(&mut playing),
        }
    }

    /// Gives the number of this run's games, and the bots that were at another version in a game with its seed.
    fn read_log(&mut self, scorer: &mut dyn Scorer) -> Result<(u64, BTreeSet<String>)> {
        let (mut games, mut changed) = (0, BTreeSet::new());
        let Some(path) = self.run.log.as_deref().filter(|path| path.is_file()) else {
            return Ok((games, changed));
        };
        let digests: HashMap<_, _> =
            self.plan.entrants().map(|bot| (bot.name.clone(), Some(bot.digest.clone()))).collect();
        for logged in Reader::open(path)? {
            interrupt::check()?;
            let Logged { line, record } = logged?;
            if self.plan.lacks(&record) {
                scorer.add_logged(&record).map_err(|error| error.in_log(path, line))?;
                self.plan.mark_finished(Slot::of(&record));
                games += 1;
            } else if record.seed == Some(self.plan.schedule.seed) {
                let bots = record.bots.into_iter();
                let old =
                    bots.filter(|bot| digests.get(&bot.name).is_some_and(|digest| *digest != bot.digest));
                changed.extend(old.map(|bot| bot.name));
            }
        }
        Ok((games, changed))
    }

    /// Says what is skipped, and what is played anew because these bots have `changed`.
    fn introduce(&self, skipped: u64, changed: BTreeSet<String>) {
        note!("Seed {}.", self.plan.schedule.seed);
        if let Some(Shard { part, of }) = self.run.shard {
            note!("This is shard {part} of {of}, so its result covers only a part of the run.");
        }
        for name in changed.iter().map(|name| text::plain(name)) {
            note!(
                "The log has games of another version of {name}, which do not count. `referee check` lists a bot's files."
            );
        }
        if skipped == 0 {
            return;
        }
        note!("Skipping {} that the log already holds.", text::count(skipped, "game"));
        if self.specs.iter().any(|spec| !matches!(spec.kind, BotKind::BuiltIn(_))) {
            note!(
                "warning: they are skipped even if an environment variable that a bot reads has changed. \
                 Give such a variable with --set NAME:env.VARIABLE=VALUE."
            );
        }
        for stray in self.plan.entrants().filter_map(|bot| stray_import(&bot.own_files)) {
            note!("warning: the logged games may be out of date: {stray}");
        }
    }
}

/// The run's plan, with its log, its scorer and its progress bar.
struct Playing<'a> {
    run: &'a Run,
    plan: &'a mut RoundRobin,
    scorer: &'a mut dyn Scorer,
    appender: Option<Appender>,
    bar: GamesBar,
}

impl Playing<'_> {
    /// For a game that the scorer has had, or is about to get.
    fn keep(&mut self, record: &Record) -> Result<()> {
        self.appender.as_mut().map_or(Ok(()), |appender| appender.append(record))?;
        self.plan.mark_finished(Slot::of(record));
        Ok(())
    }

    fn withdraw(&mut self, unfit: Unfit) -> Result<()> {
        self.plan.withdraw(&unfit);
        if self.run.lists_failures { Ok(()) } else { Err(unfit.into()) }
    }
}

impl Planner for Playing<'_> {
    fn next(&mut self) -> Result<Next> {
        if self.scorer.is_settled() { Ok(Next::Done) } else { self.plan.next() }
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.keep(&record)?;
        self.scorer.add(&record)?;
        self.bar.advance(|| self.scorer.status());
        Ok(())
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.plan.give_back(fixture);
        let Error::Unfit(unfit) = error else { return Err(error) };
        self.withdraw(unfit)
    }
}
