//! Where games to be shown come from: a log, or a course link.

use std::path::Path;

use referee_rules::games::ChainReaction;
use referee_rules::{Game, link};

use super::{BotEntry, Logged, Reader, Record, Replayer, find};
use crate::error::{Error, Mismatch, Result};
use crate::game::{Action, Ending, Status, Verdict};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Log(&'a Path),
    Link(&'a str),
}

/// Games, each with its place for a message.
type Games<'a> = Box<dyn Iterator<Item = Result<(String, Record)>> + 'a>;

impl<'a> Source<'a> {
    pub fn parse(text: &'a str) -> Self {
        let is_link = !Path::new(text).exists() && (link::is_link(text) || text.contains("://"));
        if is_link { Self::Link(text) } else { Self::Log(Path::new(text)) }
    }

    /// All games, or the one whose id begins with `id`, or the last.
    pub fn games(self, id: Option<&str>, all: bool) -> Result<Games<'a>> {
        let path = match self {
            Self::Link(text) => return Ok(Box::new([Ok(("the link".into(), of_link(text)?))].into_iter())),
            Self::Log(path) => path,
        };
        let placed = move |Logged { line, record }| (format!("{}, line {line}", path.display()), record);
        if !all {
            return Ok(Box::new([Ok(placed(find(path, id)?))].into_iter()));
        }
        let mut seen = super::Seen::default();
        let is_new =
            move |logged: &Result<Logged>| logged.as_ref().map_or(true, |logged| seen.is_new(&logged.record));
        Ok(Box::new(Reader::open(path)?.filter(is_new).map(move |logged| logged.map(placed))))
    }
}

/// A link holds only moves, so the result is whatever they lead to.
fn of_link(text: &str) -> Result<Record> {
    let (size, moves) = link::decode(text).map_err(Error::Input)?;
    let bots =
        ["player 1", "player -1"].map(|name| BotEntry { name: name.into(), ..BotEntry::default() }).into();
    let (game, rows, cols) = (ChainReaction.name().into(), size.rows, size.cols);
    let moves = moves.into_iter().map(Action::Board).collect();
    let record = Record { format: 1, game, rows, cols, bots, moves, ..Record::default() };
    let mut replay = Mismatch::apart(Replayer::new(&record))?
        .map_err(|mismatch| Error::input(format!("the link: {}", mismatch.what)))?;
    while let Ok(Some(_)) = replay.step() {}
    Ok(match replay.state.status() {
        Status::Over(Ending::Rules { scores, .. }) => Record { result: Verdict::by_scores(scores), ..record },
        _ => Record { is_unfinished: true, ..record },
    })
}
