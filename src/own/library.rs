//! The games that this referee has opened, so that each is built and set up once, and the way to them from a log.

use std::sync::{Arc, Mutex};

use super::channel::Launcher;
use super::{Options, OwnGame, Patience, Request};
use crate::error::{Error, Result};
use crate::game::DEFAULT_LIMITS;
use crate::output::note;
use crate::program::{Builder, GameProgram};
use crate::sync::locked;
use crate::text;

/// Only so many games keep their processes waiting.
const WARM_GAMES: usize = 4;

pub const DEFAULT_PATIENCE: Patience = Patience { cpu_ms: 10_000, idle_ms: DEFAULT_LIMITS.idle_ms.unwrap() };

struct Library {
    /// By how the user named them, and whether they are confined.
    programs: Vec<((String, bool), Arc<GameProgram>)>,
    /// The one that was used last is last.
    games: Vec<&'static OwnGame>,
    replays: Replays,
    has_warned: bool,
}

/// What the user has said about the games that logs are replayed with.
pub struct Replays {
    /// This program plays every user's game, whatever its digest.
    pub program: Option<Arc<GameProgram>>,
    /// They override the logged ones.
    pub options: Option<Options>,
    pub patience: Patience,
}

static LIBRARY: Mutex<Library> = Mutex::new(Library {
    programs: Vec::new(),
    games: Vec::new(),
    replays: Replays { program: None, options: None, patience: DEFAULT_PATIENCE },
    has_warned: false,
});

/// The program that `--game` names, built.
pub fn program(
    what: &str,
    sandbox: bool,
    builder: impl FnOnce() -> Result<Builder>,
) -> Result<Arc<GameProgram>> {
    let (key, mut library) = ((what.into(), sandbox), locked(&LIBRARY));
    if let Some((_, program)) = library.programs.iter().find(|(known, _)| *known == key) {
        return Ok(program.clone());
    }
    let program = Arc::new(GameProgram::prepare(what, &builder()?)?);
    library.programs.push((key, program.clone()));
    Ok(program)
}

pub fn open(program: &Arc<GameProgram>, request: Request, patience: Patience) -> Result<&'static OwnGame> {
    let mut library = locked(&LIBRARY);
    let is_it = |game: &OwnGame| {
        game.program().is_some_and(|own| std::ptr::eq(own, &**program))
            && game.request.options == request.options
            && game.request.seats == request.seats
    };
    library.find(is_it).map_or_else(|| library.open(program.clone(), request, patience), Ok)
}

/// Ends the processes that wait for another game, so that none outlives the referee.
pub fn end_processes() {
    locked(&LIBRARY).games.iter().for_each(|game| game.end_processes());
}

pub fn set_replays(replays: Replays) {
    locked(&LIBRARY).replays = replays;
}

/// The game that a record was played with.
pub fn of_record(name: &str, digest: &str, options: &Options, seats: usize) -> Result<&'static OwnGame> {
    let mut library = locked(&LIBRARY);
    let (named, mut options) = (library.replays.program.clone(), options.clone());
    options.extend(library.replays.options.clone().unwrap_or_default());
    let wanted = named.as_ref().map_or(digest, |program| &program.digest);
    let is_it = |game: &OwnGame| {
        game.digest == wanted && game.request.options == options && game.facts.seats == seats
    };
    let shown = text::quoted(name);
    let game = match library.find(is_it) {
        Some(game) => game,
        None => {
            let program = match named.clone() {
                Some(program) => program,
                None => GameProgram::recall(digest)?.map(Arc::new).ok_or_else(|| {
                    Error::input(format!(
                        "to replay {shown}, name its program with --game: you have not run this version of \
                         it here, or its files have changed. After `referee verify LOG --game GAME`, every \
                         command finds it"
                    ))
                })?,
            };
            let patience = library.replays.patience;
            library.open(program, Request { options, seats: Some(seats) }, patience)?
        }
    };
    if game.facts.name != name {
        return Err(Error::input(format!(
            "the log has a game of {shown}, but the program is {}",
            game.facts.name
        )));
    }
    if game.digest != digest && !std::mem::replace(&mut library.has_warned, true) {
        note!("warning: the log has games of another version of {}", game.facts.name);
    }
    Ok(game)
}

impl Library {
    fn find(&mut self, is_it: impl Fn(&OwnGame) -> bool) -> Option<&'static OwnGame> {
        let game = self.games.remove(self.games.iter().rposition(|game| is_it(game))?);
        Some(self.use_now(game))
    }

    fn open(
        &mut self,
        program: Arc<GameProgram>,
        request: Request,
        patience: Patience,
    ) -> Result<&'static OwnGame> {
        let game = OwnGame::open(Launcher::Metered(program.clone(), patience), &program.digest, request)?;
        program.remember()?;
        Ok(self.use_now(game))
    }

    fn use_now(&mut self, game: &'static OwnGame) -> &'static OwnGame {
        self.games.push(game);
        if let Some(cold) = self.games.iter().rev().nth(WARM_GAMES) {
            cold.end_processes();
        }
        game
    }
}
