//! The standings of one group of games, as `--json` prints them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use serde::Serialize;

use super::components::{Linked, components};
use super::tally::{Conditions, Group, LongGame, Meetings};
use super::{Activity, Contestant, Score, ratings};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Standings {
    #[serde(flatten)]
    pub conditions: Conditions,
    pub games: u64,
    /// Bots without chance can play the same game again and again.
    pub distinct: u64,
    /// Component by component, the best first.
    pub standings: Vec<Standing>,
    #[serde(skip)]
    pub components: Vec<Component>,
    /// The cross table.
    pub pairings: Vec<Pairing>,
    pub longest: Vec<LongGame>,
}

/// Bots that a chain of games links. Ranks and ratings compare only within it.
pub struct Component {
    /// Their places in the standings.
    pub places: Range<usize>,
    /// If so, they are ranked by points, and otherwise by rating.
    pub is_round_robin: bool,
}

pub struct CrossTable {
    /// Places in the standings.
    pub columns: Vec<usize>,
    /// For each row and column: the row's score against that bot, if they met.
    pub cells: Vec<Vec<Option<Score>>>,
}

/// The games between two bots, by their places in the standings, as the better one sees them.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Pairing {
    pub bots: [usize; 2],
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Standing {
    pub rank: usize,
    /// Its [`Component`], counted from 1.
    pub component: usize,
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
#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Statistics {
    pub mean_move_us: Option<u64>,
    pub max_move_us: Option<u64>,
    /// The share of its time that it used.
    pub budget_used: Option<f64>,
    pub mean_plies: f64,
    #[serde(flatten)]
    pub chains: Option<Chains>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
            mean_plies: rounded(activity.plies as f64 / activity.games.max(1) as f64, 2),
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

/// One bot's part in the games that count.
#[derive(Default)]
struct Total {
    score: Score,
    forfeits: u64,
    activity: Activity,
}

impl Standings {
    pub(super) fn of(conditions: &Conditions, group: &Group, counts: impl Fn(&Contestant) -> bool) -> Self {
        let is_counted: Vec<bool> = group.contestants.iter().map(counts).collect();
        let meetings: Vec<_> =
            group.meetings.iter().filter(|(bots, _)| bots.iter().all(|&bot| is_counted[bot])).collect();
        let (unranked, pairings) = by_name(group, &meetings);
        let mut all = Self {
            conditions: conditions.clone(),
            games: meetings.iter().map(|(_, met)| met.score.games()).sum(),
            distinct: meetings.iter().map(|(_, met)| met.distinct).sum(),
            standings: Vec::new(),
            components: Vec::new(),
            pairings: Vec::new(),
            longest: group.longest.clone(),
        };
        for linked in components(unranked.len(), &pairings) {
            all.add_component(&linked, &unranked);
        }
        all.pairings.sort_by_key(|pairing| pairing.bots);
        all
    }

    /// Rates and ranks these bots among themselves.
    fn add_component(&mut self, linked: &Linked, unranked: &[Standing]) {
        let component = self.components.len() + 1;
        let rated = |(&bot, rating): (&usize, ratings::Rating)| Standing {
            component,
            elo: rounded(rating.elo, 1),
            elo_low: rounded(rating.elo - rating.margin, 1),
            elo_high: rounded(rating.elo + rating.margin, 1),
            ..unranked[bot].clone()
        };
        let ratings = ratings::rate(linked.bots.len(), &linked.pairings);
        let bots: Vec<Standing> = linked.bots.iter().zip(ratings).map(rated).collect();

        // A bot's games against itself add to its points, but are in no pairing.
        let is_round_robin = linked.is_round_robin() && bots.iter().all(|bot| bot.games == bots[0].games);
        let merit = |bot: usize| {
            let figure = if is_round_robin { bots[bot].score.points() } else { bots[bot].elo };
            (10.0 * figure).round() as i64
        };
        let mut order: Vec<usize> = (0..bots.len()).collect();
        order.sort_by_key(|&bot| (Reverse((merit(bot), bots[bot].score.wins)), &bots[bot].bot));

        let first = self.standings.len();
        let mut places = vec![0; bots.len()];
        for &bot in &order {
            places[bot] = self.standings.len();
            let rank = 1 + order.partition_point(|&other| merit(other) > merit(bot));
            self.standings.push(Standing { rank, ..bots[bot].clone() });
        }
        for &(pair, score) in &linked.pairings {
            let (bots, score) = lower_first(pair.map(|bot| places[bot]), score);
            self.pairings.push(Pairing { bots, score });
        }
        self.components.push(Component { places: first..self.standings.len(), is_round_robin });
    }

    /// The cross table of the bots at these places. Its columns are they and their opponents, so that a table of
    /// thousands of bots that each met a few does not grow with their square.
    pub fn cross_table(&self, rows: Range<usize>) -> CrossTable {
        let both_ways = self.pairings.iter().flat_map(|&Pairing { bots: [one, other], score }| {
            [(one, other, score), (other, one, score.reversed())]
        });
        let met: Vec<_> = both_ways.filter(|(own, ..)| rows.contains(own)).collect();
        let columns: BTreeSet<usize> = met.iter().map(|&(_, other, _)| other).chain(rows.clone()).collect();
        let columns = Vec::from_iter(columns);
        let mut cells = vec![vec![None; columns.len()]; rows.len()];
        for (own, other, score) in met {
            cells[own - rows.start][columns.partition_point(|&bot| bot < other)] = Some(score);
        }
        CrossTable { columns, cells }
    }

    /// The bots among which this one is ranked.
    pub fn rivals(&self, bot: &Standing) -> &[Standing] {
        &self.standings[self.components[bot.component - 1].places.clone()]
    }
}

/// The bots of these meetings without rank or rating, and their pairings. Both go by name, so that no figure
/// depends on the order of the log.
fn by_name(group: &Group, meetings: &[(&[usize; 2], &Meetings)]) -> (Vec<Standing>, Vec<ratings::Pairing>) {
    let mut totals: BTreeMap<usize, Total> = BTreeMap::new();
    for (bots, met) in meetings {
        for (side, score) in [met.score, met.score.reversed()].into_iter().enumerate() {
            let total = totals.entry(bots[side]).or_default();
            total.score = total.score + score;
            total.forfeits += met.forfeits[side];
            total.activity.add(&met.activity[side]);
        }
    }
    let mut order: Vec<usize> = totals.keys().copied().collect();
    order.sort_by_key(|&bot| &group.contestants[bot]);
    let places: HashMap<usize, usize> = order.iter().copied().zip(0..).collect();
    let mut pairings: Vec<_> =
        meetings.iter().map(|(bots, met)| lower_first(bots.map(|bot| places[&bot]), met.score)).collect();
    pairings.retain(|([one, other], _)| one != other);
    pairings.sort_by_key(|(bots, _)| *bots);

    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    order.iter().for_each(|&bot| *namesakes.entry(&group.contestants[bot].name).or_default() += 1);
    let standing = |number: usize| {
        let (bot, total) = (&group.contestants[number], &totals[&number]);
        Standing {
            label: label(bot, namesakes[bot.name.as_str()] > 1),
            bot: bot.clone(),
            games: total.score.games(),
            score: total.score,
            forfeits: total.forfeits,
            statistics: Statistics::of(&total.activity, group.has_chains),
            ..Standing::default()
        }
    };
    (order.into_iter().map(standing).collect(), pairings)
}

fn lower_first([one, other]: [usize; 2], score: Score) -> ratings::Pairing {
    if one > other { ([other, one], score.reversed()) } else { ([one, other], score) }
}

/// `mybot#3fa9c1`.
pub fn versioned(name: &str, digest: Option<&str>) -> String {
    digest.map_or(name.into(), |digest| format!("{name}#{}", digest.chars().take(6).collect::<String>()))
}

fn label(bot: &Contestant, has_namesake: bool) -> String {
    let mut label = bot.name.clone();
    if has_namesake {
        label = versioned(&bot.name, bot.digest.as_deref());
        label.extend(bot.no_clock.then_some(" (no clock)"));
    }
    label.extend(bot.move_ms.map(|ms| format!(" ({ms} ms)")));
    label
}
