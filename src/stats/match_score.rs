//! The score of a match. Games count in the order of their indexes, whichever finishes first.

use std::collections::{BTreeMap, HashSet};

use super::tally::fingerprint;
use super::{Decision, Score, Sprt};
use crate::game::Finish;
use crate::log::Record;
use crate::order::InOrder;

/// All from the side of bot A.
#[derive(Debug, Default)]
pub struct MatchTotals {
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

impl MatchTotals {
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
    /// Bot A's.
    seat: usize,
    finish: Finish,
    /// Whose it was, 0 for A and 1 for B; its reason; and the game's id.
    forfeit: Option<(usize, String, String)>,
    fingerprint: u64,
}

pub struct MatchScore {
    name: String,
    shards: u64,
    finished: InOrder<Finished>,
    /// The first game of the pair that is being counted.
    unpaired: Option<Finished>,
    repeats_in_a_row: u64,
    pub stops: Stops,
    pub totals: MatchTotals,
    pub decision: Option<Decision>,
}

impl MatchScore {
    /// `name` is bot A's. Of each `shards` pairs in a row, one is to come.
    pub fn new(name: &str, shards: u64, stops: Stops) -> Self {
        let (finished, totals, unpaired, decision) = Default::default();
        Self { name: name.into(), shards, finished, unpaired, repeats_in_a_row: 0, stops, totals, decision }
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
        let (Some(seat), Some(index)) = (record.seat_of(&self.name), record.index) else { return };
        let result = &record.result;
        let forfeit = result
            .forfeiter()
            .map(|loser| (usize::from(loser != seat), result.reason.clone(), record.short_id()));
        let game = Finished { seat, finish: result.finish(seat), forfeit, fingerprint: fingerprint(record) };
        self.finished.push(index / 2 / self.shards * 2 + index % 2, game);
        while !self.is_settled()
            && let Some((_, game)) = self.finished.pop()
        {
            self.count(game);
        }
    }

    fn count(&mut self, mut game: Finished) {
        self.totals.sides[game.seat].add(game.finish);
        self.totals.fingerprints.insert(game.fingerprint);
        if let Some((bot, reason, id)) = game.forfeit.take() {
            *self.totals.forfeits[bot].entry(reason).or_default() += 1;
            self.totals.first_forfeit.get_or_insert(id);
        }
        match self.unpaired.take() {
            Some(first) => self.count_pair(&first, &game),
            None => self.unpaired = Some(game),
        }
    }

    fn count_pair(&mut self, first: &Finished, second: &Finished) {
        self.totals.pairs[first.finish as usize + second.finish as usize] += 1;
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
