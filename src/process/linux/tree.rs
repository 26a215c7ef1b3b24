//! The processes that descend from one supervisor.
//!
//! The supervisor adopts orphans, so each of them has a chain of living parents up to it. Not every kernel
//! lists a process's children, so new members are found among the entries of `/proc` that are new.

use std::io;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;

use super::machine;
use super::procfs::{self, Listed, Stat};

/// `/proc` is listed at least this often, since some containers make up the census.
const LISTING_INTERVAL: Duration = Duration::from_millis(100);

/// The low bits of a process's clock id say how the clock counts. With both clear, it adds up timer ticks.
const CLOCK_KIND_BITS: i32 = 3;

/// CPU time by the kernel's two ways of counting it.
#[derive(Clone, Copy, Default)]
pub struct CpuTime {
    /// By the scheduler's clock. This is what a bot is charged.
    pub exact: Duration,
    /// By the timer ticks that found a process running.
    pub ticked: Duration,
}

pub struct Member {
    pub pid: Pid,
    clock: ClockId,
    /// Its own CPU time, as last read.
    pub cpu: Duration,
    ticked: Duration,
    /// As of the last scan.
    pub stat: Stat,
    /// A thread that is alive. Once the first has ended, only the others show the process's memory.
    pub living_thread: Pid,
}

impl Member {
    fn new(pid: Pid) -> nix::Result<Self> {
        let clock = clock_getcpuclockid(pid)?;
        Ok(Self {
            pid,
            clock,
            cpu: Duration::ZERO,
            ticked: Duration::ZERO,
            stat: Stat::default(),
            living_thread: pid,
        })
    }

    /// The CPU time that it has used since the last call. `None` if it has gone.
    fn read_clock(&mut self) -> Option<Duration> {
        let now = Duration::from(self.clock.now().ok()?);
        now.checked_sub(std::mem::replace(&mut self.cpu, now))
    }

    /// The same by timer ticks. Where those cannot be read, they are taken to agree with `used`.
    fn read_ticks(&mut self, used: Duration) -> Duration {
        let clock = ClockId::from_raw(self.clock.as_raw() & !CLOCK_KIND_BITS);
        let now = clock.now().map_or(self.ticked + used, Duration::from);
        now.saturating_sub(std::mem::replace(&mut self.ticked, now))
    }

    fn read_stat(&mut self) -> io::Result<()> {
        self.stat = procfs::stat(self.pid)?.unwrap_or_default();
        self.living_thread = self.pid;
        if self.stat.state == b'Z' && self.stat.threads > 1 {
            self.living_thread = procfs::threads(self.pid)?.find(|&id| id != self.pid).unwrap_or(self.pid);
            self.stat.resident = procfs::stat(self.living_thread)?.unwrap_or_default().resident;
        }
        Ok(())
    }

    /// Whether any of its threads is running, or waiting for a core or the disk, right now.
    fn is_busy(&self) -> io::Result<bool> {
        let Some(stat) = procfs::thread_stat(self.pid, self.pid)? else { return Ok(false) };
        let is_first_busy = procfs::is_busy(self.pid, self.pid, &stat)?;
        if is_first_busy || stat.threads == 1 {
            return Ok(is_first_busy);
        }
        for thread in procfs::threads(self.pid)? {
            if let Some(stat) = procfs::thread_stat(self.pid, thread)?
                && procfs::is_busy(self.pid, thread, &stat)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub struct Tree {
    supervisor: Member,
    /// Parents stand before their children.
    members: Vec<Member>,
    listed: Vec<Listed>,
    /// The machine's census before the last listing, and its time. `None` if that listing left doubt.
    census: Option<((u64, u64), Instant)>,
    /// What the members' own clocks have shown, those of the dead included.
    seen: CpuTime,
    /// Grows whenever a process is found to have begun, run or ended.
    activity: u64,
    /// `activity` as the last scan began.
    scanned: Option<u64>,
    /// What has been noticed since the last scan.
    has_supervisor_run: bool,
    is_member_gone: bool,
    had_deaths: bool,
}

impl Tree {
    /// `strangers` is a listing from before the supervisor was started.
    pub fn new(supervisor: Pid, strangers: Vec<Listed>) -> io::Result<Self> {
        Ok(Self {
            supervisor: Member::new(supervisor)?,
            members: Vec::new(),
            listed: strangers,
            census: None,
            seen: CpuTime::default(),
            activity: 0,
            scanned: None,
            has_supervisor_run: false,
            is_member_gone: false,
            had_deaths: false,
        })
    }

    /// Every process on the machine, for [`Tree::new`].
    pub fn strangers() -> io::Result<Vec<Listed>> {
        procfs::processes()
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Reads the known members' CPU clocks, which is cheap.
    pub fn read_clocks(&mut self) {
        self.members.retain_mut(|member| {
            let used = member.read_clock();
            if let Some(used) = used.filter(|used| !used.is_zero()) {
                self.seen.exact += used;
                self.seen.ticked += member.read_ticks(used);
            }
            self.activity += u64::from(used != Some(Duration::ZERO));
            self.is_member_gone |= used.is_none();
            used.is_some()
        });
    }

    /// Finds new members, and reads everyone's state anew. False if that was needless: no process can
    /// begin, grow or end while none runs.
    pub fn scan(&mut self) -> io::Result<bool> {
        self.read_supervisor_clock();
        let is_listing_fresh = self.census.is_some_and(|(_, at)| at.elapsed() < LISTING_INTERVAL);
        if self.scanned.replace(self.activity) == Some(self.activity) && is_listing_fresh {
            return Ok(false);
        }
        let before = self.reaped_faults();
        self.discover()?;
        // Parents are read first, so a child that is reaped meanwhile may be missed but never counts twice.
        if std::mem::take(&mut self.has_supervisor_run) {
            self.supervisor.stat = procfs::stat(self.supervisor.pid)?.unwrap_or(self.supervisor.stat);
        }
        self.members.iter_mut().try_for_each(Member::read_stat)?;
        self.read_clocks();
        self.had_deaths = std::mem::take(&mut self.is_member_gone) || self.reaped_faults() != before;
        Ok(true)
    }

    fn read_supervisor_clock(&mut self) {
        if self.supervisor.read_clock() != Some(Duration::ZERO) {
            self.activity += 1;
            self.has_supervisor_run = true;
        }
    }

    fn discover(&mut self) -> io::Result<()> {
        // A listing is the dearest part of a scan, and needless if no process was born since the last.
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
            self.members.extend(Member::new(new.swap_remove(at).0));
            self.activity += 1;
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

    fn all(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().chain([&self.supervisor])
    }

    fn holds(&self, pid: Pid) -> bool {
        self.all().any(|process| process.pid == pid)
    }

    fn reaped_faults(&self) -> u64 {
        self.all().map(|process| process.stat.reaped_faults).sum()
    }

    /// Whether a process is known to have ended between the last two scans.
    pub fn had_deaths(&self) -> bool {
        self.had_deaths
    }

    pub fn cpu_seen(&self) -> Duration {
        self.seen.exact
    }

    pub fn clocks(&self) -> CpuTime {
        self.seen
    }

    /// The CPU time of the members and of all whom they waited for: never more than the tree has used.
    pub fn cpu_accounted(&self) -> Duration {
        let own = self.members.iter().map(|member| member.cpu);
        own.chain(self.all().map(|process| process.stat.reaped_time)).sum()
    }

    /// The CPU time of the members that had not ended at the last scan.
    pub fn cpu_of_living(&self) -> Duration {
        self.members.iter().filter(|member| !member.stat.has_ended()).map(|member| member.cpu).sum()
    }

    /// Whether a thread of a known process is running, or waiting for a core or the disk, right now.
    pub fn is_busy(&self) -> io::Result<bool> {
        for process in self.all() {
            if process.is_busy()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether there is proof that the whole tree was asleep at one moment of this call.
    ///
    /// Threads are read one after another, so work could pass from one that is yet to be read to one that
    /// has been, or to a new process. But whoever passes it on has run, which its clock then shows.
    pub fn is_asleep(&mut self) -> io::Result<bool> {
        self.read_supervisor_clock();
        self.read_clocks();
        let before = self.activity;
        self.discover()?;
        if self.is_busy()? {
            return Ok(false);
        }
        self.discover()?;
        self.read_clocks();
        self.read_supervisor_clock();
        Ok(self.activity == before)
    }

    /// Its processes and threads.
    pub fn tasks(&self) -> usize {
        self.members.iter().map(|member| member.stat.threads).sum()
    }

    /// How many cores it could keep busy.
    pub fn parallelism(&self) -> u32 {
        (self.tasks() as u32).clamp(1, machine::online_cores())
    }

    /// Kills the processes that are known, without waiting for the supervisor to get a core.
    pub fn kill(&mut self) {
        // This forgets those that have gone, whose ids may be given out again.
        self.read_clocks();
        for member in &self.members {
            let _ = kill(member.pid, Signal::SIGKILL);
        }
    }
}
