//! `referee report`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::Exit;
use super::flags::Style;
use crate::error::{Context, Error, Result};
use crate::output::{say, say_bytes, say_json};
use crate::report::{Selection, Tables, Versions};
use crate::site::{Export, Served, snapshot};
use crate::stats::{Standings, Tally};
use crate::view::{page, standings};
use crate::{destination, text, units};

/// Print standings and statistics from logs
#[derive(Args)]
#[command(after_help = "Examples:
  referee report games.jsonl
  referee report games.jsonl --latest --bot mybot --csv results.csv
  referee report games.jsonl --games-csv games.csv --moves-csv moves.csv
  referee report contest --html site

The standings show Elo, a scale for differences in strength. A bot that is 100 Elo stronger than its opponent \
scores about 64% of the points.")]
pub struct Report {
    /// A log file, or a competition's folder. For a folder, it uses the same games as the site's standings
    #[arg(value_name = "LOG", required_unless_present = "csv")]
    logs: Vec<PathBuf>,

    /// Count only games in which every bot is its latest version. Versions are told apart by their digest,
    /// which is a fingerprint of a bot's files
    #[arg(long)]
    latest: bool,

    /// Count only the games of this bot. May be repeated
    #[arg(long, value_name = "NAME")]
    bot: Vec<String>,

    /// Count only the games of the run with this seed
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// Write a CSV table with a row for each bot, to this file or to stdout
    #[arg(long, value_name = "FILE", conflicts_with = "json", help_heading = "Output")]
    csv: Option<Option<PathBuf>>,

    /// Write a CSV table with a row for each game
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    games_csv: Option<PathBuf>,

    /// Write a CSV table with a row for each move, and a column for each key in the bots' `info`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    moves_csv: Option<PathBuf>,

    /// Write the results to this folder as a static web site, with the same pages as `serve`
    #[arg(long, value_name = "DIR", conflicts_with_all = ["csv", "json"], help_heading = "Output")]
    html: Option<PathBuf>,

    #[command(flatten)]
    style: Style,
}

impl Report {
    pub fn run(mut self) -> Result<Exit> {
        // In `report --csv games.jsonl` the file is meant to be read.
        let is_log = |file: &mut PathBuf| {
            text::is_log(file)
                || file.extension().is_some_and(|end| end == "jsonl")
                || Served::log_in(file).is_some()
        };
        self.logs.splice(..0, self.csv.as_mut().and_then(|file| file.take_if(is_log)));
        if self.logs.is_empty() {
            return Err(Error::input("name a log, as in: referee report games.jsonl --csv results.csv"));
        }
        let (mut tally, mut versions) = (Tally::default(), Versions::default());
        let mut others = self.games_csv.iter().chain(&self.moves_csv);
        if others.any(|other| self.csv.iter().flatten().any(|csv| destination::is_same_file(csv, other))) {
            return Err(Error::input("--csv names the same file as another table"));
        }
        let mut tables = Tables::new(self.games_csv.as_deref(), self.moves_csv.as_deref())?;
        let mut site = self.html.as_ref().map(|_| Export::new()).transpose()?;
        let selection = Selection {
            logs: self.logs.clone(),
            latest: self.latest,
            bot: self.bot.clone(),
            seed: self.seed,
            quiet: self.style.quiet,
        };
        let known = selection.each_game(|record, facts| {
            tally.add(&record, Some(&facts));
            versions.add(&record);
            tables.add(&record)?;
            site.as_mut().map_or(Ok(()), |site| site.add(record, &facts))
        })?;
        let mut groups = tally.standings(|_| true);
        snapshot::leave_house_unranked(&mut groups, &known);
        groups.iter_mut().for_each(|group| versions.describe(group));
        let is_known = |name: &&String| {
            groups.iter().flat_map(|group| &group.standings).any(|bot| bot.bot.name == **name)
        };
        if let Some(name) = self.bot.iter().find(|name| !is_known(name)) {
            return Err(Error::input(format!(
                "no game has a bot named {name}; leave out --bot to see the names"
            )));
        }
        let has_tables = tables.is_wanted();
        tables.finish(self.style.quiet)?;
        if let Some((site, folder)) = site.zip(self.html.as_ref()) {
            site.write(folder, known)?;
            return say!("{}", page::link(&folder.join("index.html"))?).map(|()| Exit::Done);
        }
        match &self.csv {
            Some(file) => {
                let bytes = text::csv_bytes(standings::rows(&groups)).system("cannot write CSV")?;
                file.as_ref()
                    .map_or_else(|| say_bytes(&bytes), |file| destination::write_file(file, &bytes))?;
            }
            None if self.style.json => say_json(&ReportJson { groups })?,
            None if has_tables => {}
            None => self.tell(&groups)?,
        }
        Ok(Exit::Done)
    }

    fn tell(&self, groups: &[Standings]) -> Result<()> {
        let mut parts = Vec::new();
        for group in groups {
            parts.push(standings::ranking(group));
            if !self.style.quiet {
                parts.extend((group.conditions.seats() > 1).then(|| standings::cross_table(group)));
                parts.extend([standings::statistics(group), standings::longest_games(group)]);
            }
        }
        if parts.is_empty() { say!("There is no game to report.") } else { say!("{}", parts.join("\n\n")) }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReportJson {
    groups: Vec<Standings>,
}
