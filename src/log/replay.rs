//! Plays a record again under the rules, trusting nothing in it. An untrue one gives an [`Error::Mismatch`].

use std::ops::Range;

use referee_rules::{Effect, Game, PLAYERS, Position, games};

use super::{Record, audit};
use crate::error::{Error, Mismatch, Result};
use crate::game::{Action, Credit, GameState, Ply, Status};
use crate::own::{self, Begin, library};
use crate::{interrupt, text};

/// A game being replayed, a move at a time.
pub struct Replayer<'a> {
    pub game: &'static dyn Game,
    pub start: Position,
    pub state: Box<dyn GameState>,
    record: &'a Record,
    /// The steps that have been made.
    ply: usize,
    /// The moves of the last step that are yet to be given, by their indexes in the record.
    ungiven: Range<usize>,
    /// The seats and moves of that step.
    asked: Vec<usize>,
    step: Vec<Action>,
    credits: Vec<Option<Credit>>,
}

pub(super) fn wrong<T>(ply: usize, what: String) -> Result<T> {
    Err(Mismatch { ply, what: text::shortened(&what, 300) }.into())
}

/// `player -1` in a board game, and `seat 1` in any other.
pub fn seat_name(has_board: bool, seat: usize) -> String {
    if has_board { format!("player {}", PLAYERS[seat]) } else { format!("seat {seat}") }
}

impl<'a> Replayer<'a> {
    pub fn new(record: &'a Record) -> Result<Self> {
        Self::begin(record, false)
    }

    /// The state then has a `show`, unless the game has a board.
    pub fn for_spectator(record: &'a Record) -> Result<Self> {
        Self::begin(record, !record.has_board())
    }

    fn begin(record: &'a Record, shows: bool) -> Result<Self> {
        let (game, start) = rules_of(record)?;
        if start.size() != record.size() {
            return wrong(0, format!("the position is {}, but the size is {}", start.size(), record.size()));
        }
        let seed = record.own.as_ref().map_or(0, |own| own.chance_seed);
        let state = own::begin(game, &start, Begin { seed, shows, ..Begin::default() })?;
        let has_credit = record.clock.unwrap_or_default().has_credit();
        let credit = |seat| Some(Credit::new(record.move_ms(seat)?, has_credit));
        let (credits, (asked, step)) = ((0..record.bots.len()).map(credit).collect(), Default::default());
        Ok(Self { game, start, state, record, ply: 0, ungiven: 0..0, asked, step, credits })
    }

    /// With the plies before this one played, or all if there are fewer.
    pub fn before_ply(record: &'a Record, ply: usize) -> Result<Self> {
        let mut replayer = Self::new(record)?;
        record.moves_before(ply).iter().try_for_each(|_| replayer.step().map(drop))?;
        Ok(replayer)
    }

    /// Checks a whole record.
    pub fn verify(record: &Record) -> Result<()> {
        let mut replay = Replayer::new(record)?;
        while replay.step()?.is_some() {}
        replay.check_end()
    }

    /// Has an empty board unless this is a board game.
    pub fn position(&self) -> &Position {
        self.state.board().map_or(&self.start, |(position, _)| position)
    }

    /// What the last move set off.
    pub fn effect(&self) -> Effect {
        self.state.board().map(|(_, effect)| effect).unwrap_or_default()
    }

    /// Gives the next move, with the state after its step. After the last, call [`Replayer::check_end`].
    pub fn step(&mut self) -> Result<Option<Ply<'a>>> {
        let record = self.record;
        if self.ungiven.is_empty() {
            if self.ungiven.end == record.moves.len() {
                return Ok(None);
            }
            self.make_step()?;
        }
        let index = self.ungiven.start;
        let (number, seat) = (self.ply - 1, self.asked[self.asked.len() - self.ungiven.len()]);
        self.ungiven.start += 1;
        let mut ply = Ply {
            number,
            seat,
            chosen: &record.moves[index],
            is_opening: number < record.opening,
            is_forced: record.own.as_ref().is_some_and(|own| own.turns[index].is_forced),
            is_last: self.ungiven.is_empty(),
            cpu_us: record.cpu_us.as_ref().and_then(|times| times.get(index).copied()),
            credit_us: None,
            info: record.info_of(index),
        };
        if let (Some(used), Some(credit), false) = (ply.cpu_us, &mut self.credits[seat], ply.is_referees()) {
            let budget = credit.budget_us();
            if used > budget {
                let who = seat_name(record.has_board(), seat);
                return wrong(
                    number,
                    format!("{who} used {used} µs of a budget of {budget} µs, but did not forfeit"),
                );
            }
            credit.spend(used);
            ply.credit_us = credit.saved_us();
        }
        Ok(Some(ply))
    }

    fn make_step(&mut self) -> Result<()> {
        let (record, first) = (self.record, self.ungiven.end);
        match self.state.status() {
            Status::Ask(asked) if record.clock.and_then(|clock| clock.max_plies) != Some(self.ply) => {
                asked.clone_into(&mut self.asked);
            }
            _ => return wrong(self.ply, format!("{} is played after the game is over", record.moves[first])),
        }
        if let Some(own) = &record.own {
            let logged =
                own.turns[first..].iter().take_while(|turn| turn.ply == self.ply).map(|turn| turn.seat);
            if !logged.clone().eq(self.asked.iter().copied()) {
                let logged = Vec::from_iter(logged);
                return wrong(
                    self.ply,
                    format!("the seats {logged:?} move, but the game asks {:?}", self.asked),
                );
            }
        }
        let illegal = |seat, why: &str| {
            let chosen = &record.moves[first + self.asked.partition_point(|&asked| asked < seat)];
            wrong(
                self.ply,
                format!("{}'s move {chosen} is illegal: {why}", seat_name(record.has_board(), seat)),
            )
        };
        self.step.clear();
        for (&seat, chosen) in self.asked.iter().zip(&record.moves[first..]) {
            match self.state.legal(seat).find(chosen) {
                Some(legal) => self.step.push(legal),
                None => return illegal(seat, &self.state.why_illegal(seat, chosen)),
            }
        }
        if let Some(refusal) = self.state.step(&self.step, &mut interrupt::check)? {
            return illegal(refusal.seat, &refusal.detail);
        }
        self.ungiven = first..first + self.step.len();
        self.ply += 1;
        Ok(())
    }

    /// Checks all that the record says of the game as a whole.
    pub fn check_end(&self) -> Result<()> {
        audit::check(self.record, self.game, &*self.state).or_else(|what| wrong(self.ply, what))
    }
}

/// The game and its first position.
fn rules_of(record: &Record) -> Result<(&'static dyn Game, Position)> {
    if let Some(own) = &record.own {
        let game = library::of_record(&record.game, &own.digest, &own.options, record.bots.len())?;
        return match own.position.as_deref().map(|json| game.position_from(json)).transpose() {
            Err(Error::Input(why)) => wrong(0, why),
            start => Ok((game, start?.unwrap_or_else(|| game.start.clone()))),
        };
    }
    let game = games::by_name(&record.game).or_else(|why| wrong(0, why))?;
    let start = match &record.position {
        None => game.checked_start(record.size()),
        Some(start) => game.position(start.board.clone(), start.player),
    };
    Ok((game, start.or_else(|why| wrong(0, why))?))
}
