//! Does a user's game work? It is played at random, and some of those games are then played again.

mod figures;
mod list;
mod playout;
mod probes;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub use figures::Figures;
pub use list::GameCheck;
use playout::Playout;
use probes::Probes;
use referee_protocol::Random;

use super::{Finding, random_game};
use crate::error::{Error, Result};
use crate::game::{Ending, GameState, Status};
use crate::hash::Hash;
use crate::settings::{Settings, Setup};
use crate::text::{count, figure, plain_lines};

/// Unless the user asks for a number: so many games, or as many as this time allows.
const GAMES: u32 = 200;
const TIME: Duration = Duration::from_secs(5);
/// So many of them are kept, to be played again.
const KEPT: usize = 20;

#[derive(Default)]
pub struct Report {
    /// `None` if the game could not be set up.
    pub setup: Option<Setup>,
    pub checks: BTreeMap<GameCheck, Finding>,
    /// `None` unless all random games went well.
    pub figures: Option<Figures>,
}

impl Report {
    pub fn failures(&self) -> usize {
        self.checks.values().filter(|finding| !finding.passed).count()
    }

    /// Notes what a check has tried, or how the game failed it, and says whether the later checks can rely on it.
    fn note(&mut self, check: GameCheck, tried: Result<Option<String>>) -> Result<bool> {
        let finding = match tried {
            Ok(None) => return Ok(true),
            Ok(Some(detail)) => Finding::new(true, detail),
            Err(Error::Input(why)) if check == GameCheck::Positions => failure(&why),
            Err(Error::Game(why)) => failure(&why),
            Err(error) => return Err(error),
        };
        let passed = finding.passed;
        self.checks.insert(check, finding);
        Ok(passed)
    }
}

fn failure(why: &str) -> Finding {
    let (detail, story) = why.split_once('\n').unwrap_or((why, ""));
    Finding { story: plain_lines(story, ""), ..Finding::new(false, plain_lines(detail, "")) }
}

pub fn run(settings: &Settings, seed: u64, games: Option<u32>) -> Result<Report> {
    let mut report = Report::default();
    let setup = match settings.setup() {
        Ok(setup) => setup,
        Err(error) => return report.note(GameCheck::SetUp, Err(error)).map(|_| report),
    };
    report.setup = Some(setup.clone());
    report.note(
        GameCheck::SetUp,
        Ok(Some(format!("{}, {}", setup.title(), count(setup.seats() as u64, "seat")))),
    )?;
    let mut played = RandomPlay {
        random: Random::new(seed),
        figures: Figures::default(),
        kept: Vec::new(),
        lowest: f64::INFINITY,
    };
    let tried = played.play(&setup, seed, games).map(|()| Some(count(played.figures.games, "game")));
    if !report.note(GameCheck::Plays, tried)? {
        return Ok(report);
    }
    let has_chosen_limit =
        settings.max_plies.is_some() || setup.own().is_none_or(|own| own.facts.max_plies.is_some());
    report.note(GameCheck::Ends, played.ends(&setup, has_chosen_limit))?;
    report.note(GameCheck::Scores, played.scores(&setup))?;
    report.figures = Some(played.figures);

    let mut probes = Probes { setup: &setup, playouts: &played.kept, random: played.random };
    if report.note(GameCheck::Repeats, probes.repeats())?
        && report.note(GameCheck::Positions, probes.positions())?
    {
        report.note(GameCheck::LegalMoves, probes.legal_moves())?;
        report.note(GameCheck::OddMoves, probes.odd_moves())?;
        report.note(GameCheck::Show, probes.pictures())?;
    }
    Ok(report)
}

struct RandomPlay {
    random: Random,
    figures: Figures,
    kept: Vec<Playout>,
    /// Of all scores.
    lowest: f64,
}

impl RandomPlay {
    fn play(&mut self, setup: &Setup, seed: u64, games: Option<u32>) -> Result<()> {
        let began = Instant::now();
        for number in 0..games.unwrap_or(GAMES) {
            self.play_one(setup, Hash::new("check").number(seed).number(number.into()).seed())?;
            if games.is_none() && began.elapsed() > TIME {
                break;
            }
        }
        Ok(())
    }

    fn play_one(&mut self, setup: &Setup, chance_seed: u64) -> Result<()> {
        let mut game = random_game::begin(setup, &setup.start, chance_seed)?;
        let (is_kept, mut states) = (self.kept.len() < KEPT, Vec::new());
        let (began, mut own_time) = (Instant::now(), Duration::ZERO);
        let visit = |game: &dyn GameState, _| {
            let paused = Instant::now();
            self.figures.add_state(game);
            states.extend(is_kept.then(|| playout::digest(game)));
            own_time += paused.elapsed();
        };
        let steps = random_game::play_out(
            &mut *game,
            setup.limits.max_plies.unwrap_or(usize::MAX),
            &mut self.random,
            visit,
        )?;
        let scores = match game.status() {
            Status::Over(Ending::Rules { scores, .. }) => Some(scores),
            _ => None,
        };
        self.lowest = scores.iter().flatten().copied().fold(self.lowest, f64::min);
        self.figures.add_game(steps.len(), began.elapsed() - own_time, scores);
        self.kept.extend(is_kept.then_some(Playout { chance_seed, steps, states }));
        Ok(())
    }

    /// A limit of plies that somebody has chosen is a rule of the game, and some games may well reach it.
    fn ends(&self, setup: &Setup, has_chosen_limit: bool) -> Result<Option<String>> {
        let Figures { games, ended, plies, branching, .. } = &self.figures;
        let limit = count(setup.limits.max_plies.unwrap_or_default() as u64, "ply");
        let unended = format!("{} of {} reached the limit of {limit}", games - ended, count(*games, "game"));
        match *ended {
            _ if plies.max == 0 => Err(Error::Game("it is over before anybody has moved".into())),
            _ if ended == games => Ok(Some(String::new())),
            // Nothing says that `null` moves must lead to an end.
            _ if branching.is_none() => Ok(None),
            1.. if has_chosen_limit => Ok(Some(unended)),
            _ => Err(Error::Game(unended)),
        }
    }

    fn scores(&self, setup: &Setup) -> Result<Option<String>> {
        match setup.ranking().min_score {
            Some(least) if self.lowest < least => Err(Error::Game(format!(
                "a seat scored {}, but `min_score` is {}",
                figure(self.lowest),
                figure(least)
            ))),
            least => Ok(least.map(|least| format!("none is below {}", figure(least)))),
        }
    }
}
