//! The conversation with one bot's process, from `start` to `end`. No call here waits for the bot.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use super::fault::{Fault, Judged};
use super::free_time::FreeTime;
use super::message::{self, Message};
use super::seats::Times;
use super::{Event, Observer};
use crate::error::{Context, Error, Result};
use crate::game::{Protocol, reason};
use crate::plan::Fixture;
use crate::process::stderr::{SHOWN_LINES, Stderr, last_lines};
use crate::process::{Allowance, Launch, MAX_LINE, Process, shortage};
use crate::program::{Entrant, runtime};
use crate::settings::Setup;
use crate::{interrupt, json, text};

/// The CPU time, and the time asleep, in which a bot may finish after its input or output has ended.
const GRACE: Duration = Duration::from_millis(250);
/// What a later version might add to the end of a message, and send between two.
const ODD_FIELD: &[u8] = br#","later":{"text":"\"}\u00e9","ratio":-1.5e-3,"flags":[true,null]}"#;
const ODD_MESSAGE: &[u8] = b"{\"type\":\"news\",\"text\":\"none\"}\n";
const CANNOT_TALK: &str = "cannot talk to a bot";

pub struct Bot {
    pub entrant: Arc<Entrant>,
    pub process: Process,
    pub seat: usize,
    /// Whether it has offered `reuse`, and has not been at fault since.
    pub reusable: bool,
    /// Whether it has ever answered `ready`.
    pub has_played: bool,
    /// Whether it has forfeited or resigned this game.
    pub is_out: bool,
    pub protocol: Protocol,
    /// Whether it is a built-in bot that runs the program of a user's game.
    pub consults_rules: bool,
    /// Whether its stderr is read with each answer, and not only when the referee waits.
    pub is_followed: bool,
    /// The chance seeds of the games that it must not play again, since it may know their deals.
    pub seen_deals: HashSet<u64>,
    setup: Arc<Setup>,
    /// The CPU time that its next answer may take.
    budget_us: Option<u64>,
    free_time: FreeTime,
    is_asked: bool,
    /// Whether its input has been closed.
    is_leaving: bool,
    /// A fault that is yet to be heard. One on an opponent's turn is judged at its own.
    fault: Option<Fault>,
    /// The timeout of a bot that consults the rules. They may have spent its time on a traceback, so the timeout
    /// counts only if the bot does not fail while it leaves.
    pending_timeout: Option<Fault>,
    stderr: Stderr,
    /// The last line from it.
    heard: Vec<u8>,
}

impl Bot {
    pub fn launch(entrant: &Arc<Entrant>, launch: &Launch, seat: usize, setup: &Arc<Setup>) -> Result<Self> {
        entrant.require_unchanged()?;
        tracing::debug!(bot = entrant.name, argv = ?launch.argv, "launching");
        Ok(Self {
            entrant: entrant.clone(),
            process: Process::launch(launch, &setup.host)?,
            seat,
            reusable: false,
            has_played: false,
            is_out: false,
            protocol: Protocol::One,
            consults_rules: false,
            is_followed: false,
            seen_deals: HashSet::new(),
            setup: setup.clone(),
            budget_us: None,
            free_time: FreeTime::default(),
            is_asked: false,
            is_leaving: false,
            fault: None,
            pending_timeout: None,
            stderr: Stderr::default(),
            heard: Vec::new(),
        })
    }

    /// Whether its process can be given another game.
    pub fn can_play_again(&self) -> bool {
        self.reusable && !self.setup.fresh && shortage::has_time_for_another_game(self.process.meter.total())
    }

    /// Whether its process may be given this game.
    pub fn may_play(&self, fixture: &Fixture) -> bool {
        let consults_other_rules =
            self.entrant.built_in().is_some() && !self.setup.has_game_of(&fixture.setup);
        !self.seen_deals.contains(&fixture.chance_seed) && !consults_other_rules
    }

    /// Makes a process that has played before ready for another game.
    pub fn reseat(&mut self, seat: usize, setup: &Arc<Setup>) -> Result<()> {
        self.seat = seat;
        self.is_out = false;
        self.setup = setup.clone();
        self.stderr = Stderr::default();
        self.process.meter.begin_game()
    }

    /// Sets the limits until its next answer.
    pub fn allow(&mut self, cpu_us: Option<u64>) -> Result<()> {
        self.budget_us = cpu_us;
        self.set_limits(cpu_us)
    }

    /// Is called again and again while a person thinks. Unless the bot is asked too, it does not pay for that time. If
    /// it keeps a core busy for long, the game fails: it must neither run on nor forfeit.
    pub fn wait_for_person(&mut self, now: Instant) -> Result<()> {
        if self.is_asked || self.is_out || !self.process.is_alive() || self.setup.no_clock {
            return Ok(());
        } else if !self.free_time.is_running() {
            self.set_limits(None)?;
        }
        self.free_time.count(now, self.process.meter.total());
        let move_ms = self.entrant.move_ms.or(self.setup.limits.move_ms).unwrap_or_default();
        let Some(used) = self.free_time.excess(Duration::from_millis(move_ms)) else { return Ok(()) };
        Err(Error::input(format!(
            "{} has used {} of CPU time while a person was thinking, so the game is stopped and does not count",
            text::plain(&self.entrant.name),
            text::duration(used)
        )))
    }

    /// From now on it pays for its time again.
    pub fn end_free_time(&mut self) -> Result<()> {
        if !self.free_time.is_running() {
            return Ok(());
        }
        self.free_time.stop();
        if !self.process.is_alive() {
            return Ok(());
        } else if let Err(fault) = self.settle()? {
            self.fault.get_or_insert(fault.during("it was not its turn"));
        }
        self.set_limits(self.budget_us)
    }

    fn set_limits(&mut self, cpu_us: Option<u64>) -> Result<()> {
        let limited = Allowance {
            cpu: cpu_us.map(Duration::from_micros),
            idle: self.setup.limits.idle_ms.map(Duration::from_millis),
            memory: self.setup.limits.memory_bytes,
        };
        self.process.meter.allow(if self.setup.no_clock { Allowance::default() } else { limited })
    }

    /// Sends `start`. A new process may well say that it is ready before it has read anything.
    pub fn greet(&mut self, line: &[u8], observer: Observer) -> Result<()> {
        if self.has_played {
            self.object_to_unasked(observer)?;
        }
        self.begin_asking();
        self.send(line, observer)
    }

    /// Sends a turn, unless the bot has been at fault since its last answer.
    pub fn ask(&mut self, line: &[u8], observer: Observer) -> Result<()> {
        self.end_free_time()?;
        self.object_to_unasked(observer)?;
        observer(Event::Pondered(self.seat, self.process.meter.used()))?;
        self.begin_asking();
        if self.fault.is_none() {
            self.send_after_news(line, observer)?;
            self.process.read_early().system(CANNOT_TALK)?;
        }
        Ok(())
    }

    fn begin_asking(&mut self) {
        self.is_asked = true;
        self.stderr.end_burst();
        self.process.meter.ask(Instant::now());
    }

    fn object_to_unasked(&mut self, observer: Observer) -> Result<()> {
        self.process.stdout.fill().system(CANNOT_TALK)?;
        if self.fault.is_none()
            && let Some(unasked) = self.next_message(observer)?
        {
            let objection = || self.objection("was not expected: a bot must answer each turn exactly once");
            self.fault = Some(unasked.err().unwrap_or_else(objection));
        }
        Ok(())
    }

    /// For `turn` and `end`. No version would send anything ahead of `start`, or between `more` and its reply.
    pub fn send_after_news(&mut self, line: &[u8], observer: Observer) -> Result<()> {
        if self.setup.odd_messages {
            self.write(ODD_MESSAGE, observer)?;
        }
        self.send(line, observer)
    }

    pub fn send(&mut self, line: &[u8], observer: Observer) -> Result<()> {
        match line.strip_suffix(b"}\n").filter(|_| self.setup.odd_messages) {
            Some(fields) => self.write(&[fields, ODD_FIELD, b"}\n"].concat(), observer),
            None => self.write(line, observer),
        }
    }

    fn write(&mut self, line: &[u8], observer: Observer) -> Result<()> {
        observer(Event::Sent(self.seat, line.trim_ascii_end()))?;
        self.process.stdin.send(line).system(CANNOT_TALK)
    }

    /// Serves its pipes after a wait, and holds it to its limits.
    pub fn tend(&mut self, now: Instant, observer: Observer) -> Result<()> {
        self.process.serve().map_err(|error| error.of_bot(&self.entrant.name))?;
        self.pass_on_stderr(observer)?;
        if !self.process.is_alive() || self.is_leaving {
            return Ok(());
        }
        let Some(breach) = self.process.meter.check(now)? else { return Ok(()) };
        let fault = Fault::breach(breach);
        if self.consults_rules && self.is_asked && fault.reason == reason::TIMEOUT {
            self.pending_timeout = Some(fault);
            self.ask_to_leave();
            return Ok(());
        }
        self.process.kill();
        self.reusable = false;
        self.fault.get_or_insert(match (self.is_asked, fault.reason) {
            (false, _) => fault.during("it was not its turn"),
            (true, reason::STALLED) if self.process.stdin.blocked().is_some() => fault.for_not_reading(),
            (true, reason::STALLED) => fault.with_stall_hint(self.process.stdout.take_all()),
            (true, _) => fault,
        });
        Ok(())
    }

    /// Its next message or its fault, if it is asked and has one by now.
    pub fn poll(&mut self, observer: Observer) -> Result<Option<Judged<Message>>> {
        if !self.is_asked {
            return Ok(None);
        }
        let heard = self.listen(observer)?;
        if !matches!(heard, None | Some(Ok(Message::More { .. }))) {
            self.stop_asking();
        }
        if self.is_followed && heard.is_some() {
            self.take_last_words(observer)?;
        }
        Ok(heard)
    }

    pub fn stop_asking(&mut self) {
        self.is_asked = false;
        self.process.meter.stop_waiting();
    }

    fn listen(&mut self, observer: Observer) -> Result<Option<Judged<Message>>> {
        if let Some(fault) = self.fault.take() {
            return Ok(Some(Err(fault)));
        }
        while !self.is_leaving {
            // Nothing is heard from a bot that is behind with its reading, or requests could pile up.
            let is_behind = self.process.stdin.blocked().is_some();
            if !is_behind && let Some(message) = self.next_message(observer)? {
                return Ok(Some(message));
            } else if self.process.is_alive() && self.process.stdout.open().is_some() {
                return Ok(None);
            } else if is_behind || !self.process.stdout.fill().system(CANNOT_TALK)? {
                self.ask_to_leave();
            }
        }
        if !self.has_left(observer)? {
            return Ok(None);
        }
        if self.process.is_alive() {
            self.process.kill();
        }
        Ok(Some(Err(self.fault_for_leaving())))
    }

    fn fault_for_leaving(&mut self) -> Fault {
        let has_failed = self.process.status.is_some_and(|status| !status.success());
        match self.pending_timeout.take() {
            Some(timeout) if !has_failed => timeout,
            _ => Fault::crash(self.process.status),
        }
    }

    /// The next message among the lines that have come.
    fn next_message(&mut self, observer: Observer) -> Result<Option<Judged<Message>>> {
        while let Some(line) = self.process.stdout.take_line(MAX_LINE) {
            observer(Event::Heard(self.seat, line))?;
            let content = json::content(line);
            if line.len() > MAX_LINE {
                return Ok(Some(Err(Fault::endless_line(line))));
            } else if !content.is_empty() {
                content.clone_into(&mut self.heard);
                // A board game's moves are those of protocol 1, even from a bot that is sent protocol 2.
                let moves = if self.setup.has_board() { Protocol::One } else { Protocol::Two };
                return Ok(Some(
                    message::parse(content, moves).map_err(|why| Fault::protocol(content, &why)),
                ));
            }
        }
        Ok(None)
    }

    /// A fault for the last line heard. `why` goes on from "which".
    pub fn objection(&self, why: &str) -> Fault {
        Fault::protocol(&self.heard, why)
    }

    /// Stops the clock on an answer.
    pub fn settle(&mut self) -> Result<Judged<Times>> {
        Ok(match self.process.meter.settle()? {
            Ok((cpu, wall)) => Ok(Times { cpu_us: cpu.as_micros() as u64, wall_us: wall.as_micros() as u64 }),
            Err(breach) => {
                self.process.kill();
                Err(Fault::breach(breach))
            }
        })
    }

    fn pass_on_stderr(&mut self, observer: Observer) -> Result<()> {
        let fresh = self.process.stderr.take_all();
        if fresh.is_empty() {
            return Ok(());
        }
        self.stderr.add(fresh);
        observer(Event::Stderr(self.seat, fresh))
    }

    fn take_last_words(&mut self, observer: Observer) -> Result<()> {
        self.process.stderr.fill().system(CANNOT_TALK)?;
        self.pass_on_stderr(observer)
    }

    /// Closes its input, and gives it a moment from now to end by itself.
    pub fn ask_to_leave(&mut self) {
        self.reusable = false;
        self.is_leaving = true;
        self.process.stdin.close();
        self.process.meter.extend(GRACE);
    }

    /// Whether it has ended, or that moment has passed. What is left of it is then killed.
    pub fn has_left(&mut self, observer: Observer) -> Result<bool> {
        self.process.stdout.take_all();
        if self.process.is_alive() && self.process.meter.check(Instant::now())?.is_none() {
            return Ok(false);
        }
        self.process.release();
        self.take_last_words(observer).map(|()| true)
    }

    /// Completes a fault's evidence, or fails if the cause may lie outside the bot.
    pub fn convict(&mut self, mut fault: Fault, observer: Observer) -> Result<Fault> {
        self.reusable = false;
        self.entrant.require_unchanged()?;
        self.take_last_words(observer)?;
        fault.evidence.stderr = self.stderr.evidence();
        if self.consults_rules && [reason::CRASH, reason::STALLED].contains(&fault.reason) {
            interrupt::check()?;
            let stderr = text::plain_lines(&last_lines(&fault.evidence.stderr, 2 * SHOWN_LINES), "  | ");
            let what = if fault.reason == reason::CRASH { "failed" } else { "did not answer" };
            let (game, name) = (self.setup.game.name(), &self.entrant.name);
            return Err(Error::Game(format!(
                "the game {game} {what} in a search by {name}, and no bot is to blame.\n{stderr}"
            )));
        }
        let may_be_hindered = match fault.reason {
            reason::CRASH | reason::STALLED => true,
            // A runtime that cannot start may say so on stdout.
            reason::PROTOCOL => !self.heard.starts_with(b"{"),
            _ => false,
        };
        if !may_be_hindered {
            return Ok(fault);
        }
        let output =
            format!("{}\n{}", fault.evidence.line.as_deref().unwrap_or_default(), fault.evidence.stderr);
        if runtime::has_filled_heap(&output) {
            return Ok(fault.with_full_heap());
        }
        self.rule_out_other_causes(&output)?;
        Ok(fault.with_advice(self.setup.host.sandbox.as_ref().and_then(|sandbox| sandbox.explain(&output))))
    }

    fn rule_out_other_causes(&mut self, output: &str) -> Result<()> {
        let signal = self.process.status.and_then(|status| status.signal());
        if matches!(signal, Some(Signal::SIGTERM | Signal::SIGINT | Signal::SIGHUP | Signal::SIGKILL)) {
            // A batch system or a shutdown signals every process in turn. Ours may be on its way.
            std::thread::sleep(GRACE);
            interrupt::check()?;
        }
        let Some(cause) = self.process.outside_cause(output, ".".as_ref()) else { return Ok(()) };
        Err(Error::System(format!("{} failed while {cause}. The game does not count", self.entrant.name)))
    }
}
