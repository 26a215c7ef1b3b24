//! Games of three and four seats. A seat's score is its bot's strength plus luck.
//!
//! With Gumbel's distribution for the luck, each two seats compare as Elo says. The luck is either drawn for each
//! game, or comes partly with the deal, and so stays with the seat throughout a set.

use referee_protocol::Random;

use crate::game::{RankBy, Ranking, Verdict};
use crate::log::{BotEntry, OwnFields, Record};
use crate::stats::{ELO_PER_LOGIT, Estimate, Standing, Tally};

const TRUTH: [f64; 6] = [-200.0, -90.0, -10.0, 20.0, 100.0, 180.0];
/// The mean of the luck, which is Euler's constant.
const MEAN_LUCK: f64 = 0.577_215_664_9;

/// The scores of a set's games, each in the order of `elos`. `dealt` is how often a seat's luck is that of the deal.
fn set(random: &mut Random, elos: &[f64], dealt: f64) -> Vec<Vec<f64>> {
    let luck = |random: &mut Random| -(-random.next_f64().ln()).ln();
    let deal: Vec<f64> = elos.iter().map(|_| luck(random)).collect();
    let mut score = |bot: usize, seat: usize| {
        elos[bot] / ELO_PER_LOGIT + if random.next_f64() < dealt { deal[seat] } else { luck(random) }
    };
    let seats = elos.len();
    (0..seats).map(|game| (0..seats).map(|bot| score(bot, (bot + game) % seats)).collect()).collect()
}

/// Each line-up of the six bots plays so many sets. The standings are in the order of [`TRUTH`].
fn tournament(random: &mut Random, seats: u32, sets: usize, dealt: f64, by: RankBy) -> Vec<Standing> {
    let mut tally = Tally::default();
    for members in (0..1u32 << TRUTH.len()).filter(|members| members.count_ones() == seats) {
        let line_up: Vec<usize> = (0..TRUTH.len()).filter(|bot| members >> bot & 1 == 1).collect();
        let elos: Vec<f64> = line_up.iter().map(|&bot| TRUTH[bot]).collect();
        let bots = line_up.iter().map(|bot| BotEntry { name: bot.to_string(), ..BotEntry::default() });
        let mut record = Record { bots: bots.collect(), ..Record::default() };
        for chance_seed in 0..sets as u64 {
            let ranking = Ranking { by, min_score: None };
            record.own = Some(OwnFields { chance_seed, ranking, ..OwnFields::default() }.into());
            for scores in set(random, &elos, dealt) {
                record.result = Verdict::by_scores(scores);
                tally.add(&record, None);
            }
        }
    }
    let mut standings = tally.standings(|_| true).remove(0).standings;
    standings.sort_by(|one, other| one.bot.cmp(&other.bot));
    standings
}

/// Checks how often `trial` covers the truth, in each of the cases: seats, sets, and the luck that is dealt.
fn assert_covers(
    trials: usize,
    cases: &[(u32, usize, f64)],
    mut trial: impl FnMut(u32, usize, f64) -> Vec<bool>,
) {
    for &(seats, sets, dealt) in cases {
        let all: Vec<bool> = (0..trials).flat_map(|_| trial(seats, sets, dealt)).collect();
        let covered = all.iter().filter(|&&is_covered| is_covered).count() as f64 / all.len() as f64;
        println!("{seats} seats, {sets} sets, {dealt} of the luck dealt: {covered:.3} of {}", all.len());
        assert!((0.93..0.975).contains(&covered), "{covered}");
    }
}

const TOURNAMENTS: [(u32, usize, f64); 6] =
    [(3, 1, 0.0), (3, 4, 0.0), (3, 4, 0.7), (4, 1, 0.0), (4, 4, 0.0), (4, 4, 0.7)];

#[test]
fn the_intervals_of_ratings_cover_the_truth() {
    let mut random = Random::new(4);
    assert_covers(300, &TOURNAMENTS, |seats, sets, dealt| {
        let standings = tournament(&mut random, seats, sets, dealt, RankBy::Place);
        standings.iter().zip(TRUTH).map(|(bot, elo)| (bot.elo_low..=bot.elo_high).contains(&elo)).collect()
    });
}

#[test]
fn the_intervals_of_mean_scores_cover_the_truth() {
    let mut random = Random::new(5);
    assert_covers(300, &TOURNAMENTS, |seats, sets, dealt| {
        let covers = |(bot, elo): (&Standing, f64)| {
            let mean = bot.mean_score.unwrap();
            (mean.score_low..=mean.score_high).contains(&Some(elo / ELO_PER_LOGIT + MEAN_LUCK))
        };
        tournament(&mut random, seats, sets, dealt, RankBy::Score).iter().zip(TRUTH).map(covers).collect()
    });
}

#[test]
fn a_matchs_interval_covers_the_truth() {
    let (truth, mut random) = (80.0, Random::new(6));
    assert_covers(1500, &[(3, 60, 0.0), (3, 60, 0.7), (4, 60, 0.0), (4, 60, 0.7)], |seats, sets, dealt| {
        let mut elos = vec![0.0; seats as usize];
        elos[0] = truth;
        let mut counts = vec![0.0; 2 * elos.len() * (elos.len() - 1) + 1];
        for _ in 0..sets {
            let games = set(&mut random, &elos, dealt).into_iter();
            counts[games.map(|scores| Verdict::by_scores(scores).half_points(0)).sum::<usize>()] += 1.0;
        }
        let Estimate { elo_low, elo_high, .. } = Estimate::of(&counts);
        vec![elo_low.is_none_or(|low| low <= truth) && elo_high.is_none_or(|high| truth <= high)]
    });
}
