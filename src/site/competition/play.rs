//! Has the ranked games played that the log lacks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::account::Failure;
use super::config::{LARGEST_ROUND_ROBIN, ScheduleKind};
use super::folder::{LOG, Run};
use super::roster::Roster;
use super::{Competition, POLL_INTERVAL, RETRY, warn};
use crate::error::{Error, Result, Unfit};
use crate::log::{Reader, Record};
use crate::plan::{Fixture, League, Next, Planner, Slot};
use crate::program::Entrant;
use crate::run::slurm::RemotePlanner;
use crate::sync::locked;
use crate::text::listed;

/// The longest that new entrants wait for others, with whom they could share games: in a ladder, or of more than two seats.
const GATHERING: Duration = Duration::from_secs(30);

/// The competition's league, between whoever is in the roster. It never ends, and outlasts any trouble.
struct Ranked<'a> {
    competition: &'a Competition,
    /// Since when the plan has waited for more entries to be judged.
    gathering_since: Option<Instant>,
    /// When to go through all games again, since one could not be played.
    retry: Option<Instant>,
    /// Finished games that are yet to be logged.
    unlogged: VecDeque<Record>,
    paused_until: Instant,
    /// The games that have been given out, and have not come back.
    playing: usize,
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
            playing: 0,
        };
        let slurm = self.config.slurm.as_ref().filter(|slurm| slurm.plays_ranked_games);
        self.play_with(&mut ranked, "ranked", slurm, &|fixture, event| self.follow(fixture, event))
    }

    /// A bot that cannot be launched, that declines a game, or that fails to start with its opponent, leaves.
    fn withdraw(&self, fixture: &Fixture, unfit: Unfit) {
        let name = unfit.name.clone();
        let mut roster = locked(&self.roster);
        let has_played = |own: Arc<Entrant>| fixture.bots.iter().any(|bot| Arc::ptr_eq(bot, &own));
        if let Some(at) = roster.house.iter().position(|bot| bot.name == name) {
            warn("a house bot is left out until the next start", &unfit.into());
            roster.house.remove(at);
            roster.revision += 1;
        } else if roster.entrant(&name).is_some_and(has_played) {
            roster.change(&name, |account| account.fail_entry(Failure::unfit(unfit)));
        }
    }

    /// A ladder that knows the games so far. The competition stays one from now on.
    fn become_ladder(&self) -> Result<League> {
        let mut ladder = League::ladder(self.schedule.clone(), self.config.ladder_games);
        if self.folder.join(LOG).exists() {
            for logged in Reader::open(&self.folder.join(LOG))?.silently() {
                ladder.add(&logged?.record);
            }
        }
        self.folder.store_run(&Run { seed: self.schedule.seed, kind: ScheduleKind::Ladder })?;
        locked(&self.results).set_aside.clear();
        tracing::info!("With more than {LARGEST_ROUND_ROBIN} entrants, the round robin has become a ladder.");
        Ok(ladder)
    }
}

impl Ranked<'_> {
    fn log_finished(&mut self) {
        while let Some(record) = self.unlogged.front().filter(|_| self.paused_until <= Instant::now()) {
            // Under one lock, so that a snapshot counts the game either as played or as missing.
            let mut plan = locked(&self.competition.plan);
            match self.competition.log_game(LOG, record) {
                Ok(()) => {
                    plan.add(record);
                    self.unlogged.pop_front();
                }
                Err(error) => {
                    warn("a finished game waits to be logged", &error);
                    self.paused_until = Instant::now() + RETRY;
                }
            }
        }
    }

    fn forget(&mut self, id: &str) {
        self.playing = self.playing.saturating_sub(1);
        locked(&self.competition.live).remove(id);
    }

    /// Makes a round robin that has grown too large a ladder, once its last games are logged.
    fn has_right_league(&mut self, plan: &mut League) -> bool {
        let competition = self.competition;
        let may_change = competition.may_become_ladder && matches!(plan, League::RoundRobin(_));
        if !may_change || locked(&competition.roster).versions().count() <= LARGEST_ROUND_ROBIN {
            return true;
        } else if self.playing > 0 || !self.unlogged.is_empty() {
            return false;
        }
        match competition.become_ladder() {
            Ok(ladder) => {
                *plan = ladder;
                locked(&competition.roster).revision += 1;
            }
            Err(error) => {
                warn("the ladder cannot begin for now", &error);
                self.paused_until = Instant::now() + RETRY;
            }
        }
        matches!(plan, League::Ladder(_))
    }

    /// Line-ups are more even if they are made for many entrants at once.
    fn is_gathering(&mut self, plan: &League, roster: &Roster) -> bool {
        let is_ladder = matches!(plan, League::Ladder(_));
        // After a restart, a part of a ladder would seem short of games.
        if is_ladder && !roster.is_rebuilt() {
            return true;
        }
        let is_more_coming = (is_ladder || self.competition.schedule.setup.seats() > 2) && !roster.is_ready();
        let since = self.gathering_since.take().unwrap_or_else(Instant::now);
        self.gathering_since = Some(since).filter(|since| is_more_coming && since.elapsed() < GATHERING);
        self.gathering_since.is_some()
    }
}

impl Planner for Ranked<'_> {
    fn next(&mut self) -> Result<Next> {
        self.competition.check_running()?;
        self.log_finished();
        let mut plan = locked(&self.competition.plan);
        if Instant::now() < self.paused_until || !self.has_right_league(&mut plan) {
            return Ok(Next::Wait);
        }
        let roster = locked(&self.competition.roster);
        let is_retry = self.retry.take_if(|time| *time <= Instant::now()).is_some();
        let is_outdated = self.competition.planned_revision.load(Ordering::SeqCst) != roster.revision;
        if is_retry || (is_outdated && !self.is_gathering(&plan, &roster)) {
            self.competition.planned_revision.store(roster.revision, Ordering::SeqCst);
            plan.enter(roster.entrants());
        }
        drop(roster);
        if self.competition.is_paused.load(Ordering::SeqCst) {
            return Ok(Next::Wait);
        }
        let Next::Play(fixture) = plan.next()? else { return Ok(Next::Wait) };
        self.playing += 1;
        Ok(Next::Play(fixture))
    }

    fn record(&mut self, record: Record) -> Result<()> {
        let id = record.id.clone().unwrap_or_default();
        self.unlogged.push_back(record);
        self.log_finished();
        // Only now, so that a page which sees the game go can find its replay.
        self.forget(&id);
        Ok(())
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.forget(&fixture.id);
        let mut plan = locked(&self.competition.plan);
        if let Error::Game(_) = error {
            warn(
                &format!(
                    "a game of {} is set aside until the next start",
                    listed(&fixture.blank_record().names())
                ),
                &error,
            );
            plan.set_aside(fixture);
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

impl RemotePlanner for Ranked<'_> {
    fn lacks(&self, record: &Record) -> bool {
        let is_logged = locked(&self.competition.results).has(record.id.as_deref().unwrap_or_default());
        !is_logged && self.competition.schedule.ids().has(record)
    }

    fn wants_more(&self) -> Result<bool> {
        self.competition.check_running().map(|()| true)
    }
}
