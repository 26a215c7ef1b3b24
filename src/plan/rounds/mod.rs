//! A Swiss or a knockout: rounds of ties, each paired from the results before it. `docs/reference/formats.md` has the rules.
//!
//! The bracket follows from the outcomes of the games alone, in whichever order they come.

mod bracket;
mod knockout;
mod swiss;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

pub use bracket::{Bracket, Decider, Format, Place, Round, Side, SwissScore, Tie};
use serde::{Deserialize, Serialize};

use super::{Fixture, Ids, Next, Planner, Schedule, Slot, Version};
use crate::error::{Error, Result, Unfit};
use crate::game::RankBy;
use crate::hash::Hash;
use crate::log::Record;
use crate::program::Entrant;

/// A level tie of a knockout goes on for up to so many more pairs of games.
const EXTRA_PAIRS: u64 = 3;
const MOST_PAIRS: u64 = 10_000;

/// One game: the seeds of its bots in ascending order, and its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Game {
    seeds: [usize; 2],
    index: u64,
}

struct Played {
    id: String,
    /// In the order of the game's seeds.
    points: [f64; 2],
}

/// A game that ended without a record. No log has it, so it must be stored apart for a tournament to resume exactly.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unplayed {
    game: Game,
    /// `None` if it was set aside.
    unfit: Option<Unfit>,
}

pub struct Rounds {
    pub schedule: Schedule,
    ids: Ids,
    /// In the order of their seeds.
    entrants: Vec<Arc<Entrant>>,
    seeds: HashMap<Version, usize>,
    games_a_tie: u64,
    /// Follows from the format, the entrants and their order, so that no game of another tournament with the same
    /// seed has an index or an id of this one's.
    first_index: u64,
    /// Its last round has no results until it is finished.
    bracket: Bracket,
    played: HashMap<Game, Played>,
    unplayed: BTreeMap<Game, Option<Unfit>>,
    /// The games that must end before anything more can be decided, and those of them that nobody has been given.
    awaited: HashSet<Game>,
    queue: VecDeque<Game>,
}

impl Rounds {
    /// The entrants come in the order of their seeds, the best first. A tie has the schedule's number of games.
    pub fn knockout(schedule: Schedule, entrants: Vec<Arc<Entrant>>) -> Result<Self> {
        Self::new(Format::Knockout, knockout::rounds(entrants.len()), schedule, entrants)
    }

    /// As [`Rounds::knockout`]. It has no more rounds than a round robin would.
    pub fn swiss(schedule: Schedule, entrants: Vec<Arc<Entrant>>, rounds: Option<usize>) -> Result<Self> {
        let rounds = rounds.unwrap_or(swiss::usual_rounds(entrants.len()));
        Self::new(Format::Swiss, rounds.min(Self::most_swiss_rounds(entrants.len())), schedule, entrants)
    }

    pub fn most_swiss_rounds(bots: usize) -> usize {
        swiss::most_rounds(bots)
    }

    /// Fails unless a tie can have so many games of so many seats.
    pub fn require_possible(seats: usize, games: Option<u64>) -> Result<()> {
        if seats != 2 {
            return Err(Error::input(format!(
                "a Swiss or a knockout needs a game of two seats, and this one has {seats}; play a round robin"
            )));
        }
        if games.is_some_and(|games| games > 2 * MOST_PAIRS) {
            return Err(Error::input(format!(
                "a tie has at most {MOST_PAIRS} pairs of games; lower --rounds"
            )));
        }
        Ok(())
    }

    fn new(format: Format, rounds: usize, schedule: Schedule, entrants: Vec<Arc<Entrant>>) -> Result<Self> {
        Self::require_possible(schedule.setup.seats(), schedule.games)?;
        let games_a_tie = schedule.games.unwrap_or(2).max(2).next_multiple_of(2);
        let schedule = Schedule { games: None, ..schedule };
        let start = Hash::new(if format == Format::Swiss { "swiss" } else { "knockout" }).number(games_a_tie);
        let add = |hash: Hash, bot: &Arc<Entrant>| {
            hash.field(&bot.name).field(&bot.digest).number(bot.move_ms.unwrap_or(0))
        };
        // Even, since a pair begins at an even index, and so small that JSON readers keep all indexes exactly.
        let first_index = entrants.iter().fold(start, add).seed() / 4 * 2;
        let mut plan = Self {
            ids: schedule.ids(),
            schedule,
            seeds: entrants.iter().map(|bot| Version::of(bot)).zip(1..).collect(),
            bracket: Bracket::new(format, entrants.iter().map(|bot| bot.name.clone()).collect(), rounds),
            entrants,
            games_a_tie,
            first_index,
            played: HashMap::new(),
            unplayed: BTreeMap::new(),
            awaited: HashSet::new(),
            queue: VecDeque::new(),
        };
        plan.advance();
        Ok(plan)
    }

    pub fn entrants(&self) -> &[Arc<Entrant>] {
        &self.entrants
    }

    /// With all results so far.
    pub fn bracket(&self) -> Bracket {
        let mut bracket = self.bracket.clone();
        if let Some(round) = bracket.rounds.last_mut().filter(|round| !round.finished) {
            round.ties.iter_mut().for_each(|tie| drop(self.score(tie)));
        }
        bracket
    }

    /// The index of the first game of each tie in this round, counted from 0.
    fn first_index_of(&self, round: usize) -> u64 {
        self.first_index + round as u64 * (self.games_a_tie + 2 * EXTRA_PAIRS)
    }

    /// `None` for a game that cannot be one of this tournament's.
    fn game(&self, slot: &Slot) -> Option<Game> {
        let [one, other] = slot.bots[..] else { return None };
        let (one, other) = (*self.seeds.get(&one)?, *self.seeds.get(&other)?);
        let indexes = self.first_index..self.first_index_of(self.bracket.total_rounds);
        indexes
            .contains(&slot.index)
            .then_some(Game { seeds: [one.min(other), one.max(other)], index: slot.index })
    }

    fn has_ended(&self, game: &Game) -> bool {
        self.played.contains_key(game) || self.unplayed.contains_key(game)
    }

    fn lacked(&self, record: &Record) -> Option<Game> {
        self.game(&Slot::of(record)).filter(|game| !self.has_ended(game) && self.ids.has(record))
    }

    /// Whether a logged game is one of this tournament's, and is the first record of it.
    pub fn lacks(&self, record: &Record) -> bool {
        self.lacked(record).is_some()
    }

    /// Takes a finished game, and ignores one that it does not lack.
    pub fn add(&mut self, record: &Record) {
        let Some(game) = self.lacked(record) else { return };
        let points = game.seeds.map(|seed| {
            let seat = usize::from(record.name(1) == self.entrants[seed - 1].name);
            match record.ranking().by {
                RankBy::Place => record.result.half_points(seat) as f64 / 2.0,
                RankBy::Score => record.result.scores.as_ref().map_or(0.0, |scores| scores[seat]),
            }
        });
        self.played.insert(game, Played { id: record.id.clone().unwrap_or_default(), points });
        self.stop_awaiting(game);
    }

    /// Counts a game as ended, with no points for either bot.
    pub fn set_aside(&mut self, fixture: &Fixture) {
        self.restore(self.game(&Slot::planned(fixture)).map(|game| Unplayed { game, unfit: None }));
    }

    /// Has a game that has no result offered again.
    pub fn give_back(&mut self, fixture: &Fixture) {
        self.queue.extend(self.game(&Slot::planned(fixture)));
    }

    /// The games that were set aside, or in which a bot was unfit. Store them before the next game is played.
    pub fn unplayed(&self) -> Vec<Unplayed> {
        self.unplayed.iter().map(|(&game, unfit)| Unplayed { game, unfit: unfit.clone() }).collect()
    }

    /// Takes back what [`Rounds::unplayed`] gave before a restart.
    pub fn restore(&mut self, unplayed: impl IntoIterator<Item = Unplayed>) {
        for Unplayed { game, unfit } in unplayed {
            if game.index >= self.first_index
                && game.index < self.first_index_of(self.bracket.total_rounds)
                && !self.has_ended(&game)
            {
                self.unplayed.insert(game, unfit);
                self.stop_awaiting(game);
            }
        }
    }

    /// Why each bot that has failed did, in the order of their names.
    pub fn failed(&self) -> Vec<Unfit> {
        let all = self.unplayed.values().flatten().flat_map(Unfit::of_each);
        all.map(|unfit| (unfit.name.clone(), unfit)).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    fn stop_awaiting(&mut self, game: Game) {
        if self.awaited.remove(&game) {
            self.advance();
        }
    }

    /// Finishes rounds until a game is needed, or the tournament is over.
    fn advance(&mut self) {
        while self.awaited.is_empty() && !self.bracket.finished {
            let Some(mut ties) = self.bracket.rounds.last().map(|round| round.ties.clone()) else { return };
            self.queue = ties.iter_mut().flat_map(|tie| self.score(tie)).collect();
            self.awaited = self.queue.iter().copied().collect();
            if self.awaited.is_empty() {
                self.bracket.rounds.pop();
                self.bracket.rounds.push(Round { finished: true, ties });
                self.bracket.pair_next_round();
            }
        }
    }

    /// Fills in a blank tie of the last round, and gives the games that it now waits for.
    fn score(&self, tie: &mut Tie) -> Vec<Game> {
        let [one, other] = &tie.sides[..] else { return Vec::new() };
        let seeds = [one.seed.min(other.seed), one.seed.max(other.seed)];
        let first = self.first_index_of(self.bracket.rounds.len() - 1);
        let mut indexes = first..first + self.games_a_tie;
        let mut extra_pairs = 0;
        loop {
            let games = indexes.clone().map(|index| Game { seeds, index });
            games.clone().for_each(|game| self.count(game, tie));
            let missing: Vec<Game> = games.filter(|game| !self.has_ended(game)).collect();
            if !missing.is_empty() || self.decide(tie, extra_pairs) {
                return missing;
            }
            indexes = indexes.end..indexes.end + 2;
            extra_pairs += 1;
        }
    }

    fn count(&self, game: Game, tie: &mut Tie) {
        let (played, unfit) = (self.played.get(&game), self.unplayed.get(&game).and_then(Option::as_ref));
        tie.games.extend(played.map(|played| played.id.clone()));
        for side in &mut tie.sides {
            side.points +=
                played.map_or(0.0, |played| played.points[usize::from(side.seed == game.seeds[1])]);
            side.failed |= unfit.is_some_and(|unfit| unfit.of(&side.name).is_some());
        }
    }

    /// Names the winner of a tie whose games have ended. False if it needs another pair of games.
    fn decide(&self, tie: &mut Tie, extra_pairs: u64) -> bool {
        let [one, other] = [&tie.sides[0], &tie.sides[1]];
        let leader = if one.points > other.points { one } else { other };
        let is_level = one.points == other.points;
        let (winner, decider) = match self.bracket.format {
            _ if one.failed || other.failed => {
                (tie.sides.iter().find(|side| !side.failed), Decider::Walkover)
            }
            Format::Swiss => ((!is_level).then_some(leader), Decider::Points),
            Format::Knockout if !is_level && extra_pairs == 0 => (Some(leader), Decider::Points),
            Format::Knockout if !is_level => (Some(leader), Decider::ExtraGames),
            Format::Knockout if extra_pairs < EXTRA_PAIRS => return false,
            Format::Knockout => (tie.sides.iter().min_by_key(|side| side.seed), Decider::Seeding),
        };
        tie.winner = winner.map(|side| side.name.clone());
        tie.decided_by = Some(decider);
        true
    }
}

impl Planner for Rounds {
    fn next(&mut self) -> Result<Next> {
        while let Some(game) = self.queue.pop_front() {
            if self.awaited.contains(&game) {
                let bots = game.seeds.map(|seed| &self.entrants[seed - 1]);
                return Ok(Next::Play(self.schedule.fixture(&bots, game.index)));
            }
        }
        Ok(if self.bracket.finished { Next::Done } else { Next::Wait })
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.add(&record);
        Ok(())
    }

    /// A bot that is unfit loses its tie, and leaves.
    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        let Error::Unfit(unfit) = error else {
            self.give_back(fixture);
            return Err(error);
        };
        self.restore(self.game(&Slot::planned(fixture)).map(|game| Unplayed { game, unfit: Some(unfit) }));
        Ok(())
    }
}
