//! Which games of its log a competition counts, read from its folder without a server.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use referee_rules::games;
use serde::{Deserialize, Serialize};

use super::folder::{self, ACCOUNTS, Folder, LOG};
use super::roster::Account;
use crate::error::{Error, Result};
use crate::game::Limits;
use crate::log::{Record, Start};
use crate::plan::{Schedule, Version};
use crate::process::Host;
use crate::settings::Settings;

const SCHEDULE: &str = "state/schedule.json";

/// The schedule of the last start.
#[derive(Serialize, Deserialize)]
struct StoredSchedule {
    game: String,
    start: Start,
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
        start: Start { board: setup.start.board.clone(), player: setup.start.player },
        opening_plies: setup.opening_plies,
        limits: setup.limits,
        seed: schedule.seed,
        games_each: schedule.games.unwrap_or(0),
        test: test.into(),
    };
    folder::store(&folder.join(SCHEDULE), &stored)
}

/// The schedule, and its `test`.
fn load_schedule(path: &Path) -> Result<(Schedule, String)> {
    let stored: StoredSchedule = folder::load(path)?;
    let wrong = |why: String| Error::input(format!("{}: {why}", path.display()));
    let game = games::by_name(&stored.game).map_err(wrong)?;
    let start = game.position(stored.start.board, stored.start.player).map_err(wrong)?;
    let mut setup = Settings::default().setup_from(Host::probe(), game, start)?;
    setup.opening_plies = stored.opening_plies;
    setup.limits = stored.limits;
    Ok((
        Schedule {
            setup: setup.into(),
            run: String::new(),
            seed: stored.seed,
            games: Some(stored.games_each),
        },
        stored.test,
    ))
}

pub struct Served {
    /// `None` in a folder that was last served by a release that did not store it.
    schedule: Option<Schedule>,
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
        let (schedule, last_test) = path.exists().then(|| load_schedule(&path)).transpose()?.unzip();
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
        Ok(Self { schedule, versions })
    }

    pub fn counts(&self, record: &Record) -> bool {
        record.bots.iter().all(|bot| self.versions.contains(&Version::logged(bot)))
            && self.schedule.as_ref().is_none_or(|schedule| schedule.has(record))
    }
}
