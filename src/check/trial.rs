//! One game of the bot under check against `@random`, and what was seen in it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::scenario::Scenario;
use crate::arena::{Event, Table};
use crate::error::{Context, Result};
use crate::game::reason;
use crate::log::{Appender, Record};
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
    start_line: Vec<u8>,
}

impl Trial {
    pub fn has_forfeited(&self) -> bool {
        self.record.result.has_forfeited(self.scenario.side.index())
    }

    pub fn has_passed_a_limit(&self) -> bool {
        self.seen.was_ready && [reason::TIMEOUT, reason::MEMORY].contains(&self.record.result.reason.as_str())
    }

    /// `as player 1 in domineering 12x12`.
    pub fn place(&self) -> String {
        let Scenario { setup, side, .. } = &self.scenario;
        format!("as player {side} in {} {}", setup.game.name(), setup.start.size())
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
        let mut fixture =
            Fixture::facing(&scenario.setup, &self.bot, scenario.side.index(), &self.opponent, self.seed)?;
        fixture.opening.clone_from(&scenario.opening);
        let (mut seen, own) = (Observed::default(), scenario.side.index());
        let record = table.play(&fixture, &mut |event| {
            match event {
                Event::Sent(seat, line) if seat == own && seen.start_line.is_empty() => {
                    seen.start_line = [line, b"\n"].concat();
                }
                Event::Ready { seat, reuse } if seat == own => {
                    (seen.was_ready, seen.offers_reuse) = (true, reuse)
                }
                Event::Moved(ply, _) if ply.seat == own && !ply.is_opening => seen.cpu_us.extend(ply.cpu_us),
                Event::Replaced(seat) if seat == own => seen.was_replaced = true,
                Event::Lingered(seat) if seat == own => seen.lingered = true,
                _ => {}
            }
            Ok(())
        })?;
        interrupt::check()?;
        self.appender.as_mut().map_or(Ok(()), |appender| appender.append(&record))?;
        Ok(Trial { scenario: scenario.clone(), record, seen })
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
            process.wait(process.meter.due())?;
            process.stderr.take_all();
        }
    }
}
