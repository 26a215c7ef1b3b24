//! The few system calls that wait for the supervisor, as seccomp_unotify(2) describes.
//!
//! Only arguments that are passed by value are judged, so the program cannot change them afterwards.

use std::io::{self, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use nix::errno::Errno;
use nix::libc;
use nix::unistd::Pid;

use super::notices::Notice;
use crate::process::linux::{procfs, sys};

/// A gate whose program is yet to be started.
pub struct ClosedGate {
    pub(super) from_child: UnixStream,
    pub(super) has_listener: bool,
    pub(super) notices: PipeWriter,
}

impl ClosedGate {
    pub fn open(self, bot: Pid) -> io::Result<Gate> {
        let receive = || sys::receive_descriptors(&self.from_child).map(|[descriptor]| descriptor);
        let _own_proc = receive()?;
        let listener = self.has_listener.then(receive).transpose()?;
        Ok(Gate { listener, notices: self.notices, bot, _own_proc })
    }
}

pub struct Gate {
    listener: Option<OwnedFd>,
    notices: PipeWriter,
    bot: Pid,
    _own_proc: OwnedFd,
}

impl Gate {
    /// Readable when a call waits.
    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    /// Judges the call that waits, unless its caller has been interrupted or killed.
    pub fn answer(&self) {
        let Some(listener) = self.fd() else { return };
        let Ok(call) = sys::receive_call(listener) else { return };
        let [first, second, ..] = call.data.args;
        let verdict = if libc::c_long::from(call.data.nr) == libc::SYS_mmap {
            if Notice::SharedMapping(second).send(&self.notices) { Ok(()) } else { Err(Errno::ENOMEM) }
        } else {
            self.may_signal(first as i32)
        };
        let _ = sys::answer_call(listener, call.id, verdict);
    }

    /// `target` is as for kill(2): a process or a thread, 0 for the caller's group, -1 for all, or a group negated.
    fn may_signal(&self, target: i32) -> nix::Result<()> {
        if target == 0 || target == -self.bot.as_raw() {
            return Ok(());
        }
        let mut ancestor = target.checked_abs().ok_or(Errno::ESRCH)?;
        while ancestor > 1 {
            ancestor = procfs::stat(Pid::from_raw(ancestor)).ok().flatten().ok_or(Errno::ESRCH)?.parent;
            if ancestor == Pid::this().as_raw() {
                return Ok(());
            }
        }
        Err(Errno::EPERM)
    }
}
