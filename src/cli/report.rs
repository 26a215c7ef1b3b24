//! `referee report`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::Style;
use crate::error::{Context, Error, Exit, Result};
use crate::log::{self, Logged, Reader, Record, Seen};
use crate::output::{self, say, say_bytes, say_json};
use crate::site::Export;
use crate::stats::{Facts, Standings, Tally};
use crate::view::{page, standings};
use crate::{text, units};

/// Print standings and statistics from logs
#[derive(Args)]
#[command(after_help = "Examples:
  referee report games.jsonl
  referee report games.jsonl --latest --bot mybot --csv results.csv
  referee report games.jsonl --html site")]
pub struct Report {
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
        let is_log =
            |file: &mut PathBuf| log::is_log(file) || file.extension().is_some_and(|end| end == "jsonl");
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
        let latest = self.latest.then(|| self.latest_versions()).transpose()?;
        let is_latest = |record: &Record| {
            let is_at = |latest: &Versions| {
                record.bots.iter().all(|bot| latest.get(&bot.name).is_some_and(|at| at.1 == bot.digest))
            };
            latest.as_ref().is_none_or(is_at)
        };
        let mut seen = Seen::default();
        self.each_record(false, |path, Logged { line, record }| {
            if is_latest(&record) && seen.is_new(&record) {
                let facts =
                    Facts::of(&record).map_err(|mismatch| mismatch.in_log(&path.to_string_lossy(), line))?;
                take(record, facts)?;
            }
            Ok(())
        })
    }

    fn each_record(&self, silently: bool, mut take: impl FnMut(&Path, Logged) -> Result<()>) -> Result<()> {
        for path in &self.logs {
            let reader = Reader::open(path)?;
            for logged in if silently { reader.silently() } else { reader } {
                let logged = logged?;
                let has_bot =
                    self.bot.is_empty() || logged.record.bots.iter().any(|bot| self.bot.contains(&bot.name));
                if has_bot && self.seed.is_none_or(|seed| logged.record.seed == Some(seed)) {
                    take(path, logged)?;
                }
            }
        }
        Ok(())
    }

    fn latest_versions(&self) -> Result<Versions> {
        if let Some(path) = self.logs.iter().find(|path| path.exists() && !path.is_file()) {
            return Err(Error::input(format!(
                "--latest reads a log twice, so {} must be a plain file",
                path.display()
            )));
        }
        let mut latest = Versions::new();
        self.each_record(true, |_, Logged { record, .. }| {
            for bot in record.bots {
                let known = latest.entry(bot.name).or_default();
                if known.0 <= record.played {
                    *known = (record.played.clone(), bot.digest);
                }
            }
            Ok(())
        })?;
        Ok(latest)
    }
}

/// For each name: when it last played, and its digest then.
type Versions = HashMap<String, (Option<String>, Option<String>)>;
