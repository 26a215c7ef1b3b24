//! The fork server: a process of this same program that forks the supervisors.
//!
//! Starting this program anew for each supervisor would be a third of the cost of a short game, and the
//! referee itself cannot safely fork, having threads. Each thread has its own fork server, so that a
//! supervisor begins on the cores to which that thread is held.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex};

use nix::errno::Errno;
use nix::sys::prctl;
use nix::unistd::{ForkResult, Pid, dup2_stderr, dup2_stdin, dup2_stdout, fork};

use super::machine::OWN_PROGRAM;
use super::{supervisor, sys};
use crate::sync::locked;

/// The first argument that makes this program a fork server.
const ARGUMENT: &str = "--internal-fork-server";

/// A supervisor's socket to the referee, its pipe for notices, and its bot's stdin, stdout and stderr.
pub type Descriptors = [OwnedFd; 5];

/// It outlasts its supervisors. A game's process may be passed on to another thread, so each has a share in it.
pub struct ForkServer {
    process: Mutex<Child>,
    socket: UnixStream,
}

thread_local! {
    static SERVER: RefCell<Option<Arc<ForkServer>>> = const { RefCell::new(None) };
}

/// Has a supervisor forked, and gives its id. It must be dismissed before the fork server is dropped.
pub fn new_supervisor(descriptors: Descriptors) -> io::Result<(Pid, Arc<ForkServer>)> {
    SERVER.with_borrow_mut(|kept| {
        let living = kept.take().filter(|server| matches!(locked(&server.process).try_wait(), Ok(None)));
        let server = living.map_or_else(|| ForkServer::spawn().map(Arc::new), Ok)?;
        sys::send_descriptors(&server.socket, &descriptors)?;
        let mut answer = [0; 4];
        (&server.socket).read_exact(&mut answer)?;
        *kept = Some(server.clone());
        match i32::from_ne_bytes(answer) {
            errno @ ..=0 => Err(Errno::from_raw(-errno).into()),
            id => Ok((Pid::from_raw(id), server)),
        }
    })
}

impl ForkServer {
    fn spawn() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let mut command = Command::new(OWN_PROGRAM);
        // In a group of their own, the supervisors do not get the terminal's Ctrl-C.
        command.arg0("bot-keeper").arg(ARGUMENT).process_group(0);
        let process =
            command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { process: Mutex::new(process), socket })
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both).and_then(|()| locked(&self.process).wait());
    }
}

/// If this process was started as a fork server, lives that life and gives its exit code. Every program that
/// plays games must call this first.
///
/// # Safety
/// The process must have no other thread.
pub unsafe fn run_if_asked() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|argument| argument == ARGUMENT)?;
    // SAFETY: the caller vouches for it.
    Some(if unsafe { run() }.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The fork server's whole life, and in its children a supervisor's. Its stdin is the socket to the referee.
///
/// # Safety
/// The process must have no other thread.
unsafe fn run() -> io::Result<()> {
    prctl::set_name(c"bot-keeper")?;
    let mut referee = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    loop {
        let received = sys::receive_descriptors(&referee);
        // Once the referee has gone, every supervisor is about to end, and is waited for.
        while let Ok(Some(_)) = sys::reap(received.is_err()) {}
        let [socket, notices, stdin, stdout, stderr]: Descriptors = received?;
        // SAFETY: there is one thread, so the child inherits no lock that is held.
        let answer = match unsafe { fork() } {
            Ok(ForkResult::Parent { child }) => child.as_raw(),
            Err(errno) => -(errno as i32),
            Ok(ForkResult::Child) => {
                dup2_stdin(stdin).and_then(|()| dup2_stdout(stdout)).and_then(|()| dup2_stderr(stderr))?;
                drop(referee);
                // SAFETY: a child of `fork` has one thread.
                return unsafe { supervisor::run(&socket.into(), notices.into()) };
            }
        };
        drop([socket, notices, stdin, stdout, stderr]);
        referee.write_all(&answer.to_ne_bytes())?;
    }
}
