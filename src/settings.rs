//! What the user asked for, as [`Settings`], and the same checked and complete, as a [`Setup`].

use std::path::{Path, PathBuf};
use std::time::Duration;

use referee_rules::{Game, Position, Size, games};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::game::{DEFAULT_LIMITS, Limits};
use crate::hash::Hash;
use crate::log::{Appender, Record, Start};
use crate::process::Host;
use crate::program::Builder;
use crate::text;

/// With the largest `info` on every move, a longer game would pass the longest line that a log may have.
const MAX_PLIES: usize = 10_000;

/// Each field is the flag of its name, and times are in milliseconds. What is `None` or `false` was not asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    pub game: Option<String>,
    pub size: Option<Size>,
    pub position: Option<PathBuf>,
    pub opening_plies: Option<usize>,
    pub max_plies: Option<usize>,
    pub move_time: Option<u64>,
    pub no_credit: bool,
    pub start_time: Option<u64>,
    pub idle_time: Option<u64>,
    pub memory: Option<u64>,
    pub sandbox: bool,
    pub build_time: Option<u64>,
    pub fresh: bool,
    pub seed: Option<u64>,
    pub jobs: Option<usize>,
    pub max_forfeits: Option<usize>,
}

impl Settings {
    /// These settings, with those that they leave open taken from `outer`.
    pub fn or(&self, outer: &Self) -> Self {
        // A size or a position that was meant for one game does not pass to another.
        let is_other_game = self.game.is_some() && outer.game.is_some() && self.game != outer.game;
        let board =
            if is_other_game || self.size.is_some() || self.position.is_some() { self } else { outer };
        Self {
            game: self.game.clone().or(outer.game.clone()),
            size: board.size,
            position: board.position.clone(),
            opening_plies: self.opening_plies.or(outer.opening_plies),
            max_plies: self.max_plies.or(outer.max_plies),
            move_time: self.move_time.or(outer.move_time),
            no_credit: self.no_credit || outer.no_credit,
            start_time: self.start_time.or(outer.start_time),
            idle_time: self.idle_time.or(outer.idle_time),
            memory: self.memory.or(outer.memory),
            sandbox: self.sandbox || outer.sandbox,
            build_time: self.build_time.or(outer.build_time),
            fresh: self.fresh || outer.fresh,
            seed: self.seed.or(outer.seed),
            jobs: self.jobs.or(outer.jobs),
            max_forfeits: self.max_forfeits.or(outer.max_forfeits),
        }
    }

    /// The limits of a recorded game.
    pub fn as_in(record: &Record) -> Self {
        let clock = record.clock.unwrap_or_default();
        Self {
            max_plies: clock.max_plies,
            move_time: clock.move_ms,
            no_credit: !clock.has_credit(),
            start_time: clock.start_ms,
            idle_time: clock.idle_ms,
            memory: clock.memory_bytes,
            ..Self::default()
        }
    }

    pub fn game(&self) -> Result<&'static dyn Game> {
        self.game.as_deref().map_or(Ok(games::ALL[0]), games::by_name).map_err(Error::Input)
    }

    /// The game's first position.
    pub fn start(&self) -> Result<Position> {
        let game = self.game()?;
        let Some(path) = &self.position else {
            return game.checked_start(self.size.unwrap_or(game.sizes().default)).map_err(Error::Input);
        };
        let position = read_position(game, path)?;
        match self.size.filter(|&size| size != position.size()) {
            Some(size) => {
                Err(Error::input(format!("--size is {size}, but {} is {}", path.display(), position.size())))
            }
            None => Ok(position),
        }
    }

    /// For games that come in pairs, which begin with random moves unless told otherwise.
    pub fn paired(&self) -> Result<Self> {
        Ok(Self {
            opening_plies: self.opening_plies.or(Some(self.game()?.default_opening_plies())),
            ..self.clone()
        })
    }

    pub fn setup(&self) -> Result<Setup> {
        let start = self.start()?;
        self.setup_from(self.host()?, self.game()?, start)
    }

    pub fn host(&self) -> Result<Host> {
        if self.sandbox { Host::probe().sandboxed() } else { Ok(Host::probe()) }
    }

    /// As [`Settings::setup`], for a game and a position that come from elsewhere.
    pub fn setup_from(&self, host: Host, game: &'static dyn Game, start: Position) -> Result<Setup> {
        if self.max_plies.is_some_and(|plies| !(1..=MAX_PLIES).contains(&plies)) {
            return Err(Error::input(format!("max-plies is from 1 to {MAX_PLIES}")));
        }
        let limits = Limits {
            move_ms: self.move_time.or(DEFAULT_LIMITS.move_ms),
            credit: Some(!self.no_credit),
            start_ms: self.start_time.or(DEFAULT_LIMITS.start_ms),
            idle_ms: self.idle_time.or(DEFAULT_LIMITS.idle_ms),
            memory_bytes: self.memory.or(DEFAULT_LIMITS.memory_bytes),
            max_plies: self.max_plies.or(game.default_max_plies()),
        };
        Ok(Setup {
            game,
            start,
            opening_plies: self.opening_plies.unwrap_or(0),
            limits,
            no_clock: false,
            fresh: self.fresh,
            odd_messages: false,
            host,
            build_time: Duration::from_millis(self.build_time.unwrap_or(120_000)),
        })
    }
}

fn read_position(game: &dyn Game, path: &Path) -> Result<Position> {
    let wrong = |why: String| Error::input(format!("{}: {why}", path.display()));
    let start: Start = serde_json::from_str(&text::read_file(path)?).map_err(|error| {
        wrong(format!(r#"{error}; a position is JSON: {{"board": [[0, 1], [-1, 0]], "player": 1}}"#))
    })?;
    game.position(start.board, start.player).map_err(wrong)
}

/// All that the games of a run have in common.
#[derive(Clone, Debug)]
pub struct Setup {
    pub game: &'static dyn Game,
    pub start: Position,
    pub opening_plies: usize,
    pub limits: Limits,
    /// Bots are told their time as usual, but no limit is enforced.
    pub no_clock: bool,
    /// A new process for every game, whatever a bot offers.
    pub fresh: bool,
    /// Bots also get fields and messages that they must ignore, as a later version might send.
    pub odd_messages: bool,
    pub host: Host,
    build_time: Duration,
}

impl Setup {
    pub fn builder(&self, quiet: bool) -> Builder {
        let memory = self.limits.memory_bytes.filter(|_| !self.no_clock);
        Builder { host: self.host.clone(), memory, build_time: self.build_time, quiet }
    }

    /// Opens a log, which no sandboxed bot may be able to read.
    pub fn open_log(&self, path: Option<&Path>) -> Result<Option<Appender>> {
        let Some(path) = path else { return Ok(None) };
        self.host.sandbox.as_ref().map_or(Ok(()), |sandbox| sandbox.require_hidden(path))?;
        Appender::new(path).map(Some)
    }

    /// The first position, if it is not the game's own.
    pub fn custom_start(&self) -> Option<Start> {
        let Position { board, player, .. } = &self.start;
        (self.start != self.game.start(self.start.size()))
            .then(|| Start { board: board.clone(), player: *player })
    }

    /// Adds the rules, the start and the limits to a hash.
    pub(crate) fn describe(&self, hash: Hash) -> Hash {
        let (size, limits) = (self.start.size(), self.limits);
        let cells: Vec<u8> = self.start.board.cells().iter().map(|&cell| cell as u8).collect();
        let numbers = [
            size.rows,
            size.cols,
            self.start.player.index(),
            self.opening_plies,
            limits.max_plies.unwrap_or(0),
        ];
        let times = [
            limits.move_ms,
            limits.credit.map(u64::from),
            limits.start_ms,
            limits.idle_ms,
            limits.memory_bytes,
        ];
        let all =
            numbers.map(|number| number as u64).into_iter().chain(times.map(|limit| limit.unwrap_or(0)));
        all.fold(hash.field(self.game.name()).field(cells), Hash::number)
    }
}
