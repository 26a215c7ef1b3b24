//! What the organiser sees of the whole competition, and can change.

use std::sync::atomic::Ordering;
use std::time::SystemTime;

use serde::Serialize;

use super::account::Account;
use super::practice::Stage;
use super::{Competition, WARNINGS, config, timestamp};
use crate::error::{Context, Error, Result};
use crate::process::machine;
use crate::program::archive;
use crate::site::http::Refusal;
use crate::site::snapshot::{Snapshot, Status};
use crate::suite::submissions::DEFAULT_BOT;
use crate::sync::locked;
use crate::view::standings;
use crate::{text, units};

#[derive(Serialize)]
pub struct Overview {
    close: Option<String>,
    closed: bool,
    paused: bool,
    /// `None` if there is to be none.
    #[serde(rename = "final")]
    finals: Option<FinalProgress>,
    queue: Queue,
    machine: Health,
    /// Each with its time, the latest first.
    warnings: Vec<(String, String)>,
    entrants: Vec<Row>,
}

#[derive(Serialize)]
struct FinalProgress {
    drawn: bool,
    /// Known once it is played.
    rounds: Option<usize>,
    revealed: usize,
}

#[derive(Serialize)]
struct Queue {
    to_judge: usize,
    practice: usize,
    playing: usize,
    to_play: u64,
}

#[derive(Serialize)]
struct Health {
    cores: usize,
    jobs: usize,
    /// The mean number of threads that wanted a core in the last minute.
    load: Option<f64>,
    free_memory: u64,
    free_disk: Option<u64>,
}

#[derive(Default, Serialize)]
struct Row {
    name: String,
    display_name: Option<String>,
    /// Of its entry, or else of its latest upload. `None` if it has handed in nothing.
    status: Option<Status>,
    /// Why that failed, or else why its latest upload did.
    why: String,
    version: Option<usize>,
    uploads: usize,
    disqualified: bool,
    rank: Option<usize>,
    /// Known once the whole final is revealed.
    final_place: Option<usize>,
}

impl Row {
    fn of(account: &Account, snapshot: &Snapshot) -> Self {
        let shown = account.entry.iter().chain(account.uploads.last());
        let standing = snapshot.participant(&account.name).and_then(|one| snapshot.standings_of(one).next());
        Self {
            name: account.name.clone(),
            display_name: account.display_name.clone(),
            status: shown.clone().next().map(|one| one.status()),
            why: shown.map(|one| one.state.why.clone()).find(|why| !why.is_empty()).unwrap_or_default(),
            version: account.entered.filter(|_| account.playing().is_some()),
            uploads: account.uploads.len(),
            disqualified: account.is_disqualified,
            rank: standing.map(|(_, standing)| standing.rank),
            final_place: snapshot.finals.as_ref().and_then(|drawn| drawn.place_of(&account.name)),
        }
    }
}

impl Competition {
    pub fn overview(&self) -> Result<Overview> {
        let (snapshot, entrants) = (self.snapshot(), self.rows()?);
        let roster = locked(&self.roster);
        let submissions =
            roster.accounts.values().flat_map(|account| account.entry.iter().chain(&account.uploads));
        let to_judge = submissions.filter(|one| !one.status().is_settled()).count();
        let practice = roster.accounts.values().flat_map(|account| &account.practice);
        let practice = practice.filter(|game| matches!(game.status, Stage::Waiting | Stage::Playing)).count();
        drop(roster);
        let to_play =
            snapshot.competition.as_ref().map_or(0, |state| state.planned - state.played - state.set_aside);
        let (playing, close) = (locked(&self.live).len(), locked(&self.notice).close.map(timestamp));
        let disk = nix::sys::statvfs::statvfs(self.folder.path()).ok();
        let drawn = locked(&self.finals).public.clone();
        let finals = self.config.final_rules.map(|_| FinalProgress {
            drawn: drawn.is_some(),
            rounds: drawn.as_ref().and_then(|drawn| drawn.total_rounds),
            revealed: drawn.as_ref().map_or(0, |drawn| drawn.rounds.len()),
        });
        Ok(Overview {
            finals,
            close,
            closed: self.is_closed(),
            paused: self.is_paused.load(Ordering::SeqCst),
            queue: Queue { to_judge, practice, playing, to_play },
            machine: Health {
                cores: machine::usable_cores(),
                jobs: self.jobs,
                load: machine::load(),
                free_memory: machine::available_memory(),
                free_disk: disk.map(|disk| disk.blocks_available() * disk.fragment_size()),
            },
            warnings: locked(&WARNINGS).iter().cloned().collect(),
            entrants,
        })
    }

    /// For everybody who has a token, an entry or an upload.
    fn rows(&self) -> Result<Vec<Row>> {
        let (snapshot, holders) = (self.snapshot(), super::tokens::names(&self.folder)?);
        let roster = locked(&self.roster);
        let idle = holders.iter().filter(|&name| !roster.accounts.contains_key(name));
        let mut rows: Vec<_> = idle.map(|name| Row { name: name.clone(), ..Row::default() }).collect();
        let known = roster.accounts.values().map(|account| Row::of(account, &snapshot));
        rows.extend(known.filter(|row| row.status.is_some() || holders.binary_search(&row.name).is_ok()));
        rows.sort_by_cached_key(|row| row.name.to_lowercase());
        Ok(rows)
    }

    /// No new ranked game begins while it is paused.
    pub fn set_paused(&self, is_paused: bool) -> Result<()> {
        self.folder.set_paused(is_paused)?;
        self.is_paused.store(is_paused, Ordering::SeqCst);
        tracing::info!("The organiser has {} the games.", if is_paused { "paused" } else { "resumed" });
        Ok(())
    }

    /// `time` is as `--close` takes it, or `now`.
    pub fn set_close(&self, time: &str) -> Result<(), Refusal> {
        let close = if time == "now" {
            SystemTime::now()
        } else {
            units::instant(time).map_err(Refusal::bad_request)?
        };
        let mut notice = locked(&self.notice);
        config::write_close(self.folder.path(), close).map_err(|error| match error {
            Error::Input(why) => Refusal::bad_request(why),
            other => other.into(),
        })?;
        notice.close = Some(close);
        tracing::info!("The organiser has moved the deadline to {}.", timestamp(close));
        Ok(())
    }

    /// `done` is for the server's log.
    pub fn amend(&self, name: &str, done: &str, change: fn(&mut Account)) -> Result<(), Refusal> {
        let mut roster = locked(&self.roster);
        if !roster.accounts.contains_key(name) {
            return Err(Refusal::not_found());
        }
        tracing::info!("The organiser has {done} {name}.");
        Ok(roster.try_change(name, change)?)
    }

    /// The same table as `report --csv` gives.
    pub fn standings_csv(&self) -> Result<Vec<u8>> {
        text::csv_bytes(standings::rows(&self.snapshot().groups)).system("cannot write CSV")
    }

    /// A row for each entrant, also for those who have handed in nothing.
    pub fn entrants_csv(&self) -> Result<Vec<u8>> {
        let header = ["name", "display_name", "status", "why", "version", "uploads", "rank", "final_place"];
        let number = |number: Option<usize>| number.map(|number| number.to_string()).unwrap_or_default();
        let cells = |row: Row| {
            let status =
                if row.disqualified { "disqualified" } else { row.status.map_or("missing", Status::name) };
            let words = [row.name, row.display_name.unwrap_or_default(), status.into(), row.why];
            words
                .into_iter()
                .chain([row.version, Some(row.uploads), row.rank, row.final_place].map(number))
                .collect()
        };
        let rows =
            std::iter::once(header.map(String::from).into()).chain(self.rows()?.into_iter().map(cells));
        text::csv_bytes(rows).system("cannot write CSV")
    }

    /// A file for each entrant: its entry, or else its latest upload. `test --submissions` takes it as it is.
    pub fn sources_zip(&self) -> Result<Vec<u8>> {
        let source = |row: Row| {
            let latest = || self.source(&row.name, Some(row.uploads));
            let (file, content) = self.source(&row.name, None).or_else(|_| latest()).ok()?;
            // Its own name may hold anything.
            let extension =
                archive::split_name(&file).map_or_else(|| file.rfind('.'), |(stem, _)| Some(stem.len()));
            Some(Ok((format!("{}{}", row.name, &file[extension.unwrap_or(file.len())..]), content)))
        };
        let default_bot = self.config.settings.default_manifest.iter().map(|manifest| {
            let text =
                toml::to_string(manifest).map_err(std::io::Error::other).system("cannot write TOML")?;
            Ok((DEFAULT_BOT.into(), text.into_bytes()))
        });
        archive::zip(self.rows()?.into_iter().filter_map(source).chain(default_bot))
    }
}
