//! Keeps two referees from playing one run into one log at the same time, which would play each game twice.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::arena::Schedule;
use crate::error::Result;
use crate::output::note;
use crate::{interrupt, text};

const BETWEEN_TRIES: Duration = Duration::from_millis(100);

/// A hidden file beside the log, which is locked and exists while the run is played.
pub struct RunLock {
    path: PathBuf,
    _file: File,
}

impl RunLock {
    /// Waits for any referee that plays this run. `None` where no file can be made or locked, as on Lustre
    /// without its `flock` option: games that are played twice only cost time.
    pub fn take(log: &Path, schedule: &Schedule) -> Result<Option<Self>> {
        if log.exists() && !log.is_file() {
            return Ok(None);
        }
        let real = log.canonicalize().unwrap_or_else(|_| log.into());
        let key = schedule.identity().field(real.file_name().unwrap_or_default().as_encoded_bytes());
        let path = real.with_file_name(format!(".referee-{}.lock", key.hex()));
        let mut has_waited = false;
        loop {
            let Ok(file) = File::options().append(true).create(true).open(&path) else { return Ok(None) };
            match file.try_lock() {
                Ok(()) if is_at(&file, &path) => return Ok(Some(Self { path, _file: file })),
                // Its holder has just removed it.
                Ok(()) => {}
                Err(TryLockError::WouldBlock) if has_waited => {}
                Err(TryLockError::WouldBlock) => {
                    let log = text::plain(&log.to_string_lossy());
                    note!("Another referee is playing this run into {log}. Waiting for it to end.");
                    has_waited = true;
                }
                Err(TryLockError::Error(_)) => {
                    let _ = fs::remove_file(&path);
                    return Ok(None);
                }
            }
            interrupt::check()?;
            std::thread::sleep(BETWEEN_TRIES);
        }
    }
}

fn is_at(file: &File, path: &Path) -> bool {
    let inode = |found: std::io::Result<fs::Metadata>| found.ok().map(|found| found.ino());
    inode(file.metadata()) == inode(path.metadata())
}

impl Drop for RunLock {
    fn drop(&mut self) {
        // One that stays behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}
