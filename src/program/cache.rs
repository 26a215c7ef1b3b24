//! The user's cache folder. Several referees may use it at once, and it does not grow without bound.
//!
//! An entry is a folder with `files/`, a `lease` that its users lock to share, a `turn` that whoever
//! fills it locks alone, and a `size` that is written once it is complete and dates its last use.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::error::{Context, Error, Result};
use crate::file::{LockFile, Replacement};
use crate::process::sandbox::folder_size;

/// Beyond this, the entries that have gone unused the longest are removed.
const MAX_BYTES: u64 = 4 << 30;
/// The limits of a folder of single files.
const KEPT_FILES: usize = 200;
const KEPT_BYTES: u64 = 64 << 20;

/// Where a folder of this name lies in `$XDG_CACHE_HOME/referee` or `~/.cache/referee`.
pub fn path(name: &str) -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let home = chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let home = home.ok_or_else(|| Error::System("set HOME or XDG_CACHE_HOME for the cache".into()))?;
    Ok(home.join("referee").join(name))
}

/// The folder at that [`path`], made if need be.
pub fn folder(name: &str) -> Result<PathBuf> {
    let path = path(name)?;
    let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(&path);
    made.system(format_args!("cannot make {} (XDG_CACHE_HOME moves it)", path.display()))?;
    Ok(path)
}

/// Writes a file to a [`folder`] that keeps only its newest ones, and gives its path.
pub fn keep(folder_name: &str, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let folder = folder(folder_name)?;
    let path = folder.join(name);
    let written = Replacement::new(&path).and_then(|file| file.finish_with(bytes));
    written.context(format_args!("cannot write {}", path.display()))?;
    let files = fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = files.filter_map(|file| Some((file.metadata().ok()?, file.path()))).collect();
    files.sort_by_key(|(file, other)| std::cmp::Reverse((*other == path, file.modified().ok())));
    let mut bytes = 0;
    for (newer, (file, other)) in files.iter().enumerate() {
        bytes += file.len();
        if newer >= KEPT_FILES || (newer > 0 && bytes > KEPT_BYTES) {
            // Another referee may have been quicker.
            let _ = fs::remove_file(other);
        }
    }
    Ok(path)
}

/// An entry that nobody removes while this value lives.
#[derive(Debug)]
pub struct Entry {
    path: PathBuf,
    _lease: Box<LockFile>,
}

impl Entry {
    pub fn lease(key: &str) -> Result<Self> {
        let path = folder("builds")?.join(key);
        let attempt = || {
            fs::create_dir_all(&path)?;
            let mut lease = LockFile::open(&path.join("lease"))?;
            lease.lock_shared().map(|()| lease)
        };
        loop {
            match attempt() {
                // The entry was removed while we waited.
                Err(error) if error.kind() == io::ErrorKind::NotFound => crate::interrupt::check()?,
                lease => return Ok(Self { _lease: lease.system("cannot use the cache")?.into(), path }),
            }
        }
    }

    pub fn key(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn files(&self) -> PathBuf {
        self.path.join("files")
    }

    /// Leaves an empty folder of files.
    pub fn clear(&self) -> Result<()> {
        let (folder, cannot) = (self.files(), "cannot write to the cache");
        if folder.exists() {
            fs::remove_dir_all(&folder).system(cannot)?;
        }
        fs::create_dir_all(folder).system(cannot)
    }

    /// For what compilers keep between builds: the dates of the files that they saw last.
    pub fn dates(&self) -> PathBuf {
        self.path.join("dates")
    }

    /// Waits until nobody else is filling the entry, and keeps them out while the result lives.
    pub fn take_turn(&self) -> Result<LockFile> {
        let mut turn = LockFile::open(&self.path.join("turn")).system("cannot use the cache")?;
        while !turn.try_lock().system("cannot lock the cache")? {
            std::thread::sleep(Duration::from_millis(20));
            crate::interrupt::check()?;
        }
        Ok(turn)
    }

    /// Whether it has been filled. Asking counts as a use.
    pub fn is_complete(&self) -> bool {
        let size = self.path.join("size");
        let _ = File::options().write(true).open(&size).and_then(|file| file.set_modified(SystemTime::now()));
        size.exists()
    }

    pub fn complete(&self) -> Result<()> {
        fs::write(self.path.join("size"), folder_size(&self.path).to_string())
            .system("cannot write to the cache")
    }
}

/// Makes room. It only tidies, so it passes over whatever is in its way.
pub fn trim() -> Result<()> {
    trim_to(&folder("builds")?, MAX_BYTES);
    Ok(())
}

fn trim_to(builds: &Path, most: u64) {
    let mut entries = Vec::new();
    for path in fs::read_dir(builds).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let size = path.join("size");
        let bytes = fs::read_to_string(&size).ok().and_then(|text| text.parse::<u64>().ok());
        match bytes.zip(fs::metadata(&size).and_then(|file| file.modified()).ok()) {
            Some((bytes, used)) => entries.push((std::cmp::Reverse(used), bytes, path)),
            // What a failed or killed build left.
            None => remove_unless_leased(&path),
        }
    }
    entries.sort();
    let mut total = 0;
    for (_, bytes, path) in entries {
        total += bytes;
        if total > most {
            remove_unless_leased(&path);
        }
    }
}

fn remove_unless_leased(path: &Path) {
    let Ok(mut lease) = LockFile::open(&path.join("lease")) else { return };
    // Without `flock`, nothing shows whether the entry is in use.
    if !matches!(lease.try_lock(), Ok(true)) || lease.lacks_flock() {
        return;
    }
    // The lease goes last, so nobody can begin to fill the entry while its files are being removed.
    let _ = fs::remove_file(path.join("size"));
    let _ = fs::remove_dir_all(path.join("files"));
    let _ = ["dates", "turn", "lease"].map(|name| fs::remove_file(path.join(name)));
    let _ = fs::remove_dir(path);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_go_unless_they_are_in_use() {
        let builds = tempfile::tempdir().unwrap();
        for (age, name) in ["new", "recent", "old", "leased"].into_iter().enumerate() {
            let size = builds.path().join(name).join("size");
            fs::create_dir_all(size.with_file_name("files")).unwrap();
            fs::write(&size, "100").unwrap();
            File::open(size)
                .unwrap()
                .set_modified(SystemTime::now() - Duration::from_secs(age as u64))
                .unwrap();
        }
        fs::create_dir_all(builds.path().join("failed/files")).unwrap();
        let mut lease = LockFile::open(&builds.path().join("leased/lease")).unwrap();
        lease.lock_shared().unwrap();

        trim_to(builds.path(), 250);
        let mut left: Vec<_> =
            fs::read_dir(builds.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        left.sort();
        assert_eq!(left, ["leased", "new", "recent"]);
    }
}
