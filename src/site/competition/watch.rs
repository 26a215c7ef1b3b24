//! Takes the changes in `bots/`, each once it has come to rest, and those in `competition.toml`.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

use super::account::{Failure, Submission};
use super::config::{self, Notice};
use super::entry::{self, Sighting};
use super::folder::BOTS;
use super::{Competition, RETRY, timestamp, warn};
use crate::error::{Context, Error, Result};
use crate::process::machine;
use crate::sync::locked;

/// An entry that has not changed for so long, and that nobody has open for writing, is whole.
const REST: Duration = Duration::from_secs(2);
const BETWEEN_LOOKS: Duration = Duration::from_millis(400);

/// For each name that has changed: its mark, and since when it has had that.
type Changes = HashMap<String, (String, Instant)>;

impl Competition {
    pub(super) fn watch(&self) -> Result<()> {
        // The first start takes the folder as it is, even after the close.
        let first_start = locked(&self.roster).accounts.is_empty().then(SystemTime::now);
        let (mut changes, mut settings_read) = (Changes::new(), None);
        // The close for which `bots/` has been found at rest.
        let mut shut_for = None;
        loop {
            self.read_notice(&mut settings_read);
            let (began, close) = (Instant::now(), locked(&self.notice).close);
            let is_closed = close.is_some_and(|close| close <= SystemTime::now());
            let mut pause = BETWEEN_LOOKS;
            if !is_closed || shut_for != close {
                self.is_shut.store(false, Ordering::SeqCst);
                match self.look(close.and_then(|close| first_start.max(Some(close))), &mut changes) {
                    Ok(()) if is_closed && changes.is_empty() => {
                        shut_for = close;
                        self.is_shut.store(true, Ordering::SeqCst);
                    }
                    Ok(()) => pause = (5 * began.elapsed()).clamp(BETWEEN_LOOKS, RETRY),
                    Err(error) => {
                        warn("cannot read the changes in bots/ for now", &error);
                        pause = RETRY;
                    }
                }
            }
            self.pause(pause)?;
        }
    }

    /// `read` is when the file had changed as it was last read. While an editor saves it, it may be gone or empty,
    /// which must not reopen the entries: so it has to rest like an entry.
    fn read_notice(&self, read: &mut Option<SystemTime>) {
        let mut notice = locked(&self.notice);
        let changed = || self.folder.join(config::FILE).metadata().ok().map(|file| entry::changed(&file));
        let before = changed();
        if before == *read || before.is_none_or(|time| time.elapsed().is_ok_and(|rest| rest < REST)) {
            return;
        }
        let loaded = Notice::load(self.folder.path());
        if changed() == before {
            *read = before;
            match loaded {
                Ok(loaded) => *notice = loaded,
                Err(error) => warn("the settings have a mistake, so none of your changes is applied", &error),
            }
        }
    }

    fn look(&self, deadline: Option<SystemTime>, changes: &mut Changes) -> Result<()> {
        let entries = entry::list(&self.folder)?;
        let bots = self.folder.join(BOTS).canonicalize().system("cannot find bots/")?;
        let last_removal = entry::changed(&bots.metadata().system("cannot look at bots/")?);
        let roster = locked(&self.roster);
        let taken: HashMap<_, _> =
            roster.accounts.iter().map(|(name, one)| (name.clone(), one.mark.clone())).collect();
        drop(roster);
        let (earlier, mut being_written, mut outcome) = (std::mem::take(changes), None, Ok(()));
        for name in entries.keys().chain(taken.keys()).collect::<BTreeSet<_>>() {
            let paths = entries.get(name).map_or(&[][..], Vec::as_slice);
            let sighting = Sighting::of(paths)?;
            let is_late =
                deadline.is_some_and(|deadline| sighting.last_change().unwrap_or(last_removal) > deadline);
            if is_late || sighting.mark == taken.get(name).map_or("", String::as_str) {
                continue;
            }
            let since = earlier
                .get(name)
                .filter(|(mark, _)| *mark == sighting.mark)
                .map_or_else(Instant::now, |one| one.1);
            changes.insert(name.clone(), (sighting.mark.clone(), since));
            if since.elapsed() < REST || self.check_running().is_err() {
                continue;
            }
            let open = being_written.get_or_insert_with(|| machine::files_being_written(&bots));
            let is_own = |file: &PathBuf| {
                paths.iter().filter_map(|path| path.file_name()).any(|own| file.starts_with(bots.join(own)))
            };
            if !open.iter().any(is_own) {
                outcome = outcome.and(self.take(name, paths, &sighting));
            }
        }
        outcome
    }

    fn take(&self, name: &str, paths: &[PathBuf], sighting: &Sighting) -> Result<()> {
        let refused = |why: &str, detail| Err(Failure { why: why.into(), detail, ..Failure::default() });
        let copy = match &sighting.flaw {
            _ if sighting.mark.is_empty() => None,
            Some(flaw) => Some(refused(flaw, String::new())),
            None => Some(match sighting.copy(&self.folder) {
                Err(Error::Input(detail)) => refused("Some of its files cannot be read.", detail),
                copy => Ok(copy?),
            }),
        };
        // Under the lock, since an upload that qualifies changes `bots/` too.
        let mut roster = locked(&self.roster);
        let now = entry::list(&self.folder)?.remove(name).unwrap_or_default();
        if now != paths || Sighting::of(paths)?.mark != sighting.mark {
            return Ok(());
        }
        let old = roster.accounts.get(name).and_then(|account| account.entry.as_ref());
        let is_as_before = match (old, &copy) {
            (Some(old), Some(Ok(path))) => entry::is_same_copy(&self.folder, &old.path, path)?,
            _ => false,
        };
        roster.change(name, |account| {
            account.mark.clone_from(&sighting.mark);
            let new = |path| Submission::new(path, timestamp(SystemTime::now()));
            if is_as_before {
                return;
            }
            account.entered = None;
            match copy {
                None => {
                    tracing::info!("{name} was removed.");
                    account.entry = None;
                }
                Some(Ok(path)) => account.entry = Some(new(path)),
                Some(Err(failure)) => {
                    account.entry = Some(new(PathBuf::new()));
                    account.fail_entry(failure);
                }
            }
        });
        Ok(())
    }
}
