//! Confinement of untrusted bots and their builds. `docs/reference/sandbox.md` states the promise.
//!
//! Landlock decides which files can be opened, and seccomp closes the ways around it. Namespaces, where
//! they are allowed, add a private view of the machine, with a scratch folder and a cap on processes that
//! the kernel enforces; elsewhere those two limits are [`Watched`].

mod advice;
mod cell;
mod configs;
mod files;
mod gate;
mod namespaces;
mod notices;
mod syscalls;
mod tracer;
mod watched;

use std::path::Path;
use std::time::Instant;

pub use cell::{Cell, Scratch};
pub use gate::Gate;
use nix::unistd::Uid;
pub use notices::Notice;
use serde::{Deserialize, Serialize};
pub use tracer::Tracer;
pub use watched::{Watched, folder_size};

use super::machine::OWN_PROGRAM;
use super::{is_ruled_out, procfs, shortage, sys};
use crate::error::{Error, Result};
use crate::process::{ClockMethod, Host, Launch, Process};

/// Processes and threads of one bot, all together.
pub const MAX_TASKS: usize = 256;
/// The size of a bot's scratch folder.
pub const SCRATCH_BYTES: u64 = 64 << 20;
/// The size of a build's scratch folder, and of what it leaves.
pub const BUILD_BYTES: u64 = 1 << 30;

/// The versions of Landlock that first allow renames between folders, cover truncation, and keep signals inside.
const LANDLOCK_RENAMES: i32 = 2;
const LANDLOCK_TRUNCATION: i32 = 3;
const LANDLOCK_SIGNALS: i32 = 6;

/// The features of the kernel that a sandbox is made of.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Features {
    /// The version of Landlock.
    landlock: i32,
    namespaces: bool,
    /// Whether each bot becomes a user of its own, which only root can arrange. The kernel caps
    /// processes for each user, and never for root.
    own_user: bool,
    /// Whether there is a [`Gate`]. A container that keeps one itself allows no second.
    gate: bool,
    /// Whether there is a [`Tracer`].
    tracer: bool,
}

impl Features {
    /// Whether only the gate can keep the bot's signals from other processes.
    fn needs_signal_guard(self) -> bool {
        !self.namespaces && self.landlock < LANDLOCK_SIGNALS
    }

    /// Whether the bot gets a capability with which it can read its files whatever their modes.
    fn overrides_modes(self) -> bool {
        self.namespaces || self.own_user
    }

    fn is_possible(self) -> bool {
        (!self.namespaces || !is_ruled_out("namespaces"))
            && (!self.own_user || can_inspect_other_users())
            && if self.gate { !is_ruled_out("gate") } else { !self.needs_signal_guard() }
    }
}

/// Whether we may read another user's mappings and descriptors, which root in a container usually may not. Without
/// that, the memory of a bot that is a user of its own cannot be counted.
fn can_inspect_other_users() -> bool {
    const CAP_SYS_PTRACE: u32 = 19;
    Uid::effective().is_root() && procfs::has_capability(CAP_SYS_PTRACE)
}

/// A way to confine programs that has been seen to work on this machine.
#[derive(Clone, Debug)]
pub struct Sandbox {
    features: Features,
    system: files::System,
}

impl Sandbox {
    pub fn probe(clock: ClockMethod) -> Result<Self> {
        let refuse =
            |why: &str| Err(Error::input(format!("the sandbox is not available on this machine: {why}")));
        let landlock = landlock_version();
        if landlock == 0 {
            return refuse(advice::NO_LANDLOCK);
        }
        let (system, mut why) = (files::System::find(), String::new());
        for (namespaces, own_user) in [(true, true), (true, false), (false, true), (false, false)] {
            let choices =
                [true, false].map(|gate| Features { landlock, namespaces, own_user, gate, tracer: false });
            for features in choices.into_iter().filter(|features| features.is_possible()) {
                let sandbox = Self { features, system: system.clone() };
                match sandbox.try_out() {
                    Ok(()) if clock == ClockMethod::Proc => return Ok(sandbox.traced_if_possible()),
                    Ok(()) => return Ok(sandbox),
                    Err(Error::Interrupted) => return Err(Error::Interrupted),
                    // It says nothing about the kernel if not even a plain program can be started.
                    Err(error @ Error::System(_)) if shortage::is_starting_hard() => return Err(error),
                    Err(error) => why = format!("{error}. "),
                }
                tracing::debug!(?features, why, "this sandbox does not work");
            }
        }
        refuse(&format!("{why}It needs user namespaces, or else Linux 6.12. {}", advice::ALLOW_NAMESPACES))
    }

    fn traced_if_possible(self) -> Self {
        let traced = Self { features: Features { tracer: true, ..self.features }, ..self.clone() };
        if !is_ruled_out("ptrace") && traced.try_out().is_ok() { traced } else { self }
    }

    /// Whether it times every process without a perf counter.
    pub fn traces(&self) -> bool {
        self.features.tracer
    }

    fn try_out(&self) -> Result<()> {
        let launch = Launch { argv: vec![OWN_PROGRAM.into(), "--version".into()], ..Launch::default() };
        let mut process =
            Process::launch(&launch, &Host { clock: ClockMethod::Proc, sandbox: Some(self.clone()) })?;
        process.meter.ask(Instant::now());
        loop {
            crate::interrupt::check()?;
            match process.status {
                None => process.meter.check(Instant::now()).and_then(|_| process.wait())?,
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(Error::input(format!("a trial run in it ended with {status}"))),
            }
        }
    }

    /// As the log has it.
    pub fn name(&self) -> &'static str {
        if self.features.namespaces { "landlock+seccomp+namespaces" } else { "landlock+seccomp" }
    }

    /// Whether the kernel enforces the size of the scratch folder.
    pub fn has_namespaces(&self) -> bool {
        self.features.namespaces
    }

    /// Whether the kernel enforces the cap on processes.
    pub fn caps_tasks(&self) -> bool {
        self.features.own_user || (self.features.namespaces && !Uid::current().is_root())
    }

    /// Refuses a log or a bot that lies where every sandboxed bot could read it.
    pub fn require_hidden(&self, path: &Path) -> Result<()> {
        match self.system.folder_around(path) {
            None => Ok(()),
            Some(folder) => Err(Error::input(format!(
                "{} is inside {}, which every sandboxed bot may read; move it elsewhere",
                path.display(),
                folder.display()
            ))),
        }
    }
}

/// The newest version that the kernel has, that we know, and that `REFEREE_WITHOUT=landlockN` leaves.
fn landlock_version() -> i32 {
    let newest = if is_ruled_out("landlock") { 0 } else { sys::landlock_version().min(LANDLOCK_SIGNALS) };
    (1..=newest).take_while(|version| !is_ruled_out(&format!("landlock{version}"))).last().unwrap_or(0)
}
