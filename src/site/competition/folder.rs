//! Where a competition keeps what, and its small files, which a crash leaves whole.

use std::fs::{self, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Context, Error, Result};
use crate::file::{LockFile, Replacement};
use crate::log::Reader;
use crate::plan::draw_seed;
use crate::text;

/// Of every file under `state/`.
const FORMAT: u32 = 1;

pub const BOTS: &str = "bots";
pub const LOG: &str = "games.jsonl";
/// The qualifying games that were not won.
pub const QUALIFYING: &str = "qualifying.jsonl";
pub const UPLOADS: &str = "uploads";
pub const TOKENS: &str = "state/tokens";
pub const ACCOUNTS: &str = "state/entrants";
/// Entries as they were when they were taken, so that what plays never changes.
pub const COPIES: &str = "state/copies";

#[derive(Clone)]
pub struct Folder(PathBuf);

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize, Deserialize)]
struct Run {
    seed: u64,
}

#[derive(Serialize, Deserialize)]
struct Close {
    time: String,
}

impl Folder {
    /// Makes whatever is missing.
    pub fn make(path: &Path) -> Result<Self> {
        let cannot = format!("cannot use {} as a competition's folder", path.display());
        fs::create_dir_all(path.join(BOTS)).context(&cannot)?;
        for private in [UPLOADS, TOKENS, ACCOUNTS, COPIES] {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(path.join(private)).context(&cannot)?;
        }
        path.canonicalize().map(Self).context(&cannot)
    }

    pub fn join(&self, part: impl AsRef<Path>) -> PathBuf {
        self.0.join(part)
    }

    /// Keeps a second server out while the result lives.
    pub fn lock(&self) -> Result<File> {
        let cannot = "cannot lock the competition's folder";
        let mut lock = LockFile::open(&self.join("state/lock")).context(cannot)?;
        if !lock.try_lock().system(cannot)? {
            return Err(Error::input(format!("another `referee serve` is running on {}", self.0.display())));
        }
        // A marker is not kept, since it would also keep out a server that restarts after a crash.
        if lock.lacks_flock() {
            tracing::warn!(
                "this file system has no locks, so take care that only one server uses the folder"
            );
        }
        lock.file().try_clone().system(cannot)
    }

    /// The first start settles the seed: as asked, or that of a log that is already there, or drawn.
    pub fn seed(&self, asked: Option<u64>) -> Result<u64> {
        let (path, log) = (self.join("state/run.json"), self.join(LOG));
        if path.exists() {
            let Run { seed } = load(&path)?;
            if asked.is_some_and(|asked| asked != seed) {
                return Err(Error::input("this competition began with another seed; leave out --seed"));
            }
            return Ok(seed);
        }
        let first = if log.exists() { Reader::open(&log)?.silently().next().transpose()? } else { None };
        let seed = asked.or(first.and_then(|logged| logged.record.seed)).map_or_else(draw_seed, Ok)?;
        store(&path, &Run { seed }).map(|()| seed)
    }

    /// The close that was asked for last, so that a restart without the flag reopens nothing.
    pub fn close(&self, asked: Option<SystemTime>) -> Result<Option<SystemTime>> {
        let path = self.join("state/close.json");
        if let Some(time) = asked {
            store(&path, &Close { time: humantime::format_rfc3339_nanos(time).to_string() })?;
        } else if path.exists() {
            let time = humantime::parse_rfc3339(&load::<Close>(&path)?.time);
            return time.map(Some).map_err(|error| Error::input(format!("{}: {error}", path.display())));
        }
        Ok(asked)
    }
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let wrong = |why: String| Error::input(format!("{}: {why}", path.display()));
    let stored: Stored<serde_json::Value> =
        serde_json::from_str(&text::read_file(path)?).map_err(|error| wrong(error.to_string()))?;
    if stored.format != FORMAT {
        let why = format!(
            "it has format {}, and this referee reads format {FORMAT}; use a newer one",
            stored.format
        );
        return Err(wrong(why));
    }
    serde_json::from_value(stored.content).map_err(|error| wrong(error.to_string()))
}

pub fn store(path: &Path, content: &impl Serialize) -> Result<()> {
    replace(
        path,
        &serde_json::to_vec_pretty(&Stored { format: FORMAT, content }).system("cannot write JSON")?,
    )
}

/// Writes a file in one step, for the server's user alone.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = Replacement::private(path).and_then(|file| file.finish_with(bytes));
    written.system(format_args!("cannot write {}", path.display()))
}

/// What a folder holds, without what is hidden.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.system(format_args!("cannot list {}", folder.display()))?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}
