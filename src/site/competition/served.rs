//! Which games of its log a competition counts, read from its folder without a server.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use referee_rules::games;
use serde::{Deserialize, Serialize};

use super::folder::{self, DOSSIERS, Folder, LOG};
use super::results::{Version, is_planned};
use super::roster::Dossier;
use crate::arena::{Settings, Setup};
use crate::error::{Error, Result};
use crate::log::{Limits, Record, Start};

const SCHEDULE: &str = "state/schedule.json";

/// The terms of the last start.
#[derive(Serialize, Deserialize)]
struct Schedule {
    game: String,
    start: Start,
    opening_plies: usize,
    limits: Limits,
    seed: u64,
    games_each: u64,
    /// As [`Dossier::test`].
    test: String,
}

pub fn store_schedule(folder: &Folder, setup: &Setup, seed: u64, games_each: u64, test: &str) -> Result<()> {
    let schedule = Schedule {
        game: setup.game.name().into(),
        start: Start { board: setup.start.board.clone(), player: setup.start.player },
        opening_plies: setup.opening_plies,
        limits: setup.limits,
        seed,
        games_each,
        test: test.into(),
    };
    folder::store(&folder.join(SCHEDULE), &schedule)
}

impl Schedule {
    fn load(path: &Path) -> Result<(Self, Setup)> {
        let schedule: Self = folder::load(path)?;
        let wrong = |why: String| Error::input(format!("{}: {why}", path.display()));
        let game = games::by_name(&schedule.game).map_err(wrong)?;
        let start = game.position(schedule.start.board.clone(), schedule.start.player).map_err(wrong)?;
        let mut setup = Settings::default().setup_from(game, start, true)?;
        setup.opening_plies = schedule.opening_plies;
        setup.limits = schedule.limits;
        Ok((schedule, setup))
    }
}

pub struct Served {
    /// `None` in a folder that was last served by a release that did not store it.
    schedule: Option<(Schedule, Setup)>,
    versions: HashSet<Version>,
}

impl Served {
    /// The log of the competition in this folder, if it holds one.
    pub fn log_in(folder: &Path) -> Option<PathBuf> {
        folder.join(DOSSIERS).is_dir().then(|| folder.join(LOG))
    }

    /// The folder of the competition whose log this is, if it is one.
    pub fn folder_of(log: &Path) -> Option<PathBuf> {
        let log = log.canonicalize().ok()?;
        log.parent().filter(|folder| Self::log_in(folder).as_ref() == Some(&log)).map(Path::to_owned)
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(SCHEDULE);
        let schedule = path.exists().then(|| Schedule::load(&path)).transpose()?;
        let mut versions = HashSet::new();
        for file in folder::list(&folder.join(DOSSIERS))? {
            let Dossier { name, test, entry, .. } = folder::load(&file)?;
            if schedule.as_ref().is_none_or(|(schedule, _)| schedule.test == test) {
                versions
                    .extend(entry.and_then(|entry| entry.digest).map(|digest| Version::of(&name, &digest)));
            }
        }
        Ok(Self { schedule, versions })
    }

    pub fn counts(&self, record: &Record) -> bool {
        let plans = |(schedule, setup): &(Schedule, Setup)| {
            is_planned(record, setup, schedule.seed, schedule.games_each)
        };
        record.bots.iter().all(|bot| self.versions.contains(&Version::logged(bot)))
            && self.schedule.as_ref().is_none_or(plans)
    }
}
