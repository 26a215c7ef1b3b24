//! Drives a Swiss and a knockout by a simulation, with no processes.

use std::collections::HashSet;
use std::sync::Arc;

use referee::error::{Cause, Unfit};
use referee::game::{RankBy, Ranking, Verdict};
use referee::log::{OwnFields, Record};
use referee::plan::{Bracket, Decider, Fixture, Next, Planner, Rounds, Schedule, Tie};
use referee::program::Entrant;
use referee::settings::Settings;
use referee_protocol::Random;

fn schedule(seed: u64) -> Schedule {
    let setup = Arc::new(Settings::default().setup().unwrap());
    Schedule { setup, run: "run".into(), seed, games: Some(2), deals_anew: false }
}

/// Each bot is named by its seed.
fn entrants(bots: usize) -> Vec<Arc<Entrant>> {
    (1..=bots).map(|seed| Arc::new(Entrant::script(&seed.to_string(), Vec::new()))).collect()
}

fn knockout(bots: usize) -> Rounds {
    Rounds::knockout(schedule(1), entrants(bots)).unwrap()
}

fn swiss(bots: usize, rounds: Option<usize>) -> Rounds {
    Rounds::swiss(schedule(1), entrants(bots), rounds).unwrap()
}

fn seeds(fixture: &Fixture) -> [f64; 2] {
    [0, 1].map(|seat| fixture.bots[seat].name.parse().unwrap())
}

fn by_seed(fixture: &Fixture) -> [f64; 2] {
    seeds(fixture).map(|seed| -seed)
}

fn by_luck(fixture: &Fixture) -> [f64; 2] {
    [(fixture.game_seed % 3) as f64, 1.0]
}

fn finished(fixture: &Fixture, scores: [f64; 2]) -> Record {
    fixture.blank_record().finish(Verdict::by_scores(scores.into()))
}

fn ask(plan: &mut Rounds) -> Option<Fixture> {
    match plan.next().unwrap() {
        Next::Play(fixture) => Some(fixture),
        Next::Wait | Next::Done => None,
    }
}

/// Plays to the end, and gives the log. The bots named in `declining` decline every game.
fn play(plan: &mut Rounds, scores: impl Fn(&Fixture) -> [f64; 2], declining: &[&str]) -> Vec<Record> {
    let mut log = Vec::new();
    while let Some(fixture) = ask(plan) {
        if let Some(bot) = fixture.bots.iter().find(|bot| declining.contains(&&*bot.name)) {
            plan.fail(&fixture, Unfit::new(&bot.name, Cause::Declines, "no").into()).unwrap();
        } else {
            log.push(finished(&fixture, scores(&fixture)));
            plan.add(&log[log.len() - 1]);
        }
    }
    assert!(matches!(plan.next(), Ok(Next::Done)) && plan.bracket().finished);
    log
}

/// `1-4 2-3 | 1-2`.
fn pairings(bracket: &Bracket) -> String {
    let tie = |tie: &Tie| Vec::from_iter(tie.sides.iter().map(|side| side.name.clone())).join("-");
    Vec::from_iter(bracket.rounds.iter().map(|round| Vec::from_iter(round.ties.iter().map(tie)).join(" ")))
        .join(" | ")
}

fn places(bracket: &Bracket) -> Vec<[usize; 2]> {
    bracket.places.iter().map(|place| [place.place, place.seed]).collect()
}

#[test]
fn a_knockout_gives_the_byes_to_the_best_seeds_and_keeps_them_apart() {
    let mut plan = knockout(6);
    assert_eq!(play(&mut plan, by_seed, &[]).len(), 10);
    let bracket = plan.bracket();
    assert_eq!(pairings(&bracket), "1 4-5 2 3-6 | 1-4 2-3 | 1-2");
    assert_eq!(places(&bracket), [[1, 1], [2, 2], [3, 3], [3, 4], [5, 5], [5, 6]]);
    assert_eq!(bracket.champion(), Some("1"));
    for bots in 0..40 {
        let mut plan = knockout(bots);
        let games = play(&mut plan, seeds, &[]).len();
        assert_eq!(games, 2 * bots.saturating_sub(1));
        assert_eq!(plan.bracket().champion(), (bots > 0).then(|| bots.to_string()).as_deref());
    }
}

#[test]
fn a_level_tie_of_a_knockout_goes_to_extra_games_and_then_to_the_better_seed() {
    let outcome = |level_games: u64| {
        let mut plan = knockout(2);
        let first = ask(&mut plan).unwrap();
        plan.give_back(&first);
        play(
            &mut plan,
            |game| if game.index < first.index + level_games { [1.0, 0.0] } else { seeds(game) },
            &[],
        );
        let tie = plan.bracket().rounds.remove(0).ties.remove(0);
        (tie.winner.unwrap(), tie.decided_by.unwrap(), tie.games.len(), tie.sides[1].points)
    };
    assert_eq!(outcome(0), ("2".into(), Decider::Points, 2, 2.0));
    assert_eq!(outcome(4), ("2".into(), Decider::ExtraGames, 6, 4.0));
    assert_eq!(outcome(8), ("1".into(), Decider::Seeding, 8, 4.0));
}

#[test]
fn where_scores_count_their_sum_decides_a_tie() {
    let mut plan = knockout(2);
    for scores in [[1.0, -1.0], [5.0, -5.0]] {
        let own =
            OwnFields { ranking: Ranking { by: RankBy::Score, min_score: None }, ..OwnFields::default() };
        let record = finished(&ask(&mut plan).unwrap(), scores);
        plan.add(&Record { own: Some(own.into()), ..record });
    }
    let bracket = plan.bracket();
    let mut points = Vec::from_iter(bracket.rounds[0].ties[0].sides.iter().map(|side| side.points));
    points.sort_by(f64::total_cmp);
    assert_eq!((bracket.finished, points), (true, vec![-4.0, 4.0]));
}

#[test]
fn a_swiss_pairs_equal_points_and_breaks_ties_as_stated() {
    let mut plan = swiss(5, None);
    play(&mut plan, by_seed, &[]);
    let bracket = plan.bracket();
    assert_eq!(pairings(&bracket), "1-3 2-4 5 | 1-2 5-3 4 | 1-4 2-5 3");
    let figures = bracket.places.iter().map(|place| {
        let score = place.swiss.unwrap();
        (place.seed, score.points, score.buchholz, score.sonneborn_berger)
    });
    assert_eq!(
        Vec::from_iter(figures),
        [(1, 3.0, 5.0, 5.0), (2, 2.0, 5.0, 2.0), (3, 2.0, 4.0, 1.0), (4, 1.0, 5.0, 0.0), (5, 1.0, 4.0, 0.0)]
    );
}

#[test]
fn up_to_half_as_many_rounds_as_bots_have_no_rematch_and_no_second_bye() {
    for (bots, seed) in (2..=24_usize).flat_map(|bots| (0..6).map(move |seed| (bots, seed))) {
        let mut plan = Rounds::swiss(schedule(seed), entrants(bots), Some(bots.div_ceil(2))).unwrap();
        play(&mut plan, by_luck, &[]);
        let (bracket, mut met) = (plan.bracket(), HashSet::new());
        assert_eq!(bracket.rounds.len(), bots.div_ceil(2));
        for round in bracket.rounds {
            let mut seated = Vec::new();
            for tie in round.ties {
                let mut seeds = Vec::from_iter(tie.sides.iter().map(|side| side.seed));
                seeds.sort_unstable();
                seated.extend(seeds.clone());
                assert!(met.insert(seeds), "{bots} bots, seed {seed}");
            }
            seated.sort_unstable();
            assert_eq!(seated, Vec::from_iter(1..=bots));
        }
    }
}

#[test]
fn any_start_of_the_log_in_any_order_resumes_to_the_same_bracket() {
    let mut random = Random::new(1);
    for new in [|| knockout(11), || swiss(7, Some(7))] {
        let mut whole = new();
        let log = play(&mut whole, by_luck, &[]);
        assert_eq!(HashSet::<_>::from_iter(log.iter().map(|game| &game.id)).len(), log.len());
        for logged in 0..=log.len() {
            let (mut resumed, mut start) = (new(), Vec::from_iter(&log[..logged]));
            (1..logged).for_each(|at| start.swap(at, random.below(at + 1)));
            start.into_iter().for_each(|record| resumed.add(record));
            assert_eq!(play(&mut resumed, by_luck, &[]).len(), log.len() - logged);
            assert_eq!(resumed.bracket(), whole.bracket());
        }
        let mut reseeded = Rounds::knockout(schedule(1), entrants(11).into_iter().rev().collect()).unwrap();
        assert!(log.iter().all(|record| !reseeded.lacks(record)) && ask(&mut reseeded).is_some());
    }
}

#[test]
fn a_bracket_that_is_cut_is_the_one_of_that_moment() {
    for mut plan in [knockout(11), swiss(9, None)] {
        let mut moments = vec![plan.bracket()];
        while let Some(fixture) = ask(&mut plan) {
            plan.add(&finished(&fixture, by_luck(&fixture)));
            let bracket = plan.bracket();
            assert_eq!(bracket.after(moments.len() - 1), moments[moments.len() - 1]);
            moments.extend((bracket.finished_rounds() == moments.len()).then_some(bracket));
        }
        let stored: Bracket = serde_json::from_str(&serde_json::to_string(&plan.bracket()).unwrap()).unwrap();
        assert_eq!(Vec::from_iter((0..moments.len()).map(|rounds| stored.after(rounds))), moments);
        let next = &stored.after(1).rounds[1];
        assert!(next.ties.iter().all(|tie| tie.games.is_empty() && tie.winner.is_some() == tie.bye));
        assert_eq!((stored.after(1).champion(), stored.after(99)), (None, plan.bracket()));
    }
}

#[test]
fn a_bot_that_fails_loses_by_walkover_and_stays_out_after_a_restart() {
    let expected = ["1-8 4-5 2-7 3-6 | 4 7-3 | 4-3", "1-5 2-6 3-7 4-8 | 3-5 4-6 7 | 3-4 5-7 6"];
    let declining: [&[&str]; 2] = [&["1", "8", "2"], &["1", "2", "8"]];
    for (at, new) in [|| knockout(8), || swiss(8, Some(3))].into_iter().enumerate() {
        let mut plan = new();
        let log = play(&mut plan, by_seed, declining[at]);
        assert_eq!(pairings(&plan.bracket()), expected[at]);
        assert_eq!((plan.bracket().champion(), plan.failed().len()), (Some("3"), 3));

        let mut resumed = new();
        log.iter().for_each(|record| resumed.add(record));
        resumed.restore(plan.unplayed());
        assert!(play(&mut resumed, by_seed, &[]).is_empty() && resumed.bracket() == plan.bracket());
    }
    let mut plan = knockout(2);
    play(&mut plan, by_seed, &["1", "2"]);
    assert_eq!((plan.bracket().champion(), places(&plan.bracket())), (None, vec![[2, 1], [2, 2]]));
}

#[test]
fn a_game_that_is_set_aside_gives_no_points() {
    let mut plan = knockout(2);
    let first = ask(&mut plan).unwrap();
    plan.set_aside(&first);
    assert_eq!(play(&mut plan, seeds, &[]).len(), 1);
    assert_eq!((plan.bracket().champion(), plan.unplayed().len()), (Some("2"), 1));
}
