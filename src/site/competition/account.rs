//! All that is kept of one entrant: its entry, and the versions that it can go back to.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::practice::Practice;
use crate::program::Entrant;
use crate::site::snapshot::{Participant, Status, SubmissionState};
use crate::text;

/// The number of the version that the organiser put in `bots/`. Uploads count from 1.
pub const PLACED: usize = 0;

/// One version of a bot, as an entry or an upload.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Submission {
    #[serde(flatten)]
    pub state: SubmissionState,
    /// Its file or folder, from the competition's. It never changes.
    pub path: PathBuf,
    /// The name under which it was uploaded.
    pub file: Option<String>,
    /// The compiler's output or stderr, for the holder of the token.
    pub detail: String,
    /// Known while it is qualified.
    pub digest: Option<String>,
    /// Stays once it has qualified, whatever happens later.
    pub passed: Option<Passed>,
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

#[derive(Clone, Serialize, Deserialize)]
pub struct Passed {
    pub digest: String,
    /// As [`Account::test`]. It is empty if the version has failed since.
    pub test: String,
}

#[derive(Clone, Default)]
pub struct Failure {
    /// For everybody.
    pub why: String,
    pub detail: String,
    pub lost_game: Option<String>,
    pub is_unfit: bool,
}

impl Failure {
    pub fn because(why: impl Into<String>) -> Self {
        Self { why: why.into(), ..Self::default() }
    }

    /// Tells the server's log.
    pub fn log(&self, name: &str) {
        let (why, detail) = (text::plain(&self.why), text::plain_lines(&self.detail, "  "));
        tracing::info!("{}", format!("{name} failed. {why}\n{detail}").trim_end());
    }
}

impl Submission {
    pub fn new(path: PathBuf, time: String) -> Self {
        Self { path, state: SubmissionState { time, ..SubmissionState::default() }, ..Self::default() }
    }

    pub fn status(&self) -> Status {
        self.state.status
    }

    /// False for an entry that could not even be copied.
    pub fn has_source(&self) -> bool {
        !self.path.as_os_str().is_empty()
    }

    fn take_verdict(&mut self, other: &Self) {
        let state = SubmissionState { time: self.state.time.clone(), ..other.state.clone() };
        let passed = other.passed.clone().or(self.passed.take());
        *self = Self { state, passed, path: self.path.clone(), file: self.file.take(), ..other.clone() };
    }

    pub fn file_name(&self) -> String {
        self.file
            .clone()
            .unwrap_or_else(|| self.path.file_name().unwrap_or_default().to_string_lossy().into())
    }

    /// Makes it wait for a judge.
    pub fn reopen(&mut self) {
        let (file, passed) = (self.file.take(), self.passed.take());
        *self = Self { file, passed, ..Self::new(self.path.clone(), self.state.time.clone()) };
    }

    pub fn has_passed(&self, test: &str) -> bool {
        self.passed.as_ref().is_some_and(|passed| passed.test == test)
    }

    pub fn pass(&mut self, digest: &str, test: &str) {
        self.reopen();
        self.state.status = Status::Qualified;
        self.digest = Some(digest.into());
        self.passed = Some(Passed { digest: digest.into(), test: test.into() });
    }

    pub fn fail(&mut self, Failure { why, detail, lost_game, is_unfit }: Failure) {
        self.reopen();
        self.state =
            SubmissionState { status: Status::Failed, why, lost_game, time: self.state.time.clone() };
        (self.detail, self.is_unfit) = (detail, is_unfit);
        self.passed.iter_mut().for_each(|passed| passed.test.clear());
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Account {
    pub name: String,
    pub display_name: Option<String>,
    /// A hash of the settings under which its entry was judged.
    pub test: String,
    /// The entry in `bots/` when it was last taken, as [`Sighting::mark`](super::entry::Sighting) has it.
    pub mark: String,
    pub entry: Option<Submission>,
    /// The entry as it was judged under other tests. Qualifying has luck in it, so a teacher who undoes a change
    /// of the settings must get the same verdicts back.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier_verdicts: BTreeMap<String, Submission>,
    /// The version that the entry is. One from `bots/` becomes a version once it has qualified.
    pub entered: Option<usize>,
    /// Version [`PLACED`].
    pub placed: Option<Submission>,
    /// The oldest first.
    pub uploads: Vec<Submission>,
    #[serde(default)]
    pub practice: Vec<Practice>,
    #[serde(default)]
    pub is_disqualified: bool,
}

impl Account {
    /// With their numbers, the oldest first.
    pub fn versions(&self) -> impl DoubleEndedIterator<Item = (usize, &Submission)> {
        let uploads = self.uploads.iter().enumerate().map(|(earlier, upload)| (earlier + 1, upload));
        self.placed.iter().map(|placed| (PLACED, placed)).chain(uploads)
    }

    pub fn version(&self, number: usize) -> Option<&Submission> {
        if number == PLACED { self.placed.as_ref() } else { self.uploads.get(number - 1) }
    }

    pub fn version_mut(&mut self, number: usize) -> Option<&mut Submission> {
        if number == PLACED { self.placed.as_mut() } else { self.uploads.get_mut(number - 1) }
    }

    /// The oldest version that has no verdict yet.
    pub fn unsettled(&self) -> Option<usize> {
        self.versions().find(|(_, version)| !version.status().is_settled()).map(|(number, _)| number)
    }

    /// Its entry, if that is in the competition.
    pub fn playing(&self) -> Option<&Submission> {
        self.entry.as_ref().filter(|entry| entry.digest.is_some() && !self.is_disqualified)
    }

    /// Adds what a file of a release without versions lacks.
    pub fn number_versions(&mut self) {
        for one in self.entry.iter_mut().chain(&mut self.uploads).filter(|one| one.passed.is_none()) {
            one.passed = one.digest.clone().map(|digest| Passed { digest, test: self.test.clone() });
        }
        let Some(entry) = self.entry.as_ref().filter(|_| self.entered.is_none()) else { return };
        let upload = self.uploads.iter().position(|upload| upload.state.time == entry.state.time);
        self.entered = upload.map(|earlier| earlier + 1);
        if upload.is_none() && entry.digest.is_some() {
            (self.entered, self.placed) = (Some(PLACED), Some(entry.clone()));
        }
    }

    /// Gives the entry the verdict that it had under this test, or else has it judged anew.
    pub fn change_test(&mut self, test: &str) {
        let before = std::mem::replace(&mut self.test, test.into());
        let Some(entry) = self.entry.as_mut().filter(|entry| entry.has_source()) else { return };
        self.earlier_verdicts.retain(|_, earlier| earlier.path == entry.path);
        if entry.status().is_settled() {
            self.earlier_verdicts.insert(before, entry.clone());
        }
        let Some(earlier) = self.earlier_verdicts.remove(test) else { return entry.reopen() };
        entry.take_verdict(&earlier);
        let version = self.entered.and_then(|number| self.version_mut(number));
        version.into_iter().for_each(|version| version.take_verdict(&earlier));
    }

    pub fn pass_entry(&mut self, entrant: Arc<Entrant>) {
        let (Some(entry), test) = (&mut self.entry, self.test.clone()) else { return };
        entry.pass(&entrant.digest, &test);
        match self.entered {
            None => (self.entered, self.placed) = (Some(PLACED), Some(entry.clone())),
            Some(number) => {
                // One that is waiting has been asked to play again, and its judge will pass it.
                let version = self.version_mut(number).filter(|version| version.status().is_settled());
                version.into_iter().for_each(|version| version.pass(&entrant.digest, &test));
            }
        }
        self.entry.iter_mut().for_each(|entry| entry.entrant = Some(entrant.clone()));
    }

    pub fn fail_entry(&mut self, failure: Failure) {
        failure.log(&self.name);
        self.entry.iter_mut().for_each(|entry| entry.fail(failure.clone()));
        if let Some(version) = self.entered.and_then(|number| self.version_mut(number)) {
            version.fail(failure);
        }
        self.fall_back();
    }

    /// If an upload has failed after it became the entry, has the last good version judged again.
    pub fn fall_back(&mut self) {
        let has_failed = self.entry.as_ref().is_some_and(|entry| entry.status() == Status::Failed);
        if !has_failed || self.entered.is_none_or(|number| number == PLACED) || self.unsettled().is_some() {
            return;
        }
        let good = self.versions().rfind(|(_, version)| version.has_passed(&self.test));
        if let Some(version) = good.map(|(number, _)| number).and_then(|number| self.version_mut(number)) {
            version.reopen();
        }
    }

    /// What everybody may know of it, if anything.
    pub fn participant(&self, hides_failures: bool) -> Option<Participant> {
        let mut entry = self.entry.as_ref().map(|entry| entry.state.clone());
        let is_news = |upload: &&Submission| {
            upload.status() != Status::Qualified
                && entry.as_ref().is_none_or(|entry| entry.time <= upload.state.time)
        };
        let mut upload = self.uploads.last().filter(is_news).map(|upload| upload.state.clone());
        if self.is_disqualified {
            let why = "The organiser has disqualified it.".into();
            let time = entry.or(upload.take())?.time;
            entry = Some(SubmissionState { time, status: Status::Failed, why, lost_game: None });
        }
        // To show one that is being judged would give its failure away.
        let is_public = |state: &SubmissionState| !hides_failures || state.status == Status::Qualified;
        let participant = Participant {
            name: self.name.clone(),
            display_name: self.display_name.clone(),
            entry: entry.filter(is_public),
            upload: upload.filter(is_public),
            ..Participant::default()
        };
        participant.state().is_some().then_some(participant)
    }
}
