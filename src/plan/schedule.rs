//! The numbered games that a line-up of bots plays in a run, and how to know them again in a log.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use referee_protocol::Random;
use smallvec::SmallVec;

use super::Fixture;
use super::fixture::{chance_seed, opening};
use crate::hash::Hash;
use crate::log::{BotEntry, Record};
use crate::program::{Entrant, Spec};
use crate::settings::Setup;

/// Stands for a bot's name, its digest and its own time a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u64);

impl Version {
    pub fn new(name: &str, digest: Option<&str>, move_ms: Option<u64>) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one((name, digest, move_ms)))
    }

    pub fn of(bot: &Entrant) -> Self {
        Self::new(&bot.name, Some(&bot.digest), bot.move_ms)
    }

    pub fn logged(bot: &BotEntry) -> Self {
        Self::new(&bot.name, bot.digest.as_deref(), bot.move_ms)
    }
}

/// One game of a schedule: its line-up in ascending order of versions, and its number among their games.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub bots: SmallVec<[Version; 2]>,
    pub index: u64,
}

impl Slot {
    pub fn new(bots: impl Iterator<Item = Version>, index: u64) -> Self {
        let mut bots = SmallVec::from_iter(bots);
        bots.sort_unstable();
        Self { bots, index }
    }

    pub fn of(record: &Record) -> Self {
        Self::new(record.bots.iter().map(Version::logged), record.index.unwrap_or_default())
    }

    pub fn is_between(&self, versions: &HashSet<Version>) -> bool {
        self.bots.iter().all(|version| versions.contains(version))
    }

    pub fn planned(fixture: &Fixture) -> Self {
        Self::new(fixture.bots.iter().map(|bot| Version::of(bot)), fixture.index)
    }
}

#[derive(Clone)]
pub struct Schedule {
    pub setup: Arc<Setup>,
    /// See [`Schedule::run_hash`].
    pub run: String,
    pub seed: u64,
    /// Games of each line-up. `None` is no end.
    pub games: Option<u64>,
    /// Whether a new version of a bot gets new deals, as it must where entrants see the old ones.
    pub deals_anew: bool,
}

/// The ids of a schedule's games.
#[derive(Clone)]
pub struct Ids {
    /// A hash of the setup and the seed.
    start: Hash,
    games: Option<u64>,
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

    /// Game `index` of a line-up, in whichever order it is given. A set has a game for each seat, on one seed,
    /// and from each of them to the next all bots move on by a seat.
    pub fn fixture(&self, line_up: &[&Arc<Entrant>], index: u64) -> Fixture {
        let mut bots: Vec<Arc<Entrant>> = line_up.iter().map(|&bot| bot.clone()).collect();
        bots.sort_by(|one, other| one.name.cmp(&other.name));
        let seats = bots.len() as u64;
        let seed = |purpose: &str, number: u64| {
            // Bots that play alone are compared on the same seeds.
            let names = bots.iter().filter(|_| seats > 1).map(|bot| &bot.name);
            let digests = bots.iter().filter(|_| self.deals_anew).map(|bot| &bot.digest);
            Hash::new(purpose).number(self.seed).number(number).fields(names).fields(digests).seed()
        };
        let (set_seed, game_seed) = (seed("opening", index / seats), seed("game", index));
        if seats > 2 {
            // Or else each bot would always have the same neighbours.
            let mut random = Random::new(Hash::new("seating").number(set_seed).seed());
            (1..bots.len()).for_each(|at| bots.swap(at, random.below(at + 1)));
        }
        // All line-ups go through a book alike, from a place that the seed decides.
        let in_book = Hash::new("first opening").number(self.seed).seed() + index / seats;
        bots.rotate_right((index % seats) as usize);
        Fixture {
            setup: self.setup.clone(),
            id: self.ids().of(index, bots.iter().map(|bot| (&*bot.name, &*bot.digest, bot.move_ms))),
            bots,
            run: self.run.clone(),
            seed: self.seed,
            index,
            game_seed,
            chance_seed: chance_seed(set_seed),
            opening: opening(&self.setup, set_seed, in_book),
        }
    }

    pub fn ids(&self) -> Ids {
        Ids::new(|hash| self.setup.describe(hash), self.seed, self.games)
    }
}

impl Ids {
    /// `describe` does what the setup's function of that name does.
    pub(crate) fn new(describe: impl FnOnce(Hash) -> Hash, seed: u64, games: Option<u64>) -> Self {
        Self { start: describe(Hash::new("id")).number(seed), games }
    }

    /// Whether the record is of a game that the schedule gives its bots.
    pub fn has(&self, record: &Record) -> bool {
        let bots = record
            .bots
            .iter()
            .map(|bot| (&*bot.name, bot.digest.as_deref().unwrap_or_default(), bot.move_ms));
        let index = record.index.filter(|&index| self.games.is_none_or(|games| index < games));
        index.is_some_and(|index| record.id == Some(self.of(index, bots)))
    }

    /// `seated` has each bot's name, digest and own time a move.
    fn of<'a>(&self, index: u64, seated: impl Iterator<Item = (&'a str, &'a str, Option<u64>)>) -> String {
        let id = self.start.clone().number(index);
        seated.fold(id, |id, (name, digest, ms)| id.field(name).field(digest).number(ms.unwrap_or(0))).hex()
    }
}
