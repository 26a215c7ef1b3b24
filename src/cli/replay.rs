//! `referee replay`.

use std::time::Duration;

use clap::Args;
use referee_rules::{Board, Move, PLAYERS};
use referee_solver::{Mistake, Value};
use serde::Serialize;

use super::Exit;
use super::flags::Style;
use super::pictures::{PictureFlags, Pictures};
use crate::error::Result;
use crate::log::{Mismatch, Record, Replayer, Source};
use crate::output::{note, say, say_json};
use crate::solving::Analysis;
use crate::view::replay::{Replay, Viewer};
use crate::view::{self, Narrator, solution};
use crate::{text, units};

/// Show a logged game or a course link again, replayed under the rules
#[derive(Args)]
#[command(
    after_help = "Examples:\n  referee replay games.jsonl\n  referee replay games.jsonl --id 5f0c --json\n  referee replay games.jsonl --html game.html --gif game.gif\n  referee replay games.jsonl --analyse"
)]
pub struct ReplayCommand {
    /// A log, or a course link
    source: String,

    /// The game whose id begins like this [default: the last game]
    #[arg(long)]
    id: Option<String>,

    /// Every game of the log
    #[arg(long, conflicts_with = "id")]
    all: bool,

    /// Mark the moves that threw away a win, a tie or a draw, from the end back as far as time allows
    #[arg(long, alias = "analyze", help_heading = "Analysis")]
    analyse: bool,

    /// The time for the analysis of one game
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds)]
    #[arg(default_value = "5s", requires = "analyse", help_heading = "Analysis")]
    analyse_time: u64,

    #[command(flatten)]
    pictures: PictureFlags,

    #[command(flatten)]
    style: Style,
}

impl ReplayCommand {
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
        let analysis =
            if self.analyse { Analysis::of(record, Duration::from_millis(self.analyse_time))? } else { None };
        if let Some(pictures) = pictures {
            let mut replay = match Replay::of(record, Viewer::Owner) {
                Ok(replay) => replay,
                Err(mismatch) => return Ok(Err(mismatch)),
            };
            analysis.iter().for_each(|analysis| solution::annotate(&mut replay, analysis));
            pictures.add(&replay)?;
            if !self.style.json {
                return Ok(Ok(()));
            }
        }
        if self.style.json {
            return ReplayJson::of(record, analysis)
                .map_or_else(|mismatch| Ok(Err(mismatch)), |frames| say_json(&frames).map(Ok));
        }
        if !self.style.quiet
            && let Ok(mut replayer) = Replayer::new(record)
        {
            let narrator = Narrator::new(replayer.game, record.names());
            say!("{}", narrator.beginning(&replayer.position, record.seed))?;
            while let Ok(Some(ply)) = replayer.step() {
                let mistake = analysis.as_ref().and_then(|analysis| analysis.mistake_at(ply.number));
                let mark = mistake.map(|mistake| format!("?? That {}.\n", solution::mistake(mistake)));
                say!(
                    "{}{}",
                    narrator.ply(&ply, &replayer.position, replayer.effect),
                    mark.unwrap_or_default()
                )?;
            }
        }
        if let Err(mismatch) = Replayer::verify(record) {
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

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReplayJson<'a> {
    id: Option<&'a str>,
    #[cfg_attr(test, schemars(with = "Vec<Vec<Vec<i8>>>"))]
    boards: Vec<Board>,
    #[cfg_attr(test, schemars(with = "Vec<Vec<i16>>"))]
    moves: &'a [Move],
    players: Vec<i8>,
    winner: Option<i8>,
    #[serde(flatten)]
    chains: Option<ChainsJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    analysis: Option<AnalysisJson>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ChainsJson {
    waves: Vec<u32>,
    overflows: Vec<u32>,
    captured: Vec<u32>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct AnalysisJson {
    values: Vec<Option<&'static str>>,
    mistakes: Vec<MistakeJson>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MistakeJson {
    ply: usize,
    before: &'static str,
    after: &'static str,
    #[cfg_attr(test, schemars(with = "Vec<i16>"))]
    better: Move,
}

impl<'a> ReplayJson<'a> {
    fn of(record: &'a Record, analysis: Option<Analysis>) -> Result<Self, Mismatch> {
        let mut replayer = Replayer::new(record)?;
        let mut boards = vec![replayer.position.board.clone()];
        let (mut players, mut chains) = (Vec::new(), ChainsJson::default());
        while let Some(ply) = replayer.step()? {
            boards.push(replayer.position.board.clone());
            players.push(PLAYERS[ply.seat].sign());
            chains.waves.push(replayer.effect.waves);
            chains.overflows.push(replayer.effect.overflows);
            chains.captured.push(replayer.effect.captured);
        }
        replayer.check_end()?;
        let mistake = |(_, Mistake { ply, before, after, better })| MistakeJson {
            ply,
            before: before.name(),
            after: after.name(),
            better,
        };
        let analysis = analysis.map(|analysis| AnalysisJson {
            values: analysis.values.iter().map(|value| value.map(Value::name)).collect(),
            mistakes: analysis.mistakes.into_iter().map(mistake).collect(),
        });
        let winner = (!record.is_unfinished).then(|| record.result.winner_sign());
        let chains = replayer.game.has_chains().then_some(chains);
        Ok(Self { id: record.id.as_deref(), boards, moves: &record.moves, players, winner, chains, analysis })
    }
}
