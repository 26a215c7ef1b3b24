//! The settings that decide a game, as flags give them, and checked and complete as a [`Setup`].

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use referee_rules::{Game, Position, Size, games};

use crate::entrant::Workshop;
use crate::error::{Error, Result};
use crate::hash::Hash;
use crate::log::{Limits, Record, Start};
use crate::process::Host;
use crate::{text, units};

/// With the largest `info` on every move, a longer game would pass the longest line that a log may have.
const MAX_PLIES: usize = 10_000;

pub const DEFAULT_LIMITS: Limits = Limits {
    move_ms: Some(1000),
    credit: Some(true),
    start_ms: Some(10_000),
    idle_ms: Some(5000),
    memory_bytes: Some(1 << 30),
    max_plies: None,
};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "The game")]
pub struct GameSettings {
    #[arg(long, value_parser = games::by_name, help = game_help())]
    pub game: Option<&'static dyn Game>,

    /// The board, such as 9x6; 8 means 8x8 [default: the game's own]
    #[arg(long, value_name = "ROWSxCOLS")]
    pub size: Option<Size>,

    /// Begin from the position in this JSON file: {"board": [[0, 1], [-1, 0]], "player": 1}
    #[arg(long, value_name = "FILE")]
    pub position: Option<PathBuf>,
}

fn game_help() -> String {
    let names: Vec<_> = games::ALL.iter().map(|game| game.name()).collect();
    format!("One of {} [default: {}]", names.join(", "), names[0])
}

impl GameSettings {
    /// The game and its first position.
    pub fn start(&self) -> Result<(&'static dyn Game, Position)> {
        let game = self.game.unwrap_or(games::ALL[0]);
        let Some(path) = &self.position else {
            return Ok((
                game,
                game.checked_start(self.size.unwrap_or(game.sizes().default)).map_err(Error::Input)?,
            ));
        };
        let position = read_position(game, path)?;
        match self.size.filter(|&size| size != position.size()) {
            Some(size) => {
                Err(Error::input(format!("--size is {size}, but {} is {}", path.display(), position.size())))
            }
            None => Ok((game, position)),
        }
    }
}

fn read_position(game: &dyn Game, path: &Path) -> Result<Position> {
    let wrong = |why: String| Error::input(format!("{}: {why}", path.display()));
    let start: Start = serde_json::from_str(&text::read_file(path)?).map_err(|error| {
        wrong(format!(r#"{error}; a position is JSON: {{"board": [[0, 1], [-1, 0]], "player": 1}}"#))
    })?;
    game.position(start.board, start.player).map_err(wrong)
}

/// What is `None` or `false` was not asked for, and takes its default.
#[derive(Args, Clone, Debug, Default)]
pub struct Settings {
    #[command(flatten)]
    pub board: GameSettings,

    /// Random moves that the referee plays first [default: 4 where pairs of the two main games are played, else 0]
    #[arg(long, value_name = "N")]
    pub opening_plies: Option<usize>,

    /// End a game level after this many plies [default: none; 2000 in dodgem]
    #[arg(long, value_name = "N")]
    pub max_plies: Option<usize>,

    /// CPU time a move, such as 50ms or 0.5s [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    pub move_time: Option<u64>,

    /// Do not carry unused time over to the next move
    #[arg(long, help_heading = "Limits")]
    pub no_credit: bool,

    /// CPU time from launch to `ready` [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    pub start_time: Option<u64>,

    /// Time that one reply may spend asleep [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    pub idle_time: Option<u64>,

    /// Memory of all of a bot's processes together [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes, help_heading = "Limits")]
    pub memory: Option<u64>,

    /// Confine the bots and their builds: own files only, no network, a cap on processes
    #[arg(long, help_heading = "Limits")]
    pub sandbox: bool,

    /// CPU time of a build in the sandbox [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    pub build_time: Option<u64>,
}

impl Settings {
    /// `paired` says whether games come in pairs, which begin with random moves unless told otherwise.
    pub fn setup(&self, paired: bool) -> Result<Setup> {
        let (game, start) = self.board.start()?;
        self.setup_from(game, start, paired)
    }

    /// As [`Settings::setup`], for a game and a position that come from elsewhere.
    pub fn setup_from(&self, game: &'static dyn Game, start: Position, paired: bool) -> Result<Setup> {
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
            opening_plies: self.opening_plies.unwrap_or(if paired {
                game.default_opening_plies()
            } else {
                0
            }),
            limits,
            no_clock: false,
            fresh: false,
            odd_messages: false,
            host: Host::probe(self.sandbox)?,
            build_time: Duration::from_millis(self.build_time.unwrap_or(120_000)),
        })
    }

    /// These settings, with the limits that they leave open taken from a recorded game.
    pub fn or_as_in(&self, record: &Record) -> Self {
        let clock = record.clock.unwrap_or_default();
        Self {
            max_plies: self.max_plies.or(clock.max_plies),
            move_time: self.move_time.or(clock.move_ms),
            no_credit: self.no_credit || !clock.has_credit(),
            start_time: self.start_time.or(clock.start_ms),
            idle_time: self.idle_time.or(clock.idle_ms),
            memory: self.memory.or(clock.memory_bytes),
            ..self.clone()
        }
    }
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
    pub fn workshop(&self, quiet: bool) -> Workshop {
        let memory = self.limits.memory_bytes.filter(|_| !self.no_clock);
        Workshop { host: self.host.clone(), memory, build_time: self.build_time, quiet }
    }

    /// The first position, if it is not the game's own.
    pub fn custom_start(&self) -> Option<Start> {
        let Position { board, player, .. } = &self.start;
        (self.start != self.game.start(self.start.size()))
            .then(|| Start { board: board.clone(), player: *player })
    }

    /// Adds the rules, the start and the limits to a hash.
    pub(super) fn describe(&self, hash: Hash) -> Hash {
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
