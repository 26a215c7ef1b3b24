//! Finding games in a log.

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use super::{Logged, Reader, Record};
use crate::error::{Context, Error, Result};
use crate::game::Finish;

/// Each field is the flag of its name.
#[derive(Default)]
pub struct Filter {
    pub lost_by: Option<String>,
    pub forfeits: bool,
}

impl Filter {
    pub fn is_set(&self) -> bool {
        self.lost_by.is_some() || self.forfeits
    }

    /// With both, the forfeit must be that bot's.
    pub fn accepts(&self, record: &Record) -> bool {
        let result = &record.result;
        let Some(name) = &self.lost_by else { return !self.forfeits || !result.forfeits.is_empty() };
        let has_lost =
            |seat| result.has_forfeited(seat) || (!self.forfeits && result.finish(seat) == Finish::Loss);
        !record.is_unfinished
            && (0..record.bots.len()).any(|seat| record.name(seat) == name && has_lost(seat))
    }
}

/// The game whose id begins with `prefix`, or without one the last game.
pub fn find(path: &Path, prefix: Option<&str>) -> Result<Logged> {
    let (mut found, log): (Option<Logged>, _) = (None, path.display());
    for logged in Reader::open(path)? {
        let logged = logged?;
        let Some(prefix) = prefix else {
            found = Some(logged);
            continue;
        };
        if !logged.record.id.as_ref().is_some_and(|id| id.to_lowercase().starts_with(&prefix.to_lowercase()))
        {
            continue;
        }
        match &found {
            None => found = Some(logged),
            Some(first) if first.record.id == logged.record.id => {}
            Some(first) => {
                let lines = format!("lines {} and {}", first.line, logged.line);
                return Err(Error::input(format!(
                    "{log}: the ids on {lines} both begin with {prefix}; give more of the id"
                )));
            }
        }
    }
    found.ok_or_else(|| match prefix {
        Some(prefix) => Error::input(format!("{log} has no game whose id begins with {prefix}")),
        None => Error::input(format!("{log} has no games")),
    })
}

/// What `pick` gives for the last game for which it gives anything. It reads only as much of the end as it must.
pub fn find_last<T>(path: &Path, pick: impl Fn(&Record) -> Option<T>) -> Result<Option<T>> {
    let cannot = format!("cannot read the log {}", path.display());
    let mut length = 1 << 16;
    loop {
        let mut file = File::open(path).context(&cannot)?;
        let start = file.metadata().context(&cannot)?.len().saturating_sub(length);
        file.seek(SeekFrom::Start(start)).context(&cannot)?;
        // The first line may be only the end of one.
        let games = Reader::new("", file).silently().flatten();
        let last = games.filter_map(|logged| pick(&logged.record)).last();
        if last.is_some() || start == 0 {
            return Ok(last);
        }
        length *= 16;
    }
}
