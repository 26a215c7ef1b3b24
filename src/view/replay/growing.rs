//! A replay that grows while its game is played.

use referee_rules::{Board, Game, Player, Position};

use super::{BoardReplay, Effort, Replay, ShownReplay, Viewer};
use crate::error::Result;
use crate::game::{GameState, Ply, Show};
use crate::log::Record;

/// It is for the public. To stay small, it has no `info`, and of a game without a board only the last picture.
pub struct Growing {
    pub replay: Replay,
    game: &'static dyn Game,
    /// The record before the first move.
    blank: Record,
    /// Its board is empty unless this is a board game.
    position: Position,
}

impl Growing {
    pub fn new(blank: Record, game: &'static dyn Game, state: &dyn GameState) -> Self {
        let position = state.board().map(|(position, _)| position.clone());
        let replay = match &position {
            Some(start) => Replay::Board(BoardReplay::at_start(&blank, game, start, Viewer::Public)),
            None => Replay::Shown(ShownReplay::at_start(&blank, state.show(), Viewer::Public)),
        };
        let position = position.unwrap_or_else(|| Position::new(Board::default(), Player::First));
        Self { replay, game, blank, position }
    }

    /// `after` is the state that its step led to.
    pub fn add(&mut self, ply: &Ply, after: &dyn GameState) -> Result<()> {
        let effort = Effort { info: None, ..Viewer::Public.effort(ply, &self.blank) };
        match (&mut self.replay, after.board()) {
            (Replay::Board(replay), Some((position, _))) => {
                replay.add(self.game, ply, [&self.position, position], effort)?;
                self.position.clone_from(position);
            }
            (Replay::Board(_), None) => {}
            (Replay::Shown(replay), _) => {
                if let Some(last) = replay.plies.last_mut() {
                    last.show = Show::default();
                }
                replay.add(ply, after.show(), effort);
            }
        }
        Ok(())
    }

    pub fn end(&mut self, record: &Record) {
        match &mut self.replay {
            Replay::Board(replay) => replay.end(record, self.game, &self.position.board, Viewer::Public),
            Replay::Shown(replay) => replay.end(record, Viewer::Public),
        }
    }
}
