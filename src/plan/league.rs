//! The planners whose entrants may come and go, behind one interface.

use std::sync::Arc;

use super::{Fixture, Ladder, Next, Order, Planner, RoundRobin, Schedule, Shard, Slot};
use crate::error::{Error, Result};
use crate::log::Record;
use crate::program::Entrant;

/// Only games between the current versions of its entrants count.
pub enum League {
    RoundRobin(Box<RoundRobin>),
    Ladder(Box<Ladder>),
}

impl League {
    /// Everyone against everyone, with the games of the newest entrant first.
    pub fn round_robin(schedule: Schedule) -> Self {
        Self::RoundRobin(RoundRobin::new(schedule, Order::ByBot, Shard::WHOLE).into())
    }

    /// See [`Ladder::new`].
    pub fn ladder(schedule: Schedule, games_each: u64) -> Self {
        Self::Ladder(Ladder::new(schedule, games_each).into())
    }

    /// Sets who plays, the newest first. Results are kept, also of bots that leave.
    pub fn enter(&mut self, entrants: impl IntoIterator<Item = Arc<Entrant>>) {
        match self {
            Self::RoundRobin(plan) => plan.enter(entrants.into_iter().map(Some)),
            Self::Ladder(plan) => plan.enter(entrants),
        }
    }

    /// As [`Planner::record`], for a record that is needed elsewhere too. Its bots need not be entered yet.
    pub fn add(&mut self, record: &Record) {
        match self {
            Self::RoundRobin(plan) => plan.add(record),
            Self::Ladder(plan) => plan.add(record),
        }
    }

    /// Counts a game as finished, although it has no record.
    pub fn set_aside(&mut self, fixture: &Fixture) {
        match self {
            Self::RoundRobin(plan) => plan.mark_finished(Slot::planned(fixture)),
            Self::Ladder(plan) => plan.set_aside(fixture),
        }
    }

    /// Makes a game that has no result missing again, from the next [`League::enter`] on.
    pub fn give_back(&mut self, fixture: &Fixture) {
        match self {
            Self::RoundRobin(plan) => plan.give_back(fixture),
            Self::Ladder(plan) => plan.give_back(fixture),
        }
    }

    /// How many games are still to be played, or are being played. A round robin goes through all its games
    /// to count them.
    pub fn unfinished(&self) -> u64 {
        match self {
            Self::RoundRobin(plan) => plan.unfinished(),
            Self::Ladder(plan) => plan.unfinished(),
        }
    }

    fn planner(&mut self) -> &mut dyn Planner {
        match self {
            Self::RoundRobin(plan) => &mut **plan,
            Self::Ladder(plan) => &mut **plan,
        }
    }
}

impl Planner for League {
    fn next(&mut self) -> Result<Next> {
        self.planner().next()
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.planner().record(record)
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.planner().fail(fixture, error)
    }
}
