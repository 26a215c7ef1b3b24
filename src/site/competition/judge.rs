//! Builds each entry and upload, and has it qualify.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::folder::QUALIFYING;
use super::roster::{Dossier, Failure, Roster, Submission};
use super::{Competition, NAP, RETRY, warn};
use crate::arena::pool::locked;
use crate::entrant::{Entrant, Spec};
use crate::error::{Result, Unfit};
use crate::output::note;
use crate::site::snapshot::Status;
use crate::view::public;

/// A submission that a judge has taken.
struct Case {
    name: String,
    path: PathBuf,
    is_upload: bool,
    /// It qualified before a restart, and only has to be made ready.
    has_qualified: bool,
}

impl Case {
    /// `None` if it has been replaced since.
    fn within<'a>(&self, dossier: &'a mut Dossier) -> Option<&'a mut Submission> {
        let all = if self.is_upload { &mut dossier.uploads[..] } else { dossier.entry.as_mut_slice() };
        all.iter_mut().find(|submission| submission.path == self.path && submission.is_taken)
    }

    /// For what need not outlast a restart.
    fn touch(&self, roster: &mut Roster, change: impl FnOnce(&mut Submission)) {
        roster.dossiers.get_mut(&self.name).and_then(|dossier| self.within(dossier)).map(change);
        roster.revision += 1;
    }

    /// Those that only have to be made ready come first, and then the oldest. A name's uploads keep their order.
    fn next(roster: &mut Roster) -> Option<Self> {
        let open = roster.dossiers.values_mut().flat_map(|Dossier { name, entry, uploads, .. }| {
            let entry =
                entry.as_mut().filter(|entry| entry.status() != Status::Failed && entry.entrant.is_none());
            let upload = uploads.iter_mut().find(|upload| !upload.status().is_settled());
            [(entry, false), (upload, true)]
                .into_iter()
                .filter_map(|(one, is_upload)| Some((&*name, one?, is_upload)))
        });
        let is_due =
            |one: &Submission| !one.is_taken && one.not_before.is_none_or(|time| time <= Instant::now());
        let order = |one: &Submission| (one.digest.is_none(), one.progress.time.clone());
        let (name, one, is_upload) =
            open.filter(|(_, one, _)| is_due(one)).min_by_key(|(_, one, _)| order(one))?;
        one.is_taken = true;
        Some(Self {
            name: name.clone(),
            path: one.path.clone(),
            is_upload,
            has_qualified: one.digest.is_some(),
        })
    }
}

impl Failure {
    /// The detail may quote a command, a path or source, so only a limit that stopped a build is told.
    pub(super) fn unfit(Unfit { detail, .. }: Unfit) -> Self {
        let first_line = detail.lines().next().unwrap_or_default();
        let why = match first_line.rsplit_once("` was stopped: ") {
            _ if first_line.starts_with("it does not start ") => "It does not start.".into(),
            Some((_, limit)) => format!("Its build was stopped: {}.", public::text(limit)),
            None if first_line.starts_with("the build ") => "It failed to build.".into(),
            None if first_line.starts_with("it declines ") => "It declines this game.".into(),
            None => "It cannot be run.".into(),
        };
        Self { why, detail, lost_game: None, is_unfit: true }
    }
}

impl Competition {
    pub(super) fn judge(&self) {
        while self.goes_on() {
            let Some(case) = Case::next(&mut locked(&self.roster)) else {
                self.rest(NAP);
                continue;
            };
            if let Err(error) = self.examine(&case).and_then(|verdict| self.settle(&case, verdict)) {
                warn(&format!("{} cannot be judged for now", case.name), &error);
                case.touch(&mut locked(&self.roster), |submission| {
                    (submission.is_taken, submission.not_before) = (false, Some(Instant::now() + RETRY));
                    submission.progress.status =
                        if case.has_qualified { Status::Qualified } else { Status::Waiting };
                });
            }
        }
    }

    fn examine(&self, case: &Case) -> Result<Result<Arc<Entrant>, Failure>> {
        let show = |status| {
            if !case.has_qualified {
                case.touch(&mut locked(&self.roster), |submission| submission.progress.status = status);
            }
        };
        show(Status::Building);
        let path = self.folder.join(&case.path);
        let argument = Path::new(".").join(path.file_name().unwrap_or_default());
        let mut spec = Spec::parse(&argument.to_string_lossy(), path.parent().unwrap_or(&path));
        spec.name.clone_from(&case.name);
        let entrant = match Unfit::apart(Entrant::prepare(&spec, &self.setup.workshop(true)))? {
            Ok(entrant) => Arc::new(entrant),
            Err(unfit) => return Ok(Err(Failure::unfit(unfit))),
        };
        if case.has_qualified {
            return Ok(Ok(entrant));
        }
        show(Status::Qualifying);
        let Some((failure, lost_game)) = self.qualifier.test(&entrant, &self.has_stopped)? else {
            return Ok(Ok(entrant));
        };
        lost_game.iter().try_for_each(|record| self.shelve(QUALIFYING, record))?;
        Ok(Err(Failure { lost_game: lost_game.and_then(|record| record.id), ..failure }))
    }

    fn settle(&self, case: &Case, verdict: Result<Arc<Entrant>, Failure>) -> Result<()> {
        let mut roster = locked(&self.roster);
        let is_as_before = |entrant: &Entrant| {
            let entry = roster.dossiers.get(&case.name).and_then(|dossier| dossier.entry.as_ref());
            case.has_qualified && entry.is_some_and(|entry| entry.digest.as_ref() == Some(&entrant.digest))
        };
        let promoted = match &verdict {
            Ok(entrant) if is_as_before(entrant) => {
                case.touch(&mut roster, |entry| entry.pass(entrant.clone()));
                return Ok(());
            }
            Ok(_) if case.is_upload => Some(self.promote(&case.name, &case.path)?),
            _ => None,
        };
        roster.change(&case.name, |dossier| {
            let Some(submission) = case.within(dossier) else { return };
            match verdict {
                Err(failure) => {
                    // Where the copy lies means nothing to its author.
                    let home = self.folder.join(&case.path).with_file_name("").to_string_lossy().into_owned();
                    let detail = failure.detail.replace(&format!("{home}./"), "").replace(&home, "");
                    submission.fail(&case.name, Failure { detail, ..failure });
                }
                Ok(entrant) => {
                    note!("{} has qualified.", case.name);
                    submission.pass(entrant);
                }
            }
            if let Some((mark, path)) = promoted {
                let entry = Submission { path, entrant: submission.entrant.take(), ..submission.clone() };
                (dossier.mark, dossier.entry) = (mark, Some(entry));
            }
        });
        Ok(())
    }
}
