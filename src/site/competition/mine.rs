//! What the holder of a token sees, and nobody else may: sources, the compiler's output and stderr.

use serde::Serialize;

use super::Competition;
use super::account::Submission;
use super::entry::Sighting;
use super::practice::Practice;
use super::qualify::evidence;
use crate::error::{Context, Result};
use crate::game::reason;
use crate::plan::Version;
use crate::program::project;
use crate::site::http::Refusal;
use crate::site::snapshot::SubmissionState;
use crate::site::summary::{GameSummary, Out};
use crate::stats::Score;
use crate::sync::locked;
use crate::text::listed;

/// The latest forfeits that come with their evidence unasked.
const DETAILED: usize = 5;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Private {
    name: String,
    display_name: Option<String>,
    /// The path of its public page, if it has one.
    page: Option<String>,
    disqualified: bool,
    /// Whether entries are closed.
    closed: bool,
    entry: Option<Detailed>,
    /// These and the lists below have the latest first.
    uploads: Vec<Detailed>,
    /// The latest five of the playing version.
    forfeits: Vec<OwnForfeit>,
    versions: Vec<OwnVersion>,
    practice: Vec<Practice>,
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
struct OwnVersion {
    /// Uploads count from 1. Version 0 is one that the organiser has entered.
    version: usize,
    file: String,
    #[serde(flatten)]
    verdict: Detailed,
    plays: bool,
    /// Known if it has ever qualified. Only then can it be made to play again.
    digest: Option<String>,
    /// In all its ranked games, also those against bots that have left since.
    #[serde(flatten)]
    score: Score,
    forfeits: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OwnForfeit {
    game: String,
    against: String,
    reason: String,
    detail: Option<String>,
}

fn forfeit_of<'a>(game: &'a GameSummary, name: &str) -> Option<&'a Out> {
    game.out.iter().find(|out| game.bots[out.seat] == name && reason::is_fault(&out.reason))
}

impl Competition {
    pub fn private(&self, name: &str) -> Result<Private> {
        let mut private = self.private_account(name);
        let results = locked(&self.results);
        for version in &mut private.versions {
            for game in results.of_version(Version::new(name, version.digest.as_deref(), None)) {
                let seat = game.seat_of(name).unwrap_or(0);
                version.score.add(game.finish(seat));
                version.forfeits += usize::from(forfeit_of(game, name).is_some());
            }
        }
        drop(results);

        let snapshot = self.snapshot();
        private.page = snapshot.participant(name).map(|one| one.page().path());
        let places = snapshot.participant(name).map_or(&[][..], |one| &one.games);
        let forfeits = places.iter().filter_map(|&place| self.own_forfeit(name, &snapshot.games[place]));
        for forfeit in forfeits.take(DETAILED) {
            private.forfeits.push(OwnForfeit { detail: self.evidence(name, &forfeit.game)?, ..forfeit });
        }
        Ok(private)
    }

    fn private_account(&self, name: &str) -> Private {
        let nothing = Private { name: name.into(), closed: self.is_closed(), ..Private::default() };
        let roster = locked(&self.roster);
        let Some(account) = roster.accounts.get(name) else { return nothing };
        let detailed = |one: &Submission| Detailed {
            state: one.state.clone(),
            detail: self.folder.hide_paths(&one.detail),
        };
        let version = |(version, one): (usize, &Submission)| OwnVersion {
            version,
            file: one.file_name(),
            verdict: detailed(one),
            plays: account.entered == Some(version) && account.playing().is_some(),
            digest: one.passed.as_ref().map(|passed| passed.digest.clone()),
            score: Score::default(),
            forfeits: 0,
        };
        Private {
            display_name: account.display_name.clone(),
            disqualified: account.is_disqualified,
            entry: account.entry.as_ref().map(detailed),
            uploads: account.uploads.iter().rev().map(detailed).collect(),
            versions: account.versions().rev().map(version).collect(),
            practice: account.practice.iter().rev().cloned().collect(),
            ..nothing
        }
    }

    /// Without its evidence.
    fn own_forfeit(&self, name: &str, game: &GameSummary) -> Option<OwnForfeit> {
        let (out, snapshot) = (forfeit_of(game, name)?, self.snapshot());
        let others = game.bots.iter().filter(|&bot| bot != name).map(|bot| snapshot.display_name(bot).into());
        let others = Vec::from_iter(others);
        let against = if others.is_empty() { "nobody".into() } else { listed(&others) };
        Some(OwnForfeit { game: game.id.to_string(), against, reason: out.reason.clone(), detail: None })
    }

    /// All forfeits of a version, the latest first and without their evidence.
    pub fn forfeits(&self, name: &str, number: usize) -> Result<Vec<OwnForfeit>, Refusal> {
        let digest = self.submission(name, Some(number))?.passed.map(|passed| passed.digest);
        let version = Version::new(name, digest.as_deref(), None);
        let games: Vec<_> = locked(&self.results).of_version(version).rev().cloned().collect();
        Ok(games.iter().filter_map(|game| self.own_forfeit(name, game)).collect())
    }

    /// Why a name forfeited a game, with the end of its stderr. `None` if it did not.
    pub fn evidence(&self, name: &str, id: &str) -> Result<Option<String>> {
        let Some(record) = self.public_record(id)? else { return Ok(None) };
        let own = record.result.forfeits.iter().find(|forfeit| record.name(forfeit.seat) == name);
        Ok(own.map(|forfeit| self.folder.hide_paths(&evidence(forfeit))))
    }

    /// A version, or else the entry.
    fn submission(&self, name: &str, version: Option<usize>) -> Result<Submission, Refusal> {
        let roster = locked(&self.roster);
        let account = roster.accounts.get(name).ok_or_else(Refusal::not_found)?;
        let found = version.map_or(account.entry.as_ref(), |number| account.version(number));
        found.filter(|one| one.has_source()).cloned().ok_or_else(Refusal::not_found)
    }

    /// The name and the content of a version, or else of the entry. A folder comes as a zip.
    pub fn source(&self, name: &str, version: Option<usize>) -> Result<(String, Vec<u8>), Refusal> {
        let submission = self.submission(name, version)?;
        let (path, file) = (self.folder.join(&submission.path), submission.file_name());
        if path.is_dir() {
            return Ok((
                format!("{file}.zip"),
                project::zip(&path, &Sighting::with_clutter(&path)?.plain_files())?,
            ));
        }
        Ok((file, std::fs::read(path).system("cannot read a version")?))
    }
}
