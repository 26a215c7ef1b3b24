//! The supervisor: a small process of this same program between the referee and each bot.
//!
//! It adopts the bot's orphans, and kills them all when its socket to the referee closes, which also
//! happens if the referee is killed.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::prctl;
use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::signalfd::SignalFd;
use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, Pid, dup2_stderr, dup2_stdin, dup2_stdout, fork, getsid, setpgid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::fork_server::{self, ForkServer};
use super::machine::OWN_PROGRAM;
use super::sandbox::{Cell, Gate, Tracer};
use super::{procfs, sys, ulimit};
use crate::process::Launch;

#[derive(Serialize, Deserialize)]
pub struct Orders {
    pub launch: Launch,
    pub cell: Option<Cell>,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    /// The first process ended with this raw status.
    Ended(i32),
    /// `exec` failed with this error number.
    CannotRun(i32),
    Failed(String),
    /// The last report: nothing of the tree is left.
    Cleared,
}

fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = Vec::new();
    crate::json::push_line(&mut line, message)?;
    socket.write_all(&line)
}

fn receive<T: DeserializeOwned>(mut socket: impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    if socket.read_line(&mut line)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_str(&line)?)
}

/// The referee's side.
pub struct Supervisor {
    pid: Pid,
    socket: BufReader<UnixStream>,
    /// Once it has ended: whether it cleared up.
    cleared: Option<bool>,
    _parent: Arc<ForkServer>,
}

impl Supervisor {
    /// `notices` is for the [`Gate`] and the [`Tracer`], and the other pipes are for the bot.
    pub fn spawn(
        notices: PipeWriter,
        stdin: PipeReader,
        stdout: PipeWriter,
        stderr: PipeWriter,
    ) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let descriptors = [theirs.into(), notices.into(), stdin.into(), stdout.into(), stderr.into()];
        let (pid, _parent) = fork_server::new_supervisor(descriptors)?;
        Ok(Self { pid, socket: BufReader::new(socket), cleared: None, _parent })
    }

    pub fn order(&mut self, orders: &Orders) -> io::Result<()> {
        send(self.socket.get_ref(), orders)
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    /// Readable when there is a report.
    pub fn fd(&self) -> BorrowedFd<'_> {
        self.socket.get_ref().as_fd()
    }

    pub fn report(&mut self) -> io::Result<Report> {
        receive(&mut self.socket)
    }

    /// Tells the supervisor to kill the tree and leave.
    pub fn release(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Write);
    }

    /// Releases the supervisor and waits for its end. False if it did not get to clear up.
    pub fn dismiss(&mut self) -> bool {
        if self.cleared.is_none() {
            self.release();
            // A bot outside the sandbox can have stopped it. To any other process this signal is harmless.
            let _ = kill(self.pid, Signal::SIGCONT);
            self.cleared =
                Some(matches!(std::iter::from_fn(|| self.report().ok()).last(), Some(Report::Cleared)));
        }
        self.cleared == Some(true)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.dismiss();
    }
}

/// The supervisor's whole life. Its stdin, stdout and stderr are the bot's.
///
/// # Safety
/// The process must have no other thread.
pub unsafe fn run(socket: &UnixStream, notices: PipeWriter) -> io::Result<()> {
    // SAFETY: as the caller promises.
    let report = match unsafe { supervise(socket, notices) } {
        Ok(()) => Report::Cleared,
        Err(error) => Report::Failed(error.to_string()),
    };
    send(socket, &report)
}

/// # Safety
/// The process must have no other thread.
unsafe fn supervise(socket: &UnixStream, notices: PipeWriter) -> io::Result<()> {
    prctl::set_child_subreaper(true)?;
    let endings = SigSet::from_iter([Signal::SIGCHLD, Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]);
    endings.thread_block()?;
    let Orders { launch, cell } = receive(BufReader::new(socket))?;

    let scratch = cell.as_ref().map(Cell::make_scratch).transpose()?;
    if let Some(cell) = cell.as_ref().filter(|cell| cell.has_namespaces()) {
        cell.unshare_processes()?;
        // SAFETY: there is one thread, so the child inherits no lock that is held.
        if let ForkResult::Parent { child } = unsafe { fork() }? {
            // The supervisor goes on inside the namespaces, where its end kills everything.
            let_go_of_pipes()?;
            return Ok(waitpid(child, None).map(drop)?);
        }
        // The half that stays outside removes it.
        std::mem::forget(scratch);
    }

    // If the machine runs out of memory, the kernel should take a bot before anything else. Children inherit this.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let mut command = command(&launch, cell.as_ref());
    let tracer = cell.as_ref().filter(|cell| cell.is_traced()).map(|_| notices.try_clone()).transpose()?;
    let (mut confinement, gate) = cell.map(|cell| cell.prepare(&launch, notices)).transpose()?.unzip();
    let prepare = move || {
        SigSet::empty().thread_set_mask()?;
        match confinement.take() {
            Some(confinement) => confinement.apply().map_err(|_| Errno::ECANCELED)?,
            None => setpgid(Pid::this(), Pid::this())?,
        }
        // Last, because a change of user resets it.
        Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
    };
    // SAFETY: there is one thread, so between `fork` and `exec` the child may do anything, even allocate.
    unsafe { command.pre_exec(prepare) };

    let signals = SignalFd::new(&endings)?;
    let bot = match command.spawn() {
        Ok(child) => Pid::from_raw(child.id() as i32),
        Err(error) => match error.raw_os_error().filter(|&errno| errno != Errno::ECANCELED as i32) {
            Some(errno) => return send(socket, &Report::CannotRun(errno)),
            None => return Err(io::Error::other("the sandbox could not be set up for it")),
        },
    };
    let watched = let_go_of_pipes()
        .and_then(|()| gate.map(|gate| gate.open(bot)).transpose())
        .and_then(|gate| watch(socket, &signals, bot, gate, tracer.map(Tracer::new)));
    // When the first process of a namespace ends, the kernel kills the others.
    if Pid::this().as_raw() != 1 {
        kill_descendants(bot)?;
    }
    watched
}

fn command(launch: &Launch, cell: Option<&Cell>) -> Command {
    let mut command = Command::new(&launch.argv[0]);
    if launch.argv[0] == OWN_PROGRAM {
        command.arg0("referee");
    }
    if let Some(folder) = &launch.folder {
        command.current_dir(folder);
    }
    let mut java_options = Vec::new();
    if let Some(cell) = cell {
        command.env_clear().envs(cell.environment());
        java_options.push(format!("-Djava.io.tmpdir={}", cell.scratch().display()));
    }
    if ulimit::is_address_space_tight() {
        // Otherwise each thread reserves 64 MiB, and Java over 1 GiB, that they never use.
        command.env("MALLOC_ARENA_MAX", "1");
        java_options
            .extend(["-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=64m"].map(String::from));
    }
    // The variable reaches a Java that a script starts, but Java remarks on it, in the bot's stderr.
    match Path::new(&launch.argv[0]).file_name().and_then(|name| name.to_str()) {
        _ if java_options.is_empty() => &mut command,
        Some("java") => command.args(java_options),
        Some("javac") => command.args(java_options.iter().map(|option| format!("-J{option}"))),
        _ => command.env("JAVA_TOOL_OPTIONS", crate::text::shell_line(&java_options)),
    };
    command.args(&launch.argv[1..]).envs(launch.env.iter().cloned());
    command
}

/// So that the referee sees the pipes end when the bot closes them.
fn let_go_of_pipes() -> io::Result<()> {
    let nothing = File::open("/dev/null")?;
    Ok(dup2_stdin(&nothing).and_then(|()| dup2_stdout(&nothing)).and_then(|()| dup2_stderr(&nothing))?)
}

/// Reaps orphans, keeps the gate and reports the bot's end, until the referee or a signal says to stop.
fn watch(
    socket: &UnixStream,
    signals: &SignalFd,
    bot: Pid,
    mut gate: Option<Gate>,
    mut tracer: Option<Tracer>,
) -> io::Result<()> {
    loop {
        let sources = [socket.as_fd(), signals.as_fd()].into_iter().chain(gate.as_ref().and_then(Gate::fd));
        let mut sources: Vec<_> = sources.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        poll(&mut sources, PollTimeout::NONE)?;
        let events =
            |at: usize| sources.get(at).and_then(PollFd::revents).filter(|events| !events.is_empty());
        let (is_dismissed, is_signalled, at_gate) = (events(0).is_some(), events(1).is_some(), events(2));
        if is_dismissed {
            return Ok(());
        }
        match (at_gate, &gate) {
            (Some(events), Some(gate)) if events.contains(PollFlags::POLLIN) => gate.answer(),
            // The last confined process has ended.
            (Some(_), _) => gate = None,
            (None, _) => {}
        }
        if !is_signalled {
            continue;
        }
        // Inside a namespace the sender may be the bot, which must not be able to stop the run.
        if let Some(signal) = signals.read_signal()?
            && signal.ssi_signo != Signal::SIGCHLD as u32
            && Pid::this().as_raw() != 1
        {
            return Ok(());
        }
        while let Ok(Some((pid, status))) = tracer.as_mut().map_or_else(|| sys::reap(false), Tracer::reap) {
            if pid == bot {
                send(socket, &Report::Ended(status))?;
            }
        }
    }
}

/// Kills our children, and the orphans that this makes our children, until there are none.
fn kill_descendants(bot: Pid) -> io::Result<()> {
    let mut is_first_round = true;
    loop {
        loop {
            match sys::reap(false) {
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(_) => return Ok(()),
            }
        }
        // Most bots are one process, which needs no search.
        let candidates = match std::mem::take(&mut is_first_round) {
            true => vec![bot],
            false => procfs::processes()?.into_iter().map(|(pid, _)| pid).collect(),
        };
        let mut killed = false;
        for pid in candidates {
            if let Some(stat) = procfs::stat(pid)?.filter(|stat| stat.parent == Pid::this().as_raw()) {
                // A group dies at one stroke, which also ends processes that fork faster than we list.
                // In our own session a child could have joined a stranger's group, so there we are careful.
                let group = Pid::from_raw(stat.group);
                if group == bot
                    || group == pid
                    || getsid(Some(pid)).is_ok_and(|session| Ok(session) != getsid(None))
                {
                    let _ = killpg(group, Signal::SIGKILL);
                }
                killed |= kill(pid, Signal::SIGKILL).is_ok();
            }
        }
        if killed {
            let _ = sys::reap(true);
        } else {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}
