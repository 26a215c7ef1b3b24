//! Sums up any number of games, apart for each game, size and clock, and for each version of a bot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::{Activity, Facts, Standings};
use crate::game::{Finish, Limits};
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
    hasher.finish()
}

/// What games must share to be compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Conditions {
    pub game: String,
    pub rows: usize,
    pub cols: usize,
    pub clock: Option<Limits>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LongGame {
    pub id: Option<String>,
    pub plies: usize,
    pub bots: Vec<String>,
    pub winner: i8,
}

/// The games between two contestants, as the one with the lower number sees them.
#[derive(Clone, Copy, Default)]
pub(super) struct Meetings {
    pub score: Score,
    pub forfeits: [u64; 2],
    pub activity: [Activity; 2],
    pub distinct: u64,
}

#[derive(Default)]
pub(super) struct Group {
    numbers: HashMap<Contestant, usize>,
    pub contestants: Vec<Contestant>,
    pub meetings: BTreeMap<[usize; 2], Meetings>,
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
        let conditions = Conditions {
            game: record.game.clone(),
            rows: record.rows,
            cols: record.cols,
            clock: record.clock,
        };
        let group = self.groups.entry(conditions).or_default();
        group.has_chains |= facts.is_some_and(|facts| facts.has_chains);
        let is_distinct = group.fingerprints.insert(fingerprint(record));
        let mut seats: Vec<_> =
            record.bots.iter().map(|bot| group.number(Contestant::of(bot))).zip(0..).collect();
        seats.sort_unstable();
        // A game of more seats counts as one between each two of them.
        for (at, &(lower, seat)) in seats.iter().enumerate() {
            for &(higher, other) in &seats[at + 1..] {
                let meetings = group.meetings.entry([lower, higher]).or_default();
                meetings.score.add(record.result.against(seat, other));
                meetings.distinct += u64::from(is_distinct);
                for (side, seat) in [seat, other].into_iter().enumerate() {
                    meetings.forfeits[side] += u64::from(record.result.has_forfeited(seat));
                    facts.inspect(|facts| meetings.activity[side].add(&facts.activity[seat]));
                }
            }
        }

        // By id among equals, so that the list does not depend on which game finished first.
        let plies = record.moves.len();
        let place = group.longest.partition_point(|game| (game.plies, &record.id) >= (plies, &game.id));
        if place < LONGEST_GAMES {
            let winner = record.result.winner_sign();
            group
                .longest
                .insert(place, LongGame { id: record.id.clone(), plies, bots: record.names(), winner });
            group.longest.truncate(LONGEST_GAMES);
        }
    }

    /// The standings of each group, from the games between contestants that `counts` accepts.
    pub fn standings(&self, counts: impl Fn(&Contestant) -> bool) -> Vec<Standings> {
        let all = self.groups.iter().map(|(conditions, group)| Standings::of(conditions, group, &counts));
        all.filter(|standings| standings.games > 0).collect()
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
