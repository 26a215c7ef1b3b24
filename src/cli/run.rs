//! What `match`, `tournament` and `tune` share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::flags::{LogFlags, SettingsFlags, Style, jobs};
use crate::error::{Error, Result};
use crate::output::note;
use crate::plan::Shard;
use crate::run::slurm::{self, Cluster};
use crate::run::{Length, Pairing, Run, Runner};
use crate::settings::Settings;
use crate::view::page;
use crate::{destination, text, units};

#[derive(Args)]
#[command(next_help_heading = "The run")]
pub struct RunFlags {
    /// The seed from which all openings and random numbers are made [default: chosen at random, and
    /// printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// Resume the log's last run with these bots and settings, and play only the games that are missing
    #[arg(long, conflicts_with = "no_log")]
    resume: bool,

    /// How many games to play at the same time [default: one for each core, if there is enough memory]
    #[arg(long, short, value_name = "N", value_parser = jobs())]
    jobs: Option<usize>,

    /// Start a new process for every game, even if the bot could keep running
    #[arg(long)]
    fresh: bool,

    /// Change a setting of the bot NAME, as in mybot:move-time=50ms. KEY is move-time, args or env.VARIABLE.
    /// The NAME * stands for all bots
    #[arg(long, value_name = "NAME:KEY=VALUE")]
    set: Vec<String>,

    #[command(flatten)]
    settings: SettingsFlags,

    #[command(flatten)]
    log: LogFlags,
}

impl RunFlags {
    /// Gives the command a log of its own, unless the user has named one.
    pub fn log_by_default_to(mut self, path: &str) -> Self {
        self.log.default_to(path);
        self
    }

    pub fn into_run(self, bots: Vec<String>, length: Length, style: Style) -> Run {
        Run {
            bots,
            set: self.set,
            settings: Settings {
                seed: self.seed,
                jobs: self.jobs,
                fresh: self.fresh,
                quiet: style.quiet,
                ..self.settings.read()
            },
            length,
            pairing: Pairing::RoundRobin,
            lists_failures: false,
            shard: None,
            cluster: None,
            log: self.log.path().map(PathBuf::from),
            resume: self.resume,
            quiet: style.quiet,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Many machines")]
pub struct ClusterFlags {
    /// Split the run into N parts, called shards, and play only part K
    #[arg(long, value_name = "K/N", requires = "seed")]
    shard: Option<Shard>,

    /// Play the run on a Slurm cluster, as job arrays of up to N shards, and collect their games in the log
    #[arg(long, value_name = "N", conflicts_with_all = ["shard", "no_log"], value_parser = jobs())]
    slurm: Option<usize>,

    /// Pass an option on to sbatch, as in --sbatch=--time=30
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,

    /// Lets tests shorten the wait for late files, in seconds.
    #[arg(long, hide = true, default_value_t = slurm::FILE_DELAY_SECONDS)]
    internal_file_delay: u64,
}

impl ClusterFlags {
    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    pub fn apply(self, run: Run) -> Run {
        let file_delay = Duration::from_secs(self.internal_file_delay);
        let cluster =
            self.slurm.map(|shards| Cluster { shards: shards as u64, options: self.sbatch, file_delay });
        Run { shard: self.shard, cluster, ..run }
    }
}

/// Fails before the run for an `--html` file that could not be written after it.
pub fn check_page(run: &Run, path: &Path) -> Result<()> {
    if run.log.as_ref().is_some_and(|log| destination::is_same_file(log, path)) {
        return Err(Error::input("--html and --log name the same file"));
    }
    destination::check_writable(path)
}

pub fn write_page(run: &Run, path: &Path, document: &str) -> Result<()> {
    destination::write_file(path, document.as_bytes())?;
    if !run.quiet {
        note!("{}", page::link(path)?);
    }
    Ok(())
}

/// Says how to go on with a run that was stopped, and has `tell` print the result, also of one that was
/// interrupted. `tell` is told which it is.
pub fn conclude(
    run: &Run,
    runner: &Runner,
    played: Result<()>,
    tell: impl FnOnce(bool) -> Result<()>,
) -> Result<()> {
    if matches!(played, Err(Error::Interrupted | Error::System(_) | Error::Game(_))) && run.log.is_some() {
        let mut words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
        let seed =
            run.settings.seed.is_none().then(|| ["--seed".into(), runner.plan.schedule().seed.to_string()]);
        let flags = seed.into_iter().flatten().chain((!run.resume).then(|| "--resume".into()));
        let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(end_of_flags..end_of_flags, flags);
        note!("Stopped. Every finished game is in the log. To resume:\n  {}", text::shell_line(&words));
    }
    match played {
        Ok(()) => tell(false),
        // Ctrl-C may have ended whoever read the output too, and that must not change the exit code.
        Err(Error::Interrupted) => played.and(tell(true)),
        Err(error) => Err(error),
    }
}
