//! The games so far. Memory holds a summary of each, and the logs the rest.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::Competition;
use super::folder::{Folder, LOG, QUALIFYING};
use crate::arena::pool::locked;
use crate::arena::{Fixture, Setup};
use crate::entrant::Entrant;
use crate::error::{Context, Error, Result};
use crate::interrupt;
use crate::log::{Appender, BotEntry, Logged, Reader, Record};
use crate::site::snapshot::Summary;
use crate::stats::{Facts, LongGame, Standings, Tally};

/// Stands for a name and a digest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u64);

impl Version {
    pub fn of(name: &str, digest: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        (name, digest).hash(&mut hasher);
        Self(hasher.finish())
    }

    pub fn logged(bot: &BotEntry) -> Self {
        Self::of(&bot.name, bot.digest.as_deref().unwrap_or_default())
    }
}

/// A game of the competition: its players in either order, and its index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot([Version; 2], u64);

impl Slot {
    pub fn new([one, other]: [Version; 2], index: u64) -> Self {
        Self([one.min(other), one.max(other)], index)
    }

    fn of(record: &Record) -> Self {
        Self::new(record.bots.each_ref().map(Version::logged), record.index.unwrap_or_default())
    }
}

/// Where to find each game by its id: its log, and a place in that at or before its line.
pub type Shelf = HashMap<String, (&'static str, u64)>;

/// The games that were played under this competition's settings and seed, by any version.
pub struct Results {
    appenders: HashMap<&'static str, Appender>,
    tally: Tally,
    games: Vec<(Slot, Arc<Summary>)>,
}

impl Results {
    pub fn new(folder: &Folder) -> Result<Self> {
        let open = |log| Ok((log, Appender::new(&folder.join(log))?));
        let appenders = [LOG, QUALIFYING].into_iter().map(open).collect::<Result<_>>()?;
        Ok(Self { appenders, tally: Tally::default(), games: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.games.len()
    }

    fn add(&mut self, record: &Record, facts: &Facts) {
        self.tally.add(record, facts);
        self.games.push((Slot::of(record), Arc::new(Summary::of(record, facts))));
    }

    /// The standings of these versions, and their games with each other, the latest first.
    pub fn between(&self, current: &HashSet<Version>) -> (Vec<Standings>, Vec<Arc<Summary>>) {
        let counts = |Slot(versions, _): &Slot| versions.iter().all(|version| current.contains(version));
        let games: Vec<_> =
            self.games.iter().rev().filter(|game| counts(&game.0)).map(|game| game.1.clone()).collect();
        let mut groups = self.tally.standings(|bot| {
            current.contains(&Version::of(&bot.name, bot.digest.as_deref().unwrap_or_default()))
        });
        // The tally's own list has the games of earlier versions too.
        let mut longest: Vec<_> = games.iter().collect();
        longest.sort_unstable_by_key(|&game| (Reverse(game.plies), &game.id));
        for group in &mut groups {
            let long = |game: &&Arc<Summary>| LongGame {
                id: Some(game.id.clone()),
                plies: game.plies,
                bots: game.bots.clone(),
                winner: game.winner,
            };
            group.longest = longest.iter().take(group.longest.len()).map(long).collect();
        }
        (groups, games)
    }
}

/// Whether a competition on these terms would give these two bots this very game.
pub fn is_planned(record: &Record, setup: &Setup, seed: u64, games_each: u64) -> bool {
    let [one, other] = record.bots.each_ref().map(|bot| {
        let digest = bot.digest.clone().unwrap_or_default();
        Arc::new(Entrant { digest, ..Entrant::script(&bot.name, Vec::new()) })
    });
    let index = record.index.filter(|&index| index < games_each);
    index.is_some_and(|index| record.id == Some(Fixture::paired_id(setup, [&one, &other], seed, index)))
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
        let (mut queue, mut results, mut shelf) =
            (locked(&self.queue), locked(&self.results), locked(&self.shelf));
        for log in [LOG, QUALIFYING].into_iter().filter(|log| self.folder.join(log).exists()) {
            let path = self.folder.join(log);
            let starts =
                line_starts(&path).context(format_args!("cannot read the log {}", path.display()))?;
            for logged in Reader::open(&path)? {
                interrupt::check()?;
                let Logged { line, record } = logged?;
                let Some(id) = record.id.clone().filter(|id| !shelf.contains_key(id)) else { continue };
                shelf.insert(id, (log, starts[(line as usize).min(starts.len()) - 1]));
                if log == LOG && is_planned(&record, &self.setup, self.seed, self.games_each) {
                    let facts = Facts::of(&record)
                        .map_err(|mismatch| mismatch.in_log(&path.to_string_lossy(), line))?;
                    queue.taken.insert(Slot::of(&record));
                    results.add(&record, &facts);
                }
            }
        }
        Ok(())
    }

    /// Adds a game to one of the logs, and counts it if that is the competition's.
    pub(super) fn shelve(&self, log: &'static str, record: &Record) -> Result<()> {
        let facts = Facts::of(record)
            .map_err(|mismatch| Error::System(format!("a game does not replay: {mismatch}")))?;
        let mut results = locked(&self.results);
        let place = self.folder.join(log).metadata().map_or(0, |file| file.len());
        results.appenders.get_mut(log).map_or(Ok(()), |appender| appender.append(record))?;
        locked(&self.shelf).insert(record.id.clone().unwrap_or_default(), (log, place));
        if log == LOG {
            results.add(record, &facts);
        }
        Ok(())
    }

    /// A game with all its secrets.
    pub(super) fn record(&self, id: &str) -> Result<Option<Record>> {
        let Some((log, place)) = locked(&self.shelf).get(id).copied() else { return Ok(None) };
        let mut file = File::open(self.folder.join(log)).system("cannot read the log")?;
        file.seek(SeekFrom::Start(place)).system("cannot read the log")?;
        let mut records = Reader::new(log, file).silently().flatten().map(|logged| logged.record);
        Ok(records.find(|record| record.id.as_deref() == Some(id)))
    }
}
