//! `referee tournament`.

use clap::Args;
use serde::Serialize;

use super::Exit;
use super::flags::{BOT, Style};
use super::run::{RunFlags, conclude};
use crate::error::{Error, Result};
use crate::log::Record;
use crate::output::{say, say_json};
use crate::run::{Length, Run, Scorer};
use crate::stats::{Facts, Standings, Tally};
use crate::text;
use crate::view::standings::{self, Failed};

/// Play everyone against everyone, and rank them
#[derive(Args)]
#[command(after_help = "Examples:
  referee tournament mybot.py @sister @grandpa @random --rounds 10
  referee tournament submissions/*/Exercise08.hs --sandbox --move-time 100ms")]
pub struct Tournament {
    #[arg(value_name = "BOT", required = true, help = format!("Two or more bots, each as {BOT}"))]
    bots: Vec<String>,

    /// Play only the first bot against each of the others
    #[arg(long)]
    gauntlet: bool,

    /// Sets of games in which each two bots meet. A set has a game for each seat
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    rounds: u32,

    #[command(flatten)]
    flags: RunFlags,

    #[command(flatten)]
    style: Style,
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
}

impl Tournament {
    pub fn run(self) -> Result<Exit> {
        if self.bots.len() < 2 {
            return Err(Error::input("a tournament needs two bots or more"));
        }
        let run = self.flags.into_run(self.bots, Length::Rounds(self.rounds.into()), self.style);
        let run = Run { gauntlet: self.gauntlet, lists_failures: true, ..run };
        let (mut runner, mut tally) = (run.prepare()?, Tally::default());
        let played = runner.play(&mut tally);
        conclude(&run, &runner, played, |interrupted| {
            let failed: Vec<_> =
                runner.plan.failed().map(|bot| Failed { name: &bot.name, detail: &bot.detail }).collect();
            // How many games a bot got through before it declined one depends on timing, so none counts.
            let groups = tally.standings(|bot| failed.iter().all(|unfit| unfit.name != bot.name));
            let result = TournamentJson { seed: runner.plan.schedule.seed, groups, failed, interrupted };
            if self.style.json { say_json(&result) } else { tell(&result, self.style) }
        })?;
        Ok(Exit::Done)
    }
}

fn tell(result: &TournamentJson, style: Style) -> Result<()> {
    for group in &result.groups {
        say!("{}", standings::ranking(group))?;
        if !style.quiet && group.conditions.seats() > 1 {
            say!("\n{}", standings::cross_table(group))?;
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
