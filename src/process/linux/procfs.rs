//! Reading `/proc`, as proc(5) describes it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::DirEntryExt;
use std::path::Path;
use std::time::Duration;

use nix::errno::Errno;
use nix::unistd::{Pid, SysconfVar, sysconf};

/// One of the kernel's flags for a process.
const PF_FORKNOEXEC: i64 = 0x40;

/// What `/proc/PID/stat` says of a process or a thread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stat {
    pub state: u8,
    pub parent: i32,
    pub group: i32,
    /// Whether it has executed a program since it was forked.
    pub has_executed: bool,
    /// Page faults of the children that it has waited for: a fine sign that there was one.
    pub reaped_faults: u64,
    /// CPU time of those children, rounded down to clock ticks.
    pub reaped_time: Duration,
    pub threads: usize,
    pub resident: u64,
    /// Whether it is not running, and we may ask the kernel where it waits.
    shows_wait: bool,
}

impl Stat {
    /// A process whose first thread alone has ended shows as a zombie too.
    pub fn has_ended(&self) -> bool {
        matches!(self.state, 0 | b'Z' | b'X') && self.threads <= 1
    }

    fn parse(text: &[u8]) -> Option<Self> {
        // The second field is the program's name in brackets, which may itself hold anything.
        let rest = std::str::from_utf8(&text[memchr::memrchr(b')', text)? + 1..]).ok()?;
        let fields: Vec<&str> = rest.split_ascii_whitespace().take(33).collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<i64>().ok();
        Some(Self {
            state: fields.first()?.as_bytes()[0],
            parent: field(4)? as i32,
            group: field(5)? as i32,
            has_executed: field(9)? & PF_FORKNOEXEC == 0,
            reaped_faults: field(11)? as u64,
            reaped_time: ticks((field(16)? + field(17)?) as u64),
            threads: field(20)? as usize,
            resident: field(24)? as u64 * constant(SysconfVar::PAGE_SIZE),
            shows_wait: field(35) == Some(1),
        })
    }
}

fn constant(name: SysconfVar) -> u64 {
    sysconf(name).ok().flatten().expect("Linux defines this constant") as u64
}

/// Clock ticks, the unit of times in `/proc`, as a duration.
pub fn ticks(count: u64) -> Duration {
    Duration::from_micros(count * (1_000_000 / constant(SysconfVar::CLK_TCK)))
}

/// `None` for a process that is gone or hidden from us. A shortage of our own stays an error.
fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result.as_ref().err().and_then(io::Error::raw_os_error).map(Errno::from_raw) {
        Some(Errno::ENOENT | Errno::ESRCH | Errno::EACCES | Errno::EPERM) => Ok(None),
        _ => result.map(Some),
    }
}

/// `id` may be a thread's.
pub fn stat(id: Pid) -> io::Result<Option<Stat>> {
    read_stat(format!("/proc/{id}/stat"))
}

/// Whether the thread with this [`thread_stat`] is running, or waiting for a core or the disk.
///
/// A system call marks its thread as sleeping before it checks whether there is anything to wait for. A thread
/// that loses its core just then still shows that state, and only `wchan` says that it is not blocked.
pub fn is_busy(process: Pid, thread: Pid, stat: &Stat) -> io::Result<bool> {
    Ok(match stat.state {
        b'R' | b'D' => true,
        b'S' if stat.shows_wait => text(format!("/proc/{process}/task/{thread}/wchan"))? == "0",
        _ => false,
    })
}

/// Cheaper than [`stat`], for which the kernel adds up all threads of the process.
pub fn thread_stat(process: Pid, thread: Pid) -> io::Result<Option<Stat>> {
    read_stat(format!("/proc/{process}/task/{thread}/stat"))
}

fn read_stat(path: String) -> io::Result<Option<Stat>> {
    let mut text = [0; 1024];
    let length = unless_gone(File::open(path).and_then(|mut file| file.read(&mut text)))?;
    Ok(length.and_then(|length| Stat::parse(&text[..length])))
}

/// A process in a listing. The inode tells it from an earlier one with the same id.
pub type Listed = (Pid, u64);

fn numbered(folder: &str) -> io::Result<Vec<Listed>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Some(id) = entry.file_name().to_str().and_then(|name| name.parse().ok()) {
            found.push((Pid::from_raw(id), entry.ino()));
        }
    }
    found.sort_unstable();
    Ok(found)
}

/// Every process, in ascending order.
pub fn processes() -> io::Result<Vec<Listed>> {
    numbered("/proc")
}

/// The number of processes and threads on the machine, and the id that was given out last.
pub fn census() -> io::Result<(u64, u64)> {
    let mut bytes = [0; 128];
    let length = File::open("/proc/loadavg")?.read(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes[..length]);
    let numbers = text.trim_end().split_once('/').and_then(|(_, rest)| rest.split_once(' '));
    let parsed = numbers.and_then(|(tasks, last)| Some((tasks.parse().ok()?, last.parse().ok()?)));
    parsed.ok_or_else(|| io::Error::other("cannot read /proc/loadavg"))
}

pub fn threads(pid: Pid) -> io::Result<impl Iterator<Item = Pid>> {
    Ok(unless_gone(numbered(&format!("/proc/{pid}/task")))?.into_iter().flatten().map(|(id, _)| id))
}

/// A file's text, which is empty if its process is gone. Programs choose their names, which need not be UTF-8.
pub fn text(path: impl AsRef<Path>) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&unless_gone(fs::read(path))?.unwrap_or_default()).into())
}

/// The number after `key` in a text with one key a line.
pub fn value(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())
}

/// The [`value`] in a file, if that can be read.
pub fn keyed(path: impl AsRef<Path>, key: &str) -> Option<u64> {
    value(&text(path).ok()?, key)
}

/// Whether this process has the capability with this number.
pub fn has_capability(number: u32) -> bool {
    let status = text("/proc/self/status").unwrap_or_default();
    let digits = status.lines().find_map(|line| line.strip_prefix("CapEff:")).unwrap_or_default();
    u64::from_str_radix(digits.trim(), 16).is_ok_and(|capabilities| capabilities & 1 << number != 0)
}

/// The numbers of a process's open descriptors.
pub fn descriptors(id: Pid) -> io::Result<impl Iterator<Item = i32>> {
    Ok(unless_gone(numbered(&format!("/proc/{id}/fd")))?.into_iter().flatten().map(|(fd, _)| fd.as_raw()))
}

/// The time that a hypervisor has withheld from each of this machine's cores.
pub fn stolen_times() -> io::Result<Vec<Duration>> {
    let text = fs::read_to_string("/proc/stat")?;
    let cores = text.lines().skip(1).take_while(|line| line.starts_with("cpu"));
    let steal = |line: &str| line.split_whitespace().nth(8)?.parse().ok();
    Ok(cores.map(|line| ticks(steal(line).unwrap_or(0))).collect())
}

/// The same for all cores together.
pub fn stolen_time() -> io::Result<Duration> {
    Ok(stolen_times()?.iter().sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_the_fields() {
        let line = b"7 (x) R 1 1 \xff) S 3 4 4 0 -1 0 9 55 0 0 1 2 30 40 20 0 6 0 99 1000 0 rest";
        let stat = Stat::parse(line).unwrap();
        assert_eq!((stat.state, stat.parent, stat.group), (b'S', 3, 4));
        assert_eq!((stat.reaped_faults, stat.reaped_time, stat.threads), (55, ticks(70), 6));
    }
}
