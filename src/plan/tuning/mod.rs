//! The planner of `tune`: short matches between two versions of one bot, and then the result against the start.

mod parameter;
mod spsa;

use std::collections::VecDeque;
use std::sync::Arc;

pub use parameter::Parameter;
use spsa::{STEPS_AT_ONCE, Spsa};

use super::{Fixture, Next, Order, Planner, RoundRobin, Schedule, Shard};
use crate::error::{Error, Result};
use crate::game::RankBy;
use crate::hash::Hash;
use crate::log::Record;
use crate::program::Entrant;
use crate::settings::Setup;
use crate::stats::Timeline;

/// The bots of the last match.
pub const FINALISTS: [&str; 2] = ["tuned", "start"];
/// Each step needs new processes, so it has several sets.
const SETS_A_STEP: u64 = 4;

#[derive(Clone, PartialEq)]
pub struct Request {
    pub parameters: Vec<Parameter>,
    /// The games of the last match.
    pub match_games: u64,
}

impl Request {
    pub(crate) fn add_to(&self, hash: Hash) -> Hash {
        self.parameters.iter().fold(hash, |hash, &Parameter { ref name, start, min, max, is_whole }| {
            hash.field(name).fields([start, min, max].map(f64::to_le_bytes)).number(is_whole.into())
        })
    }
}

/// Where the parameters stood after so many games.
pub struct Waypoint {
    pub games: u64,
    pub values: Vec<f64>,
}

/// The games between the two versions of a step.
struct Step {
    /// The name of its first version.
    name: String,
    games: Vec<(Fixture, Progress)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Missing,
    Playing,
    /// With the lead of the first version.
    Over(f64),
}

pub struct Tuning {
    pub schedule: Schedule,
    pub bot: Arc<Entrant>,
    parameters: Vec<Parameter>,
    pub path: Timeline<Waypoint>,
    /// The games of the steps that have been taken.
    pub games: u64,
    sets: u64,
    spsa: Spsa,
    /// The steps that can be played now, from the next to be taken on.
    open: VecDeque<Step>,
    /// It has no entrants until the last step is taken.
    last_match: RoundRobin,
}

impl Tuning {
    /// The schedule's games are those of all steps together.
    pub fn new(mut schedule: Schedule, bot: Arc<Entrant>, request: &Request) -> Result<Self> {
        let (parameters, seats) = (request.parameters.clone(), schedule.setup.seats() as u64);
        for (at, Parameter { name, .. }) in parameters.iter().enumerate() {
            if bot.env().contains_key(name) || parameters[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::input(format!(
                    "{name} is given twice; give it one --param, and no --set"
                )));
            }
        }
        let match_sets = request.match_games.div_ceil(seats.max(2));
        let mut last_match = Schedule { games: Some(match_sets * seats), ..schedule.clone() };
        // Values that merely suit the openings on which they were tuned must not pass for stronger.
        if let Some(books) = schedule.setup.book.as_ref().and_then(|book| book.split(match_sets as usize)) {
            [schedule.setup, last_match.setup] = books.map(|book| {
                let mut setup = Setup::clone(&schedule.setup);
                setup.book = Some(Arc::new(book));
                Arc::new(setup)
            });
        }
        let sets = schedule.games.unwrap_or_default().div_ceil(seats);
        let mut tuning = Self {
            spsa: Spsa::new(&parameters, sets.div_ceil(SETS_A_STEP), schedule.seed),
            last_match: RoundRobin::new(last_match, Order::Gauntlet(0), Shard::WHOLE),
            schedule,
            bot,
            parameters,
            path: Timeline::default(),
            games: 0,
            sets,
            open: VecDeque::new(),
        };
        tuning.go_on().map(|()| tuning)
    }

    /// With one seat, a set has a game of each version.
    fn games_a_set(&self) -> u64 {
        self.schedule.setup.seats().max(2) as u64
    }

    pub fn total(&self) -> u64 {
        let match_sets =
            self.last_match.schedule.games.unwrap_or_default() / self.schedule.setup.seats() as u64;
        (self.sets + match_sets) * self.games_a_set()
    }

    /// Each parameter with its best value so far.
    pub fn tuned(&self) -> impl Iterator<Item = (&Parameter, f64)> {
        self.parameters.iter().zip(self.spsa.best_values())
    }

    pub fn has_seen_a_lead(&self) -> bool {
        self.spsa.has_seen_a_lead()
    }

    fn version(&self, name: &str, values: &[f64]) -> Result<Arc<Entrant>> {
        let named = self
            .parameters
            .iter()
            .zip(values)
            .map(|(parameter, value)| (parameter.name.clone(), value.to_string()));
        let version = self.bot.with_variables(name, &Vec::from_iter(named));
        version.map(Arc::new).ok_or_else(|| Error::input("only a program can be tuned"))
    }

    fn plan_step(&self, step: u64) -> Result<Step> {
        let [up, down] = self.spsa.versions(step);
        let name = format!("{}+", self.bot.name);
        let (first, second) =
            (self.version(&name, &up)?, self.version(&format!("{}-", self.bot.name), &down)?);
        let seats = self.schedule.setup.seats();
        let line_ups = match seats {
            1 => vec![vec![&first], vec![&second]],
            _ => vec![[vec![&first], vec![&second; seats - 1]].concat()],
        };
        let [from, to] = [step, step + 1].map(|step| (step * SETS_A_STEP).min(self.sets) * seats as u64);
        let games = (from..to)
            .flat_map(|index| line_ups.iter().map(move |line_up| self.schedule.fixture(line_up, index)));
        Ok(Step { name, games: games.map(|fixture| (fixture, Progress::Missing)).collect() })
    }

    /// Notes where the parameters stand, and plans all that can be played from there.
    fn go_on(&mut self) -> Result<()> {
        let values =
            self.parameters.iter().zip(self.spsa.shares()).map(|(parameter, &share)| parameter.at(share));
        self.path.push(Waypoint { games: self.games, values: values.collect() });
        let planned = self.spsa.taken + self.open.len() as u64;
        for step in planned..self.spsa.steps.min(self.spsa.taken + STEPS_AT_ONCE) {
            self.open.push_back(self.plan_step(step)?);
        }
        if self.open.is_empty() {
            let start: Vec<_> = self.parameters.iter().map(|parameter| parameter.start).collect();
            let [tuned, start] =
                [self.version(FINALISTS[0], &self.spsa.best_values())?, self.version(FINALISTS[1], &start)?];
            self.last_match.enter([Some(tuned), Some(start)]);
        }
        Ok(())
    }

    /// The step and the place in it of a game that has no result yet.
    fn find(&self, record: &Record) -> Option<(usize, usize)> {
        let is_it = |(fixture, progress): &(Fixture, Progress)| {
            record.id.as_ref() == Some(&fixture.id) && !matches!(progress, Progress::Over(_))
        };
        self.open.iter().enumerate().find_map(|(at, step)| Some((at, step.games.iter().position(is_it)?)))
    }

    /// Whether a logged game is one that is needed now. A log has its games in an order in which they were.
    pub fn lacks(&self, record: &Record) -> bool {
        self.find(record).is_some() || self.last_match.lacks(record)
    }
}

impl Step {
    /// `None` until all its games are over.
    fn lead(&self) -> Option<f64> {
        self.games
            .iter()
            .map(|(_, progress)| if let Progress::Over(lead) = progress { Some(lead) } else { None })
            .sum()
    }

    /// By how much the first version did better in a game than a seat of the second.
    fn lead_in(&self, record: &Record) -> f64 {
        let merit = |seat: usize| match (record.ranking().by, &record.result.scores) {
            (RankBy::Score, Some(scores)) => scores[seat],
            _ => record.result.half_points(seat) as f64,
        };
        let others = (record.bots.len() - 1).max(1) as f64;
        let part =
            |seat: usize| if record.name(seat) == self.name { merit(seat) } else { -merit(seat) / others };
        (0..record.bots.len()).map(part).sum()
    }
}

impl Planner for Tuning {
    fn next(&mut self) -> Result<Next> {
        if self.open.is_empty() {
            return self.last_match.next();
        }
        let mut games = self.open.iter_mut().flat_map(|step| &mut step.games);
        let Some((fixture, progress)) = games.find(|(_, progress)| *progress == Progress::Missing) else {
            return Ok(Next::Wait);
        };
        *progress = Progress::Playing;
        Ok(Next::Play(fixture.clone()))
    }

    fn record(&mut self, record: Record) -> Result<()> {
        let Some((step, game)) = self.find(&record) else { return self.last_match.record(record) };
        self.open[step].games[game].1 = Progress::Over(self.open[step].lead_in(&record));
        while let Some(lead) = self.open.front().and_then(Step::lead) {
            self.games += self.open.pop_front().map_or(0, |step| step.games.len() as u64);
            self.spsa.take_step(lead);
            self.go_on()?;
        }
        Ok(())
    }

    /// It says with which values the bot could not play.
    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        let Error::Unfit(mut unfit) = error else { return Err(error) };
        for bot in fixture.bots.iter().filter(|bot| bot.name == unfit.name).take(1) {
            let variables: Vec<_> = bot.env().iter().map(|(name, value)| format!("{name}={value}")).collect();
            unfit.detail = format!("with {}, {}", variables.join(" "), unfit.detail);
        }
        Err(unfit.into())
    }
}
