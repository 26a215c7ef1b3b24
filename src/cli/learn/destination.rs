//! A file for a result that takes long to make.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::output;

/// Is checked before the work begins, and then replaced in one step, so it never holds half a result.
pub struct Destination {
    pub path: PathBuf,
    /// Where the path led at first. `/dev/fd/3` would go on leading to the replaced file.
    target: PathBuf,
}

impl Destination {
    /// `data` is the file that the result is made from.
    pub fn new(path: PathBuf, data: &Path) -> Result<Self> {
        let refuse = |what| Err(Error::input(format!("{} is {what}; name another file", path.display())));
        if output::is_same_file(&path, data) {
            return refuse("the data, and would be overwritten");
        }
        if path.to_string_lossy().ends_with('/') || (path.exists() && !path.is_file()) {
            return refuse("no plain file");
        }
        output::check_writable(&path)?;
        Ok(Self { target: path.canonicalize().unwrap_or_else(|_| path.clone()), path })
    }

    pub fn replace(&self, bytes: &[u8]) -> Result<()> {
        output::write_file(&self.target, bytes)
    }
}
