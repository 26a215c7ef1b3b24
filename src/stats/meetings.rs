//! The games of one line-up of bots, summed up.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::{Activity, Facts, Sample, Score};
use crate::log::Record;

/// The numbers of some bots that met. Two take no memory of their own.
pub type LineUp = SmallVec<[usize; 2]>;

/// One bot's part in some games. A game in which it has several seats counts once for each.
#[derive(Clone, Copy, Default)]
pub struct Part {
    /// Against the best of the other seats.
    pub score: Score,
    /// Its places, summed.
    pub places: u64,
    pub forfeits: u64,
    pub activity: Activity,
}

impl Part {
    pub fn add(&mut self, other: &Self) {
        self.score = self.score + other.score;
        self.places += other.places;
        self.forfeits += other.forfeits;
        self.activity.add(&other.activity);
    }
}

/// How one bot's results scatter from set to set.
#[derive(Clone, Copy, Default)]
pub struct Samples {
    /// Its points from comparing its place with that of each seat of another bot.
    pub points: Sample,
    /// Its scores in the game.
    pub scores: Sample,
}

/// One bot's results in one set.
#[derive(Clone, Copy, Default)]
struct InSet {
    pairwise: Score,
    scores: f64,
    seats: u32,
}

#[derive(Default)]
struct Set {
    games: usize,
    bots: Vec<InSet>,
}

/// The sets of a user's game.
struct Sets {
    whole: Vec<Samples>,
    /// Those that still lack a game, by their chance seeds.
    open: BTreeMap<u64, Set>,
}

/// The bots are known by their indexes among the line-up's different bots.
pub struct Meetings {
    pub games: u64,
    pub distinct: u64,
    pub parts: Vec<Part>,
    /// For each two bots, in the order of [`pair_index`], as the lower one sees it.
    pairs: SmallVec<[Score; 1]>,
    sets: Option<Box<Sets>>,
}

fn pair_index(lower: usize, higher: usize) -> usize {
    higher * (higher - 1) / 2 + lower
}

impl Meetings {
    pub fn new(bots: usize) -> Self {
        let (parts, pairs) = (vec![Part::default(); bots], smallvec![Score::default(); pair_index(0, bots)]);
        Self { games: 0, distinct: 0, parts, pairs, sets: None }
    }

    /// `seated` has the index of the bot in each seat.
    pub fn add(&mut self, record: &Record, seated: &[usize], facts: Option<&Facts>, is_distinct: bool) {
        let result = &record.result;
        self.games += 1;
        self.distinct += u64::from(is_distinct);
        for (seat, &bot) in seated.iter().enumerate() {
            let part = &mut self.parts[bot];
            part.score.add(result.finish(seat));
            part.places += result.places[seat] as u64;
            part.forfeits += u64::from(result.has_forfeited(seat));
            facts.inspect(|facts| part.activity.add(&facts.activity[seat]));
            for (other_seat, &other) in seated.iter().enumerate().filter(|&(_, &other)| other > bot) {
                self.pairs[pair_index(bot, other)].add(result.against(seat, other_seat));
            }
        }
        if let Some(own) = &record.own {
            let bots = self.parts.len();
            let new = || Box::new(Sets { whole: vec![Samples::default(); bots], open: BTreeMap::new() });
            self.sets.get_or_insert_with(new).add(own.chance_seed, record, seated);
        }
    }

    /// Each two bots, and the score of the first against the second.
    pub fn pairs(&self) -> impl Iterator<Item = ([usize; 2], Score)> {
        let all = (0..self.parts.len()).flat_map(|higher| (0..higher).map(move |lower| [lower, higher]));
        all.zip(self.pairs.iter().copied())
    }

    /// For each bot. There are none in a built-in game.
    pub fn samples(&self) -> Vec<Samples> {
        let Some(sets) = &self.sets else { return Vec::new() };
        let mut samples = sets.whole.clone();
        sets.open.values().for_each(|set| set.add_to(&mut samples));
        samples
    }
}

impl Sets {
    fn add(&mut self, chance_seed: u64, record: &Record, seated: &[usize]) {
        let (set, result) = (self.open.entry(chance_seed).or_default(), &record.result);
        set.games += 1;
        set.bots.resize(self.whole.len(), InSet::default());
        for (seat, &bot) in seated.iter().enumerate() {
            let own = &mut set.bots[bot];
            own.seats += 1;
            own.scores += result.scores.as_ref().map_or(0.0, |scores| scores[seat]);
            let others = (0..seated.len()).filter(|&other| seated[other] != bot);
            others.for_each(|other| own.pairwise.add(result.against(seat, other)));
        }
        if set.games == seated.len() {
            set.add_to(&mut self.whole);
            self.open.remove(&chance_seed);
        }
    }
}

impl Set {
    fn add_to(&self, samples: &mut [Samples]) {
        for (own, samples) in self.bots.iter().zip(samples) {
            samples.points.add(own.pairwise.points(), own.pairwise.games() as f64);
            samples.scores.add(own.scores, own.seats.into());
        }
    }
}
