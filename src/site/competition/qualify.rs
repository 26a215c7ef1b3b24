//! The test that an entry must pass before it plays the others.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use referee_rules::games::ChainReaction;
use referee_rules::{Game, Player};

use super::roster::Failure;
use crate::arena::{Fixture, Settings, Setup, Table};
use crate::entrant::{Entrant, Spec};
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::suite::{self, Suite};
use crate::text;
use crate::view::film::PLAYERS;
use crate::view::public;

pub enum Qualifier {
    Nobody,
    /// Both rounds from the first position.
    Grandpa(Arc<Setup>, Arc<Entrant>),
    Suite(Box<Suite>),
}

/// Why a bot has not qualified, and a game that shows it.
type Failed = (Failure, Option<Record>);

impl Qualifier {
    pub fn new(asked: Option<&str>, settings: &Settings, setup: &Setup) -> Result<Self> {
        Ok(match asked {
            None => {
                let grandpa =
                    Entrant::prepare(&Spec::parse("@grandpa", Path::new(".")), &setup.workshop(true))?;
                let mut setup = setup.clone();
                setup.opening_plies = 0;
                Self::Grandpa(Arc::new(setup), Arc::new(grandpa))
            }
            Some(name) if name.eq_ignore_ascii_case("none") => Self::Nobody,
            Some(name) => {
                let settings = Settings { opening_plies: None, ..settings.clone() };
                let terms = suite::Terms { settings, fresh: setup.fresh, ..suite::Terms::default() };
                let suite = Suite::load(name, &suite::Options { terms, ..suite::Options::default() })?;
                let game = setup.game.name();
                let is_foreign = name == suite::FAMILY && game != ChainReaction.name();
                if is_foreign
                    || suite.cases.iter().any(|case| case.game().is_some_and(|own| own.name() != game))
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
        }
    }

    pub fn demand(&self) -> &'static str {
        match self {
            Self::Nobody => "Every bot that builds gets in.",
            Self::Grandpa(..) => "To qualify, a bot must beat @grandpa twice, once as each player.",
            Self::Suite(_) => "To qualify, a bot must pass the competition's test suite.",
        }
    }

    pub fn test(&self, bot: &Arc<Entrant>, stop: &Arc<AtomicBool>) -> Result<Option<Failed>> {
        match self {
            Self::Nobody => Ok(None),
            Self::Grandpa(setup, grandpa) => {
                let mut table = Table::new(stop.clone());
                for side in PLAYERS {
                    // The seed of `referee test @family`, so that an author can see the same games at home.
                    let played = table.play(&Fixture::facing(setup, bot, side, grandpa, 0)?, &mut |_| Ok(()));
                    if let Err(Error::Unfit(unfit)) = &played
                        && let Some(own) = unfit.of(&bot.name)
                    {
                        return Ok(Some((Failure::unfit(own), None)));
                    }
                    let record = played?;
                    if record.result.winning_player() != Some(side) {
                        return Ok(Some(shown_by(
                            format!("It did not beat @grandpa as player {side}."),
                            record,
                            side,
                        )));
                    }
                }
                Ok(None)
            }
            Self::Suite(suite) => {
                let outcomes = suite.run(bot, stop.clone())?;
                let (cases, failures) =
                    (outcomes.len(), outcomes.iter().filter(|outcome| !outcome.passed).count());
                let Some(first) = outcomes.into_iter().find(|outcome| !outcome.passed) else {
                    return Ok(None);
                };
                if let Some(detail) = first.fault.filter(|_| first.games.is_empty()) {
                    return Ok(Some((Failure::unfit(Unfit::new(&bot.name, detail)), None)));
                }
                let cases = text::count(cases as u64, "qualifying case");
                let why = format!("It failed {failures} of {cases}, first “{}”.", first.case);
                let side = |game: &Record| PLAYERS[usize::from(game.bots[0].name != bot.name)];
                let not_won =
                    first.games.into_iter().filter(|game| game.result.winning_player() != Some(side(game)));
                let (mut failure, game) =
                    match not_won.min_by_key(|game| game.result.forfeiter() != Some(side(game))) {
                        Some(game) => {
                            let side = side(&game);
                            shown_by(why, game, side)
                        }
                        None => (Failure { why, ..Failure::default() }, None),
                    };
                // The summary may hold the answer, so it is not for the public.
                failure.detail =
                    format!("It {}.\n{}", text::plain(&first.summary), failure.detail).trim_end().into();
                Ok(Some((failure, game)))
            }
        }
    }
}

fn shown_by(mut why: String, record: Record, side: Player) -> Failed {
    let mut detail = String::new();
    if record.result.forfeiter() == Some(side) {
        why += &format!(" It forfeited ({}). {}", record.result.reason, public::forfeit(&record.result));
        detail = evidence(&record);
    }
    (Failure { why, detail, ..Failure::default() }, Some(record))
}

/// All that is known of a forfeit, for the author of the bot that made it.
pub fn evidence(record: &Record) -> String {
    let stderr = record.result.evidence.as_ref().map_or("", |evidence| evidence.stderr.trim_end());
    let title = if stderr.is_empty() { "" } else { "\n\nThe end of its stderr:\n" };
    text::plain_lines(&format!("{}{title}{stderr}", record.result.detail), "")
}
