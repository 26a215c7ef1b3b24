//! The score of a match. Games count in the order of their indexes, whichever finishes first.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::Peekable;

use referee_rules::Player;

use super::tally::fingerprint;
use super::{Decision, Score, Sprt};
use crate::log::Record;

/// All from the side of bot A.
#[derive(Debug, Default)]
pub struct Totals {
    /// As player 1, and as player -1.
    pub sides: [Score; 2],
    /// The pairs in which it scored 0, ½, 1, 1½ and 2.
    pub pairs: [u64; 5],
    /// A's and B's, by reason.
    pub forfeits: [BTreeMap<String, u64>; 2],
    /// The id of the first of them.
    pub first_forfeit: Option<String>,
    fingerprints: HashSet<u64>,
    pair_fingerprints: HashSet<[u64; 2]>,
}

impl Totals {
    pub fn score(&self) -> Score {
        self.sides[0] + self.sides[1]
    }

    pub fn distinct(&self) -> u64 {
        self.fingerprints.len() as u64
    }

    pub fn distinct_pairs(&self) -> u64 {
        self.pair_fingerprints.len() as u64
    }

    /// The counts of pairs for Elo and the SPRT, scaled down so that they add up to the distinct pairs.
    /// To leave the repeats out instead would tilt the score against results that come about in few ways.
    pub fn evidence(&self) -> [f64; 5] {
        let share = self.distinct_pairs() as f64 / self.pairs.iter().sum::<u64>().max(1) as f64;
        self.pairs.map(|pairs| pairs as f64 * share)
    }

    pub fn forfeit_count(&self) -> u64 {
        self.forfeits.iter().flat_map(BTreeMap::values).sum()
    }
}

/// What ends a match before its last game.
pub struct Stops {
    pub sprt: Option<Sprt>,
    pub max_forfeits: Option<u64>,
    /// So many pairs in a row that repeat earlier ones.
    pub repeats: Option<u64>,
}

struct Finished {
    side: Player,
    half_points: usize,
    /// Whether it was B's, its reason, and the game's id.
    forfeit: Option<(bool, String, String)>,
    fingerprint: u64,
}

pub struct Duel<I: Iterator<Item = u64>> {
    name: String,
    indexes: Peekable<I>,
    /// Games that have finished before an earlier one.
    waiting: HashMap<u64, Finished>,
    /// The first game of the pair that is being counted.
    unpaired: Option<Finished>,
    repeats_in_a_row: u64,
    stops: Stops,
    pub totals: Totals,
    pub decision: Option<Decision>,
}

impl<I: Iterator<Item = u64>> Duel<I> {
    /// `name` is bot A's, and `indexes` are the games to come, in whole pairs but for the last.
    pub fn new(name: &str, indexes: I, stops: Stops) -> Self {
        let (waiting, totals) = Default::default();
        Self {
            name: name.into(),
            indexes: indexes.peekable(),
            waiting,
            unpaired: None,
            repeats_in_a_row: 0,
            stops,
            totals,
            decision: None,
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
        let side = if record.name(Player::First) == self.name { Player::First } else { Player::Second };
        let forfeit = record
            .result
            .forfeiter()
            .map(|loser| (loser != side, record.result.reason.clone(), record.short_id()));
        let finished = Finished {
            side,
            half_points: record.result.half_points(side),
            forfeit,
            fingerprint: fingerprint(record),
        };
        self.waiting.extend(record.index.map(|index| (index, finished)));
        while !self.is_settled()
            && let Some((index, next)) =
                self.indexes.peek().and_then(|index| self.waiting.remove_entry(index))
        {
            self.indexes.next();
            self.count(index, next);
        }
    }

    fn count(&mut self, index: u64, mut game: Finished) {
        self.totals.sides[game.side.index()].add(game.half_points);
        self.totals.fingerprints.insert(game.fingerprint);
        if let Some((is_b, reason, id)) = game.forfeit.take() {
            *self.totals.forfeits[usize::from(is_b)].entry(reason).or_default() += 1;
            self.totals.first_forfeit.get_or_insert(id);
        }
        if index.is_multiple_of(2) {
            self.unpaired = Some(game);
        } else if let Some(first) = self.unpaired.take() {
            self.count_pair(&first, &game);
        }
    }

    fn count_pair(&mut self, first: &Finished, second: &Finished) {
        self.totals.pairs[first.half_points + second.half_points] += 1;
        if !self.totals.pair_fingerprints.insert([first.fingerprint, second.fingerprint]) {
            self.repeats_in_a_row += 1;
            return;
        }
        self.repeats_in_a_row = 0;
        if !self.has_too_many_forfeits() {
            self.decision = self.stops.sprt.and_then(|sprt| sprt.decide(&self.totals.evidence()));
        }
    }
}
