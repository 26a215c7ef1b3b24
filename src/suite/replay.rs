//! `[[replay]]`: logged games, in which the bot must choose as it did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use referee_rules::PLAYERS;

use super::keys::Keys;
use super::load::Shared;
use super::r#match::MatchCase;
use super::{CaseResult, last_scene, no_move};
use crate::error::Result;
use crate::game::reason;
use crate::log::{Logged, Mismatch, Reader, Record, Replayer};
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
        if let Some(key) = ["game", "size", "position", "opening-plies", "max-plies"]
            .into_iter()
            .find(|&key| keys.value(key).is_some() && keys.value("against").is_none())
        {
            return Err(keys.wrong(key, format!("a replay takes its `{key}` from the log")));
        }
        let opponent = if shared.bless { shared.opponent(keys)?.map(|bot| bot.entrant) } else { None };
        let mut case = Self { log, name, games: Vec::new(), settings, opponent, first_games: None };
        if !case.log.exists() {
            if case.opponent.is_none() {
                let advice =
                    r#"to record it, give the case an opponent (against = "@sister") and use --bless"#;
                return Err(keys.wrong("log", format!("there is no log {}; {advice}", case.log.display())));
            }
            case.first_games = Some(MatchCase::pair(keys, case.settings.clone(), shared)?);
            return Ok(case);
        }
        let names;
        (case.games, names) = keys.blame("log", case.read_games(&shared.builder.host))?;
        if case.games.is_empty() {
            let (log, names) = (case.log.display(), Vec::from_iter(names).join(", "));
            let others = if names.is_empty() { "it holds no game".into() } else { format!("it has {names}") };
            return Err(
                keys.wrong("as", format!("{log} holds no turn of a bot named {}; {others}", case.name))
            );
        }
        Ok(case)
    }

    /// The log's games in which the bot had a turn, and the names of all bots.
    pub fn read_games(&self, host: &Host) -> Result<(Vec<Recorded>, BTreeSet<String>)> {
        let (mut games, mut names) = (Vec::new(), BTreeSet::new());
        for logged in Reader::open(&self.log)? {
            let Logged { line, record } = logged?;
            names.extend(record.bots.iter().map(|bot| bot.name.clone()));
            let Some(seat) = record.seat_of(&self.name) else { continue };
            let untrue = |mismatch: Mismatch| mismatch.in_log(&self.log, line);
            let mut replayer = Replayer::new(&record).map_err(untrue)?;
            let logged = Settings { move_time: record.move_ms(seat), ..Settings::default() }
                .or(&Settings::as_in(&record));
            let settings = Settings { max_plies: None, ..self.settings.clone() }.or(&logged);
            let setup =
                Arc::new(settings.setup_from(host.clone(), replayer.game, replayer.position.clone())?);
            let mut had_turn = record.result.has_forfeited(seat);
            while let Some(ply) = replayer.step().map_err(untrue)? {
                had_turn |= ply.seat == seat && !ply.is_opening;
            }
            replayer.check_end().map_err(untrue)?;
            if had_turn {
                games.push(Recorded { record, seat, line, setup });
            }
        }
        Ok((games, names))
    }

    pub fn judge(&self, games: &[Record]) -> CaseResult {
        let mut failures = self.games.iter().zip(games).filter_map(|(old, new)| old.compare(new, &self.log));
        let Some(mut first) = failures.next() else {
            return CaseResult::new(true, format!("played {} as logged", count(games.len() as u64, "game")));
        };
        if games.len() > 1 {
            first.summary += &format!("; that fails {} of {} games", 1 + failures.count(), games.len());
        }
        first
    }
}

impl Recorded {
    /// The game over again. Without an opponent, the log makes the other side's moves.
    pub fn fixture(&self, bot: &Arc<Entrant>, opponent: Option<&Arc<Entrant>>) -> Result<Fixture> {
        let Self { record, seat, setup, .. } = self;
        let script = || Arc::new(Entrant::script(record.name(1 - seat), record.moves.clone()));
        let opponent = opponent.map_or_else(script, Arc::clone);
        let mut fixture = Fixture::facing(setup, bot, *seat, &opponent, record.seed.unwrap_or(0))?;
        fixture.go_on_from(record, record.opening);
        Ok(fixture)
    }

    /// The failure, unless the bot played `new` as it did this game. Where it once forfeited, any move will do.
    pub fn compare(&self, new: &Record, log: &Path) -> Option<CaseResult> {
        let old = &self.record;
        let ply = old.moves.iter().zip(&new.moves).take_while(|(old, new)| old == new).count();
        let has_resigned = old.result.reason == reason::RESIGNED && old.result.winner() != Some(self.seat);
        let expected = match (old.moves.get(ply), new.moves.get(ply)) {
            (Some(expected), _) => expected.to_string(),
            (None, Some(_)) if has_resigned => "it to resign".into(),
            _ if new.result.forfeiter().is_some() => "a legal move".into(),
            _ => return None,
        };
        let (done, scene) = match new.moves.get(ply) {
            None => (no_move(new), last_scene(&self.setup, new)),
            Some(&played) if new.result.forfeiter().is_none() || ply < old.moves.len() => {
                let mut position = self.setup.start.clone();
                let _ = old.moves[..ply]
                    .iter()
                    .try_for_each(|&mv| self.setup.game.play(&mut position, mv).map(drop));
                (
                    format!("played {played}"),
                    view::board(self.setup.game, &position.board, Some(played), true),
                )
            }
            Some(_) => (no_move(new), last_scene(&self.setup, new)),
        };
        let place = format!("{}, line {}", crate::text::plain(&log.to_string_lossy()), self.line);
        Some(CaseResult {
            story: format!(
                "Player {} is to move in {place}:\n{scene}\nIf the change is meant, use --bless.",
                PLAYERS[self.seat]
            ),
            ..CaseResult::new(false, format!("{done} at ply {ply}, expected {expected}"))
        })
    }
}
