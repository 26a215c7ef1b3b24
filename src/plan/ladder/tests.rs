//! Seeded simulations of the real planner, judged by the real standings.

use std::collections::HashSet;

use super::*;
use crate::error::{Cause, Unfit};
use crate::game::Verdict;
use crate::settings::Settings;
use crate::stats::{Standing, Tally};

/// A ladder, and bots whose true Elo is known.
struct Class {
    ladder: Ladder,
    /// The newest first.
    entrants: Vec<Arc<Entrant>>,
    elos: HashMap<String, f64>,
    log: Vec<Record>,
    random: Random,
}

impl Class {
    fn new(bots: usize, seed: u64) -> Self {
        Self::with_seats(bots, 2, seed)
    }

    fn with_seats(bots: usize, seats: usize, seed: u64) -> Self {
        let setup = Arc::new(Settings::default().setup().unwrap());
        let schedule = Schedule { setup, run: "run".into(), seed, games: None, deals_anew: false };
        let ladder = Ladder { seats, ..Ladder::new(schedule, 60) };
        let (entrants, elos, log) = Default::default();
        let mut class = Self { ladder, entrants, elos, log, random: Random::new(seed) };
        (0..bots).for_each(|bot| class.upload(&format!("bot{bot}")));
        class
    }

    /// Enters a new version under this name. A new name gets an Elo that is normal with σ = 400.
    fn upload(&mut self, name: &str) {
        let radius = (-2.0 * (1.0 - self.random.next_f64()).ln()).sqrt();
        let elo = 400.0 * radius * (std::f64::consts::TAU * self.random.next_f64()).cos();
        self.elos.entry(name.into()).or_insert(elo);
        let digest = self.random.next_u64().to_string();
        self.entrants.retain(|bot| bot.name != name);
        self.entrants.insert(0, Arc::new(Entrant { digest, ..Entrant::script(name, Vec::new()) }));
        self.ladder.enter(self.entrants.clone());
    }

    /// A new planner, which knows only the log.
    fn restart(&mut self) {
        let Ladder { seats, rank_by, .. } = self.ladder;
        self.ladder = Ladder { seats, rank_by, ..Ladder::new(self.ladder.schedule.clone(), 60) };
        self.log.iter().for_each(|record| self.ladder.add(record));
        self.ladder.enter(self.entrants.clone());
    }

    fn ask(&mut self) -> Option<Fixture> {
        match self.ladder.next().unwrap() {
            Next::Play(fixture) => Some(fixture),
            Next::Wait | Next::Done => None,
        }
    }

    /// With Gumbel noise, each seat beats each other one as often as their Elos say.
    fn finish(&mut self, fixture: &Fixture) {
        let mut score = |bot: &Arc<Entrant>| {
            self.elos[&bot.name] * std::f64::consts::LN_10 / 400.0 - (-self.random.next_f64().ln()).ln()
        };
        let verdict = Verdict::by_scores(fixture.bots.iter().map(&mut score).collect());
        let record = fixture.blank_record().finish(verdict);
        self.ladder.add(&record);
        self.log.push(record);
    }

    /// Plays up to so many games, eight at once, and says how many there were.
    fn play(&mut self, most: usize) -> usize {
        let (mut playing, mut played) = (VecDeque::new(), 0);
        loop {
            while playing.len() < 8.min(most - played) {
                let Some(fixture) = self.ask() else { break };
                playing.push_back(fixture);
            }
            let Some(fixture) = playing.pop_front() else { return played };
            assert!(self.ladder.unfinished() > playing.len() as u64);
            self.finish(&fixture);
            played += 1;
        }
    }

    fn play_all(&mut self) -> usize {
        let played = self.play(100_000);
        assert!(matches!(self.ladder.next(), Ok(Next::Done)) && self.ladder.unfinished() == 0);
        played
    }

    fn standings(&self) -> Vec<Standing> {
        let mut tally = Tally::default();
        self.log.iter().for_each(|record| tally.add(record, None));
        let current: HashSet<_> = self.entrants.iter().map(|bot| Some(bot.digest.clone())).collect();
        tally.standings(|bot| current.contains(&bot.digest)).remove(0).standings
    }

    fn games_of(&self, name: &str) -> usize {
        self.log.iter().filter(|record| record.seat_of(name).is_some()).count()
    }

    /// Spearman's rank correlation with the truth, and how many of the true top 8 are in the top 8.
    fn accuracy(&self) -> (f64, usize) {
        let true_place =
            |bot: &Standing| self.elos.values().filter(|&&elo| elo > self.elos[&bot.bot.name]).count();
        let places: Vec<usize> = self.standings().iter().map(true_place).collect();
        let squares: usize =
            places.iter().enumerate().map(|(place, truth)| truth.abs_diff(place).pow(2)).sum();
        let bots = places.len() as f64;
        let top = places[..8].iter().filter(|&&truth| truth < 8).count();
        (1.0 - 6.0 * squares as f64 / (bots * (bots * bots - 1.0)), top)
    }

    /// Enters newcomers one after the other, and counts those that are within 100 Elo after their first 60 games.
    fn newcomers_within_100_elo(&mut self, newcomers: usize) -> usize {
        let is_within = |newcomer: &usize| {
            let name = format!("new{newcomer}");
            self.upload(&name);
            while self.games_of(&name) < 60 {
                assert_eq!(self.play(2), 2);
            }
            let mean = self.elos.values().sum::<f64>() / self.elos.len() as f64;
            let rated = self.standings().into_iter().find(|bot| bot.bot.name == name).unwrap();
            (rated.elo - (self.elos[&name] - mean)).abs() <= 100.0
        };
        (0..newcomers).filter(is_within).count()
    }
}

/// Over so many seeds: the mean rank correlation, the mean of the top 8, and the share of newcomers within 100 Elo.
fn figures(seeds: u64, newcomers: usize) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for seed in 0..seeds {
        let mut class = Class::new(300, seed);
        assert_eq!(class.play_all(), 9000);
        let (correlation, top) = class.accuracy();
        let within = class.newcomers_within_100_elo(newcomers);
        println!(
            "seed {seed}: correlation {correlation:.4}, {top} of the top 8, {within} of {newcomers} newcomers"
        );
        sums = [sums[0] + correlation, sums[1] + top as f64, sums[2] + within as f64 / newcomers as f64];
    }
    sums.map(|sum| sum / seeds as f64)
}

#[test]
fn a_tenth_of_the_round_robin_ranks_300_bots() {
    let [correlation, top, newcomers] = figures(4, 3);
    // So few seeds leave the top 8 uncertain by 0.3. `ladder_figures` holds the mean of many to 7.
    assert!(correlation >= 0.985 && top > 6.4 && newcomers > 0.8, "{correlation} {top} {newcomers}");
}

#[test]
#[ignore = "it takes minutes"]
fn ladder_figures() {
    let [correlation, top, newcomers] = figures(50, 5);
    println!("correlation {correlation:.4}, {top:.2} of the top 8, {newcomers:.3} of the newcomers");
    assert!(correlation >= 0.985 && top >= 7.0 && newcomers >= 0.9);
}

#[test]
#[ignore = "it takes minutes"]
fn ladder_figures_of_bots_that_come_one_by_one() {
    for seed in 0..10 {
        let mut class = Class::new(0, seed);
        for bot in 0..300 {
            class.upload(&format!("bot{bot}"));
            class.play_all();
        }
        println!("seed {seed}: {} games, {:.4?}", class.log.len(), class.accuracy());
    }
}

#[test]
fn any_number_of_bots_and_seats_spends_its_budget_in_whole_sets_and_is_linked() {
    for seats in [1, 2, 3, 4, 7, 16] {
        for bots in [0, 1, 2, 3, 5, 20] {
            let mut class = Class::with_seats(bots, seats, 1);
            let (announced, played) = (class.ladder.unfinished() as usize, class.play_all());
            let budget = if bots < seats.min(2) { 0 } else { bots * 60 / seats.min(bots) };
            assert!(announced <= played && played % seats == 0, "{bots} in {seats}");
            assert!((budget..=budget + budget / 10 + seats).contains(&played), "{bots} in {seats}: {played}");
            assert_eq!(HashSet::<_>::from_iter(class.log.iter().map(|game| &game.id)).len(), played);
            if played > 0 {
                let standings = class.standings();
                let is_served = |bot: &Standing| match seats {
                    1 => bot.games == 60,
                    _ => bot.games >= 30 && bot.component == 1,
                };
                assert!(standings.len() == bots && standings.iter().all(is_served), "{bots} in {seats}");
            }
            class.restart();
            assert_eq!(class.play_all(), 0);
        }
    }
}

#[test]
fn a_restart_completes_the_begun_sets_first_and_plays_nothing_twice() {
    let mut class = Class::with_seats(12, 3, 2);
    class.play(30);
    let asked: Vec<_> = (0..9).flat_map(|_| class.ask()).collect();
    [0, 4, 5].into_iter().for_each(|game| class.finish(&asked[game]));
    class.restart();
    let again: Vec<_> = (0..3).flat_map(|_| class.ask()).collect();
    let ids = |games: &[Fixture]| HashSet::<_>::from_iter(games.iter().map(|game| game.id.clone()));
    assert_eq!(ids(&again), ids(&asked[1..4]));
    while class.play(7) > 0 {
        class.restart();
    }
    assert_eq!(
        (class.log.len(), HashSet::<_>::from_iter(class.log.iter().map(|game| &game.id)).len()),
        (240, 240)
    );
}

#[test]
fn a_newcomer_gets_its_games_after_the_budget_is_spent() {
    let mut class = Class::new(30, 3);
    class.play_all();
    class.upload("late");
    assert!(class.play_all() <= 90 && class.games_of("late") >= 60);

    // Those that stay have had far more than the budget, and may have met only bots that left.
    class.entrants.truncate(6);
    class.ladder.games_each = 2;
    class.upload("later");
    class.play_all();
    let standings = class.standings();
    assert!(standings.len() == 7 && standings.iter().all(|bot| bot.component == 1));
}

#[test]
fn a_bot_that_always_loses_gets_no_more_than_twice_the_average() {
    let mut class = Class::new(30, 4);
    class.elos.insert("bot7".into(), -1e6);
    class.play_all();
    assert!((30..=120).contains(&class.games_of("bot7")), "{}", class.games_of("bot7"));
}

#[test]
fn a_name_that_uploads_after_every_set_gets_well_under_half_of_the_games() {
    for bots in [8, 10, 40] {
        let mut class = Class::new(bots, 5);
        while class.log.len() < 200 {
            class.upload("eager");
            class.play(2);
        }
        assert!((40..=80).contains(&class.games_of("eager")), "{bots}: {}", class.games_of("eager"));
    }
}

#[test]
fn games_that_are_set_aside_use_up_the_budget() {
    let (mut class, mut set_aside) = (Class::new(10, 6), 0);
    while let Some(fixture) = class.ask() {
        if fixture.bots.iter().any(|bot| bot.name == "bot3") {
            class.ladder.set_aside(&fixture);
            set_aside += 1;
        } else {
            class.finish(&fixture);
        }
    }
    assert_eq!((class.log.len() + set_aside, class.ladder.unfinished()), (300, 0));
    assert!(set_aside <= 120, "{set_aside}");
}

#[test]
fn a_game_that_is_given_back_comes_again_and_an_unfit_bot_leaves() {
    let mut class = Class::new(4, 7);
    let first = class.ask().unwrap();
    class.ladder.give_back(&first);
    assert_eq!((class.play(1000), class.ladder.unfinished()), (118, 2));
    class.ladder.enter(class.entrants.clone());
    assert_eq!(class.ask().unwrap().id, first.id);

    let (name, before) = (&first.bots[0].name, class.log.len());
    class.ladder.fail(&first, Unfit::new(name, Cause::Declines, "no").into()).unwrap();
    assert!(class.play_all() > 0 && class.log[before..].iter().all(|game| game.seat_of(name).is_none()));
}

#[test]
fn where_scores_count_opponents_do_not_depend_on_strength() {
    let mean_gap = |rank_by| {
        let mut class = Class::new(40, 8);
        class.ladder.rank_by = rank_by;
        class.play_all();
        let gap = |one: &str, other: &str| (class.elos[one] - class.elos[other]).abs();
        let played: f64 = class.log.iter().map(|game| gap(game.name(0), game.name(1))).sum();
        let all: f64 = class.elos.keys().flat_map(|one| class.elos.keys().map(|other| gap(one, other))).sum();
        played / class.log.len() as f64 / (all / (40.0 * 39.0))
    };
    assert!((0.9..1.1).contains(&mean_gap(RankBy::Score)) && mean_gap(RankBy::Place) < 0.6);
}
