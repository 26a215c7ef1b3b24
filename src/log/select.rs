//! Finding one game in a log.

use std::path::Path;

use super::{Logged, Reader};
use crate::error::{Error, Result};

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
                    "{log}: the ids on {lines} both begin with {prefix}; give more of it"
                )));
            }
        }
    }
    found.ok_or_else(|| match prefix {
        Some(prefix) => Error::input(format!("{log} holds no game whose id begins with {prefix}")),
        None => Error::input(format!("{log} holds no game")),
    })
}
