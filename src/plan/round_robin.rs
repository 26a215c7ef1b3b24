//! Everyone against everyone: the planner of matches, tournaments and the competition.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use super::line_ups::{self, LineUp};
use super::{Fixture, Ids, Next, Planner, Schedule, Slot, Version};
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::program::Entrant;

/// Part `part`, counted from 1, of `of`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub part: u64,
    pub of: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { part: 1, of: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(part, of)| Some((part.parse().ok()?, of.parse().ok()?)));
        let shard = numbers.filter(|(part, of)| (1..=*of).contains(part)).map(|(part, of)| Self { part, of });
        shard.ok_or("a shard is K/N with K from 1 to N, such as 2/8")
    }
}

#[derive(Clone, Copy)]
pub enum Order {
    /// So that a run that is cut short is as even as can be.
    ByRound,
    /// The same, with only the games of the bot at this place against copies of each other one.
    Gauntlet(usize),
    /// All games of the first bot, then those of the second, and so on.
    ByBot,
}

/// A game, by the number of its line-up and its index.
type Numbered = (usize, u64);

pub struct RoundRobin {
    pub schedule: Schedule,
    ids: Ids,
    order: Order,
    shard: Shard,
    /// `None` for a bot that could not be prepared. With two seats it keeps its games, so shards agree on the rest.
    entrants: Vec<Option<(Version, Arc<Entrant>)>>,
    places: HashMap<Version, usize>,
    /// Of places, in ascending order.
    line_ups: Vec<LineUp>,
    /// The games that have not been considered yet.
    ahead: Box<dyn Iterator<Item = Numbered> + Send>,
    playing: HashSet<Slot>,
    /// For a line-up and each 64 indexes: a bit for each game that has a result.
    finished: HashMap<Slot, u64>,
    /// Why each bot that cannot play cannot, by name.
    failed: BTreeMap<String, Unfit>,
}

impl RoundRobin {
    pub fn new(schedule: Schedule, order: Order, shard: Shard) -> Self {
        let (entrants, places, line_ups, playing, finished, failed) = Default::default();
        let (ids, ahead) = (schedule.ids(), Box::new(std::iter::empty()));
        Self { schedule, ids, order, shard, entrants, places, line_ups, ahead, playing, finished, failed }
    }

    fn seats(&self) -> usize {
        self.schedule.setup.seats()
    }

    /// Sets who plays, and goes through all games from the start. Results are kept, also of bots that leave.
    pub fn enter(&mut self, entrants: impl IntoIterator<Item = Option<Arc<Entrant>>>) {
        let earlier = self.known_line_ups();
        self.entrants = entrants.into_iter().map(|bot| bot.map(|bot| (Version::of(&bot), bot))).collect();
        let versions = self.entrants.iter().zip(0..);
        self.places = versions.filter_map(|(bot, place)| Some((bot.as_ref()?.0, place))).collect();
        let seats = self.seats();
        let bots: Vec<_> =
            (0..self.entrants.len()).filter(|&at| seats <= 2 || self.entrants[at].is_some()).collect();
        let is_mixed = |line_up: &LineUp| line_up.windows(2).all(|two| two[0] != two[1]);
        let kept: BTreeSet<_> =
            earlier.iter().filter_map(|versions| self.placed(versions)).filter(is_mixed).collect();
        let line_ups = match self.order {
            Order::Gauntlet(own) if seats > 1 => {
                let against = |&other: &usize| {
                    let mut line_up = vec![other; seats - 1];
                    line_up.insert(if own < other { 0 } else { seats - 1 }, own);
                    line_up
                };
                bots.iter().filter(|&&other| other != own).map(against).collect()
            }
            _ if kept.is_empty() => line_ups::even(&bots, seats),
            _ => line_ups::extended(kept, &bots, seats),
        };
        self.line_ups = Vec::from_iter(line_ups);
        self.ahead = Box::new(self.all_games());
    }

    /// The line-ups to build on when bots come or go. With one or two seats there is no choice to be kept.
    fn known_line_ups(&self) -> Vec<Vec<Version>> {
        if self.seats() <= 2 {
            return Vec::new();
        }
        let planned = (0..self.line_ups.len()).filter_map(|line_up| self.slot((line_up, 0)));
        planned.chain(self.finished.keys().cloned()).map(|slot| slot.bots.to_vec()).collect()
    }

    /// `None` unless all of them are entered.
    fn placed(&self, versions: &[Version]) -> Option<LineUp> {
        let mut line_up =
            versions.iter().map(|version| self.places.get(version).copied()).collect::<Option<LineUp>>()?;
        line_up.sort_unstable();
        Some(line_up)
    }

    pub fn entrants(&self) -> impl Iterator<Item = &Arc<Entrant>> {
        self.entrants.iter().flatten().map(|(_, bot)| bot)
    }

    fn all_games(&self) -> impl Iterator<Item = Numbered> + Send + use<> {
        let is_by_round = !matches!(self.order, Order::ByBot);
        let mut groups: Vec<Range<usize>> = Vec::new();
        for group in self.line_ups.chunk_by(|one, next| is_by_round || one[0] == next[0]) {
            let start = groups.last().map_or(0, |last| last.end);
            groups.push(start..start + group.len());
        }
        let (games, seats) = (self.schedule.games.unwrap_or(u64::MAX / 2), self.seats());
        let set = move |line_up, first: u64| (first..games).take(seats).map(move |index| (line_up, index));
        let rounds = move |group: Range<usize>| {
            (0..games)
                .step_by(seats)
                .flat_map(move |first| group.clone().flat_map(move |line_up| set(line_up, first)))
        };
        groups.into_iter().flat_map(rounds)
    }

    /// The shard, of `of`, that a game belongs to. Sets are dealt out in turn, and never split.
    fn shard_of(&self, game @ (line_up, index): Numbered, of: u64) -> u64 {
        let turn = match self.seats() as u64 {
            _ if of == 1 => 0,
            1 => index,
            2 => index / 2 * self.line_ups.len() as u64 + line_up as u64,
            // The numbers of these line-ups change when a bot withdraws.
            seats => {
                let bots = self.slot(game).map(|slot| slot.bots);
                index / seats + BuildHasherDefault::<DefaultHasher>::default().hash_one(bots) % of
            }
        };
        turn % of + 1
    }

    /// `None` if a bot could not be prepared.
    fn slot(&self, (line_up, index): Numbered) -> Option<Slot> {
        let versions = self.line_ups[line_up].iter().map(|&place| Some(self.entrants[place].as_ref()?.0));
        Some(Slot::new(versions.collect::<Option<Vec<_>>>()?.into_iter(), index))
    }

    fn bots(&self, line_up: usize) -> impl Iterator<Item = &Arc<Entrant>> {
        self.line_ups[line_up].iter().flat_map(|&place| &self.entrants[place]).map(|(_, bot)| bot)
    }

    /// `None` for a game of another shard, or of a bot that could not be prepared.
    fn own_slot(&self, game: Numbered) -> Option<Slot> {
        self.slot(game).filter(|_| self.shard_of(game, self.shard.of) == self.shard.part)
    }

    /// The slot of a game that is still to be played.
    fn if_missing(&self, game @ (line_up, _): Numbered) -> Option<Slot> {
        let failures = || self.bots(line_up).map(|bot| self.failed.get(&bot.name));
        // A bot that does not start still meets the others. Or else it would depend on the order of the
        // games whether a third such bot is found.
        let can_be_played = failures().any(|failure| failure.is_none())
            && failures().flatten().all(|unfit| unfit.opponent.is_some());
        self.own_slot(game)
            .filter(|slot| can_be_played && !self.is_finished(slot) && !self.playing.contains(slot))
    }

    fn is_finished(&self, slot: &Slot) -> bool {
        let bits = self.finished.get(&Slot { index: slot.index / 64, ..slot.clone() });
        bits.is_some_and(|bits| bits & (1 << (slot.index % 64)) != 0)
    }

    /// Takes a finished game. A game of another schedule is ignored.
    pub fn add(&mut self, record: &Record) {
        if self.ids.has(record) {
            self.mark_finished(Slot::of(record));
        }
    }

    pub fn mark_finished(&mut self, slot: Slot) {
        self.playing.remove(&slot);
        let bit = 1 << (slot.index % 64);
        *self.finished.entry(Slot { index: slot.index / 64, ..slot }).or_default() |= bit;
    }

    /// Whether a logged game is one of this plan's, and is the first record of it.
    pub fn lacks(&self, record: &Record) -> bool {
        let slot = Slot::of(record);
        let line_up = self.placed(&slot.bots).and_then(|line_up| self.line_ups.binary_search(&line_up).ok());
        line_up.is_some_and(|line_up| self.own_slot((line_up, slot.index)).is_some())
            && self.ids.has(record)
            && !self.is_finished(&slot)
    }

    /// How many games there are in all, if there is an end.
    pub fn total(&self) -> Option<u64> {
        self.schedule.games.map(|_| self.all_games().filter_map(|game| self.own_slot(game)).count() as u64)
    }

    /// How many of them have no result yet.
    pub fn unfinished(&self) -> u64 {
        self.all_games().filter_map(|game| self.own_slot(game)).filter(|slot| !self.is_finished(slot)).count()
            as u64
    }

    /// Makes a game that has no result missing again, from the next [`RoundRobin::enter`] on.
    pub fn give_back(&mut self, fixture: &Fixture) {
        self.playing.remove(&Slot::planned(fixture));
    }

    /// Plans no more games for a bot that cannot play.
    pub fn withdraw(&mut self, unfit: &Unfit) {
        for unfit in unfit.of_each() {
            // A cause that keeps the bot out of all games is never replaced.
            if self.failed.get(&unfit.name).is_none_or(|known| known.opponent.is_some()) {
                self.failed.insert(unfit.name.clone(), unfit);
            }
        }
        // The others of its line-ups must still meet each other.
        if self.seats() > 2 && unfit.opponent.is_none() && self.entrants().any(|bot| bot.name == unfit.name) {
            let stays = |bot: &Arc<Entrant>| bot.name != unfit.name;
            let entrants =
                self.entrants.iter().map(|bot| bot.as_ref().map(|(_, bot)| bot.clone()).filter(stays));
            self.enter(Vec::from_iter(entrants));
        }
    }

    /// The bots that could not be built, declined the game, or failed to start in a game in which all did.
    pub fn failed(&self) -> impl Iterator<Item = &Unfit> {
        self.failed.values()
    }
}

impl Planner for RoundRobin {
    fn next(&mut self) -> Result<Next> {
        while let Some(game) = self.ahead.next() {
            if let Some(slot) = self.if_missing(game) {
                let fixture = self.schedule.fixture(&Vec::from_iter(self.bots(game.0)), slot.index);
                self.playing.insert(slot);
                return Ok(Next::Play(fixture));
            }
        }
        Ok(if self.playing.is_empty() { Next::Done } else { Next::Wait })
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.add(&record);
        Ok(())
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.give_back(fixture);
        let Error::Unfit(unfit) = error else { return Err(error) };
        self.withdraw(&unfit);
        Ok(())
    }
}
