//! What the user asked for, as [`Settings`], and the same checked and complete, as a [`Setup`].

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use referee_rules::{Game, Position, Size, games};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::book::Book;
use crate::error::{Context, Error, Result};
use crate::game::{DEFAULT_LIMITS, Limits, MAX_SEATS, Ranking};
use crate::hash::Hash;
use crate::log::{Appender, Record, Start};
use crate::own::library::{self, DEFAULT_PATIENCE, Replays};
use crate::own::{Options, OwnGame, Patience, Request};
use crate::process::Host;
use crate::program::{Builder, Manifest};
use crate::text;

/// With the largest `info` on every move, a longer game would pass the longest line that a log may have.
pub const MAX_PLIES: usize = 10_000;
/// A user's game stops once its record is full, so it may be longer.
const MAX_OWN_PLIES: usize = 1_000_000;

/// Each field is the flag of its name, and times are in milliseconds. What is `None` or `false` was not asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    pub game: Option<String>,
    pub size: Option<Size>,
    pub options: Options,
    pub seats: Option<usize>,
    pub position: Option<PathBuf>,
    pub game_time: Option<u64>,
    pub opening_plies: Option<usize>,
    pub openings: Option<PathBuf>,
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
    pub stderr_dir: Option<PathBuf>,
    pub quiet: bool,
    /// No flag: a competition's bot.toml for the projects that have none.
    pub default_manifest: Option<Manifest>,
}

impl Settings {
    /// These settings, with those that they leave open taken from `outer`.
    pub fn or(&self, outer: &Self) -> Self {
        // A size or a position that was meant for one game does not pass to another.
        let is_other_game = self.game.is_some() && outer.game.is_some() && self.game != outer.game;
        let board =
            if is_other_game || self.size.is_some() || self.position.is_some() { self } else { outer };
        let opening = if self.opening_plies.is_some() || self.openings.is_some() { self } else { outer };
        let mut options = if is_other_game { Options::new() } else { outer.options.clone() };
        options.extend(self.options.clone());
        Self {
            options,
            seats: self.seats.or(outer.seats.filter(|_| !is_other_game)),
            game_time: self.game_time.or(outer.game_time),
            quiet: self.quiet || outer.quiet,
            game: self.game.clone().or(outer.game.clone()),
            size: board.size,
            position: board.position.clone(),
            opening_plies: opening.opening_plies,
            openings: self.openings.clone().or(opening.openings.clone().filter(|_| !is_other_game)),
            stderr_dir: self.stderr_dir.clone().or(outer.stderr_dir.clone()),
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
            default_manifest: self.default_manifest.clone().or(outer.default_manifest.clone()),
        }
    }

    /// For games that have no opening, or one of their own.
    pub fn without_opening(&self) -> Self {
        Self { opening_plies: None, openings: None, ..self.clone() }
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

    /// The program that `game` names, unless it is a built-in game.
    pub fn program_name(&self) -> Option<&str> {
        self.game.as_deref().filter(|game| games::by_name(game).is_err())
    }

    /// A user's game is built and started the first time that this is asked.
    pub fn game(&self) -> Result<&'static dyn Game> {
        let Some(what) = self.program_name() else {
            let game =
                self.game.as_deref().map_or(Ok(games::ALL[0]), games::by_name).map_err(Error::Input)?;
            return match (self.options.keys().next(), self.seats) {
                (Some(key), _) => {
                    Err(Error::input(format!("{} has no option {key:?}; it takes --size", game.name())))
                }
                (_, Some(seats)) if seats != 2 => {
                    Err(Error::input(format!("{} has 2 seats, not {seats}", game.name())))
                }
                _ => Ok(game),
            };
        };
        if self.seats.is_some_and(|seats| !(1..=MAX_SEATS).contains(&seats)) {
            return Err(Error::input(format!("a game has 1 to {MAX_SEATS} seats")));
        }
        let program = library::program(what, self.sandbox, || self.game_builder())?;
        let game = library::open(
            &program,
            Request { options: self.all_options(), seats: self.seats },
            self.patience(),
        )?;
        match self.size.filter(|&size| game.facts.board && size != game.start.size()) {
            Some(size) => Err(Error::input(format!(
                "--size is {size}, but {} begins on {}: it ignores the options `rows` and `cols`",
                game.facts.name,
                game.start.size()
            ))),
            None => Ok(game),
        }
    }

    /// Has users' games in logs replayed with the program and the options that these settings name.
    pub fn use_for_replays(&self) -> Result<()> {
        let program =
            self.program_name().map(|what| library::program(what, self.sandbox, || self.game_builder()));
        let (options, patience) = (Some(self.all_options()), self.patience());
        library::set_replays(Replays { program: program.transpose()?, options, patience });
        Ok(())
    }

    fn all_options(&self) -> Options {
        let size = self.size.into_iter().flat_map(|size| [("rows", size.rows), ("cols", size.cols)]);
        let mut options: Options = size.map(|(key, length)| (key.into(), length.into())).collect();
        options.extend(self.options.clone());
        options.sort_keys();
        options
    }

    fn patience(&self) -> Patience {
        Patience {
            cpu_ms: self.game_time.unwrap_or(DEFAULT_PATIENCE.cpu_ms),
            idle_ms: self.idle_time.unwrap_or(DEFAULT_PATIENCE.idle_ms),
        }
    }

    fn game_builder(&self) -> Result<Builder> {
        Ok(Builder::new(self.host()?, self.build_time(), self.quiet))
    }

    fn build_time(&self) -> Duration {
        Duration::from_millis(self.build_time.unwrap_or(120_000))
    }

    /// The game's first position.
    pub fn start(&self) -> Result<Position> {
        let game = self.game()?;
        let Some(path) = &self.position else {
            if let Some(own) = OwnGame::of(game) {
                return Ok(own.start.clone());
            }
            return game.checked_start(self.size.unwrap_or(game.sizes().default)).map_err(Error::Input);
        };
        let position = read_position(game, path, self.game.is_some())?;
        match self.size.filter(|&size| size != position.size() && position.size().rows > 0) {
            Some(size) => {
                Err(Error::input(format!("--size is {size}, but {} is {}", path.display(), position.size())))
            }
            None => Ok(position),
        }
    }

    /// For games that come in sets, which begin with random moves unless told otherwise.
    pub fn paired(&self) -> Result<Self> {
        let usual = Some(self.game()?.default_opening_plies()).filter(|_| self.openings.is_none());
        Ok(Self { opening_plies: self.opening_plies.or(usual), ..self.clone() })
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
        let own = OwnGame::of(game);
        let most = if own.is_some() { MAX_OWN_PLIES } else { MAX_PLIES };
        if self.max_plies.is_some_and(|plies| !(1..=most).contains(&plies)) {
            return Err(Error::input(format!("max-plies is from 1 to {most}")));
        }
        let own_max_plies = own.map(|own| own.facts.max_plies.unwrap_or(MAX_PLIES).min(most));
        let limits = Limits {
            move_ms: self.move_time.or(DEFAULT_LIMITS.move_ms),
            credit: Some(!self.no_credit),
            start_ms: self.start_time.or(DEFAULT_LIMITS.start_ms),
            idle_ms: self.idle_time.or(DEFAULT_LIMITS.idle_ms),
            memory_bytes: self.memory.or(DEFAULT_LIMITS.memory_bytes),
            max_plies: self.max_plies.or(own_max_plies).or(game.default_max_plies()),
        };
        let book = self.openings.as_deref().map(|path| Book::read(path, game, &start, limits.max_plies));
        if let Some(folder) = &self.stderr_dir {
            std::fs::create_dir_all(folder)
                .context(format_args!("cannot make the folder {}", folder.display()))?;
            host.require_hidden(folder)?;
        }
        Ok(Setup {
            book: book.transpose()?.map(Arc::new),
            stderr_dir: self.stderr_dir.clone(),
            game,
            start,
            opening_plies: self.opening_plies.unwrap_or(0),
            limits,
            no_clock: false,
            fresh: self.fresh,
            odd_messages: false,
            host,
            build_time: self.build_time(),
            default_manifest: self.default_manifest.clone(),
        })
    }
}

fn read_position(game: &'static dyn Game, path: &Path, is_game_named: bool) -> Result<Position> {
    let text = text::read_file(path)?;
    position_from(game, &text).map_err(|error| match error {
        Error::Input(why) if is_game_named => Error::input(format!("{}: {why}", path.display())),
        Error::Input(why) => Error::input(format!(
            "{}: {why}\nIt was read as a position of {}. If it is from another game, add --game NAME.",
            path.display(),
            game.name()
        )),
        other => other,
    })
}

/// An unfinished position, from JSON that a user supplies.
pub fn position_from(game: &'static dyn Game, json: &str) -> Result<Position> {
    let Some(own) = OwnGame::of(game) else {
        let start: Start = serde_json::from_str(json).map_err(|error| {
            Error::input(format!(
                r#"{error}; a position is JSON: {{"board": [[0, 1], [-1, 0]], "player": 1}}"#
            ))
        })?;
        return game.position(start.board, start.player).map_err(Error::Input);
    };
    // By way of a value, since it must be on one line.
    let position: Result<Box<RawValue>, _> = serde_json::from_str::<serde_json::Value>(json)
        .and_then(|value| serde_json::value::to_raw_value(&value));
    own.position_from(&position.map_err(|error| Error::input(format!("{error}; a position is JSON")))?)
}

/// All that the games of a run have in common.
#[derive(Clone, Debug)]
pub struct Setup {
    pub game: &'static dyn Game,
    pub start: Position,
    /// Games begin with so many random moves, unless there is a book.
    pub opening_plies: usize,
    pub book: Option<Arc<Book>>,
    pub limits: Limits,
    /// Bots are told their time as usual, but no limit is enforced.
    pub no_clock: bool,
    /// A new process for every game, whatever a bot offers.
    pub fresh: bool,
    /// Bots also get fields and messages that they must ignore, as a later version might send.
    pub odd_messages: bool,
    pub host: Host,
    pub stderr_dir: Option<PathBuf>,
    build_time: Duration,
    default_manifest: Option<Manifest>,
}

impl Setup {
    /// `None` for a built-in game.
    pub fn own(&self) -> Option<&'static OwnGame> {
        OwnGame::of(self.game)
    }

    /// The same, with games that begin at the first position.
    pub fn without_opening(&self) -> Self {
        Self { opening_plies: 0, book: None, ..self.clone() }
    }

    pub fn book_digest(&self) -> Option<&str> {
        self.book.as_ref().map(|book| &*book.digest)
    }

    /// Whether both have a built-in game, or the same user's game with the same options.
    pub fn has_game_of(&self, other: &Self) -> bool {
        self.own().map(std::ptr::from_ref) == other.own().map(std::ptr::from_ref)
    }

    pub fn seats(&self) -> usize {
        self.own().map_or(2, |own| own.facts.seats)
    }

    pub fn has_board(&self) -> bool {
        self.own().is_none_or(|own| own.facts.board)
    }

    /// Whether anybody may watch a game before it is over.
    pub fn is_open(&self) -> bool {
        self.own().is_none_or(|own| own.facts.open)
    }

    pub fn ranking(&self) -> Ranking {
        self.own().map(|own| own.facts.ranking()).unwrap_or_default()
    }

    /// `domineering 8x8`, or only the name of a game without a board.
    pub fn title(&self) -> String {
        let size = self.has_board().then(|| format!(" {}", self.start.size()));
        format!("{}{}", self.game.name(), size.unwrap_or_default())
    }

    pub fn builder(&self, quiet: bool) -> Builder {
        let memory = self.limits.memory_bytes.filter(|_| !self.no_clock);
        let default_manifest = self.default_manifest.clone();
        Builder { memory, default_manifest, ..Builder::new(self.host.clone(), self.build_time, quiet) }
    }

    /// Opens a log, which no sandboxed bot may be able to read.
    pub fn open_log(&self, path: Option<&Path>) -> Result<Option<Appender>> {
        let Some(path) = path else { return Ok(None) };
        self.host.require_hidden(path)?;
        Appender::new(path).map(Some)
    }

    /// The first position of a built-in game, if it is not the usual one.
    pub fn custom_start(&self) -> Option<Start> {
        let Position { board, player, .. } = &self.start;
        (self.own().is_none() && self.start != self.game.start(self.start.size()))
            .then(|| Start { board: board.clone(), player: *player })
    }

    /// Adds the rules, the start, the openings and the limits to a hash.
    pub(crate) fn describe(&self, hash: Hash) -> Hash {
        describe_play(self.describe_start(hash), self.opening_plies, self.book_digest(), self.limits)
    }

    pub(crate) fn describe_start(&self, hash: Hash) -> Hash {
        match self.own() {
            Some(own) => hash.field(own.fingerprint(&self.start)),
            None => {
                let (board, player) = (&self.start.board, self.start.player.index());
                let cells: Vec<u8> = board.cells().iter().map(|&cell| cell as u8).collect();
                let numbers = [board.rows(), board.cols(), player].map(|number| number as u64);
                numbers.into_iter().fold(hash.field(self.game.name()).field(cells), Hash::number)
            }
        }
    }
}

/// What [`Setup::describe`] adds after the rules and the start.
pub(crate) fn describe_play(hash: Hash, opening_plies: usize, book: Option<&str>, limits: Limits) -> Hash {
    limits.add_to(hash.number(opening_plies as u64)).fields(book)
}
