//! `--log` and `--no-log`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Appender;
use crate::error::Result;
use crate::process::Host;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct LogFlags {
    /// The log to which games are appended [default: games.jsonl; none in `test` and `check`]
    #[arg(long, value_name = "FILE", overrides_with = "no_log")]
    pub log: Option<PathBuf>,

    /// Log nothing
    #[arg(long)]
    pub no_log: bool,
}

impl LogFlags {
    /// The log of a command that keeps one unless told otherwise.
    pub fn path(&self) -> Option<&Path> {
        (!self.no_log).then(|| self.log.as_deref().unwrap_or(Path::new("games.jsonl")))
    }

    /// Opens [`LogFlags::path`], which no sandboxed bot may be able to read.
    pub fn open(&self, host: &Host) -> Result<Option<Appender>> {
        let Some(path) = self.path() else { return Ok(None) };
        host.sandbox.as_ref().map_or(Ok(()), |sandbox| sandbox.require_hidden(path))?;
        Appender::new(path).map(Some)
    }
}
