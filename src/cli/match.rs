//! `referee match`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::Exit;
use super::flags::{BOT, Style};
use super::run::{ClusterFlags, RunFlags, check_page, conclude, write_page};
use crate::error::{Error, Result};
use crate::game::RankBy;
use crate::log::Record;
use crate::output::{note, say, say_json};
use crate::plan::Schedule;
use crate::run::{Length, Pairing, Run, Runner, Scorer};
use crate::stats::{Decision, Estimate, MatchScore, Score, Sprt, Stops};
use crate::text::{self, count, plain};
use crate::view;

/// An SPRT without `--games` gives up after so many pairs in a row that repeat earlier ones.
const MOST_REPEATS: u64 = 50;

/// Play many games between two bots, and report which is stronger
#[derive(Args)]
#[command(after_help = "Examples:
  referee match mybot @sister --games 200 --move-time 50ms
  referee match new=./bot old=./bot-v1 --sprt 0,20

The result is given in Elo, a scale for differences in strength. A bot that is 100 Elo stronger than its \
opponent scores about 64% of the points.

With --sprt, the exit code is 0 if ELO1 is accepted and 1 if ELO0 is accepted. It is 3 if there is no decision, \
because --games was reached or the same games keep repeating.")]
pub struct Match {
    #[arg(value_name = "A", help = format!("The first bot. The result is reported from its point of view. {BOT}"))]
    first: String,

    /// The opponent. In a game with more than two seats, copies of it take all other seats
    #[arg(value_name = "B")]
    second: String,

    /// How many games to play. They are played in pairs: a pair is two games with the same opening, in which
    /// the bots swap sides. With more than two seats they are played in sets, which have one game for each
    /// seat [default: 100; no limit with --sprt]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    games: Option<u32>,

    /// Give two guesses at A's lead over B in Elo, and stop as soon as the games show which guess
    /// fits better. This is an SPRT (sequential probability ratio test). For example, 0,20 decides between "no
    /// stronger" (H0) and "20 Elo stronger" (H1)
    #[arg(long, value_name = "ELO0,ELO1", value_parser = hypotheses, allow_hyphen_values = true)]
    sprt: Option<(f64, f64)>,

    /// The chance that the SPRT wrongly chooses the higher guess [default: 0.05]
    #[arg(long, value_name = "P", value_parser = risk, requires = "sprt")]
    alpha: Option<f64>,

    /// The chance that the SPRT wrongly chooses the lower guess [default: 0.05]
    #[arg(long, value_name = "P", value_parser = risk, requires = "sprt")]
    beta: Option<f64>,

    /// Stop with exit code 1 if there are more forfeits than this. A bot forfeits a game by crashing,
    /// exceeding a limit, breaking the protocol or making an illegal move [default: no limit; 10 with --sprt]
    #[arg(long, value_name = "N")]
    max_forfeits: Option<u64>,

    /// Write a web page with charts of how the score and the SPRT changed from game to game
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,

    #[command(flatten)]
    flags: RunFlags,

    #[command(flatten)]
    cluster: ClusterFlags,

    #[command(flatten)]
    style: Style,
}

fn hypotheses(text: &str) -> Result<(f64, f64), &'static str> {
    let elo = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1000.0);
    let both = text.split_once(',').and_then(|(elo0, elo1)| elo(elo0).zip(elo(elo1)));
    both.filter(|(elo0, elo1)| elo0 < elo1)
        .ok_or("write two Elo differences within ±1000, the lower first, such as 0,10")
}

fn risk(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&risk| risk > 0.0 && risk < 0.5)
        .ok_or("a risk must be between 0 and 0.5, such as 0.05")
}

impl Scorer for MatchScore {
    fn add(&mut self, record: &Record) -> Result<()> {
        MatchScore::add(self, record);
        Ok(())
    }

    fn is_settled(&self) -> bool {
        MatchScore::is_settled(self)
    }

    fn status(&self) -> String {
        if let Some(difference) = self.totals.difference().filter(|_| self.rank_by == RankBy::Score) {
            return format!("difference {}", view::match_score::signed_mean(difference));
        }
        let (score, pairs) = (self.totals.score(), self.totals.evidence());
        let llr = self.stops.sprt.map(|sprt| format!("  LLR {:.2}", sprt.llr(&pairs))).unwrap_or_default();
        let elo = view::match_score::elo(Estimate::of(&pairs));
        format!("+{} ={} -{}  Elo {elo}{llr}", score.wins, score.draws, score.losses)
    }
}

impl Match {
    pub fn run(self) -> Result<Exit> {
        let (alpha, beta) = (self.alpha.unwrap_or(0.05), self.beta.unwrap_or(0.05));
        let sprt = self.sprt.map(|(elo0, elo1)| Sprt { elo0, elo1, alpha, beta });
        let games = self.games.map(u64::from).or(sprt.is_none().then_some(100));
        let length = games.map_or(Length::Endless, Length::Games);
        let run = self.flags.into_run(vec![self.first, self.second], length, self.style);
        let run = Run { pairing: Pairing::Gauntlet, ..self.cluster.apply(run) };
        self.html.iter().try_for_each(|html| check_page(&run, html))?;
        if run.shard.is_some() && games.is_none() {
            return Err(Error::input("a shard gives no SPRT verdict, so it needs --games"));
        }
        let mut runner = run.prepare()?;
        let setup = runner.plan.schedule().setup.clone();
        if sprt.is_some() && (setup.seats() != 2 || setup.ranking().by != RankBy::Place) {
            return Err(Error::input(
                "--sprt is for games of two seats that are ranked by place; use --games",
            ));
        }
        let stops = Stops {
            sprt: sprt.filter(|_| run.shard.is_none()),
            max_forfeits: self.max_forfeits.or(sprt.map(|_| 10)),
            repeats: games.is_none().then_some(MOST_REPEATS),
        };
        let mut score =
            MatchScore::new(&runner.specs[0].name, &setup, run.shard.map_or(1, |shard| shard.of), stops);
        let played = runner.play(&mut score);
        conclude(&run, &runner, played, |interrupted| {
            let (names, seed) = ([0, 1].map(|bot| &*runner.specs[bot].name), runner.plan.schedule().seed);
            let (heading, result) = (heading(&runner), result(&run, &runner, &score, sprt));
            match self.style.json {
                true => say_json(&MatchJson::of(names, seed, &score, sprt, interrupted))?,
                false => say!("{heading}\n{result}")?,
            }
            let Some(html) = &self.html else { return Ok(()) };
            let charts = view::match_score::charts(names[0], &score, sprt);
            write_page(&run, html, &view::chart::document(&heading, &result, &charts)?)
        })?;
        if score.only_repeats() {
            note!(
                "Stopped, because {MOST_REPEATS} pairs in a row repeated earlier ones. Raise \
                 --opening-plies, or use a larger book."
            );
        }
        if score.has_too_many_forfeits() {
            note!(
                "Stopped after {}; --max-forfeits allows more.",
                count(score.totals.forfeit_count(), "forfeit")
            );
            return Ok(Exit::Wrong);
        }
        Ok(match score.decision {
            Some(Decision::H0) => Exit::Wrong,
            None if score.stops.sprt.is_some() => Exit::Undecided,
            _ => Exit::Done,
        })
    }
}

fn heading(runner: &Runner) -> String {
    let [first, second] = [0, 1].map(|bot| plain(&runner.specs[bot].name));
    let Schedule { setup, seed, .. } = runner.plan.schedule();
    let opponents = match setup.seats() {
        seats @ 3.. => format!("{} copies of {second}", seats - 1),
        _ => second,
    };
    format!("{first} against {opponents}: {}, seed {seed}", setup.title())
}

fn result(run: &Run, runner: &Runner, score: &MatchScore, sprt: Option<Sprt>) -> String {
    let names = [0, 1].map(|bot| plain(&runner.specs[bot].name));
    let mut lines = vec![view::match_score::summary(&names, &score.totals, &runner.plan.schedule().setup)];
    lines.extend(first_forfeit(run, score.totals.first_forfeit.as_deref()));
    lines.extend(
        sprt.map(|sprt| view::match_score::sprt(&names[0], sprt, &score.totals.evidence(), score.decision)),
    );
    lines.join("\n")
}

/// The command that shows the game of this id.
pub(super) fn first_forfeit(run: &Run, id: Option<&str>) -> Option<String> {
    let command = ["referee", "replay", &run.log.as_ref()?.to_string_lossy(), "--id", id?].map(String::from);
    Some(format!("See the first forfeit: {}", text::shell_line(&command)))
}

/// All from the side of bot A.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MatchJson<'a> {
    bots: [&'a str; 2],
    seed: u64,
    games: u64,
    distinct: u64,
    #[serde(flatten)]
    score: Score,
    sides: &'a [Score],
    forfeits: &'a [BTreeMap<String, u64>; 2],
    /// The counts of sets, by A's half-points in them.
    pairs: &'a [u64],
    distinct_pairs: u64,
    #[serde(flatten)]
    estimate: Estimate,
    /// Only in a game that is ranked by score.
    #[serde(flatten)]
    scores: Option<ScoresJson>,
    sprt: Option<SprtJson>,
    interrupted: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ScoresJson {
    mean_scores: [Option<f64>; 2],
    mean_difference: Option<f64>,
    difference_low: Option<f64>,
    difference_high: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SprtJson {
    llr: f64,
    lower: f64,
    upper: f64,
    verdict: Option<Decision>,
}

impl<'a> MatchJson<'a> {
    pub fn of(
        bots: [&'a str; 2],
        seed: u64,
        score: &'a MatchScore,
        sprt: Option<Sprt>,
        interrupted: bool,
    ) -> Self {
        let totals = &score.totals;
        let sprt = sprt.map(|sprt| {
            let [lower, upper] = sprt.bounds();
            SprtJson { llr: sprt.llr(&totals.evidence()), lower, upper, verdict: score.decision }
        });
        let difference = totals.difference();
        let scores = (score.rank_by == RankBy::Score).then(|| ScoresJson {
            mean_scores: totals.scores.map(|scores| scores.mean().map(|mean| mean.value)),
            mean_difference: difference.map(|mean| mean.value),
            difference_low: difference.and_then(|mean| mean.low),
            difference_high: difference.and_then(|mean| mean.high),
        });
        Self {
            scores,
            bots,
            seed,
            games: totals.games,
            distinct: totals.distinct(),
            score: totals.score(),
            sides: &totals.sides,
            forfeits: &totals.forfeits,
            pairs: &totals.sets,
            distinct_pairs: totals.distinct_sets(),
            estimate: Estimate::of(&totals.evidence()),
            sprt,
            interrupted,
        }
    }
}
