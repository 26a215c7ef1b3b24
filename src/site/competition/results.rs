//! The games so far. Memory holds a summary of each, and the logs the rest.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::Competition;
use super::folder::{Folder, LOG, QUALIFYING};
use crate::error::{Context, Result};
use crate::interrupt;
use crate::log::{Appender, Logged, Reader, Record};
use crate::plan::{Slot, Version};
use crate::site::snapshot::GameSummary;
use crate::stats::{Facts, LongGame, Standings, Tally};
use crate::sync::locked;

/// Where to find each game by its id: its log, and a place in that at or before its line.
pub type GameIndex = HashMap<String, (&'static str, u64)>;

/// The games that were played under this competition's settings and seed, by any version.
pub struct Results {
    appenders: HashMap<&'static str, Appender>,
    tally: Tally,
    games: Vec<(Slot, Arc<GameSummary>)>,
    /// The games in which the program of a user's game failed. They are tried again after a restart.
    pub set_aside: Vec<Slot>,
    /// By chance seed: the logged games of each set that lacks some. It covers earlier entrants and settings too,
    /// since those may come back.
    open_sets: HashMap<u64, usize>,
}

impl Results {
    pub fn new(folder: &Folder) -> Result<Self> {
        let open = |log| Ok((log, Appender::new(&folder.join(log))?));
        let appenders = [LOG, QUALIFYING].into_iter().map(open).collect::<Result<_>>()?;
        let (tally, games, set_aside, open_sets) = Default::default();
        Ok(Self { appenders, tally, games, set_aside, open_sets })
    }

    pub fn len(&self) -> usize {
        self.games.len() + self.set_aside.len()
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

    fn add(&mut self, record: &Record, facts: &Facts) {
        self.tally.add(record, Some(facts));
        self.games.push((Slot::of(record), Arc::new(GameSummary::of(record, facts))));
    }

    /// The standings of these versions, and their games with each other, the latest first.
    pub fn between(&self, current: &HashSet<Version>) -> (Vec<Standings>, Vec<Arc<GameSummary>>) {
        let games: Vec<_> = self
            .games
            .iter()
            .rev()
            .filter(|game| game.0.is_between(current))
            .map(|game| game.1.clone())
            .collect();
        let mut groups = self
            .tally
            .standings(|bot| current.contains(&Version::new(&bot.name, bot.digest.as_deref(), bot.move_ms)));
        // The tally's own list has the games of earlier versions too.
        let mut longest: Vec<_> = games.iter().collect();
        longest.sort_unstable_by_key(|&game| (Reverse(game.plies), &game.id));
        for group in &mut groups {
            let long = |game: &&Arc<GameSummary>| LongGame {
                id: Some(game.id.clone()),
                plies: game.plies,
                bots: game.bots.clone(),
                winner: game.winner,
                places: game.places.clone(),
            };
            group.longest = longest.iter().take(group.longest.len()).map(long).collect();
        }
        (groups, games)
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
        let (mut plan, mut results, mut index) =
            (locked(&self.plan), locked(&self.results), locked(&self.index));
        let ids = self.schedule.ids();
        for log in [LOG, QUALIFYING].into_iter().filter(|log| self.folder.join(log).exists()) {
            let path = self.folder.join(log);
            let starts =
                line_starts(&path).context(format_args!("cannot read the log {}", path.display()))?;
            for logged in Reader::open(&path)? {
                interrupt::check()?;
                let Logged { line, record } = logged?;
                let Some(id) = record.id.clone().filter(|id| !index.contains_key(id)) else { continue };
                index.insert(id, (log, starts[(line as usize).min(starts.len()) - 1]));
                if log == LOG {
                    results.add_to_set(&record);
                }
                if log == LOG && ids.has(&record) {
                    let facts = Facts::of(&record).map_err(|error| error.in_log(&path, line))?;
                    plan.mark_finished(Slot::of(&record));
                    results.add(&record, &facts);
                }
            }
        }
        Ok(())
    }

    /// Adds a game to one of the logs, and counts it if that is the competition's.
    pub(super) fn log_game(&self, log: &'static str, record: &Record) -> Result<()> {
        let facts = Facts::of(record)?;
        let mut results = locked(&self.results);
        let place = self.folder.join(log).metadata().map_or(0, |file| file.len());
        results.appenders.get_mut(log).map_or(Ok(()), |appender| appender.append(record))?;
        locked(&self.index).insert(record.id.clone().unwrap_or_default(), (log, place));
        if log == LOG {
            results.add_to_set(record);
            results.add(record, &facts);
        }
        Ok(())
    }

    /// A game with all its secrets.
    pub(super) fn record(&self, id: &str) -> Result<Option<Record>> {
        let Some((log, place)) = locked(&self.index).get(id).copied() else { return Ok(None) };
        let mut file = File::open(self.folder.join(log)).system("cannot read the log")?;
        file.seek(SeekFrom::Start(place)).system("cannot read the log")?;
        let mut records = Reader::new(log, file).silently().flatten().map(|logged| logged.record);
        Ok(records.find(|record| record.id.as_deref() == Some(id)))
    }
}
