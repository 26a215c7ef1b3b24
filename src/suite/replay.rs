//! `[[replay]]`: logged games, in which the bot must choose as it did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::keys::Keys;
use super::load::Shared;
use super::r#match::MatchCase;
use super::{CaseResult, last_scene, no_move};
use crate::error::{Error, Result};
use crate::game::Action;
use crate::log::{Logged, Reader, Record, Replayer, seat_name};
use crate::plan::Fixture;
use crate::process::Host;
use crate::program::Entrant;
use crate::settings::{Settings, Setup};
use crate::text::count;
use crate::view;

pub struct ReplayCase {
    pub log: PathBuf,
    /// The bot's name in the log.
    pub name: String,
    pub games: Vec<Recorded>,
    settings: Settings,
    /// Only to bless: the case's `against`.
    pub opponent: Option<Arc<Entrant>>,
    /// Only to bless: the games with which to begin a log that does not exist.
    pub first_games: Option<MatchCase>,
}

pub struct Recorded {
    pub record: Record,
    pub seat: usize,
    line: u64,
    pub setup: Arc<Setup>,
}

impl ReplayCase {
    pub fn read(keys: &Keys, settings: Settings, shared: &mut Shared) -> Result<Self> {
        let lacks = |key| keys.wrong("", format!("this case needs `{key}`: a log, and the bot's name in it"));
        let log = shared.base.join(keys.get::<PathBuf>("log")?.ok_or_else(|| lacks("log"))?);
        let name = keys.get("as")?.ok_or_else(|| lacks("as"))?;
        if let Some(key) = ["game", "size", "position", "opening-plies", "openings", "max-plies"]
            .into_iter()
            .filter(|&key| key != "game" || settings.program_name().is_none())
            .find(|&key| keys.value(key).is_some() && keys.value("against").is_none())
        {
            return Err(keys.wrong(key, format!("a replay takes its `{key}` from the log")));
        }
        let opponent = if shared.bless { shared.opponent(keys)?.map(|bot| bot.entrant) } else { None };
        let mut case = Self { log, name, games: Vec::new(), settings, opponent, first_games: None };
        if !case.log.exists() {
            let plays_alone = shared.bless && case.settings.setup().is_ok_and(|setup| setup.seats() == 1);
            if case.opponent.is_none() && !plays_alone {
                let advice =
                    r#"to record it, give the case an opponent (against = "@sister") and use --bless"#;
                return Err(keys.wrong("log", format!("there is no log {}; {advice}", case.log.display())));
            }
            case.first_games = Some(MatchCase::one_set(keys, case.settings.clone(), shared)?);
            return Ok(case);
        }
        let names;
        (case.games, names) = keys.blame("log", case.read_games(&shared.builder.host))?;
        if case.games.is_empty() {
            let (log, names) = (case.log.display(), Vec::from_iter(names).join(", "));
            let others = if names.is_empty() { "it has no games".into() } else { format!("it has {names}") };
            return Err(keys.wrong("as", format!("{log} has no move by a bot named {}; {others}", case.name)));
        }
        Ok(case)
    }

    /// The log's games in which the bot had a turn, and the names of all bots.
    pub fn read_games(&self, host: &Host) -> Result<(Vec<Recorded>, BTreeSet<String>)> {
        self.settings.use_for_replays()?;
        let (mut games, mut names) = (Vec::new(), BTreeSet::new());
        for logged in Reader::open(&self.log)? {
            let Logged { line, record } = logged?;
            names.extend(record.bots.iter().map(|bot| bot.name.clone()));
            let Some(seat) = record.seat_of(&self.name) else { continue };
            let untrue = |error: Error| error.in_log(&self.log, line);
            let mut replayer = Replayer::new(&record).map_err(untrue)?;
            let logged = Settings { move_time: record.move_ms(seat), ..Settings::default() }
                .or(&Settings::as_in(&record));
            let settings = Settings { max_plies: None, ..self.settings.without_opening() }.or(&logged);
            let setup = Arc::new(settings.setup_from(host.clone(), replayer.game, replayer.start.clone())?);
            let mut had_turn = record.result.has_forfeited(seat);
            while let Some(ply) = replayer.step().map_err(untrue)? {
                had_turn |= ply.seat == seat && !ply.is_referees();
            }
            replayer.check_end().map_err(untrue)?;
            if had_turn {
                games.push(Recorded { record, seat, line, setup });
            }
        }
        Ok((games, names))
    }

    pub fn judge(&self, games: &[Record]) -> CaseResult {
        let mut failures = (0..games.len())
            .filter_map(|game| Some((game, self.games[game].compare(&games[game], &self.log)?)));
        let Some((game, mut first)) = failures.next() else {
            return CaseResult::new(true, format!("played {} as logged", count(games.len() as u64, "game")));
        };
        first.failed_games = [game].into_iter().chain(failures.map(|(game, _)| game)).collect();
        if games.len() > 1 {
            first.summary += &format!("; that fails {} of {} games", first.failed_games.len(), games.len());
        }
        first
    }
}

impl Recorded {
    /// The game over again, with the bot that `opponent` gives in each other seat.
    pub fn fixture(
        &self,
        bot: &Arc<Entrant>,
        opponent: impl Fn(usize) -> Result<Arc<Entrant>>,
    ) -> Result<Fixture> {
        let Self { record, setup, .. } = self;
        let bots = (0..record.bots.len())
            .map(|seat| if seat == self.seat { Ok(bot.clone()) } else { opponent(seat) });
        let mut fixture = Fixture::single(setup, bots.collect::<Result<_>>()?, record.seed.unwrap_or(0))?;
        fixture.go_on_from(record, record.opening);
        Ok(fixture)
    }

    /// The game over again, in which the log makes the other seats' moves.
    pub fn scripted(&self, bot: &Arc<Entrant>) -> Result<Fixture> {
        self.fixture(bot, |seat| {
            Ok(Arc::new(Entrant::script(self.record.name(seat), self.record.moves.clone())))
        })
    }

    /// The moves in which a game can differ from the logged one, each with its ply.
    fn choices<'a>(&self, record: &'a Record) -> Vec<(usize, &'a Action)> {
        let Some(own) = &record.own else { return record.moves.iter().enumerate().collect() };
        let chosen =
            own.turns.iter().zip(&record.moves).filter(|(turn, _)| turn.seat == self.seat && !turn.is_forced);
        chosen.map(|(turn, chosen)| (turn.ply, chosen)).collect()
    }

    /// The failure, unless the bot played `new` as it did this game. Where it once forfeited, any move will do.
    pub fn compare(&self, new: &Record, log: &Path) -> Option<CaseResult> {
        let (was, is) = (self.choices(&self.record), self.choices(new));
        let alike = was.iter().zip(&is).take_while(|(was, is)| was == is).count();
        let has_resigned = self.record.result.resignations.iter().any(|one| one.seat == self.seat);
        let forfeit = new.result.forfeit_of(self.seat);
        let (ply, expected, played) = match (was.get(alike), is.get(alike)) {
            (Some(&(ply, expected)), played) => (ply, expected.to_string(), played),
            (None, played @ Some(&(ply, _))) if has_resigned => (ply, "it to resign".into(), played),
            _ => (forfeit?.ply.unwrap_or(new.plies()), "a legal move".into(), None),
        };
        let (done, scene) = match played {
            Some(&(_, played)) => (format!("played {played}"), self.board_before(ply, played)),
            None => (no_move(new, self.seat), last_scene(&self.setup, new) + "\n"),
        };
        let place = format!("{}, line {}", crate::text::plain(&log.to_string_lossy()), self.line);
        let mut mover = seat_name(self.setup.has_board(), self.seat);
        mover[..1].make_ascii_uppercase();
        Some(CaseResult {
            story: format!("{mover} is to move in {place}:\n{scene}If the change is intended, use --bless."),
            ..CaseResult::new(false, format!("{done} at ply {ply}, expected {expected}"))
        })
    }

    /// In a board game: the logged position at this ply, with `played` set off.
    fn board_before(&self, ply: usize, played: &Action) -> String {
        let Some(played) = played.on_board() else { return String::new() };
        let (game, mut position) = (self.setup.game, self.setup.start.clone());
        let mut moves = self.record.moves_before(ply).iter().filter_map(Action::on_board);
        // The whole record has been replayed before.
        let _ = moves.try_for_each(|chosen| game.play(&mut position, chosen).map(drop));
        view::board(game, &position.board, Some(played), true) + "\n"
    }
}
