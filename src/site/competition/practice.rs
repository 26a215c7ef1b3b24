//! Unranked games that an entrant asks for, with the stderr of its own bot.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use super::account::Failure;
use super::folder::{self, PRACTICE};
use super::qualify::evidence;
use super::quota::Quota;
use super::{Competition, POLL_INTERVAL, timestamp, warn};
use crate::arena::{Event, Table};
use crate::error::{Error, Result};
use crate::game::{Finish, Opening, reason};
use crate::hash::Hash;
use crate::log::{Appender, Reader, Record};
use crate::plan::{Fixture, draw_seed};
use crate::program::Entrant;
use crate::site::http::Refusal;
use crate::sync::locked;
use crate::text;

/// As many are kept for each entrant.
pub const PRACTICE_QUOTA: Quota =
    Quota { most: 20, span: Duration::from_secs(3600), words: "20 practice games in an hour" };
const MOST_WAITING: usize = 2;
/// Of a game's stderr, so many bytes at the end are kept.
pub const KEPT_STDERR: usize = 64 << 10;
/// While ranked games are being played, so many jobs bring one practice game.
const JOBS_FOR_ONE: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wish {
    pub version: usize,
    /// An entrant or a built-in bot, which takes all other seats.
    #[serde(default)]
    pub against: String,
    #[serde(default)]
    pub seat: usize,
    /// Whether to begin without a random opening, as a qualifying game against `@grandpa` does.
    #[serde(default)]
    pub first_position: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Waiting,
    Playing,
    Played,
    /// There was no game.
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Practice {
    /// Nobody can guess it, and whoever knows it may watch the game.
    id: String,
    time: String,
    version: usize,
    against: String,
    seat: usize,
    #[serde(default)]
    first_position: bool,
    pub status: Stage,
    /// How it went, in a sentence.
    outcome: String,
    /// The compiler's output, or the evidence of a forfeit.
    detail: String,
}

impl Practice {
    /// For a game that a restart has cut short.
    pub fn reopen(&mut self) {
        if self.status == Stage::Playing {
            self.status = Stage::Waiting;
        }
    }
}

/// What a bot wrote to stderr.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Output {
    stderr: Vec<Printed>,
    /// Whether the beginning is left out.
    cut: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Printed {
    /// How many plies had been played.
    plies: usize,
    text: String,
}

/// The end of a bot's stderr, each byte with the number of plies before it.
#[derive(Default)]
struct Recording {
    bytes: VecDeque<(u32, u8)>,
    plies: u32,
    is_cut: bool,
}

impl Recording {
    fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes.iter().map(|&byte| (self.plies, byte)));
        self.is_cut |= self.bytes.len() > KEPT_STDERR;
        self.bytes.drain(..self.bytes.len().saturating_sub(KEPT_STDERR));
    }

    fn output(mut self, clean: impl Fn(&str) -> String) -> Output {
        let printed = |part: &[(u32, u8)]| {
            let bytes: Vec<u8> = part.iter().map(|&(_, byte)| byte).collect();
            let text = clean(&text::plain_lines(&String::from_utf8_lossy(&bytes), ""));
            Printed { plies: part[0].0 as usize, text }
        };
        let parts = self.bytes.make_contiguous().chunk_by(|one, next| one.0 == next.0);
        Output { stderr: parts.map(printed).collect(), cut: self.is_cut }
    }
}

fn outcome(record: &Record, seat: usize) -> String {
    let (result, seats) = (&record.result, record.bots.len());
    let score = result.scores.as_ref().map(|scores| text::figure(scores[seat]));
    match (result.forfeit_of(seat), result.finish(seat), score) {
        (Some(forfeit), ..) if reason::is_fault(&forfeit.reason) => {
            format!("It forfeited ({}).", forfeit.reason)
        }
        (_, _, Some(score)) if seats == 1 => format!("It scored {score}."),
        _ if seats != 2 => format!("It finished in place {} of {seats}.", result.places[seat]),
        (_, Finish::Win, _) => "It won.".into(),
        (_, Finish::Draw, _) => "It drew.".into(),
        (_, Finish::Loss, _) => "It lost.".into(),
    }
}

impl Competition {
    /// An entrant or a built-in bot, for a game that is not ranked. Where there is one seat, anybody will do.
    pub fn opponent(&self, name: &str, seat: usize) -> Result<Arc<Entrant>, Refusal> {
        let seats = self.schedule.setup.seats();
        if seat >= seats {
            return Err(Refusal::bad_request(format!("the seats of this game are 0 to {}", seats - 1)));
        } else if seats == 1 {
            return Ok(Arc::new(Entrant::script("nobody", Vec::new())));
        }
        let built_in = self.primer.built_ins.iter().find(|bot| bot.name == name).cloned();
        let found = locked(&self.roster).entrant(name).or(built_in);
        found.ok_or_else(|| Refusal::bad_request("there is no such opponent just now; choose another"))
    }

    fn practice_file(&self, id: &str, extension: &str) -> PathBuf {
        self.folder.join(PRACTICE).join(id).with_extension(extension)
    }

    pub fn ask_for_practice(
        &self,
        name: &str,
        Wish { version, against, seat, first_position }: Wish,
    ) -> Result<Practice, Refusal> {
        let against = self.opponent(&against, seat)?.name.clone();
        let mut roster = locked(&self.roster);
        let account = roster.accounts.get(name).filter(|account| account.version(version).is_some());
        let account =
            account.ok_or_else(|| Refusal::bad_request(format!("you have no version {version}")))?;
        if account.is_disqualified {
            return Err(Refusal::forbidden("the organiser has disqualified this entrant"));
        }
        PRACTICE_QUOTA.require(account.practice.iter().map(|game| &game.time))?;
        let open =
            account.practice.iter().filter(|game| matches!(game.status, Stage::Waiting | Stage::Playing));
        if open.count() >= MOST_WAITING {
            let why = format!("{MOST_WAITING} of your practice games are not over yet; wait for one of them");
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
        }
        let game = Practice {
            id: Hash::new("practice").number(draw_seed()?).number(draw_seed()?).hex(),
            time: timestamp(SystemTime::now()),
            version,
            against,
            seat,
            first_position,
            status: Stage::Waiting,
            outcome: String::new(),
            detail: String::new(),
        };
        roster.change_privately(name, |account| {
            account.practice.push(game.clone());
            let too_many = account.practice.len().saturating_sub(PRACTICE_QUOTA.most);
            for old in account.practice.drain(..too_many) {
                // They only take up room.
                let _ = ["jsonl", "json"].map(|kind| fs::remove_file(self.practice_file(&old.id, kind)));
            }
        })?;
        Ok(game)
    }

    /// The entrant whose practice game this is, once it has been played.
    fn owner_of_practice(&self, id: &str) -> Option<String> {
        let is_it = |game: &Practice| game.id == id && game.status == Stage::Played;
        let roster = locked(&self.roster);
        let owner = roster.accounts.values().find(|account| account.practice.iter().any(is_it));
        owner.map(|account| account.name.clone())
    }

    pub(super) fn practice_record(&self, id: &str) -> Result<Option<Record>> {
        if self.owner_of_practice(id).is_none() {
            return Ok(None);
        }
        Reader::open(&self.practice_file(id, "jsonl"))?.map(|logged| Ok(logged?.record)).next().transpose()
    }

    pub fn practice_output(&self, name: &str, id: &str) -> Result<Output, Refusal> {
        self.owner_of_practice(id).filter(|owner| owner == name).ok_or_else(Refusal::not_found)?;
        Ok(folder::load(&self.practice_file(id, "json"))?)
    }

    /// Plays the games that wait, beside the pool. There is a worker for each job, but most of them stand back
    /// while ranked games are being played.
    pub(super) fn practise(&self, worker: usize) -> Result<()> {
        loop {
            let may_play = worker.is_multiple_of(JOBS_FOR_ONE) || locked(&self.live).is_empty();
            let Some((name, path, game)) = may_play.then(|| self.take_practice()).flatten() else {
                self.pause(POLL_INTERVAL)?;
                continue;
            };
            let (status, Failure { why, detail, .. }) = match self.play_practice(&name, path, &game) {
                Ok(told) => (Stage::Played, told),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => (Stage::Failed, explain(error, &player_name(&name, &game))),
            };
            let over = Practice { status, outcome: why, detail: self.folder.hide_paths(&detail), ..game };
            let stored = locked(&self.roster).change_privately(&name, |account| {
                account
                    .practice
                    .iter_mut()
                    .filter(|one| one.id == over.id)
                    .for_each(|one| *one = over.clone());
            });
            stored.unwrap_or_else(|error| warn(&name, &error));
        }
    }

    /// The oldest game that waits, with its owner and the path of the version.
    fn take_practice(&self) -> Option<(String, PathBuf, Practice)> {
        let mut roster = locked(&self.roster);
        let first_waiting = |games: &[Practice]| games.iter().position(|game| game.status == Stage::Waiting);
        let waiting =
            roster.accounts.values_mut().filter_map(|one| Some((first_waiting(&one.practice)?, one)));
        let (at, account) = waiting.min_by_key(|(at, account)| account.practice[*at].time.clone())?;
        account.practice[at].status = Stage::Playing;
        let game = account.practice[at].clone();
        Some((account.name.clone(), account.version(game.version)?.path.clone(), game))
    }

    /// Gives the outcome, and the evidence of the owner's forfeit.
    fn play_practice(&self, name: &str, path: PathBuf, game: &Practice) -> Result<Failure> {
        let bot = self.prepare(&player_name(name, game), &path)?;
        let opponent =
            self.opponent(&game.against, game.seat).map_err(|refusal| Error::Input(refusal.why))?;
        let mut fixture = Fixture::facing(&self.schedule.setup, &bot, game.seat, &opponent, draw_seed()?)?;
        if game.first_position {
            fixture.opening = Opening::Moves(Vec::new());
        }
        let (mut recording, mut table) = (Recording::default(), Table::default());
        table.follows_stderr = true;
        let record = table.play(&fixture, &mut |event| {
            match event {
                Event::Stderr(seat, bytes) if seat == game.seat => recording.add(bytes),
                Event::Moved(ply, _) if ply.is_last => recording.plies = ply.number as u32 + 1,
                _ => {}
            }
            self.check_running()
        })?;
        let log = self.practice_file(&game.id, "jsonl");
        // A crash may have left the game here.
        let _ = fs::remove_file(&log);
        Appender::new(&log)?.append(&record)?;
        folder::store(&log.with_extension("json"), &recording.output(|text| self.folder.hide_paths(text)))?;
        let detail = record.result.forfeit_of(game.seat).map(evidence).unwrap_or_default();
        Ok(Failure { detail, ..Failure::because(outcome(&record, game.seat)) })
    }
}

fn player_name(name: &str, game: &Practice) -> String {
    format!("{name} (version {})", game.version)
}

/// Why there was no game. What is wrong with the opponent is its own secret.
fn explain(error: Error, player: &str) -> Failure {
    match error {
        Error::Unfit(unfit) => {
            unfit.of(player).map_or_else(|| Failure::because("The opponent could not play."), Failure::unfit)
        }
        error => {
            warn("a practice game could not be played", &error);
            Failure::because("The game could not be played, which is not your bot's fault. Try again.")
        }
    }
}
