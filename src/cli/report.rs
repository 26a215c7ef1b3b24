//! `referee report`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::Style;
use crate::error::{Context, Error, Exit, Result};
use crate::log::{self, Logged, Reader, Record, Seen};
use crate::output::{self, note, say, say_bytes, say_json};
use crate::site::{Export, Served};
use crate::stats::{self, Facts, Standings, Tally};
use crate::view::{page, standings};
use crate::{text, units};

/// Print standings and statistics from logs
#[derive(Args)]
#[command(after_help = "Examples:
  referee report games.jsonl
  referee report games.jsonl --latest --bot mybot --csv results.csv
  referee report contest --html site")]
pub struct Report {
    /// A log, or the folder of a competition for the games that its site counts
    #[arg(value_name = "LOG", required_unless_present = "csv")]
    logs: Vec<PathBuf>,

    /// Only games in which both bots are at their latest version
    #[arg(long)]
    latest: bool,

    /// Only the games of this bot; may be repeated
    #[arg(long, value_name = "NAME")]
    bot: Vec<String>,

    /// Only the games of the run with this seed
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// Write a row for each bot as CSV, to this file or to stdout
    #[arg(long, value_name = "FILE", conflicts_with = "json", help_heading = "Output")]
    csv: Option<Option<PathBuf>>,

    /// Write the pages of `serve` to this folder, as static files for any web host
    #[arg(long, value_name = "DIR", conflicts_with_all = ["csv", "json"], help_heading = "Output")]
    html: Option<PathBuf>,

    #[command(flatten)]
    style: Style,
}

impl Report {
    pub fn run(mut self) -> Result<Exit> {
        // In `report --csv games.jsonl` the file is meant to be read.
        let is_log = |file: &mut PathBuf| {
            log::is_log(file)
                || file.extension().is_some_and(|end| end == "jsonl")
                || Served::log_in(file).is_some()
        };
        self.logs.splice(..0, self.csv.as_mut().and_then(|file| file.take_if(is_log)));
        if self.logs.is_empty() {
            return Err(Error::input("name a log, as in: referee report games.jsonl --csv results.csv"));
        }
        let mut tally = Tally::default();
        let mut site = self.html.as_ref().map(|_| Export::new()).transpose()?;
        self.each_game(|record, facts| {
            tally.add(&record, &facts);
            site.as_mut().map_or(Ok(()), |site| site.add(record, &facts))
        })?;
        let groups = tally.standings(|_| true);
        let is_known = |name: &&String| {
            groups.iter().flat_map(|group| &group.standings).any(|bot| bot.bot.name == **name)
        };
        if let Some(name) = self.bot.iter().find(|name| !is_known(name)) {
            return Err(Error::input(format!(
                "no game of a bot named {name} is found; leave out --bot to see the names"
            )));
        }
        if let Some((site, folder)) = site.zip(self.html.as_ref()) {
            site.write(folder)?;
            return say!("{}", page::link(&folder.join("index.html"))?).map(|()| Exit::Done);
        }
        match &self.csv {
            Some(file) => {
                let bytes = text::csv_bytes(standings::rows(&groups)).system("cannot write CSV")?;
                file.as_ref().map_or_else(|| say_bytes(&bytes), |file| output::write_file(file, &bytes))?;
            }
            None if self.style.json => say_json(&serde_json::json!({"groups": groups}))?,
            None => self.tell(&groups)?,
        }
        Ok(Exit::Done)
    }

    fn tell(&self, groups: &[Standings]) -> Result<()> {
        let mut parts = Vec::new();
        for group in groups {
            parts.push(standings::ranking(group));
            if !self.style.quiet {
                parts.extend(
                    [standings::cross_table, standings::statistics, standings::longest_games]
                        .map(|part| part(group)),
                );
            }
        }
        if parts.is_empty() { say!("There is no game to report.") } else { say!("{}", parts.join("\n\n")) }
    }

    /// Replays the games that the flags ask for.
    fn each_game(&self, mut take: impl FnMut(Record, Facts) -> Result<()>) -> Result<()> {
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
                    let facts = Facts::of(&record)
                        .map_err(|mismatch| mismatch.in_log(&source.log.to_string_lossy(), line))?;
                    take(record, facts)?;
                }
            }
        }
        Ok(())
    }

    fn has_seed(&self, record: &Record) -> bool {
        self.seed.is_none_or(|seed| record.seed == Some(seed))
    }

    fn source(&self, path: &Path) -> Result<Source> {
        if let Some(log) = Served::log_in(path) {
            return Ok(Source { log, served: Some(Served::load(path)?) });
        }
        let competition = Served::folder_of(path);
        if competition.is_some() && !self.latest {
            note!(
                "warning: this counts replaced and removed entries too; --latest gives the site's standings"
            );
        }
        let served = competition.filter(|_| self.latest).map(|folder| Served::load(&folder)).transpose()?;
        Ok(Source { log: path.into(), served })
    }

    fn latest_versions(&self, sources: &[Source]) -> Result<Versions> {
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
        if !changed.is_empty() && !self.style.quiet {
            let label = |name: &String| text::plain(&stats::versioned(name, latest[name].1.as_deref()));
            let labels: Vec<_> = changed.iter().map(label).collect();
            note!("--latest takes the versions that played last: {}.", labels.join(", "));
        }
        Ok(latest)
    }
}

/// A log, and its competition if only the games that the site counts are wanted.
struct Source {
    log: PathBuf,
    served: Option<Served>,
}

impl Source {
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
