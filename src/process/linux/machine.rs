//! What the machine has to give, and whether it has run out.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::statvfs::statvfs;
use nix::unistd::{Pid, SysconfVar, sysconf};

use super::procfs;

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
    let free =
        procfs::keyed("/proc/meminfo", "MemAvailable:").ok().flatten().map_or(u64::MAX, |kib| kib << 10);
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/"));
    own.and_then(|own| room_in_group(Path::new("/sys/fs/cgroup"), Path::new(own)))
        .map_or(free, |room| room.min(free))
}

/// What the tightest of a version 2 control group and those above it has left. Cached files give way.
fn room_in_group(mount: &Path, group: &Path) -> Option<u64> {
    let read = |group: &Path, file, key| procfs::keyed(mount.join(group).join(file), key).ok().flatten();
    let room =
        |group| Some(read(group, "memory.max", "")?.saturating_sub(read(group, "memory.stat", "anon ")?));
    group.ancestors().filter_map(room).min()
}

/// How many processes the kernel has ended for want of memory, in the machine or a control group.
pub fn memory_kills() -> u64 {
    procfs::keyed("/proc/vmstat", "oom_kill ").ok().flatten().unwrap_or(0)
}

/// The usual soft limit of 1,024 is too low for hundreds of bots or many jobs.
pub fn raise_descriptor_limit() {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(16_384)), hard);
    }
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

/// What the machine has run out of, if anything: a likelier cause of a crash than the program that
/// ran in `folder`.
pub fn shortage(folder: &Path) -> Option<&'static str> {
    // Room for what a bot with a few threads had just before it died.
    const TASKS: usize = 32;
    const BYTES: u64 = 16 << 20;
    let gate = std::sync::RwLock::new(());
    let has_tasks = std::thread::scope(|scope| {
        let _closed = gate.write();
        let waiter =
            || std::thread::Builder::new().stack_size(1 << 16).spawn_scoped(scope, || drop(gate.read()));
        (0..TASKS).all(|_| waiter().is_ok())
    });
    let is_full = |folder: &Path| {
        statvfs(folder)
            .is_ok_and(|disk| disk.blocks() > 0 && disk.blocks_available() * disk.fragment_size() < 1 << 16)
    };
    if !has_tasks {
        Some("processes")
    } else if available_memory() < BYTES {
        Some("memory")
    } else if std::fs::File::open("/dev/null").is_err() {
        Some("descriptors")
    } else {
        (is_full(folder) || is_full(&std::env::temp_dir())).then_some("disk space")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tightest_limit_above_a_group_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (group, max, used) in [("", "9000", 500), ("job", "1000", 300), ("job/step", "max", 100)] {
            let folder = mount.path().join(group);
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join("memory.max"), format!("{max}\n")).unwrap();
            std::fs::write(folder.join("memory.stat"), format!("anon {used}\nfile 600\n")).unwrap();
        }
        assert_eq!(super::room_in_group(mount.path(), "job/step".as_ref()), Some(700));
        assert_eq!(super::room_in_group(&mount.path().join("job/step"), "".as_ref()), None);
    }
}
