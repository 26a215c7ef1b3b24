//! Changes some games of a log, while others may be appending to it.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use super::{Reader, Record};
use crate::error::{Context, Result};
use crate::file::{LockFile, Replacement};
use crate::{json, text};

#[derive(Default)]
pub struct Edit {
    /// The new records, by the JSON of the old one. A log may hold that one several times.
    replaced: HashMap<Vec<u8>, Vec<Vec<u8>>>,
    added: Vec<u8>,
}

fn json_of(record: &Record) -> Result<Vec<u8>> {
    serde_json::to_vec(record).system("cannot write JSON")
}

impl Edit {
    pub fn replace(&mut self, old: &Record, new: &Record) -> Result<()> {
        self.replaced.entry(json_of(old)?).or_default().push(json_of(new)?);
        Ok(())
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        json::push_line(&mut self.added, record).system("cannot write JSON")
    }

    /// Keeps all other text as it is, and gives the number of new games. On failure nothing has changed.
    pub fn apply(self, path: &Path) -> Result<u64> {
        if self.replaced.is_empty() && self.added.is_empty() {
            return Ok(0);
        }
        let cannot = format!("cannot write the log {}", path.display());
        let is_new = !path.exists();
        let mut log = LockFile::open(path).context(&cannot)?;
        log.lock().system(&cannot)?;
        let mut old = Vec::new();
        text::decoded(log.file()).read_to_end(&mut old).context(&cannot)?;
        let is_ours_alone = is_new && old.is_empty();
        let (new, games) = self.edited(&path.to_string_lossy(), old.into())?;
        let written = Replacement::new(path).and_then(|file| file.finish_with(&new));
        if written.is_err() && is_ours_alone {
            // Locking has created it.
            let _ = path.canonicalize().and_then(std::fs::remove_file);
        }
        written.map(|()| games).context(&cannot)
    }

    fn edited(mut self, name: &str, old: Arc<[u8]>) -> Result<(Vec<u8>, u64)> {
        let mut reader = Reader::of_utf8(name, Cursor::new(old.clone())).silently();
        let mut new = Vec::new();
        let mut copied = 0;
        let mut games = memchr::memchr_iter(b'\n', &self.added).count() as u64;
        while let Some(logged) = reader.next() {
            let Some(record) = self.replaced.get_mut(&json_of(&logged?.record)?).and_then(Vec::pop) else {
                continue;
            };
            let span = reader.last_span();
            new.extend(&old[copied..span.start]);
            new.extend(record);
            copied = span.end;
            games += 1;
        }
        new.extend(&old[copied..]);
        if new.last().is_some_and(|&last| last != b'\n') {
            new.push(b'\n');
        }
        new.extend(self.added);
        Ok((new, games))
    }
}
