//! The test that an entry must pass before it plays the others.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use referee_rules::games::ChainReaction;
use referee_rules::{Game, PLAYERS};

use super::account::Failure;
use super::config::Config;
use crate::arena::{Event, Pool, Table};
use crate::error::{Cause, Context, Error, Result, Unfit};
use crate::game::{Forfeit, reason};
use crate::log::Record;
use crate::plan::{Fixture, draw_seed};
use crate::program::{Entrant, Spec, project};
use crate::settings::{Settings, Setup};
use crate::suite::{self, Attempt, Case, Suite};
use crate::text;
use crate::view::public;

pub struct Qualifier {
    trial: Trial,
    /// What an entry's source must say.
    required: Option<String>,
}

enum Trial {
    /// It only has to answer `start`.
    Start(Arc<Setup>),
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
    pub fn new(config: &Config, setup: &Arc<Setup>) -> Result<Self> {
        let trial = match config.qualify.as_deref() {
            None if !setup.has_board() => Trial::Itself(setup.clone()),
            None => {
                let grandpa =
                    Entrant::prepare(&Spec::parse("@grandpa", Path::new(".")), &setup.builder(true))?;
                Trial::Grandpa(Arc::new(setup.without_opening()), Arc::new(grandpa))
            }
            Some(name) if name.eq_ignore_ascii_case("none") => Trial::Start(setup.clone()),
            Some(name) => {
                let settings = Settings { seed: None, ..config.settings.without_opening() };
                let suite = Suite::load(name, &suite::Options { settings, ..suite::Options::default() })?;
                let game = setup.game.name();
                let is_foreign = name == suite::FAMILY && game != ChainReaction.name();
                if is_foreign || suite.cases.iter().filter_map(Case::setup).any(|own| own.game.name() != game)
                {
                    return Err(Error::input(format!("--qualify {name} has a case that is not {game}")));
                }
                Trial::Suite(Box::new(suite))
            }
        };
        Ok(Self { trial, required: config.require.clone() })
    }

    /// Differs between tests. It is stored, so a change here has every entry judged anew.
    pub fn mark(&self) -> Result<String> {
        match &self.trial {
            Trial::Suite(suite) if suite.name == suite::FAMILY => Ok(suite.name.clone()),
            Trial::Suite(suite) => text::read_file(Path::new(&suite.name)),
            Trial::Start(_) => Ok("none".into()),
            Trial::Grandpa(..) => Ok("@grandpa".into()),
            Trial::Itself(_) => Ok("itself".into()),
        }
    }

    pub fn demand(&self) -> String {
        let trial = match self.trial {
            Trial::Start(_) => "Every bot that builds and starts qualifies.",
            Trial::Grandpa(..) => "To qualify, a bot must beat @grandpa twice, once as each player.",
            Trial::Itself(_) => {
                "To qualify, a bot must play three games against copies of itself without a forfeit."
            }
            Trial::Suite(_) => "To qualify, a bot must pass the competition's test suite.",
        };
        let required = self.required.iter().map(|text| format!(" Its source must have the text “{text}”."));
        format!("{trial}{}", required.collect::<String>())
    }

    /// Fails a bot none of whose files has the required text.
    pub fn read_source(&self, path: &Path) -> Result<Option<Failure>> {
        let Some(required) = &self.required else { return Ok(None) };
        let is_found = project::with_unpacked(path, |found| {
            for file in ignore::WalkBuilder::new(found).standard_filters(false).build().flatten() {
                let mut content = Vec::new();
                if file.file_type().is_some_and(|kind| kind.is_file()) {
                    let read = File::open(file.path())
                        .and_then(|file| text::decoded(file).read_to_end(&mut content));
                    read.system("cannot read an entry")?;
                }
                if memchr::memmem::find(&content, required.as_bytes()).is_some() {
                    return Ok(true);
                }
            }
            Ok(false)
        })?;
        Ok((!is_found).then(|| Failure::because(format!("Its source does not have the text “{required}”."))))
    }

    pub fn test(&self, bot: &Arc<Entrant>, pool: Pool) -> Result<Option<Failed>> {
        match &self.trial {
            Trial::Start(setup) => start(setup, bot, pool),
            Trial::Grandpa(setup, grandpa) => beat_grandpa(setup, bot, grandpa, pool),
            Trial::Itself(setup) => play_itself(setup, bot, pool),
            Trial::Suite(suite) => pass_suite(suite, bot, pool),
        }
    }
}

/// Begins a game against nobody, and gives it up once the bot is ready.
fn start(setup: &Arc<Setup>, bot: &Arc<Entrant>, pool: Pool) -> Result<Option<Failed>> {
    let nobody = Arc::new(Entrant::script("nobody", Vec::new()));
    let (fixture, mut is_ready) = (Fixture::facing(setup, bot, 0, &nobody, draw_seed()?)?, false);
    let played = Table::default().play(&fixture, &mut |event| {
        is_ready |= matches!(event, Event::Ready { .. });
        if is_ready { Err(Error::Interrupted) } else { (pool.observer)(&fixture, event) }
    });
    if is_ready {
        return Ok(None);
    }
    let failure = match Unfit::apart(played)? {
        Err(unfit) => Some(Failure::unfit(unfit)),
        Ok(record) => record
            .result
            .forfeit_of(0)
            .map(|forfeit| Failure::unfit(Unfit::new(&bot.name, Cause::NoStart, evidence(forfeit)))),
    };
    Ok(failure.map(|failure| (failure, None)))
}

fn beat_grandpa(
    setup: &Arc<Setup>,
    bot: &Arc<Entrant>,
    grandpa: &Arc<Entrant>,
    pool: Pool,
) -> Result<Option<Failed>> {
    let mut table = Table::default();
    for (seat, player) in PLAYERS.into_iter().enumerate() {
        // With a fixed seed, a bot could be tuned to these two games.
        let fixture = Fixture::facing(setup, bot, seat, grandpa, draw_seed()?)?;
        let record = match Unfit::apart(table.play(&fixture, &mut |event| (pool.observer)(&fixture, event)))?
        {
            Ok(record) => record,
            Err(unfit) => return Ok(Some((Failure::unfit(unfit.of(&bot.name).ok_or(unfit)?), None))),
        };
        if record.result.winner() != Some(seat) {
            let why = match record.result.forfeit_of(seat) {
                Some(_) => format!("So it forfeited its game as player {player} against @grandpa."),
                None => format!("It did not beat @grandpa as player {player}."),
            };
            return Ok(Some(shown_by(why, record, seat)));
        }
    }
    Ok(None)
}

fn play_itself(setup: &Arc<Setup>, bot: &Arc<Entrant>, pool: Pool) -> Result<Option<Failed>> {
    let mut table = Table::default();
    for _ in 0..OWN_GAMES {
        let fixture = Fixture::facing(setup, bot, 0, bot, draw_seed()?)?;
        let record = match Unfit::apart(table.play(&fixture, &mut |event| (pool.observer)(&fixture, event)))?
        {
            Ok(record) => record,
            Err(unfit) => return Ok(Some((Failure::unfit(unfit), None))),
        };
        if let Some(seat) = record.result.forfeiter() {
            return Ok(Some(shown_by(
                "So it forfeited a game against copies of itself.".into(),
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

/// A forfeit comes before `why`, since it is what the author must fix.
fn shown_by(mut why: String, record: Record, seat: usize) -> Failed {
    let mut detail = String::new();
    if let Some(forfeit) = record.result.forfeit_of(seat) {
        why = format!("It {}. {} {why}", offence(&forfeit.reason), public::forfeit(forfeit));
        detail = evidence(forfeit);
    }
    (Failure { why, detail, ..Failure::default() }, Some(record))
}

fn offence(reason: &str) -> &'static str {
    match reason {
        reason::CRASH => "crashed",
        reason::TIMEOUT => "ran out of time",
        reason::STALLED => "did not answer",
        reason::MEMORY => "used too much memory",
        reason::ILLEGAL_MOVE => "made an illegal move",
        _ => "broke the protocol",
    }
}

/// All that is known of a forfeit, for the author of the bot that made it.
pub fn evidence(forfeit: &Forfeit) -> String {
    let stderr = forfeit.stderr();
    let title = if stderr.is_empty() { "" } else { "\n\nThe end of its stderr:\n" };
    text::plain_lines(&format!("{}{title}{stderr}", forfeit.detail), "")
}
