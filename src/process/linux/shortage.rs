//! Tells a program's own failure from one that the machine or its limits have caused.

use std::path::Path;
use std::time::Duration;

use nix::sys::signal::Signal;
use nix::sys::statvfs::statvfs;
use nix::time::ClockId;

use super::machine;
use super::sandbox::MAX_TASKS;
use super::ulimit::{self, CPU_TIME, Ulimit};
use crate::error::{Error, Result};

/// Room for what a program with a few threads tried to get just before it failed.
const TASKS: usize = 32;
const BYTES: u64 = 16 << 20;

/// What is known of a program that has failed, and whose processes have ended.
pub struct Failure<'a> {
    pub signal: Option<Signal>,
    /// Its last output.
    pub output: &'a str,
    /// All the CPU time of its processes, and how many processes and threads they were.
    pub cpu: Duration,
    pub tasks: usize,
    /// [`machine::memory_kills`] when it was started.
    pub memory_kills: u64,
    /// Where it ran.
    pub folder: &'a Path,
}

impl Failure<'_> {
    /// A likelier cause than the program itself, going on from "while".
    pub fn outside_cause(&self) -> Option<String> {
        if let Some(limit) = ulimit::ALL.iter().find(|limit| limit.is_tight() && self.may_have_met(limit)) {
            return Some(format!("{limit}, which it may have reached; raise that limit"));
        }
        let lacking = self.lacking()?;
        Some(format!("the machine was out of {lacking}; try fewer --jobs"))
    }

    fn may_have_met(&self, limit: &Ulimit) -> bool {
        if limit.resource == CPU_TIME.resource {
            // The kernel counts this limit by sampling at timer ticks, which under load can be a quarter off.
            return limit.value().is_some_and(|seconds| self.cpu > Duration::from_secs(seconds) / 2);
        }
        let output = self.output.to_lowercase();
        self.signal.is_some_and(|signal| limit.signals.contains(&signal))
            || limit.words.iter().any(|word| output.contains(word))
    }

    fn lacking(&self) -> Option<&'static str> {
        let is_full = |folder: &Path| {
            statvfs(folder).is_ok_and(|disk| {
                disk.blocks() > 0 && disk.blocks_available() * disk.fragment_size() < 1 << 16
            })
        };
        let is_killed = self.signal == Some(Signal::SIGKILL) || self.output.to_lowercase().contains("killed");
        let can_start_thread = || std::thread::Builder::new().spawn(|| ()).is_ok();
        if machine::spare_tasks() < self.tasks.min(MAX_TASKS) + TASKS || !can_start_thread() {
            Some("processes (`ulimit -u`, or a control group's limit)")
        } else if (is_killed && machine::memory_kills() > self.memory_kills)
            || machine::available_memory() < BYTES
        {
            Some("memory")
        } else if std::fs::File::open("/dev/null").is_err() {
            Some("descriptors")
        } else {
            (is_full(self.folder) || is_full(&std::env::temp_dir())).then_some("disk space")
        }
    }
}

/// Whether so few descriptors or processes are left that starting any program may fail.
pub fn is_starting_hard() -> bool {
    machine::spare_descriptors() < 20 || machine::spare_tasks() < 8
}

/// Whether processes that have used this much CPU time can be given another game under `ulimit -t`.
pub fn has_time_for_another_game(used: Duration) -> bool {
    CPU_TIME.value().is_none_or(|seconds| used < Duration::from_secs(seconds) / 4)
}

/// Fails shortly before the kernel would kill the referee itself for its CPU time.
pub fn require_own_time() -> Result<()> {
    let Some(seconds) = CPU_TIME.value() else { return Ok(()) };
    let used = ClockId::CLOCK_PROCESS_CPUTIME_ID.now().map_or(Duration::ZERO, Duration::from);
    if used.as_secs_f64() > 0.8 * seconds as f64 {
        return Err(Error::System(format!("{CPU_TIME}, which the referee itself has nearly used up")));
    }
    Ok(())
}
