//! Has the games that the log lacks played, those of the newest entrant first.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::folder::LOG;
use super::roster::{Failure, Roster};
use super::{Competition, POLL_INTERVAL, RETRY, warn};
use crate::arena::Pool;
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::plan::{Fixture, Next, Planner, Slot};
use crate::program::Entrant;
use crate::sync::locked;
use crate::text::listed;

/// The longest that new entrants wait for others, with whom they could share games of more than two seats.
const GATHERING: Duration = Duration::from_secs(30);

/// The competition's round robin, between whoever is in the roster. It never ends, and outlasts any trouble.
struct Ranked<'a> {
    competition: &'a Competition,
    /// Since when the plan has waited for more entries to be judged.
    gathering_since: Option<Instant>,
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
            gathering_since: None,
            retry: None,
            unlogged: VecDeque::new(),
            paused_until,
        };
        Pool { jobs: self.jobs, observer: &|fixture, event| self.follow(fixture, event) }.play(&mut ranked)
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
            // Under one lock, so that a snapshot counts the game either as played or as missing.
            let mut plan = locked(&self.competition.plan);
            match self.competition.log_game(LOG, record) {
                Ok(()) => {
                    plan.mark_finished(Slot::of(record));
                    self.unlogged.pop_front();
                }
                Err(error) => {
                    warn("a finished game waits to be logged", &error);
                    self.paused_until = Instant::now() + RETRY;
                }
            }
        }
    }

    /// Line-ups are more even if they are made for many entrants at once.
    fn is_gathering(&mut self, roster: &Roster) -> bool {
        let is_more_coming = self.competition.schedule.setup.seats() > 2 && !roster.is_ready();
        let since = self.gathering_since.take().unwrap_or_else(Instant::now);
        self.gathering_since = Some(since).filter(|since| is_more_coming && since.elapsed() < GATHERING);
        self.gathering_since.is_some()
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
        let is_outdated = self.competition.planned_revision.load(Ordering::SeqCst) != roster.revision;
        if is_retry || (is_outdated && !self.is_gathering(&roster)) {
            self.competition.planned_revision.store(roster.revision, Ordering::SeqCst);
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
        self.unlogged.push_back(record);
        self.log_finished();
        Ok(())
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        locked(&self.competition.playing).remove(&fixture.id);
        let mut plan = locked(&self.competition.plan);
        if let Error::Game(_) = error {
            warn(
                &format!(
                    "a game of {} is set aside until the next start",
                    listed(&fixture.blank_record().names())
                ),
                &error,
            );
            plan.mark_finished(Slot::planned(fixture));
            locked(&self.competition.results).set_aside.push(Slot::planned(fixture));
            return Ok(());
        }
        plan.give_back(fixture);
        drop(plan);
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
