//! `referee replay`.

use clap::Args;
use referee_rules::{Board, Move, Player};
use serde::Serialize;

use super::flags::Style;
use super::pictures::{PictureFlags, Pictures};
use crate::error::{Exit, Result};
use crate::log::{self, Mismatch, Record, Source};
use crate::output::{note, say, say_json};
use crate::solving::{AnalyseFlags, Analysis};
use crate::text;
use crate::view::film::{Film, Viewer};
use crate::view::{self, Narrator, solution};

/// Show a logged game or a course link again, replayed under the rules
#[derive(Args)]
#[command(
    after_help = "Examples:\n  referee replay games.jsonl\n  referee replay games.jsonl --id 5f0c --json\n  referee replay games.jsonl --html game.html --gif game.gif\n  referee replay games.jsonl --analyse"
)]
pub struct Replay {
    /// A log, or a course link
    source: String,

    /// The game whose id begins like this [default: the last game]
    #[arg(long)]
    id: Option<String>,

    /// Every game of the log
    #[arg(long, conflicts_with = "id")]
    all: bool,

    #[command(flatten)]
    analyse: AnalyseFlags,

    #[command(flatten)]
    pictures: PictureFlags,

    #[command(flatten)]
    style: Style,
}

impl Replay {
    pub fn run(self) -> Result<Exit> {
        let (mut is_true, mut pictures) = (true, self.pictures.begin());
        for found in Source::parse(&self.source).games(self.id.as_deref(), self.all)? {
            let (place, record) = found?;
            if let Err(mismatch) = self.show(&record, pictures.as_mut())? {
                note!("error: {}", text::plain(&format!("{place}, {mismatch}")));
                is_true = false;
            }
        }
        if let Some(pictures) = pictures.filter(|pictures| is_true || !pictures.is_empty()) {
            pictures.write(self.style)?;
        }
        Ok(Exit::from_success(is_true))
    }

    fn show(&self, record: &Record, pictures: Option<&mut Pictures>) -> Result<Result<(), Mismatch>> {
        let analysis = self.analyse.analysis(record)?;
        if let Some(pictures) = pictures {
            let mut film = match Film::of(record, Viewer::Owner) {
                Ok(film) => film,
                Err(mismatch) => return Ok(Err(mismatch)),
            };
            analysis.iter().for_each(|analysis| solution::annotate(&mut film, analysis));
            pictures.add(&film)?;
            if !self.style.json {
                return Ok(Ok(()));
            }
        }
        if self.style.json {
            return Frames::of(record, analysis)
                .map_or_else(|mismatch| Ok(Err(mismatch)), |frames| say_json(&frames).map(Ok));
        }
        if !self.style.quiet
            && let Ok(mut replay) = log::Replay::new(record)
        {
            let narrator =
                Narrator::new(replay.game, [Player::First, Player::Second].map(|side| record.name(side)));
            say!("{}", narrator.beginning(&replay.position, record.seed))?;
            while let Ok(Some(ply)) = replay.step() {
                let mistake = analysis.as_ref().and_then(|analysis| analysis.mistake_at(ply.number));
                let mark = mistake.map(|mistake| format!("?? That {}.\n", solution::mistake(mistake)));
                say!("{}{}", narrator.ply(&ply), mark.unwrap_or_default())?;
            }
        }
        if let Err(mismatch) = log::Replay::verify(record) {
            return Ok(Err(mismatch));
        }
        say!("{}", view::ending(record))?;
        if let Some(analysis) = &analysis {
            say!("{}", solution::summary(analysis, record))?;
        }
        if self.all && !self.style.quiet {
            say!("")?;
        }
        Ok(Ok(()))
    }
}

/// A game as `--json` prints it.
#[derive(Serialize)]
struct Frames<'a> {
    id: Option<&'a str>,
    boards: Vec<Board>,
    moves: &'a [Move],
    players: Vec<Player>,
    winner: Option<i8>,
    #[serde(flatten)]
    chains: Option<Chains>,
    #[serde(skip_serializing_if = "Option::is_none")]
    analysis: Option<Analysis>,
}

#[derive(Default, Serialize)]
struct Chains {
    waves: Vec<u32>,
    overflows: Vec<u32>,
    captured: Vec<u32>,
}

impl<'a> Frames<'a> {
    fn of(record: &'a Record, analysis: Option<Analysis>) -> Result<Self, Mismatch> {
        let mut replay = log::Replay::new(record)?;
        let (mut boards, mut players, mut chains) =
            (vec![replay.position.board.clone()], Vec::new(), Chains::default());
        while let Some(ply) = replay.step()? {
            boards.push(ply.after.board.clone());
            players.push(ply.player);
            chains.waves.push(ply.effect.waves);
            chains.overflows.push(ply.effect.overflows);
            chains.captured.push(ply.effect.captured);
        }
        replay.check_end()?;
        Ok(Self {
            id: record.id.as_deref(),
            boards,
            moves: &record.moves,
            players,
            winner: (!record.is_unfinished).then_some(record.result.winner),
            chains: replay.game.has_chains().then_some(chains),
            analysis,
        })
    }
}
