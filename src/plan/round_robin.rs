//! Everyone against everyone: the planner of matches, tournaments and the competition.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Fixture, Next, Planner, Schedule, Slot, Version};
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::program::Entrant;

/// Part `part`, counted from 1, of `of`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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
    /// The same, with only the games of the bot at this place.
    Gauntlet(usize),
    /// All games of the first bot, then those of the second, and so on.
    ByBot,
}

/// A game, by the number of its pairing and its index.
type Numbered = (usize, u64);

pub struct RoundRobin {
    pub schedule: Schedule,
    order: Order,
    shard: Shard,
    /// `None` for a bot that could not be prepared. It keeps its place, so shards agree on the rest.
    entrants: Vec<Option<(Version, Arc<Entrant>)>>,
    places: HashMap<Version, usize>,
    /// Places, the lower first, in ascending order.
    pairings: Vec<[usize; 2]>,
    /// The games that have not been considered yet.
    ahead: Box<dyn Iterator<Item = Numbered> + Send>,
    playing: HashSet<Slot>,
    /// For two bots and each 64 indexes: a bit for each game that has a result.
    finished: HashMap<([Version; 2], u64), u64>,
    /// Why each bot that cannot play cannot, by name.
    failed: BTreeMap<String, Unfit>,
}

impl RoundRobin {
    pub fn new(schedule: Schedule, order: Order, shard: Shard) -> Self {
        let (entrants, places, pairings, playing, finished, failed) = Default::default();
        let ahead = Box::new(std::iter::empty());
        Self { schedule, order, shard, entrants, places, pairings, ahead, playing, finished, failed }
    }

    /// Sets who plays, and goes through all games from the start. Results are kept, also of bots that leave.
    pub fn enter(&mut self, entrants: impl IntoIterator<Item = Option<Arc<Entrant>>>) {
        self.entrants = entrants.into_iter().map(|bot| bot.map(|bot| (Version::of(&bot), bot))).collect();
        let versions = self.entrants.iter().zip(0..);
        self.places = versions.filter_map(|(bot, place)| Some((bot.as_ref()?.0, place))).collect();
        let count = self.entrants.len();
        self.pairings = match self.order {
            Order::Gauntlet(own) => (0..count)
                .filter(|&other| other != own)
                .map(|other| [own.min(other), own.max(other)])
                .collect(),
            _ => (0..count).flat_map(|low| (low + 1..count).map(move |high| [low, high])).collect(),
        };
        self.ahead = Box::new(self.all_games());
    }

    pub fn entrants(&self) -> impl Iterator<Item = &Arc<Entrant>> {
        self.entrants.iter().flatten().map(|(_, bot)| bot)
    }

    fn all_games(&self) -> impl Iterator<Item = Numbered> + Send + use<> {
        let is_by_round = !matches!(self.order, Order::ByBot);
        let mut groups: Vec<Range<usize>> = Vec::new();
        for group in self.pairings.chunk_by(|one, next| is_by_round || one[0] == next[0]) {
            let start = groups.last().map_or(0, |last| last.end);
            groups.push(start..start + group.len());
        }
        let games = self.schedule.games.unwrap_or(u64::MAX - 1);
        let pair =
            move |pairing, first: u64| (first..games.min(first + 2)).map(move |index| (pairing, index));
        let rounds = move |group: Range<usize>| {
            (0..games)
                .step_by(2)
                .flat_map(move |first| group.clone().flat_map(move |pairing| pair(pairing, first)))
        };
        groups.into_iter().flat_map(rounds)
    }

    /// The shard, of `of`, that a game belongs to. Pairs are dealt out in turn, and never split.
    fn shard_of(&self, (pairing, index): Numbered, of: u64) -> u64 {
        (index / 2 * self.pairings.len() as u64 + pairing as u64) % of + 1
    }

    /// `None` for a game of another shard, or of a bot that could not be prepared.
    fn bots(&self, game @ (pairing, _): Numbered) -> Option<[&(Version, Arc<Entrant>); 2]> {
        let [low, high] = self.pairings[pairing].map(|place| self.entrants[place].as_ref());
        Some([low?, high?]).filter(|_| self.shard_of(game, self.shard.of) == self.shard.part)
    }

    /// The slot and the bots of a game that is still to be played.
    fn if_missing(&self, game @ (_, index): Numbered) -> Option<(Slot, [&Arc<Entrant>; 2])> {
        let bots = self.bots(game)?;
        let slot = Slot::new(bots.map(|(version, _)| *version), index);
        let can_be_played = match bots.map(|(_, bot)| self.failed.get(&bot.name)) {
            [None, None] => true,
            // A bot that does not start still meets the others. Or else it would depend on the order of the
            // games whether a third such bot is found.
            [Some(unfit), None] | [None, Some(unfit)] => unfit.opponent.is_some(),
            [Some(_), Some(_)] => false,
        };
        let is_missing = can_be_played && !self.is_finished(slot) && !self.playing.contains(&slot);
        is_missing.then_some((slot, bots.map(|(_, bot)| bot)))
    }

    fn is_finished(&self, Slot { bots, index }: Slot) -> bool {
        self.finished.get(&(bots, index / 64)).is_some_and(|bits| bits & (1 << (index % 64)) != 0)
    }

    pub fn mark_finished(&mut self, slot @ Slot { bots, index }: Slot) {
        self.playing.remove(&slot);
        *self.finished.entry((bots, index / 64)).or_default() |= 1 << (index % 64);
    }

    /// Whether a logged game is one of this plan's, and is the first record of it.
    pub fn lacks(&self, record: &Record) -> bool {
        let slot = Slot::of(record);
        let [Some(&one), Some(&other)] = slot.bots.map(|bot| self.places.get(&bot)) else { return false };
        let pairing = self.pairings.binary_search(&[one.min(other), one.max(other)]);
        self.schedule.has(record)
            && pairing.is_ok_and(|pairing| self.bots((pairing, slot.index)).is_some())
            && !self.is_finished(slot)
    }

    /// How many games there are in all, if there is an end.
    pub fn total(&self) -> Option<u64> {
        self.schedule.games.map(|_| self.all_games().filter(|&game| self.bots(game).is_some()).count() as u64)
    }

    /// The shards, of `of`, that have a game which is still to be played.
    pub fn unfinished_shards(&self, of: u64) -> BTreeSet<u64> {
        let missing = self.all_games().filter(|&game| self.if_missing(game).is_some());
        missing.map(|game| self.shard_of(game, of)).collect()
    }

    /// Makes a game that has no result missing again, from the next [`RoundRobin::enter`] on.
    pub fn give_back(&mut self, fixture: &Fixture) {
        self.playing.remove(&Slot::new([0, 1].map(|seat| Version::of(&fixture.bots[seat])), fixture.index));
    }

    /// Plans no more games for a bot that cannot play.
    pub fn withdraw(&mut self, unfit: &Unfit) {
        for unfit in unfit.of_each() {
            // A cause that keeps the bot out of all games is never replaced.
            if self.failed.get(&unfit.name).is_none_or(|known| known.opponent.is_some()) {
                self.failed.insert(unfit.name.clone(), unfit);
            }
        }
    }

    /// The bots that could not be built, declined the game, or both failed to start in one game.
    pub fn failed(&self) -> impl Iterator<Item = &Unfit> {
        self.failed.values()
    }
}

impl Planner for RoundRobin {
    fn next(&mut self) -> Result<Next> {
        while let Some(game) = self.ahead.next() {
            if let Some((slot, bots)) = self.if_missing(game) {
                let fixture = self.schedule.fixture(bots, slot.index);
                self.playing.insert(slot);
                return Ok(Next::Play(fixture));
            }
        }
        Ok(if self.playing.is_empty() { Next::Done } else { Next::Wait })
    }

    fn record(&mut self, record: Record) -> Result<()> {
        if self.schedule.has(&record) {
            self.mark_finished(Slot::of(&record));
        }
        Ok(())
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.give_back(fixture);
        let Error::Unfit(unfit) = error else { return Err(error) };
        self.withdraw(&unfit);
        Ok(())
    }
}
