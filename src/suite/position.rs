//! `[[position]]`: one move, which must be among the good ones.

use std::sync::Arc;
use std::time::Duration;

use nix::time::{ClockId, clock_gettime};
use referee_rules::{Board, Game, Move, Position, Size};
use referee_solver::{Limits, move_values};

use super::keys::Keys;
use super::load::Shared;
use super::{CaseResult, last_scene, no_move};
use crate::error::{Error, Result};
use crate::game::Action;
use crate::log::Record;
use crate::own::OwnGame;
use crate::plan::Fixture;
use crate::program::Entrant;
use crate::settings::{Settings, Setup};
use crate::{interrupt, view};

/// What `best = "solved"` may spend on one position.
const SOLVER_TIME: Duration = Duration::from_secs(10);
const SOLVER_MEMORY: usize = 512 << 20;

pub struct PositionCase {
    pub setup: Arc<Setup>,
    seed: u64,
    passing: Vec<Move>,
    /// Goes on from "expected".
    expected: String,
}

fn listed(moves: &[Move]) -> String {
    moves.iter().map(Move::to_string).collect::<Vec<_>>().join(" or ")
}

impl PositionCase {
    pub fn read(keys: &Keys, settings: &Settings, shared: &Shared) -> Result<Self> {
        if OwnGame::of(settings.game()?).is_some_and(|own| !own.facts.board) {
            return Err(
                keys.wrong("", "a [[position]] is for board games; write a [[match]] or a [[replay]]")
            );
        }
        let (game, start) = start(keys, settings)?;
        let setup = settings.without_opening().setup_from(shared.builder.host.clone(), game, start);
        let setup = keys.blame("max-plies", setup)?;

        let (best, source) = match keys.value("best").and_then(|best| best.as_str()) {
            None => (legal_moves(keys, "best", &setup)?, String::new()),
            Some(word) if word.eq_ignore_ascii_case("solved") => solve(keys, &setup)?,
            Some(_) => {
                return Err(keys.wrong("best", r#"`best` is a list of moves without quotes, or "solved""#));
            }
        };
        let avoid = legal_moves(keys, "avoid", &setup)?;
        if best.is_empty() && avoid.is_empty() {
            return Err(keys.wrong(
                "",
                r#"this case needs `best` or `avoid`, such as best = [[0, 0]] or best = "solved""#,
            ));
        }
        let mut passing = if best.is_empty() { game.legal(&setup.start) } else { best.clone() };
        passing.retain(|chosen| !avoid.contains(chosen));
        if passing.is_empty() {
            return Err(keys.wrong("avoid", "`avoid` leaves no move that would pass"));
        }
        let expected = if best.is_empty() {
            format!("any move but {}", listed(&avoid))
        } else {
            listed(&passing) + &source
        };
        Ok(Self { setup: Arc::new(setup), seed: settings.seed.unwrap_or(0), passing, expected })
    }

    /// The opponent resigns at its first turn.
    pub fn fixture(&self, bot: &Arc<Entrant>) -> Result<Fixture> {
        let opponent = Arc::new(Entrant::script("nobody", Vec::new()));
        Fixture::facing(&self.setup, bot, self.setup.start.player.index(), &opponent, self.seed)
    }

    pub fn judge(&self, record: &Record) -> CaseResult {
        let Setup { game, start, .. } = &*self.setup;
        let (done, story) = match record.moves.first().and_then(Action::on_board) {
            Some(played) if self.passing.contains(&played) => {
                return CaseResult::new(true, format!("played {played}"));
            }
            Some(played) => {
                (format!("played {played}"), view::board(*game, &start.board, Some(played), true))
            }
            None => (no_move(record, start.player.index()), last_scene(&self.setup, record)),
        };
        let story = format!("Player {} is to move:\n{story}", start.player);
        let summary = format!("{done}, expected {}", self.expected);
        CaseResult { story, failed_games: vec![0], ..CaseResult::new(false, summary) }
    }
}

fn start(keys: &Keys, settings: &Settings) -> Result<(&'static dyn Game, Position)> {
    let game = settings.game()?;
    let player = keys.player()?;
    let Some(board) = keys.get::<Board>("board")? else {
        if settings.position.is_none() || player.is_some() {
            return Err(keys.wrong("", r#"this case needs `board` and `player`, or else position = "FILE""#));
        }
        return Ok((game, keys.blame("position", settings.start())?));
    };
    if keys.value("position").is_some() {
        return Err(keys.wrong("position", "write `board` or `position`, not both"));
    }
    let player = player.ok_or_else(|| keys.wrong("", "this case needs `player`: 1 or -1, who is to move"))?;
    let (game, start) = match OwnGame::of(game) {
        Some(own) => {
            // A user's game is told its size at the start.
            let size = Some(Size::of(&board)).filter(|&size| size != own.start.size()).or(settings.size);
            let game = keys.blame("board", Settings { size, ..settings.clone() }.game())?;
            (game, OwnGame::of(game).unwrap_or(own).position_with(board, player))
        }
        None => (game, game.position(board, player).map_err(Error::Input)),
    };
    let start = start.map_err(|error| match error {
        Error::Input(why) => keys.wrong("board", format!("this is not a {} position: {why}", game.name())),
        other => other,
    })?;
    match settings.size.filter(|&size| size != start.size() && keys.value("size").is_some()) {
        Some(size) => {
            Err(keys.wrong("size", format!("the size is {size}, but the board is {}", start.size())))
        }
        None => Ok((game, start)),
    }
}

/// The moves under a key: none only if the key is absent.
fn legal_moves(keys: &Keys, key: &str, setup: &Setup) -> Result<Vec<Move>> {
    let Some(value) = keys.value(key) else { return Ok(Vec::new()) };
    let legal = setup.game.legal(&setup.start);
    if !value.as_array().and_then(|moves| moves.first()).is_some_and(|first| first.get_ref().is_array()) {
        return Err(
            keys.wrong(key, format!("`{key}` is a list of one or more moves, such as [{}]", legal[0]))
        );
    }
    let moves: Vec<Move> = keys.get(key)?.unwrap_or_default();
    match moves.iter().find(|chosen| !legal.contains(chosen)) {
        None => Ok(moves),
        Some(&chosen) => {
            let why = setup.game.why_illegal(&setup.start, chosen);
            Err(keys.wrong(key, format!("`{key}` contains {chosen}, which is illegal: {why}")))
        }
    }
}

/// The moves that keep the position's value, and words that say so.
fn solve(keys: &Keys, setup: &Setup) -> Result<(Vec<Move>, String)> {
    // By CPU time, so that a busy machine accepts the same suites as an idle one.
    let used = || clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID).map_or(Duration::ZERO, Duration::from);
    let deadline = used() + SOLVER_TIME;
    let mut limits = Limits::new(SOLVER_MEMORY).progress(|_| used() < deadline && interrupt::check().is_ok());
    let values = move_values(setup.game, &setup.start, &mut limits);
    interrupt::check()?;
    let values = values.map_err(|why| {
        if let referee_solver::Error::Rules(failure) = why {
            return failure.into();
        }
        let limits = format!("{} s and {} MiB", SOLVER_TIME.as_secs(), SOLVER_MEMORY >> 20);
        keys.wrong("best", format!("this position cannot be solved in {limits}; list its best moves instead"))
    })?;
    let value = values.iter().map(|&(_, value)| value).max().unwrap_or(referee_solver::Value::Lose);
    let best = values.into_iter().filter(|&(_, kept)| kept == value).map(|(chosen, _)| chosen);
    Ok((best.collect(), format!(" (the solver's value is {value})")))
}
