//! A private view of the machine: no other processes, no network, and nothing to write on but scratch.

use std::path::Path;
use std::{fs, io};

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{Gid, Uid};

use super::watched::BYTES_PER_FILE;
use crate::process::Launch;
use crate::process::linux::sys;

const NONE: Option<&str> = None;
/// Where the C library keeps named semaphores and shared memory.
const SHARED_MEMORY: &str = "/dev/shm";
/// The entries of `/proc`, beside the program's own processes, that it may read.
const PUBLIC_IN_PROC: [&str; 8] =
    ["cpuinfo", "meminfo", "stat", "loadavg", "uptime", "version", "filesystems", "sys"];

/// The next child of this process is the first of the new process namespace.
pub fn unshare_processes(as_ordinary_user: bool) -> io::Result<()> {
    if as_ordinary_user {
        let (user, group) = (Uid::effective(), Gid::effective());
        unshare(CloneFlags::CLONE_NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    Ok(unshare(CloneFlags::CLONE_NEWPID)?)
}

/// In that child: enters the other namespaces, in which each of `stand_ins` has the given text. Says whether
/// there is a new `/proc`, which a container can forbid.
pub fn enter<'a>(
    launch: &Launch,
    scratch: &Path,
    room: u64,
    stand_ins: impl Iterator<Item = (&'a Path, &'a str)>,
) -> io::Result<bool> {
    unshare(CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWNET | CloneFlags::CLONE_NEWIPC)?;
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;

    // The stand-ins are stored on a first scratch folder, which the real one then hides.
    mount_memory(scratch, "")?;
    for (number, (path, text)) in stand_ins.filter(|(path, _)| path.exists()).enumerate() {
        let stand_in = scratch.join(number.to_string());
        fs::write(&stand_in, text)?;
        bind(&stand_in, path)?;
    }
    let has_own_proc = mount_proc(&scratch.join("empty"))?;

    launch.writable.iter().try_for_each(|folder| bind(folder, folder))?;
    // Landlock does not cover a file's mode, owner and times. A read-only mount does.
    sys::set_read_only(Path::new("/"), true)?;
    launch.writable.iter().try_for_each(|folder| sys::set_read_only(folder, false))?;

    mount_memory(scratch, &format!("size={room},nr_inodes={}", room / BYTES_PER_FILE))?;
    let mut needed = launch
        .readable
        .iter()
        .chain(&launch.writable)
        .chain(&launch.folder)
        .map(AsRef::as_ref)
        .chain([scratch]);
    if Path::new(SHARED_MEMORY).is_dir() && !needed.any(|path: &Path| path.starts_with(SHARED_MEMORY)) {
        bind(scratch, SHARED_MEMORY.as_ref())?;
    }
    Ok(has_own_proc)
}

fn bind(source: &Path, target: &Path) -> io::Result<()> {
    Ok(mount(Some(source), target, NONE, MsFlags::MS_BIND, NONE)?)
}

fn mount_memory(target: &Path, options: &str) -> io::Result<()> {
    Ok(mount(Some("scratch"), target, Some("tmpfs"), MsFlags::MS_NOSUID | MsFlags::MS_NODEV, Some(options))?)
}

/// Mounts a `/proc` that shows the program its own processes, and of the machine only what is public.
fn mount_proc(empty: &Path) -> io::Result<bool> {
    let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    if mount(Some("proc"), "/proc", Some("proc"), flags, Some("hidepid=ptraceable")).is_err() {
        return Ok(false);
    }
    fs::create_dir(empty)?;
    for entry in fs::read_dir("/proc")? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        // The links lead into the program's own folder, and the only process so far is this one.
        if !kind.is_symlink() && name != "1" && !PUBLIC_IN_PROC.iter().any(|&public| name == public) {
            bind(if kind.is_dir() { empty } else { Path::new("/dev/null") }, &entry.path())?;
        }
    }
    Ok(true)
}
