//! The seats of one game. A process, a person and a script are asked and heard alike, and several at once.

use std::time::{Duration, Instant};

use super::bot::Bot;
use super::fault::Judged;
use super::human::Human;
use super::message::Message;
use super::{Event, Observer};
use crate::error::Result;
use crate::game::{Action, GameState};
use crate::interrupt;
use crate::process::Watch;

/// How often a person's input is looked for, if no bot needs a look sooner.
const LONGEST_WAIT: Duration = Duration::from_millis(20);

pub enum Seat {
    Bot(Box<Bot>),
    Human(Human),
    /// Has its `answer` from when it is asked until it is heard.
    Script {
        moves: Vec<Action>,
        answer: Option<Message>,
    },
}

/// The time that an answer took, in microseconds.
#[derive(Clone, Copy, Default)]
pub struct Times {
    pub cpu_us: u64,
    pub wall_us: u64,
}

impl Seat {
    pub fn bot(&mut self) -> Option<&mut Bot> {
        if let Self::Bot(bot) = self { Some(bot) } else { None }
    }

    fn is_thinking_person(&self) -> bool {
        matches!(self, Self::Human(human) if human.is_asked())
    }

    /// Asks for a move. `turn` is the line that a bot gets, and `played` are the game's moves so far.
    /// `earlier` seats are asked in the same step.
    pub fn ask(&mut self, turn: &[u8], played: &[Action], earlier: usize, observer: Observer) -> Result<()> {
        match self {
            Self::Bot(bot) => bot.ask(turn, observer)?,
            Self::Human(human) => human.ask(),
            Self::Script { moves, answer } => {
                let next = moves.get(played.len() + earlier).filter(|_| moves.starts_with(played));
                *answer = Some(next.map_or(Message::Resign, |chosen| Message::bare_move(chosen.clone())));
            }
        }
        Ok(())
    }

    /// Its next message or its fault, if it is asked and has one by now. A bot is held to its limits either way.
    fn poll(&mut self, game: &dyn GameState, observer: Observer) -> Result<Option<Judged<Message>>> {
        match self {
            Self::Bot(bot) => bot.poll(observer),
            Self::Human(human) => Ok(human.poll(game)?.map(Ok)),
            Self::Script { answer, .. } => Ok(answer.take().map(Ok)),
        }
    }

    /// Stops the clock on its answer.
    pub fn settle(&mut self) -> Result<Judged<Times>> {
        match self {
            Self::Bot(bot) => bot.settle(),
            Self::Human(human) => Ok(Ok(Times { cpu_us: 0, wall_us: human.settle().as_micros() as u64 })),
            Self::Script { .. } => Ok(Ok(Times::default())),
        }
    }
}

/// Waits for the next message or fault of any seat that is asked, and gives it with the seat's index.
pub fn hear(
    seats: &mut [Seat],
    game: &dyn GameState,
    observer: Observer,
) -> Result<(usize, Judged<Message>)> {
    let mut now = Instant::now();
    loop {
        observer(Event::Waiting)?;
        interrupt::check()?;
        let is_person_thinking = seats.iter().any(Seat::is_thinking_person);
        for bot in seats.iter_mut().filter_map(Seat::bot) {
            if is_person_thinking { bot.wait_for_person(now)? } else { bot.end_free_time()? }
        }
        // All are checked before any is heard, so that a talkative seat cannot keep the others from their checks.
        tend(seats, now, observer)?;
        let mut is_prompting = false;
        for (index, seat) in seats.iter_mut().enumerate() {
            // People share the terminal or the page, so they answer one after another.
            if seat.is_thinking_person() && std::mem::replace(&mut is_prompting, true) {
                continue;
            }
            if let Some(heard) = seat.poll(game, observer)? {
                return Ok((index, heard));
            }
        }
        wait(seats.iter_mut().filter_map(Seat::bot).map(|bot| &*bot), now)?;
        now = Instant::now();
    }
}

fn tend(seats: &mut [Seat], now: Instant, observer: Observer) -> Result<()> {
    seats.iter_mut().filter_map(Seat::bot).try_for_each(|bot| bot.tend(now, observer))
}

/// Serves the bots and holds them to their limits, without waiting.
pub fn look_after(seats: &mut [Seat], observer: Observer) -> Result<()> {
    observer(Event::Waiting)?;
    let now = Instant::now();
    watch(seats.iter_mut().filter_map(Seat::bot).map(|bot| &*bot), now).wait(now)?;
    tend(seats, now, observer)
}

/// Sleeps until one of these bots has something to be served, or is due for a check.
pub fn wait<'a>(bots: impl Iterator<Item = &'a Bot>, now: Instant) -> Result<()> {
    watch(bots, now + LONGEST_WAIT).wait(now)
}

fn watch<'a>(bots: impl Iterator<Item = &'a Bot>, until: Instant) -> Watch<'a> {
    let mut watch = Watch::until(until);
    bots.filter(|bot| bot.process.is_alive()).for_each(|bot| watch.add(&bot.process));
    watch
}
