//! The sandbox's limits where the kernel does not enforce them: the referee looks, and stops the program.

use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::MAX_TASKS;
use crate::process::Breach;

/// Even an empty file counts as this much, which bounds their number.
pub const BYTES_PER_FILE: u64 = 4096;
const WEIGHING_INTERVAL: Duration = Duration::from_millis(50);

pub struct Watched {
    folders: Vec<PathBuf>,
    room: u64,
    next_weighing: Instant,
}

impl Watched {
    pub(super) fn new(folders: Vec<PathBuf>, room: u64) -> Self {
        Self { folders, room, next_weighing: Instant::now() }
    }

    /// `deleted` is the size of its files that are open, but have no name.
    pub fn breach(&mut self, tasks: usize, deleted: u64, now: Instant) -> Option<Breach> {
        // Inside namespaces one of the tasks is the supervisor.
        if tasks > MAX_TASKS + 1 {
            return Some(Breach::Tasks { limit: MAX_TASKS });
        }
        if self.folders.is_empty() || now < self.next_weighing {
            return None;
        }
        // A folder that cannot be read, or lies too deep to be named, could hide anything.
        let at_most = |error: ignore::Error| match error.io_error().map(io::Error::kind) {
            Some(ErrorKind::PermissionDenied | ErrorKind::InvalidFilename) => self.room,
            _ => 0,
        };
        let sizes = self.folders.iter().flat_map(|folder| sizes(folder));
        let size = sizes.map(|size| size.unwrap_or_else(at_most)).sum::<u64>() + deleted;
        self.next_weighing = Instant::now() + WEIGHING_INTERVAL;
        (size > self.room).then_some(Breach::Files { limit: self.room })
    }
}

/// The disk space of each file in a folder, following no links.
fn sizes(folder: &Path) -> impl Iterator<Item = Result<u64, ignore::Error>> + use<> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    entries.map(|entry| Ok((entry?.metadata()?.blocks() * 512).max(BYTES_PER_FILE)))
}

pub fn folder_size(folder: &Path) -> u64 {
    sizes(folder).flatten().sum()
}
