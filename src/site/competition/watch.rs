//! Takes the changes in `bots/`, each once it has come to rest.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

use super::entry::{self, Sighting};
use super::folder::BOTS;
use super::roster::{Failure, Submission};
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
        let is_first = locked(&self.roster).accounts.is_empty();
        let deadline = self.close.map(|close| if is_first { close.max(SystemTime::now()) } else { close });
        let mut changes = Changes::new();
        loop {
            let (began, was_closed) = (Instant::now(), self.is_closed());
            let pause = match self.look(deadline, &mut changes) {
                Ok(()) if was_closed && changes.is_empty() => {
                    self.is_shut.store(true, Ordering::SeqCst);
                    return Ok(());
                }
                Ok(()) => (5 * began.elapsed()).clamp(BETWEEN_LOOKS, RETRY),
                Err(error) => {
                    warn("cannot take the changes in bots/ for now", &error);
                    RETRY
                }
            };
            self.pause(pause)?;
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
        roster.change(name, |account| {
            account.mark.clone_from(&sighting.mark);
            let new = |path| Submission::new(path, timestamp(SystemTime::now()));
            match copy {
                None => {
                    tracing::info!("{name} was removed.");
                    account.entry = None;
                }
                Some(Ok(path)) if account.entry.as_ref().is_some_and(|entry| entry.path == path) => {}
                Some(Ok(path)) => account.entry = Some(new(path)),
                Some(Err(failure)) => account.entry.insert(new(PathBuf::new())).fail(name, failure),
            }
        });
        Ok(())
    }
}
