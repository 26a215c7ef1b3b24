//! The conversation with one bot's process, from `start` to `end`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use referee_protocol::ToBot;
use referee_rules::Player;

use super::forfeit::{Forfeit, Judged};
use super::message::{self, Message};
use super::stderr::Stderr;
use super::{Event, Observer, Setup};
use crate::entrant::{Entrant, runtime};
use crate::error::{Context, Error, Result};
use crate::log::reason;
use crate::process::{Allowance, Launch, MAX_LINE, Process, Sandbox, shortage};
use crate::{interrupt, json};

/// The CPU time, and the time asleep, in which a bot may finish after its input or output has ended.
const GRACE: Duration = Duration::from_millis(250);
/// What a later version might add to the end of a message, and send between two.
const ODD_FIELD: &[u8] = br#","later":{"text":"\"}\u00e9","ratio":-1.5e-3,"flags":[true,null]}"#;
const ODD_MESSAGE: &[u8] = b"{\"type\":\"news\",\"text\":\"none\"}\n";

/// Whoever waits for a game.
pub struct Audience<'a> {
    pub observer: Observer<'a>,
    pub stop: &'a AtomicBool,
}

impl Audience<'_> {
    pub fn tell(&mut self, event: Event) -> Result<()> {
        (self.observer)(event)
    }

    pub fn require_interest(&self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { interrupt::check() }
    }
}

pub struct Bot {
    pub entrant: Arc<Entrant>,
    pub process: Process,
    pub player: Player,
    /// Whether it has offered `reuse`, and has not been at fault since.
    pub reusable: bool,
    /// A fault on the opponent's turn, which is judged at its own.
    fault: Option<Forfeit>,
    stderr: Stderr,
    sandbox: Option<Sandbox>,
    odd_messages: bool,
    /// The last line to it, and the last from it.
    sent: Vec<u8>,
    heard: Vec<u8>,
}

impl Bot {
    pub fn launch(entrant: &Arc<Entrant>, launch: &Launch, player: Player, setup: &Setup) -> Result<Self> {
        entrant.require_unchanged()?;
        shortage::require_own_time()?;
        tracing::debug!(bot = entrant.name, argv = ?launch.argv, "launching");
        Ok(Self {
            entrant: entrant.clone(),
            process: Process::launch(launch, &setup.host)?,
            player,
            reusable: false,
            fault: None,
            stderr: Stderr::default(),
            sandbox: setup.host.sandbox.clone(),
            odd_messages: setup.odd_messages,
            sent: Vec::new(),
            heard: Vec::new(),
        })
    }

    /// Makes a process that has played before ready for another game.
    pub fn reseat(&mut self, player: Player) -> Result<()> {
        shortage::require_own_time()?;
        self.player = player;
        self.stderr = Stderr::default();
        self.process.meter.begin_game()
    }

    pub fn send(&mut self, message: &ToBot, audience: &mut Audience) -> Result<()> {
        self.sent.clear();
        json::push_line(&mut self.sent, message).system("cannot write JSON")?;
        if self.odd_messages {
            let closing_brace = self.sent.len() - 2;
            self.sent.splice(closing_brace..closing_brace, ODD_FIELD.iter().copied());
            // No version would send anything ahead of `start`, or between `more` and its reply.
            if matches!(message, ToBot::Turn(_) | ToBot::End(_)) {
                audience.tell(Event::Sent(self.player, ODD_MESSAGE.trim_ascii_end()))?;
                self.process.stdin.send(ODD_MESSAGE).system("cannot talk to a bot")?;
            }
        }
        audience.tell(Event::Sent(self.player, &self.sent[..self.sent.len() - 1]))?;
        self.process.stdin.send(&self.sent).system("cannot talk to a bot")
    }

    /// Sends a message that needs a reply, unless the bot has been at fault since its last one.
    pub fn ask(&mut self, message: &ToBot, audience: &mut Audience) -> Result<Judged<()>> {
        if let Some(fault) = self.fault.take() {
            return Ok(Err(fault));
        }
        self.process.stdout.fill().system("cannot talk to a bot")?;
        if let Some(unasked) = self.next_message(audience)? {
            return Ok(unasked.and_then(|_| Err(self.objection("nobody asked for: a turn gets one answer"))));
        }
        self.process.meter.ask(Instant::now());
        self.stderr.end_burst();
        self.send(message, audience).map(Ok)
    }

    /// Waits for the reply to `start`, which both bots were sent together. Idling counts from now.
    pub fn await_reply(
        &mut self,
        other: Option<&mut Self>,
        audience: &mut Audience,
    ) -> Result<Judged<Message>> {
        if let Some(fault) = self.fault.take() {
            return Ok(Err(fault));
        }
        self.process.meter.ask(Instant::now());
        self.hear(other, audience)
    }

    /// A forfeit for the last line heard. `why` goes on from "which".
    pub fn objection(&self, why: &str) -> Forfeit {
        Forfeit::protocol(&self.heard, why)
    }

    /// The next message among the lines that have come.
    fn next_message(&mut self, audience: &mut Audience) -> Result<Option<Judged<Message>>> {
        while let Some(line) = self.process.stdout.take_line() {
            audience.tell(Event::Heard(self.player, line))?;
            let content = message::content(line);
            if line.len() > MAX_LINE {
                return Ok(Some(Err(Forfeit::endless_line(line))));
            } else if !content.is_empty() {
                content.clone_into(&mut self.heard);
                return Ok(Some(message::parse(content).map_err(|why| Forfeit::protocol(content, &why))));
            }
        }
        Ok(None)
    }

    /// Waits for the next message, while holding this bot and its opponent to their limits.
    pub fn hear(&mut self, mut other: Option<&mut Self>, audience: &mut Audience) -> Result<Judged<Message>> {
        loop {
            let is_behind = self.process.stdin.blocked().is_some();
            if !is_behind && let Some(message) = self.next_message(audience)? {
                return Ok(message);
            }
            if self.process.is_alive() && self.process.stdout.open().is_some() {
                self.wait(other.as_deref_mut(), audience)?;
            } else if is_behind || !self.process.stdout.fill().system("cannot talk to a bot")? {
                self.linger(other, audience)?;
                return Ok(Err(Forfeit::crash(self.process.status)));
            }
            if let Some(breach) = self.process.meter.check(Instant::now(), true)? {
                self.process.kill();
                let forfeit = Forfeit::breach(breach);
                let is_stall = forfeit.reason == reason::STALLED;
                return Ok(Err(if is_stall {
                    forfeit.with_stall_hint(self.process.stdout.take_all(), is_behind)
                } else {
                    forfeit
                }));
            }
        }
    }

    fn wait(&mut self, other: Option<&mut Self>, audience: &mut Audience) -> Result<()> {
        audience.require_interest()?;
        let mut other = other.filter(|other| other.process.is_alive());
        let due =
            other.iter().map(|other| other.process.meter.due()).fold(self.process.meter.due(), Instant::min);
        let waited = self.process.wait(other.as_mut().map(|other| &mut other.process), due);
        waited.map_err(|error| error.of_bot(&self.entrant.name))?;
        self.pass_on_stderr(audience)?;
        other.map_or(Ok(()), |other| other.supervise(audience))
    }

    /// Looks after a bot that is not being asked, while nobody else waits on pipes.
    pub fn tend(&mut self, audience: &mut Audience) -> Result<()> {
        self.process
            .stdin
            .flush()
            .and_then(|()| self.process.stderr.fill())
            .system("cannot talk to a bot")?;
        self.supervise(audience)
    }

    fn supervise(&mut self, audience: &mut Audience) -> Result<()> {
        self.pass_on_stderr(audience)?;
        if self.process.is_alive()
            && let Some(breach) = self.process.meter.check(Instant::now(), false)?
        {
            self.process.kill();
            self.fault = Some(Forfeit::breach(breach).during("its opponent was asked"));
            self.reusable = false;
        }
        Ok(())
    }

    fn pass_on_stderr(&mut self, audience: &mut Audience) -> Result<()> {
        let fresh = self.process.stderr.take_all();
        if fresh.is_empty() {
            return Ok(());
        }
        self.stderr.add(fresh);
        audience.tell(Event::Stderr(self.player, fresh))
    }

    /// Closes its input, and gives it a moment from now to end by itself.
    pub fn show_out(&mut self) {
        self.reusable = false;
        self.process.stdin.close();
        self.process.meter.extend(GRACE);
    }

    /// Waits for that moment, and kills what is left. False if the bot did not end by itself.
    pub fn linger(&mut self, mut other: Option<&mut Self>, audience: &mut Audience) -> Result<bool> {
        self.show_out();
        while self.process.is_alive() && self.process.meter.check(Instant::now(), true)?.is_none() {
            self.wait(other.as_deref_mut(), audience)?;
            self.process.stdout.take_all();
        }
        let has_left = !self.process.is_alive();
        self.process.release();
        self.last_words(audience).map(|()| has_left)
    }

    fn last_words(&mut self, audience: &mut Audience) -> Result<()> {
        self.process.stderr.fill().system("cannot talk to a bot")?;
        self.pass_on_stderr(audience)
    }

    /// Whether its process can be given another game.
    pub fn can_play_again(&self) -> bool {
        self.reusable && shortage::has_time_for_another_game(self.process.meter.total())
    }

    /// Completes a forfeit's evidence, or fails if the cause may lie outside the bot.
    pub fn convict(&mut self, mut forfeit: Forfeit, audience: &mut Audience) -> Result<Forfeit> {
        self.reusable = false;
        self.entrant.require_unchanged()?;
        self.last_words(audience)?;
        forfeit.evidence.stderr = self.stderr.evidence();
        let may_be_hindered = match forfeit.reason {
            reason::CRASH | reason::STALLED => true,
            // A runtime that cannot start may say so on stdout.
            reason::PROTOCOL => !self.heard.starts_with(b"{"),
            _ => false,
        };
        if !may_be_hindered {
            return Ok(forfeit);
        }
        let output =
            format!("{}\n{}", forfeit.evidence.line.as_deref().unwrap_or_default(), forfeit.evidence.stderr);
        if runtime::has_filled_heap(&output) {
            return Ok(forfeit.with_full_heap());
        }
        self.rule_out_other_causes(&output, audience)?;
        Ok(forfeit.with_advice(self.sandbox.as_ref().and_then(|sandbox| sandbox.explain(&output))))
    }

    fn rule_out_other_causes(&mut self, output: &str, audience: &Audience) -> Result<()> {
        let signal = self.process.status.and_then(|status| status.signal());
        if matches!(signal, Some(Signal::SIGTERM | Signal::SIGINT | Signal::SIGHUP | Signal::SIGKILL)) {
            // A batch system or a shutdown signals every process in turn. Ours may be on its way.
            std::thread::sleep(GRACE);
            audience.require_interest()?;
        }
        match self.process.outside_cause(output, ".".as_ref()) {
            None => Ok(()),
            Some(cause) => Err(Error::System(format!(
                "{} failed while {cause}. The game does not count",
                self.entrant.name
            ))),
        }
    }

    /// Sets the limits until its next reply.
    pub fn allow(&mut self, cpu_us: Option<u64>, setup: &Setup) {
        let limited = Allowance {
            cpu: cpu_us.map(Duration::from_micros),
            idle: setup.limits.idle_ms.map(Duration::from_millis),
            memory: setup.limits.memory_bytes,
        };
        self.process.meter.allow(if setup.no_clock { Allowance::default() } else { limited });
    }

    /// Stops the clock on a reply, and gives its CPU time and wall time in microseconds.
    pub fn settle(&mut self, thorough: bool) -> Result<Judged<(u64, u64)>> {
        if thorough {
            self.process.meter.scan_soon();
        }
        Ok(match self.process.meter.settle()? {
            Ok((cpu, wall)) => Ok((cpu.as_micros() as u64, wall.as_micros() as u64)),
            Err(breach) => {
                self.process.kill();
                Err(Forfeit::breach(breach))
            }
        })
    }
}
