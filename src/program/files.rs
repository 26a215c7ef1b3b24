//! A bot's own files: their content's hash, and whether they have been edited since.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::{Context, Result};

fn hash_of(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize())
}

pub fn content_hash(path: &Path) -> Result<[u8; 32]> {
    Ok(hash_of(path).context(format_args!("cannot read {}", path.display()))?.into())
}

/// A file as it was when the run began.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub path: PathBuf,
    outside: Option<(u64, u64, i64, i64)>,
    content: [u8; 32],
}

/// What changes with every write or replacement.
fn outside(path: &Path) -> Option<(u64, u64, i64, i64)> {
    fs::metadata(path).ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

impl Stamp {
    pub fn new(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), outside: outside(path), content: content_hash(path)? })
    }

    /// A file that was only saved again has not changed.
    pub fn has_changed(&self) -> bool {
        outside(&self.path) != self.outside && hash_of(&self.path).ok() != Some(self.content.into())
    }
}
