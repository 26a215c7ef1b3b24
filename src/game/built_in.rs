//! The built-in games as a [`GameState`]: two players in turn, who speak protocol 1.

use referee_protocol::{End, Start, ToBot, Turn};
use referee_rules::{Board, Effect, EndlessChain, Game, Move, Outcome, PLAYERS, Position};

use super::{GameState, Limits, Status, TurnHeader, Verdict, reason};
use crate::error::{Context, Error, Result};
use crate::json;

pub struct BuiltIn {
    game: &'static dyn Game,
    position: Position,
    /// The board after the opening, on which the bots take over.
    opened: Board,
    legal: Vec<Move>,
    last: Option<Move>,
    effect: Effect,
    /// The last `turn`, kept for its buffers.
    turn: ToBot,
}

impl From<EndlessChain> for Error {
    fn from(bug: EndlessChain) -> Self {
        Self::System(bug.to_string())
    }
}

impl BuiltIn {
    /// The `opening` is yet to be played, step by step.
    pub fn new(game: &'static dyn Game, start: &Position, opening: &[Move]) -> Result<Self> {
        let mut opened = start.clone();
        for &chosen in opening {
            game.play(&mut opened, chosen)?;
        }
        Ok(Self {
            game,
            position: start.clone(),
            opened: opened.board,
            legal: game.legal(start),
            last: None,
            effect: Effect::default(),
            turn: ToBot::Turn(Turn::default()),
        })
    }
}

fn write(message: &ToBot, line: &mut Vec<u8>) -> Result<()> {
    json::push_line(line, message).system("cannot write JSON")
}

impl GameState for BuiltIn {
    fn status(&self) -> Status<'_> {
        if !self.legal.is_empty() {
            return Status::Ask([&[0], &[1]][self.position.player.index()]);
        }
        Status::Over(match self.game.outcome(&self.position) {
            Some(Outcome::Won(winner)) => {
                let scores = PLAYERS.map(|player| f64::from(player == winner));
                Verdict::by_scores(scores.into(), reason::WON, format!("Player {winner} won by the rules."))
            }
            _ => Verdict::by_scores(vec![0.5; 2], reason::TIE, "The game ended level by the rules.".into()),
        })
    }

    fn legal(&self, _seat: usize) -> &[Move] {
        &self.legal
    }

    fn why_illegal(&self, _seat: usize, chosen: Move) -> String {
        self.game.why_illegal(&self.position, chosen)
    }

    fn step(&mut self, moves: &[Move]) -> Result<()> {
        self.effect = self.game.play(&mut self.position, moves[0])?;
        self.last = Some(moves[0]);
        self.legal.clear();
        if self.game.outcome(&self.position).is_none() {
            self.game.push_legal(&self.position, &mut self.legal);
        }
        Ok(())
    }

    fn write_start(&self, seat: usize, limits: Limits, line: &mut Vec<u8>) -> Result<()> {
        let mut start = Start::default();
        start.protocol = referee_protocol::VERSION;
        start.game = self.game.name().into();
        start.rows = self.opened.rows();
        start.cols = self.opened.cols();
        start.player = PLAYERS[seat];
        start.board = self.opened.clone();
        start.move_ms = limits.move_ms.unwrap_or_default();
        start.credit = limits.has_credit();
        start.start_ms = limits.start_ms;
        start.idle_ms = limits.idle_ms;
        start.memory_bytes = limits.memory_bytes;
        start.max_plies = limits.max_plies;
        write(&ToBot::Start(start), line)
    }

    fn write_turn(&mut self, seat: usize, header: TurnHeader, line: &mut Vec<u8>) -> Result<()> {
        if let ToBot::Turn(turn) = &mut self.turn {
            turn.ply = header.ply;
            turn.player = PLAYERS[seat];
            turn.board.clone_from(&self.position.board);
            turn.last = self.last;
            turn.legal.clone_from(&self.legal);
            turn.budget_ms = header.budget_ms;
            turn.seed = header.seed;
            header.random.clone_into(&mut turn.random);
        }
        write(&self.turn, line)
    }

    fn write_end(&self, verdict: &Verdict, line: &mut Vec<u8>) -> Result<()> {
        let mut end = End::default();
        end.winner = verdict.winner_sign();
        end.reason.clone_from(&verdict.reason);
        end.board = self.position.board.clone();
        write(&ToBot::End(end), line)
    }

    fn board(&self) -> Option<(&Position, Effect)> {
        Some((&self.position, self.effect))
    }
}
