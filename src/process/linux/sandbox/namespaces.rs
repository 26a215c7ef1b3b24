//! A private view of the machine: no other processes, no network, and nothing to write on but scratch.

use std::path::{Path, PathBuf};
use std::{fs, io};

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{Gid, Uid};

use super::watched::BYTES_PER_FILE;
use crate::process::linux::sys;

const NONE: Option<&str> = None;

/// The next child of this process is the first of the new process namespace.
pub fn enter(as_ordinary_user: bool, scratch: &Path, room: u64, writable: &[PathBuf]) -> io::Result<()> {
    if as_ordinary_user {
        let (user, group) = (Uid::effective(), Gid::effective());
        unshare(CloneFlags::CLONE_NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    unshare(
        CloneFlags::CLONE_NEWNS
            | CloneFlags::CLONE_NEWPID
            | CloneFlags::CLONE_NEWNET
            | CloneFlags::CLONE_NEWIPC,
    )?;
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
    for folder in writable {
        mount(Some(folder), folder, NONE, MsFlags::MS_BIND, NONE)?;
    }
    // Landlock does not cover a file's mode, owner and times. A read-only mount does.
    sys::set_read_only(Path::new("/"), true)?;
    for folder in writable {
        sys::set_read_only(folder, false)?;
    }
    let options = format!("size={room},nr_inodes={}", room / BYTES_PER_FILE);
    mount(
        Some("scratch"),
        scratch,
        Some("tmpfs"),
        MsFlags::MS_NOSUID | MsFlags::MS_NODEV,
        Some(options.as_str()),
    )?;
    Ok(())
}
