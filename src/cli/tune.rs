//! `referee tune`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Exit;
use super::flags::{BOT, Style};
use super::r#match::{MatchJson, first_forfeit};
use super::run::{RunFlags, check_page, conclude, write_page};
use crate::error::{Error, Result};
use crate::game::RankBy;
use crate::log::Record;
use crate::output::{say, say_json};
use crate::plan::tuning::{FINALISTS, Parameter, Request, Tuning};
use crate::run::{Length, Pairing, Plan, Run, Scorer};
use crate::stats::{Estimate, MatchScore, Stops};
use crate::text::{self, count, plain};
use crate::{json, view};

const MOST_PARAMETERS: usize = 200;
/// By default, the last match has a part of the tuning's games, but no fewer than these.
const MATCH_PART: u32 = 5;
const FEWEST_MATCH_GAMES: u32 = 200;

/// Find better values for a bot's parameters, by letting it play against itself
#[derive(Args)]
#[command(after_help = "Examples:
  referee tune mybot --param CORNER=1.0:0:5 --param THREATENED=0.5:0:3 --move-time 20ms
  referee tune mybot --param MARGIN=100:0:400 --games 20000 --set '*:env.DEPTH=3' --html tuning.html")]
#[command(mut_arg("log", |flag| flag.help("The log, which is the file to which every finished game is added [default: tune.jsonl]")))]
pub struct Tune {
    #[arg(value_name = "BOT", help = format!("Your bot. {BOT}"))]
    bot: String,

    /// An environment variable that the bot reads, with its current value and its range. If all three numbers
    /// are integers, only integers are tried. May be repeated
    #[arg(long = "param", value_name = "NAME=START:MIN:MAX", required = true)]
    parameters: Vec<Parameter>,

    /// How many games to play while tuning. They are played in pairs: a pair is two games with the same
    /// opening, in which the bots swap sides
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(2..=1_000_000_000))]
    games: u32,

    /// How many games to play afterwards, to test the tuned values against the starting values [default: a
    /// fifth of --games, and at least 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    match_games: Option<u32>,

    /// Write a web page with a chart of how each parameter changed
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,

    #[command(flatten)]
    flags: RunFlags,

    #[command(flatten)]
    style: Style,
}

struct Scores {
    last_match: MatchScore,
    /// The games before that match which had a forfeit, and the id of the first.
    forfeits: u64,
    first_forfeit: Option<String>,
}

impl Scorer for Scores {
    fn add(&mut self, record: &Record) -> Result<()> {
        if FINALISTS.contains(&record.name(0)) {
            self.last_match.add(record);
        } else if !record.result.forfeits.is_empty() {
            self.forfeits += 1;
            self.first_forfeit.get_or_insert_with(|| record.short_id());
        }
        Ok(())
    }

    fn status(&self) -> String {
        match (self.last_match.totals.games, self.forfeits) {
            (0, 0) => "tuning".into(),
            (0, forfeits) => format!("tuning, with {}", count(forfeits, "forfeit")),
            _ => format!("against the start: {}", self.last_match.status()),
        }
    }
}

impl Scores {
    /// Whether the whole 95% interval of the last match is a gain.
    fn shows_gain(&self) -> bool {
        let totals = &self.last_match.totals;
        let least = match self.last_match.rank_by {
            RankBy::Place => Estimate::of(&totals.evidence()).elo_low,
            RankBy::Score => totals.difference().and_then(|difference| difference.low),
        };
        least.is_some_and(|least| least > 0.0)
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TuneJson<'a> {
    bot: &'a str,
    seed: u64,
    /// Both without the last match.
    games: u64,
    forfeits: u64,
    /// The tuned value of each name.
    #[cfg_attr(test, schemars(with = "std::collections::BTreeMap<String, f64>"))]
    parameters: Map<String, Value>,
    /// Whether the last match shows that they are better than the start.
    stronger: bool,
    /// Null until it has begun.
    r#match: Option<MatchJson<'a>>,
    interrupted: bool,
}

impl Tune {
    pub fn run(self) -> Result<Exit> {
        if self.parameters.len() > MOST_PARAMETERS {
            return Err(Error::input(format!("at most {MOST_PARAMETERS} parameters can be tuned at once")));
        }
        let match_games = self.match_games.unwrap_or((self.games / MATCH_PART).max(FEWEST_MATCH_GAMES));
        let request = Request { parameters: self.parameters, match_games: match_games.into() };
        let flags = self.flags.log_by_default_to("tune.jsonl");
        let run = flags.into_run(vec![self.bot], Length::Games(self.games.into()), self.style);
        // The planner has more to say about a bot that cannot play.
        let run = Run { pairing: Pairing::Tuning(request), lists_failures: true, ..run };
        self.html.iter().try_for_each(|html| check_page(&run, html))?;
        let mut runner = run.prepare()?;
        let last_match = MatchScore::new(FINALISTS[0], &runner.plan.schedule().setup, 1, Stops::default());
        let mut scores = Scores { last_match, forfeits: 0, first_forfeit: None };
        let played = runner.play(&mut scores);
        let Plan::Tuning(tuning) = &runner.plan else { unreachable!("a tuning was asked for") };
        conclude(&run, &runner, played, |interrupted| {
            let (schedule, games) = (&tuning.schedule, count(tuning.games, "game"));
            let (name, game) = (plain(&tuning.bot.name), schedule.setup.title());
            let heading = format!("{name} was tuned in {games}: {game}, seed {}", schedule.seed);
            let result = result(&run, tuning, &scores, interrupted);
            match self.style.json {
                true => say_json(&TuneJson::of(tuning, &scores, interrupted))?,
                false => say!("{heading}\n\n{result}")?,
            }
            let Some(html) = &self.html else { return Ok(()) };
            let mut charts = view::tuning::charts(tuning);
            charts.extend(view::match_score::charts(
                "the tuned values against the start",
                &scores.last_match,
                None,
            ));
            write_page(&run, html, &view::chart::document(&heading, &result, &charts)?)
        })?;
        Ok(Exit::Done)
    }
}

fn result(run: &Run, tuning: &Tuning, scores: &Scores, interrupted: bool) -> String {
    let mut lines = vec![view::tuning::parameters(tuning), String::new()];
    if scores.forfeits > 0 {
        lines.push(format!("A forfeit decided {}, and counted as a loss.", count(scores.forfeits, "game")));
        lines.extend(first_forfeit(run, scores.first_forfeit.as_deref()));
    }
    let totals = &scores.last_match.totals;
    if totals.games > 0 {
        lines.push("The tuned values against the starting values, in new games:".into());
        lines.push(view::match_score::summary(&FINALISTS.map(String::from), totals, &tuning.schedule.setup));
        lines.push(String::new());
    }
    let flags = tuning.tuned().flat_map(|(parameter, value)| {
        ["--set".into(), format!("{}:env.{}={value}", tuning.bot.name, parameter.name)]
    });
    let flags = plain(&text::shell_line(&Vec::from_iter(flags)));
    if interrupted {
        lines.push("The run is not over, so these values are not tested.".into());
    } else if !tuning.has_seen_a_lead() {
        lines.push(
            "No gain: changing the values never changed a result. Does the bot read these variables?".into(),
        );
    } else if totals.games == 0 {
        lines.push(format!("These values are not tested. To try them, add:\n  {flags}"));
    } else if scores.shows_gain() {
        lines.extend(view::tuning::at_limits(tuning));
        lines.push(format!("The tuned values are stronger. Write them into the bot, or add:\n  {flags}"));
    } else {
        lines.push(
            "No gain was found, so keep the values that you have. With more --games, a smaller gain can be \
             found."
                .into(),
        );
    }
    lines.join("\n")
}

impl<'a> TuneJson<'a> {
    fn of(tuning: &'a Tuning, scores: &'a Scores, interrupted: bool) -> Self {
        let (seed, last_match) = (tuning.schedule.seed, &scores.last_match);
        Self {
            bot: &tuning.bot.name,
            seed,
            games: tuning.games,
            forfeits: scores.forfeits,
            parameters: tuning
                .tuned()
                .map(|(parameter, value)| (parameter.name.clone(), json::normalised(value.into())))
                .collect(),
            stronger: scores.shows_gain(),
            r#match: (last_match.totals.games > 0)
                .then(|| MatchJson::of(FINALISTS, seed, last_match, None, interrupted)),
            interrupted,
        }
    }
}
