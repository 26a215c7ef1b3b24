//! A ladder: a budget of games, spent where they tell the most. `docs/reference/ladder.md` gives the method.
//!
//! Ratings decide only who plays next. Whether anything is left to play follows from counts of games, so
//! a restart on the same log comes to the same answer.

mod pairing;
mod sets;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use referee_protocol::Random;

use self::pairing::{REST, Rung};
use self::sets::{Set, SetId};
use super::{Fixture, Ids, Next, Planner, Schedule, Slot, Version};
use crate::error::{Error, Result};
use crate::game::{Finish, RankBy};
use crate::hash::Hash;
use crate::log::Record;
use crate::program::Entrant;
use crate::stats::Score;

/// One in so many entrants counts as new, and for those the budget may be overdrawn by one game in so many.
const NEWCOMER_PART: u64 = 10;
/// All ratings are fitted anew once the games have grown by one in so many.
const REFIT_PART: u64 = 8;

pub struct Ladder {
    schedule: Schedule,
    ids: Ids,
    seats: usize,
    rank_by: RankBy,
    games_each: u64,
    sets: BTreeMap<SetId, Set>,
    /// The newest first. A bot is known by its place in this list and in `rungs`.
    entrants: Vec<Arc<Entrant>>,
    places: HashMap<Version, usize>,
    rungs: Vec<Rung>,
    /// The games of all sets between current entrants, and how many of those are finished.
    planned: u64,
    finished: u64,
    /// The number of finished games at which the ratings are next fitted.
    refit_at: u64,
    /// The sets that may have a game which nobody has been given.
    open: VecDeque<SetId>,
    playing: u64,
}

impl Ladder {
    /// The entrants get `games_each` games on average. The schedule's own number of games is ignored.
    pub fn new(schedule: Schedule, games_each: u64) -> Self {
        let schedule = Schedule { games: None, ..schedule };
        Self {
            ids: schedule.ids(),
            seats: schedule.setup.seats(),
            rank_by: schedule.setup.ranking().by,
            schedule,
            games_each,
            sets: BTreeMap::new(),
            entrants: Vec::new(),
            places: HashMap::new(),
            rungs: Vec::new(),
            planned: 0,
            finished: 0,
            refit_at: 0,
            open: VecDeque::new(),
            playing: 0,
        }
    }

    /// Sets who plays, the newest first. Results are kept, also of bots that leave.
    pub fn enter(&mut self, entrants: impl IntoIterator<Item = Arc<Entrant>>) {
        let (old_entrants, old_rungs) = (std::mem::take(&mut self.entrants), std::mem::take(&mut self.rungs));
        let by_name: HashMap<&str, &Rung> =
            old_entrants.iter().map(|bot| &*bot.name).zip(&old_rungs).collect();
        self.entrants = entrants.into_iter().collect();
        self.places = self.entrants.iter().map(|bot| Version::of(bot)).zip(0..).collect();
        for (place, bot) in self.entrants.iter().enumerate() {
            let old = by_name.get(&*bot.name);
            let (strength, rested) = old.map_or((0.0, REST), |old| (old.strength, old.rested));
            self.rungs.push(Rung::new(place, strength, rested));
        }
        (self.planned, self.finished, self.refit_at) = (0, 0, 0);
        self.open.clear();
        let sets = std::mem::take(&mut self.sets);
        for (id, set) in &sets {
            let Some(bots) = self.placed(id) else { continue };
            self.count_set(&bots);
            self.finished += u64::from(set.finished.count_ones());
            set.places.chunks(bots.len()).for_each(|places| self.count_result(&bots, places));
            if (set.finished.count_ones() as usize) < bots.len() {
                self.open.push_back(id.clone());
            }
        }
        self.sets = sets;
    }

    /// `None` unless all bots of the set are entered.
    fn placed(&self, set: &SetId) -> Option<Vec<usize>> {
        set.bots.iter().map(|version| self.places.get(version).copied()).collect()
    }

    /// Charges a set to the budget and to its bots, and links them.
    fn count_set(&mut self, bots: &[usize]) {
        self.planned += bots.len() as u64;
        let component = self.rungs[bots[0]].component;
        for copies in bots.chunk_by(usize::eq) {
            self.rungs[copies[0]].games += bots.len() as u64;
            let joined = self.rungs[copies[0]].component;
            if joined != component {
                let members = self.rungs.iter_mut().filter(|rung| rung.component == joined);
                members.for_each(|rung| rung.component = component);
            }
        }
    }

    fn count_result(&mut self, bots: &[usize], places: &[u8]) {
        for (&bot, place) in bots.iter().zip(places) {
            for (&other, other_place) in bots.iter().zip(places).filter(|(other, _)| **other != bot) {
                let mut score = Score::default();
                score.add(match place.cmp(other_place) {
                    Ordering::Less => Finish::Win,
                    Ordering::Equal => Finish::Draw,
                    Ordering::Greater => Finish::Loss,
                });
                self.rungs[bot].add_result(other, score);
            }
        }
    }

    /// Takes a finished game. A game of another schedule, or one that it has already, is ignored.
    pub fn add(&mut self, record: &Record) {
        if record.bots.len() == self.seats && self.ids.has(record) {
            self.finish(&Slot::of(record), &sets::places(record));
        }
    }

    /// Counts a game as finished, although it has no record.
    pub fn set_aside(&mut self, fixture: &Fixture) {
        self.finish(&Slot::planned(fixture), &[]);
    }

    fn finish(&mut self, slot: &Slot, places: &[u8]) {
        self.release(slot);
        let (id, bit) = SetId::of(slot);
        let (bots, is_new) = (self.placed(&id), !self.sets.contains_key(&id));
        let set = self.sets.entry(id.clone()).or_default();
        if set.finished & bit != 0 {
            return;
        }
        set.finished |= bit;
        set.places.extend_from_slice(places);
        let Some(bots) = bots else { return };
        if is_new {
            self.count_set(&bots);
            self.open.push_back(id);
        }
        self.finished += 1;
        self.count_result(&bots, places);
    }

    /// Makes a game that has no result missing again. What its set lacks waits for the next [`Ladder::enter`].
    pub fn give_back(&mut self, fixture: &Fixture) {
        let slot = Slot::planned(fixture);
        let (id, _) = SetId::of(&slot);
        self.open.retain(|open| *open != id);
        self.release(&slot);
    }

    fn release(&mut self, slot: &Slot) {
        let (id, bit) = SetId::of(slot);
        if let Some(set) = self.sets.get_mut(&id).filter(|set| set.playing & bit != 0) {
            set.playing &= !bit;
            self.playing -= 1;
        }
    }

    /// How many different bots a game has.
    fn bots_a_game(&self) -> u64 {
        self.seats.min(self.rungs.len()).max(1) as u64
    }

    fn budget(&self) -> u64 {
        (self.rungs.len() as u64).saturating_mul(self.games_each) / self.bots_a_game()
    }

    /// How many games each bot lacks of those that it gets even if the budget is spent.
    fn shortfalls(&self) -> impl Iterator<Item = u64> {
        let has_reserve = self.planned < self.budget().saturating_add(self.budget() / NEWCOMER_PART);
        let newcomers = if has_reserve { (self.rungs.len() as u64).div_ceil(NEWCOMER_PART) } else { 0 };
        // Bots that play alone are compared on the same seeds.
        let least = if self.seats == 1 { self.games_each } else { self.games_each.div_ceil(2) };
        self.rungs.iter().zip(0..).map(move |(rung, place)| {
            let due = if place < newcomers { self.games_each } else { least };
            due.saturating_sub(rung.games)
        })
    }

    fn is_split(&self) -> bool {
        self.seats > 1 && self.rungs.iter().any(|rung| rung.component != self.rungs[0].component)
    }

    /// The fewest games that are still to be planned, in whole sets.
    fn unplanned(&self) -> u64 {
        if self.rungs.len() < self.seats.min(2) {
            return 0;
        }
        let (sum, most) =
            self.shortfalls().fold((0, 0), |(sum, most), games| (games.saturating_add(sum), games.max(most)));
        let by_budget = self.budget().saturating_sub(self.planned);
        let games = by_budget.max(most).max(sum / self.bots_a_game()).max(self.is_split().into());
        games.next_multiple_of(self.seats as u64)
    }

    /// How many games are still to be played, or are being played. It may grow as they are, since newcomers
    /// need not meet each other. It is 0 only when all is played.
    pub fn unfinished(&self) -> u64 {
        self.planned - self.finished + self.unplanned()
    }

    /// The next game of a set that has been begun.
    fn next_of_open_set(&mut self) -> Option<Fixture> {
        loop {
            let id = self.open.pop_front()?;
            let (bots, seats) = (self.placed(&id)?, id.bots.len() as u64);
            let set = self.sets.get_mut(&id)?;
            let mut missing = (0..seats).filter(|game| (set.finished | set.playing) & (1 << game) == 0);
            let Some(game) = missing.next() else { continue };
            let index = id.number * seats + game;
            if missing.next().is_some() {
                self.open.push_front(id);
            }
            set.playing |= 1 << game;
            self.playing += 1;
            let bots: Vec<_> = bots.into_iter().map(|bot| &self.entrants[bot]).collect();
            return Some(self.schedule.fixture(&bots, index));
        }
    }

    fn update_ratings(&mut self) {
        // Mean scores compare only if all bots meet like opponents, so there all strengths stay equal.
        if self.seats == 1 || self.rank_by == RankBy::Score {
            return;
        }
        if self.finished >= self.refit_at {
            pairing::refit(&mut self.rungs);
            self.refit_at = self.finished + (self.finished / REFIT_PART).max(self.rungs.len() as u64);
        }
        pairing::update(&mut self.rungs);
    }

    fn plan_set(&mut self) {
        self.update_ratings();
        let is_for_all = self.seats > 1 && (self.planned < self.budget() || self.is_split());
        let candidates = self.shortfalls().map(|games| games > 0).enumerate();
        let candidates = candidates.filter(|&(_, is_short)| is_short || is_for_all);
        let Some(first) = pairing::neediest(&self.rungs, candidates) else { return };
        let seed = Hash::new("ladder").number(self.schedule.seed).number(self.sets.len() as u64).seed();
        let mut bots = pairing::line_up(&self.rungs, first, self.seats, &mut Random::new(seed));
        bots.sort_by_cached_key(|&bot| Version::of(&self.entrants[bot]));

        self.rungs.iter_mut().for_each(|rung| rung.rested = REST.min(rung.rested + 1));
        bots.iter().for_each(|&bot| self.rungs[bot].rested = 0);
        let mut id =
            SetId { bots: bots.iter().map(|&bot| Version::of(&self.entrants[bot])).collect(), number: 0 };
        while self.sets.contains_key(&id) {
            id.number += 1;
        }
        self.count_set(&bots);
        self.sets.insert(id.clone(), Set::default());
        self.open.push_back(id);
    }
}

impl Planner for Ladder {
    fn next(&mut self) -> Result<Next> {
        let mut fixture = self.next_of_open_set();
        if fixture.is_none() && self.unplanned() > 0 {
            self.plan_set();
            fixture = self.next_of_open_set();
        }
        Ok(match fixture {
            Some(fixture) => Next::Play(fixture),
            None if self.playing > 0 => Next::Wait,
            None => Next::Done,
        })
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.add(&record);
        Ok(())
    }

    /// A bot that cannot play leaves the ladder.
    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.give_back(fixture);
        let Error::Unfit(unfit) = error else { return Err(error) };
        let others = self.entrants.iter().filter(|bot| unfit.of(&bot.name).is_none());
        self.enter(Vec::from_iter(others.cloned()));
        Ok(())
    }
}
