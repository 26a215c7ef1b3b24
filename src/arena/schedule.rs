//! Which games a match or a tournament consists of, and which part of them a shard is.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use super::{Fixture, Setup};
use crate::entrant::{Entrant, Spec};
use crate::hash::Hash;
use crate::log::{BotEntry, Record};

/// Part `part`, counted from 1, of `of`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub part: u64,
    pub of: u64,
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

/// One game of a schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pairing: usize,
    pub index: u64,
}

pub struct Schedule {
    pub setup: Arc<Setup>,
    pub run: String,
    pub seed: u64,
    /// `None` for a bot that could not be prepared. It keeps its place, so shards agree on the rest.
    entrants: Vec<Option<Arc<Entrant>>>,
    places: HashMap<String, usize>,
    /// Places, the lower first, in ascending order. Places go by name.
    pairings: Vec<[usize; 2]>,
    /// Games for each pairing. `None` is no end.
    games: Option<u64>,
    shard: Option<Shard>,
}

impl Schedule {
    /// A hash of a run's settings and bot names, without its seed and length.
    pub fn run_hash(setup: &Setup, specs: &[Spec]) -> String {
        let mut bots: Vec<_> = specs.iter().map(|spec| (&spec.name, spec.move_ms.unwrap_or(0))).collect();
        bots.sort();
        bots.into_iter()
            .fold(setup.describe(Hash::new("run")), |run, (name, ms)| run.field(name).number(ms))
            .hex()
    }

    /// Everyone against everyone, or in a gauntlet the first of `specs` against the rest.
    pub fn new(setup: Arc<Setup>, specs: &[Spec], gauntlet: bool, games: Option<u64>, seed: u64) -> Self {
        let mut names: Vec<_> = specs.iter().map(|spec| spec.name.clone()).collect();
        names.sort();
        let places: HashMap<_, _> = names.into_iter().zip(0..).collect();
        let (count, first) = (specs.len(), places[&specs[0].name]);
        let all = (0..count).flat_map(|low| (low + 1..count).map(move |high| [low, high]));
        let pairings = all.filter(|pairing| !gauntlet || pairing.contains(&first)).collect();
        let run = Self::run_hash(&setup, specs);
        Self { setup, run, seed, entrants: vec![None; count], places, pairings, games, shard: None }
    }

    pub fn only(self, shard: Option<Shard>) -> Self {
        Self { shard, ..self }
    }

    /// Until a bot has entered, its games are left out.
    pub fn enter(&mut self, entrant: Entrant) {
        let place = self.places[&entrant.name];
        self.entrants[place] = Some(Arc::new(entrant));
    }

    /// The part, of `of`, that a game belongs to. Pairs are dealt out in turn, and never split.
    pub fn part(&self, slot: Slot, of: u64) -> u64 {
        (slot.index / 2 * self.pairings.len() as u64 + slot.pairing as u64) % of + 1
    }

    pub fn bots(&self, slot: Slot) -> Option<[&Arc<Entrant>; 2]> {
        let [low, high] = self.pairings[slot.pairing].map(|place| self.entrants[place].as_ref());
        Some([low?, high?])
    }

    fn includes(&self, slot: Slot) -> bool {
        self.games.is_none_or(|games| slot.index < games)
            && self.shard.is_none_or(|shard| self.part(slot, shard.of) == shard.part)
            && self.bots(slot).is_some()
    }

    /// Round by round, so that a run that is cut short is as even as can be.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + Send {
        let rounds = 0..self.games.map_or(u64::MAX / 2, |games| games.div_ceil(2));
        let pairs =
            rounds.flat_map(|round| (0..self.pairings.len()).map(move |pairing| (pairing, 2 * round)));
        let games =
            pairs.flat_map(|(pairing, first)| [first, first + 1].map(|index| Slot { pairing, index }));
        games.filter(|&slot| self.includes(slot))
    }

    /// How many games there are, if there is an end.
    pub fn len(&self) -> Option<u64> {
        self.games.map(|_| self.slots().count() as u64)
    }

    pub fn fixture(&self, slot: Slot) -> Option<Fixture> {
        Some(Fixture::paired(&self.setup, self.bots(slot)?, &self.run, self.seed, slot.index))
    }

    pub fn entrants(&self) -> impl Iterator<Item = &Arc<Entrant>> {
        self.entrants.iter().flatten()
    }

    /// The same for two schedules that differ at most in their length.
    pub fn identity(&self) -> Hash {
        let Shard { part, of } = self.shard.unwrap_or(Shard { part: 1, of: 1 });
        let run = Hash::new("schedule").field(&self.run).number(self.seed).number(part).number(of);
        run.fields(self.entrants().map(|bot| &bot.digest))
    }

    /// The bots that were at another version in a game with this seed.
    pub fn other_versions(&self, record: &Record) -> Vec<&str> {
        let changed = |logged: &BotEntry| {
            let bot = self.entrants[*self.places.get(&logged.name)?].as_ref()?;
            (logged.digest.as_ref() != Some(&bot.digest)).then_some(bot.name.as_str())
        };
        record.bots.iter().filter(|_| record.seed == Some(self.seed)).filter_map(changed).collect()
    }

    /// The game of this schedule that a record is, if any.
    pub fn slot_of(&self, record: &Record) -> Option<Slot> {
        let mut places = [*self.places.get(&record.bots[0].name)?, *self.places.get(&record.bots[1].name)?];
        places.sort_unstable();
        let slot = Slot { pairing: self.pairings.binary_search(&places).ok()?, index: record.index? };
        let id = Fixture::paired_id(&self.setup, self.bots(slot)?, self.seed, slot.index);
        (record.id == Some(id) && self.includes(slot)).then_some(slot)
    }
}
