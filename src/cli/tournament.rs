//! `referee tournament`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::flags::{BOT, Style};
use super::run::{ClusterFlags, RunFlags, check_page, conclude, write_page};
use super::{Exit, GAME_HINT, needs_game_hint};
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::output::{note, say, say_json};
use crate::plan::{Bracket, Rounds};
use crate::run::{Length, Pairing, Run, Scorer};
use crate::stats::{Conditions, Facts, Standings, Tally};
use crate::text;
use crate::view::bracket;
use crate::view::standings::{self, Failed};

/// Play a tournament between several bots, and rank them
#[derive(Args)]
#[command(after_help = "Examples:
  referee tournament mybot @sister @grandpa @random --rounds 10
  referee tournament submissions/*/Exercise08.hs --sandbox --move-time 100ms
  referee tournament @mcts @sister @grandpa @random --format knockout --html final.html

The standings show Elo, a scale for differences in strength. A bot that is 100 Elo stronger than its opponent \
scores about 64% of the points.")]
pub struct Tournament {
    #[arg(value_name = "BOT", required = true, help = format!("Two or more bots. {BOT}"))]
    bots: Vec<String>,

    /// Who plays whom. In a round robin, every bot plays every other. In a Swiss, each round pairs bots with
    /// similar results. In a knockout, the loser leaves. For a Swiss or a knockout, list the strongest bot
    /// first
    #[arg(long, value_enum, default_value_t = Format::RoundRobin)]
    format: Format,

    /// Play only the first bot against each of the others
    #[arg(long)]
    gauntlet: bool,

    /// How many pairs of games two bots play when they meet. A pair is two games with the same opening, in
    /// which the bots swap sides. With more than two seats, this counts sets, which have one game for each
    /// seat
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    rounds: u32,

    /// How many opponents each bot meets in a Swiss [default: 2 more than log2 of the number of bots, but at
    /// most half the number of bots. That is 6 for 16 bots]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    swiss_rounds: Option<u16>,

    /// Write the bracket of a Swiss or a knockout as a web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFlags,

    #[command(flatten)]
    flags: RunFlags,

    #[command(flatten)]
    style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    RoundRobin,
    Swiss,
    Knockout,
}

impl Scorer for Tally {
    fn add(&mut self, record: &Record) -> Result<()> {
        Facts::of(record).map(|facts| Tally::add(self, record, Some(&facts)))
    }

    fn add_logged(&mut self, record: &Record) -> Result<()> {
        Scorer::add(self, record)
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TournamentJson<'a> {
    seed: u64,
    groups: Vec<Standings>,
    failed: Vec<Failed<'a>>,
    interrupted: bool,
    /// Only in a Swiss or a knockout.
    #[serde(skip_serializing_if = "Option::is_none")]
    bracket: Option<Bracket>,
}

impl Tournament {
    fn pairing(&self) -> Result<Pairing> {
        let refuse = |why: &str| Err(Error::input(why));
        let (swiss_rounds, most) =
            (self.swiss_rounds.map(usize::from), Rounds::most_swiss_rounds(self.bots.len()));
        if self.bots.len() < 2 {
            return refuse("a tournament needs two bots or more");
        }
        if swiss_rounds.is_some() && self.format != Format::Swiss {
            return refuse("--swiss-rounds needs --format swiss");
        }
        match self.format {
            Format::RoundRobin if self.html.is_some() => refuse(
                "--html draws the bracket of a Swiss or a knockout; for a round robin, use `referee report LOG --html DIR`",
            ),
            Format::RoundRobin if self.gauntlet => Ok(Pairing::Gauntlet),
            Format::RoundRobin => Ok(Pairing::RoundRobin),
            _ if self.gauntlet => {
                refuse("--gauntlet fixes who meets whom, so it cannot be a Swiss or a knockout")
            }
            _ if self.cluster.is_shard() => refuse(
                "a Swiss or a knockout has no --shard, since each round needs all earlier results; use --slurm",
            ),
            Format::Swiss if swiss_rounds.is_some_and(|rounds| rounds > most) => refuse(&format!(
                "{} bots have all met after {}; lower --swiss-rounds, or raise --rounds for more games in \
                 each meeting",
                self.bots.len(),
                text::count(most as u64, "round")
            )),
            Format::Swiss => Ok(Pairing::Swiss(swiss_rounds)),
            Format::Knockout => Ok(Pairing::Knockout),
        }
    }

    pub fn run(self) -> Result<Exit> {
        let pairing = self.pairing()?;
        let run = self.flags.into_run(self.bots, Length::Rounds(self.rounds.into()), self.style);
        let run = Run { pairing, lists_failures: true, ..self.cluster.apply(run) };
        if let Some(html) = &self.html {
            check_page(&run, html)?;
        }
        let (mut runner, mut tally) = (run.prepare()?, Tally::default());
        let played = runner.play(&mut tally);
        conclude(&run, &runner, played, |interrupted| {
            let (schedule, unfit, bracket) =
                (runner.plan.schedule(), runner.plan.failed(), runner.plan.bracket());
            let failed = unfit.iter().map(|bot| Failed { name: &bot.name, detail: &bot.detail }).collect();
            let groups = groups(&tally, &unfit, bracket.as_ref());
            let result = TournamentJson { seed: schedule.seed, groups, failed, interrupted, bracket };
            let conditions = standings::conditions(&Conditions::planned(&schedule.setup));
            if let Some((html, bracket)) = self.html.as_ref().zip(result.bracket.as_ref()) {
                let document = bracket::html::document(bracket, &conditions, result.groups.first())?;
                write_page(&run, html, &document)?;
            }
            if self.style.json { say_json(&result) } else { tell(&result, &conditions, self.style) }
        })?;
        if self.style.is_chatty() && runner.plan.failed().iter().any(needs_game_hint) {
            note!("{GAME_HINT}");
        }
        Ok(Exit::Done)
    }
}

fn groups(tally: &Tally, failed: &[Unfit], bracket: Option<&Bracket>) -> Vec<Standings> {
    let Some(bracket) = bracket else {
        // How many games a bot got through before it declined one depends on timing, so none counts.
        return tally.standings(|bot| failed.iter().all(|unfit| unfit.name != bot.name));
    };
    let mut groups = tally.standings(|_| true);
    for group in &mut groups {
        group.rank_as(bracket.places.iter().map(|place| (&*place.name, place.place)));
    }
    groups
}

fn tell(result: &TournamentJson, conditions: &str, style: Style) -> Result<()> {
    if let Some(bracket) = &result.bracket {
        say!("{}", bracket::title(bracket, conditions))?;
        if !style.quiet && !bracket.rounds.is_empty() {
            say!("\n{}", bracket::rounds(bracket))?;
        }
        say!("\n{}", bracket::places(bracket, result.groups.first()))?;
    } else {
        for group in &result.groups {
            say!("{}", standings::ranking(group))?;
            if !style.quiet && group.conditions.seats() > 1 {
                say!("\n{}", standings::cross_table(group))?;
            }
        }
    }
    if result.groups.is_empty() {
        say!("No game was played.")?;
    }
    for Failed { name, detail } in &result.failed {
        say!("\n{} failed:\n{}", text::plain(name), text::plain_lines(detail, "  "))?;
    }
    Ok(())
}
