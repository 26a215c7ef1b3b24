//! A game as the replay page and the GIF draw it. The rules make every frame here, so neither knows any.

use referee_rules::{Board, Game, Look, Move, PLAYERS, Player, Position};
use serde::Serialize;
use serde_json::Value;

use super::public;
use crate::game::reason;
use crate::log::{Mismatch, Record, Replayer};
use crate::text::{count, plain, plain_lines};

/// Who will see a replay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    /// Whoever has the log anyway.
    Owner,
    Public,
}

/// A cell, by its number in reading order, and what it holds from now on.
pub type Change = (usize, i8);

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Replay {
    pub id: Option<String>,
    pub game: &'static str,
    pub rows: usize,
    pub cols: usize,
    #[cfg_attr(test, schemars(with = "String"))]
    pub look: Look,
    /// The cells in a row of the picture.
    pub across: usize,
    pub names: [String; 2],
    pub move_ms: [Option<u64>; 2],
    /// What `material` counts.
    pub measure: &'static str,
    #[cfg_attr(test, schemars(with = "Vec<Vec<i8>>"))]
    pub start: Board,
    pub material: [u32; 2],
    pub plies: Vec<Step>,
    pub ending: Ending,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Step {
    #[cfg_attr(test, schemars(with = "i8"))]
    pub player: Player,
    #[serde(rename = "move")]
    #[cfg_attr(test, schemars(with = "Vec<i16>"))]
    pub chosen: Move,
    /// What the move itself changes, before any wave.
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waves: Vec<Wave>,
    pub material: [u32; 2],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opening: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub info: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
}

/// A remark on a move, which the page shows beside it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Note {
    pub text: String,
    /// Whether the chart points the move out.
    pub marked: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Wave {
    /// The cells that overflow.
    pub full: Vec<usize>,
    pub changes: Vec<Change>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ending {
    /// `None` while the game is unfinished.
    pub winner: Option<i8>,
    pub reason: String,
    pub headline: String,
    pub detail: String,
    /// What shows a forfeit to be just: a title and a text each.
    pub evidence: Vec<(&'static str, String)>,
}

impl Replay {
    /// Fails for a record that is not what it says.
    pub fn of(record: &Record, viewer: Viewer) -> Result<Self, Mismatch> {
        let mut replayer = Replayer::new(record)?;
        let (game, start) = (replayer.game, replayer.position.clone());
        let (mut before, mut plies) = (start.clone(), Vec::new());
        while let Some(ply) = replayer.step()? {
            let mut boards = game
                .waves(&before, ply.chosen)
                .map_err(|bug| Mismatch { ply: ply.number, what: bug.to_string() })?;
            boards.push(replayer.position.board.clone());
            let wave = |pair: &[Board]| Wave {
                full: game.overflowing(&pair[0]),
                changes: changes(&pair[0], &pair[1]),
            };
            let info = ply.info.map(info_lines);
            plies.push(Step {
                player: PLAYERS[ply.seat],
                chosen: ply.chosen,
                changes: changes(&before.board, &boards[0]),
                waves: boards.windows(2).map(wave).collect(),
                material: material(game, &replayer.position),
                opening: ply.is_opening,
                cpu_us: ply.cpu_us.filter(|_| !ply.is_opening && !record.bots[ply.seat].no_clock),
                credit_us: ply.credit_us,
                info: info.map(|info| match viewer {
                    Viewer::Owner => plain_lines(&info, ""),
                    Viewer::Public => plain_lines(&public::text(&info), ""),
                }),
                note: None,
            });
            before.clone_from(&replayer.position);
        }
        replayer.check_end()?;
        let names = [0, 1].map(|seat| match viewer {
            Viewer::Owner => plain(record.name(seat)),
            Viewer::Public => plain(&public::name(record.name(seat))),
        });
        let look = game.look();
        let track = if record.cols > 100 { 40 } else { record.cols.min(10) };
        Ok(Self {
            id: record.id.clone(),
            game: game.name(),
            rows: record.rows,
            cols: record.cols,
            look,
            across: if look == Look::Track { track } else { record.cols },
            move_ms: [0, 1].map(|seat| record.move_ms(seat)),
            measure: game.material_name(),
            material: material(game, &start),
            start: start.board,
            plies,
            ending: Ending::of(record, &names, viewer),
            names,
        })
    }
}

/// An object has a line for each field.
fn info_lines(info: &Value) -> String {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let Some(fields) = info.as_object() else { return bare(info) };
    fields.iter().map(|(key, value)| format!("{key}: {}", bare(value))).collect::<Vec<_>>().join("\n")
}

fn material(game: &dyn Game, position: &Position) -> [u32; 2] {
    PLAYERS.map(|player| game.material(position, player))
}

fn changes(before: &Board, after: &Board) -> Vec<Change> {
    after.cells().iter().copied().enumerate().filter(|&(at, cell)| before.cells()[at] != cell).collect()
}

impl Ending {
    fn of(record: &Record, names: &[String; 2], viewer: Viewer) -> Self {
        let (result, plies) = (&record.result, count(record.moves.len() as u64, "ply"));
        let reason = plain(&public::text(&result.reason));
        let (headline, mut detail) = match result.winner() {
            None if record.is_unfinished => ("Unfinished".into(), format!("The game stops after {plies}.")),
            None if reason == reason::PLY_LIMIT => ("A draw".into(), format!("The limit is {plies}.")),
            None => ("A draw".into(), format!("The game is a tie after {plies}.")),
            Some(winner) => {
                let loser = &names[1 - winner];
                let how = match reason.as_str() {
                    reason::WON => format!("By the rules, after {plies}."),
                    reason::RESIGNED => format!("{loser} resigned after {plies}."),
                    fault => format!("{loser} forfeits after {plies} ({fault})."),
                };
                (format!("{} wins", names[winner]), how)
            }
        };
        let mut evidence = Vec::new();
        if result.forfeiter().is_some() {
            let why = if viewer == Viewer::Owner { result.detail.clone() } else { public::forfeit(result) };
            detail = format!("{detail} {}", plain(&why)).trim_end().into();
        }
        if let Some(kept) = result.evidence().filter(|_| viewer == Viewer::Owner) {
            let stderr = Some(kept.stderr.trim_end()).filter(|stderr| !stderr.is_empty());
            evidence.extend(kept.line.as_ref().map(|line| ("Its line", plain(line))));
            evidence.extend(stderr.map(|stderr| ("The end of its stderr", plain_lines(stderr, ""))));
        }
        Self {
            winner: (!record.is_unfinished).then(|| result.winner_sign()),
            reason,
            headline,
            detail,
            evidence,
        }
    }
}
