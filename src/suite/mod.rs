//! Regression suites. A case plans its games for a bot, and then judges their records.

mod bless;
mod keys;
mod load;
mod r#match;
mod position;
mod replay;
mod run;
mod settings;
pub mod sheet;

use std::path::PathBuf;
use std::sync::Arc;

pub use load::Options;
use referee_rules::Game;
pub use run::{Attempt, run_all};
pub use settings::flags;

use crate::arena::stderr::last_lines;
use crate::error::{Result, Unfit};
use crate::game::{Verdict, reason};
use crate::log::Record;
use crate::plan::Fixture;
use crate::program::{Builder, Entrant};
use crate::settings::Setup;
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
    pub builder: Builder,
    /// Has the least memory of any case.
    pub setup: Setup,
}

pub struct Case {
    pub name: String,
    /// The bot that it is meant for, as the suite names it.
    pub bot: Option<String>,
    kind: CaseKind,
}

enum CaseKind {
    Position(position::PositionCase),
    Match(Box<r#match::MatchCase>),
    Replay(Box<replay::ReplayCase>),
}

/// How one bot did in one case.
#[derive(Debug, Default)]
pub struct CaseResult {
    pub case: String,
    pub passed: bool,
    /// One line: what was played, and after a failure what was expected. It holds no path, seed or stderr.
    pub summary: String,
    /// After a failure: the board, and all that is known of a forfeit. For a terminal.
    pub story: String,
    /// Why the bot could not play, or its first forfeit with the end of its stderr.
    pub fault: Option<String>,
    pub unfit: Option<Unfit>,
    /// The opponent's first forfeit, which may mean that the case tests nothing.
    pub opponent_fault: Option<String>,
    /// After a failure: the bot's seat, its opponent and the flags with which `play` shows the game.
    pub watch: Option<(usize, String, Vec<String>)>,
    pub games: Vec<Record>,
}

impl CaseResult {
    fn new(passed: bool, summary: String) -> Self {
        Self { passed, summary, ..Self::default() }
    }

    /// For a bot that cannot be built, or that declines the game.
    fn unfit(case: &Case, unfit: &Unfit) -> Self {
        let detail = &unfit.detail;
        let (case, story) = (case.name.clone(), crate::text::plain_lines(detail, ""));
        Self {
            case,
            story,
            fault: Some(detail.into()),
            unfit: Some(unfit.clone()),
            ..Self::new(false, "could not play".into())
        }
    }
}

impl Case {
    /// The game, or in a replay case that of its first record.
    pub fn game(&self) -> Option<&'static dyn Game> {
        match &self.kind {
            CaseKind::Position(case) => Some(case.setup.game),
            CaseKind::Match(case) => Some(case.setup.game),
            CaseKind::Replay(case) => case.games.first().map(|game| game.setup.game),
        }
    }

    fn game_count(&self) -> usize {
        match &self.kind {
            CaseKind::Position(_) => 1,
            CaseKind::Match(case) => case.games,
            CaseKind::Replay(case) => case.games.len(),
        }
    }

    /// The seat that the bot takes in a game.
    fn seat(&self, game: usize) -> usize {
        match &self.kind {
            CaseKind::Position(case) => case.setup.start.player.index(),
            CaseKind::Match(case) => case.seat(game),
            CaseKind::Replay(case) => case.games[game].seat,
        }
    }

    fn fixture(&self, bot: &Arc<Entrant>, game: usize) -> Result<Fixture> {
        match &self.kind {
            CaseKind::Position(case) => case.fixture(bot),
            CaseKind::Match(case) => case.fixture(bot, game),
            CaseKind::Replay(case) => case.games[game].fixture(bot, None),
        }
    }

    /// `games` are the records of all its fixtures, in order.
    fn judge(&self, games: Vec<Record>) -> CaseResult {
        let outcome = match &self.kind {
            CaseKind::Position(case) => case.judge(&games[0]),
            CaseKind::Match(case) => case.judge(&games),
            CaseKind::Replay(case) => case.judge(&games),
        };
        let first_fault = |whose: fn(usize) -> usize| {
            let lost =
                (0..games.len()).find(|&at| games[at].result.forfeiter() == Some(whose(self.seat(at))));
            lost.map(|at| fault(&games[at].result))
        };
        let (fault, opponent_fault) = (first_fault(|own| own), first_fault(|own| 1 - own));
        CaseResult { case: self.name.clone(), fault, opponent_fault, games, ..outcome }
    }
}

/// A forfeit in a few lines. The cause of a crash is mostly in the last of its stderr.
fn fault(result: &Verdict) -> String {
    let stderr = result.evidence().filter(|_| result.reason == reason::CRASH);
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
