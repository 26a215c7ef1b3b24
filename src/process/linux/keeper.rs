//! The keeper: a small process of this same program between the referee and each bot.
//!
//! It adopts the bot's orphans, and kills them all when its socket to the referee closes, which also
//! happens if the referee is killed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::prctl;
use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::signalfd::SignalFd;
use nix::unistd::{Pid, dup2_stderr, dup2_stdin, dup2_stdout, getsid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::machine::OWN_PROGRAM;
use super::sandbox::Cell;
use super::{nursery, procfs, sys};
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
pub struct Keeper {
    pid: Pid,
    socket: BufReader<UnixStream>,
    /// Once it has ended: whether it cleared up.
    cleared: Option<bool>,
}

impl Keeper {
    pub fn spawn(stdin: PipeReader, stdout: PipeWriter, stderr: PipeWriter) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let pid = nursery::new_keeper([theirs.into(), stdin.into(), stdout.into(), stderr.into()])?;
        Ok(Self { pid, socket: BufReader::new(socket), cleared: None })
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

    /// Tells the keeper to kill the tree and leave.
    pub fn release(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Write);
    }

    /// Releases the keeper and waits for its end. False if it did not get to clear up.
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

impl Drop for Keeper {
    fn drop(&mut self) {
        self.dismiss();
    }
}

/// The keeper's whole life. Its stdin, stdout and stderr are the bot's.
pub fn run(socket: &UnixStream) -> io::Result<()> {
    send(socket, &keep(socket).map_or_else(|error| Report::Failed(error.to_string()), |()| Report::Cleared))
}

fn keep(socket: &UnixStream) -> io::Result<()> {
    prctl::set_child_subreaper(true)?;
    let endings = SigSet::from_iter([Signal::SIGCHLD, Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]);
    endings.thread_block()?;
    let Orders { launch, cell } = receive(BufReader::new(socket))?;

    let mut command = Command::new(&launch.argv[0]);
    command.args(&launch.argv[1..]).process_group(0);
    if launch.argv[0] == OWN_PROGRAM {
        command.arg0("referee");
    }
    if let Some(folder) = &launch.folder {
        command.current_dir(folder);
    }
    sys::before_exec(&mut command, || {
        // If the machine runs out of memory, the kernel should take a bot before anything else.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        Ok(SigSet::empty().thread_set_mask()?)
    });
    if let Some(cell) = &cell {
        if let Some(inner) = cell.enter(&launch)? {
            // The keeper goes on inside the namespaces, where its end kills everything.
            let_go_of_pipes()?;
            return Ok(nix::sys::wait::waitpid(inner, None).map(drop)?);
        }
        cell.confine(&launch, &mut command)?;
    }
    // Last, because a change of user resets it.
    sys::before_exec(&mut command, || Ok(prctl::set_pdeathsig(Signal::SIGKILL)?));
    command.envs(launch.env);

    let signals = SignalFd::new(&endings)?;
    let bot = match command.spawn() {
        Ok(child) => Pid::from_raw(child.id() as i32),
        Err(error) => match error.raw_os_error().filter(|&errno| errno != Errno::ECANCELED as i32) {
            Some(errno) => return send(socket, &Report::CannotRun(errno)),
            None => return Err(io::Error::other("the sandbox could not be closed around it")),
        },
    };
    let watched = let_go_of_pipes().and_then(|()| watch(socket, &signals, bot));
    // When the first process of a namespace ends, the kernel kills the others.
    if Pid::this().as_raw() != 1 {
        kill_descendants(bot)?;
    }
    watched
}

/// So that the referee sees the pipes end when the bot closes them.
fn let_go_of_pipes() -> io::Result<()> {
    let nothing = File::open("/dev/null")?;
    Ok(dup2_stdin(&nothing).and_then(|()| dup2_stdout(&nothing)).and_then(|()| dup2_stderr(&nothing))?)
}

/// Reaps orphans and reports the bot's end, until the referee or a signal says to stop.
fn watch(socket: &UnixStream, signals: &SignalFd, bot: Pid) -> io::Result<()> {
    loop {
        let mut sources = [socket.as_fd(), signals.as_fd()].map(|fd| PollFd::new(fd, PollFlags::POLLIN));
        poll(&mut sources, PollTimeout::NONE)?;
        if sources[0].any() != Some(false) {
            return Ok(());
        }
        // Inside a namespace the sender may be the bot, which must not be able to stop the run.
        if let Some(signal) = signals.read_signal()?
            && signal.ssi_signo != Signal::SIGCHLD as u32
            && Pid::this().as_raw() != 1
        {
            return Ok(());
        }
        while let Ok(Some((pid, status))) = sys::reap(false) {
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
