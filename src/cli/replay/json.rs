//! `replay --json`.

use referee_rules::{Board, PLAYERS};
use referee_solver::Value;
use serde::Serialize;

use crate::error::Result;
use crate::game::{Action, Show};
use crate::judge::{Analysis, Loss, Mistake};
use crate::log::{Record, Replayer};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    analysis: Option<AnalysisJson<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SeatsMoveJson<'a> {
    seat: usize,
    #[cfg_attr(test, schemars(with = "serde_json::Value"))]
    r#move: &'a Action,
}

impl<'a> StepsJson<'a> {
    pub fn of(record: &'a Record, analysis: Option<&'a Analysis>) -> Result<Self> {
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
        Ok(Self {
            id: record.id.as_deref(),
            shows,
            steps,
            scores,
            places,
            analysis: analysis.map(AnalysisJson::of),
        })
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
    analysis: Option<AnalysisJson<'a>>,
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
struct AnalysisJson<'a> {
    /// These two hold only what is proven.
    values: Vec<Option<&'static str>>,
    mistakes: Vec<MistakeJson<'a, &'static str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opinions: Option<OpinionsJson<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct OpinionsJson<'a> {
    judge: &'a str,
    /// For the mover, before each move.
    scores: &'a [Option<f64>],
    chances: &'a [Option<f64>],
    mistakes: Vec<MistakeJson<'a, f64>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MistakeJson<'a, Worth> {
    ply: usize,
    before: Worth,
    after: Worth,
    #[cfg_attr(test, schemars(with = "serde_json::Value"))]
    better: &'a Action,
}

impl<'a> AnalysisJson<'a> {
    fn of(analysis: &'a Analysis) -> Self {
        let (mut proven, mut likely) = (Vec::new(), Vec::new());
        for &Mistake { ply, loss, ref better } in &analysis.mistakes {
            match loss {
                Loss::Proven { before, after } => {
                    proven.push(MistakeJson { ply, before: before.name(), after: after.name(), better });
                }
                Loss::Likely { before, after } => likely.push(MistakeJson { ply, before, after, better }),
            }
        }
        Self {
            values: analysis.values.iter().map(|value| value.map(Value::name)).collect(),
            mistakes: proven,
            opinions: analysis.opinions.as_ref().map(|opinions| OpinionsJson {
                judge: &opinions.judge,
                scores: &opinions.scores,
                chances: &opinions.chances,
                mistakes: likely,
            }),
        }
    }
}

impl<'a> ReplayJson<'a> {
    pub fn of(record: &'a Record, analysis: Option<&'a Analysis>) -> Result<Self> {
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
        let analysis = analysis.map(AnalysisJson::of);
        let winner = (!record.is_unfinished).then(|| record.result.winner_sign());
        let chains = replayer.game.has_chains().then_some(chains);
        Ok(Self { id: record.id.as_deref(), boards, moves: &record.moves, players, winner, chains, analysis })
    }
}
