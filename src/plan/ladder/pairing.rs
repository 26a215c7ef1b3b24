//! Whose turn it is on a ladder, and whom it meets. `docs/reference/ladder.md` gives the method.

use std::collections::BTreeMap;

use referee_protocol::Random;

use crate::stats::{self, Score, logistic};

/// A name that sat in one of so many latest sets lets the others go first.
pub const REST: u64 = 3;
/// How much less likely such a name is to be drawn as an opponent.
const RESTING_ODDS: f64 = 0.05;
/// The best bot is owed this many times the games of the others, on top of its share.
const LEADER_BONUS: f64 = 2.5;
/// What a one-sided game counts for at least, where an even game counts 1. Without it, a bot that
/// always crashes would stay uncertain, and be owed games, for ever.
const LEAST_EVIDENCE: f64 = 0.6;

/// What the ladder knows of one current entrant.
#[derive(Clone, Default)]
pub struct Rung {
    /// The games of all its sets, played or not.
    pub games: u64,
    /// Bots that a chain of sets links have the same number.
    pub component: usize,
    /// How many sets have been planned since its name had one, up to [`REST`].
    pub rested: u64,
    /// As log-odds.
    pub strength: f64,
    /// Its results against each opponent.
    results: BTreeMap<usize, Score>,
    /// What each of its games has told of its strength, on average, where an even game tells 1.
    evidence: f64,
    /// Its due of games, where most bots have about 1.
    weight: f64,
    has_new_results: bool,
}

impl Rung {
    pub fn new(component: usize, strength: f64, rested: u64) -> Self {
        Self { component, strength, rested, evidence: 1.0, weight: 1.0, ..Self::default() }
    }

    pub fn add_result(&mut self, opponent: usize, score: Score) {
        let sum = self.results.entry(opponent).or_default();
        *sum = *sum + score;
        self.has_new_results = true;
    }

    /// How much one more game is worth to it.
    fn need(&self) -> f64 {
        self.weight / (1.0 + self.games as f64 * self.evidence)
    }
}

/// Fits all strengths together.
pub fn refit(rungs: &mut [Rung]) {
    let mut pairings = Vec::new();
    for (bot, rung) in rungs.iter().enumerate() {
        pairings.extend(rung.results.range(bot..).map(|(&other, &score)| ([bot, other], score)));
    }
    let strengths = stats::fit_from(rungs.iter().map(|rung| rung.strength).collect(), &pairings);
    for (rung, strength) in rungs.iter_mut().zip(strengths) {
        rung.strength = strength;
        rung.has_new_results = true;
    }
}

/// Moves each bot that has new results towards its likeliest strength, with its opponents held still.
pub fn update(rungs: &mut [Rung]) {
    for bot in 0..rungs.len() {
        if !std::mem::take(&mut rungs[bot].has_new_results) {
            continue;
        }
        let own = rungs[bot].strength;
        let (mut surprise, mut variance, mut games) = (0.0, 0.0, 0.0);
        // The fit gives each bot one made-up draw against strength 0.
        let made_up = (0.0, Score { draws: 1, ..Score::default() });
        let played = rungs[bot].results.iter().map(|(&other, &score)| (rungs[other].strength, score));
        for (strength, score) in played.chain([made_up]) {
            let (chance, count) = (logistic(own - strength), score.games() as f64);
            surprise += score.points() - count * chance;
            variance += count * chance * (1.0 - chance);
            games += count;
        }
        let strength = own + (surprise / variance).clamp(-2.0, 2.0);
        let better = rungs.iter().filter(|other| other.strength > strength.max(own)).count();
        let leaders = (rungs.len() as f64).sqrt() * 0.7;
        let rung = &mut rungs[bot];
        rung.strength = strength;
        rung.evidence = (4.0 * variance / games).max(LEAST_EVIDENCE);
        rung.weight = 1.0 + LEADER_BONUS / (1.0 + (better as f64 / leaders).powi(6));
    }
}

/// The one of these bots that the next set is for. Each comes with whether it lacks its minimum of games.
/// Among equals it is the first.
pub fn neediest(rungs: &[Rung], candidates: impl Iterator<Item = (usize, bool)>) -> Option<usize> {
    let urgency = |&(bot, is_short): &(usize, bool)| (rungs[bot].rested, is_short, rungs[bot].need());
    candidates
        .reduce(|best, next| if urgency(&next) > urgency(&best) { next } else { best })
        .map(|best| best.0)
}

/// Draws opponents for `first`, and gives a bot for each seat. Too few bots are copied evenly.
pub fn line_up(rungs: &[Rung], first: usize, seats: usize, random: &mut Random) -> Vec<usize> {
    let own = &rungs[first];
    let odds = |(bot, other): (usize, &Rung)| {
        let chance = logistic(own.strength - other.strength);
        let met = own.results.get(&bot).map_or(0, |score| score.games()) as f64 / seats as f64;
        let rest = if other.rested < REST { RESTING_ODDS } else { 1.0 };
        (chance * (1.0 - chance)).powi(4) * other.need().min(own.need()).powi(2) * rest / (1.0 + met)
    };
    let odds: Vec<f64> = rungs.iter().enumerate().map(odds).collect();
    let mut chosen = vec![first];
    while chosen.len() < seats.min(rungs.len()) {
        let is_unlinked = |bot: usize| chosen.iter().all(|&own| rungs[own].component != rungs[bot].component);
        // Or else every set would go to linking a name that keeps uploading.
        let must_wait = |bot: usize| rungs[bot].games == 0 && rungs[bot].rested < REST;
        let mut free: Vec<usize> =
            (0..rungs.len()).filter(|&bot| is_unlinked(bot) && !must_wait(bot)).collect();
        if free.is_empty() {
            free.extend((0..rungs.len()).filter(|bot| !chosen.contains(bot)));
        }
        let mut left = random.next_f64() * free.iter().map(|&bot| odds[bot]).sum::<f64>();
        let drawn = free.iter().position(|&bot| {
            left -= odds[bot];
            left < 0.0
        });
        chosen.push(free[drawn.unwrap_or(0)]);
    }
    chosen.into_iter().cycle().take(seats).collect()
}
