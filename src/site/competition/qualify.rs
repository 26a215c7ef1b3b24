//! The test that an entry must pass before it plays the others.

use std::path::Path;
use std::sync::Arc;

use referee_rules::games::ChainReaction;
use referee_rules::{Game, PLAYERS};

use super::roster::Failure;
use crate::arena::{Pool, Table};
use crate::error::{Error, Result, Unfit};
use crate::game::Forfeit;
use crate::log::Record;
use crate::plan::Fixture;
use crate::program::{Entrant, Spec};
use crate::settings::{Settings, Setup};
use crate::suite::{self, Attempt, Case, Suite};
use crate::text;
use crate::view::public;

pub enum Qualifier {
    Nobody,
    /// Both rounds from the first position.
    Grandpa(Arc<Setup>, Arc<Entrant>),
    /// A few games against copies of itself, without a forfeit. No fixed opponent suits a game of chance.
    Itself(Arc<Setup>),
    Suite(Box<Suite>),
}

/// The games that a bot plays against copies of itself.
const OWN_GAMES: u64 = 3;

/// Why a bot has not qualified, and a game that shows it.
type Failed = (Failure, Option<Record>);

impl Qualifier {
    pub fn new(asked: Option<&str>, settings: &Settings, setup: &Setup) -> Result<Self> {
        Ok(match asked {
            None if !setup.has_board() => Self::Itself(Arc::new(setup.clone())),
            None => {
                let grandpa =
                    Entrant::prepare(&Spec::parse("@grandpa", Path::new(".")), &setup.builder(true))?;
                let mut setup = setup.clone();
                setup.opening_plies = 0;
                Self::Grandpa(Arc::new(setup), Arc::new(grandpa))
            }
            Some(name) if name.eq_ignore_ascii_case("none") => Self::Nobody,
            Some(name) => {
                let settings = Settings { opening_plies: None, seed: None, ..settings.clone() };
                let suite = Suite::load(name, &suite::Options { settings, ..suite::Options::default() })?;
                let game = setup.game.name();
                let is_foreign = name == suite::FAMILY && game != ChainReaction.name();
                if is_foreign || suite.cases.iter().filter_map(Case::setup).any(|own| own.game.name() != game)
                {
                    return Err(Error::input(format!("--qualify {name} has a case that is not {game}")));
                }
                Self::Suite(Box::new(suite))
            }
        })
    }

    /// Differs between tests. It is stored, so a change here has every entry judged anew.
    pub fn mark(&self) -> Result<String> {
        match self {
            Self::Suite(suite) if suite.name == suite::FAMILY => Ok(suite.name.clone()),
            Self::Suite(suite) => text::read_file(Path::new(&suite.name)),
            Self::Nobody => Ok("none".into()),
            Self::Grandpa(..) => Ok("@grandpa".into()),
            Self::Itself(_) => Ok("itself".into()),
        }
    }

    pub fn demand(&self) -> &'static str {
        match self {
            Self::Nobody => "Every bot that builds gets in.",
            Self::Grandpa(..) => "To qualify, a bot must beat @grandpa twice, once as each player.",
            Self::Itself(_) => {
                "To qualify, a bot must play three games against copies of itself without a forfeit."
            }
            Self::Suite(_) => "To qualify, a bot must pass the competition's test suite.",
        }
    }

    pub fn test(&self, bot: &Arc<Entrant>, pool: Pool) -> Result<Option<Failed>> {
        match self {
            Self::Nobody => Ok(None),
            Self::Grandpa(setup, grandpa) => beat_grandpa(setup, bot, grandpa, pool),
            Self::Itself(setup) => play_itself(setup, bot, pool),
            Self::Suite(suite) => pass_suite(suite, bot, pool),
        }
    }
}

fn beat_grandpa(
    setup: &Arc<Setup>,
    bot: &Arc<Entrant>,
    grandpa: &Arc<Entrant>,
    pool: Pool,
) -> Result<Option<Failed>> {
    let mut table = Table::default();
    for (seat, player) in PLAYERS.into_iter().enumerate() {
        // The seed of `referee test @family`, so that an author can see the same games at home.
        let fixture = Fixture::facing(setup, bot, seat, grandpa, 0)?;
        let record = match Unfit::apart(table.play(&fixture, &mut |event| (pool.observer)(&fixture, event)))?
        {
            Ok(record) => record,
            Err(unfit) => return Ok(Some((Failure::unfit(unfit.of(&bot.name).ok_or(unfit)?), None))),
        };
        if record.result.winner() != Some(seat) {
            return Ok(Some(shown_by(format!("It did not beat @grandpa as player {player}."), record, seat)));
        }
    }
    Ok(None)
}

fn play_itself(setup: &Arc<Setup>, bot: &Arc<Entrant>, pool: Pool) -> Result<Option<Failed>> {
    let mut table = Table::default();
    for seed in 0..OWN_GAMES {
        let fixture = Fixture::facing(setup, bot, 0, bot, seed)?;
        let record = match Unfit::apart(table.play(&fixture, &mut |event| (pool.observer)(&fixture, event)))?
        {
            Ok(record) => record,
            Err(unfit) => return Ok(Some((Failure::unfit(unfit), None))),
        };
        if let Some(seat) = record.result.forfeiter() {
            return Ok(Some(shown_by(
                "It did not finish a game against copies of itself.".into(),
                record,
                seat,
            )));
        }
    }
    Ok(None)
}

fn pass_suite(suite: &Suite, bot: &Arc<Entrant>, pool: Pool) -> Result<Option<Failed>> {
    let entered = Ok(bot.clone());
    let attempts: Vec<_> = suite.cases.iter().map(|case| Attempt { case, bot: &entered }).collect();
    let (mut first, mut failures) = (None, 0);
    suite::run_all(&attempts, pool, |_, result| {
        if !result.passed {
            failures += 1;
            first.get_or_insert(result);
        }
        Ok(())
    })?;
    let Some(first) = first else { return Ok(None) };
    if let Some(unfit) = first.unfit {
        return Ok(Some((Failure::unfit(unfit), None)));
    }
    let cases = text::count(attempts.len() as u64, "qualifying case");
    let why = format!("It failed {failures} of {cases}, first “{}”.", first.case);
    let games = first.games.into_iter().filter_map(|game| Some((game.seat_of(&bot.name)?, game)));
    let not_won = games.filter(|(seat, game)| game.result.winner() != Some(*seat));
    let (mut failure, game) = match not_won.min_by_key(|(seat, game)| !game.result.has_forfeited(*seat)) {
        Some((seat, game)) => shown_by(why, game, seat),
        None => (Failure { why, ..Failure::default() }, None),
    };
    // The summary may hold the answer, so it is not for the public.
    failure.detail = format!("It {}.\n{}", text::plain(&first.summary), failure.detail).trim_end().into();
    Ok(Some((failure, game)))
}

fn shown_by(mut why: String, record: Record, seat: usize) -> Failed {
    let mut detail = String::new();
    if let Some(forfeit) = record.result.forfeit_of(seat) {
        why += &format!(" It forfeited ({}). {}", forfeit.reason, public::forfeit(forfeit));
        detail = evidence(forfeit);
    }
    (Failure { why, detail, ..Failure::default() }, Some(record))
}

/// All that is known of a forfeit, for the author of the bot that made it.
pub fn evidence(forfeit: &Forfeit) -> String {
    let stderr = forfeit.stderr();
    let title = if stderr.is_empty() { "" } else { "\n\nThe end of its stderr:\n" };
    text::plain_lines(&format!("{}{title}{stderr}", forfeit.detail), "")
}
