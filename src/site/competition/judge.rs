//! Builds each entry and upload, and has it qualify.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use super::account::{Account, Failure, Submission};
use super::folder::QUALIFYING;
use super::roster::Roster;
use super::{Competition, POLL_INTERVAL, RETRY, timestamp, warn};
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
    /// `None` for the entry itself.
    version: Option<usize>,
    /// It has qualified before, and only has to be made ready.
    has_qualified: bool,
}

fn submission(account: &mut Account, version: Option<usize>) -> Option<&mut Submission> {
    match version {
        Some(number) => account.version_mut(number),
        None => account.entry.as_mut(),
    }
}

impl Assignment {
    /// `None` if it has been replaced since.
    fn within<'a>(&self, account: &'a mut Account) -> Option<&'a mut Submission> {
        submission(account, self.version).filter(|one| one.path == self.path && one.is_taken)
    }

    /// For what need not outlast a restart.
    fn touch(&self, roster: &mut Roster, change: impl FnOnce(&mut Submission)) {
        roster.accounts.get_mut(&self.name).and_then(|account| self.within(account)).map(change);
        roster.revision += 1;
    }

    /// Those that only have to be made ready come first, and then the oldest. A name's uploads keep their order.
    fn next(roster: &mut Roster) -> Option<Self> {
        let open = roster.accounts.values().flat_map(|account| {
            let is_unready =
                |entry: &&Submission| entry.status() != Status::Failed && entry.entrant.is_none();
            let entry = account.entry.as_ref().filter(is_unready).map(|entry| (None, entry));
            let version =
                account.unsettled().and_then(|number| Some((Some(number), account.version(number)?)));
            entry.into_iter().chain(version).map(move |(version, one)| (account, version, one))
        });
        let now = Instant::now();
        let due = open.filter(|(_, _, one)| !one.is_taken && one.not_before.is_none_or(|time| time <= now));
        let (account, version, one) =
            due.min_by_key(|(account, _, one)| (!one.has_passed(&account.test), &one.state.time))?;
        let has_qualified = one.has_passed(&account.test);
        let taken = Self { name: account.name.clone(), path: one.path.clone(), version, has_qualified };
        submission(roster.accounts.get_mut(&taken.name)?, version)?.is_taken = true;
        Some(taken)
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
                assignment.touch(&mut locked(&self.roster), |one| {
                    (one.is_taken, one.not_before) = (false, Some(Instant::now() + RETRY));
                    one.state.status = if one.digest.is_some() { Status::Qualified } else { Status::Waiting };
                });
            }
        }
    }

    /// The bot at this path from the competition's folder.
    pub(super) fn spec(&self, name: &str, path: &Path) -> Spec {
        let path = self.folder.join(path);
        let argument = Path::new(".").join(path.file_name().unwrap_or_default());
        let mut spec = Spec::parse(&argument.to_string_lossy(), path.parent().unwrap_or(&path));
        spec.name = name.into();
        spec
    }

    pub(super) fn prepare(&self, name: &str, path: &Path) -> Result<Arc<Entrant>> {
        Entrant::prepare(&self.spec(name, path), &self.schedule.setup.builder(true)).map(Arc::new)
    }

    fn examine(&self, assignment: &Assignment) -> Result<Result<Arc<Entrant>, Failure>> {
        let Assignment { name, path, has_qualified, .. } = assignment;
        let show = |status| {
            if !has_qualified {
                assignment.touch(&mut locked(&self.roster), |submission| submission.state.status = status);
            }
        };
        if locked(&self.roster).house.iter().any(|bot| bot.name == *name) {
            return Ok(Err(Failure { is_unfit: true, ..Failure::because("A house bot has this name.") }));
        }
        show(Status::Building);
        let entrant = match Unfit::apart(self.prepare(name, path))? {
            Ok(entrant) => entrant,
            Err(unfit) => return Ok(Err(Failure::unfit(unfit))),
        };
        if *has_qualified {
            return Ok(Ok(entrant));
        } else if let Some(failure) = self.qualifier.read_source(&self.folder.join(path))? {
            return Ok(Err(failure));
        }
        show(Status::Qualifying);
        let failed =
            match self.qualifier.test(&entrant, Pool { jobs: 1, observer: &|_, _| self.check_running() }) {
                Err(error @ Error::Game(_)) => {
                    warn(&format!("{name} is accepted without having qualified"), &error);
                    None
                }
                failed => failed?,
            };
        let Some((failure, lost_game)) = failed else { return Ok(Ok(entrant)) };
        lost_game.iter().try_for_each(|record| self.log_game(QUALIFYING, record))?;
        Ok(Err(Failure { lost_game: lost_game.and_then(|record| record.id), ..failure }))
    }

    fn settle(&self, assignment: &Assignment, verdict: Result<Arc<Entrant>, Failure>) -> Result<()> {
        let (name, mut roster) = (&assignment.name, locked(&self.roster));
        let Some(account) = roster.accounts.get_mut(name) else { return Ok(()) };
        let Some(digest) = assignment.within(account).map(|one| one.digest.clone()) else { return Ok(()) };
        match (verdict, assignment.version) {
            (Ok(entrant), None) if digest.as_ref() == Some(&entrant.digest) => {
                assignment
                    .touch(&mut roster, |entry| (entry.is_taken, entry.entrant) = (false, Some(entrant)));
            }
            (Ok(entrant), None) => {
                tracing::info!("{name} has qualified.");
                roster.change(name, |account| account.pass_entry(entrant));
            }
            (Ok(entrant), Some(number)) => {
                let (mark, copy) = self.promote(account, &assignment.path)?;
                tracing::info!("{name} has qualified with version {number}.");
                roster.change(name, |account| {
                    let test = account.test.clone();
                    let Some(version) = account.version_mut(number) else { return };
                    // One that plays again counts as new.
                    let is_back = version.passed.is_some();
                    let time =
                        if is_back { timestamp(SystemTime::now()) } else { version.state.time.clone() };
                    version.pass(&entrant.digest, &test);
                    account.entry = Some(Submission::new(copy, time));
                    (account.mark, account.entered) = (mark, Some(number));
                    account.pass_entry(entrant);
                });
            }
            (Err(failure), None) => roster.change(name, |account| account.fail_entry(failure)),
            (Err(mut failure), Some(number)) => roster.change(name, |account| {
                // A bot that has merely lost has no detail.
                let file = account.version(number).filter(|_| !failure.detail.is_empty());
                if let Some(advice) = file.and_then(|one| self.primer.advice_on(&one.file_name())) {
                    failure.why = format!("{} {advice}", failure.why);
                }
                failure.log(name);
                account.version_mut(number).into_iter().for_each(|version| version.fail(failure.clone()));
                account.fall_back();
            }),
        }
        Ok(())
    }
}
