//! The referee's handle on one tree of processes, which dies when the handle is dropped.

use std::fmt;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::Signal;
use smallvec::SmallVec;

use super::linux::clock::Clock;
use super::linux::machine;
use super::linux::memory::{Confined, Memory};
use super::linux::sandbox::{Cell, Scratch};
use super::linux::shortage::Failure;
use super::linux::supervisor::{Orders, Report, Supervisor};
use super::linux::tree::Tree;
use super::meter::Meter;
use super::pipes::{Inbox, Outbox, never_block};
use super::{Host, Launch};
use crate::error::{Context, Error, Result};

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExitStatus(std::process::ExitStatus);

impl ExitStatus {
    pub fn success(self) -> bool {
        self.0.success()
    }

    /// The signal that ended the program, or that a shell reports for its child.
    pub fn signal(self) -> Option<Signal> {
        Signal::try_from(self.0.signal().or(self.0.code().map(|code| code - 128))?).ok()
    }
}

impl From<std::process::ExitStatus> for ExitStatus {
    fn from(status: std::process::ExitStatus) -> Self {
        Self(status)
    }
}

impl fmt::Display for ExitStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.code(), self.signal()) {
            (Some(code), _) => write!(f, "exit code {code}"),
            (None, Some(signal)) => write!(f, "signal {signal}"),
            (None, None) => self.0.fmt(f),
        }
    }
}

pub struct Process {
    pub stdin: Outbox,
    pub stdout: Inbox,
    pub stderr: Inbox,
    pub meter: Meter,
    /// Set once the first process has ended.
    pub status: Option<ExitStatus>,
    ready: Ready,
    killed: bool,
    program: String,
    supervisor: Supervisor,
    scratch: Option<PathBuf>,
    memory_kills_at_launch: u64,
}

#[derive(Clone, Copy)]
enum Channel {
    Stdin,
    Stdout,
    Stderr,
    Supervisor,
}

/// In the order in which they are served.
const CHANNELS: [Channel; 4] = [Channel::Stdout, Channel::Stderr, Channel::Stdin, Channel::Supervisor];

/// The pipes that one wait watches.
pub struct Watch<'a> {
    polled: SmallVec<[PollFd<'a>; 8]>,
    /// For each of them: where to note that it is ready, and as what.
    sources: SmallVec<[(&'a Ready, Channel); 8]>,
    until: Instant,
}

/// For each channel of a process, whether it is ready to be served.
type Ready = [std::cell::Cell<bool>; 4];

impl<'a> Watch<'a> {
    pub fn until(until: Instant) -> Self {
        Self { polled: SmallVec::new(), sources: SmallVec::new(), until }
    }

    /// The wait also ends when this process is due for a check.
    pub fn add(&mut self, process: &'a Process) {
        self.until = self.until.min(process.meter.due());
        for channel in CHANNELS {
            if let Some(interest) = process.interest(channel) {
                self.polled.push(interest);
                self.sources.push((&process.ready, channel));
            }
        }
    }

    /// Sleeps until a pipe is ready to be served, or the time has come.
    pub fn wait(mut self, now: Instant) -> Result<()> {
        match ppoll(&mut self.polled, Some(self.until.saturating_duration_since(now).into()), None) {
            Err(Errno::EINTR) => return Ok(()),
            result => result.system("cannot wait for a bot")?,
        };
        for (polled, &(ready, channel)) in self.polled.iter().zip(&self.sources) {
            ready[channel as usize].set(polled.any() != Some(false));
        }
        Ok(())
    }
}

impl Process {
    pub fn launch(launch: &Launch, host: &Host) -> Result<Self> {
        Self::start(launch, host).system("cannot start a process")
    }

    fn start(launch: &Launch, host: &Host) -> io::Result<Self> {
        let (stdin, their_stdin) = Outbox::new()?;
        let (stdout, their_stdout) = Inbox::new()?;
        let (stderr, their_stderr) = Inbox::new()?;
        let (notices, their_notices) = io::pipe()?;
        let cell = host.sandbox.as_ref().map(|sandbox| Cell::new(sandbox, launch)).transpose()?;
        let scratch = cell.as_ref().map(|cell| cell.scratch().to_owned());
        let watched = cell.as_ref().map(|cell| cell.watched(launch));
        let confined = cell.as_ref().map(|cell| {
            let is_open = !cell.has_namespaces() && !launch.is_build();
            Confined { open_scratch: is_open.then(|| cell.scratch().to_string_lossy().into()) }
        });
        never_block(&notices).and_then(|()| never_block(&their_notices))?;

        let strangers = Tree::strangers()?;
        let mut supervisor = Supervisor::spawn(their_notices, their_stdin, their_stdout, their_stderr)?;
        // The clock is attached while the supervisor still waits for its orders, so it misses nothing.
        let (tree, clock) =
            (Tree::new(supervisor.pid(), strangers)?, Clock::attach(host.clock, supervisor.pid())?);
        supervisor.order(&Orders { launch: launch.clone(), cell })?;
        Ok(Self {
            stdin,
            stdout,
            stderr,
            meter: Meter::new(tree, clock, Memory::new(confined), watched.map(|watched| (watched, notices)))?,
            status: None,
            ready: Ready::default(),
            killed: false,
            program: launch.argv[0].clone(),
            supervisor,
            scratch,
            memory_kills_at_launch: machine::memory_kills(),
        })
    }

    /// Waits for this process alone, at most until it is due for a check, and serves it.
    pub fn wait(&mut self) -> Result<()> {
        let mut watch = Watch::until(self.meter.due());
        watch.add(self);
        watch.wait(Instant::now())?;
        self.serve()
    }

    /// Reads what it has written since it was asked a moment ago, and says whether anything came on stdout.
    ///
    /// A quick program on our core has often answered before the write to it returns. This then costs less than a
    /// wait.
    pub fn read_early(&mut self) -> io::Result<bool> {
        let has_written = self.stdin.blocked().is_none() && self.stdout.fill()?;
        if has_written {
            self.stderr.fill()?;
        }
        Ok(has_written)
    }

    /// Of a program that is not being asked, only stdin and stderr are served, and the rest waits for its turn.
    fn interest(&self, channel: Channel) -> Option<PollFd<'_>> {
        let is_awaited = self.meter.is_awaited();
        let readable = match channel {
            Channel::Stdin => return Some(PollFd::new(self.stdin.blocked()?, PollFlags::POLLOUT)),
            // Nothing is heard from a bot that is behind with its reading, or requests could pile up.
            Channel::Stdout => self.stdout.open().filter(|_| is_awaited && self.stdin.blocked().is_none())?,
            Channel::Stderr => self.stderr.open()?,
            Channel::Supervisor => is_awaited.then(|| self.supervisor.fd())?,
        };
        Some(PollFd::new(readable, PollFlags::POLLIN))
    }

    /// Reads and writes what the last wait found ready.
    pub fn serve(&mut self) -> Result<()> {
        for channel in CHANNELS {
            let served = match channel {
                _ if !self.ready[channel as usize].take() => continue,
                Channel::Stdin => self.stdin.flush(),
                Channel::Stdout => self.stdout.fill().map(drop),
                Channel::Stderr => self.stderr.fill().map(drop),
                Channel::Supervisor => self.hear_supervisor().map(Ok)?,
            };
            served.system("cannot talk to a bot")?;
        }
        Ok(())
    }

    fn hear_supervisor(&mut self) -> Result<()> {
        const GONE: &str = "the process that looks after a bot was ended from outside";
        match self.supervisor.report().system(GONE)? {
            Report::Cleared => Err(Error::System(GONE.into())),
            Report::Ended(raw) => {
                self.status = Some(ExitStatus(ExitStatusExt::from_raw(raw)));
                self.stdin.close();
                Ok(())
            }
            Report::CannotRun(errno) => {
                Err(Errno::from_raw(errno)).context(format_args!("cannot run {}", self.program))
            }
            Report::Failed(why) => Err(Error::System(format!("cannot start a process: {why}"))),
        }
    }

    /// Kills the whole tree now. What it has written can still be read.
    pub fn kill(&mut self) {
        self.meter.kill_known();
        self.supervisor.dismiss();
        self.killed = true;
    }

    /// Kills a program that has failed in `folder`, with `output` as its last words. Gives a likelier cause than
    /// the program itself if there is one, going on from "while".
    pub fn outside_cause(&mut self, output: &str, folder: &Path) -> Option<String> {
        let tasks = self.meter.tasks();
        self.kill();
        let (signal, cpu) = (self.status.and_then(ExitStatus::signal), self.meter.total());
        Failure { signal, output, cpu, tasks, memory_kills: self.memory_kills_at_launch, folder }
            .outside_cause()
    }

    /// False once the first process is known to have ended.
    pub fn is_alive(&self) -> bool {
        self.status.is_none() && !self.killed
    }

    /// Lets the supervisor begin to clear up, so that several trees can end side by side.
    pub fn release(&mut self) {
        self.supervisor.release();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.supervisor.dismiss() {
            self.meter.kill_known();
            drop(self.scratch.take().map(Scratch));
        }
    }
}
