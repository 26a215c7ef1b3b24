//! Locks a file with `flock`. Where that fails, as on Lustre without the `flock` option, a hidden marker
//! file beside it stands for the lock.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// A marker's owner updates its date this often.
const REFRESH_INTERVAL: Duration = Duration::from_secs(5);
/// A marker of this age was left by a process that was killed.
const ABANDONED_AGE: Duration = Duration::from_secs(60);

/// A file that is open for reading and appending. Dropping it releases its lock.
///
/// The lock belongs to the path: if the file has been replaced or removed, locking opens the path again.
#[derive(Debug)]
pub struct LockFile {
    path: PathBuf,
    file: File,
    marker: Option<Marker>,
}

impl LockFile {
    /// Creates the file if it is missing.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        Ok(Self { path: path.into(), file, marker: None })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Waits for the exclusive lock.
    pub fn lock(&mut self) -> io::Result<()> {
        while !self.lock_by(|file| file.lock().map_err(TryLockError::Error))? {
            std::thread::sleep(RETRY_INTERVAL);
        }
        Ok(())
    }

    /// Takes the exclusive lock, unless somebody holds it.
    pub fn try_lock(&mut self) -> io::Result<bool> {
        self.lock_by(File::try_lock)
    }

    /// Waits for a shared lock. Without `flock` there is none: see [`LockFile::lacks_flock`].
    pub fn lock_shared(&mut self) -> io::Result<()> {
        while self.file.lock_shared().is_ok() && !self.is_current()? {
            *self = Self::open(&self.path)?;
        }
        Ok(())
    }

    /// Whether the exclusive lock is a marker, which knows nothing of shared locks.
    pub fn lacks_flock(&self) -> bool {
        self.marker.is_some()
    }

    pub fn unlock(&mut self) {
        if self.marker.take().is_none() {
            // It fails only where nothing was locked.
            let _ = self.file.unlock();
        }
    }

    fn lock_by(&mut self, flock: impl Fn(&File) -> Result<(), TryLockError>) -> io::Result<bool> {
        loop {
            match flock(&self.file) {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(false),
                Err(TryLockError::Error(error)) if error.kind() == ErrorKind::Interrupted => continue,
                Err(_) if !self.file.metadata()?.is_file() => return Ok(true),
                Err(_) => match Marker::try_create(&self.path)? {
                    None => return Ok(false),
                    marker => self.marker = marker,
                },
            }
            if self.is_current()? {
                return Ok(true);
            }
            self.unlock();
            *self = Self::open(&self.path)?;
        }
    }

    fn is_current(&self) -> io::Result<bool> {
        let open = self.file.metadata();
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        match fs::metadata(&self.path).and_then(|named| Ok(identity(named) == identity(open?))) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle) => {
                Ok(false)
            }
            compared => compared,
        }
    }
}

/// The file `.NAME.lock`, which exists while this value lives.
#[derive(Debug)]
struct Marker {
    path: PathBuf,
    /// Dropping it ends the thread that refreshes the date.
    _refreshing: mpsc::Sender<()>,
}

impl Marker {
    /// `None` if somebody else has one for this file.
    fn try_create(locked: &Path) -> io::Result<Option<Self>> {
        let locked = locked.canonicalize().unwrap_or_else(|_| locked.into());
        let mut name = OsString::from(".");
        name.extend([locked.file_name().unwrap_or_default(), ".lock".as_ref()]);
        let path = locked.with_file_name(name);

        // Unlike `stat`, opening makes NFS fetch the current date.
        let refreshed = File::open(&path).and_then(|file| file.metadata()?.modified());
        if refreshed.is_ok_and(|date| date.elapsed().is_ok_and(|age| age > ABANDONED_AGE)) {
            let _ = fs::remove_file(&path);
        }
        let file = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            file => file?,
        };
        let (sender, receiver) = mpsc::channel();
        let marker = Self { path, _refreshing: sender };
        std::thread::Builder::new().spawn(move || {
            while receiver.recv_timeout(REFRESH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let _ = file.set_modified(SystemTime::now());
            }
        })?;
        Ok(Some(marker))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
