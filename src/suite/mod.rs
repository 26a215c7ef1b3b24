//! Regression suites. A case plans its games for a bot, and then judges their records.

mod bless;
mod example;
pub mod export;
pub mod feedback;
pub mod junit;
pub mod keys;
mod load;
pub mod mark;
mod r#match;
pub mod points;
mod position;
mod replay;
mod run;
mod settings;
pub mod sheet;
pub mod submissions;

use std::path::PathBuf;
use std::sync::Arc;

pub use example::{as_seen_from, example};
pub use load::Options;
pub use run::{Attempt, run_all};
pub use settings::{flags, read as read_settings};

use crate::error::{Result, Unfit};
use crate::game::{Action, Forfeit, reason};
use crate::log::Record;
use crate::plan::Fixture;
use crate::process::stderr::last_lines;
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
    /// What it is worth, if the suite says.
    pub points: Option<f64>,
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
    /// After a failure: the bot's seat, the other seats' bots and the flags with which `play` shows the game.
    pub watch: Option<(usize, Vec<String>, Vec<String>)>,
    pub games: Vec<Record>,
    /// After a failure: the places in `games` of those that it is due to, the worst first.
    pub failed_games: Vec<usize>,
    /// After a failure: the share of the case's points that the bot still gets.
    pub partial_credit: f64,
    /// In a match: what `min-score` and `min-mean-score` are compared with.
    pub score: Option<f64>,
    pub mean_score: Option<f64>,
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

impl Suite {
    /// Whether it is written for grades, and not only to pass or fail.
    pub fn has_points(&self) -> bool {
        let gives_part = |case: &Case| matches!(&case.kind, CaseKind::Match(case) if case.partial.is_some());
        self.cases.iter().any(|case| case.points.is_some() || gives_part(case))
    }
}

impl Case {
    /// Its games' setup, or in a replay case that of its first record.
    pub fn setup(&self) -> Option<&Setup> {
        match &self.kind {
            CaseKind::Position(case) => Some(&case.setup),
            CaseKind::Match(case) => Some(&case.setup),
            CaseKind::Replay(case) => case.games.first().map(|game| &*game.setup),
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
            CaseKind::Replay(case) => case.games[game].scripted(bot),
        }
    }

    /// `games` are the records of all its fixtures, in order.
    fn judge(&self, games: Vec<Record>) -> CaseResult {
        let outcome = match &self.kind {
            CaseKind::Position(case) => case.judge(&games[0]),
            CaseKind::Match(case) => case.judge(&games),
            CaseKind::Replay(case) => case.judge(&games),
        };
        let first_fault = |is_own: bool| {
            let forfeit_in = |game: usize| {
                games[game].result.forfeits.iter().find(|forfeit| (forfeit.seat == self.seat(game)) == is_own)
            };
            (0..games.len()).find_map(forfeit_in).map(fault)
        };
        let (fault, opponent_fault) = (first_fault(true), first_fault(false));
        CaseResult { case: self.name.clone(), fault, opponent_fault, games, ..outcome }
    }
}

/// A forfeit in a few lines. The cause of a crash is mostly in the last of its stderr.
fn fault(forfeit: &Forfeit) -> String {
    let stderr = if forfeit.reason == reason::CRASH { forfeit.stderr() } else { "" };
    let lines = last_lines(stderr, STDERR_LINES);
    let last = lines.lines().map(|line| format!("\n  | {line}"));
    format!("{}: {}{}", forfeit.reason, forfeit.detail, last.collect::<String>())
}

/// What the bot in this seat did instead of moving.
fn no_move(record: &Record, seat: usize) -> String {
    record
        .result
        .forfeit_of(seat)
        .map_or("resigned".into(), |forfeit| format!("forfeited ({})", forfeit.reason))
}

/// The board on which a game stopped, if it has one, and why it did.
fn last_scene(setup: &Setup, record: &Record) -> String {
    if !setup.has_board() {
        return view::ending(record);
    }
    let (board, last) = (record.board.as_ref().unwrap_or(&setup.start.board), record.moves.last());
    format!(
        "{}\n{}",
        view::board(setup.game, board, last.and_then(Action::on_board), true),
        view::ending(record)
    )
}
