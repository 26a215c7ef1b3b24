//! The standings of one group of games, as `--json` prints them.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::tally::{Conditions, Group, LongGame};
use super::{Activity, Contestant, Score, ratings};

#[derive(Serialize)]
pub struct Standings {
    #[serde(flatten)]
    pub conditions: Conditions,
    pub games: u64,
    /// Bots without chance can play the same game again and again.
    pub distinct: u64,
    /// The best first.
    pub standings: Vec<Standing>,
    /// The cross table.
    pub pairings: Vec<Pairing>,
    pub longest: Vec<LongGame>,
}

/// The games between two bots, by their places in the standings, as the better one sees them.
#[derive(Clone, Copy, Serialize)]
pub struct Pairing {
    pub bots: [usize; 2],
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Serialize)]
pub struct Standing {
    pub rank: usize,
    #[serde(flatten)]
    pub bot: Contestant,
    /// The name, with as much as tells it from other versions.
    #[serde(skip)]
    pub label: String,
    pub games: u64,
    #[serde(flatten)]
    pub score: Score,
    pub forfeits: u64,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub statistics: Statistics,
}

/// What is `None` is not in the log.
#[derive(Serialize)]
pub struct Statistics {
    pub mean_move_us: Option<u64>,
    pub max_move_us: Option<u64>,
    /// The share of its time that it used.
    pub budget_used: Option<f64>,
    pub mean_plies: f64,
    #[serde(flatten)]
    pub chains: Option<Chains>,
}

#[derive(Serialize)]
pub struct Chains {
    pub captured: u64,
    pub lost: u64,
    pub overflows: u64,
    pub longest_chain: u32,
    /// The mean share of the cells that it held.
    pub board_held: f64,
    pub comebacks: u64,
}

/// More digits would only show the order in which the games were added up.
fn rounded(value: f64, digits: i32) -> f64 {
    (value * 10f64.powi(digits)).round() / 10f64.powi(digits) + 0.0
}

impl Statistics {
    fn of(activity: &Activity, has_chains: bool) -> Self {
        let Activity { captured, lost, overflows, longest_chain, comebacks, .. } = *activity;
        let board_held = rounded(activity.held / activity.plies.max(1) as f64, 4);
        Self {
            mean_move_us: activity.cpu_us.checked_div(activity.timed_moves),
            max_move_us: (activity.timed_moves > 0).then_some(activity.longest_move_us),
            budget_used: (activity.granted_us > 0)
                .then(|| rounded(activity.used_us as f64 / activity.granted_us as f64, 6)),
            mean_plies: rounded(activity.plies as f64 / activity.games as f64, 2),
            chains: has_chains.then_some(Chains {
                captured,
                lost,
                overflows,
                longest_chain,
                board_held,
                comebacks,
            }),
        }
    }
}

impl Standings {
    pub(super) fn of(conditions: &Conditions, group: &Group, counts: impl Fn(&Contestant) -> bool) -> Self {
        let is_counted: Vec<bool> = group.contestants.iter().map(|(bot, _)| counts(bot)).collect();
        let meetings = || group.meetings.iter().filter(|(bots, _)| bots.iter().all(|&bot| is_counted[bot]));
        let mut totals = vec![(Score::default(), 0); group.contestants.len()];
        for (bots, met) in meetings() {
            for (side, score) in [met.score, met.score.reversed()].into_iter().enumerate() {
                let total = &mut totals[bots[side]];
                *total = (total.0 + score, total.1 + met.forfeits[side]);
            }
        }
        let half_points = |bot: usize| 2 * totals[bot].0.wins + totals[bot].0.draws;
        let mut order: Vec<usize> = (0..totals.len()).filter(|&bot| totals[bot].0.games() > 0).collect();
        order
            .sort_by_key(|&bot| (Reverse((half_points(bot), totals[bot].0.wins)), &group.contestants[bot].0));
        let places: HashMap<usize, usize> = order.iter().copied().zip(0..).collect();

        let seen_from_above = |(bots, score): ([usize; 2], Score)| match bots.map(|bot| places[&bot]) {
            [one, other] if one > other => ([other, one], score.reversed()),
            bots => (bots, score),
        };
        let mut pairings: Vec<_> =
            meetings().map(|(&bots, met)| seen_from_above((bots, met.score))).collect();
        pairings.retain(|([one, other], _)| one != other);
        pairings.sort_by_key(|(bots, _)| *bots);

        let mut namesakes: HashMap<&str, usize> = HashMap::new();
        order.iter().for_each(|&bot| *namesakes.entry(&group.contestants[bot].0.name).or_default() += 1);
        let standings = order.iter().zip(ratings::rate(order.len(), &pairings)).map(|(&number, rating)| {
            let ((bot, activity), (score, forfeits)) = (&group.contestants[number], totals[number]);
            Standing {
                rank: 1 + order.partition_point(|&other| half_points(other) > half_points(number)),
                label: label(bot, namesakes[bot.name.as_str()] > 1),
                bot: bot.clone(),
                games: score.games(),
                score,
                forfeits,
                elo: rounded(rating.elo, 1),
                elo_low: rounded(rating.elo - rating.margin, 1),
                elo_high: rounded(rating.elo + rating.margin, 1),
                statistics: Statistics::of(activity, group.has_chains),
            }
        });
        Self {
            conditions: conditions.clone(),
            games: meetings().map(|(_, met)| met.score.games()).sum(),
            distinct: meetings().map(|(_, met)| met.distinct).sum(),
            standings: standings.collect(),
            pairings: pairings.iter().map(|&(bots, score)| Pairing { bots, score }).collect(),
            longest: group.longest.clone(),
        }
    }
}

fn label(bot: &Contestant, has_namesake: bool) -> String {
    let mut label = bot.name.clone();
    if has_namesake {
        label.extend(
            bot.digest.as_ref().map(|digest| format!("#{}", digest.chars().take(6).collect::<String>())),
        );
        label.extend(bot.no_clock.then_some(" (no clock)"));
    }
    label.extend(bot.move_ms.map(|ms| format!(" ({ms} ms)")));
    label
}
