//! Seats the bots of a game, has it played, and keeps the processes that can play again.

use std::sync::Arc;

use super::bot::Bot;
use super::fault::{Fault, Judged};
use super::game_loop::{GameLoop, Losers};
use super::human::Human;
use super::message::Message;
use super::seats::{self, Seat};
use super::stderr::{SHOWN_LINES, last_lines};
use super::{Event, Observer};
use crate::error::{Cause, Error, Result, Unfit};
use crate::game::{BuiltIn, GameState};
use crate::log::Record;
use crate::plan::Fixture;
use crate::process::shortage;
use crate::program::Mover;
use crate::text;

/// Plays one game at a time. Between games it holds at most the last game's processes, and nobody
/// watches them: close it rather than let it stand idle.
#[derive(Default)]
pub struct Table {
    kept: Vec<Bot>,
}

impl Table {
    pub fn play(&mut self, fixture: &Fixture, observer: Observer) -> Result<Record> {
        let mut game = BuiltIn::new(fixture.setup.game, &fixture.setup.start, &fixture.opening)?;
        self.play_game(&mut game, fixture, observer)
    }

    /// Plays any game, with a seat for each of the fixture's bots.
    pub fn play_game(
        &mut self,
        game: &mut dyn GameState,
        fixture: &Fixture,
        observer: Observer,
    ) -> Result<Record> {
        let _span = tracing::info_span!("game", id = fixture.id).entered();
        shortage::require_own_time()?;
        let mut seats = self.seat(fixture, observer)?;
        let losers = start(game, fixture, &mut seats, observer)?;
        let record = GameLoop::new(fixture, game, &mut seats).play(losers, observer)?;
        tracing::debug!(plies = record.moves.len(), reason = record.result.reason, "ended");

        let (mut end, mut leaving) = (Vec::new(), Vec::new());
        game.write_end(&record.result, &mut end)?;
        for seat in seats {
            let Seat::Bot(mut bot) = seat else { continue };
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
            let at = self.kept.iter().position(|bot| Arc::ptr_eq(&bot.entrant, entrant))?;
            Some(self.kept.swap_remove(at))
        };
        let reused: Vec<Option<Bot>> = fixture.bots.iter().map(&mut take_kept).collect();
        self.close(observer)?;
        let seat = |(index, reused): (usize, Option<Bot>)| match reused {
            Some(mut bot) => bot.reseat(index, &fixture.setup).map(|()| Seat::Bot(bot.into())),
            None => new_seat(fixture, index),
        };
        reused.into_iter().enumerate().map(seat).collect()
    }
}

fn new_seat(fixture: &Fixture, index: usize) -> Result<Seat> {
    let entrant = &fixture.bots[index];
    Ok(match &entrant.mover {
        Mover::Program(program) => {
            Seat::Bot(Bot::launch(entrant, &program.launch, index, &fixture.setup)?.into())
        }
        Mover::Human => Seat::Human(Human::new(index)),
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
            bot.tend(observer)?;
            if !bot.has_left(observer)? {
                staying.push(bot);
            } else if bot.process.is_alive() {
                observer(Event::Lingered(bot.seat))?;
            }
        }
        if staying.is_empty() {
            return Ok(());
        }
        seats::wait(staying.iter_mut().map(|bot| &mut **bot), observer)?;
    }
}

/// Starts all bots side by side, and gives those that fail to. If two do and no seat is left, nobody has won.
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
                seats[seat] = new_seat(fixture, seat)?;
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
                losers.push((seat, bot.convict(fault.during("starting"), observer)?))
            }
            (NotReady::Fault(_), None) => {}
        }
    }
    if let [one, other, ..] = &losers[..]
        && losers.len() == seats.len()
    {
        let [one, other] = [one, other].map(|(seat, fault)| not_started(&fixture.bots[*seat].name, fault));
        return Err(one.together_with(other).into());
    }
    Ok(losers)
}

fn greet(bot: &mut Bot, game: &dyn GameState, fixture: &Fixture, observer: Observer) -> Result<()> {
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
        Ok(Message::Ready { reuse }) => reuse,
        Ok(Message::Unsupported { detail }) => {
            let game = format!("{} on {}", fixture.setup.game.name(), fixture.setup.start.size());
            let detail = format!("it declines {game}: {}", text::plain(&detail));
            let unfit = Unfit::new(&bot.entrant.name, Cause::Declines, detail.trim_end_matches([':', ' ']));
            return Ok(Err(NotReady::Declines(unfit)));
        }
        Ok(_) => {
            return Ok(Err(NotReady::Fault(
                bot.objection(r#"does not answer `start`: that takes {"type":"ready"}"#),
            )));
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

fn not_started(name: &str, fault: &Fault) -> Unfit {
    let stderr = text::plain_lines(&last_lines(&fault.evidence.stderr, SHOWN_LINES), "  | ");
    let detail = format!("it does not start ({}). {}\n{stderr}", fault.reason, fault.sentence());
    Unfit::new(name, Cause::NoStart, detail.trim_end())
}
