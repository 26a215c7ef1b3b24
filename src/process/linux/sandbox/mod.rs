//! Confinement of untrusted bots and their builds. `docs/fairness.md` states the promise.
//!
//! Landlock decides which files can be opened, and seccomp closes the ways around it. Namespaces, where
//! they are allowed, add a scratch folder and a cap on processes that the kernel enforces; elsewhere
//! those two limits are [`Watched`].

mod files;
mod namespaces;
mod syscalls;
mod watched;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::{Gid, Pid, Uid, setgroups, setresgid, setresuid};
use serde::{Deserialize, Serialize};
pub use watched::{Watched, folder_size};

use super::machine::OWN_PROGRAM;
use super::sys;
use crate::error::{Error, Result};
use crate::process::{ClockMethod, Host, Launch, Process};

/// Processes and threads of one bot, all together.
pub const MAX_TASKS: usize = 256;
/// The size of a bot's scratch folder.
pub const SCRATCH_BYTES: u64 = 64 << 20;
/// The size of a build's scratch folder, and of what it leaves.
pub const BUILD_BYTES: u64 = 1 << 30;
/// Each open pipe holds memory that no resident size shows.
const MAX_DESCRIPTORS: u64 = 1024;
/// Root's bots run as users from here up, above the ranges that accounts and containers are given.
const FIRST_USER: u32 = 0x7000_0000;
const CAP_DAC_OVERRIDE: u32 = 1;
/// The first version of Landlock that keeps signals inside.
const SCOPED_LANDLOCK: i64 = 6;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Means {
    namespaces: bool,
    /// Whether each bot becomes a user of its own, which only root can arrange. The kernel caps
    /// processes for each user, and never for root.
    own_user: bool,
}

/// A way to confine programs that has been seen to work on this machine.
#[derive(Clone, Debug)]
pub struct Sandbox {
    means: Means,
    system: files::System,
}

impl Sandbox {
    pub fn probe() -> Result<Self> {
        let refuse = |why: String| Err(Error::input(format!("there is no sandbox to be had here: {why}")));
        let landlock = if super::is_ruled_out("landlock") { 0 } else { sys::landlock_version() };
        if landlock == 0 {
            return refuse(
                "it needs Landlock, which is in Linux 5.13 and later unless it is switched off".into(),
            );
        }
        let mut why = format!("without user namespaces it needs Linux 6.12 (Landlock {SCOPED_LANDLOCK})");
        let mut sandbox =
            Self { means: Means { namespaces: false, own_user: false }, system: files::System::find() };
        for (namespaces, own_user) in [(true, true), (true, false), (false, true), (false, false)] {
            let possible =
                if namespaces { !super::is_ruled_out("namespaces") } else { landlock >= SCOPED_LANDLOCK };
            if !possible || (own_user && !Uid::effective().is_root()) {
                continue;
            }
            sandbox.means = Means { namespaces, own_user };
            match sandbox.try_out() {
                Ok(()) => return Ok(sandbox),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) if landlock >= SCOPED_LANDLOCK => why = error.to_string(),
                Err(error) => tracing::debug!(namespaces, own_user, %error, "this sandbox does not work"),
            }
        }
        refuse(why)
    }

    fn try_out(&self) -> Result<()> {
        let launch = Launch { argv: vec![OWN_PROGRAM.into(), "--version".into()], ..Launch::default() };
        let mut process =
            Process::launch(&launch, &Host { clock: ClockMethod::Proc, sandbox: Some(self.clone()) })?;
        loop {
            crate::interrupt::check()?;
            match process.status {
                None => process.wait(None, Instant::now() + Duration::from_millis(100))?,
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(Error::input(format!("a trial run in it ended with {status}"))),
            }
        }
    }

    /// As the log has it.
    pub fn name(&self) -> &'static str {
        if self.means.namespaces { "landlock+seccomp+namespaces" } else { "landlock+seccomp" }
    }

    /// Whether the kernel enforces the size of the scratch folder.
    pub fn has_namespaces(&self) -> bool {
        self.means.namespaces
    }

    /// Whether the kernel enforces the cap on processes.
    pub fn caps_tasks(&self) -> bool {
        self.means.own_user || (self.means.namespaces && !Uid::current().is_root())
    }

    /// Refuses a log or a bot that lies where every sandboxed bot could read it.
    pub fn require_hidden(&self, path: &Path) -> Result<()> {
        match self.system.folder_around(path) {
            None => Ok(()),
            Some(folder) => Err(Error::input(format!(
                "{} lies in {}, which every sandboxed bot may read; move it elsewhere",
                path.display(),
                folder.display()
            ))),
        }
    }

    pub(in crate::process) fn cell(&self, scratch: &Path, launch: &Launch) -> Cell {
        let room = if launch.writable.is_empty() { SCRATCH_BYTES } else { BUILD_BYTES };
        Cell { means: self.means, system: self.system.clone(), scratch: scratch.into(), room }
    }
}

/// The confinement of one tree of processes.
#[derive(Serialize, Deserialize)]
pub struct Cell {
    means: Means,
    system: files::System,
    scratch: PathBuf,
    room: u64,
}

impl Cell {
    /// The limits that the referee has to watch from outside.
    pub fn watched(&self, launch: &Launch) -> Watched {
        let scratch = (!self.means.namespaces).then(|| self.scratch.clone());
        Watched::new(launch.writable.iter().cloned().chain(scratch).collect(), self.room)
    }

    /// In the keeper: enters the namespaces, by a fork. The half that stays outside gets the other's id.
    pub fn enter(&self, launch: &Launch) -> io::Result<Option<Pid>> {
        if !self.means.namespaces {
            return Ok(None);
        }
        namespaces::enter(!self.means.own_user, &self.scratch, self.room, &launch.writable)?;
        Ok(sys::fork_keeper()?)
    }

    /// In the keeper: makes `command` run confined. If that fails, so does its start, with `ECANCELED`.
    pub fn confine(&self, launch: &Launch, command: &mut Command) -> io::Result<()> {
        command.env_clear().envs(self.system.environment(&self.scratch));
        let mut rules = Some(self.system.rules(launch, &self.scratch).map_err(io::Error::other)?);
        let filters = syscalls::filters(self.means.namespaces).map_err(io::Error::other)?;
        let (means, room) = (self.means, self.room);
        // The keeper's id outside any namespace, so no two living bots are the same user.
        let keeper: u32 =
            std::fs::read_link("/proc/self")?.to_string_lossy().parse().map_err(io::Error::other)?;
        let tasks = match means {
            Means { own_user: true, .. } | Means { namespaces: true, .. } => MAX_TASKS as u64,
            // Here the limit covers all of the user's processes, so it is only a backstop behind the watch.
            _ => super::procfs::census()?.0 + 8 * MAX_TASKS as u64,
        };
        let mut close = move || -> io::Result<()> {
            lower(Resource::RLIMIT_NPROC, tasks)?;
            lower(Resource::RLIMIT_NOFILE, MAX_DESCRIPTORS)?;
            lower(Resource::RLIMIT_FSIZE, room)?;
            lower(Resource::RLIMIT_CORE, 0)?;
            sys::close_others_on_exec()?;
            if means.own_user {
                become_user(FIRST_USER + keeper)?;
            } else {
                sys::keep_only_capability(None)?;
            }
            rules.take().map(|rules| rules.restrict_self()).transpose().map_err(io::Error::other)?;
            filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(io::Error::other))
        };
        sys::before_exec(command, move || close().map_err(|_| Errno::ECANCELED.into()));
        Ok(())
    }
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = limit.min(getrlimit(resource)?.1);
    Ok(setrlimit(resource, limit, limit)?)
}

/// The new user may pass over file permissions, since its own files and toolchains may lie in root's
/// home folder. Landlock alone decides what it can open.
fn become_user(id: u32) -> io::Result<()> {
    let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
    sys::detach_capabilities_from_user()?;
    setgroups(&[])?;
    setresgid(group, group, group)?;
    setresuid(user, user, user)?;
    sys::keep_only_capability(Some(CAP_DAC_OVERRIDE))
}
