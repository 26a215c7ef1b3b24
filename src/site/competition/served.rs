//! Which games of its log a competition counts, read from its folder without a server.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use referee_rules::games;
use serde::{Deserialize, Serialize};

use super::folder::{self, ACCOUNTS, Folder, LOG};
use super::roster::Account;
use crate::error::{Error, Result};
use crate::game::Limits;
use crate::hash::Hash;
use crate::log::{Record, Start};
use crate::plan::{Ids, Schedule, Version};
use crate::process::Host;
use crate::settings::{Settings, describe_limits};

const SCHEDULE: &str = "state/schedule.json";

/// The schedule of the last start.
#[derive(Serialize, Deserialize)]
struct StoredSchedule {
    game: String,
    /// A built-in game has a start, and a user's game a fingerprint, so that it need not be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<Start>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    opening_plies: usize,
    limits: Limits,
    seed: u64,
    games_each: u64,
    /// As [`Account::test`].
    test: String,
}

pub fn store_schedule(folder: &Folder, schedule: &Schedule, test: &str) -> Result<()> {
    let setup = &schedule.setup;
    let stored = StoredSchedule {
        game: setup.game.name().into(),
        start: setup
            .own()
            .is_none()
            .then(|| Start { board: setup.start.board.clone(), player: setup.start.player }),
        fingerprint: setup.own().map(|own| own.fingerprint(&setup.start)),
        opening_plies: setup.opening_plies,
        limits: setup.limits,
        seed: schedule.seed,
        games_each: schedule.games.unwrap_or(0),
        test: test.into(),
    };
    folder::store(&folder.join(SCHEDULE), &stored)
}

/// The ids of the schedule's games, and its `test`.
fn load_schedule(path: &Path) -> Result<(Ids, String)> {
    let StoredSchedule { game, start, fingerprint, opening_plies, limits, seed, games_each, test } =
        folder::load(path)?;
    if let Some(fingerprint) = fingerprint {
        let describe = |hash: Hash| describe_limits(hash.field(fingerprint), opening_plies, limits);
        return Ok((Ids::new(describe, seed, Some(games_each)), test));
    }
    let wrong = |why: String| Error::input(format!("{}: {why}", path.display()));
    let game = games::by_name(&game).map_err(wrong)?;
    let start =
        start.map_or(Err("it has no `start`".into()), |start| game.position(start.board, start.player));
    let mut setup = Settings::default().setup_from(Host::probe(), game, start.map_err(wrong)?)?;
    (setup.opening_plies, setup.limits) = (opening_plies, limits);
    Ok((Ids::new(|hash| setup.describe(hash), seed, Some(games_each)), test))
}

pub struct Served {
    /// `None` in a folder that was last served by a release that did not store it.
    ids: Option<Ids>,
    versions: HashSet<Version>,
}

impl Served {
    /// The log of the competition in this folder, if it holds one.
    pub fn log_in(folder: &Path) -> Option<PathBuf> {
        folder.join(ACCOUNTS).is_dir().then(|| folder.join(LOG))
    }

    /// The folder of the competition whose log this is, if it is one.
    pub fn folder_of(log: &Path) -> Option<PathBuf> {
        let log = log.canonicalize().ok()?;
        log.parent().filter(|folder| Self::log_in(folder).as_ref() == Some(&log)).map(Path::to_owned)
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(SCHEDULE);
        let (ids, last_test) = path.exists().then(|| load_schedule(&path)).transpose()?.unzip();
        let mut versions = HashSet::new();
        for file in folder::list(&folder.join(ACCOUNTS))? {
            let Account { name, test, entry, .. } = folder::load(&file)?;
            if last_test.as_ref().is_none_or(|last| *last == test) {
                versions.extend(
                    entry
                        .and_then(|entry| entry.digest)
                        .map(|digest| Version::new(&name, Some(&digest), None)),
                );
            }
        }
        Ok(Self { ids, versions })
    }

    pub fn counts(&self, record: &Record) -> bool {
        record.bots.iter().all(|bot| self.versions.contains(&Version::logged(bot)))
            && self.ids.as_ref().is_none_or(|ids| ids.has(record))
    }
}
