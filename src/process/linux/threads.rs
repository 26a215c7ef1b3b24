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

/// The first number of `schedstat` is the nanoseconds on a core. Not every kernel has the file.
fn thread_time(process: Pid, thread: Pid) -> Option<Duration> {
    procfs::keyed(format!("/proc/{process}/task/{thread}/schedstat"), "").map(Duration::from_nanos)
}

impl ThreadTimes {
    pub fn of(tree: &Tree) -> io::Result<Self> {
        let mut times = HashMap::new();
        for &Member { pid, cpu, ref stat, .. } in tree.members() {
            if stat.threads <= 1 {
                times.insert((pid, pid), cpu);
                continue;
            }
            let threads = procfs::threads(pid)?;
            times.extend(threads.filter_map(|thread| Some(((pid, thread), thread_time(pid, thread)?))));
        }
        Ok(Self(times))
    }

    /// Brings the times to within `tolerance` of now. Mostly only the first thread of each process has run,
    /// and then the others need not be read.
    pub fn update(&mut self, tree: &Tree, tolerance: Duration) -> io::Result<()> {
        for &Member { pid, cpu, ref stat, .. } in tree.members() {
            let time = if stat.threads <= 1 { Some(cpu) } else { thread_time(pid, pid) };
            self.0.extend(time.map(|time| ((pid, pid), time)));
        }
        let actual: Duration = tree.members().iter().map(|member| member.cpu).sum();
        if actual.abs_diff(self.0.values().sum()) > tolerance {
            *self = Self::of(tree)?;
        }
        Ok(())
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
