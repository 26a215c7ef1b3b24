//! Seats the bots of a game, has it played, and keeps the processes that can play again.

use std::sync::Arc;
use std::time::Instant;

use referee_bots::Reach;

use super::bot::Bot;
use super::fault::{Fault, Judged};
use super::game_loop::{GameLoop, Losers};
use super::human::Human;
use super::message::Message;
use super::seats::{self, Seat};
use super::stderr_files::StderrFiles;
use super::{Event, Observer, Remote};
use crate::error::{Cause, Error, Result, Unfit};
use crate::game::{Action, GameState, Protocol, reason};
use crate::log::Record;
use crate::own::{self, Begin, consulted};
use crate::plan::Fixture;
use crate::process::shortage;
use crate::process::stderr::{SHOWN_LINES, last_lines};
use crate::program::{Entrant, Mover};
use crate::settings::Setup;
use crate::{interrupt, text};

const ONLY_PROTOCOL_1: &str =
    "If it was written for protocol 1, that is the likely cause: this game needs protocol 2.";
const NEW_STARTER: &str = "`referee new LANGUAGE DIR --game GAME` writes a bot for this game";

/// Plays one game at a time. Between games it holds at most the last game's processes, and nobody
/// watches them: close it rather than let it stand idle.
#[derive(Default)]
pub struct Table {
    kept: Vec<Bot>,
    /// Whether a game without a board is to `show` each state to the observer.
    pub shows: bool,
    /// Whether the observer is to get what a bot prints to stderr before the move that follows it.
    pub follows_stderr: bool,
    /// Where the human seats' moves come from, if not from the terminal.
    pub remote: Option<Arc<dyn Remote>>,
}

impl Table {
    pub fn play(&mut self, fixture: &Fixture, observer: Observer) -> Result<Record> {
        let _span = tracing::info_span!("game", id = fixture.id).entered();
        let Fixture { setup, bots, .. } = fixture;
        shortage::require_own_time()?;
        bots.iter().try_for_each(|bot| require_reach(bot, setup))?;
        let begin = Begin {
            seed: fixture.chance_seed,
            shows: self.shows && !setup.has_board(),
            searchers: (0..bots.len()).filter(|&seat| is_searcher(&bots[seat])).collect(),
        };
        let game = &mut *own::begin(setup.game, &setup.start, begin)?;
        let opening = fixture.opening.prepare(game)?;
        let seats = self.seat(fixture, observer)?;
        let Some(folder) = &setup.stderr_dir else {
            return self.play_seated(fixture, game, &opening, seats, observer);
        };
        let mut files = StderrFiles::new(seats.len());
        let played = self.play_seated(fixture, game, &opening, seats, &mut |event| {
            files.observe(event);
            observer(event)
        });
        files.write(folder, fixture).and(played)
    }

    fn play_seated(
        &mut self,
        fixture: &Fixture,
        game: &mut dyn GameState,
        opening: &[Action],
        mut seats: Vec<Seat>,
        observer: Observer,
    ) -> Result<Record> {
        let is_followed = self.follows_stderr || fixture.setup.stderr_dir.is_some();
        seats.iter_mut().filter_map(Seat::bot).for_each(|bot| bot.is_followed = is_followed);
        let losers = start(game, fixture, &mut seats, observer)?;
        let record = GameLoop::new(fixture, game, &mut seats).play(opening, losers, observer)?;
        tracing::debug!(plies = record.plies(), reason = record.result.reason, "ended");

        let (mut end, mut leaving) = (Vec::new(), Vec::new());
        for seat in seats {
            let Seat::Bot(mut bot) = seat else { continue };
            end.clear();
            game.write_end(bot.seat, &record.result, &mut end)?;
            bot.send_after_news(&end, observer)?;
            if bot.can_play_again() { self.kept.push(*bot) } else { leaving.push(*bot) }
        }
        match dismiss(leaving, observer) {
            // The game is over, so it belongs in the log.
            Ok(()) | Err(Error::Interrupted) => Ok(record),
            Err(error) => Err(error),
        }
    }

    /// Lets the kept processes end in their own time. Dropping the table kills them at once.
    pub fn close(&mut self, observer: Observer) -> Result<()> {
        dismiss(std::mem::take(&mut self.kept), observer)
    }

    /// The processes that are not needed again end before any new one is launched.
    fn seat(&mut self, fixture: &Fixture, observer: Observer) -> Result<Vec<Seat>> {
        let mut take_kept = |entrant| {
            let may_play = |bot: &Bot| Arc::ptr_eq(&bot.entrant, entrant) && bot.may_play(fixture);
            let at = self.kept.iter().position(may_play)?;
            Some(self.kept.swap_remove(at))
        };
        let reused: Vec<Option<Bot>> = fixture.bots.iter().map(&mut take_kept).collect();
        self.close(observer)?;
        let seat = |(index, reused): (usize, Option<Bot>)| match reused {
            Some(mut bot) => bot.reseat(index, &fixture.setup).map(|()| Seat::Bot(bot.into())),
            None => new_seat(fixture, index, self.remote.clone()),
        };
        reused.into_iter().enumerate().map(seat).collect()
    }
}

fn new_seat(fixture: &Fixture, index: usize, remote: Option<Arc<dyn Remote>>) -> Result<Seat> {
    let entrant = &fixture.bots[index];
    Ok(match &entrant.mover {
        Mover::Program(program) => {
            let consulted = fixture.setup.own().filter(|_| is_searcher(entrant));
            let launch = consulted.map(|game| consulted::launch(&program.launch, game)).transpose()?;
            let mut bot =
                Bot::launch(entrant, launch.as_ref().unwrap_or(&program.launch), index, &fixture.setup)?;
            bot.consults_rules = consulted.is_some();
            Seat::Bot(bot.into())
        }
        Mover::Human => Seat::Human(Human::new(index, remote)),
        Mover::Script(moves) => Seat::Script { moves: moves.clone(), answer: None },
    })
}

/// Closes their input, and waits a moment for them to end.
fn dismiss(mut bots: Vec<Bot>, observer: Observer) -> Result<()> {
    bots.iter_mut().for_each(Bot::ask_to_leave);
    // Those that have left are dropped only at the end, so that their supervisors clear up side by side.
    let mut staying: Vec<&mut Bot> = bots.iter_mut().collect();
    loop {
        for bot in std::mem::take(&mut staying) {
            bot.tend(Instant::now(), observer)?;
            if !bot.has_left(observer)? {
                staying.push(bot);
            } else if bot.process.is_alive() {
                observer(Event::Lingered(bot.seat))?;
            }
        }
        if staying.is_empty() {
            return Ok(());
        }
        observer(Event::Waiting)?;
        interrupt::check()?;
        seats::wait(staying.iter().map(|bot| &**bot), Instant::now())?;
    }
}

/// Starts all bots side by side, and gives those that fail to. If several do and no seat is left, nobody has won.
fn start(game: &dyn GameState, fixture: &Fixture, seats: &mut [Seat], observer: Observer) -> Result<Losers> {
    let mut waiting = 0;
    for bot in seats.iter_mut().filter_map(Seat::bot) {
        greet(bot, game, fixture, observer)?;
        waiting += 1;
    }
    let mut failures = Vec::new();
    while waiting > 0 {
        let (seat, heard) = seats::hear(seats, game, observer)?;
        let Some(bot) = seats[seat].bot() else { continue };
        let is_reused = bot.has_played;
        match take_ready(bot, heard, fixture, observer)? {
            Ok(()) => waiting -= 1,
            Err(_) if is_reused => {
                tracing::debug!(bot = bot.entrant.name, "a reused process failed, and is replaced");
                observer(Event::Replaced(seat))?;
                bot.process.kill();
                seats[seat] = new_seat(fixture, seat, None)?;
                seats[seat].bot().map_or(Ok(()), |bot| greet(bot, game, fixture, observer))?;
            }
            Err(failure) => {
                failures.push((seat, failure));
                waiting -= 1;
            }
        }
    }
    // By seat, so that the outcome does not depend on who was quicker.
    failures.sort_by_key(|&(seat, _)| seat);
    let mut losers = Losers::new();
    for (seat, failure) in failures {
        match (failure, seats[seat].bot()) {
            (NotReady::Declines(unfit), _) => return Err(unfit.into()),
            (NotReady::Fault(fault), Some(bot)) => {
                let is_likely_old = fault.reason == reason::CRASH && bot.protocol == Protocol::Two;
                let fault = bot.convict(fault.during("starting"), observer)?;
                losers.push((seat, fault.with_advice(is_likely_old.then(|| ONLY_PROTOCOL_1.into()))));
            }
            (NotReady::Fault(_), None) => {}
        }
    }
    if losers.len() < seats.len().max(2) {
        return Ok(losers);
    }
    let mut all: Vec<_> =
        losers.iter().map(|(seat, fault)| not_started(&fixture.bots[*seat].name, fault)).collect();
    let first = all.remove(0);
    let other = all.iter().position(|other| other.name != first.name).unwrap_or(0);
    Err(first.together_with(all.remove(other)).into())
}

fn greet(bot: &mut Bot, game: &dyn GameState, fixture: &Fixture, observer: Observer) -> Result<()> {
    bot.protocol = game.protocol(bot.seat);
    if fixture.setup.own().is_some_and(|own| !own.gives_position()) {
        bot.seen_deals.insert(fixture.chance_seed);
    }
    let mut line = Vec::new();
    game.write_start(bot.seat, fixture.announced_limits(bot.seat), &mut line)?;
    bot.allow(fixture.setup.limits.start_ms.map(|ms| ms.saturating_mul(1000)))?;
    bot.greet(&line, observer)
}

enum NotReady {
    Fault(Fault),
    Declines(Unfit),
}

fn take_ready(
    bot: &mut Bot,
    heard: Judged<Message>,
    fixture: &Fixture,
    observer: Observer,
) -> Result<Result<(), NotReady>> {
    bot.stop_asking();
    let reuse = match heard {
        Ok(Message::Ready { protocol: Protocol::One, .. }) if bot.protocol == Protocol::Two => {
            let why = format!(
                "this game needs protocol 2, but the bot speaks only protocol 1, which is for board games. Its \
                 `ready` lacks \"protocol\":2. {NEW_STARTER}"
            );
            return Ok(Err(NotReady::Declines(declines(&bot.entrant, &fixture.setup, &why))));
        }
        Ok(Message::Ready { reuse, .. }) => reuse,
        Ok(Message::Unsupported { detail }) => {
            return Ok(Err(NotReady::Declines(declines(&bot.entrant, &fixture.setup, &detail))));
        }
        Ok(_) => {
            let protocol = if bot.protocol == Protocol::Two { r#","protocol":2"# } else { "" };
            let why =
                format!(r#"is not an answer to `start`. The answer must be {{"type":"ready"{protocol}}}"#);
            return Ok(Err(NotReady::Fault(bot.objection(&why))));
        }
        Err(fault) => return Ok(Err(NotReady::Fault(fault))),
    };
    if !std::mem::replace(&mut bot.has_played, true) {
        // All that it has started so far belongs to its start, and not to its first move.
        bot.process.meter.scan_soon();
    }
    if let Err(fault) = bot.settle()? {
        return Ok(Err(NotReady::Fault(fault)));
    }
    bot.reusable = reuse;
    bot.allow(Some(fixture.credit(bot.seat).budget_us()))?;
    observer(Event::Ready { seat: bot.seat, reuse }).map(Ok)
}

fn declines(bot: &Entrant, setup: &Setup, why: &str) -> Unfit {
    let size = if setup.has_board() { format!(" on {}", setup.start.size()) } else { String::new() };
    let detail = format!("it declines {}{size}: {}", setup.game.name(), text::plain(why));
    Unfit::new(&bot.name, Cause::Declines, detail.trim_end_matches([':', ' ']))
}

fn is_searcher(bot: &Entrant) -> bool {
    bot.built_in().is_some_and(|built_in| matches!(built_in.reach, Reach::Searchable))
}

/// Fails for a built-in bot that cannot play this user's game.
fn require_reach(bot: &Entrant, setup: &Setup) -> Result<(), Unfit> {
    let Some((built_in, game)) = bot.built_in().zip(setup.own()) else { return Ok(()) };
    match built_in.reach {
        Reach::BuiltInGames => Err(declines(bot, setup, "it knows only built-in games")),
        Reach::Searchable if !game.is_searchable => Err(declines(
            bot,
            setup,
            "it searches, so it needs a game in which two seats take turns, with no chance and no hidden \
             information. The game must also list its legal moves and show its whole state. @random plays any game",
        )),
        _ => Ok(()),
    }
}

fn not_started(name: &str, fault: &Fault) -> Unfit {
    let stderr = text::plain_lines(&last_lines(&fault.evidence.stderr, SHOWN_LINES), "  | ");
    let detail = format!("it does not start ({}). {}\n{stderr}", fault.reason, fault.sentence());
    Unfit::new(name, Cause::NoStart, detail.trim_end())
}
