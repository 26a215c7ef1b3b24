//! The flags of the commands that ask a judge.

use clap::Args;

use super::flags::{Style, jobs};
use crate::judge::Request;
use crate::units;

/// Each command says in its own words what `--judge` is for.
#[derive(Args)]
#[command(next_help_heading = "The judge")]
pub struct JudgeFlags {
    #[arg(long, value_name = "BOT")]
    judge: Option<String>,

    /// The judge's CPU time for one position [default: 200ms; @champion as the default judge counts nodes instead]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds)]
    judge_time: Option<u64>,

    /// For the judge, whose NAME may be *: args=WORDS or env.VARIABLE=VALUE
    #[arg(long, value_name = "NAME:KEY=VALUE", requires = "judge")]
    set: Vec<String>,

    /// Positions that are judged at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs())]
    jobs: Option<usize>,
}

impl JudgeFlags {
    pub fn read(&self, style: Style) -> Request {
        Request {
            judge: self.judge.clone(),
            judge_time: self.judge_time,
            set: self.set.clone(),
            jobs: self.jobs,
            quiet: style.quiet,
        }
    }
}
