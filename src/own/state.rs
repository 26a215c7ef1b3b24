//! A user's game as a [`GameState`].

use referee_rules::{Effect, Position};
use serde_json::value::RawValue;

use super::connection::Connection;
use super::wire::{Ask, State};
use super::{OwnGame, protocol2};
use crate::error::Result;
use crate::game::{
    Action, GameState, Legal, Limits, Meanwhile, Protocol, Protocol1, Refusal, Show, Status, TurnHeader,
    Verdict,
};

/// How a game is begun.
#[derive(Clone, Debug, Default)]
pub struct Begin {
    /// Decides all chance.
    pub seed: u64,
    /// Whether the game is to `show` each state.
    pub shows: bool,
    /// The seats whose bots need whole positions, and so speak protocol 2 even in a board game.
    pub searchers: Vec<usize>,
}

pub struct OwnState {
    game: &'static OwnGame,
    /// `None` only while it is given back.
    connection: Option<Connection>,
    begin: Begin,
    start: Option<Box<RawValue>>,
    state: State,
    asked: Vec<usize>,
    /// The position after the opening, in which the bots take over.
    opened: Option<Box<RawValue>>,
    protocol1: Protocol1,
}

impl OwnState {
    pub fn new(game: &'static OwnGame, start: &Position, begin: Begin) -> Result<Self> {
        let (mut connection, custom) = (game.connect()?, game.custom_start(start));
        let state = connection.begin(begin.seed, custom.as_deref(), begin.shows)?;
        let mut own = Self {
            game,
            connection: Some(connection),
            begin,
            start: custom,
            asked: Vec::new(),
            opened: state.position.clone(),
            protocol1: Protocol1::new(&game.facts.name, start.board.clone()),
            state,
        };
        own.take_state().map(|()| own)
    }

    fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("the connection is kept until the game is dropped")
    }

    fn ask_of(&self, seat: usize) -> Option<&Ask> {
        self.state.asks.iter().find(|ask| ask.seat == seat)
    }

    /// Checks a new `state` against the ones before it.
    fn take_state(&mut self) -> Result<()> {
        self.asked.clear();
        self.asked.extend(self.state.asks.iter().map(|ask| ask.seat));
        let opened = &self.protocol1.opened;
        if self.state.board.as_ref().is_some_and(|now| now.size() != referee_rules::Size::of(opened)) {
            return Err(self.connection().objection("changes the size of the board"));
        }
        if self.state.ending.is_some() { self.connection().require_silence() } else { Ok(()) }
    }
}

impl Drop for OwnState {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.game.give_back(connection);
        }
    }
}

impl GameState for OwnState {
    fn status(&self) -> Status<'_> {
        self.state.ending.clone().map_or(Status::Ask(&self.asked), Status::Over)
    }

    fn legal(&self, seat: usize) -> Legal<'_> {
        self.ask_of(seat).map_or(Legal::Unlisted, Ask::legal)
    }

    fn step(&mut self, moves: &[Action], meanwhile: Meanwhile) -> Result<Option<Refusal>> {
        let connection = self.connection.as_mut().expect("the connection is kept until the game is dropped");
        let refusal = match connection.step(&self.asked, moves, self.begin.shows, meanwhile)? {
            Err(refusal) => refusal,
            Ok(state) => {
                self.state = state;
                self.protocol1.last = moves[0].on_board();
                return self.take_state().map(|()| None);
            }
        };
        let why = match self.asked.iter().position(|&seat| seat == refusal.seat) {
            None => "names a seat that was not asked",
            Some(at) if self.state.asks[at].has_list() => "refuses a move from the game's own `legal`",
            Some(at) if moves[at].is_null() => {
                "refuses the null that the referee plays where there is no `legal`"
            }
            Some(_) => return Ok(Some(refusal)),
        };
        Err(connection.objection(why))
    }

    fn rewind(&mut self) -> Result<()> {
        let (Begin { seed, shows, .. }, start) = (self.begin.clone(), self.start.clone());
        let first = self.connection().begin(seed, start.as_deref(), shows)?;
        let left = std::mem::replace(&mut self.state, first);
        self.opened = left.position;
        self.protocol1.opened = left.board.map(|position| position.board).unwrap_or_default();
        self.protocol1.last = None;
        self.take_state()
    }

    fn protocol(&self, seat: usize) -> Protocol {
        if self.game.facts.board && !self.begin.searchers.contains(&seat) {
            Protocol::One
        } else {
            Protocol::Two
        }
    }

    fn write_start(&self, seat: usize, limits: Limits, line: &mut Vec<u8>) -> Result<()> {
        match self.protocol(seat) {
            Protocol::One => self.protocol1.write_start(seat, limits, line),
            Protocol::Two => protocol2::write_start(self.game, seat, self.opened.as_deref(), limits, line),
        }
    }

    fn write_turn(&mut self, seat: usize, header: TurnHeader, line: &mut Vec<u8>) -> Result<()> {
        let Some(ask) = self.state.asks.iter().find(|ask| ask.seat == seat) else { return Ok(()) };
        match (self.protocol(seat), &self.state.board, ask.legal()) {
            (Protocol::One, Some(position), Legal::Board(legal)) => {
                self.protocol1.write_turn(position, legal, header, line)
            }
            _ => protocol2::write_turn(self.game, ask, self.state.position.as_deref(), header, line),
        }
    }

    fn write_end(&self, seat: usize, verdict: &Verdict, line: &mut Vec<u8>) -> Result<()> {
        match (self.protocol(seat), &self.state.board) {
            (Protocol::One, Some(position)) => Protocol1::write_end(&position.board, verdict, line),
            _ => protocol2::write_end(verdict, line),
        }
    }

    fn board(&self) -> Option<(&Position, Effect)> {
        Some((self.state.board.as_ref()?, Effect::default()))
    }

    fn position(&self) -> Option<Position> {
        self.state.position.as_ref().map(|_| self.state.to_position())
    }

    fn view(&self, seat: usize) -> Option<&str> {
        Some(self.ask_of(seat)?.view.as_ref()?.get())
    }

    fn show(&self) -> Option<&Show> {
        self.state.show.as_ref()
    }
}
