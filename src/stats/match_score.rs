//! The score of a match. Games count in the order of their indexes, whichever finishes first.
//!
//! A set has a game for each seat, and with two seats it is a pair. With one seat, it is each bot's game on one seed.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::tally::fingerprint;
use super::{Decision, Mean, Sample, Score, Sprt, Timeline};
use crate::game::{Finish, RankBy};
use crate::log::Record;
use crate::order::InOrder;
use crate::settings::Setup;

/// All from the side of bot A.
#[derive(Debug, Default)]
pub struct MatchTotals {
    pub games: u64,
    /// By its seat, against the best of the others.
    pub sides: Vec<Score>,
    /// The sets in which it scored 0, ½, 1 and so on, where each other seat that it beats is a point.
    pub sets: Vec<u64>,
    /// A's and B's, by reason.
    pub forfeits: [BTreeMap<String, u64>; 2],
    /// The id of the first of them.
    pub first_forfeit: Option<String>,
    /// A's and B's scores in the game, and by how much A's are higher.
    pub scores: [Sample; 2],
    differences: Sample,
    fingerprints: HashSet<u64>,
    set_fingerprints: HashSet<u64>,
}

impl MatchTotals {
    pub fn score(&self) -> Score {
        self.sides.iter().fold(Score::default(), |sum, &side| sum + side)
    }

    pub fn distinct(&self) -> u64 {
        self.fingerprints.len() as u64
    }

    pub fn distinct_sets(&self) -> u64 {
        self.set_fingerprints.len() as u64
    }

    /// The counts of sets for Elo and the SPRT, scaled down so that they add up to the distinct sets.
    /// To leave the repeats out instead would tilt the score against results that come about in few ways.
    pub fn evidence(&self) -> Vec<f64> {
        let share = self.distinct_sets() as f64 / self.sets.iter().sum::<u64>().max(1) as f64;
        self.sets.iter().map(|&sets| sets as f64 * share).collect()
    }

    /// A's score in a game, less that of a seat of B.
    pub fn difference(&self) -> Option<Mean> {
        self.differences.mean_from(self.distinct_sets())
    }

    pub fn forfeit_count(&self) -> u64 {
        self.forfeits.iter().flat_map(BTreeMap::values).sum()
    }
}

/// How a match stood after one of its sets.
#[derive(Clone)]
pub struct Interim {
    pub games: u64,
    pub evidence: Vec<f64>,
    pub difference: Option<Mean>,
}

/// What ends a match before its last game.
#[derive(Default)]
pub struct Stops {
    pub sprt: Option<Sprt>,
    pub max_forfeits: Option<u64>,
    /// So many sets in a row that repeat earlier ones.
    pub repeats: Option<u64>,
}

/// In its arrays, A is 0 and B is 1.
struct Finished {
    /// Bot A's seat and how it did, unless the game has only one.
    side: Option<(usize, Finish)>,
    half_points: usize,
    /// The scores of each bot's seats, summed.
    scores: [f64; 2],
    /// Whose each was, and its reason.
    forfeits: Vec<(usize, String)>,
    id: String,
    fingerprint: u64,
}

pub struct MatchScore {
    name: String,
    seats: usize,
    pub rank_by: RankBy,
    shards: u64,
    finished: InOrder<Finished>,
    /// The games of the set that is being counted.
    set: Vec<Finished>,
    repeats_in_a_row: u64,
    pub stops: Stops,
    pub totals: MatchTotals,
    pub timeline: Timeline<Interim>,
    pub decision: Option<Decision>,
}

impl MatchScore {
    /// `name` is bot A's. Of each `shards` sets in a row, one is to come.
    pub fn new(name: &str, setup: &Setup, shards: u64, stops: Stops) -> Self {
        let (seats, rank_by) = (setup.seats(), setup.ranking().by);
        let most_points = (seats * (seats - 1)).max(1);
        let (sides, sets) = (vec![Score::default(); seats], vec![0; 2 * most_points + 1]);
        let totals = MatchTotals { sides, sets, ..MatchTotals::default() };
        let (finished, set, decision) = Default::default();
        Self {
            name: name.into(),
            seats,
            rank_by,
            shards,
            finished,
            set,
            repeats_in_a_row: 0,
            stops,
            totals,
            timeline: Timeline::default(),
            decision,
        }
    }

    pub fn has_too_many_forfeits(&self) -> bool {
        self.stops.max_forfeits.is_some_and(|most| self.totals.forfeit_count() > most)
    }

    pub fn only_repeats(&self) -> bool {
        self.stops.repeats == Some(self.repeats_in_a_row)
    }

    /// Whether further games would not be counted.
    pub fn is_settled(&self) -> bool {
        self.decision.is_some() || self.has_too_many_forfeits() || self.only_repeats()
    }

    pub fn add(&mut self, record: &Record) {
        let Some(index) = record.index else { return };
        let (own, result) = (record.seat_of(&self.name), &record.result);
        let bot_in = |seat: usize| usize::from(own != Some(seat));
        let mut scores = [0.0; 2];
        result.scores.iter().flatten().enumerate().for_each(|(seat, score)| scores[bot_in(seat)] += score);
        let game = Finished {
            side: own.filter(|_| self.seats > 1).map(|seat| (seat, result.finish(seat))),
            half_points: own.map_or(0, |seat| result.half_points(seat)),
            scores,
            forfeits: result.forfeits.iter().map(|one| (bot_in(one.seat), one.reason.clone())).collect(),
            id: record.short_id(),
            fingerprint: fingerprint(record),
        };
        let number = match self.seats as u64 {
            1 => index / self.shards * 2 + bot_in(0) as u64,
            seats => index / seats / self.shards * seats + index % seats,
        };
        self.finished.push(number, game);
        while !self.is_settled()
            && let Some((_, game)) = self.finished.pop()
        {
            self.count(game);
        }
    }

    fn count(&mut self, mut game: Finished) {
        self.totals.games += 1;
        game.side.inspect(|&(seat, finish)| self.totals.sides[seat].add(finish));
        self.totals.fingerprints.insert(game.fingerprint);
        for (bot, reason) in game.forfeits.drain(..) {
            *self.totals.forfeits[bot].entry(reason).or_default() += 1;
            self.totals.first_forfeit.get_or_insert_with(|| game.id.clone());
        }
        self.set.push(game);
        if self.set.len() == self.seats.max(2) {
            self.count_set();
            self.set.clear();
            let totals = &self.totals;
            self.timeline.push(Interim {
                games: totals.games,
                evidence: totals.evidence(),
                difference: totals.difference(),
            });
        }
    }

    fn count_set(&mut self) {
        let (totals, set) = (&mut self.totals, &self.set);
        let seats_taken = [self.seats, (self.seats * (self.seats - 1)).max(1)];
        let means =
            [0, 1].map(|bot| set.iter().map(|game| game.scores[bot]).sum::<f64>() / seats_taken[bot] as f64);
        totals.scores.iter_mut().zip(means).for_each(|(scores, mean)| scores.add(mean, 1.0));
        totals.differences.add(means[0] - means[1], 1.0);
        if self.seats == 1 {
            let finish = match means[0].total_cmp(&means[1]) {
                Ordering::Less => Finish::Loss,
                Ordering::Equal => Finish::Draw,
                Ordering::Greater => Finish::Win,
            };
            totals.sides[0].add(finish);
            totals.sets[finish as usize] += 1;
        } else {
            totals.sets[set.iter().map(|game| game.half_points).sum::<usize>()] += 1;
        }
        // With more than two seats, the games of a repeated set may come in another order.
        let mut games: Vec<_> = set.iter().map(|game| game.fingerprint).collect();
        games.sort_unstable();
        if !totals.set_fingerprints.insert(BuildHasherDefault::<DefaultHasher>::default().hash_one(games)) {
            self.repeats_in_a_row += 1;
            return;
        }
        self.repeats_in_a_row = 0;
        if !self.has_too_many_forfeits() {
            self.decision = self.stops.sprt.and_then(|sprt| sprt.decide(&self.totals.evidence()));
        }
    }
}
