//! How a tree's CPU time divides among its threads and processes, for the message of a timeout.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use nix::unistd::Pid;

use super::procfs;
use super::tree::{Member, Tree};

/// The CPU time of each thread, by its process and its own id.
#[derive(Default)]
pub struct ThreadTimes(HashMap<(Pid, Pid), Duration>);

impl ThreadTimes {
    pub fn of(tree: &Tree) -> io::Result<Self> {
        let mut times = HashMap::new();
        for Member { pid, cpu, stat, .. } in tree.members() {
            if stat.threads <= 1 {
                times.insert((*pid, *pid), *cpu);
                continue;
            }
            for thread in procfs::threads(*pid)? {
                // Its first number is the nanoseconds on a core. Not every kernel has the file.
                let nanoseconds = procfs::keyed(format!("/proc/{pid}/task/{thread}/schedstat"), "");
                times.extend(nanoseconds.map(|time| ((*pid, thread), Duration::from_nanos(time))));
            }
        }
        Ok(Self(times))
    }

    /// The time used since `earlier`, by name, the most first. A thread is `process/thread` if those differ.
    pub fn since(&self, earlier: &Self) -> io::Result<Vec<(String, Duration)>> {
        let name = |id: Pid| procfs::text(format!("/proc/{id}/comm")).map(|name| name.trim().to_owned());
        let mut by_name = HashMap::<String, Duration>::new();
        for (ids @ &(process, thread), time) in &self.0 {
            let used = time.saturating_sub(earlier.0.get(ids).copied().unwrap_or_default());
            let (process, thread) = (name(process)?, name(thread)?);
            if !thread.is_empty() {
                let name = if process == thread { process } else { format!("{process}/{thread}") };
                *by_name.entry(name).or_default() += used;
            }
        }
        let mut parts = Vec::from_iter(by_name);
        parts.sort_by_key(|&(_, used)| std::cmp::Reverse(used));
        Ok(parts)
    }
}
