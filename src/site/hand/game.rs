//! One game between a page and the game loop: what the page may see, and what the person has answered.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use referee_rules::Game;
use serde::Serialize;
use tokio::sync::watch;

use super::turn::{self, Turn};
use crate::arena::{Answer, Event, Remote};
use crate::error::{Context, Error, Result};
use crate::game::GameState;
use crate::log::Record;
use crate::plan::Fixture;
use crate::program::Mover;
use crate::site::http::Refusal;
use crate::sync::locked;
use crate::text::plain;
use crate::view::public;
use crate::view::replay::{Growing, Replay};

/// What the page gets.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct State<'a> {
    /// Grows with every change.
    revision: u64,
    title: &'a str,
    names: &'a [String],
    /// The seats of people.
    seats: &'a [usize],
    /// `None` while the bots start, and in a game with secrets until it is over.
    replay: Option<&'a Replay>,
    turn: Option<&'a Turn>,
    has_resigned: bool,
    /// By seat, once the game is over.
    places: Option<&'a [usize]>,
    /// Why the game has ended without a result.
    stopped: Option<&'a str>,
}

pub struct HandGame {
    rules: &'static dyn Game,
    title: String,
    /// The record before the first move, and the names, as the public may see them.
    blank: Record,
    names: Vec<String>,
    seats: Vec<usize>,
    is_open: bool,
    pub(super) began: Instant,
    progress: Mutex<Progress>,
    revision: watch::Sender<u64>,
}

#[derive(Default)]
struct Progress {
    growing: Option<Growing>,
    /// The turn that waits for an answer, and since when.
    turn: Option<(Turn, Instant)>,
    turns: u64,
    answer: Option<Answer>,
    has_resigned: bool,
    /// The places, or why there are none.
    end: Option<Result<Vec<usize>, String>>,
    /// When a page last asked, and whether it was then told of the end.
    seen: Option<Instant>,
    is_end_seen: bool,
}

impl HandGame {
    /// `shown` gives the name under which a bot appears.
    pub fn new(fixture: &Fixture, shown: impl Fn(&str) -> String) -> Self {
        let mut blank = Record { id: None, ..fixture.blank_record() };
        let given: Vec<_> = blank.names().iter().map(|name| plain(&public::name(&shown(name)))).collect();
        for (seat, (bot, name)) in blank.bots.iter_mut().zip(&given).enumerate() {
            let has_namesake = given.iter().filter(|other| *other == name).count() > 1;
            bot.name = if has_namesake { format!("{name} (seat {seat})") } else { name.clone() };
        }
        let is_human = |&seat: &usize| matches!(fixture.bots[seat].mover, Mover::Human);
        Self {
            rules: fixture.setup.game,
            title: fixture.setup.title(),
            names: blank.names(),
            blank,
            seats: (0..fixture.bots.len()).filter(is_human).collect(),
            is_open: fixture.setup.is_open(),
            began: Instant::now(),
            progress: Mutex::default(),
            revision: watch::Sender::new(0),
        }
    }

    /// Lets the pages know that something has changed.
    fn announce(&self) {
        self.revision.send_modify(|revision| *revision += 1);
    }

    /// Follows the game loop, and gives the game up once it has been stopped.
    pub fn observe(&self, event: Event) -> Result<()> {
        let progress = &mut *locked(&self.progress);
        match (event, &mut progress.growing) {
            _ if progress.end.is_some() => return Err(Error::Interrupted),
            (Event::Began(game), growing) => {
                *growing = Some(Growing::new(self.blank.clone(), self.rules, game))
            }
            (Event::Moved(ply, game), Some(growing)) => growing.add(&ply, game)?,
            _ => return Ok(()),
        }
        // How often the others have moved may be a secret too.
        let is_mid_step = matches!(event, Event::Moved(ply, _) if !ply.is_last);
        if self.is_open && !is_mid_step {
            self.announce();
        }
        Ok(())
    }

    /// Takes what has come of the game. An error's own words may hold a path or stderr, so few are passed on.
    pub fn finish(&self, played: &Result<Record>) {
        match played {
            Ok(record) => self.end(Ok(record)),
            Err(Error::Interrupted) => self.stop("The referee has been stopped."),
            Err(Error::Input(why)) => self.stop(&format!("{}.", plain(&public::text(why)))),
            Err(Error::Unfit(unfit)) => {
                self.stop(&format!("{} cannot play this game.", plain(&public::name(&unfit.name))))
            }
            Err(Error::Game(_)) => {
                self.stop("The program of the game has failed, and no player is to blame.")
            }
            Err(_) => self.stop("The referee had an error, and no player is to blame."),
        }
    }

    /// Ends the game without a result, unless it has ended.
    pub fn stop(&self, why: &str) {
        self.end(Err(why));
    }

    fn end(&self, end: Result<&Record, &str>) {
        let progress = &mut *locked(&self.progress);
        if progress.end.is_some() {
            return;
        }
        if let (Ok(record), Some(growing)) = (end, &mut progress.growing) {
            growing.end(record);
        }
        progress.end = Some(end.map(|record| record.result.places.clone()).map_err(String::from));
        progress.turn = None;
        self.announce();
    }

    /// Takes the person's move for the turn with this number.
    pub(super) fn play(&self, number: u64, json: String) -> Result<(), Refusal> {
        let mut progress = locked(&self.progress);
        if progress.turn.take_if(|(turn, _)| turn.number == number).is_none() {
            return Err(Refusal::new(StatusCode::CONFLICT, "that turn is not waiting for a move"));
        }
        progress.answer = Some(Answer::Move(json));
        self.announce();
        Ok(())
    }

    /// It takes effect at the person's next turn.
    pub(super) fn resign(&self) -> Result<(), Refusal> {
        let mut progress = locked(&self.progress);
        if progress.end.is_some() {
            return Err(Refusal::new(StatusCode::CONFLICT, "the game is over"));
        }
        (progress.turn, progress.answer, progress.has_resigned) = (None, Some(Answer::Resign), true);
        self.announce();
        Ok(())
    }

    /// Waits until the revision is another than `known`.
    pub(super) async fn changed(&self, known: u64) {
        // It fails only once the sender is gone, and we hold that.
        let _ = self.revision.subscribe().wait_for(|&revision| revision != known).await;
    }

    /// The [`State`] as JSON, for a page.
    pub(super) fn state(&self) -> Result<Vec<u8>> {
        let progress = &mut *locked(&self.progress);
        (progress.seen, progress.is_end_seen) = (Some(Instant::now()), progress.end.is_some());
        let places = progress.end.as_ref().and_then(|end| end.as_deref().ok());
        let growing = progress.growing.as_ref().filter(|_| self.is_open || places.is_some());
        let state = State {
            revision: *self.revision.borrow(),
            title: &self.title,
            names: &self.names,
            seats: &self.seats,
            replay: growing.map(|growing| &growing.replay),
            turn: progress.turn.as_ref().map(|(turn, _)| turn),
            has_resigned: progress.has_resigned,
            places,
            stopped: progress.end.as_ref().and_then(|end| end.as_ref().err()).map(String::as_str),
        };
        serde_json::to_vec(&state).system("cannot write JSON")
    }

    pub(super) fn has_ended(&self) -> bool {
        locked(&self.progress).end.is_some()
    }

    pub(super) fn is_end_seen(&self) -> bool {
        locked(&self.progress).is_end_seen
    }

    pub(super) fn was_opened(&self) -> bool {
        locked(&self.progress).seen.is_some()
    }

    /// For how long no page has asked about it.
    pub(super) fn time_unseen(&self) -> Duration {
        locked(&self.progress).seen.unwrap_or(self.began).elapsed()
    }

    /// For how long the person has had this turn.
    pub(super) fn time_idle(&self) -> Duration {
        locked(&self.progress).turn.as_ref().map_or(Duration::ZERO, |(_, since)| since.elapsed())
    }
}

impl Remote for HandGame {
    fn ask(&self, seat: usize, game: &dyn GameState, objection: Option<String>) -> Result<()> {
        let legal = turn::choices(self.rules, game, seat)?;
        let mut progress = locked(&self.progress);
        if progress.answer.is_none() && progress.end.is_none() {
            progress.turns += 1;
            let view = game.view(seat).map(String::from);
            let objection = objection.as_deref().map(plain);
            let turn = Turn { number: progress.turns, seat, view, legal, objection };
            (progress.turn, progress.has_resigned) = (Some((turn, Instant::now())), false);
            self.announce();
        }
        Ok(())
    }

    fn take_answer(&self) -> Option<Answer> {
        locked(&self.progress).answer.take()
    }
}
