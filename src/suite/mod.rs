//! Regression suites. A case plans its games for a bot, and then judges their records.

mod bless;
mod duel;
mod keys;
mod load;
mod position;
mod replay;
mod run;
pub mod sheet;
mod terms;

use std::path::PathBuf;
use std::sync::Arc;

pub use load::Options;
use referee_rules::{Game, Player};
pub use run::{Attempt, run_all};
pub use terms::Terms;

use crate::arena::stderr::last_lines;
use crate::arena::{Fixture, Setup};
use crate::entrant::{Entrant, Workshop};
use crate::error::Result;
use crate::log::{Record, Verdict, reason};
use crate::view;

/// The name of the built-in suite.
pub const FAMILY: &str = "@family";
const STDERR_LINES: usize = 4;

/// A suite that is known to be free of mistakes, with its opponents built.
pub struct Suite {
    /// Its path, or [`FAMILY`].
    pub name: String,
    /// The folder to which its paths are relative.
    pub base: PathBuf,
    /// In the order of the file.
    pub cases: Vec<Case>,
    /// Prepare the bots to be tested in this.
    pub workshop: Workshop,
    /// Has the least memory of any case.
    pub setup: Setup,
}

pub struct Case {
    pub name: String,
    /// The bot that it is meant for, as the suite names it.
    pub bot: Option<String>,
    kind: Kind,
}

enum Kind {
    Position(position::Puzzle),
    Match(Box<duel::Duel>),
    Replay(Box<replay::Golden>),
}

/// How one bot did in one case.
#[derive(Debug, Default)]
pub struct Outcome {
    pub case: String,
    pub passed: bool,
    /// One line: what was played, and after a failure what was expected. It holds no path, seed or stderr.
    pub summary: String,
    /// After a failure: the board, and all that is known of a forfeit. For a terminal.
    pub story: String,
    /// Why the bot could not play, or its first forfeit with the end of its stderr.
    pub fault: Option<String>,
    /// The opponent's first forfeit, which may mean that the case tests nothing.
    pub opponent_fault: Option<String>,
    /// After a failure: the bot's side, its opponent and the flags with which `play` shows the game.
    pub watch: Option<(Player, String, Vec<String>)>,
    pub games: Vec<Record>,
}

impl Outcome {
    fn new(passed: bool, summary: String) -> Self {
        Self { passed, summary, ..Self::default() }
    }

    /// For a bot that cannot be built, or that declines the game.
    fn unfit(case: &Case, detail: &str) -> Self {
        let (case, story) = (case.name.clone(), crate::text::plain_lines(detail, ""));
        Self { case, story, fault: Some(detail.into()), ..Self::new(false, "could not play".into()) }
    }
}

impl Case {
    /// The game, or in a replay case that of its first record.
    pub fn game(&self) -> Option<&'static dyn Game> {
        match &self.kind {
            Kind::Position(puzzle) => Some(puzzle.setup.game),
            Kind::Match(duel) => Some(duel.setup.game),
            Kind::Replay(golden) => golden.games.first().map(|game| game.setup.game),
        }
    }

    fn game_count(&self) -> usize {
        match &self.kind {
            Kind::Position(_) => 1,
            Kind::Match(duel) => duel.games,
            Kind::Replay(golden) => golden.games.len(),
        }
    }

    /// The side that the bot takes in a game.
    fn side(&self, game: usize) -> Player {
        match &self.kind {
            Kind::Position(puzzle) => puzzle.setup.start.player,
            Kind::Match(duel) => duel.side(game),
            Kind::Replay(golden) => golden.games[game].side,
        }
    }

    fn fixture(&self, bot: &Arc<Entrant>, game: usize) -> Result<Fixture> {
        match &self.kind {
            Kind::Position(puzzle) => puzzle.fixture(bot),
            Kind::Match(duel) => duel.fixture(bot, game),
            Kind::Replay(golden) => golden.games[game].fixture(bot, None),
        }
    }

    /// `games` are the records of all its fixtures, in order.
    fn judge(&self, games: Vec<Record>) -> Outcome {
        let outcome = match &self.kind {
            Kind::Position(puzzle) => puzzle.judge(&games[0]),
            Kind::Match(duel) => duel.judge(&games),
            Kind::Replay(golden) => golden.judge(&games),
        };
        let first_fault = |whose: fn(Player) -> Player| {
            let lost =
                (0..games.len()).find(|&at| games[at].result.forfeiter() == Some(whose(self.side(at))));
            lost.map(|at| fault(&games[at].result))
        };
        let (fault, opponent_fault) = (first_fault(|own| own), first_fault(Player::opponent));
        Outcome { case: self.name.clone(), fault, opponent_fault, games, ..outcome }
    }
}

/// A forfeit in a few lines. The cause of a crash is mostly in the last of its stderr.
fn fault(result: &Verdict) -> String {
    let stderr = result.evidence.as_ref().filter(|_| result.reason == reason::CRASH);
    let lines = stderr.map(|evidence| last_lines(&evidence.stderr, STDERR_LINES)).unwrap_or_default();
    let last = lines.lines().map(|line| format!("\n  | {line}"));
    format!("{}: {}{}", result.reason, result.detail, last.collect::<String>())
}

/// What a bot did instead of moving.
fn no_move(record: &Record) -> String {
    match record.result.forfeiter() {
        Some(_) => format!("forfeited ({})", record.result.reason),
        None => "resigned".into(),
    }
}

/// The board on which a game stopped, and why it did.
fn last_scene(setup: &Setup, record: &Record) -> String {
    let board = record.board.as_ref().unwrap_or(&setup.start.board);
    format!(
        "{}\n{}",
        view::board(setup.game, board, record.moves.last().copied(), true),
        view::ending(record)
    )
}
