//! What the holder of a token can change: hand in a version, go back to an earlier one, and choose a name.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use axum::http::StatusCode;
use serde::Serialize;

use super::account::{Account, PLACED, Submission};
use super::entry::{self, Sighting};
use super::folder::{self, BOTS, UPLOADS};
use super::quota::Quota;
use super::{Competition, timestamp, tokens};
use crate::error::{Context, Error, Result};
use crate::program::archive::{self, Archive, Format, Room};
use crate::program::{is_source_of_bot, source_extensions};
use crate::site::http::Refusal;
use crate::site::snapshot::Status;
use crate::sync::locked;
use crate::text;

pub const MAX_SOURCE: usize = 1 << 20;
pub const MAX_ARCHIVE: usize = 8 << 20;
pub const UNPACKED: Room = Room { files: 2000, bytes: 64 << 20 };
pub const UPLOAD_QUOTAS: [Quota; 2] = [
    Quota { most: 10, span: Duration::from_secs(600), words: "10 uploads in 10 minutes" },
    Quota { most: 100, span: Duration::from_secs(86_400), words: "100 uploads in a day" },
];
const CHANGE_QUOTA: Quota =
    Quota { most: 20, span: Duration::from_secs(600), words: "20 changes in 10 minutes" };
/// The latest uploads whose compiler's output and stderr are kept.
const DETAILED: usize = 20;
pub const LONGEST_DISPLAY_NAME: usize = 40;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Receipt {
    name: String,
    time: String,
    status: Status,
    version: usize,
}

/// The greatest size of an upload with this name.
pub fn size_limit(file: &str) -> usize {
    if archive::split_name(file).is_some() { MAX_ARCHIVE } else { MAX_SOURCE }
}

/// The extension under which an upload is kept, if it may be.
fn check(file: &str, content: &[u8]) -> Result<String, Refusal> {
    // The name may be nothing but an extension.
    let extension = match archive::split_name(file) {
        Some((_, Format::Zip)) => ".zip".into(),
        Some((_, Format::TarGz)) => ".tar.gz".into(),
        None => file.rfind('.').map_or("", |dot| &file[dot..]).to_lowercase(),
    };
    match archive::split_name(&extension) {
        None if !is_source_of_bot(format!("bot{extension}").as_ref()) => Err(Refusal::bad_request(format!(
            "the file's name must end in one of {} .zip .tar.gz",
            source_extensions()
        ))),
        _ if content.is_empty() => Err(Refusal::bad_request("the file is empty")),
        None => Ok(extension),
        Some((_, format)) => match Archive::check(Cursor::new(content), format, UNPACKED) {
            Ok(_) => Ok(extension),
            Err(why) => Err(Refusal::bad_request(why.to_string())),
        },
    }
}

impl Competition {
    pub fn holder(&self, token: &str) -> Result<String, Refusal> {
        let refusal = || match tokens::exist(&self.folder) {
            true => Refusal::new(StatusCode::UNAUTHORIZED, "the token is missing or wrong"),
            false => Refusal::forbidden("uploads are off, since no token has been made"),
        };
        tokens::holder(&self.folder, token)?.ok_or_else(refusal)
    }

    fn require_open(&self, account: Option<&Account>) -> Result<(), Refusal> {
        if self.is_closed() {
            return Err(Refusal::forbidden("entries are closed"));
        } else if account.is_some_and(|account| account.is_disqualified) {
            return Err(Refusal::forbidden("the organiser has disqualified this entrant"));
        }
        Ok(())
    }

    fn require_may_upload(&self, account: Option<&Account>) -> Result<(), Refusal> {
        self.require_open(account)?;
        let earlier = account.map_or(&[][..], |account| &account.uploads);
        UPLOAD_QUOTAS.iter().try_for_each(|quota| quota.require(earlier.iter().map(|one| &one.state.time)))
    }

    /// Keeps a file as a name's next version, to be judged.
    pub fn upload(&self, name: &str, file: &str, content: &[u8]) -> Result<Receipt, Refusal> {
        self.require_may_upload(locked(&self.roster).accounts.get(name))?;
        let extension = check(file, content)?;
        let mut roster = locked(&self.roster);
        let account = roster.accounts.get(name);
        self.require_may_upload(account)?;

        let (time, version) = (timestamp(SystemTime::now()), account.map_or(0, |one| one.uploads.len()) + 1);
        let home = Path::new(UPLOADS).join(name).join(format!("{}-{version}", time.replace(':', "-")));
        let mut upload = Submission::new(home.join(format!("{name}{extension}")), time.clone());
        upload.file = file.rsplit(['/', '\\']).next().map(|file| text::plain(&text::quoted(file)));
        fs::create_dir_all(self.folder.join(home)).system("cannot keep an upload")?;
        folder::replace(&self.folder.join(&upload.path), content)?;
        tracing::info!(bytes = content.len(), "{name} has uploaded version {version}, a {extension} file.");
        roster.try_change(name, |account| {
            account.uploads.push(upload);
            account.uploads.iter_mut().rev().skip(DETAILED).for_each(|old| old.detail.clear());
        })?;
        Ok(Receipt { name: name.into(), time, status: Status::Waiting, version })
    }

    /// Has a version that once qualified made the playing one again.
    pub fn go_back(&self, name: &str, number: usize) -> Result<Receipt, Refusal> {
        let mut roster = locked(&self.roster);
        let account = roster.accounts.get(name).ok_or_else(Refusal::not_found)?;
        let version = account.version(number).ok_or_else(Refusal::not_found)?;
        self.require_open(Some(account))?;
        let conflict = |why: String| Err(Refusal::new(StatusCode::CONFLICT, why));
        if version.passed.is_none() {
            return conflict(format!(
                "version {number} has never qualified; upload it again to have another try"
            ));
        } else if let Some(other) = account.unsettled() {
            return conflict(format!("version {other} is being judged; wait for the result"));
        } else if account.entered == Some(number) && account.playing().is_some() {
            return conflict(format!("version {number} is playing already"));
        }
        let time = version.state.time.clone();
        self.count_change(name)?;
        roster.try_change(name, |account| {
            account.version_mut(number).into_iter().for_each(Submission::reopen)
        })?;
        Ok(Receipt { name: name.into(), time, status: Status::Waiting, version: number })
    }

    /// Each change has the site plan and publish anew.
    fn count_change(&self, name: &str) -> Result<(), Refusal> {
        let mut changes = locked(&self.changes);
        let times = changes.entry(name.into()).or_default();
        CHANGE_QUOTA.require(times.iter())?;
        times.push(timestamp(SystemTime::now()));
        times.drain(..times.len().saturating_sub(CHANGE_QUOTA.most));
        Ok(())
    }

    /// An empty one stands for the entrant's own name.
    pub fn choose_display_name(&self, name: &str, chosen: &str) -> Result<(), Refusal> {
        let chosen = tokens::normalised(chosen);
        // Nothing invisible, with which one name could pass for another.
        let is_visible =
            |c: char| c.is_alphanumeric() || c.is_ascii_punctuation() || " ‘’‚“”„«»–—…·¡¿".contains(c);
        if chosen.chars().count() > LONGEST_DISPLAY_NAME
            || !chosen.chars().all(is_visible)
            || chosen.starts_with('@')
        {
            return Err(Refusal::bad_request(format!(
                "a display name is up to {LONGEST_DISPLAY_NAME} letters, digits, spaces and punctuation marks, and \
                 does not begin with @"
            )));
        }
        let holders = tokens::names(&self.folder)?;
        let mut roster = locked(&self.roster);
        let others = roster.accounts.values().filter(|other| other.name != name);
        let taken = others.flat_map(|other| other.display_name.iter().chain([&other.name]));
        let taken = taken.chain(roster.house.iter().map(|bot| &bot.name)).chain(&holders);
        if taken.filter(|&other| other != name).any(|other| other.to_lowercase() == chosen.to_lowercase()) {
            return Err(Refusal::new(StatusCode::CONFLICT, "another entrant has that name"));
        }
        self.count_change(name)?;
        let display_name = Some(chosen).filter(|chosen| !chosen.is_empty());
        Ok(roster.try_change(name, |account| account.display_name = display_name)?)
    }

    /// Makes a version the account's entry in `bots/`. Gives the new entry's mark, and the path of its copy.
    pub(super) fn promote(&self, account: &Account, version: &Path) -> Result<(String, PathBuf)> {
        let (bots, cannot) = (self.folder.join(BOTS), "cannot replace an entry");
        let file = version.file_name().unwrap_or_default();
        // Its name is hidden, so it is no entry.
        let scratch = tempfile::tempdir_in(&bots).system(cannot)?;
        Sighting::with_clutter(&self.folder.join(version))?.copy_into(scratch.path())?;

        let old = entry::list(&self.folder)?.remove(&account.name).unwrap_or_default();
        let is_upload = account.entered.is_some_and(|number| number != PLACED);
        if is_upload && Sighting::of(&old)?.mark == account.mark {
            old.iter().try_for_each(fs::remove_file).system(cannot)?;
        } else {
            let time = timestamp(SystemTime::now()).replace(':', "-");
            let replaced = self.folder.join(UPLOADS).join(&account.name).join("replaced").join(time);
            for old in old {
                let kept = replaced.join(old.file_name().unwrap_or_default());
                fs::create_dir_all(&replaced).and_then(|()| fs::rename(&old, kept)).system(cannot)?;
            }
        }
        fs::rename(scratch.path().join(file), bots.join(file)).system(cannot)?;
        let sighting = Sighting::of(&[bots.join(file)])?;
        if sighting.mark.is_empty() {
            return Err(Error::System(format!("{cannot}: it was removed at once")));
        }
        Ok((sighting.mark, Sighting::with_clutter(&bots.join(file))?.copy(&self.folder)?))
    }
}
