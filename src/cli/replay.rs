//! `referee replay`.

use std::time::Duration;

use clap::Args;
use referee_rules::{Board, Move, PLAYERS};
use referee_solver::{Mistake, Value};
use serde::Serialize;

use super::Exit;
use super::flags::{ReplayFlags, Style};
use super::pictures::{PictureFlags, Pictures};
use crate::error::{Mismatch, Result};
use crate::game::{Action, Show};
use crate::log::{Record, Replayer, Source};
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
    game: ReplayFlags,

    #[command(flatten)]
    pictures: PictureFlags,

    #[command(flatten)]
    style: Style,
}

impl ReplayCommand {
    pub fn run(self) -> Result<Exit> {
        self.game.apply(self.style)?;
        let (mut is_true, mut pictures) = (true, self.pictures.begin());
        for found in Source::parse(&self.source).games(self.id.as_deref(), self.all)? {
            let (place, record) = found?;
            if let Err(mismatch) = Mismatch::apart(self.show(&record, pictures.as_mut()))? {
                note!("error: {}", text::plain(&format!("{place}, {mismatch}")));
                is_true = false;
            }
        }
        if let Some(pictures) = pictures.filter(|pictures| is_true || !pictures.is_empty()) {
            pictures.write(self.style)?;
        }
        Ok(Exit::from_success(is_true))
    }

    fn show(&self, record: &Record, pictures: Option<&mut Pictures>) -> Result<()> {
        let analysis =
            if self.analyse { Analysis::of(record, Duration::from_millis(self.analyse_time))? } else { None };
        if let Some(pictures) = pictures {
            let mut replay = Replay::of(record, Viewer::Owner)?;
            if let (Replay::Board(replay), Some(analysis)) = (&mut replay, &analysis) {
                solution::annotate(replay, analysis);
            }
            pictures.add(&replay)?;
            if !self.style.json {
                return Ok(());
            }
        }
        match self.style {
            Style { json: true, .. } if record.has_board() => {
                return say_json(&ReplayJson::of(record, analysis)?);
            }
            Style { json: true, .. } => return say_json(&StepsJson::of(record)?),
            Style { quiet: true, .. } => Replayer::verify(record)?,
            _ => narrate(record, analysis.as_ref())?,
        }
        say!("{}", view::ending(record))?;
        if let Some(analysis) = &analysis {
            say!("{}", solution::summary(analysis, record))?;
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
        let mistake = analysis.and_then(|analysis| analysis.mistake_at(ply.number));
        let mark = mistake.map(|mistake| format!("?? That {}.\n", solution::mistake(mistake)));
        say!("{}{}", narrator.ply(&ply, &*replayer.state), mark.unwrap_or_default())?;
    }
    replayer.check_end()
}

/// For a game without a board.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StepsJson<'a> {
    id: Option<&'a str>,
    /// Before the first step, and after each.
    shows: Vec<Option<Show>>,
    steps: Vec<Vec<SeatsMoveJson<'a>>>,
    scores: Option<&'a [f64]>,
    places: &'a [usize],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SeatsMoveJson<'a> {
    seat: usize,
    #[cfg_attr(test, schemars(with = "serde_json::Value"))]
    r#move: &'a Action,
}

impl<'a> StepsJson<'a> {
    fn of(record: &'a Record) -> Result<Self> {
        let mut replayer = Replayer::for_spectator(record)?;
        let mut shows = vec![replayer.state.show().cloned()];
        let (mut steps, mut step) = (Vec::new(), Vec::new());
        while let Some(ply) = replayer.step()? {
            step.push(SeatsMoveJson { seat: ply.seat, r#move: ply.chosen });
            if ply.is_last {
                steps.push(std::mem::take(&mut step));
                shows.push(replayer.state.show().cloned());
            }
        }
        replayer.check_end()?;
        let (scores, places) = (record.result.scores.as_deref(), &record.result.places);
        Ok(Self { id: record.id.as_deref(), shows, steps, scores, places })
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReplayJson<'a> {
    id: Option<&'a str>,
    #[cfg_attr(test, schemars(with = "Vec<Vec<Vec<i8>>>"))]
    boards: Vec<Board>,
    #[cfg_attr(test, schemars(with = "Vec<Vec<i16>>"))]
    moves: &'a [Action],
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
    fn of(record: &'a Record, analysis: Option<Analysis>) -> Result<Self> {
        let mut replayer = Replayer::new(record)?;
        let mut boards = vec![replayer.start.board.clone()];
        let (mut players, mut chains) = (Vec::new(), ChainsJson::default());
        while let Some(ply) = replayer.step()? {
            boards.push(replayer.position().board.clone());
            players.push(PLAYERS[ply.seat].sign());
            chains.waves.push(replayer.effect().waves);
            chains.overflows.push(replayer.effect().overflows);
            chains.captured.push(replayer.effect().captured);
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
