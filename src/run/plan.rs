//! The planner of a run, whichever its format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Context, Error, Result, Unfit};
use crate::file::Replacement;
use crate::log::Record;
use crate::output::note;
use crate::plan::tuning::Tuning;
use crate::plan::{Bracket, Fixture, Next, Planner, RoundRobin, Rounds, Schedule, Slot, Unplayed};
use crate::program::Entrant;
use crate::text;

pub enum Plan {
    RoundRobin(Box<RoundRobin>),
    Rounds {
        rounds: Box<Rounds>,
        /// The bots that could not be prepared, and so got no seed.
        unprepared: Vec<Unfit>,
        /// Where the games in which a bot failed are kept, since no log has them.
        failures: Option<PathBuf>,
    },
    Tuning(Box<Tuning>),
}

/// The name of something that a run keeps beside its log, such as `games.jsonl.shards-3fa9c1d2-7`.
pub fn beside_log(log: &Path, what: &str, schedule: &Schedule) -> PathBuf {
    let mut path = log.as_os_str().to_owned();
    path.push(format!(".{what}-{}-{}", &schedule.run[..8], schedule.seed));
    path.into()
}

impl Plan {
    pub fn of_rounds(rounds: Rounds, unprepared: Vec<Unfit>, log: Option<&Path>) -> Self {
        let log = log.filter(|log| log.is_file() || !log.exists());
        let failures = log.map(|log| beside_log(log, "failed", &rounds.schedule));
        Self::Rounds { rounds: rounds.into(), unprepared, failures }
    }

    pub fn schedule(&self) -> &Schedule {
        match self {
            Self::RoundRobin(plan) => &plan.schedule,
            Self::Rounds { rounds, .. } => &rounds.schedule,
            Self::Tuning(tuning) => &tuning.schedule,
        }
    }

    pub fn entrants(&self) -> Vec<&Arc<Entrant>> {
        match self {
            Self::RoundRobin(plan) => plan.entrants().collect(),
            Self::Rounds { rounds, .. } => rounds.entrants().iter().collect(),
            Self::Tuning(tuning) => vec![&tuning.bot],
        }
    }

    /// Only a Swiss and a knockout have one.
    pub fn bracket(&self) -> Option<Bracket> {
        match self {
            Self::RoundRobin(_) | Self::Tuning(_) => None,
            Self::Rounds { rounds, .. } => Some(rounds.bracket()),
        }
    }

    /// The bots that could not be built, declined the game, or failed to start in a game in which all did.
    pub fn failed(&self) -> Vec<Unfit> {
        match self {
            Self::RoundRobin(plan) => plan.failed().cloned().collect(),
            Self::Rounds { rounds, unprepared, .. } => [unprepared.clone(), rounds.failed()].concat(),
            Self::Tuning(_) => Vec::new(),
        }
    }

    /// How many games there are in all, if that is known.
    pub(super) fn total(&self) -> Option<u64> {
        match self {
            Self::RoundRobin(plan) => plan.total(),
            Self::Rounds { .. } => None,
            Self::Tuning(tuning) => Some(tuning.total()),
        }
    }

    /// Whether a logged game is one of this plan's, and is the first record of it.
    pub fn lacks(&self, record: &Record) -> bool {
        match self {
            Self::RoundRobin(plan) => plan.lacks(record),
            Self::Rounds { rounds, .. } => rounds.lacks(record),
            Self::Tuning(tuning) => tuning.lacks(record),
        }
    }

    /// Has the bots that failed before a stop stay out, since later rounds were paired without them.
    pub fn restore_failures(&mut self, quiet: bool) -> Result<()> {
        let Self::Rounds { rounds, failures: Some(path), .. } = self else { return Ok(()) };
        if !path.exists() {
            return Ok(());
        }
        let shown = text::plain(&path.to_string_lossy());
        let unplayed: Vec<Unplayed> = serde_json::from_str(&text::read_file(path)?).map_err(|error| {
            Error::input(format!(
                "{shown} is damaged ({error}); delete it, and the bots that failed are tried again"
            ))
        })?;
        rounds.restore(unplayed);
        let names: Vec<_> = rounds.failed().iter().map(|unfit| text::plain(&unfit.name)).collect();
        if !names.is_empty() && !quiet {
            note!(
                "{shown} says that {} failed earlier in this tournament, and that still counts.",
                text::listed(&names)
            );
        }
        Ok(())
    }

    /// Counts a game as ended, although it has no record.
    pub fn set_aside(&mut self, fixture: &Fixture) -> Result<()> {
        match self {
            Self::RoundRobin(plan) => plan.mark_finished(Slot::planned(fixture)),
            Self::Rounds { rounds, .. } => rounds.set_aside(fixture),
            Self::Tuning(_) => {
                return Err(Error::System(
                    "tuning cannot continue, because one of its games could not be played".into(),
                ));
            }
        }
        self.store_failures()
    }

    fn store_failures(&self) -> Result<()> {
        let Self::Rounds { rounds, failures: Some(path), .. } = self else { return Ok(()) };
        let json = serde_json::to_vec(&rounds.unplayed()).system("cannot write JSON")?;
        let written = Replacement::new(path).and_then(|file| file.finish_with(&json));
        written.system(format_args!("cannot write {}", path.display()))
    }

    fn planner(&mut self) -> &mut dyn Planner {
        match self {
            Self::RoundRobin(plan) => &mut **plan,
            Self::Rounds { rounds, .. } => &mut **rounds,
            Self::Tuning(tuning) => &mut **tuning,
        }
    }
}

impl Planner for Plan {
    fn next(&mut self) -> Result<Next> {
        self.planner().next()
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.planner().record(record)
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.planner().fail(fixture, error)?;
        self.store_failures()
    }
}
