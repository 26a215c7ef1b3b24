//! `referee replay`.

pub(crate) mod json;
pub(crate) mod list;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use json::{ReplayJson, StepsJson};

use super::Exit;
use super::flags::{ReplayFlags, Style};
use super::judge::JudgeFlags;
use super::pictures::{PictureFlags, Pictures};
use crate::error::{Error, Mismatch, Result};
use crate::judge::Analysis;
use crate::log::{Filter, Record, Replayer, Source};
use crate::output::{note, say, say_json};
use crate::solving::SolutionFile;
use crate::suite::export;
use crate::view::analysis::{self, Review};
use crate::view::replay::{Replay, Viewer};
use crate::view::{self, Narrator};
use crate::{interrupt, text, units};

/// So many of a log's bots are named in a message.
const NAMED_BOTS: usize = 20;

/// Replay a game from a log, and check its moves against the rules
#[derive(Args)]
#[command(after_help = "Examples:
  referee replay games.jsonl
  referee replay games.jsonl --id 5f0c --json
  referee replay games.jsonl --html game.html --gif game.gif
  referee replay games.jsonl --list --lost-by mybot
  referee replay games.jsonl --lost-by mybot --analyse --html game.html
  referee replay games.jsonl --id 5f0c --ply 40 --case >> mybot/suite.toml")]
#[command(mut_arg("judge", |flag| flag.requires("analyse").help(
    "The bot that judges every move, or `none`. It must report a `score` with each move [default: \
     @champion in chain-reaction and domineering]"
)))]
#[command(mut_arg("judge_time", |flag| flag.requires("analyse")), mut_arg("jobs", |flag| flag.requires("analyse")))]
pub struct ReplayCommand {
    /// A log file, such as games.jsonl. A link to a game of TU Munich's Chain Reaction course works too
    source: String,

    /// Choose the game whose id starts with this text [default: the last game]
    #[arg(long, conflicts_with_all = ["all", "list", "lost_by", "forfeits"])]
    id: Option<String>,

    /// Show every game in the log
    #[arg(long)]
    all: bool,

    /// Print one line for each game, with its id. With --quiet, print only the id
    #[arg(long, conflicts_with_all = ["analyse", "html", "gif"])]
    list: bool,

    /// Choose only games that this bot lost
    #[arg(long, value_name = "NAME")]
    lost_by: Option<String>,

    /// Choose only games in which a bot forfeited. With --lost-by, it must be that bot
    #[arg(long)]
    forfeits: bool,

    /// Print the position before this ply, as JSON for --position. A ply is one move by one player, and plies
    /// are counted from 0
    #[arg(long, value_name = "N", conflicts_with_all = ["all", "list", "analyse", "html", "gif"])]
    ply: Option<usize>,

    /// With --ply, print the position as a test case for a suite. A bot fails the case if it repeats the move
    /// that was played
    #[arg(long, requires = "ply", conflicts_with = "json")]
    case: bool,

    /// Mark the moves that are proven mistakes, and those that a strong bot (the judge) thinks are mistakes
    #[arg(long, alias = "analyze", help_heading = "Analysis")]
    analyse: bool,

    /// The time that the solver may use for one game
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds)]
    #[arg(default_value = "5s", requires = "analyse", help_heading = "Analysis")]
    analyse_time: u64,

    /// Look positions up in this file, which `solve --save` wrote
    #[arg(long, value_name = "FILE", requires = "analyse", help_heading = "Analysis")]
    solution: Option<PathBuf>,

    #[command(flatten)]
    judge: JudgeFlags,

    #[command(flatten)]
    game: ReplayFlags,

    #[command(flatten)]
    pictures: PictureFlags,

    #[command(flatten)]
    style: Style,
}

impl ReplayCommand {
    pub fn run(self) -> Result<Exit> {
        if self.analyse {
            interrupt::catch()?;
        }
        self.game.apply(self.style)?;
        let (mut is_true, mut pictures) = (true, self.pictures.begin());
        let saved = self.solution.as_deref().map(SolutionFile::new);
        self.each_game(|place, record| {
            if let Err(mismatch) = Mismatch::apart(self.show(record, saved.as_ref(), pictures.as_mut()))? {
                note!("error: {}", text::plain(&format!("{place}, {mismatch}")));
                is_true = false;
            }
            Ok(())
        })?;
        if let Some(pictures) = pictures.filter(|pictures| is_true || !pictures.is_empty()) {
            pictures.write(self.style)?;
        }
        Ok(Exit::from_success(is_true))
    }

    /// Gives each game that the flags ask for, with its place for a message.
    fn each_game(&self, mut take: impl FnMut(&str, &Record) -> Result<()>) -> Result<()> {
        let filter = Filter { lost_by: self.lost_by.clone(), forfeits: self.forfeits };
        let takes_all = self.all || self.list;
        let (mut last, mut names) = (None, BTreeSet::new());
        for found in Source::parse(&self.source).games(self.id.as_deref(), takes_all || filter.is_set())? {
            interrupt::check()?;
            let (place, record) = found?;
            names.extend(self.lost_by.iter().flat_map(|_| record.names()));
            if filter.accepts(&record) {
                if takes_all {
                    take(&place, &record)?;
                }
                last = Some((place, record));
            }
        }
        if let Some(name) = self.lost_by.as_ref().filter(|&name| !names.contains(name) && !names.is_empty()) {
            let others: Vec<_> = names.into_iter().take(NAMED_BOTS).collect();
            return Err(Error::input(format!(
                "no bot in the log is named {name}; it has {}",
                text::listed(&others)
            )));
        }
        match last {
            Some(_) if takes_all => Ok(()),
            Some((place, record)) => take(&place, &record),
            None if takes_all => {
                if self.style.is_chatty() && (self.list || filter.is_set()) {
                    note!("No game matches: {}.", text::plain(&self.why_none()));
                }
                Ok(())
            }
            None => Err(Error::Input(self.why_none())),
        }
    }

    fn why_none(&self) -> String {
        match (&self.lost_by, self.forfeits) {
            (Some(name), false) => format!("{name} has lost no game in this log"),
            (Some(name), true) => format!("{name} has forfeited no game in this log"),
            (None, true) => "no bot has forfeited a game in this log".into(),
            (None, false) => "the log has no games".into(),
        }
    }

    fn show(
        &self,
        record: &Record,
        saved: Option<&SolutionFile>,
        pictures: Option<&mut Pictures>,
    ) -> Result<()> {
        match self.ply {
            _ if self.list => return list::print(record, self.style),
            Some(ply) if self.case => {
                return say!("{}", export::case(record, ply, self.game.program(), self.lost_by.as_deref())?);
            }
            Some(ply) => return say!("{}", text::plain(&export::position(record, ply)?)),
            None => {}
        }
        let time = Duration::from_millis(self.analyse_time);
        let analyse = || Analysis::of(record, time, saved, &self.judge.read(self.style));
        let analysis = if self.analyse { analyse()? } else { None };
        let analysis = analysis.as_ref();
        if let Some(pictures) = pictures {
            let review = analysis.map(|analysis| Review::of(analysis, record)).transpose()?;
            pictures.add(&Replay::of(record, Viewer::Owner)?, review.as_ref())?;
            if !self.style.json {
                return Ok(());
            }
        }
        match self.style {
            Style { json: true, .. } if record.has_board() => {
                return say_json(&ReplayJson::of(record, analysis)?);
            }
            Style { json: true, .. } => return say_json(&StepsJson::of(record, analysis)?),
            Style { quiet: true, .. } => Replayer::verify(record)?,
            _ => narrate(record, analysis)?,
        }
        if self.all && self.analyse && record.id.is_some() {
            say!("Game {}:", text::plain(&record.short_id()))?;
        }
        say!("{}", view::ending(record))?;
        if let Some(analysis) = analysis {
            say!("{}", analysis::summary(analysis, record))?;
        }
        if self.all && !self.style.quiet {
            say!("")?;
        }
        Ok(())
    }
}

fn narrate(record: &Record, analysis: Option<&Analysis>) -> Result<()> {
    let mut replayer = Replayer::for_spectator(record)?;
    let narrator = Narrator::new(replayer.game, record.names());
    say!("{}", narrator.beginning(&*replayer.state, record.seed))?;
    while let Some(ply) = replayer.step()? {
        let story = narrator.ply(&ply, &*replayer.state);
        let mark = analysis.map(|analysis| analysis::mark(analysis, ply.number)).unwrap_or_default();
        let gap = if mark.is_empty() || story.ends_with('\n') { "" } else { "\n" };
        say!("{story}{gap}{mark}")?;
    }
    replayer.check_end()
}
