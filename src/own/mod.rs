//! Users' own games: programs that know the rules, and answer a line of JSON with a line of JSON.

mod channel;
mod connection;
pub mod consulted;
mod graph;
pub mod library;
mod protocol2;
mod search;
mod state;
mod wire;

use std::any::Any;
use std::sync::{Arc, Mutex};

use channel::Launcher;
pub use channel::echo_stderr;
use connection::Connection;
pub use graph::Graph;
use referee_rules::{Board, Game, Player, Position};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
pub use state::{Begin, OwnState};
pub use wire::Facts;
use wire::State;

use crate::error::{Context, Error, Result};
use crate::game::{BuiltIn, GameState};
use crate::hash::Hash;
use crate::interrupt;
use crate::process::machine;
use crate::program::GameProgram;
use crate::sync::locked;

pub type Options = Map<String, Value>;

/// What a game is asked to be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub options: Options,
    /// `None` leaves the number to the game.
    pub seats: Option<usize>,
}

/// The limits of one answer of a game, in milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    pub cpu_ms: u64,
    pub idle_ms: u64,
}

/// A game's program, set up with its options. As a [`Game`], it serves the searches and the pictures.
pub struct OwnGame {
    pub facts: Facts,
    name: &'static str,
    pub digest: String,
    pub request: Request,
    /// Its first position. It has no board unless this is a board game, and is described if the game gives it.
    pub start: Position,
    /// Whether its first turn lists the legal moves, and whether it is one that a search can take.
    pub lists_moves: bool,
    pub is_searchable: bool,
    launcher: Launcher,
    /// The processes that are free, each with the cores on which it runs.
    idle: Mutex<Vec<(Cores, Connection)>>,
}

type Cores = Arc<[usize]>;

impl OwnGame {
    /// `None` for a built-in game.
    pub fn of(game: &'static dyn Game) -> Option<&'static Self> {
        (game as &dyn Any).downcast_ref()
    }

    /// Starts the program, and hears what game it is. A game is kept until the referee ends.
    fn open(launcher: Launcher, digest: &str, request: Request) -> Result<&'static Self> {
        let (mut connection, facts) = Connection::open(&launcher, &request)?;
        let first = connection.begin(0, None, false)?;
        let game = Self {
            start: first.to_position(),
            lists_moves: first.asks.iter().all(wire::Ask::has_list),
            is_searchable: facts.seats == 2 && first.is_searchable(),
            name: facts.name.clone().leak(),
            facts,
            digest: digest.into(),
            request,
            launcher,
            idle: Mutex::default(),
        };
        game.give_back(connection);
        Ok(Box::leak(Box::new(game)))
    }

    pub fn gives_position(&self) -> bool {
        self.start.described.is_some()
    }

    pub fn program(&self) -> Option<&GameProgram> {
        self.launcher.program()
    }

    /// An unfinished position that a user or a log supplies.
    pub fn position_from(&self, json: &RawValue) -> Result<Position> {
        if !self.gives_position() {
            return Err(Error::input(format!(
                "{} gives no positions, so it cannot begin at one",
                self.facts.name
            )));
        }
        let mut connection = self.connect()?;
        let state = connection.begin(0, Some(json), false)?;
        self.give_back(connection);
        match state {
            State { ending: Some(_), .. } => Err(Error::input("the game is already over")),
            state => Ok(state.to_position()),
        }
    }

    /// The first position of a board game, with another board and player.
    pub fn position_with(&self, board: Board, player: Player) -> Result<Position> {
        let first = self.start.described.as_ref().and_then(|first| serde_json::from_str(&first.text).ok());
        let mut fields: Options = first.unwrap_or_default();
        fields.extend([("board".into(), json!(board)), ("player".into(), json!(player))]);
        self.position_from(&serde_json::value::to_raw_value(&fields).system("cannot write JSON")?)
    }

    /// Ends the processes that are free, so that the next game gets a new one.
    pub fn end_processes(&self) {
        locked(&self.idle).clear();
    }

    /// The JSON of a first position that is not the game's own.
    pub fn custom_start(&self, start: &Position) -> Option<Box<RawValue>> {
        let (described, usual) = (start.described.as_ref()?, self.start.described.as_ref()?);
        RawValue::from_string(described.text.to_string()).ok().filter(|_| described.key != usual.key)
    }

    /// The line by which a saved solution names the program and its options.
    pub fn subject(&self) -> String {
        let board = referee_solver::strong::subject(self, &self.start);
        format!("{board} (program {}, options {})", self.digest, self.options_text())
    }

    /// The same for equal options, however they were written.
    fn options_text(&self) -> String {
        crate::json::normalised(self.request.options.clone().into()).to_string()
    }

    /// Stands for the program, its options and this start.
    pub fn fingerprint(&self, start: &Position) -> String {
        let start = start.described.as_ref().map_or(0, |described| described.key);
        let hash = Hash::new("own game").field(&self.digest).field(self.options_text());
        hash.number(self.facts.seats as u64).field(start.to_le_bytes()).hex()
    }

    /// A process for one user at a time. Messages are quickest within a core, so a thread gets one on its own cores.
    fn connect(&self) -> Result<Connection> {
        interrupt::check()?;
        let (cores, mut idle) = (own_cores(), locked(&self.idle));
        if let Some(at) = idle.iter().rposition(|(its_cores, _)| *its_cores == cores) {
            return Ok(idle.swap_remove(at).1);
        }
        drop(idle);
        let (mut connection, facts) = Connection::open(&self.launcher, &self.request)?;
        if facts != self.facts {
            return Err(connection.fault("It gave two different answers to the same `setup`."));
        }
        Ok(connection)
    }

    fn give_back(&self, connection: Connection) {
        if connection.is_reusable() {
            locked(&self.idle).push((own_cores(), connection));
        }
    }
}

/// A thread is kept to its cores before it plays.
fn own_cores() -> Cores {
    thread_local!(static CORES: Cores = machine::allowed_cores().into());
    CORES.with(Cores::clone)
}

/// A new game of any kind.
pub fn begin(game: &'static dyn Game, start: &Position, begin: Begin) -> Result<Box<dyn GameState>> {
    Ok(match OwnGame::of(game) {
        Some(own) => Box::new(OwnState::new(own, start, begin)?),
        None => Box::new(BuiltIn::new(game, start)),
    })
}
