//! The standings of one group of games, as `--json` prints them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use serde::Serialize;

use super::components::{Linked, components};
use super::ratings::Rating;
use super::tally::{Group, LongGame};
use super::totals::{Total, Totals, lower_first};
use super::{Activity, Conditions, Contestant, Score};
use crate::game::RankBy;

/// Of a cross table.
const MOST_COLUMNS: usize = 250;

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
    pub ranked_by: Merit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merit {
    /// In a game of two seats, if all have met equally often.
    Points,
    Elo,
    MeanScore,
    /// The places of a Swiss or a knockout.
    Format,
}

impl Merit {
    fn of(self, bot: &Standing) -> f64 {
        match self {
            Self::Points => bot.score.points(),
            Self::Elo => bot.elo,
            Self::MeanScore => bot.mean_score.map_or(0.0, |mean| mean.mean_score),
            Self::Format => -(bot.rank as f64),
        }
    }
}

pub struct CrossTable {
    /// Places in the standings.
    pub columns: Vec<usize>,
    /// For each row and column: the row's score against that bot, if they met.
    pub cells: Vec<Vec<Option<Score>>>,
    /// Whether some opponents have no column.
    pub is_cut: bool,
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
    /// Both only in `report`: the variables that `--set` gave it, and the git commit that it was taken from.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub games: u64,
    #[serde(flatten)]
    pub score: Score,
    pub forfeits: u64,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    /// Only in a game of more than two seats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_place: Option<f64>,
    /// Only in a game that is ranked by score.
    #[serde(flatten)]
    pub mean_score: Option<MeanScore>,
    pub statistics: Statistics,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MeanScore {
    pub mean_score: f64,
    /// Its 95% interval, which takes two sets.
    pub score_low: Option<f64>,
    pub score_high: Option<f64>,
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

impl Standings {
    pub(super) fn of(conditions: &Conditions, group: &Group, counts: impl Fn(&Contestant) -> bool) -> Self {
        let totals = Totals::of(group, counts);
        let mut linked = components(totals.bots.len(), &totals.pairings);
        let mut ratings = totals.ratings(&linked);
        totals.allow_for_sets(&mut ratings, conditions.seats());
        if conditions.rank_by() == RankBy::Score {
            // Scores can be compared without any game between the bots.
            linked =
                vec![Linked { bots: (0..totals.bots.len()).collect(), pairings: totals.pairings.clone() }];
        }
        let mut namesakes: HashMap<&str, usize> = HashMap::new();
        totals.bots.iter().for_each(|total| *namesakes.entry(&total.bot.name).or_default() += 1);
        let standing = |(total, rating): (&Total, Rating)| Standing {
            label: label(total.bot, namesakes[total.bot.name.as_str()] > 1),
            ..Standing::of(total, rating, conditions, group.has_chains)
        };
        let unranked: Vec<_> = totals.bots.iter().zip(ratings).map(standing).collect();
        let mut all = Self {
            conditions: conditions.clone(),
            games: totals.meetings.iter().map(|(_, met)| met.games).sum(),
            distinct: totals.meetings.iter().map(|(_, met)| met.distinct).sum(),
            standings: Vec::new(),
            components: Vec::new(),
            pairings: Vec::new(),
            longest: group.longest.clone(),
        };
        linked
            .iter()
            .filter(|linked| !linked.bots.is_empty())
            .for_each(|linked| all.add_component(linked, &unranked));
        all.pairings.sort_by_key(|pairing| pairing.bots);
        all
    }

    /// Ranks these bots among themselves.
    fn add_component(&mut self, linked: &Linked, unranked: &[Standing]) {
        let component = self.components.len() + 1;
        let bots: Vec<&Standing> = linked.bots.iter().map(|&bot| &unranked[bot]).collect();
        // A bot's games against itself add to its points, but are in no pairing.
        let is_round_robin = linked.is_round_robin() && bots.iter().all(|bot| bot.games == bots[0].games);
        let ranked_by = match self.conditions.rank_by() {
            RankBy::Score => Merit::MeanScore,
            RankBy::Place if is_round_robin && self.conditions.seats() == 2 => Merit::Points,
            RankBy::Place => Merit::Elo,
        };
        let merit = |bot: usize| ranked_by.of(bots[bot]);
        let mut order: Vec<usize> = (0..bots.len()).collect();
        order.sort_by(|&one, &other| {
            let by_wins = bots[other].score.wins.cmp(&bots[one].score.wins);
            merit(other)
                .total_cmp(&merit(one))
                .then(by_wins)
                .then_with(|| bots[one].bot.cmp(&bots[other].bot))
        });

        let first = self.standings.len();
        let mut places = vec![0; bots.len()];
        for &bot in &order {
            places[bot] = self.standings.len();
            let rank = 1 + order.partition_point(|&other| merit(other) > merit(bot));
            self.standings.push(Standing { rank, component, ..bots[bot].clone() });
        }
        for &(pair, score) in &linked.pairings {
            let (bots, score) = lower_first(pair.map(|bot| places[bot]), score);
            self.pairings.push(Pairing { bots, score });
        }
        self.components.push(Component { places: first..self.standings.len(), ranked_by });
    }

    /// Ranks all bots together by these names and ranks, the best first. Names without a game are left out.
    pub fn rank_as<'a>(&mut self, ranks: impl IntoIterator<Item = (&'a str, usize)>) {
        let old = std::mem::take(&mut self.standings);
        let old_places: HashMap<&str, usize> = old.iter().map(|bot| &*bot.bot.name).zip(0..).collect();
        let mut places = vec![0; old.len()];
        for (name, rank) in ranks {
            let Some(&old_place) = old_places.get(name) else { continue };
            places[old_place] = self.standings.len();
            self.standings.push(Standing { rank, component: 1, ..old[old_place].clone() });
        }
        for pairing in &mut self.pairings {
            (pairing.bots, pairing.score) = lower_first(pairing.bots.map(|bot| places[bot]), pairing.score);
        }
        self.pairings.sort_by_key(|pairing| pairing.bots);
        self.components = vec![Component { places: 0..self.standings.len(), ranked_by: Merit::Format }];
    }

    /// The cross table of the bots at these places. Its columns are they and their opponents of the nearest ranks,
    /// so that a table of thousands of bots does not grow with their square.
    pub fn cross_table(&self, rows: Range<usize>) -> CrossTable {
        let both_ways = self.pairings.iter().flat_map(|&Pairing { bots: [one, other], score }| {
            [(one, other, score), (other, one, score.reversed())]
        });
        let met: Vec<_> = both_ways.filter(|(own, ..)| rows.contains(own)).collect();
        let columns: BTreeSet<usize> = met.iter().map(|&(_, other, _)| other).chain(rows.clone()).collect();
        let (mut columns, middle) = (Vec::from_iter(columns), rows.start + rows.len() / 2);
        let is_cut = columns.len() > MOST_COLUMNS;
        columns.sort_by_key(|place| place.abs_diff(middle));
        columns.truncate(MOST_COLUMNS);
        columns.sort_unstable();
        let mut cells = vec![vec![None; columns.len()]; rows.len()];
        for (own, other, score) in met {
            if let Ok(column) = columns.binary_search(&other) {
                cells[own - rows.start][column] = Some(score);
            }
        }
        CrossTable { columns, cells, is_cut }
    }

    /// The bots among which this one is ranked.
    pub fn rivals(&self, bot: &Standing) -> &[Standing] {
        &self.standings[self.components[bot.component - 1].places.clone()]
    }
}

impl Standing {
    /// Without its rank and its label.
    fn of(
        Total { bot, part, scores }: &Total,
        rating: Rating,
        conditions: &Conditions,
        has_chains: bool,
    ) -> Self {
        let games = part.score.games();
        let mean = scores.mean().filter(|_| conditions.rank_by() == RankBy::Score);
        Self {
            bot: (*bot).clone(),
            games,
            score: part.score,
            forfeits: part.forfeits,
            elo: rounded(rating.elo, 1),
            elo_low: rounded(rating.elo - rating.margin, 1),
            elo_high: rounded(rating.elo + rating.margin, 1),
            mean_place: (conditions.seats() > 2).then(|| rounded(part.places as f64 / games as f64, 3)),
            mean_score: mean.map(|mean| MeanScore {
                mean_score: mean.value,
                score_low: mean.low,
                score_high: mean.high,
            }),
            statistics: Statistics::of(&part.activity, has_chains),
            ..Self::default()
        }
    }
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
