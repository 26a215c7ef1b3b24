//! The files through which the submitter and the nodes talk.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::error::{Context, Result};
use crate::log::{Logged, Reader};

/// The most that is read at once, which is more than the longest line of a log.
const MOST_BYTES: u64 = 128 << 20;

pub fn shard_file(folder: &Path, shard: u64, extension: &str) -> PathBuf {
    folder.join(format!("{shard}.{extension}"))
}

/// What a folder holds, in the order of the names.
pub fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.system(format_args!("cannot read {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// Reads a file that a node may still be writing, or may not have begun.
pub struct Tail {
    pub path: PathBuf,
    read: u64,
}

impl Tail {
    pub fn new(path: PathBuf) -> Self {
        Self { path, read: 0 }
    }

    /// Some of the whole lines that the file has gained, or `None` if there are none.
    pub fn lines(&mut self) -> Result<Option<Vec<u8>>> {
        let mut bytes = self.rest().system(format_args!("cannot read {}", self.path.display()))?;
        bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |last| last + 1));
        self.read += bytes.len() as u64;
        Ok(Some(bytes).filter(|bytes| !bytes.is_empty()))
    }

    fn rest(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.path.exists() {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(self.read))?;
            file.take(MOST_BYTES).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// Hands over each game that a log has gained.
    pub fn records(&mut self, mut take: impl FnMut(Logged) -> Result<()>) -> Result<()> {
        while let Some(lines) = self.lines()? {
            for logged in Reader::new(&self.path.to_string_lossy(), Cursor::new(lines)).silently() {
                take(logged?)?;
            }
        }
        Ok(())
    }
}
