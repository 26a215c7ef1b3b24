//! Builds each entry and upload, and has it qualify.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::folder::QUALIFYING;
use super::roster::{Account, Failure, Roster, Submission};
use super::{Competition, POLL_INTERVAL, RETRY, warn};
use crate::arena::Pool;
use crate::error::{Cause, Error, Result, Unfit};
use crate::program::{Entrant, Spec};
use crate::site::snapshot::Status;
use crate::sync::locked;
use crate::view::public;

/// A submission that a judge has taken.
struct Assignment {
    name: String,
    path: PathBuf,
    is_upload: bool,
    /// It qualified before a restart, and only has to be made ready.
    has_qualified: bool,
}

impl Assignment {
    /// `None` if it has been replaced since.
    fn within<'a>(&self, account: &'a mut Account) -> Option<&'a mut Submission> {
        let all = if self.is_upload { &mut account.uploads[..] } else { account.entry.as_mut_slice() };
        all.iter_mut().find(|submission| submission.path == self.path && submission.is_taken)
    }

    /// For what need not outlast a restart.
    fn touch(&self, roster: &mut Roster, change: impl FnOnce(&mut Submission)) {
        roster.accounts.get_mut(&self.name).and_then(|account| self.within(account)).map(change);
        roster.revision += 1;
    }

    /// Those that only have to be made ready come first, and then the oldest. A name's uploads keep their order.
    fn next(roster: &mut Roster) -> Option<Self> {
        let open = roster.accounts.values_mut().flat_map(|Account { name, entry, uploads, .. }| {
            let entry =
                entry.as_mut().filter(|entry| entry.status() != Status::Failed && entry.entrant.is_none());
            let upload = uploads.iter_mut().find(|upload| !upload.status().is_settled());
            [(entry, false), (upload, true)]
                .into_iter()
                .filter_map(|(one, is_upload)| Some((&*name, one?, is_upload)))
        });
        let is_due =
            |one: &Submission| !one.is_taken && one.not_before.is_none_or(|time| time <= Instant::now());
        let order = |one: &Submission| (one.digest.is_none(), one.state.time.clone());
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
    pub(super) fn unfit(Unfit { cause, detail, .. }: Unfit) -> Self {
        let why = match cause {
            Cause::BuildStopped(limit) => format!("Its build was stopped: {}.", public::text(&limit)),
            Cause::BuildFailed => "It failed to build.".into(),
            Cause::Declines => "It declines this game.".into(),
            Cause::NoStart => "It does not start.".into(),
            Cause::CannotRun => "It cannot be run.".into(),
        };
        Self { why, detail, lost_game: None, is_unfit: true }
    }
}

impl Competition {
    pub(super) fn judge(&self) -> Result<()> {
        loop {
            self.check_running()?;
            let Some(assignment) = Assignment::next(&mut locked(&self.roster)) else {
                self.pause(POLL_INTERVAL)?;
                continue;
            };
            let _span = tracing::info_span!("judge", entrant = assignment.name).entered();
            if let Err(error) =
                self.examine(&assignment).and_then(|verdict| self.settle(&assignment, verdict))
            {
                warn(&format!("{} cannot be judged for now", assignment.name), &error);
                assignment.touch(&mut locked(&self.roster), |submission| {
                    (submission.is_taken, submission.not_before) = (false, Some(Instant::now() + RETRY));
                    submission.state.status =
                        if assignment.has_qualified { Status::Qualified } else { Status::Waiting };
                });
            }
        }
    }

    fn examine(&self, assignment: &Assignment) -> Result<Result<Arc<Entrant>, Failure>> {
        let show = |status| {
            if !assignment.has_qualified {
                assignment.touch(&mut locked(&self.roster), |submission| submission.state.status = status);
            }
        };
        show(Status::Building);
        let path = self.folder.join(&assignment.path);
        let argument = Path::new(".").join(path.file_name().unwrap_or_default());
        let mut spec = Spec::parse(&argument.to_string_lossy(), path.parent().unwrap_or(&path));
        spec.name.clone_from(&assignment.name);
        let entrant = match Unfit::apart(Entrant::prepare(&spec, &self.schedule.setup.builder(true)))? {
            Ok(entrant) => Arc::new(entrant),
            Err(unfit) => return Ok(Err(Failure::unfit(unfit))),
        };
        if assignment.has_qualified {
            return Ok(Ok(entrant));
        }
        show(Status::Qualifying);
        let failed =
            match self.qualifier.test(&entrant, Pool { jobs: 1, observer: &|_, _| self.check_running() }) {
                Err(error @ Error::Game(_)) => {
                    warn(&format!("{} gets in without having qualified", assignment.name), &error);
                    None
                }
                failed => failed?,
            };
        let Some((failure, lost_game)) = failed else { return Ok(Ok(entrant)) };
        lost_game.iter().try_for_each(|record| self.log_game(QUALIFYING, record))?;
        Ok(Err(Failure { lost_game: lost_game.and_then(|record| record.id), ..failure }))
    }

    fn settle(&self, assignment: &Assignment, verdict: Result<Arc<Entrant>, Failure>) -> Result<()> {
        let mut roster = locked(&self.roster);
        let is_as_before = |entrant: &Entrant| {
            let entry = roster.accounts.get(&assignment.name).and_then(|account| account.entry.as_ref());
            assignment.has_qualified
                && entry.is_some_and(|entry| entry.digest.as_ref() == Some(&entrant.digest))
        };
        let promoted = match &verdict {
            Ok(entrant) if is_as_before(entrant) => {
                assignment.touch(&mut roster, |entry| entry.pass(entrant.clone()));
                return Ok(());
            }
            Ok(_) if assignment.is_upload => Some(self.promote(&assignment.name, &assignment.path)?),
            _ => None,
        };
        roster.change(&assignment.name, |account| {
            let Some(submission) = assignment.within(account) else { return };
            match verdict {
                Err(failure) => {
                    // Where the copy lies means nothing to its author.
                    let home =
                        self.folder.join(&assignment.path).with_file_name("").to_string_lossy().into_owned();
                    let detail = failure.detail.replace(&format!("{home}./"), "").replace(&home, "");
                    submission.fail(&assignment.name, Failure { detail, ..failure });
                }
                Ok(entrant) => {
                    tracing::info!("{} has qualified.", assignment.name);
                    submission.pass(entrant);
                }
            }
            if let Some((mark, path)) = promoted {
                let entry = Submission { path, entrant: submission.entrant.take(), ..submission.clone() };
                (account.mark, account.entry) = (mark, Some(entry));
            }
        });
        Ok(())
    }
}
