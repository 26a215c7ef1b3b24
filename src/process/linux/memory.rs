//! The memory of a whole tree of processes: what is resident in them, and what the kernel holds for them.
//!
//! The ways of holding memory that cannot be counted from outside are denied in `sandbox/syscalls.rs`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use nix::unistd::Pid;

use super::sandbox::SCRATCH_BYTES;
use super::tree::{Member, Tree};
use super::{procfs, sys};

/// A task's kernel stack and bookkeeping.
const TASK_BYTES: u64 = 32 << 10;
/// The kernel's record of one mapping, open file, lock or watched descriptor.
const RECORD_BYTES: u64 = 256;
/// What a pipe can hold, by pipe(7).
const PIPE_BYTES: u64 = 64 << 10;
/// What a socket can hold: a last message may be as large as the buffer.
static SOCKET_BYTES: LazyLock<u64> =
    LazyLock::new(|| 2 * procfs::keyed("/proc/sys/net/core/wmem_default", "").unwrap_or(256 << 10));
/// How `/proc/PID/maps` names shared memory that belongs to no file.
const SHARED_NAMES: [&str; 3] = ["/dev/zero", "/anon_hugepage", "[anon_shmem:"];

/// A survey is dear, so it is repeated only when the tree has used this much CPU time, or any and this long ago.
const SURVEY_CPU: Duration = Duration::from_millis(25);
const SURVEY_INTERVAL: Duration = Duration::from_millis(250);
/// Far more CPU time than a child needs to execute a program.
const SPAWNING_CPU: Duration = Duration::from_millis(100);

/// What a tree holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub resident: u64,
    /// Shared mappings at their full size, page tables, swap, and the kernel's buffers and records.
    pub elsewhere: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.resident.saturating_add(self.elsewhere)
    }
}

/// What is in no process's resident size.
#[derive(Clone, Copy, Default)]
struct Survey {
    kernel: u64,
    shared: u64,
    /// The disk space of files that are deleted, but still open.
    deleted_files: u64,
}

/// What only a sandboxed tree is surveyed for.
pub struct Confined {
    /// The scratch folder, unless the kernel limits its size.
    pub open_scratch: Option<String>,
}

pub struct Memory {
    confined: Option<Confined>,
    /// How many shared mappings of each length there have ever been.
    lengths: BTreeMap<u64, u64>,
    has_new_mapping: bool,
    survey: Survey,
    /// The tree's CPU time at the last survey, and when that was.
    surveyed: (Duration, Instant),
}

impl Memory {
    pub fn new(confined: Option<Confined>) -> Self {
        Self {
            confined,
            lengths: BTreeMap::new(),
            has_new_mapping: false,
            survey: Survey::default(),
            surveyed: (Duration::ZERO, Instant::now()),
        }
    }

    pub fn deleted_files(&self) -> u64 {
        self.survey.deleted_files
    }

    /// After a scan of the tree, which has used `cpu` so far: its memory, if that is above `limit`.
    pub fn above(&mut self, limit: u64, tree: &Tree, cpu: Duration) -> io::Result<Option<Usage>> {
        let ran = cpu - self.surveyed.0;
        let is_stale = ran > SURVEY_CPU || (!ran.is_zero() && self.surveyed.1.elapsed() > SURVEY_INTERVAL);
        // Pages that processes share count many times in this.
        let resident: u64 = tree.members().iter().map(|member| member.stat.resident).sum();
        let seems_above = |survey: Survey| (resident + survey.kernel).saturating_add(survey.shared) > limit;
        if std::mem::take(&mut self.has_new_mapping) || is_stale || seems_above(self.survey) {
            self.survey = self.survey(tree, limit)?;
            self.surveyed = (cpu, Instant::now());
        }
        if !seems_above(self.survey) {
            return Ok(None);
        }
        let (resident, resident_shared) = proportional(tree)?;
        let elsewhere = self.survey.kernel.saturating_add(self.survey.shared.saturating_sub(resident_shared));
        Ok(Some(Usage { resident, elsewhere }).filter(|usage| usage.total() > limit))
    }

    /// Is told the length of each shared mapping that the sandbox lets the tree make.
    pub fn note_shared_mapping(&mut self, length: u64) {
        *self.lengths.entry(rounded_up(length)).or_default() += 1;
        self.has_new_mapping = true;
    }

    /// Stops early once it has found more than `limit`.
    fn survey(&self, tree: &Tree, limit: u64) -> io::Result<Survey> {
        let mut kernel = TASK_BYTES * tree.tasks() as u64;
        let mut found = Found::default();
        for member in tree.members() {
            if owns_memory(member, tree) {
                let status = procfs::text(format!("/proc/{}/status", member.living_thread))?;
                let kib = ["VmPTE:", "VmSwap:", "HugetlbPages:"].map(|key| procfs::value(&status, key));
                kernel += kib.into_iter().flatten().sum::<u64>() << 10;
            }
            if let Some(confined) = &self.confined {
                found.add_mappings(member.living_thread, confined.open_scratch.as_deref())?;
                found.add_descriptors(member.living_thread, limit)?;
            }
            if kernel + found.kernel > limit {
                break;
            }
        }
        // Nothing tells the size of a deleted file that is only mapped.
        let unknown_files = found.mapped_scratch.iter().filter(|&&inode| !found.deleted.contains_key(&inode));
        Ok(Survey {
            kernel: kernel + found.kernel + SCRATCH_BYTES * unknown_files.count() as u64,
            shared: self.largest_mappings(found.shared.len() as u64),
            deleted_files: found.deleted.values().sum(),
        })
    }

    /// The most that so many shared mappings can hold. One keeps all its pages while any part of it is
    /// mapped, and nothing tells which is which, so they are taken to be the largest that were ever made.
    fn largest_mappings(&self, mut count: u64) -> u64 {
        let sizes = self.lengths.iter().rev().map(|(&length, &made)| {
            let taken = made.min(count);
            count -= taken;
            length.saturating_mul(taken)
        });
        sizes.fold(0, u64::saturating_add)
    }
}

/// To whole pages and eight significant bits, so that there are few different lengths.
fn rounded_up(length: u64) -> u64 {
    let step = 1 << length.max(1).ilog2().saturating_sub(7).max(12);
    length.checked_next_multiple_of(step).unwrap_or(u64::MAX)
}

/// What a tree's mappings and descriptors lead to. Files are known by their inodes.
#[derive(Default)]
struct Found {
    kernel: u64,
    buffers: HashSet<(u64, u64)>,
    shared: HashSet<u64>,
    mapped_scratch: HashSet<u64>,
    deleted: HashMap<u64, u64>,
}

impl Found {
    fn add_mappings(&mut self, id: Pid, scratch: Option<&str>) -> io::Result<()> {
        for line in procfs::text(format!("/proc/{id}/maps"))?.lines() {
            self.kernel += RECORD_BYTES;
            if !line.ends_with("(deleted)") && !line.ends_with(']') {
                continue;
            }
            // The addresses, the permissions, the offset and the device come first.
            let mut fields = line.splitn(6, ' ').skip(4);
            let inode = fields.next().and_then(|inode| inode.parse::<u64>().ok());
            let name = fields.next().unwrap_or_default().trim_start();
            if SHARED_NAMES.iter().any(|start| name.starts_with(start)) {
                self.shared.extend(inode);
            } else if scratch.is_some_and(|scratch| name.starts_with(scratch)) {
                self.mapped_scratch.extend(inode);
            }
        }
        Ok(())
    }

    fn add_descriptors(&mut self, id: Pid, limit: u64) -> io::Result<()> {
        for descriptor in procfs::descriptors(id)? {
            let Ok(file) = std::fs::metadata(format!("/proc/{id}/fd/{descriptor}")) else { continue };
            let kind = file.file_type();
            if (kind.is_fifo() || kind.is_socket()) && self.buffers.insert((file.dev(), file.ino())) {
                self.kernel += if kind.is_fifo() { PIPE_BYTES } else { *SOCKET_BYTES };
            } else if kind.is_file() && file.nlink() == 0 && file.blocks() > 0 {
                self.deleted.insert(file.ino(), file.blocks() * 512);
            }
            // It has a line for each lock on the file, and for each descriptor that an epoll watches.
            self.kernel += RECORD_BYTES
                * procfs::text(format!("/proc/{id}/fdinfo/{descriptor}"))?.lines().count() as u64;
            if self.kernel > limit {
                break;
            }
        }
        Ok(())
    }
}

/// False for a process that uses its parent's address space, as between `vfork` and `exec`.
fn owns_memory(member: &Member, tree: &Tree) -> bool {
    let parent = tree.members().iter().find(|other| other.pid.as_raw() == member.stat.parent);
    let Some(parent) = parent else { return true };
    // Containers forbid the question, and some kernels are built without it.
    !sys::share_memory(member.living_thread, parent.living_thread)
        .unwrap_or_else(|_| is_spawning(member, parent))
}

/// Whether a child looks like one that is on its way from `vfork` to `exec`. A child with memory of its own can
/// look like that too, but only until it sleeps, grows or has used [`SPAWNING_CPU`].
fn is_spawning(child: &Member, parent: &Member) -> bool {
    let is_as_large = child.stat.resident.abs_diff(parent.stat.resident) <= parent.stat.resident / 8;
    let is_under_way = !matches!(child.stat.state, b'S' | b'T');
    !child.stat.has_executed && is_under_way && is_as_large && child.cpu < SPAWNING_CPU
}

/// The tree's resident memory with each page counted once, and the part of it that is in shared mappings.
fn proportional(tree: &Tree) -> io::Result<(u64, u64)> {
    let (mut all, mut shared) = (0, 0);
    for member in tree.members().iter().filter(|member| owns_memory(member, tree)) {
        let sizes = procfs::text(format!("/proc/{}/smaps_rollup", member.living_thread))?;
        all += match procfs::value(&sizes, "Pss:") {
            Some(kib) => kib << 10,
            None => procfs::stat(member.living_thread)?.unwrap_or_default().resident,
        };
        shared += procfs::value(&sizes, "Pss_Shmem:").unwrap_or(0) << 10;
    }
    Ok((all, shared))
}
