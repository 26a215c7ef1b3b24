//! The system calls by which a program could get around the rules on files, network, time and memory.

use std::collections::BTreeMap;

use nix::libc::{self, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
};
use seccompiler::{SeccompFilter, SeccompRule, sock_filter};

use super::{Features, LANDLOCK_TRUNCATION};

// Newer than the libc crate's tables for some processors, and the same on all.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;
const PR_FUTEX_HASH: i32 = 78;
const F_SETOWN_EX: i32 = 15;
const FIOSETOWN: i32 = 0x8901;
const SIOCSPGRP: i32 = 0x8902;
const FS_IOC_FSSETXATTR: i32 = 0x401c_5820;

/// These answer as if the kernel lacked them, so that runtimes fall back on what is allowed.
const MISSING: &[c_long] = &[
    // Its flags are behind a pointer, where a filter cannot see them.
    libc::SYS_clone3,
    // It can do what other calls are denied.
    libc::SYS_io_uring_setup,
    // Memory that is in no process's resident size, or that outlives the bot.
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    libc::SYS_vmsplice,
    libc::SYS_io_setup,
    libc::SYS_inotify_add_watch,
    libc::SYS_fanotify_init,
    libc::SYS_landlock_create_ruleset,
    libc::SYS_seccomp,
];

const DENIED: &[c_long] = &[
    libc::SYS_socket,
    libc::SYS_bind,
    libc::SYS_connect,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    // A descriptor that is sent and not received keeps its buffer, where nobody can count it.
    libc::SYS_sendmsg,
    libc::SYS_sendmmsg,
    // Without its capability, a program could execute a file that it cannot read, and so shed the perf counter.
    libc::SYS_capset,
    // These reach other programs' shared memory, queues and semaphores by number.
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_unlink,
];

/// Access lists hold kernel memory beyond the scratch folder's size, so these do nothing and report success.
const SET_ATTRIBUTES: &[c_long] = &[libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr, SETXATTRAT];

/// Landlock does not cover these. Where no read-only mount does, they do nothing and report success,
/// since compilers give up if they fail.
const METADATA: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    REMOVEXATTRAT,
    FILE_SETATTR,
];
#[cfg(target_arch = "x86_64")]
const OLD_METADATA: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: &[c_long] = &[];

/// These change another process, named by their first argument; 0 is the caller.
const STEERING: &[c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
];

/// These signal the process or thread that their first argument names.
const SIGNALLING: &[c_long] = &[
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// The calls that open a file, each with the place of its flags. The mode of a new file follows those.
const OPENING: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];
/// The other calls that make a file, each with the place of its mode.
const MAKING: &[(c_long, u8)] = &[
    (libc::SYS_mknodat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mknod, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, 1),
];

/// A test of the argument at one place, counted from 0.
type Test = (u8, SeccompCmpOp, i32);

fn equals(place: u8, value: i32) -> Test {
    (place, SeccompCmpOp::Eq, value)
}

fn differs(place: u8, value: i32) -> Test {
    (place, SeccompCmpOp::Ne, value)
}

/// Of the bits in `mask`, just those in `value` are set.
fn has_bits(place: u8, mask: i32, value: i32) -> Test {
    (place, SeccompCmpOp::MaskedEq(u64::from(mask as u32)), value)
}

/// The calls that get one answer. A call is listed with the cases in which it does; none means always.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<Vec<Test>>>);

impl Calls {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    /// Adds the case in which all of `tests` hold.
    fn when<const N: usize>(&mut self, call: c_long, tests: [Test; N]) {
        self.0.entry(call).or_default().push(tests.into());
    }

    fn answered(self, action: SeccompAction) -> Result<BpfProgram, BackendError> {
        let condition = |(place, comparison, value): Test| {
            SeccompCondition::new(place, SeccompCmpArgLen::Dword, comparison, u64::from(value as u32))
        };
        let rule =
            |tests: Vec<Test>| SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?);
        let mut rules = BTreeMap::new();
        for (call, cases) in self.0 {
            rules.insert(call, cases.into_iter().map(rule).collect::<Result<_, _>>()?);
        }
        SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?
            .try_into()
    }
}

/// x86-64 has a second set of calls, x32, whose numbers have bit 30 set and would match no rule.
fn without_x32(filter: BpfProgram) -> BpfProgram {
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let guard = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1 << 30, 1),
        step(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0),
    ];
    guard.into_iter().chain(filter).collect()
}

/// In the order in which to apply them: the last forbids any further filter.
pub fn filters(features: Features) -> Result<Vec<BpfProgram>, BackendError> {
    let failing = |errno: i32| SeccompAction::Errno(errno as u32);
    Ok(vec![
        ignored(features).answered(failing(0))?,
        denied(features).answered(failing(libc::EPERM))?,
        without_x32(missing(features).answered(failing(libc::ENOSYS))?),
    ])
}

/// The calls that wait for the [`Gate`](super::Gate).
pub fn gate_filter(features: Features) -> Result<BpfProgram, BackendError> {
    let mut calls = Calls::default();
    calls.when(libc::SYS_mmap, [maps_shared_memory()]);
    if features.needs_signal_guard() {
        calls.always(SIGNALLING);
    }
    // The library has no name for this answer, so another holds its place.
    let mut filter = calls.answered(SeccompAction::Trace(0))?;
    let is_placeholder = |step: &sock_filter| {
        u32::from(step.code) == libc::BPF_RET | libc::BPF_K && step.k == libc::SECCOMP_RET_TRACE
    };
    filter
        .iter_mut()
        .filter(|step| is_placeholder(step))
        .for_each(|step| step.k = libc::SECCOMP_RET_USER_NOTIF);
    Ok(filter)
}

fn maps_shared_memory() -> Test {
    let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
    has_bits(3, flags, flags)
}

fn missing(features: Features) -> Calls {
    let mut calls = Calls::default();
    calls.always(MISSING);
    for option in [libc::PR_SET_SECCOMP, libc::PR_CAP_AMBIENT, PR_FUTEX_HASH] {
        calls.when(libc::SYS_prctl, [equals(0, option)]);
    }
    // A thread with descriptors of its own would hide them from the count.
    let unshare = libc::CLOSE_RANGE_UNSHARE as i32;
    calls.when(libc::SYS_close_range, [has_bits(2, unshare, unshare)]);
    if !features.namespaces {
        // Its flags and mode are behind a pointer.
        calls.always(&[libc::SYS_openat2]);
    }
    if features.needs_signal_guard() {
        calls.always(&[libc::SYS_pidfd_open, libc::SYS_pidfd_send_signal]);
    }
    calls
}

/// The calls that do nothing, and report success.
fn ignored(features: Features) -> Calls {
    let mut calls = Calls::default();
    calls.always(SET_ATTRIBUTES);
    // It would hide the program's descriptors and mappings from the referee.
    calls.when(libc::SYS_prctl, [equals(0, libc::PR_SET_DUMPABLE)]);
    // Sockets are counted at their usual size.
    calls.when(libc::SYS_setsockopt, [equals(1, libc::SOL_SOCKET), equals(2, libc::SO_SNDBUF)]);
    if !features.namespaces {
        calls.always(METADATA);
        calls.always(OLD_METADATA);
    }
    calls
}

fn denied(features: Features) -> Calls {
    let mut calls = Calls::default();
    calls.always(DENIED);
    for flag in [libc::CLONE_NEWUSER, libc::CLONE_UNTRACED] {
        calls.when(libc::SYS_clone, [has_bits(0, flag, flag)]);
    }
    calls.when(libc::SYS_clone, [has_bits(0, libc::CLONE_THREAD | libc::CLONE_FILES, libc::CLONE_THREAD)]);
    // Runtimes need connected pairs. A datagram socket could also send to any address; "raw" makes one too.
    for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
        calls.when(libc::SYS_socketpair, [has_bits(1, 0xf, kind)]);
    }
    calls.when(libc::SYS_socketpair, [differs(0, libc::AF_UNIX)]);
    // Pipes are counted at their usual size. A lease would hold up whoever else opens the file.
    for command in [libc::F_SETPIPE_SZ, libc::F_SETLEASE] {
        calls.when(libc::SYS_fcntl, [equals(1, command)]);
    }
    for &call in STEERING {
        // Inside namespaces the only stranger in reach is the supervisor.
        calls.when(call, [if features.namespaces { equals(0, 1) } else { differs(0, 0) }]);
    }
    if !features.gate {
        calls.when(libc::SYS_mmap, [maps_shared_memory()]);
    }
    if !features.namespaces {
        for request in [libc::FS_IOC_SETFLAGS as i32, FS_IOC_FSSETXATTR] {
            calls.when(libc::SYS_ioctl, [equals(1, request)]);
        }
    }
    if !features.namespaces && features.landlock < LANDLOCK_TRUNCATION {
        deny_truncation(&mut calls);
    }
    if !features.overrides_modes() {
        deny_unreadable_programs(&mut calls);
    }
    if features.needs_signal_guard() {
        // These have the kernel signal a process when a descriptor is ready.
        for (call, command) in [
            (libc::SYS_fcntl, libc::F_SETOWN),
            (libc::SYS_fcntl, F_SETOWN_EX),
            (libc::SYS_ioctl, FIOSETOWN),
            (libc::SYS_ioctl, SIOCSPGRP),
        ] {
            calls.when(call, [equals(1, command)]);
        }
    }
    calls
}

/// The ways to empty a file without opening it for writing.
fn deny_truncation(calls: &mut Calls) {
    calls.always(&[libc::SYS_truncate]);
    for &(call, flags) in OPENING {
        for access in [libc::O_RDONLY, libc::O_ACCMODE] {
            calls.when(call, [has_bits(flags, libc::O_ACCMODE | libc::O_TRUNC, access | libc::O_TRUNC)]);
        }
    }
}

/// The kernel stops the perf counter of a process that executes a file which it cannot read.
fn deny_unreadable_programs(calls: &mut Calls) {
    let (read, execute) = (libc::S_IRUSR as i32, libc::S_IXUSR as i32);
    let only_executable = |mode| has_bits(mode, read | execute, execute);
    for &(call, flags) in OPENING {
        for making in [libc::O_CREAT, libc::O_TMPFILE] {
            calls.when(call, [has_bits(flags, making, making), only_executable(flags + 1)]);
        }
    }
    for &(call, mode) in MAKING {
        calls.when(call, [only_executable(mode)]);
    }
    calls.when(libc::SYS_umask, [has_bits(0, read | execute, read)]);
}
