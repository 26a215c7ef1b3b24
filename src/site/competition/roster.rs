//! Who is in the competition. Each name's account is a file, so a restart forgets nothing.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::account::{Account, Submission};
use super::folder::{self, ACCOUNTS, COPIES, Folder};
use super::practice::Practice;
use super::warn;
use crate::error::Result;
use crate::hash::Hash;
use crate::plan::Version;
use crate::program::Entrant;
use crate::site::route::slug;
use crate::site::snapshot::{Participant, Status};

pub struct Roster {
    folder: Folder,
    test: String,
    pub accounts: BTreeMap<String, Account>,
    /// The organiser's bots, which play but take no rank.
    pub house: Vec<Arc<Entrant>>,
    /// Counts the changes that the public can see.
    pub revision: u64,
}

impl Roster {
    /// Verdicts that were reached under another `test` do not count.
    pub fn load(folder: &Folder, test: String, retries_unfit: bool) -> Result<Self> {
        let (mut accounts, mut is_new_test) = (BTreeMap::new(), false);
        for file in folder::list(&folder.join(ACCOUNTS))? {
            let mut account: Account = folder::load(&file)?;
            account.number_versions();
            if account.test != test {
                account.change_test(&test);
                is_new_test |= account.entry.as_ref().is_some_and(|entry| !entry.status().is_settled());
                folder::store(&file, &account)?;
            }
            let is_void =
                |entry: &Submission| !entry.status().is_settled() || (entry.is_unfit && retries_unfit);
            account
                .entry
                .iter_mut()
                .filter(|entry| entry.has_source() && is_void(entry))
                .for_each(Submission::reopen);
            let versions = account.placed.iter_mut().chain(&mut account.uploads);
            versions.filter(|version| !version.status().is_settled()).for_each(Submission::reopen);
            account.practice.iter_mut().for_each(Practice::reopen);
            accounts.insert(account.name.clone(), account);
        }
        if is_new_test {
            tracing::warn!(
                "the game, the time limits or the test for qualifying has changed. Every entry must qualify \
                 again, and games under other settings do not count. To get those games back, start again \
                 with the earlier settings and game files"
            );
        }
        let copied = accounts.values().flat_map(|account| account.entry.iter().chain(&account.placed));
        let used: HashSet<_> = copied.filter_map(|one| Some(folder.join(one.path.parent()?))).collect();
        for copy in std::fs::read_dir(folder.join(COPIES)).into_iter().flatten().flatten() {
            if !used.contains(&copy.path()) {
                // It only takes up room.
                let _ = std::fs::remove_dir_all(copy.path());
            }
        }
        Ok(Self { folder: folder.clone(), test, accounts, house: Vec::new(), revision: 0 })
    }

    /// Changes a name's account, and stores it. If that fails, the change holds until a restart.
    pub fn try_change(&mut self, name: &str, change: impl FnOnce(&mut Account)) -> Result<()> {
        self.revision += 1;
        self.change_privately(name, change)
    }

    /// For a change that matters to nobody else.
    pub fn change_privately(&mut self, name: &str, change: impl FnOnce(&mut Account)) -> Result<()> {
        let new = || Account { name: name.into(), test: self.test.clone(), ..Account::default() };
        let account = self.accounts.entry(name.into()).or_insert_with(new);
        change(account);
        folder::store(&self.folder.join(ACCOUNTS).join(format!("{}.json", slug(name))), account)
    }

    pub fn change(&mut self, name: &str, change: impl FnOnce(&mut Account)) {
        self.try_change(name, change).unwrap_or_else(|error| warn(name, &error));
    }

    fn playing(&self) -> impl Iterator<Item = (&str, &Submission)> {
        self.accounts.iter().filter_map(|(name, account)| Some((name.as_str(), account.playing()?)))
    }

    /// Those that are in the competition, whether or not they are built yet.
    pub fn versions(&self) -> impl Iterator<Item = Version> {
        let entries = self.playing().map(|(name, entry)| Version::new(name, entry.digest.as_deref(), None));
        entries.chain(self.house.iter().map(|bot| Version::of(bot)))
    }

    /// A hash of the entries that are in the competition.
    pub fn field(&self) -> String {
        self.playing()
            .fold(Hash::new("field"), |hash, (name, entry)| hash.field(name).fields(&entry.digest))
            .hex()
    }

    /// Those that can play now, the newest first.
    pub fn entrants(&self) -> Vec<Arc<Entrant>> {
        let mut entries: Vec<_> = self.playing().map(|(_, entry)| entry).collect();
        entries.sort_by(|one, other| other.state.time.cmp(&one.state.time));
        entries.into_iter().flat_map(|entry| &entry.entrant).chain(&self.house).cloned().collect()
    }

    pub fn entrant(&self, name: &str) -> Option<Arc<Entrant>> {
        let house = self.house.iter().find(|bot| bot.name == name);
        house.or_else(|| self.accounts.get(name)?.playing()?.entrant.as_ref()).cloned()
    }

    pub fn is_judged(&self) -> bool {
        self.accounts.values().all(|account| {
            account.unsettled().is_none() && account.entry.iter().all(|entry| entry.status().is_settled())
        })
    }

    /// Whether all that are in the competition can play.
    pub fn is_rebuilt(&self) -> bool {
        self.playing().all(|(_, entry)| entry.entrant.is_some())
    }

    /// Whether every entry either can play or has failed.
    pub fn is_ready(&self) -> bool {
        let mut entries = self.accounts.values().flat_map(|account| &account.entry);
        entries.all(|entry| entry.entrant.is_some() || entry.status() == Status::Failed)
    }

    pub fn participants(&self, hides_failures: bool) -> Vec<Participant> {
        let house = self.house.iter().map(|bot| Participant::of_the_house(&bot.name));
        self.accounts
            .values()
            .filter_map(|account| account.participant(hides_failures))
            .chain(house)
            .collect()
    }
}
