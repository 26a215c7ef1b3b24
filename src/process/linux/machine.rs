//! What the machine has to give.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::{Pid, SysconfVar, Uid, sysconf};

pub use super::sys::return_large_buffers;
use super::{procfs, sys, ulimit};

/// This very program, even after its file has been replaced by a new build.
pub const OWN_PROGRAM: &str = "/proc/self/exe";
const THIS_THREAD: Pid = Pid::from_raw(0);

/// The cores on which a bot could run, if it left the ones that it was given.
pub fn online_cores() -> u32 {
    static CORES: LazyLock<u32> = LazyLock::new(|| {
        sysconf(SysconfVar::_NPROCESSORS_ONLN).ok().flatten().map_or(1, |cores| cores as u32)
    });
    *CORES
}

/// The cores that this process can keep busy.
pub fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The load average of the last minute.
pub fn load() -> Option<f64> {
    std::fs::read_to_string("/proc/loadavg").ok()?.split(' ').next()?.parse().ok()
}

/// The numbers of the cores on which this thread may run.
pub fn allowed_cores() -> Vec<usize> {
    let set = sched_getaffinity(THIS_THREAD).unwrap_or_default();
    (0..CpuSet::count()).filter(|&core| set.is_set(core) == Ok(true)).collect()
}

/// Keeps this thread, and the processes that it starts, on one core. It only gains speed, so it may fail.
pub fn stay_on_core(core: usize) {
    let mut set = CpuSet::new();
    let _ = set.set(core).and_then(|()| sched_setaffinity(THIS_THREAD, &set));
}

/// Bytes that can be had without swapping, or passing the limit of a container or a batch job.
pub fn available_memory() -> u64 {
    let free = procfs::keyed("/proc/meminfo", "MemAvailable:").map_or(u64::MAX, |kib| kib << 10);
    MEMORY.iter().filter_map(Controller::room).fold(free, u64::min)
}

/// How many more processes and threads can be started, as far as it can be told. Above a few thousand it is rough.
pub fn spare_tasks() -> usize {
    let on_machine = procfs::census().map_or(0, |(tasks, _)| tasks);
    // The kernel does not hold root to the limit.
    let for_user = ulimit::TASKS.value().filter(|_| !Uid::current().is_root()).map(|limit| {
        limit.saturating_sub(if limit > on_machine + 4096 { on_machine } else { tasks_of_this_user() })
    });
    TASKS.iter().filter_map(Controller::room).chain(for_user).min().map_or(usize::MAX, |room| room as usize)
}

fn tasks_of_this_user() -> u64 {
    let processes = procfs::processes().unwrap_or_default().into_iter();
    let statuses = processes.filter_map(|(pid, _)| procfs::text(format!("/proc/{pid}/status")).ok());
    let own = statuses.filter(|status| procfs::value(status, "Uid:") == Some(Uid::current().as_raw().into()));
    own.filter_map(|status| procfs::value(&status, "Threads:")).sum()
}

/// A limit of control groups, as cgroups(7) describes them.
struct Controller {
    /// Its name in version 1. In version 2 all share one hierarchy, which has no name.
    hierarchy: &'static str,
    limit: &'static str,
    /// A file, and the key in it.
    used: (&'static str, &'static str),
}

/// Cached files give way, so they do not count as used.
const MEMORY: [Controller; 2] = [
    Controller { hierarchy: "", limit: "memory.max", used: ("memory.stat", "anon ") },
    Controller { hierarchy: "memory", limit: "memory.limit_in_bytes", used: ("memory.stat", "total_rss ") },
];
const TASKS: [Controller; 2] = [
    Controller { hierarchy: "", limit: "pids.max", used: ("pids.current", "") },
    Controller { hierarchy: "pids", limit: "pids.max", used: ("pids.current", "") },
];

impl Controller {
    fn room(&self) -> Option<u64> {
        self.room_in(Path::new("/sys/fs/cgroup"), &procfs::text("/proc/self/cgroup").ok()?)
    }

    /// What the tightest of this process's group and those above it has left. `groups` has a line
    /// `number:controllers:path` for each hierarchy.
    fn room_in(&self, mount: &Path, groups: &str) -> Option<u64> {
        let own = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
            controllers.split(',').any(|name| name == self.hierarchy).then_some(Path::new(path))
        })?;
        let room = |group: &Path| {
            let (folder, (file, key)) = (mount.join(self.hierarchy).join(group), self.used);
            Some(
                procfs::keyed(folder.join(self.limit), "")?
                    .saturating_sub(procfs::keyed(folder.join(file), key)?),
            )
        };
        own.ancestors().filter_map(room).min()
    }
}

/// How many processes the kernel has ended for want of memory, in the machine or a control group.
pub fn memory_kills() -> u64 {
    procfs::keyed("/proc/vmstat", "oom_kill ").unwrap_or(0)
}

/// Undoes what this process has inherited that would harm its children, as far as it may.
pub fn prepare_for_children() {
    ulimit::raise_all();
    let _ = sys::keep_ended_children();
}

/// Makes a write past `ulimit -f` an error, as on a full disk, instead of the end of this process.
pub fn survive_file_size_limit() {
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
}

/// How many more files this process can open.
pub fn spare_descriptors() -> usize {
    let limit = getrlimit(Resource::RLIMIT_NOFILE).map_or(u64::MAX, |(soft, _)| soft) as usize;
    limit.saturating_sub(std::fs::read_dir("/proc/self/fd").map_or(limit, Iterator::count))
}

/// The files under `folder` that some process has open for writing, as far as this user may know.
pub fn files_being_written(folder: &Path) -> Vec<PathBuf> {
    let list =
        |path: PathBuf| std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    // The permissions of such a link show how its file was opened.
    let is_written =
        |link: &PathBuf| link.symlink_metadata().is_ok_and(|link| !link.permissions().readonly());
    let links = list("/proc".into()).flat_map(|process| list(process.join("fd"))).filter(is_written);
    links.filter_map(|link| link.read_link().ok()).filter(|file| file.starts_with(folder)).collect()
}

#[cfg(test)]
mod tests {
    use super::MEMORY;

    #[test]
    fn the_tightest_limit_above_a_group_counts_in_both_versions() {
        let mount = tempfile::tempdir().unwrap();
        let write = |folder: &str, files: [(&str, String); 2]| {
            std::fs::create_dir_all(mount.path().join(folder)).unwrap();
            for (name, text) in files {
                std::fs::write(mount.path().join(folder).join(name), text).unwrap();
            }
        };
        for (group, max, used) in [("", "9000", 500), ("job", "1000", 300), ("job/step", "max", 100)] {
            write(
                group,
                [("memory.max", format!("{max}\n")), ("memory.stat", format!("anon {used}\nfile 600\n"))],
            );
        }
        for (group, max) in [("memory", 9_223_372_036_854_771_712u64), ("memory/old", 2000)] {
            let stat = "rss 1\ntotal_cache 600\ntotal_rss 450\ntotal_rss_huge 0\n".into();
            write(group, [("memory.limit_in_bytes", format!("{max}\n")), ("memory.stat", stat)]);
        }
        let groups = "5:cpu,cpuacct:/other\n4:memory:/old/hidden\n0::/job/step\n";
        assert_eq!(
            MEMORY.each_ref().map(|limit| limit.room_in(mount.path(), groups)),
            [Some(700), Some(1550)]
        );
        assert_eq!(MEMORY[0].room_in(&mount.path().join("job/step"), "0::/\n"), None);
    }
}
