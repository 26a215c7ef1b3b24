//! The system calls that `nix` has no safe form of.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use nix::errno::Errno;
use nix::libc::{self, c_int, c_long, c_ulong};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};
use nix::unistd::Pid;

fn checked(result: impl Into<c_long>) -> io::Result<c_long> {
    Ok(Errno::result(result.into())?)
}

/// A counter of the nanoseconds that `pid` and all its future descendants spend on a core.
pub fn open_task_clock(pid: Pid) -> io::Result<File> {
    /// The first version of `perf_event_attr`, which every kernel takes.
    #[repr(C)]
    struct Attributes {
        kind: u32,
        size: u32,
        config: u64,
        sampling: [u64; 3],
        flags: u64,
        rest: [u64; 2],
    }
    const SOFTWARE: u32 = 1;
    const TASK_CLOCK: u64 = 1;
    const INHERIT: u64 = 1 << 1;
    // Ordinary users must ask for these two. They limit sampling only: the count includes kernel time.
    const EXCLUDE_KERNEL_AND_HYPERVISOR: u64 = 1 << 5 | 1 << 6;
    const CLOSE_ON_EXEC: c_ulong = 1 << 3;
    let attributes = Attributes {
        kind: SOFTWARE,
        size: size_of::<Attributes>() as u32,
        config: TASK_CLOCK,
        sampling: [0; 3],
        flags: INHERIT | EXCLUDE_KERNEL_AND_HYPERVISOR,
        rest: [0; 2],
    };
    // SAFETY: the attributes are as long as they say, and the descriptor returned is new and ours alone.
    unsafe {
        let opened =
            libc::syscall(libc::SYS_perf_event_open, &attributes, pid.as_raw(), -1, -1, CLOSE_ON_EXEC);
        Ok(File::from_raw_fd(checked(opened)? as RawFd))
    }
}

/// Whether two processes have one address space, as between `vfork` and `exec`.
pub fn share_memory(one: Pid, other: Pid) -> io::Result<bool> {
    const KCMP_VM: c_int = 1;
    // SAFETY: the call takes integers only.
    Ok(checked(unsafe { libc::syscall(libc::SYS_kcmp, one.as_raw(), other.as_raw(), KCMP_VM, 0, 0) })? == 0)
}

/// Reaps a child that has ended, and gives its raw status, which unlike `nix`'s can hold any signal.
pub fn reap(block: bool) -> nix::Result<Option<(Pid, i32)>> {
    wait_for(-1, if block { 0 } else { libc::WNOHANG })
}

/// As [`reap`] without blocking, for one child or traced thread.
pub fn reap_one(id: Pid) -> nix::Result<Option<(Pid, i32)>> {
    wait_for(id.as_raw(), libc::WNOHANG)
}

fn wait_for(id: c_int, flags: c_int) -> nix::Result<Option<(Pid, i32)>> {
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    let pid = Errno::result(unsafe { libc::waitpid(id, &mut status, libc::__WALL | flags) })?;
    Ok((pid != 0).then(|| (Pid::from_raw(pid), status)))
}

/// A child that has ended, or a traced thread that has ended or stopped. It is left as it is.
pub fn next_to_reap() -> nix::Result<Option<Pid>> {
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: the structure holds only integers, and its id stays 0 unless the kernel fills it in.
    let id = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        Errno::result(libc::waitid(libc::P_ALL, 0, &mut info, flags)).map(|_| info.si_pid())?
    };
    Ok((id != 0).then(|| Pid::from_raw(id)))
}

/// Lets a traced thread go on with this signal, which unlike `nix`'s can be any, or with none for 0.
pub fn resume(id: Pid, signal: c_int) -> io::Result<()> {
    // SAFETY: this request takes integers only.
    checked(unsafe { libc::ptrace(libc::PTRACE_CONT, id.as_raw(), 0usize, signal as usize) }).map(drop)
}

/// Sends them with one byte.
pub fn send_descriptors<const N: usize>(socket: &UnixStream, descriptors: &[OwnedFd; N]) -> io::Result<()> {
    let raw = descriptors.each_ref().map(AsRawFd::as_raw_fd);
    let rights = [ControlMessage::ScmRights(&raw)];
    sendmsg::<()>(socket.as_raw_fd(), &[IoSlice::new(&[0])], &rights, MsgFlags::MSG_NOSIGNAL, None)?;
    Ok(())
}

pub fn receive_descriptors<const N: usize>(socket: &UnixStream) -> io::Result<[OwnedFd; N]> {
    let (mut byte, mut space) = ([0], nix::cmsg_space!([RawFd; N]));
    let mut data = [IoSliceMut::new(&mut byte)];
    let message = recvmsg::<()>(socket.as_raw_fd(), &mut data, Some(&mut space), MsgFlags::MSG_CMSG_CLOEXEC)?;
    let Some(ControlMessageOwned::ScmRights(raw)) = message.cmsgs()?.next() else {
        return Err(io::ErrorKind::UnexpectedEof.into());
    };
    // SAFETY: the kernel has just made these descriptors for us.
    let owned: Vec<_> = raw.into_iter().map(|fd| unsafe { OwnedFd::from_raw_fd(fd) }).collect();
    owned.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
}

/// Undoes an inherited order to ignore `SIGCHLD`, under which no child's end or time could be learnt.
pub fn keep_ended_children() -> nix::Result<()> {
    // SAFETY: the default action runs no code of ours.
    unsafe { signal(Signal::SIGCHLD, SigHandler::SigDfl) }.map(drop)
}

/// Applies a seccomp filter, and gives the descriptor on which the calls that it holds up are reported.
pub fn apply_filter_with_listener(filter: &[seccompiler::sock_filter]) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: the kernel only reads the instructions, which have its layout. The descriptor is new and ours alone.
    unsafe {
        Ok(OwnedFd::from_raw_fd(checked(libc::syscall(libc::SYS_seccomp, mode, flags, &program))? as RawFd))
    }
}

/// The next call that such a filter has held up.
pub fn receive_call(listener: BorrowedFd) -> io::Result<libc::seccomp_notif> {
    // SAFETY: the structure holds only integers, and the kernel wants it zeroed before it fills it in.
    unsafe {
        let mut call: libc::seccomp_notif = std::mem::zeroed();
        checked(libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call)).map(|_| call)
    }
}

/// Lets a call that was held up go ahead, or makes it fail.
pub fn answer_call(listener: BorrowedFd, id: u64, verdict: nix::Result<()>) -> io::Result<()> {
    let (error, flags) = match verdict {
        Ok(()) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        Err(errno) => (-(errno as i32), 0),
    };
    let answer = libc::seccomp_notif_resp { id, val: 0, error, flags };
    // SAFETY: the structure outlives the call.
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &answer) }).map(drop)
}

/// Keeps every descriptor but the standard three from the program that is executed next.
pub fn close_others_on_exec() -> io::Result<()> {
    // SAFETY: this only sets a flag on descriptors; all stay valid in this process.
    checked(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) }).map(drop)
}

/// Makes every mount in this namespace read-only, or the one at `path` writable again.
pub fn set_read_only(path: &std::path::Path, read_only: bool) -> io::Result<()> {
    const READ_ONLY: u64 = 1;
    // `struct mount_attr`: flags to set, flags to clear, propagation, user namespace.
    let change: [u64; 4] = if read_only { [READ_ONLY, 0, 0, 0] } else { [0, READ_ONLY, 0, 0] };
    let flags = if read_only { libc::AT_RECURSIVE } else { 0 };
    // SAFETY: the path and the structure, whose size is given, outlive the call.
    let set = |path: &std::ffi::CStr| unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &change,
            size_of_val(&change),
        )
    };
    checked(nix::NixPath::with_nix_path(path, set)?).map(drop)
}

/// The version of Landlock in this kernel, or 0.
pub fn landlock_version() -> i32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) }.max(0) as i32
}

fn prctl(option: c_int, first: c_int, second: u32) -> io::Result<()> {
    let unused: c_ulong = 0;
    // SAFETY: the options used here take integers only.
    checked(unsafe { libc::prctl(option, first as c_ulong, c_ulong::from(second), unused, unused) }).map(drop)
}

/// Lets capabilities outlast a change of user, and keeps user 0 from gaining any by `exec`.
pub fn detach_capabilities_from_user() -> io::Result<()> {
    prctl(libc::PR_SET_SECUREBITS, libc::SECBIT_NO_SETUID_FIXUP | libc::SECBIT_NOROOT, 0)
}

/// Gives up all capabilities but `kept`, which is handed on through `exec`.
pub fn keep_only_capability(kept: Option<u32>) -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let mask = kept.map_or(0, |capability| 1 << capability);
    // The header names this process. The data are effective, permitted and inheritable, low half first.
    let (mut header, data): ([u32; 2], [u32; 6]) = ([VERSION_3, 0], [mask, mask, mask, 0, 0, 0]);
    // SAFETY: both arrays have the layout that version 3 prescribes.
    checked(unsafe { libc::syscall(libc::SYS_capset, &mut header, &data) })?;
    kept.map_or(Ok(()), |capability| prctl(libc::PR_CAP_AMBIENT, libc::PR_CAP_AMBIENT_RAISE, capability))
}

/// Has each large buffer go back to the kernel when it is freed. Otherwise glibc raises its threshold for that, and
/// every thread of a long-lived process keeps the most that it has ever needed.
pub fn return_large_buffers() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes integers only.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}
