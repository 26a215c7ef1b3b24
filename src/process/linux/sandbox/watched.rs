//! The sandbox's limits where the kernel does not enforce them: the referee looks, and stops the program.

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

    pub fn breach(&mut self, tasks: usize, now: Instant) -> Option<Breach> {
        // Inside namespaces one of the tasks is the keeper.
        if tasks > MAX_TASKS + 1 {
            return Some(Breach::Tasks { limit: MAX_TASKS });
        }
        if self.folders.is_empty() || now < self.next_weighing {
            return None;
        }
        let size: u64 = self.folders.iter().map(|folder| folder_size(folder)).sum();
        self.next_weighing = Instant::now() + WEIGHING_INTERVAL;
        (size > self.room).then_some(Breach::Files { limit: self.room })
    }
}

/// The disk space that a folder takes, following no links.
pub fn folder_size(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    let sizes = entries.filter_map(|entry| entry.ok()?.metadata().ok());
    sizes.map(|metadata| (metadata.blocks() * 512).max(BYTES_PER_FILE)).sum()
}
