//! Which games of its log a competition counts, read from its folder without a server.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use referee_rules::games;
use serde::{Deserialize, Serialize};

use super::account::Account;
use super::folder::{self, ACCOUNTS, Folder, LOG};
use crate::error::{Error, Result};
use crate::game::Limits;
use crate::hash::Hash;
use crate::log::{Record, Start};
use crate::plan::{Ids, Schedule, Version};
use crate::process::Host;
use crate::program::Entrant;
use crate::settings::{Settings, describe_play};
use crate::site::snapshot::Participant;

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
    /// The digest of the book of openings.
    #[serde(skip_serializing_if = "Option::is_none")]
    book: Option<String>,
    limits: Limits,
    seed: u64,
    /// `None` in a ladder.
    games_each: Option<u64>,
    /// The name and the digest of each.
    #[serde(default)]
    house: Vec<(String, String)>,
    /// As [`Account::test`].
    test: String,
}

pub fn store_schedule(
    folder: &Folder,
    schedule: &Schedule,
    test: &str,
    house: &[Arc<Entrant>],
) -> Result<()> {
    let setup = &schedule.setup;
    let stored = StoredSchedule {
        game: setup.game.name().into(),
        start: setup
            .own()
            .is_none()
            .then(|| Start { board: setup.start.board.clone(), player: setup.start.player }),
        fingerprint: setup.own().map(|own| own.fingerprint(&setup.start)),
        opening_plies: setup.opening_plies,
        book: setup.book_digest().map(String::from),
        limits: setup.limits,
        seed: schedule.seed,
        games_each: schedule.games,
        house: house.iter().map(|bot| (bot.name.clone(), bot.digest.clone())).collect(),
        test: test.into(),
    };
    folder::store(&folder.join(SCHEDULE), &stored)
}

impl StoredSchedule {
    /// `path` is where it is stored.
    fn ids(&self, path: &Path) -> Result<Ids> {
        let &Self { opening_plies, limits, seed, games_each, .. } = self;
        let describe = |start: Hash| describe_play(start, opening_plies, self.book.as_deref(), limits);
        if let Some(fingerprint) = &self.fingerprint {
            return Ok(Ids::new(|hash| describe(hash.field(fingerprint)), seed, games_each));
        }
        let wrong = |why: String| Error::input(format!("{}: {why}", path.display()));
        let game = games::by_name(&self.game).map_err(wrong)?;
        let Start { board, player } = self.start.clone().ok_or_else(|| wrong("it has no `start`".into()))?;
        let start = game.position(board, player).map_err(wrong)?;
        let setup = Settings::default().setup_from(Host::probe(), game, start)?;
        Ok(Ids::new(|hash| describe(setup.describe_start(hash)), seed, games_each))
    }
}

pub struct Served {
    /// `None` in a folder that was last served by a release that did not store it.
    ids: Option<Ids>,
    versions: HashSet<Version>,
    /// Those with a display name, and the house bots.
    pub known: Vec<Participant>,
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
        let schedule: Option<StoredSchedule> = path.exists().then(|| folder::load(&path)).transpose()?;
        let ids = schedule.as_ref().map(|schedule| schedule.ids(&path)).transpose()?;
        let mut served = Self { ids, versions: HashSet::new(), known: Vec::new() };
        for (name, digest) in schedule.iter().flat_map(|schedule| &schedule.house) {
            served.versions.insert(Version::new(name, Some(digest), None));
            served.known.push(Participant::of_the_house(name));
        }
        for file in folder::list(&folder.join(ACCOUNTS))? {
            let account: Account = folder::load(&file)?;
            let is_current = schedule.as_ref().is_none_or(|schedule| schedule.test == account.test);
            let Some(entry) = account.playing().filter(|_| is_current) else { continue };
            served.versions.insert(Version::new(&account.name, entry.digest.as_deref(), None));
            let Account { name, display_name, .. } = account;
            served.known.extend(display_name.is_some().then(|| Participant {
                name,
                display_name,
                ..Participant::default()
            }));
        }
        Ok(served)
    }

    pub fn counts(&self, record: &Record) -> bool {
        record.bots.iter().all(|bot| self.versions.contains(&Version::logged(bot)))
            && self.ids.as_ref().is_none_or(|ids| ids.has(record))
    }
}
