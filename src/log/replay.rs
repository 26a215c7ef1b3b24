//! Plays a record again under the rules, trusting nothing in it.

use std::path::Path;

use referee_rules::{Effect, Game, Move, Outcome, Position, games};

use super::Record;
use crate::error::Error;
use crate::game::{Credit, Ply, reason};
use crate::text;

/// Where and how a record is not what it says.
#[derive(Debug, thiserror::Error)]
#[error("ply {ply}: {what}")]
pub struct Mismatch {
    pub ply: usize,
    pub what: String,
}

impl Mismatch {
    /// For a command that cannot go on with an untrue record.
    pub fn in_log(self, log: &Path, line: u64) -> Error {
        let log = log.display();
        Error::input(format!("{log}, line {line}, {self}; `referee verify` lists all such games"))
    }
}

/// For a game that was just played, or has been verified before.
impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        Self::System(format!("a game does not replay: {mismatch}"))
    }
}

/// A game being replayed, a ply at a time.
pub struct Replayer<'a> {
    pub game: &'static dyn Game,
    pub position: Position,
    /// What the last move set off.
    pub effect: Effect,
    record: &'a Record,
    ply: usize,
    credits: [Option<Credit>; 2],
    legal: Vec<Move>,
}

impl<'a> Replayer<'a> {
    pub fn new(record: &'a Record) -> Result<Self, Mismatch> {
        let wrong = |what: String| Mismatch { ply: 0, what: text::shortened(&what, 300) };
        let game = games::by_name(&record.game).map_err(wrong)?;
        let size = record.size();
        let position = match &record.position {
            None => game.checked_start(size),
            Some(start) => game.position(start.board.clone(), start.player),
        };
        let position = position.map_err(wrong)?;
        if position.size() != size {
            return Err(wrong(format!("the position is {}, but the size is {size}", position.size())));
        }
        let has_credit = record.clock.unwrap_or_default().has_credit();
        let credits = [0, 1].map(|seat| Some(Credit::new(record.move_ms(seat)?, has_credit)));
        Ok(Self { game, position, effect: Effect::default(), record, ply: 0, credits, legal: Vec::new() })
    }

    /// Checks a whole record.
    pub fn verify(record: &Record) -> Result<(), Mismatch> {
        let mut replay = Replayer::new(record)?;
        while replay.step()?.is_some() {}
        replay.check_end()
    }

    fn wrong<T>(&self, what: String) -> Result<T, Mismatch> {
        Err(Mismatch { ply: self.ply, what: text::shortened(&what, 300) })
    }

    /// Plays the next move. After the last, call [`Replayer::check_end`].
    pub fn step(&mut self) -> Result<Option<Ply<'a>>, Mismatch> {
        let record = self.record;
        let number = self.ply;
        let player = self.position.player;
        let Some(&chosen) = record.moves.get(number) else { return Ok(None) };
        if self.game.outcome(&self.position).is_some() || self.max_plies() == Some(number) {
            return self.wrong(format!("{chosen} is played after the game is over"));
        }
        self.legal.clear();
        self.game.push_legal(&self.position, &mut self.legal);
        if !self.legal.contains(&chosen) {
            let why = self.game.why_illegal(&self.position, chosen);
            return self.wrong(format!("player {player}'s move {chosen} is illegal: {why}"));
        }
        let is_opening = number < record.opening;
        let cpu_us = record.cpu_us.as_ref().and_then(|times| times.get(number).copied());
        let mut credit_us = None;
        if let (Some(used), Some(credit), false) = (cpu_us, &mut self.credits[player.index()], is_opening) {
            let budget = credit.budget_us();
            if used > budget {
                return self.wrong(format!(
                    "player {player} used {used} µs of a budget of {budget} µs, yet played on"
                ));
            }
            credit.spend(used);
            credit_us = credit.saved_us();
        }
        self.effect =
            self.game.play(&mut self.position, chosen).or_else(|bug| self.wrong(bug.to_string()))?;
        let info = record.info.as_ref().and_then(|all| all.get(number)).filter(|info| !info.is_null());
        self.ply += 1;
        Ok(Some(Ply { number, seat: player.index(), chosen, is_opening, cpu_us, credit_us, info }))
    }

    fn max_plies(&self) -> Option<usize> {
        self.record.clock.and_then(|clock| clock.max_plies)
    }

    /// Checks all that the record says of the game as a whole.
    pub fn check_end(&self) -> Result<(), Mismatch> {
        let (record, plies) = (self.record, self.ply);
        let beside = [
            ("cpu_us", record.cpu_us.as_ref().map(Vec::len)),
            ("wall_us", record.wall_us.as_ref().map(Vec::len)),
            ("info", record.info.as_ref().map(Vec::len)),
            ("opening", Some(record.opening.max(plies))),
        ];
        for (field, length) in beside {
            if let Some(length) = length.filter(|&length| length != plies) {
                return self.wrong(format!("`{field}` covers {length} plies, but there are {plies} moves"));
            }
        }
        if record.board.as_ref().is_some_and(|board| *board != self.position.board) {
            return self.wrong("the moves lead to another board than the recorded one".into());
        }
        if record.is_unfinished { Ok(()) } else { self.check_result() }
    }

    fn check_result(&self) -> Result<(), Mismatch> {
        let (result, mover) = (&self.record.result, self.position.player);
        if !result.places.contains(&1) {
            return self.wrong("the record's winner is not 1, -1 or 0".into());
        }
        let said = (result.winner_sign(), result.reason.as_str());
        let is_rule = [reason::WON, reason::TIE, reason::PLY_LIMIT].contains(&said.1);
        let at_limit = self.max_plies().map_or(said.1 == reason::PLY_LIMIT, |limit| limit == self.ply);
        let true_result = match self.game.outcome(&self.position) {
            Some(Outcome::Won(player)) => (player.sign(), reason::WON),
            Some(Outcome::Tie) => (0, reason::TIE),
            None if at_limit => (0, reason::PLY_LIMIT),
            None if is_rule => {
                return self.wrong(format!("the result is {:?}, but the game is not over", said.1));
            }
            // Either bot can fail to start. Later, a fault is judged only on the bot's own turn.
            None if self.ply == self.record.opening && result.winner().is_some() && !self.needs_turn() => {
                said
            }
            None => (mover.opponent().sign(), said.1),
        };
        if said != true_result {
            let (winner, reason) = true_result;
            let recorded = format!("the record has winner {} ({:?})", said.0, said.1);
            return self.wrong(format!("{recorded}, but the moves give winner {winner} ({reason:?})"));
        }
        let attempted = result.evidence().and_then(|evidence| evidence.attempted.clone());
        let attempted = attempted.and_then(|value| serde_json::from_value::<Move>(value).ok());
        match attempted
            .filter(|mv| said.1 == reason::ILLEGAL_MOVE && self.game.legal(&self.position).contains(mv))
        {
            Some(legal) => self.wrong(format!("{legal} is recorded as an illegal move, but it is legal")),
            None => Ok(()),
        }
    }

    /// Whether the recorded end can only come about on the loser's turn.
    fn needs_turn(&self) -> bool {
        [reason::ILLEGAL_MOVE, reason::RESIGNED].contains(&self.record.result.reason.as_str())
    }
}
