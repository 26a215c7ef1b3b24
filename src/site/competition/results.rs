//! The games so far. Memory holds a summary of each, and the logs the rest.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::Competition;
use super::folder::{FINAL, Folder, LOG, QUALIFYING};
use crate::error::{Context, Result};
use crate::interrupt;
use crate::log::{Appender, Logged, Reader, Record};
use crate::plan::{Slot, Version};
use crate::site::summary::GameSummary;
use crate::stats::Facts;
use crate::sync::{locked, work_ahead};

const LOGS: [&str; 3] = [LOG, QUALIFYING, FINAL];

#[derive(Default)]
pub struct Results {
    appenders: HashMap<&'static str, Appender>,
    /// Where to find each game by its id: its log, and a place in that at or before its line.
    index: HashMap<Arc<str>, (&'static str, u64)>,
    /// The ranked games under this competition's settings and seed, by any version.
    games: Vec<(Slot, Arc<GameSummary>)>,
    /// Places in `games`.
    by_version: HashMap<Version, Vec<u32>>,
    /// The games that the publisher has not taken yet.
    pub unrated: Vec<(Record, Facts)>,
    /// The games in which the program of a user's game failed. They are tried again after a restart.
    pub set_aside: Vec<Slot>,
    /// By chance seed: the logged games of each set that lacks some. It covers earlier entrants and settings too,
    /// since those may come back.
    open_sets: HashMap<u64, usize>,
}

impl Results {
    pub fn new(folder: &Folder) -> Result<Self> {
        let open = |log| Ok((log, Appender::new(&folder.join(log))?));
        Ok(Self { appenders: LOGS.into_iter().map(open).collect::<Result<_>>()?, ..Self::default() })
    }

    /// Of the ranked games that are over.
    pub fn count(&self) -> usize {
        self.games.len() + self.set_aside.len()
    }

    pub fn has(&self, id: &str) -> bool {
        self.index.contains_key(id)
    }

    /// Whether a game with this one's deal may yet be played.
    pub fn is_set_open(&self, record: &Record) -> bool {
        record.own.as_ref().is_some_and(|own| self.open_sets.contains_key(&own.chance_seed))
    }

    fn add_to_set(&mut self, record: &Record) {
        let Some(own) = &record.own else { return };
        let logged = self.open_sets.remove(&own.chance_seed).unwrap_or(0) + 1;
        if logged < record.bots.len() {
            self.open_sets.insert(own.chance_seed, logged);
        }
    }

    /// The summary shares its id with the index.
    fn add(&mut self, record: &Record, facts: &Facts) {
        let slot = Slot::of(record);
        for copies in slot.bots.chunk_by(Version::eq) {
            self.by_version.entry(copies[0]).or_default().push(self.games.len() as u32);
        }
        let mut game = GameSummary::of(record, facts);
        if let Some((id, _)) = self.index.get_key_value(&game.id) {
            game.id = id.clone();
        }
        self.games.push((slot, Arc::new(game)));
    }

    /// The games of these versions with each other, the latest first.
    pub fn between(&self, current: &HashSet<Version>) -> Vec<Arc<GameSummary>> {
        let counted = self.games.iter().rev().filter(|(slot, _)| slot.is_between(current));
        counted.map(|(_, game)| game.clone()).collect()
    }

    /// The oldest first.
    pub fn of_version(&self, version: Version) -> impl DoubleEndedIterator<Item = &Arc<GameSummary>> {
        self.by_version.get(&version).into_iter().flatten().map(|&place| &self.games[place as usize].1)
    }
}

/// Where each line of a file begins.
fn line_starts(path: &Path) -> io::Result<Vec<u64>> {
    let (mut file, mut starts) = (BufReader::with_capacity(1 << 16, File::open(path)?), vec![0]);
    while let length @ 1.. = file.skip_until(b'\n')? {
        starts.push(starts[starts.len() - 1] + length as u64);
    }
    Ok(starts)
}

impl Competition {
    pub(super) fn read_logs(&self) -> Result<()> {
        LOGS.into_iter().filter(|log| self.folder.join(log).exists()).try_for_each(|log| self.read_log(log))
    }

    /// One thread parses the games, another replays them, and this one counts them.
    fn read_log(&self, log: &'static str) -> Result<()> {
        let (mut publisher, mut plan, mut results) =
            (locked(&self.publisher), locked(&self.plan), locked(&self.results));
        let (path, ids) = (self.folder.join(log), self.schedule.ids());
        let starts = line_starts(&path).context(format_args!("cannot read the log {}", path.display()))?;
        let start_of = |line: u64| starts[(line as usize).min(starts.len()) - 1];
        let bytes = |logged: &Result<Logged>| {
            logged.as_ref().map_or(0, |logged| start_of(logged.line + 1) - start_of(logged.line))
        };
        let with_facts = |logged: Result<Logged>| {
            let ranked = logged.as_ref().ok().filter(|logged| log == LOG && ids.has(&logged.record));
            let facts = ranked.map(|logged| Facts::of(&logged.record));
            (logged, facts)
        };
        std::thread::scope(|scope| {
            let parsed = work_ahead(scope, Reader::open(&path)?, bytes)?;
            for (logged, facts) in work_ahead(scope, parsed.map(with_facts), |(logged, _)| bytes(logged))? {
                interrupt::check()?;
                let Logged { line, record } = logged?;
                let Some(id) = record.id.as_deref().filter(|id| !results.has(id)) else { continue };
                results.index.insert(id.into(), (log, start_of(line)));
                if log == LOG {
                    results.add_to_set(&record);
                }
                if let Some(facts) = facts.transpose().map_err(|error| error.in_log(&path, line))? {
                    plan.add(&record);
                    results.add(&record, &facts);
                    publisher.tally.add(&record, Some(&facts));
                }
            }
            Ok(())
        })
    }

    /// Adds a game to one of the logs, unless it is there, and counts it if that is the log of the ranked games.
    pub(super) fn log_game(&self, log: &'static str, record: &Record) -> Result<()> {
        let (facts, id) = (Facts::of(record)?, record.id.clone().unwrap_or_default());
        let mut results = locked(&self.results);
        if results.has(&id) {
            return Ok(());
        }
        let place = self.folder.join(log).metadata().map_or(0, |file| file.len());
        results.appenders.get_mut(log).map_or(Ok(()), |appender| appender.append(record))?;
        results.index.insert(id.into(), (log, place));
        if log == LOG {
            results.add_to_set(record);
            results.add(record, &facts);
            results.unrated.push((record.clone(), facts));
        }
        Ok(())
    }

    /// A game with all its secrets, and its log.
    pub(super) fn record(&self, id: &str) -> Result<Option<(Record, &'static str)>> {
        let Some((log, place)) = locked(&self.results).index.get(id).copied() else { return Ok(None) };
        let mut file = File::open(self.folder.join(log)).system("cannot read the log")?;
        file.seek(SeekFrom::Start(place)).system("cannot read the log")?;
        let mut records = Reader::new(log, file).silently().flatten().map(|logged| logged.record);
        Ok(records.find(|record| record.id.as_deref() == Some(id)).map(|record| (record, log)))
    }

    /// The same, unless it is a game of the final that has not been revealed.
    pub(super) fn public_record(&self, id: &str) -> Result<Option<Record>> {
        let is_public = |&(_, log): &(Record, &str)| log != FINAL || locked(&self.finals).is_revealed(id);
        Ok(self.record(id)?.filter(is_public).map(|(record, _)| record))
    }
}
