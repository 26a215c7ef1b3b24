//! Stands in for a perf counter where there is none. A parent that ignores `SIGCHLD` leaves no record of its
//! children's time, but by ptrace(2) a process that has ended waits for its tracer first.

use std::collections::HashSet;
use std::io::PipeWriter;
use std::time::Duration;

use nix::libc;
use nix::sys::ptrace::{self, Options};
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;

use super::notices::Notice;
use crate::process::linux::sys;

pub struct Tracer {
    /// The processes and threads that have made their first stop, and are alive.
    traced: HashSet<Pid>,
    ended_cpu: Duration,
    notices: PipeWriter,
}

impl Tracer {
    pub fn new(notices: PipeWriter) -> Self {
        Self { traced: HashSet::new(), ended_cpu: Duration::ZERO, notices }
    }

    /// As [`sys::reap`] without blocking, but it also lets each traced thread that has stopped go on.
    pub fn reap(&mut self) -> nix::Result<Option<(Pid, i32)>> {
        while let Some(id) = sys::next_to_reap()? {
            // Only a process has such a clock, and only until it is reaped.
            let cpu = clock_getcpuclockid(id).and_then(|clock| clock.now());
            let Some((_, status)) = sys::reap_one(id)? else { continue };
            if libc::WIFSTOPPED(status) {
                self.resume(id, status);
                continue;
            }
            // An orphan can come by twice: as a traced process, and later as our child.
            if self.traced.remove(&id) {
                self.ended_cpu += cpu.map_or(Duration::ZERO, Duration::from);
                Notice::EndedCpu(self.ended_cpu).send(&self.notices);
            }
            return Ok(Some((id, status)));
        }
        Ok(None)
    }

    /// It can only fail for a thread that has been killed meanwhile.
    fn resume(&mut self, id: Pid, status: i32) {
        let is_first_stop = self.traced.insert(id);
        if is_first_stop {
            let births =
                Options::PTRACE_O_TRACEFORK | Options::PTRACE_O_TRACEVFORK | Options::PTRACE_O_TRACECLONE;
            let _ = ptrace::setoptions(id, births | Options::PTRACE_O_TRACEEXEC);
        }
        // A first stop and a birth are the kernel's doing. Any other stop is for a signal, which is handed on.
        let is_event = status >> 16 != 0;
        let signal = libc::WSTOPSIG(status);
        let is_ours = is_event || (is_first_stop && [libc::SIGSTOP, libc::SIGTRAP].contains(&signal));
        let _ = sys::resume(id, if is_ours { 0 } else { signal });
    }
}
