//! A file for a result that takes long to make.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Context, Error, Result};
use crate::output;

/// Is checked before the work begins, and then replaced in one step, so it never holds half a result.
pub struct Destination {
    pub path: PathBuf,
    /// Where a symbolic link leads.
    target: PathBuf,
}

impl Destination {
    /// `data` is the file that the result is made from.
    pub fn new(path: PathBuf, data: &Path) -> Result<Self> {
        let refuse = |what| Err(Error::input(format!("{} is {what}; name another file", path.display())));
        if output::is_same_file(&path, data) {
            return refuse("the data, and would be overwritten");
        }
        output::require_expendable(&path)?;
        if path.to_string_lossy().ends_with('/') || (path.exists() && !path.is_file()) {
            return refuse("no plain file");
        }
        let destination = Self { target: path.canonicalize().unwrap_or_else(|_| path.clone()), path };
        destination.draft().map(drop).context(format_args!("cannot write {}", destination.path.display()))?;
        Ok(destination)
    }

    pub fn replace(&self, bytes: &[u8]) -> Result<()> {
        let replace = |mut draft: NamedTempFile| {
            draft.as_file_mut().write_all(bytes)?;
            draft.persist(&self.target).map(drop).map_err(io::Error::from)
        };
        self.draft().and_then(replace).context(format_args!("cannot write {}", self.path.display()))
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.target.parent().unwrap_or(&self.target);
        // With the permissions of any new file, and no word of the draft's name in an error.
        tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
    }
}
