//! The system calls by which a program could get around the rules on files, network and memory.

use std::collections::BTreeMap;

use nix::libc::{self, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
};
use seccompiler::{SeccompFilter, SeccompRule, sock_filter};

// Newer than the libc crate's tables for some processors, and the same on all.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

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

/// Landlock does not cover these. Where no read-only mount does, they do nothing and report success,
/// since compilers give up if they fail.
const METADATA: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SETXATTRAT,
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

/// Calls, each with the conditions of which one must hold. No condition means always.
type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

fn always<'a>(calls: impl IntoIterator<Item = &'a c_long>) -> Calls {
    calls.into_iter().map(|&call| (call, Vec::new())).collect()
}

fn when(argument: u8, comparison: SeccompCmpOp, value: i32) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(
        argument,
        SeccompCmpArgLen::Dword,
        comparison,
        value as u64,
    )?])
}

fn answering(errno: i32, calls: Calls) -> Result<BpfProgram, BackendError> {
    let processor = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(errno as u32), processor)?.try_into()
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

pub fn filters(in_namespaces: bool) -> Result<Vec<BpfProgram>, BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let mut denied = always(DENIED);
    let new_user = libc::CLONE_NEWUSER;
    denied.insert(libc::SYS_clone, vec![when(0, MaskedEq(new_user as u64), new_user)?]);
    // Runtimes need connected pairs. A datagram socket could also send to any address; "raw" makes one too.
    let kinds = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| when(1, MaskedEq(0xf), kind));
    let mut pairs = kinds.into_iter().collect::<Result<Vec<_>, _>>()?;
    pairs.push(when(0, Ne, libc::AF_UNIX)?);
    denied.insert(libc::SYS_socketpair, pairs);

    let mut filters = vec![without_x32(answering(libc::ENOSYS, always(MISSING))?)];
    for &call in STEERING {
        // Inside namespaces the only stranger in reach is the keeper.
        denied.insert(call, vec![if in_namespaces { when(0, Eq, 1)? } else { when(0, Ne, 0)? }]);
    }
    denied.extend(always(&[libc::SYS_setpriority, libc::SYS_ioprio_set]));
    if !in_namespaces {
        filters.push(answering(0, always(METADATA.iter().chain(OLD_METADATA)))?);
        const SET_FLAGS: i32 = libc::FS_IOC_SETFLAGS as i32;
        denied.insert(libc::SYS_ioctl, vec![when(1, Eq, SET_FLAGS)?]);
    }
    filters.push(answering(libc::EPERM, denied)?);
    Ok(filters)
}
