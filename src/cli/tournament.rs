//! `referee tournament`.

use std::ops::ControlFlow;

use clap::Args;
use serde_json::json;

use super::flags::{BOT, Style};
use crate::error::{Error, Exit, Result};
use crate::log::Record;
use crate::output::{say, say_json};
use crate::run::{self, Plan, Run, RunFlags, Scorer};
use crate::stats::{Facts, Tally};
use crate::text;
use crate::view::standings;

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

    /// Pairs of games between each two bots
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    rounds: u32,

    #[command(flatten)]
    flags: RunFlags,

    #[command(flatten)]
    style: Style,
}

impl Scorer for Tally {
    fn add(&mut self, record: &Record) -> Result<ControlFlow<()>> {
        let facts = Facts::of(record)
            .map_err(|mismatch| Error::System(format!("a game does not replay: {mismatch}")))?;
        Tally::add(self, record, &facts);
        Ok(ControlFlow::Continue(()))
    }
}

impl Tournament {
    pub fn run(self) -> Result<Exit> {
        if self.bots.len() < 2 {
            return Err(Error::input("a tournament needs two bots or more"));
        }
        let games = Some(2 * u64::from(self.rounds));
        let plan = Plan { games, gauntlet: self.gauntlet, goes_on: true, quiet: self.style.quiet };
        let (run, mut tally) = (Run::prepare(&self.flags, &self.bots, plan)?, Tally::default());
        let played = run.play(&mut tally);
        run::conclude(played, |is_interrupted| self.tell(&run, &tally, is_interrupted))?;
        Ok(Exit::Done)
    }

    fn tell(&self, run: &Run, tally: &Tally, is_interrupted: bool) -> Result<()> {
        // How many games a bot got through before it declined one depends on timing, so none counts.
        let failed = run.failed();
        let groups = tally.standings(|bot| failed.iter().all(|unfit| unfit.name != bot.name));
        if self.style.json {
            let failed: Vec<_> =
                failed.iter().map(|bot| json!({"name": bot.name, "detail": bot.detail})).collect();
            let seed = run.schedule.seed;
            return say_json(
                &json!({"seed": seed, "groups": groups, "failed": failed, "interrupted": is_interrupted}),
            );
        }
        for group in &groups {
            say!("{}", standings::ranking(group))?;
            if !self.style.quiet {
                say!("\n{}", standings::cross_table(group))?;
            }
        }
        if groups.is_empty() {
            say!("No game was played.")?;
        }
        for unfit in failed {
            say!("\n{} failed:\n{}", text::plain(&unfit.name), text::plain_lines(&unfit.detail, "  "))?;
        }
        Ok(())
    }
}
