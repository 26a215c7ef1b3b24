//! The lines that the bots of a board game get.

use referee_protocol::{End, Start, ToBot, Turn};
use referee_rules::{Board, Move, PLAYERS, Position};

use super::{Limits, TurnHeader, Verdict};
use crate::error::{Context, Result};
use crate::json;

pub struct Protocol1 {
    game: &'static str,
    /// The board after the opening, on which the bots take over.
    pub opened: Board,
    pub last: Option<Move>,
    /// The last `turn`, kept for its buffers.
    turn: ToBot,
}

fn write(message: &ToBot, line: &mut Vec<u8>) -> Result<()> {
    json::push_line(line, message).system("cannot write JSON")
}

impl Protocol1 {
    pub fn new(game: &'static str, opened: Board) -> Self {
        Self { game, opened, last: None, turn: ToBot::Turn(Turn::default()) }
    }

    pub fn write_start(&self, seat: usize, limits: Limits, line: &mut Vec<u8>) -> Result<()> {
        let mut start = Start::default();
        start.protocol = referee_protocol::VERSION;
        start.game = self.game.into();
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

    pub fn write_turn(
        &mut self,
        position: &Position,
        legal: &[Move],
        header: TurnHeader,
        line: &mut Vec<u8>,
    ) -> Result<()> {
        if let ToBot::Turn(turn) = &mut self.turn {
            turn.ply = header.ply;
            turn.player = position.player;
            turn.board.clone_from(&position.board);
            turn.last = self.last;
            legal.clone_into(&mut turn.legal);
            turn.budget_ms = header.budget_ms;
            turn.seed = header.seed;
            header.random.clone_into(&mut turn.random);
        }
        write(&self.turn, line)
    }

    pub fn write_end(board: &Board, verdict: &Verdict, line: &mut Vec<u8>) -> Result<()> {
        let mut end = End::default();
        end.winner = verdict.winner_sign();
        end.reason.clone_from(&verdict.reason);
        end.board = board.clone();
        write(&ToBot::End(end), line)
    }
}
