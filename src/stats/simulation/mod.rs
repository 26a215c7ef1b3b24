//! Seeded simulations that hold the statistics to what they claim.

mod seats;

use referee_protocol::Random;

use super::{Decision, ELO_PER_LOGIT, Estimate, Score, Sprt, logistic, ratings};
use crate::game::Finish;

/// One game, by a bot that is `elo` stronger.
pub(super) fn game(random: &mut Random, elo: f64, draws: f64) -> Finish {
    let (score, roll) = (logistic(elo / ELO_PER_LOGIT), random.next_f64());
    let draws = draws * 2.0 * score.min(1.0 - score);
    match roll {
        _ if roll < score - draws / 2.0 => Finish::Win,
        _ if roll < score + draws / 2.0 => Finish::Draw,
        _ => Finish::Loss,
    }
}

/// The half-points of two games.
fn pair(random: &mut Random, elo: f64, draws: f64) -> usize {
    game(random, elo, draws) as usize + game(random, elo, draws) as usize
}

fn share(trials: usize, mut trial: impl FnMut() -> bool) -> f64 {
    (0..trials).filter(|_| trial()).count() as f64 / trials as f64
}

#[test]
fn the_sprt_errs_about_one_time_in_twenty() {
    let (sprt, mut random) = (Sprt { elo0: 0.0, elo1: 70.0, alpha: 0.05, beta: 0.05 }, Random::new(1));
    for (elo, wrong, draws) in [(0.0, Decision::H1, 0.0), (70.0, Decision::H0, 0.0), (0.0, Decision::H1, 0.4)]
    {
        let errors = share(600, || {
            let mut pairs = [0.0; 5];
            loop {
                pairs[pair(&mut random, elo, draws)] += 1.0;
                if let Some(decision) = sprt.decide(&pairs) {
                    return decision == wrong;
                }
            }
        });
        assert!((0.02..0.075).contains(&errors), "{errors} at {elo} Elo with {draws} draws");
    }
}

#[test]
fn a_matchs_interval_covers_the_truth() {
    let mut random = Random::new(2);
    for (elo, draws, count) in
        [(0.0, 0.0, 50), (120.0, 0.0, 50), (250.0, 0.0, 200), (60.0, 0.5, 50), (30.0, 0.0, 500)]
    {
        let covered = share(2000, || {
            let mut pairs = [0.0; 5];
            (0..count).for_each(|_| pairs[pair(&mut random, elo, draws)] += 1.0);
            let Estimate { elo_low, elo_high, .. } = Estimate::of(&pairs);
            elo_low.is_none_or(|low| low <= elo) && elo_high.is_none_or(|high| elo <= high)
        });
        assert!((0.925..0.97).contains(&covered), "{covered} at {elo} Elo over {count} pairs");
    }
}

#[test]
fn a_tournaments_intervals_cover_the_truth() {
    let (truth, mut random) = ([-200.0, -90.0, -10.0, 20.0, 100.0, 180.0], Random::new(3));
    for draws in [0.0, 0.5] {
        let mut covered = 0;
        for _ in 0..400 {
            let mut pairings = Vec::new();
            for bots in (0..6).flat_map(|one| (0..one).map(move |other| [one, other])) {
                let mut score = Score::default();
                (0..30).for_each(|_| score.add(game(&mut random, truth[bots[0]] - truth[bots[1]], draws)));
                pairings.push((bots, score));
            }
            let ratings = ratings::rate(6, &pairings);
            covered += ratings
                .iter()
                .zip(truth)
                .filter(|(rating, elo)| (rating.elo - elo).abs() <= rating.margin)
                .count();
        }
        assert!((0.93..0.975).contains(&(covered as f64 / 2400.0)), "{covered} of 2400 with {draws} draws");
    }
}

#[test]
fn ratings_stay_finite_and_in_order_where_the_stronger_always_wins() {
    let ladder: Vec<_> =
        (0..40).map(|bot| ([bot, bot + 1], Score { wins: 1000, losses: 0, draws: 0 })).collect();
    let ratings = ratings::rate(41, &ladder);
    assert!(
        ratings
            .iter()
            .all(|rating| rating.elo.is_finite() && rating.margin.is_finite() && rating.margin > 0.0)
    );
    assert!(ratings.windows(2).all(|two| two[0].elo > two[1].elo));
}
