//! The confinement of one tree of processes, step by step as its supervisor sets it up.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, PipeWriter};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use landlock::RulesetCreated;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::stat::{FchmodatFlags, Mode, fchmodat};
use nix::unistd::{Gid, Pid, Uid, setgroups, setpgid, setresgid, setresuid, setsid};
use seccompiler::BpfProgram;
use serde::{Deserialize, Serialize};

use super::gate::ClosedGate;
use super::{
    BUILD_BYTES, Features, MAX_TASKS, SCRATCH_BYTES, Sandbox, Watched, configs, files, namespaces, syscalls,
};
use crate::process::Launch;
use crate::process::linux::{procfs, sys};

/// The name that a confined program has as a user.
const USER_NAME: &str = "bot";
const MAX_DESCRIPTORS: u64 = 1024;
/// Each queued signal and each timer holds kernel memory.
const MAX_PENDING_SIGNALS: u64 = 1024;
/// Root's bots run as users from here up, above the ranges that accounts and containers are given.
const FIRST_USER: u32 = 0x7000_0000;
const CAP_DAC_OVERRIDE: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Cell {
    features: Features,
    system: files::System,
    scratch: PathBuf,
    room: u64,
    /// Only a build has any.
    configs: Vec<configs::Config>,
}

impl Cell {
    pub fn new(sandbox: &Sandbox, launch: &Launch) -> io::Result<Self> {
        let name = format!(
            "referee-scratch-{:016x}",
            getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?
        );
        let build_folder = launch.folder.as_ref().filter(|_| launch.is_build());
        let configs = build_folder.map(|folder| configs::of_build(sandbox.system.cargo_home(), folder));
        Ok(Self {
            features: sandbox.features,
            system: sandbox.system.clone(),
            scratch: std::env::temp_dir().canonicalize()?.join(name),
            room: if launch.is_build() { BUILD_BYTES } else { SCRATCH_BYTES },
            configs: configs.unwrap_or_default(),
        })
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn has_namespaces(&self) -> bool {
        self.features.namespaces
    }

    pub fn is_traced(&self) -> bool {
        self.features.tracer
    }

    /// The limits that the referee has to watch from outside.
    pub fn watched(&self, launch: &Launch) -> Watched {
        let scratch = (!self.features.namespaces).then(|| self.scratch.clone());
        Watched::new(launch.writable.iter().cloned().chain(scratch).collect(), self.room)
    }

    pub fn environment(&self) -> impl Iterator<Item = (&str, OsString)> {
        let scratch = ["HOME", "TMPDIR"].map(|name| (name, self.scratch.clone().into()));
        let texts = [("USER", USER_NAME), ("LOGNAME", USER_NAME), ("LANG", "C.UTF-8")];
        self.system.variables().chain(texts).map(|(name, text)| (name, text.into())).chain(scratch)
    }

    /// The supervisor makes and removes it, since that outlives a referee that is killed.
    pub fn make_scratch(&self) -> io::Result<Scratch> {
        fs::DirBuilder::new().mode(0o700).create(&self.scratch)?;
        Ok(Scratch(self.scratch.clone()))
    }

    /// Makes the next child of this process the first of a new process namespace.
    pub fn unshare_processes(&self) -> io::Result<()> {
        namespaces::unshare_processes(!self.features.own_user)
    }

    /// In the process that will start the program: enters the other namespaces, and makes ready what its
    /// child then applies to itself.
    pub fn prepare(self, launch: &Launch, notices: PipeWriter) -> io::Result<(Confinement, ClosedGate)> {
        let features = self.features;
        // By the supervisor's id outside any namespace, so no two living bots are the same user.
        let id: u32 = fs::read_link("/proc/self")?.to_string_lossy().parse().map_err(io::Error::other)?;
        let user = features.own_user.then_some(FIRST_USER + id);
        let tasks = match features.own_user || features.namespaces {
            true => MAX_TASKS as u64,
            // Here the limit covers all of the user's processes, so it is only a backstop behind the watch.
            false => procfs::census()?.0 + 8 * MAX_TASKS as u64,
        };
        let has_own_proc = features.namespaces && self.enter_namespaces(launch, user)?;
        let configs = self.configs.iter().filter(|config| features.namespaces || !config.has_secrets);
        let mut readable: Vec<_> = configs.map(|config| config.path.as_path()).collect();
        readable.extend(has_own_proc.then_some(Path::new("/proc")));
        let rules = self
            .system
            .rules(features.landlock, launch, &readable, &self.scratch)
            .map_err(io::Error::other)?;

        let (to_gate, from_child) = UnixStream::pair()?;
        let confinement = Confinement {
            features,
            user,
            tasks,
            room: self.room,
            rules,
            filters: syscalls::filters(features).map_err(io::Error::other)?,
            gate_filter: features
                .gate
                .then(|| syscalls::gate_filter(features))
                .transpose()
                .map_err(io::Error::other)?,
            to_gate,
        };
        Ok((confinement, ClosedGate { from_child, has_listener: features.gate, notices }))
    }

    /// Says whether the program has a `/proc` of its own.
    fn enter_namespaces(&self, launch: &Launch, user: Option<u32>) -> io::Result<bool> {
        let (user, group) =
            user.map_or((Uid::effective().as_raw(), Gid::effective().as_raw()), |id| (id, id));
        let accounts = [
            ("/etc/passwd", format!("{USER_NAME}:x:{user}:{group}::{}:/bin/sh\n", self.scratch.display())),
            ("/etc/group", format!("{USER_NAME}:x:{group}:\n")),
        ];
        let accounts = accounts.iter().map(|(path, text)| (Path::new(path), text.as_str()));
        let configs = self.configs.iter().map(|config| (config.path.as_path(), config.public.as_str()));
        namespaces::enter(launch, &self.scratch, self.room, accounts.chain(configs))
    }
}

/// A scratch folder, which is removed when this is dropped.
pub struct Scratch(pub PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        if fs::remove_dir_all(&self.0).is_err() {
            open_up(&self.0);
            let _ = fs::remove_dir_all(&self.0);
        }
    }
}

/// Gives us back the right to empty every folder below this one.
fn open_up(folder: &Path) {
    let _ = fchmodat(nix::fcntl::AT_FDCWD, folder, Mode::S_IRWXU, FchmodatFlags::FollowSymlink);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .for_each(|entry| open_up(&entry.path()));
}

/// What the supervisor's child gives up before it executes the program.
pub struct Confinement {
    features: Features,
    user: Option<u32>,
    tasks: u64,
    room: u64,
    rules: RulesetCreated,
    filters: Vec<BpfProgram>,
    gate_filter: Option<BpfProgram>,
    to_gate: UnixStream,
}

impl Confinement {
    pub fn apply(self) -> io::Result<()> {
        if self.features.needs_signal_guard() {
            // In a session of its own it cannot join a stranger's process group, and signal that.
            setsid()?;
        } else {
            setpgid(Pid::this(), Pid::this())?;
        }
        if self.features.tracer {
            nix::sys::ptrace::traceme()?;
        }
        // The rule for this folder holds only while someone keeps it open.
        let own_proc = File::open("/proc/self")?;
        let rules = files::allow_reading(self.rules, &own_proc).map_err(io::Error::other)?;
        sys::send_descriptors(&self.to_gate, &[own_proc.into()])?;

        sys::close_others_on_exec()?;
        if let Some(id) = self.user {
            become_user(id)?;
        }
        // Root's toolchains may lie in its home folder. And the kernel stops the perf counter of a process that
        // executes a file which it cannot read. Landlock alone decides what the program can open.
        sys::keep_only_capability(self.features.overrides_modes().then_some(CAP_DAC_OVERRIDE))?;
        rules.restrict_self().map_err(io::Error::other)?;
        if let Some(filter) = &self.gate_filter {
            sys::send_descriptors(&self.to_gate, &[sys::apply_filter_with_listener(filter)?])?;
        }
        lower(Resource::RLIMIT_NPROC, self.tasks)?;
        lower(Resource::RLIMIT_NOFILE, MAX_DESCRIPTORS)?;
        lower(Resource::RLIMIT_SIGPENDING, MAX_PENDING_SIGNALS)?;
        lower(Resource::RLIMIT_FSIZE, self.room)?;
        lower(Resource::RLIMIT_CORE, 0)?;
        self.filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(io::Error::other))
    }
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = limit.min(getrlimit(resource)?.1);
    Ok(setrlimit(resource, limit, limit)?)
}

fn become_user(id: u32) -> io::Result<()> {
    let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
    sys::detach_capabilities_from_user()?;
    setgroups(&[])?;
    setresgid(group, group, group)?;
    Ok(setresuid(user, user, user)?)
}
