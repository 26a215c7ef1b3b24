//! Has the games that the log lacks played, those of the newest entrant first.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::folder::LOG;
use super::roster::Failure;
use super::{Competition, POLL_INTERVAL, RETRY, warn};
use crate::arena::{Event, Pool};
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::plan::{Fixture, Next, Planner, Slot};
use crate::program::Entrant;
use crate::sync::locked;

/// The competition's round robin, between whoever is in the roster. It never ends, and outlasts any trouble.
struct Ranked<'a> {
    competition: &'a Competition,
    /// The roster's revision when the plan was last told who plays.
    revision: Option<u64>,
    /// When to go through all games again, since one could not be played.
    retry: Option<Instant>,
    /// Finished games that are yet to be logged.
    unlogged: VecDeque<Record>,
    paused_until: Instant,
}

impl Competition {
    pub(super) fn play(&self) -> Result<()> {
        let paused_until = Instant::now();
        let mut ranked = Ranked {
            competition: self,
            revision: None,
            retry: None,
            unlogged: VecDeque::new(),
            paused_until,
        };
        Pool { jobs: self.jobs, observer: &|fixture, event| self.follow(fixture, event) }.play(&mut ranked)
    }

    /// Lets the public follow a game.
    fn follow(&self, fixture: &Fixture, event: Event) -> Result<()> {
        match event {
            Event::Waiting => return self.check_running(),
            Event::Began => {
                let so_far =
                    Record { id: None, cpu_us: None, wall_us: None, opening: 0, ..fixture.blank_record() };
                locked(&self.playing).insert(fixture.id.clone(), so_far);
            }
            Event::Moved(ply, _) => {
                locked(&self.playing)
                    .entry(fixture.id.clone())
                    .and_modify(|so_far| so_far.moves.push(ply.chosen));
            }
            _ => {}
        }
        Ok(())
    }

    /// A bot that cannot be launched, that declines a game, or that fails to start with its opponent, leaves.
    fn withdraw(&self, fixture: &Fixture, unfit: Unfit) {
        let name = unfit.name.clone();
        locked(&self.roster).change(&name, |account| {
            let has_played = |own: &Arc<Entrant>| fixture.bots.iter().any(|bot| Arc::ptr_eq(bot, own));
            if let Some(entry) =
                account.entry.as_mut().filter(|entry| entry.entrant.as_ref().is_some_and(has_played))
            {
                entry.fail(&name, Failure::unfit(unfit));
            }
        });
    }
}

impl Ranked<'_> {
    fn log_finished(&mut self) {
        while let Some(record) = self.unlogged.front().filter(|_| self.paused_until <= Instant::now()) {
            match self.competition.log_game(LOG, record) {
                Ok(()) => drop(self.unlogged.pop_front()),
                Err(error) => {
                    warn("a finished game waits to be logged", &error);
                    self.paused_until = Instant::now() + RETRY;
                }
            }
        }
    }
}

impl Planner for Ranked<'_> {
    fn next(&mut self) -> Result<Next> {
        self.competition.check_running()?;
        self.log_finished();
        if Instant::now() < self.paused_until {
            return Ok(Next::Wait);
        }
        let mut plan = locked(&self.competition.plan);
        let roster = locked(&self.competition.roster);
        let is_retry = self.retry.take_if(|time| *time <= Instant::now()).is_some();
        if self.revision.replace(roster.revision) != Some(roster.revision) || is_retry {
            let mut ready: Vec<_> =
                roster.entries().map(|(_, entry)| entry).filter(|entry| entry.entrant.is_some()).collect();
            ready.sort_by(|one, other| other.state.time.cmp(&one.state.time));
            plan.enter(ready.into_iter().map(|entry| entry.entrant.clone()));
        }
        drop(roster);
        Ok(match plan.next()? {
            Next::Done => Next::Wait,
            next => next,
        })
    }

    fn record(&mut self, record: Record) -> Result<()> {
        locked(&self.competition.playing).remove(record.id.as_deref().unwrap_or_default());
        locked(&self.competition.plan).mark_finished(Slot::of(&record));
        self.unlogged.push_back(record);
        self.log_finished();
        Ok(())
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        locked(&self.competition.playing).remove(&fixture.id);
        locked(&self.competition.plan).give_back(fixture);
        match error {
            Error::Unfit(unfit) => {
                unfit.of_each().for_each(|unfit| self.competition.withdraw(fixture, unfit))
            }
            error => warn("a game does not count, and will be played again", &error),
        }
        self.retry.get_or_insert(Instant::now() + RETRY);
        self.paused_until = self.paused_until.max(Instant::now() + POLL_INTERVAL);
        Ok(())
    }
}
