//! Replaces a file atomically, so that a full disk or a crash leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// The new content of a file. It goes to a hidden draft, which [`Replacement::finish`] renames.
/// If the value is dropped instead, the draft is removed.
pub struct Replacement {
    file: File,
    /// `None` if `file` is the target itself.
    draft: Option<TempPath>,
    target: PathBuf,
    must_sync: bool,
    /// Whether to copy the draft over the old file if it cannot be renamed.
    may_overwrite: bool,
}

impl Replacement {
    /// For a path that the user named. Links are followed, and the file keeps its permissions.
    /// A pipe, a device or `/dev/stdout` is written to directly.
    pub fn new(path: &Path) -> io::Result<Self> {
        let Some(target) = plain_file_behind(path)? else {
            let file = File::options().append(true).open(path)?;
            return Ok(Self {
                file,
                draft: None,
                target: path.into(),
                must_sync: false,
                may_overwrite: false,
            });
        };
        let old = match File::options().write(true).open(&target) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Self::with_draft(folder_of(&target), &target, 0o666);
            }
            old => old?.metadata()?,
        };
        let new = match Self::with_draft(folder_of(&target), &target, 0o600) {
            Err(error) if forbids_renaming(&error) => {
                Self::with_draft(&std::env::temp_dir(), &target, 0o600)?
            }
            new => {
                let new = new?;
                // Only root may give a file away, and not every file system has owners and modes.
                let _ = fchown(&new.file, None, Some(old.gid()));
                let _ = fchown(&new.file, Some(old.uid()), None);
                let _ = new.file.set_permissions(old.permissions());
                new
            }
        };
        Ok(Self { must_sync: true, may_overwrite: true, ..new })
    }

    /// For a file that only its owner may read. A link at this path is replaced, never followed.
    pub fn private(path: &Path) -> io::Result<Self> {
        Ok(Self { must_sync: true, ..Self::with_draft(folder_of(path), path, 0o600)? })
    }

    fn with_draft(folder: &Path, target: &Path, mode: u32) -> io::Result<Self> {
        // The errors of `tempfile_in` would lack their number, which decides the exit code.
        let create = |path: &Path| File::options().write(true).create_new(true).mode(mode).open(path);
        let (file, draft) =
            tempfile::Builder::new().prefix(".referee-").make_in(folder, create)?.into_parts();
        Ok(Self { file, draft: Some(draft), target: target.into(), must_sync: false, may_overwrite: false })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Writes the whole content, and finishes.
    pub fn finish_with(mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)?;
        self.finish()
    }

    pub fn finish(self) -> io::Result<()> {
        let Some(draft) = self.draft else { return Ok(()) };
        if self.must_sync {
            self.file.sync_data()?;
        }
        // NFS may report a full disk only now.
        nix::unistd::close(self.file)?;
        match draft.persist(&self.target) {
            Err(failed) if self.may_overwrite && forbids_renaming(&failed.error) => {
                io::copy(&mut File::open(&failed.path)?, &mut File::create(&self.target)?).map(drop)
            }
            renamed => renamed.map_err(|failed| failed.error),
        }
    }
}

/// A file may be writable although its folder is not, or be a mount of its own. It is then overwritten.
fn forbids_renaming(error: &io::Error) -> bool {
    use ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), CrossesDevices | PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The plain file, existing or not, to which a path's links lead. `None` if they lead to anything else.
fn plain_file_behind(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        Err(error) if error.kind() != ErrorKind::NotFound || path.to_string_lossy().ends_with('/') => {
            return Err(error);
        }
        _ => {}
    }
    let mut target = path.to_owned();
    while let Ok(next) = fs::read_link(&target) {
        let folder = folder_of(&target).canonicalize()?;
        // `/dev/stdout` leads here, to a file that is already open.
        if folder.starts_with("/proc") {
            return Ok(None);
        }
        target = folder.join(next);
    }
    Ok(Some(target))
}
