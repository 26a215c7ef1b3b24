//! Keeps two referees from playing one run into one log at the same time, which would play each game twice.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Plan;
use crate::error::Result;
use crate::file::LockFile;
use crate::hash::Hash;
use crate::output::note;
use crate::plan::Shard;
use crate::{interrupt, text};

const BETWEEN_TRIES: Duration = Duration::from_millis(100);

/// A hidden file beside the log, which is locked and exists while the run is played.
pub struct RunLock {
    path: PathBuf,
    _file: LockFile,
}

impl RunLock {
    /// Waits for any referee that plays this run, of whatever length. `None` where no file can be made or
    /// locked: games that are played twice only cost time.
    pub fn take(log: &Path, plan: &Plan, shard: Option<Shard>) -> Result<Option<Self>> {
        if log.exists() && !log.is_file() {
            return Ok(None);
        }
        let real = log.canonicalize().unwrap_or_else(|_| log.into());
        let Shard { part, of } = shard.unwrap_or(Shard::WHOLE);
        let key = Hash::new("schedule")
            .field(&plan.schedule().run)
            .number(plan.schedule().seed)
            .number(part)
            .number(of);
        let key = key.fields(plan.entrants().into_iter().map(|bot| &bot.digest));
        let key = key.field(real.file_name().unwrap_or_default().as_encoded_bytes());
        let path = real.with_file_name(format!(".referee-{}.lock", key.hex()));
        let Ok(mut file) = LockFile::open(&path) else { return Ok(None) };
        let mut has_waited = false;
        while let Ok(false) = file.try_lock() {
            if !std::mem::replace(&mut has_waited, true) {
                let log = text::plain(&log.to_string_lossy());
                note!("Another referee is playing this run into {log}. Waiting for it to end.");
            }
            interrupt::check()?;
            std::thread::sleep(BETWEEN_TRIES);
        }
        Ok(Some(Self { path, _file: file }))
    }
}

impl Drop for RunLock {
    fn drop(&mut self) {
        // One that stays behind does no harm.
        let _ = std::fs::remove_file(&self.path);
    }
}
