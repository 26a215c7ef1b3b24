//! What the holder of a token can do: hand in a file, and see what nobody else may.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::entry::{self, Sighting};
use super::folder::{self, BOTS, UPLOADS};
use super::qualify::evidence;
use super::roster::Submission;
use super::{Competition, timestamp, tokens};
use crate::error::{Context, Error, Result};
use crate::game::reason;
use crate::program::source_extensions;
use crate::site::http::Refusal;
use crate::site::route::slug;
use crate::site::snapshot::{Out, Status, SubmissionState};
use crate::sync::locked;
use crate::text::listed;

pub const MAX_UPLOAD: usize = 1 << 20;
/// The most uploads of one name in a time, and that time in seconds and in words.
const RATES: [(usize, u64, &str); 2] = [(10, 600, "10 minutes"), (100, 86_400, "a day")];
/// The latest uploads and forfeits whose output the holder can read.
const DETAILED: usize = 5;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Receipt {
    name: String,
    time: String,
    status: Status,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Private {
    name: String,
    entry: Option<Detailed>,
    uploads: Vec<Detailed>,
    forfeits: Vec<OwnForfeit>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Detailed {
    #[serde(flatten)]
    state: SubmissionState,
    detail: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct OwnForfeit {
    game: String,
    against: String,
    reason: String,
    detail: Option<String>,
}

impl Competition {
    pub fn holder(&self, token: &str) -> Result<String, Refusal> {
        let refusal = || match tokens::exist(&self.folder) {
            true => Refusal::new(axum::http::StatusCode::UNAUTHORIZED, "the token is missing or wrong"),
            false => Refusal::forbidden("uploads are off, since no token has been made"),
        };
        tokens::holder(&self.folder, token)?.ok_or_else(refusal)
    }

    /// Keeps a file, to be judged. Of its name, only the extension counts.
    pub fn upload(&self, name: &str, file: &str, source: &[u8]) -> Result<Receipt, Refusal> {
        let mut roster = locked(&self.roster);
        let now = SystemTime::now();
        if self.close.is_some_and(|close| close <= now) {
            return Err(Refusal::forbidden("entries are closed"));
        }
        let extension = file.rfind('.').map_or("", |dot| &file[dot..]).to_lowercase();
        if !source_extensions().split(' ').any(|known| known == extension) {
            return Err(Refusal::bad_request(format!(
                "the file's name must end in one of {}",
                source_extensions()
            )));
        } else if source.is_empty() {
            return Err(Refusal::bad_request("the file is empty"));
        }
        let earlier = roster.accounts.get(name).map_or(&[][..], |account| &account.uploads);
        for (most, seconds, span) in RATES {
            let oldest = earlier
                .iter()
                .rev()
                .nth(most - 1)
                .and_then(|one| humantime::parse_rfc3339(&one.state.time).ok());
            if let Some(wait) =
                oldest.and_then(|time| (time + Duration::from_secs(seconds)).duration_since(now).ok())
            {
                return Err(Refusal::too_often(&format!("{most} uploads in {span}"), wait));
            }
        }
        let time = timestamp(now);
        let home =
            Path::new(UPLOADS).join(name).join(format!("{}-{}", time.replace(':', "-"), earlier.len() + 1));
        let upload = Submission::new(home.join(format!("{name}{extension}")), time);
        fs::create_dir_all(self.folder.join(home)).system("cannot keep an upload")?;
        folder::replace(&self.folder.join(&upload.path), source)?;
        let receipt = Receipt { name: name.into(), time: upload.state.time.clone(), status: upload.status() };
        tracing::info!(bytes = source.len(), "{name} has uploaded a {extension} file.");
        roster.try_change(name, |account| {
            account.uploads.push(upload);
            account.uploads.iter_mut().rev().skip(DETAILED).for_each(|old| old.detail.clear());
        })?;
        Ok(receipt)
    }

    /// Makes an upload the name's entry in `bots/`, and moves the old one beside the upload. Gives the new
    /// entry's mark, and the path of its copy.
    pub(super) fn promote(&self, name: &str, upload: &Path) -> Result<(String, PathBuf)> {
        let (upload, cannot) = (self.folder.join(upload), "cannot replace an entry");
        let source = fs::read(&upload).system(cannot)?;
        let (entry, replaced) = (
            self.folder.join(BOTS).join(upload.file_name().unwrap_or_default()),
            upload.with_file_name("replaced"),
        );
        for old in entry::list(&self.folder)?.remove(name).unwrap_or_default() {
            let kept = replaced.join(old.file_name().unwrap_or_default());
            // After a crash in the middle of this, the upload itself may be there already.
            if !kept.exists() {
                fs::create_dir_all(&replaced).and_then(|()| fs::rename(&old, kept)).system(cannot)?;
            }
        }
        folder::replace(&entry, &source)?;
        let sighting = Sighting::of(&[entry])?;
        if sighting.mark.is_empty() {
            return Err(Error::System(format!("{cannot}: it was removed at once")));
        }
        Ok((sighting.mark.clone(), sighting.copy(&self.folder)?))
    }

    /// A name's entry, uploads and latest forfeits, with the compiler's output and stderr.
    pub fn private(&self, name: &str) -> Result<Private> {
        let shown = |submission: &Submission| Detailed {
            state: submission.state.clone(),
            detail: submission.detail.clone(),
        };
        let roster = locked(&self.roster);
        let account = roster.accounts.get(name);
        let entry = account.and_then(|account| account.entry.as_ref()).map(shown);
        let uploads = account.iter().flat_map(|account| account.uploads.iter().rev()).map(shown).collect();
        drop(roster);

        let snapshot = self.snapshot();
        let places = snapshot.participants.get(&slug(name)).map_or(&[][..], |one| &one.games);
        let games = places.iter().map(|&place| &snapshot.games[place]);
        let mut forfeits = Vec::new();
        let forfeited = games.filter_map(|game| {
            let is_own = |out: &&Out| game.bots[out.seat] == name && reason::is_fault(&out.reason);
            Some((game, game.out.iter().find(is_own)?))
        });
        for (game, out) in forfeited.take(DETAILED) {
            let record = self.record(&game.id)?;
            let mut others = game.bots.clone();
            others.remove(out.seat);
            forfeits.push(OwnForfeit {
                game: game.id.clone(),
                against: if others.is_empty() { "nobody".into() } else { listed(&others) },
                reason: out.reason.clone(),
                detail: record.as_ref().and_then(|record| record.result.forfeit_of(out.seat)).map(evidence),
            });
        }
        Ok(Private { name: name.into(), entry, uploads, forfeits })
    }
}
