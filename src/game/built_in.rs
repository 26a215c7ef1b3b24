//! The built-in games as a [`GameState`]: two players in turn, who speak protocol 1.

use referee_rules::{Effect, Game, Move, Outcome, PLAYERS, Position, RulesError};

use super::{
    Action, Ending, GameState, Legal, Limits, Meanwhile, Protocol1, Refusal, Status, TurnHeader, Verdict,
};
use crate::error::{Error, Result};
use crate::interrupt;

pub struct BuiltIn {
    game: &'static dyn Game,
    start: Position,
    position: Position,
    legal: Vec<Move>,
    effect: Effect,
    protocol: Protocol1,
}

impl From<RulesError> for Error {
    fn from(failure: RulesError) -> Self {
        match failure {
            RulesError::EndlessChain(_) => Self::System(failure.to_string()),
            RulesError::Program(why) => interrupt::check().err().unwrap_or(Self::Game(*why)),
        }
    }
}

impl BuiltIn {
    pub fn new(game: &'static dyn Game, start: &Position) -> Self {
        Self {
            game,
            start: start.clone(),
            position: start.clone(),
            legal: game.legal(start),
            effect: Effect::default(),
            protocol: Protocol1::new(game.name(), start.board.clone()),
        }
    }
}

impl GameState for BuiltIn {
    fn status(&self) -> Status<'_> {
        if !self.legal.is_empty() {
            return Status::Ask([&[0], &[1]][self.position.player.index()]);
        }
        Status::Over(match self.game.outcome(&self.position) {
            Some(Outcome::Won(winner)) => Ending::Rules {
                scores: PLAYERS.map(|player| f64::from(player == winner)).into(),
                detail: format!("Player {winner} won by the rules."),
            },
            _ => Ending::Rules { scores: vec![0.5; 2], detail: "The game ended level by the rules.".into() },
        })
    }

    fn legal(&self, _seat: usize) -> Legal<'_> {
        Legal::Board(&self.legal)
    }

    fn why_illegal(&self, _seat: usize, chosen: &Action) -> String {
        self.game.why_illegal(&self.position, chosen.on_board().unwrap_or_default())
    }

    fn step(&mut self, moves: &[Action], _meanwhile: Meanwhile) -> Result<Option<Refusal>> {
        let chosen = moves[0].on_board().unwrap_or_default();
        self.effect = self.game.play(&mut self.position, chosen)?;
        self.protocol.last = Some(chosen);
        self.legal.clear();
        if self.game.outcome(&self.position).is_none() {
            self.game.push_legal(&self.position, &mut self.legal);
        }
        Ok(None)
    }

    fn rewind(&mut self) -> Result<()> {
        let left = std::mem::replace(self, Self::new(self.game, &self.start));
        self.protocol.opened = left.position.board;
        Ok(())
    }

    fn write_start(&self, seat: usize, limits: Limits, line: &mut Vec<u8>) -> Result<()> {
        self.protocol.write_start(seat, limits, line)
    }

    fn write_turn(&mut self, _seat: usize, header: TurnHeader, line: &mut Vec<u8>) -> Result<()> {
        self.protocol.write_turn(&self.position, &self.legal, header, line)
    }

    fn write_end(&self, _seat: usize, verdict: &Verdict, line: &mut Vec<u8>) -> Result<()> {
        Protocol1::write_end(&self.position.board, verdict, line)
    }

    fn board(&self) -> Option<(&Position, Effect)> {
        Some((&self.position, self.effect))
    }

    fn position(&self) -> Option<Position> {
        Some(self.position.clone())
    }
}
