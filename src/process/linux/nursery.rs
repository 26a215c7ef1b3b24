//! The nursery: a process of this same program that forks the keepers.
//!
//! Starting this program anew for each keeper would be a third of the cost of a short game, and the referee
//! itself cannot safely fork, having threads. Each thread has its own nursery, so that a keeper begins on the
//! cores to which that thread is held.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::errno::Errno;
use nix::sys::prctl;
use nix::unistd::{Pid, dup2_stderr, dup2_stdin, dup2_stdout};

use super::machine::OWN_PROGRAM;
use super::{keeper, sys};

/// The first argument that makes this program a nursery.
pub const ARGUMENT: &str = "--internal-nursery";

/// A keeper's socket to the referee, and its bot's stdin, stdout and stderr.
pub type Descriptors = [OwnedFd; 4];

struct Nursery {
    process: Child,
    socket: UnixStream,
}

thread_local! {
    static NURSERY: RefCell<Option<Nursery>> = const { RefCell::new(None) };
}

/// Has a keeper forked, and gives its id. It must be dismissed before this thread ends.
pub fn new_keeper(descriptors: Descriptors) -> io::Result<Pid> {
    NURSERY.with_borrow_mut(|kept| {
        let living = kept
            .take()
            .and_then(|mut nursery| matches!(nursery.process.try_wait(), Ok(None)).then_some(nursery));
        let mut nursery = living.map_or_else(Nursery::spawn, Ok)?;
        sys::send_descriptors(&nursery.socket, &descriptors)?;
        let mut answer = [0; 4];
        nursery.socket.read_exact(&mut answer)?;
        *kept = Some(nursery);
        match i32::from_ne_bytes(answer) {
            errno @ ..=0 => Err(Errno::from_raw(-errno).into()),
            id => Ok(Pid::from_raw(id)),
        }
    })
}

impl Nursery {
    fn spawn() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let mut command = Command::new(OWN_PROGRAM);
        // In a group of their own, the keepers do not get the terminal's Ctrl-C.
        command.arg0("bot-keeper").arg(ARGUMENT).process_group(0);
        let process =
            command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { process, socket })
    }
}

impl Drop for Nursery {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both).and_then(|()| self.process.wait());
    }
}

/// The nursery's whole life, and in its children a keeper's. Its stdin is the socket to the referee.
pub fn run() -> io::Result<()> {
    prctl::set_name(c"bot-keeper")?;
    let mut referee = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    loop {
        let received = sys::receive_descriptors(&referee);
        // Once the referee has gone, every keeper is about to end, and is waited for.
        while let Ok(Some(_)) = sys::reap(received.is_err()) {}
        let [socket, stdin, stdout, stderr] = received?;
        let answer = match sys::fork_keeper() {
            Ok(Some(keeper)) => keeper.as_raw(),
            Err(errno) => -(errno as i32),
            Ok(None) => {
                dup2_stdin(stdin).and_then(|()| dup2_stdout(stdout)).and_then(|()| dup2_stderr(stderr))?;
                drop(referee);
                return keeper::run(&socket.into());
            }
        };
        drop([socket, stdin, stdout, stderr]);
        referee.write_all(&answer.to_ne_bytes())?;
    }
}
