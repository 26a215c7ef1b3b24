//! The games that people play on the site: how many may run, and for how long. None is logged or ranked.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use axum::http::StatusCode;

use super::{ABANDONED_TIME, HandGame, IDLE_TIME, LONGEST_TIME, MAX_ENDED, MAX_GAMES, MAX_GAMES_A_CLIENT};
use crate::arena::{Event, Table};
use crate::error::{Context, Error, Result};
use crate::hash::Hash;
use crate::log::Record;
use crate::plan::{Fixture, draw_seed};
use crate::process::machine;
use crate::program::{Entrant, Mover};
use crate::settings::Setup;
use crate::site::http::Refusal;
use crate::sync::locked;
use crate::text;

/// No game begins unless the machine has this much to spare, since ranked games need it more.
const SPARE_MEMORY: u64 = 512 << 20;
const SPARE_DESCRIPTORS: usize = 256;
const SPARE_TASKS: usize = 128;

#[derive(Clone, Copy)]
struct Limits {
    games: usize,
    games_a_client: usize,
    idle: Duration,
    longest: Duration,
    abandoned: Duration,
    ended: usize,
}

const LIMITS: Limits = Limits {
    games: MAX_GAMES,
    games_a_client: MAX_GAMES_A_CLIENT,
    idle: IDLE_TIME,
    longest: LONGEST_TIME,
    abandoned: ABANDONED_TIME,
    ended: MAX_ENDED,
};

struct Entry {
    /// Ids are compared by their hashes, so the time that it takes tells nothing of them.
    id_hash: u128,
    game: Arc<HandGame>,
    client: Option<IpAddr>,
    /// `None` if the game is played on a thread that is not ours.
    thread: Option<JoinHandle<()>>,
}

/// To drop it is to [`Games::stop`] it.
pub struct Games {
    limits: Limits,
    /// The oldest first.
    entries: Mutex<Vec<Entry>>,
}

impl Default for Games {
    fn default() -> Self {
        Self { limits: LIMITS, entries: Mutex::default() }
    }
}

impl Games {
    /// Seats a person against copies of `opponent`, and gives the game's id. It does not wait for the bots to start.
    /// `shown` gives the name under which a bot appears.
    pub fn start(
        &self,
        setup: &Arc<Setup>,
        opponent: &Arc<Entrant>,
        seat: usize,
        client: IpAddr,
        shown: impl Fn(&str) -> String,
    ) -> Result<String, Refusal> {
        let person = Arc::new(Entrant { mover: Mover::Human, ..Entrant::script("@human", Vec::new()) });
        let fixture = Fixture::facing(setup, &person, seat, opponent, draw_seed()?)?;
        let (id, game, limits) = (draw_id()?, Arc::new(HandGame::new(&fixture, shown)), self.limits);
        let mut entries = locked(&self.entries);
        self.make_room(&mut entries, client)?;
        let played = game.clone();
        let thread =
            std::thread::Builder::new().spawn(move || played.finish(&play(&fixture, &played, limits)));
        let thread = Some(thread.system("cannot start a thread")?);
        entries.push(Entry { id_hash: hash(&id), game, client: Some(client), thread });
        Ok(id)
    }

    /// Adds a game that the caller plays, and to which no limit applies. Gives its id.
    pub(super) fn add(&self, game: Arc<HandGame>) -> Result<String> {
        let id = draw_id()?;
        locked(&self.entries).push(Entry { id_hash: hash(&id), game, client: None, thread: None });
        Ok(id)
    }

    pub(super) fn find(&self, id: &str) -> Result<Arc<HandGame>, Refusal> {
        let (wanted, entries) = (hash(id), locked(&self.entries));
        let found = entries.iter().find(|entry| entry.id_hash == wanted).map(|entry| entry.game.clone());
        found.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is no such game; it may have expired"))
    }

    /// Ends all games, and waits until their bots are gone.
    pub fn stop(&self) {
        let entries = std::mem::take(&mut *locked(&self.entries));
        entries.iter().for_each(|entry| entry.game.stop("The site has stopped."));
        // A thread that has panicked has said so.
        entries.into_iter().filter_map(|entry| entry.thread).for_each(|thread| drop(thread.join()));
    }

    fn make_room(&self, entries: &mut Vec<Entry>, client: IpAddr) -> Result<(), Refusal> {
        let Limits { games, games_a_client, ended, .. } = self.limits;
        let mut surplus = entries.iter().filter(|entry| entry.game.has_ended()).count().saturating_sub(ended);
        entries.retain(|entry| {
            let is_forgotten = surplus > 0 && entry.game.has_ended();
            surplus -= usize::from(is_forgotten);
            !is_forgotten
        });
        if !self.has_room(entries.iter().filter(|entry| entry.client == Some(client)), games_a_client) {
            let why =
                format!("your address has {games_a_client} games running; finish or resign one of them");
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
        }
        let is_machine_full = machine::available_memory() < SPARE_MEMORY
            || machine::spare_descriptors() < SPARE_DESCRIPTORS
            || machine::spare_tasks() < SPARE_TASKS;
        if !self.has_room(entries.iter(), games) || is_machine_full {
            let why = "the site has no room for another game; try again in a few minutes";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, why));
        }
        Ok(())
    }

    /// Whether fewer than `most` of these games run, once the one that was abandoned longest has given way.
    fn has_room<'a>(&self, entries: impl Iterator<Item = &'a Entry>, most: usize) -> bool {
        let running: Vec<_> = entries.map(|entry| &entry.game).filter(|game| !game.has_ended()).collect();
        if running.len() < most {
            return true;
        }
        let least_seen = running.into_iter().max_by_key(|game| game.time_unseen());
        let abandoned = least_seen.filter(|game| game.time_unseen() >= self.limits.abandoned);
        abandoned
            .inspect(|game| game.stop("No page was showing the game, and its place was needed."))
            .is_some()
    }
}

impl Drop for Games {
    fn drop(&mut self) {
        self.stop();
    }
}

fn draw_id() -> Result<String> {
    Ok(Hash::new("hand game").number(draw_seed()?).number(draw_seed()?).number(draw_seed()?).hex())
}

fn hash(id: &str) -> u128 {
    Hash::new("hand game id").field(id).wide()
}

fn play(fixture: &Fixture, game: &Arc<HandGame>, limits: Limits) -> Result<Record> {
    let mut observer = |event: Event| {
        if game.time_idle() > limits.idle {
            game.stop(&format!("The game has expired, since you made no move for {}.", minutes(limits.idle)));
        } else if game.began.elapsed() > limits.longest {
            game.stop(&format!("The game has expired, since a game may last {}.", minutes(limits.longest)));
        }
        game.observe(event)
    };
    let mut table = Table::default();
    table.shows = true;
    table.remote = Some(game.clone());
    table.play(fixture, &mut observer).inspect_err(|error| {
        if !matches!(error, Error::Interrupted) {
            tracing::warn!("a game by hand has no result: {}", text::plain(&error.to_string()));
        }
    })
}

fn minutes(time: Duration) -> String {
    text::count(time.as_secs() / 60, "minute")
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::settings::Settings;

    /// The person moves first, against an opponent that resigns.
    fn start(games: &Games, client: u8) -> Result<String, StatusCode> {
        let setup = Arc::new(Settings::default().setup().unwrap());
        let opponent = Arc::new(Entrant::script("script", Vec::new()));
        games
            .start(&setup, &opponent, 0, [10, 0, 0, client].into(), str::to_owned)
            .map_err(|refusal| refusal.status)
    }

    fn with(limits: Limits) -> Games {
        Games { limits, entries: Mutex::default() }
    }

    /// The game's state, once this field is set.
    fn once(game: &HandGame, field: &str) -> Value {
        loop {
            let state: Value = serde_json::from_slice(&game.state().unwrap()).unwrap();
            if !state[field].is_null() {
                return state;
            }
            assert!(game.began.elapsed() < Duration::from_secs(180), "no {field} in {state}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn why_stopped(game: &HandGame) -> String {
        once(game, "stopped")["stopped"].as_str().unwrap().into()
    }

    #[test]
    fn games_are_capped_for_a_client_and_in_all_until_one_ends() {
        let games = with(Limits { games: 3, games_a_client: 2, abandoned: Duration::MAX, ..LIMITS });
        let first = games.find(&start(&games, 1).unwrap()).unwrap();
        start(&games, 1).unwrap();
        assert_eq!(start(&games, 1), Err(StatusCode::TOO_MANY_REQUESTS));
        start(&games, 2).unwrap();
        assert_eq!(start(&games, 3), Err(StatusCode::SERVICE_UNAVAILABLE));
        first.resign().unwrap();
        assert_eq!(once(&first, "places")["replay"]["ending"]["headline"], "script wins");
        start(&games, 1).unwrap();
    }

    #[test]
    fn an_abandoned_game_gives_way_and_only_so_many_that_ended_are_kept() {
        let games = with(Limits { games: 1, abandoned: Duration::ZERO, ended: 1, ..LIMITS });
        let ids = [1, 2, 3, 4].map(|client| start(&games, client).unwrap());
        assert_eq!(games.find(&ids[0]).err().unwrap().status, StatusCode::NOT_FOUND);
        assert!(why_stopped(&games.find(&ids[2]).unwrap()).contains("its place was needed"));
        assert!(!games.find(&ids[3]).unwrap().has_ended());
    }

    #[test]
    fn a_game_expires_when_idle_or_too_long_and_ends_with_the_site() {
        let moment = Duration::from_millis(30);
        for (limits, why) in [
            (Limits { idle: moment, ..LIMITS }, "no move"),
            (Limits { longest: moment, ..LIMITS }, "may last"),
        ] {
            let games = with(limits);
            let game = games.find(&start(&games, 1).unwrap()).unwrap();
            assert!(why_stopped(&game).contains(why));
            assert_eq!(game.play(1, "[0,0]".into()).unwrap_err().status, StatusCode::CONFLICT);
        }
        let games = Games::default();
        let game = games.find(&start(&games, 1).unwrap()).unwrap();
        once(&game, "turn");
        drop(games);
        assert_eq!(why_stopped(&game), "The site has stopped.");
        assert_eq!(Arc::strong_count(&game), 1, "its thread has ended");
    }
}
