//! Where a competition keeps what, and its small files, which a crash leaves whole.

use std::fs::{self, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::config::{self, ScheduleKind};
use crate::error::{Context, Error, Result};
use crate::file::{LockFile, Replacement};
use crate::log::Reader;
use crate::plan::draw_seed;
use crate::program::cache;
use crate::text;

/// Of every file under `state/`.
const FORMAT: u32 = 1;

pub const BOTS: &str = "bots";
pub const LOG: &str = "games.jsonl";
/// The qualifying games that were not won.
pub const QUALIFYING: &str = "qualifying.jsonl";
pub const FINAL: &str = "final.jsonl";
pub const UPLOADS: &str = "uploads";
pub const TOKENS: &str = "state/tokens";
pub const ACCOUNTS: &str = "state/entrants";
/// Entries as they were when they were taken, so that what plays never changes.
pub const COPIES: &str = "state/copies";

pub const PRACTICE: &str = "state/practice";
const RUN: &str = "state/run.json";
const PAUSE: &str = "state/pause.json";

#[derive(Clone)]
pub struct Folder(PathBuf);

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub seed: u64,
    /// What applies unless the settings say otherwise. A folder that does not say is older than the ladder.
    #[serde(default, rename = "schedule")]
    pub kind: ScheduleKind,
}

#[derive(Serialize, Deserialize)]
struct Pause {
    paused: bool,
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
        for private in [UPLOADS, TOKENS, ACCOUNTS, COPIES, PRACTICE] {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(path.join(private)).context(&cannot)?;
        }
        path.canonicalize().map(Self).context(&cannot)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, part: impl AsRef<Path>) -> PathBuf {
        self.0.join(part)
    }

    /// Keeps a second server out while the result lives.
    pub fn lock(&self) -> Result<File> {
        let cannot = "cannot lock the competition's folder";
        let mut lock = LockFile::open(&self.join("state/lock")).context(cannot)?;
        if !lock.try_lock().system(cannot)? {
            let folder = self.0.display();
            return Err(Error::input(format!(
                "another `referee serve` is running on {folder}; stop it first"
            )));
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
    pub fn run(&self, asked: Option<u64>) -> Result<Run> {
        let (path, log) = (self.join(RUN), self.join(LOG));
        if path.exists() {
            let run: Run = load(&path)?;
            if asked.is_some_and(|asked| asked != run.seed) {
                return Err(Error::input("this competition began with another seed; leave out --seed"));
            }
            return Ok(run);
        }
        let first = if log.exists() { Reader::open(&log)?.silently().next().transpose()? } else { None };
        let seed = asked.or(first.and_then(|logged| logged.record.seed)).map_or_else(draw_seed, Ok)?;
        let run = Run { seed, kind: ScheduleKind::Auto };
        self.store_run(&run).map(|()| run)
    }

    pub fn store_run(&self, run: &Run) -> Result<()> {
        store(&self.join(RUN), run)
    }

    /// Leaves the close in `competition.toml`, so that a restart without the flag reopens nothing. Earlier
    /// releases kept it in a file of its own.
    pub fn settle_close(
        &self,
        flag: Option<SystemTime>,
        written: Option<SystemTime>,
    ) -> Result<Option<SystemTime>> {
        let (path, mut close) = (self.join("state/close.json"), flag.or(written));
        if path.exists() && close.is_none() {
            let time = humantime::parse_rfc3339(&load::<Close>(&path)?.time);
            close = Some(time.map_err(|error| Error::input(format!("{}: {error}", path.display())))?);
        }
        if let Some(close) = close.filter(|_| close != written) {
            config::write_close(&self.0, close)?;
        }
        if path.exists() {
            fs::remove_file(path).system("cannot remove state/close.json")?;
        }
        Ok(close)
    }

    pub fn is_paused(&self) -> Result<bool> {
        Ok(self.join(PAUSE).exists() && load::<Pause>(&self.join(PAUSE))?.paused)
    }

    pub fn set_paused(&self, paused: bool) -> Result<()> {
        store(&self.join(PAUSE), &Pause { paused })
    }

    /// A compiler's or a bot's words, with the bot's files as its author knows them, and no folder of the server.
    pub fn hide_paths(&self, text: &str) -> String {
        if !text.contains('/') {
            return text.into();
        }
        let builds = cache::folder("builds").unwrap_or_else(|_| self.join(COPIES));
        // Each of these, and so many folders in it, hold one bot.
        let homes = [(builds, 2), (self.join(COPIES), 1), (self.join(UPLOADS), 2)];
        let text = homes.iter().fold(text.to_owned(), |text, (home, depth)| {
            let home = format!("{}/", home.display());
            let mut parts = text.split(&home);
            let start = parts.next().unwrap_or_default();
            std::iter::once(start).chain(parts.map(|path| without_folders(path, *depth))).collect()
        });
        let others = [Some(self.0.clone()), cache::folder("").ok(), std::env::home_dir()];
        let others = others.into_iter().flatten().filter(|folder| folder.parent().is_some());
        others.fold(text, |text, folder| {
            text.replace(&format!("{}/", folder.to_string_lossy().trim_end_matches('/')), "…/")
        })
    }
}

/// Text that begins with a path, without the first `depth` parts of that path.
fn without_folders(mut text: &str, depth: usize) -> &str {
    // An entrant's name may have spaces and quotes, but the last part is ours, and may end the path.
    for _ in 1..depth {
        text = text.split_once('/').map_or(text, |(_, rest)| rest);
    }
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-.".contains(c));
    rest.strip_prefix("/./").or(rest.strip_prefix('/')).unwrap_or(rest)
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
