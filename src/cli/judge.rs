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

    /// The CPU time that the judge may use for one position [default: 200ms; if @champion is the judge by
    /// default, it searches a fixed number of positions instead]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds)]
    judge_time: Option<u64>,

    /// Change a setting of the judge. NAME is its name or *, and KEY=VALUE is args=WORDS or
    /// env.VARIABLE=VALUE
    #[arg(long, value_name = "NAME:KEY=VALUE", requires = "judge")]
    set: Vec<String>,

    /// How many positions to judge at the same time [default: one for each core]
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
