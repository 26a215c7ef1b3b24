//! Who has entered what, and how it has fared. Each name's account is a file, so a restart forgets nothing.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::folder::{self, ACCOUNTS, COPIES, Folder};
use super::warn;
use crate::error::Result;
use crate::plan::Version;
use crate::program::Entrant;
use crate::site::route::slug;
use crate::site::snapshot::{Participant, Status, SubmissionState};
use crate::text;

/// One version of a bot, as an entry or an upload.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Submission {
    #[serde(flatten)]
    pub state: SubmissionState,
    /// Its file or folder, from the competition's. It never changes.
    pub path: PathBuf,
    /// The compiler's output or stderr, for the holder of the token.
    pub detail: String,
    /// Known once it has qualified.
    pub digest: Option<String>,
    /// Whether it failed before it played, as for want of a compiler, which a restart may have cured.
    pub is_unfit: bool,
    #[serde(skip)]
    pub entrant: Option<Arc<Entrant>>,
    /// Whether a judge has it.
    #[serde(skip)]
    pub is_taken: bool,
    #[serde(skip)]
    pub not_before: Option<Instant>,
}

#[derive(Default)]
pub struct Failure {
    /// For everybody.
    pub why: String,
    pub detail: String,
    pub lost_game: Option<String>,
    pub is_unfit: bool,
}

impl Submission {
    pub fn new(path: PathBuf, time: String) -> Self {
        Self { path, state: SubmissionState { time, ..SubmissionState::default() }, ..Self::default() }
    }

    pub fn status(&self) -> Status {
        self.state.status
    }

    fn reopen(&mut self) {
        *self = Self::new(self.path.clone(), self.state.time.clone());
    }

    pub fn pass(&mut self, entrant: Arc<Entrant>) {
        self.reopen();
        self.state.status = Status::Qualified;
        (self.digest, self.entrant) = (Some(entrant.digest.clone()), Some(entrant));
    }

    pub fn fail(&mut self, name: &str, Failure { why, detail, lost_game, is_unfit }: Failure) {
        tracing::info!(
            "{}",
            format!("{name} failed. {}\n{}", text::plain(&why), text::plain_lines(&detail, "  ")).trim_end()
        );
        self.reopen();
        (self.state.status, self.state.why, self.state.lost_game) = (Status::Failed, why, lost_game);
        (self.detail, self.is_unfit) = (detail, is_unfit);
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Account {
    pub name: String,
    /// A hash of the settings under which its entry was judged.
    pub test: String,
    /// The entry in `bots/` when it was last taken, as [`Sighting::mark`](super::entry::Sighting) has it.
    pub mark: String,
    pub entry: Option<Submission>,
    /// The oldest first.
    pub uploads: Vec<Submission>,
}

pub struct Roster {
    folder: Folder,
    test: String,
    pub accounts: BTreeMap<String, Account>,
    /// Counts the changes.
    pub revision: u64,
}

impl Roster {
    /// Verdicts that were reached under another `test` are void.
    pub fn load(folder: &Folder, test: String, retries_unfit: bool) -> Result<Self> {
        let (mut accounts, mut is_new_test) = (BTreeMap::new(), false);
        for file in folder::list(&folder.join(ACCOUNTS))? {
            let mut account: Account = folder::load(&file)?;
            if let Some(entry) = &mut account.entry {
                let is_void =
                    account.test != test || !entry.status().is_settled() || (entry.is_unfit && retries_unfit);
                is_new_test |= account.test != test;
                // One that could not even be copied has nothing to judge.
                if is_void && !entry.path.as_os_str().is_empty() {
                    entry.reopen();
                }
            }
            account
                .uploads
                .iter_mut()
                .filter(|upload| !upload.status().is_settled())
                .for_each(Submission::reopen);
            account.test.clone_from(&test);
            accounts.insert(account.name.clone(), account);
        }
        if is_new_test {
            tracing::warn!(
                "the game, the clock or --qualify is not as last time, so every entry is judged anew, and games under \
                 other settings do not count. To get them back, start again with the earlier flags and game files"
            );
        }
        let entries = accounts.values().filter_map(|account| account.entry.as_ref());
        let used: HashSet<_> = entries.filter_map(|entry| Some(folder.join(entry.path.parent()?))).collect();
        for copy in std::fs::read_dir(folder.join(COPIES)).into_iter().flatten().flatten() {
            if !used.contains(&copy.path()) {
                // It only takes up room.
                let _ = std::fs::remove_dir_all(copy.path());
            }
        }
        Ok(Self { folder: folder.clone(), test, accounts, revision: 0 })
    }

    /// Changes a name's account, and stores it. If that fails, the change holds until a restart.
    pub fn try_change(&mut self, name: &str, change: impl FnOnce(&mut Account)) -> Result<()> {
        let new = || Account { name: name.into(), test: self.test.clone(), ..Account::default() };
        let account = self.accounts.entry(name.into()).or_insert_with(new);
        change(account);
        self.revision += 1;
        folder::store(&self.folder.join(ACCOUNTS).join(format!("{}.json", slug(name))), account)
    }

    pub fn change(&mut self, name: &str, change: impl FnOnce(&mut Account)) {
        self.try_change(name, change).unwrap_or_else(|error| warn(name, &error));
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Submission)> {
        self.accounts.iter().filter_map(|(name, account)| Some((name.as_str(), account.entry.as_ref()?)))
    }

    /// Those that are in the competition.
    pub fn versions(&self) -> impl Iterator<Item = Version> {
        self.entries()
            .filter_map(|(name, entry)| Some(Version::new(name, Some(entry.digest.as_ref()?), None)))
    }

    pub fn is_judged(&self) -> bool {
        let mut all = self.accounts.values().flat_map(|account| account.entry.iter().chain(&account.uploads));
        all.all(|submission| submission.status().is_settled())
    }

    /// Whether every entry either can play or has failed.
    pub fn is_ready(&self) -> bool {
        self.entries().all(|(_, entry)| entry.entrant.is_some() || entry.status() == Status::Failed)
    }

    pub fn participants(&self) -> Vec<Participant> {
        let participant = |account: &Account| {
            let entry = account.entry.as_ref().map(|entry| entry.state.clone());
            let is_news = |upload: &&Submission| {
                upload.status() != Status::Qualified
                    && entry.as_ref().is_none_or(|entry| entry.time <= upload.state.time)
            };
            let upload = account.uploads.last().filter(is_news).map(|upload| upload.state.clone());
            Participant { name: account.name.clone(), entry, upload, ..Participant::default() }
        };
        self.accounts.values().map(participant).filter(|one| one.state().is_some()).collect()
    }
}
