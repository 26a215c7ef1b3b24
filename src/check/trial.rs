//! One game of the bot under check against `@random`, and what was seen in it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::scenario::Scenario;
use crate::arena::{Event, Table};
use crate::error::{Context, Error, Result};
use crate::game::{Forfeit, Opening, reason};
use crate::log::{Appender, Record, seat_name};
use crate::plan::Fixture;
use crate::process::{Allowance, Process};
use crate::program::{Builder, Entrant, Mover, Spec};
use crate::{interrupt, view};

/// So that no limit that is meant for the bot trips its opponent.
const OPPONENT_MOVE_MS: u64 = 10_000;

pub struct Trial {
    pub scenario: Scenario,
    pub record: Record,
    pub seen: Observed,
    pub bot: Arc<Entrant>,
}

#[derive(Default)]
pub struct Observed {
    pub was_ready: bool,
    pub offers_reuse: bool,
    /// Its process from the game before failed, and a new one played.
    pub was_replaced: bool,
    pub lingered: bool,
    /// The CPU time of each of its moves.
    pub cpu_us: Vec<u64>,
    /// The CPU time that it had used before each of its turns but the first, while it was not asked.
    pub pondered: Vec<Duration>,
    start_line: Vec<u8>,
}

impl Trial {
    pub fn forfeit(&self) -> Option<&Forfeit> {
        let is_its = |seat| self.record.name(seat) == self.record.name(self.scenario.seat);
        self.record.result.forfeits.iter().find(|forfeit| is_its(forfeit.seat))
    }

    /// Why the bot forfeited, if it did.
    pub fn fault(&self) -> Option<&str> {
        self.forfeit().map(|forfeit| &*forfeit.reason)
    }

    pub fn has_forfeited(&self) -> bool {
        self.fault().is_some()
    }

    pub fn has_passed_a_limit(&self) -> bool {
        self.seen.was_ready && matches!(self.fault(), Some(reason::TIMEOUT | reason::MEMORY))
    }

    /// `as player 1 in domineering 12x12`.
    pub fn place(&self) -> String {
        let Scenario { setup, seat, .. } = &self.scenario;
        format!("as {} in {}", seat_name(setup.has_board(), *seat), setup.title())
    }

    /// The board on which it forfeited, and all that is known of why.
    pub fn story(&self) -> String {
        let board = self.record.board.as_ref().filter(|_| self.seen.was_ready);
        let board = board.map(|board| view::board(self.scenario.setup.game, board, None, true) + "\n");
        board.unwrap_or_default() + &view::ending(&self.record)
    }
}

pub struct Checker {
    bot: Arc<Entrant>,
    opponent: Arc<Entrant>,
    pub seed: u64,
    appender: Option<Appender>,
}

impl Checker {
    pub fn new(bot: Arc<Entrant>, builder: &Builder, seed: u64, appender: Option<Appender>) -> Result<Self> {
        let mut spec = Spec::parse("@random", Path::new("."));
        spec.move_ms = Some(OPPONENT_MOVE_MS);
        if spec.name == bot.name {
            spec.name += ".2";
        }
        Ok(Self { bot, opponent: Arc::new(Entrant::prepare(&spec, builder)?), seed, appender })
    }

    /// Plays with a process that is new, and sees it off.
    pub fn play(&mut self, scenario: &Scenario) -> Result<Trial> {
        self.play_at(&mut Table::default(), &scenario.with(|setup| setup.fresh = true))
            .map(|trial| Trial { scenario: scenario.clone(), ..trial })
    }

    /// Plays with the process that the table has kept, if any.
    pub fn play_at(&mut self, table: &mut Table, scenario: &Scenario) -> Result<Trial> {
        match self.play_against(self.opponent.clone(), table, scenario) {
            // Where the game lists no moves, only copies of the bot itself can play it.
            Err(Error::Unfit(unfit)) if unfit.name == self.opponent.name => {
                self.play_against(self.bot.clone(), table, scenario)
            }
            played => played,
        }
    }

    fn play_against(
        &mut self,
        opponent: Arc<Entrant>,
        table: &mut Table,
        scenario: &Scenario,
    ) -> Result<Trial> {
        let (mut seen, own) = (Observed::default(), scenario.seat);
        let mut fixture = Fixture::facing(&scenario.setup, &self.bot, own, &opponent, scenario.seed)?;
        fixture.opening = Opening::Moves(scenario.opening.concat());
        let record = table.play(&fixture, &mut |event| {
            match event {
                Event::Sent(seat, line) if seat == own && seen.start_line.is_empty() => {
                    seen.start_line = [line, b"\n"].concat();
                }
                Event::Ready { seat, reuse } if seat == own => {
                    (seen.was_ready, seen.offers_reuse) = (true, reuse)
                }
                Event::Moved(ply, _) if ply.seat == own && !ply.is_referees() => {
                    seen.cpu_us.extend(ply.cpu_us);
                    std::thread::sleep(scenario.pause);
                }
                Event::Pondered(seat, time) if seat == own && !seen.cpu_us.is_empty() => {
                    seen.pondered.push(time)
                }
                Event::Replaced(seat) if seat == own => seen.was_replaced = true,
                Event::Lingered(seat) if seat == own => seen.lingered = true,
                _ => {}
            }
            Ok(())
        })?;
        interrupt::check()?;
        self.appender.as_mut().map_or(Ok(()), |appender| appender.append(&record))?;
        Ok(Trial { scenario: scenario.clone(), record, seen, bot: self.bot.clone() })
    }

    /// Whether a bot that stalled at `start` does answer once its input ends, when buffers are written out.
    pub fn answers_at_last(&self, stalled: &Trial) -> Result<bool> {
        let (Mover::Program(program), setup) = (&self.bot.mover, &stalled.scenario.setup) else {
            return Ok(false);
        };
        let mut process = Process::launch(&program.launch, &setup.host)?;
        let [cpu, idle] =
            [setup.limits.start_ms, setup.limits.idle_ms].map(|ms| ms.map(Duration::from_millis));
        process.meter.allow(Allowance { cpu, idle, memory: setup.limits.memory_bytes })?;
        process.meter.ask(Instant::now());
        process.stdin.send(&stalled.seen.start_line).system("cannot talk to a bot")?;
        process.stdin.close();
        loop {
            interrupt::check()?;
            let is_over = !process.is_alive() || process.meter.check(Instant::now())?.is_some();
            process.stdout.fill().system("cannot talk to a bot")?;
            let has_answered = !process.stdout.take_all().trim_ascii().is_empty();
            if has_answered || is_over {
                return Ok(has_answered);
            }
            process.wait()?;
            process.stderr.take_all();
        }
    }
}
