//! Each bot's part in the games that count, and its rating.
//!
//! Bots are numbered in the order of their names, so that no figure depends on the order of the log.

use std::collections::{BTreeSet, HashMap};

use super::components::Linked;
use super::meetings::{LineUp, Meetings, Part};
use super::ratings::{self, Pairing, Rating};
use super::tally::Group;
use super::{Contestant, ELO_PER_LOGIT, Sample, Score, logistic};

/// How many sets' worth of weight the usual scatter has against the one that is seen.
const PRIOR_SETS: f64 = 6.0;

pub struct Total<'a> {
    pub bot: &'a Contestant,
    pub part: Part,
    pub scores: Sample,
}

pub struct Totals<'a> {
    pub bots: Vec<Total<'a>>,
    /// In ascending order.
    pub pairings: Vec<Pairing>,
    /// Each with the numbers of its different bots.
    pub meetings: Vec<(LineUp, &'a Meetings)>,
}

pub fn lower_first([one, other]: [usize; 2], score: Score) -> Pairing {
    if one > other { ([other, one], score.reversed()) } else { ([one, other], score) }
}

impl<'a> Totals<'a> {
    /// From the games between contestants that `counts` accepts.
    pub fn of(group: &'a Group, counts: impl Fn(&Contestant) -> bool) -> Self {
        let is_counted: Vec<bool> = group.contestants.iter().map(counts).collect();
        let counted =
            || group.meetings.iter().filter(|(line_up, _)| line_up.iter().all(|&bot| is_counted[bot]));
        let mut order =
            Vec::from_iter(counted().flat_map(|(line_up, _)| line_up).copied().collect::<BTreeSet<_>>());
        order.sort_by_key(|&bot| &group.contestants[bot]);
        let numbers: HashMap<usize, usize> = order.iter().copied().zip(0..).collect();
        let total = |&bot: &usize| Total {
            bot: &group.contestants[bot],
            part: Part::default(),
            scores: Sample::default(),
        };
        let mut totals =
            Self { bots: order.iter().map(total).collect(), pairings: Vec::new(), meetings: Vec::new() };
        for (line_up, met) in counted() {
            totals.add(line_up.chunk_by(usize::eq).map(|copies| numbers[&copies[0]]).collect(), met);
        }
        totals.pairings.sort_by_key(|(bots, _)| *bots);
        totals.pairings.dedup_by(|(bots, score), (same, sum)| {
            let is_same = bots == same;
            *sum = *sum + if is_same { *score } else { Score::default() };
            is_same
        });
        totals
    }

    fn add(&mut self, bots: LineUp, met: &'a Meetings) {
        bots.iter().zip(&met.parts).for_each(|(&bot, part)| self.bots[bot].part.add(part));
        bots.iter()
            .zip(met.samples())
            .for_each(|(&bot, samples)| self.bots[bot].scores.merge(&samples.scores));
        self.pairings.extend(met.pairs().map(|(pair, score)| lower_first(pair.map(|at| bots[at]), score)));
        self.meetings.push((bots, met));
    }

    /// Every bot's rating within its component.
    pub fn ratings(&self, components: &[Linked]) -> Vec<Rating> {
        let mut all = vec![Rating::default(); self.bots.len()];
        for linked in components {
            let rated = linked.bots.iter().zip(ratings::rate(linked.bots.len(), &linked.pairings));
            rated.for_each(|(&bot, rating)| all[bot] = rating);
        }
        all
    }

    /// The fit takes all comparisons of two seats to be independent, but those of a set are not. This scales
    /// each margin by how much the bot's points really scatter from set to set.
    pub fn allow_for_sets(&self, ratings: &mut [Rating], seats: usize) {
        let mut seen = vec![(0.0, 0); ratings.len()];
        for (bots, met) in &self.meetings {
            let mut expected = vec![Sample::default(); bots.len()];
            for ([one, other], score) in met.pairs() {
                let share = logistic((ratings[bots[one]].elo - ratings[bots[other]].elo) / ELO_PER_LOGIT);
                let games = score.games() as f64;
                expected[one].add(share * games, games);
                expected[other].add((1.0 - share) * games, games);
            }
            for ((&bot, samples), expected) in bots.iter().zip(met.samples()).zip(expected) {
                let Some(expected) = expected.mean() else { continue };
                let (squares, sets) = &mut seen[bot];
                *squares += samples.points.squares_around(expected.value);
                *sets += samples.points.sets;
            }
        }
        // Between equal bots in independent games, the points scatter `usual` times as much as the fit assumes.
        let usual = (seats + 1) as f64 / 3.0;
        let prior = PRIOR_SETS * (seats * (seats - 1)) as f64 / 4.0;
        for (rating, (squares, sets)) in ratings.iter_mut().zip(seen).filter(|(_, (_, sets))| *sets > 0) {
            // Fitting the rating has used up one set's scatter.
            let assumed = rating.scatter * (sets - 1) as f64 / sets as f64;
            rating.margin *= ((squares + prior * usual) / (assumed + prior)).sqrt();
        }
    }
}
