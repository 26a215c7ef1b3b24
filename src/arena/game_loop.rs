//! The one game loop.

use referee_protocol::{Random, ToBot};
use serde_json::Value;

use super::fault::{Fault, Judged};
use super::message::Message;
use super::seats::{self, Seat, Times};
use super::{Event, Observer};
use crate::error::{Cause, Context, Result, Unfit};
use crate::game::{
    Action, Credit, Ending, Forfeit, GameState, Opening, Ply, Ranking, Status, TurnHeader, reason,
};
use crate::json;
use crate::log::{Record, Turn};
use crate::plan::Fixture;
use crate::text;

/// The random numbers that come with a turn.
const FIRST_NUMBERS: usize = 8;

/// A move that may be passed on to the game, and what went with it.
struct Played {
    chosen: Action,
    info: Value,
    times: Times,
}

impl Played {
    fn by_referee(chosen: Action) -> Self {
        Self { chosen, info: Value::Null, times: Times::default() }
    }
}

/// What the loop keeps for each seat.
struct Account {
    credit: Credit,
    random: Random,
    /// The steps that it had a part in.
    plies: usize,
    is_out: bool,
    /// Its answer in this step.
    answer: Option<Judged<Played>>,
}

/// The seats that failed to start, and how.
pub type Losers = Vec<(usize, Fault)>;

pub struct GameLoop<'a> {
    fixture: &'a Fixture,
    game: &'a mut dyn GameState,
    seats: &'a mut [Seat],
    accounts: Vec<Account>,
    ranking: Ranking,
    /// The seats that have forfeited or resigned.
    out: Vec<Forfeit>,
    /// The number of steps so far.
    ply: usize,
    record: Record,
    /// The moves of this step, and a line for a bot. Both are kept for their buffers.
    moves: Vec<Action>,
    line: Vec<u8>,
}

impl<'a> GameLoop<'a> {
    pub fn new(fixture: &'a Fixture, game: &'a mut dyn GameState, seats: &'a mut [Seat]) -> Self {
        let account = |seat| Account {
            credit: fixture.credit(seat),
            random: Random::new(0),
            plies: 0,
            is_out: false,
            answer: None,
        };
        let (accounts, ranking) = ((0..seats.len()).map(account).collect(), fixture.setup.ranking());
        let (out, moves, line) = Default::default();
        Self {
            fixture,
            game,
            seats,
            accounts,
            ranking,
            out,
            ply: 0,
            record: fixture.blank_record(),
            moves,
            line,
        }
    }

    /// Plays the opening, and then lets the seats play to the end.
    pub fn play(mut self, mut opening: &[Action], mut losers: Losers, observer: Observer) -> Result<Record> {
        observer(Event::Began(self.game))?;
        let mut asked = Vec::new();
        let ending = loop {
            match self.game.status() {
                Status::Over(ending) => break ending,
                Status::Ask(seats) => seats.clone_into(&mut asked),
            }
            if !opening.is_empty() {
                self.open(&asked, opening.split_off(..asked.len()).ok_or_else(Opening::went_otherwise)?)?;
            } else if self.fixture.setup.limits.max_plies == Some(self.ply) || self.record.is_full() {
                break Ending::PlyLimit(self.ply);
            } else {
                losers.drain(..).for_each(|(seat, fault)| self.put_out(seat, fault));
                if !self.is_decided() {
                    self.take_turns(&asked, observer)?;
                }
            }
            if !self.step(&asked, observer)? {
                break Ending::Forfeits;
            }
            self.note_moves(&asked, observer)?;
        };
        self.record.board = self.game.board().map(|(position, _)| position.board.clone());
        self.out.sort_by_key(|forfeit| (forfeit.ply, forfeit.seat));
        Ok(self.record.finish(self.ranking.verdict(self.seats.len(), ending, self.out)))
    }

    /// Takes a step of the opening as the seats' answers.
    fn open(&mut self, asked: &[usize], moves: &[Action]) -> Result<()> {
        for (&seat, chosen) in asked.iter().zip(moves) {
            let legal = self.game.legal(seat).find(chosen).ok_or_else(Opening::went_otherwise)?;
            self.accounts[seat].answer = Some(Ok(Played::by_referee(legal)));
        }
        self.record.opening = self.ply + 1;
        Ok(())
    }

    fn is_decided(&self) -> bool {
        self.ranking.is_decided(self.seats.len(), self.out.len())
    }

    fn put_out(&mut self, seat: usize, fault: Fault) {
        self.accounts[seat].is_out = true;
        self.seats[seat].bot().into_iter().for_each(|bot| bot.is_out = true);
        self.out.push(fault.into_forfeit(seat, self.ply));
    }

    fn forfeit(&mut self, seat: usize, fault: Fault, observer: Observer) -> Result<()> {
        let fault = match self.seats[seat].bot() {
            Some(bot) if reason::is_fault(fault.reason) => bot.convict(fault, observer)?,
            _ => fault,
        };
        self.accounts[seat].answer = None;
        self.put_out(seat, fault);
        Ok(())
    }

    /// Asks these seats at once, and waits until each has answered or is out.
    fn take_turns(&mut self, asked: &[usize], observer: Observer) -> Result<()> {
        let mut waiting = 0;
        for (earlier, &seat) in asked.iter().enumerate() {
            if !self.accounts[seat].is_out {
                self.ask(seat, earlier, observer)?;
                waiting += 1;
            }
        }
        while waiting > 0 {
            match seats::hear(self.seats, self.game, observer)? {
                (seat, Ok(Message::More { count })) => self.send_numbers(seat, count, observer)?,
                (seat, heard) => {
                    let answer = heard
                        .map_or_else(|fault| Ok(Err(fault)), |message| self.judge(seat, message, observer));
                    self.accounts[seat].answer = Some(answer?);
                    waiting -= 1;
                }
            }
        }
        for &seat in asked {
            if let Some(Err(fault)) = self.accounts[seat].answer.take_if(|answer| answer.is_err()) {
                let credit = self.accounts[seat].credit.saved_us();
                let advice = credit.filter(|&us| us > 0 && fault.reason == reason::TIMEOUT).map(|us| {
                    format!("Its time included {} of credit, saved on earlier moves.", text::micros(us))
                });
                self.forfeit(seat, fault.with_advice(advice), observer)?;
            }
        }
        Ok(())
    }

    fn turn_seed(&self, seat: usize) -> u64 {
        self.fixture.turn_seed(self.ply, seat, self.record.has_board())
    }

    /// `earlier` seats are asked in the same step.
    fn ask(&mut self, seat: usize, earlier: usize, observer: Observer) -> Result<()> {
        let bot = &self.fixture.bots[seat];
        if self.game.legal(seat).is_unlisted() && bot.built_in().is_some() {
            return Err(Unfit::new(
                &bot.name,
                Cause::Declines,
                "it plays only games that list the legal moves",
            )
            .into());
        }
        let (seed, account) = (self.turn_seed(seat), &mut self.accounts[seat]);
        account.random = Random::new(seed);
        let random: [f64; FIRST_NUMBERS] = std::array::from_fn(|_| account.random.next_f64());
        let budget_ms = account.credit.budget_us() / 1000;
        let header = TurnHeader { ply: self.ply, own_plies: account.plies, budget_ms, seed, random: &random };
        self.line.clear();
        self.game.write_turn(seat, header, &mut self.line)?;
        self.seats[seat].ask(&self.line, &self.record.moves, earlier, observer)
    }

    fn send_numbers(&mut self, seat: usize, count: usize, observer: Observer) -> Result<()> {
        let values = (0..count).map(|_| self.accounts[seat].random.next_f64()).collect();
        self.line.clear();
        json::push_line(&mut self.line, &ToBot::Random { values }).system("cannot write JSON")?;
        self.seats[seat].bot().map_or(Ok(()), |bot| bot.send(&self.line, observer))
    }

    /// Stops the seat's clock, and checks its answer.
    fn judge(&mut self, seat: usize, message: Message, observer: Observer) -> Result<Judged<Played>> {
        if let (Message::Ready { .. } | Message::Unsupported { .. }, Some(bot)) =
            (&message, self.seats[seat].bot())
        {
            return Ok(Err(
                bot.objection(r#"is not an answer to a turn. The answer must be {"type":"move","move":…}"#)
            ));
        }
        let times = match self.seats[seat].settle()? {
            Ok(times) => times,
            Err(fault) => return Ok(Err(fault)),
        };
        let Message::Move { chosen, info } = message else { return Ok(Err(Fault::resigned())) };
        if let Some(bot) = self.seats[seat].bot() {
            let credit = &mut self.accounts[seat].credit;
            credit.spend(times.cpu_us);
            bot.allow(Some(credit.budget_us()))?;
        }
        if info.is_none() {
            observer(Event::Warning(
                seat,
                "its `info` is larger than 4 KiB or nested more than 32 levels deep, so it is logged as null",
            ))?;
        }
        Ok(match chosen {
            Ok(chosen) => match self.game.legal(seat).find(&chosen) {
                Some(chosen) => Ok(Played { chosen, info: info.unwrap_or_default(), times }),
                None => Err(Fault::illegal_move(chosen.to_value(), &self.game.why_illegal(seat, &chosen))),
            },
            Err(unplayable) => Err(Fault::illegal_move(unplayable.0, unplayable.1)),
        })
    }

    /// Passes the answers on to the game, with a random move for each seat that is out. It makes no step, and
    /// says so, once the forfeits have decided the game.
    fn step(&mut self, asked: &[usize], observer: Observer) -> Result<bool> {
        while !self.is_decided() {
            self.moves.clear();
            for &seat in asked {
                self.moves.push(match &self.accounts[seat].answer {
                    Some(Ok(played)) => played.chosen.clone(),
                    _ => self.game.legal(seat).draw(&mut Random::new(self.turn_seed(seat))),
                });
            }
            let refusal = self.game.step(&self.moves, &mut || seats::look_after(self.seats, observer))?;
            let Some(refusal) = refusal else { return Ok(true) };
            if self.ply < self.record.opening {
                return Err(Opening::went_otherwise());
            }
            if let Seat::Human(human) = &mut self.seats[refusal.seat]
                && human.tries_again(&refusal.detail)
            {
                self.take_turns(&[refusal.seat], observer)?;
                continue;
            }
            let attempted = self.moves[asked.partition_point(|&seat| seat < refusal.seat)].to_value();
            self.forfeit(refusal.seat, Fault::illegal_move(attempted, &refusal.detail), observer)?;
        }
        Ok(false)
    }

    /// Tells and records the step that was just made.
    fn note_moves(&mut self, asked: &[usize], observer: Observer) -> Result<()> {
        for (&seat, chosen) in asked.iter().zip(self.moves.drain(..)) {
            let account = &mut self.accounts[seat];
            let answer = account.answer.take().and_then(Result::ok);
            let (info, times) = answer.map(|played| (played.info, played.times)).unwrap_or_default();
            let (is_opening, is_forced) = (self.ply < self.record.opening, account.is_out);
            let is_timed = !is_opening && !is_forced && self.fixture.has_clock(seat);
            let ply = Ply {
                number: self.ply,
                seat,
                chosen: &chosen,
                is_opening,
                is_forced,
                is_last: asked.last() == Some(&seat),
                cpu_us: Some(times.cpu_us),
                credit_us: account.credit.saved_us().filter(|_| is_timed),
                info: Some(&info).filter(|info| !info.is_null()),
            };
            observer(Event::Moved(ply, self.game))?;
            account.plies += 1;
            self.record.add_move(
                Turn { ply: self.ply, seat, is_forced },
                chosen,
                [times.cpu_us, times.wall_us],
                info,
            );
        }
        self.ply += 1;
        Ok(())
    }
}
