//! The flags that `match` and `tournament` share.

use clap::Args;

use super::slurm::ClusterFlags;
use crate::arena::{Settings, Shard};
use crate::log::LogFlags;
use crate::units;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "The run")]
pub struct RunFlags {
    /// Decides every opening and random number [default: drawn, and printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    pub seed: Option<u64>,

    /// Take the seed of the log's last game with these bots and settings, and play what is missing
    #[arg(long, conflicts_with = "no_log")]
    pub resume: bool,

    /// Games at once [default: one for each core, if their bots' memory fits]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,

    /// Start a new process for every game, even of a bot that offers `reuse`
    #[arg(long)]
    pub fresh: bool,

    /// For one bot: move-time=TIME, args=WORDS or env.VARIABLE=VALUE
    #[arg(long, value_name = "NAME:KEY=VALUE")]
    pub set: Vec<String>,

    /// Play only part K of N of the run
    #[arg(long, value_name = "K/N", requires = "seed")]
    pub shard: Option<Shard>,

    #[command(flatten)]
    pub cluster: ClusterFlags,

    #[command(flatten)]
    pub settings: Settings,

    #[command(flatten)]
    pub log: LogFlags,
}
