//! The pipes to a game's process. A failure of the game is an [`Error::Game`] of one sentence.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Patience;
use super::consulted::Unmetered;
use crate::error::{Context, Error, Result};
use crate::game::Meanwhile;
use crate::output::note;
use crate::process::stderr::Stderr;
use crate::process::{Allowance, Breach, ExitStatus, Launch, Process, shortage};
use crate::program::GameProgram;
use crate::{interrupt, json, text};

/// The greatest length of a line from a game.
const MAX_LINE: usize = 16 << 20;
pub const CANNOT_TALK: &str = "cannot talk to the game";

static ECHOES_STDERR: AtomicBool = AtomicBool::new(false);

/// Whether what games write to stderr is shown as it comes.
pub fn echo_stderr(is_on: bool) {
    ECHOES_STDERR.store(is_on, Ordering::Relaxed);
}

pub fn ended_early(status: ExitStatus) -> Error {
    Error::Game(format!("It ended with {status} before it answered."))
}

pub trait Channel: Send {
    fn send(&mut self, lines: &[u8]) -> Result<()>;

    /// No pipe holds less, so this much is written whole even while the game's answers wait.
    fn batch_bytes(&self) -> usize {
        4096
    }

    /// Waits for the next line that is not blank, and puts it in `line`.
    fn receive(&mut self, line: &mut Vec<u8>, meanwhile: Meanwhile) -> Result<()>;

    /// Whatever it has written since its last answer.
    fn unasked(&mut self) -> Result<&[u8]> {
        Ok(&[])
    }

    /// Ends the process, and gives the end of its stderr. It fails if the cause may lie outside the game.
    fn last_words(&mut self) -> Result<String> {
        Ok(String::new())
    }

    fn has_time_left(&self) -> bool {
        true
    }
}

/// How a game's processes are started.
pub enum Launcher {
    /// By the referee, which holds them to limits.
    Metered(Arc<GameProgram>, Patience),
    /// By a built-in bot, whose own limits then cover them.
    Unmetered(Launch),
}

impl Launcher {
    pub fn program(&self) -> Option<&GameProgram> {
        match self {
            Self::Metered(program, _) => Some(program),
            Self::Unmetered(_) => None,
        }
    }

    pub fn launch(&self) -> Result<(Box<dyn Channel>, &Launch)> {
        Ok(match self {
            Self::Metered(program, patience) => {
                (Box::new(Metered::new(program, *patience)?), program.launch()?)
            }
            Self::Unmetered(launch) => (Box::new(Unmetered::new(launch)?), launch),
        })
    }
}

struct Metered {
    program: Arc<GameProgram>,
    process: Process,
    allowance: Allowance,
    stderr: Stderr,
}

impl Metered {
    fn new(program: &Arc<GameProgram>, patience: Patience) -> Result<Self> {
        let allowance = Allowance {
            cpu: Some(Duration::from_millis(patience.cpu_ms)),
            idle: Some(Duration::from_millis(patience.idle_ms)),
            memory: program.memory(),
        };
        let process = Process::launch(program.launch()?, &program.host)?;
        Ok(Self { program: program.clone(), process, allowance, stderr: Stderr::default() })
    }

    fn take_stderr(&mut self) {
        let fresh = self.process.stderr.take_all();
        if !fresh.is_empty() {
            self.stderr.add(fresh);
            if ECHOES_STDERR.load(Ordering::Relaxed) {
                note!("{}", text::plain_lines(&String::from_utf8_lossy(fresh), "the game | "));
            }
        }
    }

    /// Whether there was a whole line.
    fn take_line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        while let Some(next) = self.process.stdout.take_line(MAX_LINE) {
            if next.len() > MAX_LINE {
                return Err(Error::Game(format!(
                    "It wrote more than {} MiB without a newline.",
                    MAX_LINE >> 20
                )));
            }
            json::content(next).clone_into(line);
            if !line.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Channel for Metered {
    fn send(&mut self, lines: &[u8]) -> Result<()> {
        self.stderr.end_burst();
        self.process.stdin.send(lines).system(CANNOT_TALK)
    }

    /// Its writes never block.
    fn batch_bytes(&self) -> usize {
        48 << 10
    }

    fn receive(&mut self, line: &mut Vec<u8>, meanwhile: Meanwhile) -> Result<()> {
        self.process.meter.renew(self.allowance);
        let mut has_waited = false;
        while !self.take_line(line)? {
            // The wait leaves stdout alone while stdin is full, and a game may fill both.
            let is_stuck = self.process.status.is_some() || self.process.stdin.blocked().is_some();
            if is_stuck && self.process.stdout.fill().system(CANNOT_TALK)? && self.take_line(line)? {
                break;
            }
            if let Some(status) = self.process.status {
                return Err(ended_early(status));
            }
            if std::mem::replace(&mut has_waited, true) {
                interrupt::check()?;
                meanwhile()?;
                self.process.wait()?;
            } else if !self.process.read_early().system(CANNOT_TALK)? {
                self.process.wait()?;
            }
            self.take_stderr();
            if let Some(breach) = self.process.meter.check(Instant::now())? {
                let advice = match breach {
                    Breach::Cpu { .. } => {
                        " Look for a loop that never ends. If the rules need that long, --game-time allows more."
                    }
                    Breach::Idle { .. } => {
                        " Does it end each line with a newline, and flush stdout? --idle-time allows more."
                    }
                    _ => "",
                };
                return Err(Error::Game(format!("It did not answer: it {breach}.{advice}")));
            }
        }
        Ok(())
    }

    fn unasked(&mut self) -> Result<&[u8]> {
        self.process.stdout.fill().system(CANNOT_TALK)?;
        Ok(self.process.stdout.take_all().trim_ascii())
    }

    fn last_words(&mut self) -> Result<String> {
        self.process.stderr.fill().system(CANNOT_TALK)?;
        self.take_stderr();
        let words = self.stderr.evidence();
        self.program.launch()?;
        if let Some(cause) = self.process.outside_cause(&words, ".".as_ref()) {
            return Err(Error::System(format!("the game failed while {cause}")));
        }
        let advice = self.program.host.sandbox.as_ref().and_then(|sandbox| sandbox.explain(&words));
        Ok(words + &advice.unwrap_or_default())
    }

    fn has_time_left(&self) -> bool {
        shortage::has_time_for_another_game(self.process.meter.total())
    }
}
