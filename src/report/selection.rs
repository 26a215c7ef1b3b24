//! Which games of some logs a report counts.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::log::{Logged, Reader, Record, Seen};
use crate::output::note;
use crate::site::Served;
use crate::site::snapshot::Participant;
use crate::stats::{self, Facts};
use crate::text;

/// Each field is the flag of its name.
pub struct Selection {
    pub logs: Vec<PathBuf>,
    pub latest: bool,
    pub bot: Vec<String>,
    pub seed: Option<u64>,
    pub quiet: bool,
}

impl Selection {
    /// Replays the games that the flags ask for. Gives what their competitions know of the bots.
    pub fn each_game(&self, mut take: impl FnMut(Record, Facts) -> Result<()>) -> Result<Vec<Participant>> {
        let sources = self.logs.iter().map(|path| self.source(path)).collect::<Result<Vec<_>>>()?;
        let needs_latest = self.latest && sources.iter().any(|source| source.served.is_none());
        let latest = needs_latest.then(|| self.latest_versions(&sources)).transpose()?;
        let is_latest = |record: &Record| {
            let is_at = |latest: &Versions| {
                record.bots.iter().all(|bot| latest.get(&bot.name).is_some_and(|at| at.1 == bot.digest))
            };
            latest.as_ref().is_none_or(is_at)
        };
        let mut seen = Seen::default();
        for source in &sources {
            for logged in source.games()? {
                let Logged { line, record } = logged?;
                let has_bot =
                    self.bot.is_empty() || record.bots.iter().any(|bot| self.bot.contains(&bot.name));
                let is_current = source
                    .served
                    .as_ref()
                    .map_or_else(|| is_latest(&record), |served| served.counts(&record));
                if has_bot && self.has_seed(&record) && is_current && seen.is_new(&record) {
                    let facts = Facts::of(&record).map_err(|error| error.in_log(&source.log, line))?;
                    take(record, facts)?;
                }
            }
        }
        Ok(sources.into_iter().filter_map(|source| source.served).flat_map(|served| served.known).collect())
    }

    fn has_seed(&self, record: &Record) -> bool {
        self.seed.is_none_or(|seed| record.seed == Some(seed))
    }

    fn source(&self, path: &Path) -> Result<Input> {
        if let Some(log) = Served::log_in(path) {
            return Ok(Input { log, served: Some(Served::load(path)?) });
        }
        let competition = Served::folder_of(path);
        if competition.is_some() && !self.latest {
            note!(
                "warning: this counts replaced and removed entries too; --latest gives the site's standings"
            );
        }
        let served = competition.filter(|_| self.latest).map(|folder| Served::load(&folder)).transpose()?;
        Ok(Input { log: path.into(), served })
    }

    fn latest_versions(&self, sources: &[Input]) -> Result<Versions> {
        let (mut latest, mut changed) = (Versions::new(), BTreeSet::new());
        for source in sources {
            if source.log.exists() && !source.log.is_file() && !source.log.is_dir() {
                let log = source.log.display();
                return Err(Error::input(format!(
                    "--latest reads a log twice, so {log} must be a plain file"
                )));
            }
            for logged in source.games()?.silently() {
                let record = logged?.record;
                for bot in record.bots.iter().filter(|_| self.has_seed(&record)) {
                    let version = || (record.played.clone(), bot.digest.clone());
                    let known = latest.entry(bot.name.clone()).or_insert_with(version);
                    if known.1 != bot.digest {
                        changed.insert(bot.name.clone());
                    }
                    if known.0 <= record.played {
                        *known = version();
                    }
                }
            }
        }
        // A bot that went back to an earlier version, all of whose games were logged, has left no trace of it.
        if !changed.is_empty() && !self.quiet {
            let label = |name: &String| text::plain(&stats::versioned(name, latest[name].1.as_deref()));
            let labels: Vec<_> = changed.iter().map(label).collect();
            note!("--latest takes the versions that played last: {}.", labels.join(", "));
        }
        Ok(latest)
    }
}

/// A log, and its competition if only the games that the site counts are wanted.
struct Input {
    log: PathBuf,
    served: Option<Served>,
}

impl Input {
    fn games(&self) -> Result<Reader> {
        // A competition has no log until its first game.
        if self.served.is_some() && !self.log.exists() {
            return Ok(Reader::new("", std::io::empty()));
        }
        Reader::open(&self.log)
    }
}

/// For each name: when it last played, and its digest then.
type Versions = HashMap<String, (Option<String>, Option<String>)>;
