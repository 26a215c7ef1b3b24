//! A board game's replay. The rules make every frame here, so neither the page nor the GIF knows any.

use referee_rules::{Board, Game, Look, Move, PLAYERS, Player, Position};
use serde::Serialize;

use super::{Effort, Ending, Viewer};
use crate::error::Result;
use crate::log::{Record, Replayer};

/// A cell, by its number in reading order, and what it holds from now on.
pub type Change = (usize, i8);

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct BoardReplay {
    pub id: Option<String>,
    pub game: &'static str,
    pub rows: usize,
    pub cols: usize,
    #[cfg_attr(test, schemars(with = "String"))]
    pub look: Look,
    /// The cells in a row of the picture.
    pub across: usize,
    pub names: Vec<String>,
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
    #[serde(flatten)]
    pub effort: Effort,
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

impl BoardReplay {
    pub(super) fn of(record: &Record, viewer: Viewer) -> Result<Self> {
        let mut replayer = Replayer::new(record)?;
        let (game, start) = (replayer.game, replayer.start.clone());
        let (mut before, mut plies) = (start.clone(), Vec::new());
        while let Some(ply) = replayer.step()? {
            let (chosen, after) = (ply.chosen.on_board().unwrap_or_default(), replayer.position());
            let mut boards = game.waves(&before, chosen)?;
            boards.push(after.board.clone());
            let wave = |pair: &[Board]| Wave {
                full: game.overflowing(&pair[0]),
                changes: changes(&pair[0], &pair[1]),
            };
            plies.push(Step {
                player: PLAYERS[ply.seat],
                chosen,
                changes: changes(&before.board, &boards[0]),
                waves: boards.windows(2).map(wave).collect(),
                material: material(game, after),
                effort: viewer.effort(&ply, record),
                note: None,
            });
            before.clone_from(after);
        }
        replayer.check_end()?;
        let names = viewer.names(record);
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

    pub fn last_material(&self) -> [u32; 2] {
        self.plies.last().map_or(self.material, |step| step.material)
    }
}

fn material(game: &dyn Game, position: &Position) -> [u32; 2] {
    PLAYERS.map(|player| game.material(position, player))
}

fn changes(before: &Board, after: &Board) -> Vec<Change> {
    after.cells().iter().copied().enumerate().filter(|&(at, cell)| before.cells()[at] != cell).collect()
}
