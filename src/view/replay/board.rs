//! A board game's replay. The rules make every frame here, so neither the page nor the GIF knows any.

use referee_rules::{Board, Game, Look, Move, Outcome, PLAYERS, Player, Position};
use serde::Serialize;

use super::{Effort, Ending, Viewer};
use crate::error::Result;
use crate::game::Ply;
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
    /// Player 1's lead after each number of plies, for a chart. It is empty where that would say nothing.
    pub leads: Vec<i64>,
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
        let (game, mut before) = (replayer.game, replayer.start.clone());
        let mut replay = Self::at_start(record, game, &before, viewer);
        while let Some(ply) = replayer.step()? {
            replay.add(game, &ply, [&before, replayer.position()], viewer.effort(&ply, record))?;
            before.clone_from(replayer.position());
        }
        replayer.check_end()?;
        replay.end(record, game, &before.board, viewer);
        Ok(replay)
    }

    pub(super) fn at_start(record: &Record, game: &dyn Game, start: &Position, viewer: Viewer) -> Self {
        let look = game.look();
        let track = if record.cols > 100 { 40 } else { record.cols.min(10) };
        Self {
            id: record.id.clone(),
            game: game.name(),
            rows: record.rows,
            cols: record.cols,
            look,
            across: if look == Look::Track { track } else { record.cols },
            names: viewer.names(record),
            move_ms: [0, 1].map(|seat| record.move_ms(seat)),
            measure: game.material_name(),
            start: start.board.clone(),
            material: material(game, start),
            plies: Vec::new(),
            leads: Vec::new(),
            ending: Ending::default(),
        }
    }

    pub(super) fn add(
        &mut self,
        game: &dyn Game,
        ply: &Ply,
        [before, after]: [&Position; 2],
        effort: Effort,
    ) -> Result<()> {
        let chosen = ply.chosen.on_board().unwrap_or_default();
        let mut boards = game.waves(before, chosen)?;
        boards.push(after.board.clone());
        let wave =
            |pair: &[Board]| Wave { full: game.overflowing(&pair[0]), changes: changes(&pair[0], &pair[1]) };
        self.plies.push(Step {
            player: PLAYERS[ply.seat],
            chosen,
            changes: changes(&before.board, &boards[0]),
            waves: boards.windows(2).map(wave).collect(),
            material: material(game, after),
            effort,
        });
        Ok(())
    }

    /// `board` is the last one.
    pub(super) fn end(&mut self, record: &Record, game: &dyn Game, board: &Board, viewer: Viewer) {
        let outcome = record.result.winner().map_or(Outcome::Tie, |seat| Outcome::Won(PLAYERS[seat]));
        let last_move = self.plies.last().map(|step| {
            format!("{} has ended the game with the move {}", self.names[step.player.index()], step.chosen)
        });
        let why = game.why_over(board, outcome, [&self.names[0], &self.names[1]]);
        let why = why.or(last_move.filter(|_| record.games_own_words().is_none()));
        self.ending = Ending::of(record, &self.names, why, viewer);
        self.leads = self.leads(game);
    }

    fn leads(&self, game: &dyn Game) -> Vec<i64> {
        let after_plies = self.plies.iter().map(|step| step.material);
        let material: Vec<_> = std::iter::once(self.material).chain(after_plies).collect();
        // If no move takes anything from the opponent, the material only counts each player's own moves.
        let takes = |(step, before): (&Step, &[u32; 2])| {
            let opponent = step.player.opponent().index();
            step.material[opponent] < before[opponent]
        };
        if !self.plies.iter().zip(&material).any(takes) {
            return Vec::new();
        }
        let lead = |plies: usize| {
            let is_half_a_round = game.favours_last_mover() && plies % 2 == 1 && plies < self.plies.len();
            let [first, second] = material[if is_half_a_round { plies - 1 } else { plies }];
            i64::from(first) - i64::from(second)
        };
        let leads: Vec<_> = (0..material.len()).map(lead).collect();
        if leads.iter().all(|&lead| lead == 0) { Vec::new() } else { leads }
    }
}

fn material(game: &dyn Game, position: &Position) -> [u32; 2] {
    PLAYERS.map(|player| game.material(position, player))
}

pub fn changes(before: &Board, after: &Board) -> Vec<Change> {
    after.cells().iter().copied().enumerate().filter(|&(at, cell)| before.cells()[at] != cell).collect()
}
