//! The processes that descend from one keeper.
//!
//! The keeper adopts orphans, so each of them has a chain of living parents up to it. Not every kernel
//! lists a process's children, so new members are found among the entries of `/proc` that are new.

use std::io;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;

use super::procfs::{self, Listed, Stat};
use super::sys;

/// `/proc` is listed at least this often, since some containers make up the census.
const LISTING_INTERVAL: Duration = Duration::from_millis(50);

struct Member {
    pid: Pid,
    clock: ClockId,
    cpu: Duration,
    stat: Stat,
    /// A thread that is alive. Once the first has ended, only the others show the process's memory.
    living_thread: Pid,
}

pub struct Tree {
    keeper: Pid,
    keeper_stat: Stat,
    /// Parents stand before their children.
    members: Vec<Member>,
    listed: Vec<Listed>,
    /// The machine's census before the last listing, and its time.
    census: Option<((u64, u64), Instant)>,
    /// Whether a process has ended since [`Tree::take_deaths`].
    deaths: bool,
}

impl Tree {
    /// `strangers` is a listing from before the keeper was started.
    pub fn new(keeper: Pid, strangers: Vec<Listed>) -> Self {
        Self {
            keeper,
            keeper_stat: Stat::default(),
            members: Vec::new(),
            listed: strangers,
            census: None,
            deaths: false,
        }
    }

    /// Finds new members, and reads everyone's state anew.
    pub fn refresh(&mut self) -> io::Result<()> {
        let before = self.reaped_faults();
        self.discover()?;
        // Parents are read first, so a child that is reaped meanwhile may be missed but never counts twice.
        self.keeper_stat = procfs::stat(self.keeper)?.unwrap_or(self.keeper_stat);
        for member in &mut self.members {
            member.stat = procfs::stat(member.pid)?.unwrap_or_default();
            member.living_thread = member.pid;
            if member.stat.state == b'Z' && member.stat.threads > 1 {
                let other = procfs::threads(member.pid)?.find(|&thread| thread != member.pid);
                member.living_thread = other.unwrap_or(member.pid);
                member.stat.resident = procfs::stat(member.living_thread)?.unwrap_or_default().resident;
            }
        }
        self.deaths |= self.reaped_faults() != before;
        Ok(())
    }

    fn discover(&mut self) -> io::Result<()> {
        // A listing is the dearest part of a look, and needless if no process was born since the last.
        let census = procfs::census()?;
        if self.census.is_some_and(|(before, at)| before == census && at.elapsed() < LISTING_INTERVAL) {
            return Ok(());
        }
        let listed = procfs::processes()?;
        let mut new = Vec::new();
        for &(pid, _) in listed.iter().filter(|entry| self.listed.binary_search(entry).is_err()) {
            if !self.holds(pid) {
                new.extend(procfs::stat(pid)?.map(|stat| (pid, Pid::from_raw(stat.parent))));
            }
        }
        while let Some(at) = new.iter().position(|&(_, parent)| self.holds(parent)) {
            let (pid, _) = new.swap_remove(at);
            if let Ok(clock) = clock_getcpuclockid(pid) {
                let (cpu, stat) = Default::default();
                self.members.push(Member { pid, clock, cpu, stat, living_thread: pid });
            }
        }
        // A newcomer whose parent is a newcomer too, or was never seen, may yet turn out to be ours: its
        // parent may have ended under our eyes. It is looked at again next time.
        let was_listed = |pid| self.listed.binary_search_by_key(&pid, |entry| entry.0).is_ok();
        new.retain(|&(_, parent)| parent.as_raw() != 0 && !was_listed(parent));
        self.census = new.is_empty().then(|| (census, Instant::now()));
        self.listed = listed;
        self.listed.retain(|(pid, _)| new.iter().all(|(undecided, _)| undecided != pid));
        Ok(())
    }

    fn holds(&self, pid: Pid) -> bool {
        pid == self.keeper || self.members.iter().any(|member| member.pid == pid)
    }

    fn stats(&self) -> impl Iterator<Item = &Stat> {
        self.members.iter().map(|member| &member.stat).chain([&self.keeper_stat])
    }

    fn reaped_faults(&self) -> u64 {
        self.stats().map(|stat| stat.reaped_faults).sum()
    }

    /// The CPU time that the known members have used since the last call.
    pub fn advance(&mut self) -> Duration {
        let mut step = Duration::ZERO;
        self.members.retain_mut(|member| {
            let now = member.clock.now().map(Duration::from).ok().filter(|&now| now >= member.cpu);
            self.deaths |= now.is_none();
            now.map(|now| step += now - std::mem::replace(&mut member.cpu, now)).is_some()
        });
        step
    }

    pub fn take_deaths(&mut self) -> bool {
        std::mem::take(&mut self.deaths)
    }

    /// The CPU time of the members and of all whom they waited for: never more than the tree has used.
    pub fn accounted(&self) -> Duration {
        self.members.iter().map(|member| member.cpu).chain(self.stats().map(|stat| stat.reaped_time)).sum()
    }

    /// Whether any thread is running, or waiting for a core or the disk, right now.
    pub fn is_busy(&self) -> io::Result<bool> {
        for pid in self.members.iter().map(|member| member.pid).chain([self.keeper]) {
            let Some(stat) = procfs::stat(pid)? else { continue };
            if stat.is_busy() {
                return Ok(true);
            }
            if stat.threads > 1 {
                for thread in procfs::threads(pid)? {
                    if procfs::stat(thread)?.is_some_and(|stat| stat.is_busy()) {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    pub fn tasks(&self) -> usize {
        self.members.iter().map(|member| member.stat.threads).sum()
    }

    /// The members' resident sizes. Pages that they share count many times.
    pub fn resident(&self) -> u64 {
        self.members.iter().map(|member| member.stat.resident).sum()
    }

    /// The members' memory with each page counted once, which is dear to find out.
    pub fn proportional(&self) -> io::Result<u64> {
        let mut total = 0;
        for member in &self.members {
            if !sys::share_memory(member.pid, Pid::from_raw(member.stat.parent)) {
                total += match procfs::proportional_size(member.living_thread)? {
                    Some(size) => size,
                    None => procfs::stat(member.living_thread)?.unwrap_or_default().resident,
                };
            }
        }
        Ok(total)
    }

    pub fn kill(&mut self) {
        // This forgets those that have gone, whose ids may be given out again.
        self.advance();
        for member in &self.members {
            let _ = kill(member.pid, Signal::SIGKILL);
        }
    }
}
