//! Sums up any number of games, apart for each game, its settings and its clock, and for each version of a bot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;
use serde_json::value::RawValue;

use super::meetings::{LineUp, Meetings};
use super::{Conditions, Facts, Standings};
use crate::game::Finish;
use crate::log::{BotEntry, Record};

const LONGEST_GAMES: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Score {
    pub wins: u64,
    pub losses: u64,
    pub draws: u64,
}

impl Score {
    pub fn add(&mut self, finish: Finish) {
        match finish {
            Finish::Win => self.wins += 1,
            Finish::Draw => self.draws += 1,
            Finish::Loss => self.losses += 1,
        }
    }

    pub fn games(self) -> u64 {
        self.wins + self.losses + self.draws
    }

    pub fn points(self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }

    /// As the opponent sees it.
    pub fn reversed(self) -> Self {
        Self { wins: self.losses, losses: self.wins, ..self }
    }
}

impl std::ops::Add for Score {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            wins: self.wins + other.wins,
            losses: self.losses + other.losses,
            draws: self.draws + other.draws,
        }
    }
}

/// One version of a bot, under limits of its own if it had any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Contestant {
    pub name: String,
    pub digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_ms: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_clock: bool,
}

impl Contestant {
    pub fn of(bot: &BotEntry) -> Self {
        Self {
            name: bot.name.clone(),
            digest: bot.digest.clone(),
            move_ms: bot.move_ms,
            no_clock: bot.no_clock,
        }
    }
}

/// The same for two games if the same bots made the same moves from the same start.
pub(super) fn fingerprint(record: &Record) -> u64 {
    let mut hasher = DefaultHasher::new();
    let start = record.position.as_ref().map(|start| (&start.board, start.player));
    record.bots.iter().for_each(|bot| (&bot.name, &bot.digest).hash(&mut hasher));
    (start, &record.moves).hash(&mut hasher);
    if let Some(own) = &record.own {
        let deal = (!own.gives_position).then_some(own.chance_seed);
        (own.position.as_deref().map(RawValue::get), deal).hash(&mut hasher);
    }
    hasher.finish()
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LongGame {
    pub id: Option<String>,
    pub plies: usize,
    pub bots: Vec<String>,
    pub winner: i8,
    pub places: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Group {
    numbers: HashMap<Contestant, usize>,
    pub contestants: Vec<Contestant>,
    /// By line-up: the number of the contestant in each seat, in ascending order.
    pub meetings: BTreeMap<LineUp, Meetings>,
    pub has_chains: bool,
    pub longest: Vec<LongGame>,
    fingerprints: HashSet<u64>,
}

#[derive(Default)]
pub struct Tally {
    groups: BTreeMap<Conditions, Group>,
}

impl Tally {
    /// The standings need only the record. `facts` add the statistics.
    pub fn add(&mut self, record: &Record, facts: Option<&Facts>) {
        let group = self.groups.entry(Conditions::of(record)).or_default();
        group.has_chains |= facts.is_some_and(|facts| facts.has_chains);
        let is_distinct = group.fingerprints.insert(fingerprint(record));
        let numbers: LineUp = record.bots.iter().map(|bot| group.number(Contestant::of(bot))).collect();
        let mut line_up = numbers.clone();
        line_up.sort_unstable();
        let mut bots = line_up.clone();
        bots.dedup();
        let seated: Vec<_> = numbers.iter().map(|number| bots.partition_point(|bot| bot < number)).collect();
        let meetings = group.meetings.entry(line_up).or_insert_with(|| Meetings::new(bots.len()));
        meetings.add(record, &seated, facts, is_distinct);

        // By id among equals, so that the list does not depend on which game finished first.
        let plies = record.plies();
        let place = group.longest.partition_point(|game| (game.plies, &record.id) >= (plies, &game.id));
        if place < LONGEST_GAMES {
            let (winner, places) = (record.result.winner_sign(), record.result.places.clone());
            group.longest.insert(
                place,
                LongGame { id: record.id.clone(), plies, bots: record.names(), winner, places },
            );
            group.longest.truncate(LONGEST_GAMES);
        }
    }

    /// The standings of each group, from the games between contestants that `counts` accepts.
    pub fn standings(&self, counts: impl Fn(&Contestant) -> bool) -> Vec<Standings> {
        let all = self.groups.iter().map(|(conditions, group)| Standings::of(conditions, group, &counts));
        let mut all: Vec<_> = all.filter(|standings| standings.games > 0).collect();
        for same_game in all.chunk_by_mut(|one, next| one.conditions.game == next.conditions.game) {
            let first = &same_game[0].conditions;
            let has_namesake = same_game.iter().any(|group| group.conditions.is_other_version(first));
            let own = same_game.iter_mut().filter_map(|group| group.conditions.own.as_mut());
            own.for_each(|own| own.has_namesake = has_namesake);
        }
        all
    }
}

impl Group {
    fn number(&mut self, contestant: Contestant) -> usize {
        *self.numbers.entry(contestant).or_insert_with_key(|contestant| {
            self.contestants.push(contestant.clone());
            self.contestants.len() - 1
        })
    }
}
