//! The numbered games that any two bots of a run play, and how to know them again in a log.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use super::Fixture;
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

/// One game of a schedule: its two bots, the lower version first, and its number between them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub bots: [Version; 2],
    pub index: u64,
}

impl Slot {
    pub fn new([one, other]: [Version; 2], index: u64) -> Self {
        Self { bots: [one.min(other), one.max(other)], index }
    }

    pub fn of(record: &Record) -> Self {
        Self::new([0, 1].map(|seat| Version::logged(&record.bots[seat])), record.index.unwrap_or_default())
    }
}

#[derive(Clone)]
pub struct Schedule {
    pub setup: Arc<Setup>,
    /// See [`Schedule::run_hash`].
    pub run: String,
    pub seed: u64,
    /// Games between each two bots. `None` is no end.
    pub games: Option<u64>,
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

    /// Game `index` between two bots, in whichever order they are given.
    pub fn fixture(&self, [one, other]: [&Arc<Entrant>; 2], index: u64) -> Fixture {
        let by_name = if one.name <= other.name { [one, other] } else { [other, one] };
        let names = by_name.map(|bot| &bot.name);
        let seated = if index.is_multiple_of(2) { by_name } else { [by_name[1], by_name[0]] };
        let opening_seed = Hash::new("opening").number(self.seed).number(index / 2).fields(names).seed();
        Fixture {
            setup: self.setup.clone(),
            bots: seated.map(Arc::clone).into(),
            id: self.id(index, seated.map(|bot| (&*bot.name, &*bot.digest, bot.move_ms))),
            run: self.run.clone(),
            seed: self.seed,
            index,
            game_seed: Hash::new("game").number(self.seed).number(index).fields(names).seed(),
            opening: super::fixture::opening(&self.setup, opening_seed),
        }
    }

    /// Whether the record is of a game that this schedule gives its two bots.
    pub fn has(&self, record: &Record) -> bool {
        let bots = record
            .bots
            .iter()
            .map(|bot| (&*bot.name, bot.digest.as_deref().unwrap_or_default(), bot.move_ms));
        let index = record.index.filter(|&index| self.games.is_none_or(|games| index < games));
        index.is_some_and(|index| record.id == Some(self.id(index, bots)))
    }

    /// `seated` has each bot's name, digest and own time a move.
    fn id<'a>(
        &self,
        index: u64,
        seated: impl IntoIterator<Item = (&'a str, &'a str, Option<u64>)>,
    ) -> String {
        let id = self.setup.describe(Hash::new("id")).number(self.seed).number(index);
        seated
            .into_iter()
            .fold(id, |id, (name, digest, ms)| id.field(name).field(digest).number(ms.unwrap_or(0)))
            .hex()
    }
}
