//! The one game loop.

use referee_protocol::{Random, ToBot};
use referee_rules::Move;
use serde_json::Value;

use super::fault::{Fault, Judged};
use super::message::Message;
use super::seats::{self, Seat, Times};
use super::{Event, Observer};
use crate::error::{Context, Result};
use crate::game::{Credit, Forfeit, GameState, Ply, Status, TurnHeader, Verdict, reason};
use crate::json;
use crate::log::Record;
use crate::plan::Fixture;

/// The random numbers that come with a turn.
const FIRST_NUMBERS: usize = 8;

/// A legal move, and what went with it.
#[derive(Default)]
struct Played {
    chosen: Move,
    info: Value,
    times: Times,
}

/// The seats that have given up or made a fault, and how.
pub type Losers = Vec<(usize, Fault)>;

pub struct GameLoop<'a> {
    fixture: &'a Fixture,
    game: &'a mut dyn GameState,
    seats: &'a mut [Seat],
    /// By seat.
    credits: Vec<Credit>,
    randoms: Vec<Random>,
    /// The number of steps so far.
    ply: usize,
    record: Record,
    line: Vec<u8>,
}

impl<'a> GameLoop<'a> {
    pub fn new(fixture: &'a Fixture, game: &'a mut dyn GameState, seats: &'a mut [Seat]) -> Self {
        let credits = (0..seats.len()).map(|seat| fixture.credit(seat)).collect();
        let randoms = vec![Random::new(0); seats.len()];
        Self {
            fixture,
            game,
            seats,
            credits,
            randoms,
            ply: 0,
            record: fixture.blank_record(),
            line: Vec::new(),
        }
    }

    /// Plays to the end, which the first step with a loser is. `losers` are those that failed to start.
    pub fn play(mut self, mut losers: Losers, observer: Observer) -> Result<Record> {
        observer(Event::Began)?;
        let mut asked = Vec::new();
        let verdict = loop {
            match self.game.status() {
                Status::Over(verdict) => break verdict,
                Status::Ask(seats) => seats.clone_into(&mut asked),
            }
            if let Some(&chosen) = self.fixture.opening.get(self.ply) {
                self.advance(&asked, vec![Played { chosen, ..Played::default() }], observer)?;
            } else if self.fixture.setup.limits.max_plies == Some(self.ply) {
                let detail = format!("The limit of {} plies was reached.", self.ply);
                break Verdict::cut_short(self.seats.len(), &[], reason::PLY_LIMIT, detail);
            } else if !losers.is_empty() {
                break lost_by(self.seats.len(), losers);
            } else {
                match self.take_turns(&asked, observer)? {
                    Ok(moves) => self.advance(&asked, moves, observer)?,
                    Err(faults) => losers = faults,
                }
            }
        };
        self.record.board = self.game.board().map(|(position, _)| position.board.clone());
        Ok(self.record.finish(verdict))
    }

    /// Asks these seats at once, and waits until each has answered or made a fault.
    fn take_turns(&mut self, asked: &[usize], observer: Observer) -> Result<Result<Vec<Played>, Losers>> {
        for &seat in asked {
            self.ask(seat, observer)?;
        }
        let mut answers = Vec::with_capacity(asked.len());
        while answers.len() < asked.len() {
            match seats::hear(self.seats, self.game, observer)? {
                (seat, Ok(Message::More { count })) => self.send_numbers(seat, count, observer)?,
                (seat, Ok(message)) => answers.push((seat, self.judge(seat, message, observer)?)),
                (seat, Err(fault)) => answers.push((seat, Err(fault))),
            }
        }
        answers.sort_by_key(|(seat, _)| asked.iter().position(|asked| asked == seat));
        let (mut moves, mut losers) = (Vec::new(), Vec::new());
        for (seat, answer) in answers {
            match (answer, self.seats[seat].bot()) {
                (Ok(played), _) => moves.push(played),
                (Err(fault), Some(bot)) if reason::is_fault(fault.reason) => {
                    losers.push((seat, bot.convict(fault, observer)?));
                }
                (Err(fault), _) => losers.push((seat, fault)),
            }
        }
        Ok(if losers.is_empty() { Ok(moves) } else { Err(losers) })
    }

    fn ask(&mut self, seat: usize, observer: Observer) -> Result<()> {
        let seed = self.fixture.turn_seed(self.ply);
        self.randoms[seat] = Random::new(seed);
        let random: [f64; FIRST_NUMBERS] = std::array::from_fn(|_| self.randoms[seat].next_f64());
        let budget_ms = self.credits[seat].budget_us() / 1000;
        self.line.clear();
        self.game.write_turn(
            seat,
            TurnHeader { ply: self.ply, budget_ms, seed, random: &random },
            &mut self.line,
        )?;
        self.seats[seat].ask(&self.line, &self.record.moves, observer)
    }

    fn send_numbers(&mut self, seat: usize, count: usize, observer: Observer) -> Result<()> {
        let values = (0..count).map(|_| self.randoms[seat].next_f64()).collect();
        self.line.clear();
        json::push_line(&mut self.line, &ToBot::Random { values }).system("cannot write JSON")?;
        self.seats[seat].bot().map_or(Ok(()), |bot| bot.send(&self.line, observer))
    }

    /// Stops the seat's clock, and checks its answer.
    fn judge(&mut self, seat: usize, message: Message, observer: Observer) -> Result<Judged<Played>> {
        if let (Message::Ready { .. } | Message::Unsupported { .. }, Some(bot)) =
            (&message, self.seats[seat].bot())
        {
            return Ok(
                Err(bot.objection(r#"does not answer a turn: that takes {"type":"move","move":[…]}"#)),
            );
        }
        let times = match self.seats[seat].settle()? {
            Ok(times) => times,
            Err(fault) => return Ok(Err(fault)),
        };
        let Message::Move { chosen, info } = message else { return Ok(Err(Fault::resigned())) };
        if let Some(bot) = self.seats[seat].bot() {
            self.credits[seat].spend(times.cpu_us);
            bot.allow(Some(self.credits[seat].budget_us()))?;
        }
        if info.is_none() {
            observer(Event::Warning(seat, "its `info` is over 4 KiB or 32 levels, and is logged as null"))?;
        }
        Ok(match chosen {
            Ok(chosen) if self.game.legal(seat).contains(&chosen) => {
                Ok(Played { chosen, info: info.unwrap_or_default(), times })
            }
            Ok(chosen) => {
                Err(Fault::illegal_move(chosen.to_vec().into(), &self.game.why_illegal(seat, chosen)))
            }
            Err(numbers) => {
                Err(Fault::illegal_move(numbers, "it has too many numbers, or one that is too large"))
            }
        })
    }

    /// Makes one step, with a move for each seat that was asked.
    fn advance(&mut self, asked: &[usize], moves: Vec<Played>, observer: Observer) -> Result<()> {
        let first = self.record.moves.len();
        self.record.moves.extend(moves.iter().map(|played| played.chosen));
        self.game.step(&self.record.moves[first..])?;
        let is_opening = self.ply < self.fixture.opening.len();
        for (&seat, Played { chosen, info, times }) in asked.iter().zip(moves) {
            let is_timed = !is_opening && self.fixture.has_clock(seat);
            let ply = Ply {
                number: self.ply,
                seat,
                chosen,
                is_opening,
                cpu_us: Some(times.cpu_us),
                credit_us: self.credits[seat].saved_us().filter(|_| is_timed),
                info: Some(&info).filter(|info| !info.is_null()),
            };
            observer(Event::Moved(ply, self.game))?;
            self.record.note_move(times.cpu_us, times.wall_us, info);
        }
        self.ply += 1;
        Ok(())
    }
}

/// The game's reason is that of the first loser.
fn lost_by(seats: usize, losers: Losers) -> Verdict {
    let last: Vec<usize> = losers.iter().map(|&(seat, _)| seat).collect();
    let first = &losers[0].1;
    let mut verdict = Verdict::cut_short(seats, &last, first.reason, first.sentence());
    let faults = losers.into_iter().filter(|(_, fault)| reason::is_fault(fault.reason));
    verdict.forfeits =
        faults.map(|(seat, fault)| Forfeit { seat, evidence: Some(*fault.evidence) }).collect();
    verdict
}
