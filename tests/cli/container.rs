//! The clock, the memory limit and the sandbox under the restrictions that Docker puts on a container by default.

use nix::errno::Errno;
use nix::libc;
use nix::unistd::Uid;
use serde_json::{Value, json};

use crate::hoarding::hoard;
use crate::machine::{Conditions, deny_calls, lab_with_bots};
use crate::sandbox::reach;
use crate::support::{Lab, needs, needs_sandbox};

/// The calls that the referee makes and that Docker's default seccomp profile refuses.
const REFUSED: [i64; 5] =
    [libc::SYS_perf_event_open, libc::SYS_unshare, libc::SYS_mount, libc::SYS_mount_setattr, libc::SYS_kcmp];
/// The capabilities that Docker leaves to root, as `CapBnd` in `/proc/self/status` shows them.
const CAPABILITIES: u64 = 0xa804_25fb;

/// Runs a test in a thread of its own, whose child processes are restricted like a container's. Under root, it
/// runs once more as an ordinary user.
fn in_container(test: impl Fn(Conditions) + Send) {
    let thread = std::thread::Builder::new().name(std::thread::current().name().unwrap().into());
    std::thread::scope(|scope| {
        let restricted = move || {
            if Uid::effective().is_root() {
                (0..64).filter(|number| CAPABILITIES & 1 << number == 0).for_each(drop_capability);
            }
            deny_calls(&REFUSED, libc::EPERM);
            deny_calls(&[libc::SYS_clone3], libc::ENOSYS);
            Conditions::each(&[""]).into_iter().for_each(test);
        };
        thread.spawn_scoped(scope, restricted).unwrap();
    });
}

/// Keeps a capability from the programs that this thread starts.
#[allow(unsafe_code)]
fn drop_capability(number: libc::c_ulong) {
    // SAFETY: the call takes integers only.
    let result = Errno::result(unsafe { libc::prctl(libc::PR_CAPBSET_DROP, number) });
    // The highest numbers belong to no capability.
    assert!(matches!(result, Ok(_) | Err(Errno::EINVAL)), "{result:?}");
}

/// Why a game of `burner.py` ended.
fn ending(conditions: Conditions, bot: &str, flags: &str) -> Value {
    let game = format!("play burner @grandpa --set 'burner:args={bot}' --game count-to-ten --json {flags}");
    let lab = lab_with_bots();
    lab.write("burner/bot.toml", "run = 'python3 burner.py'");
    lab.shell("cp base.py burner.py burner").exits(0);
    conditions.run(&lab, &game).exits(0).json()["result"]["reason"].clone()
}

#[test]
fn the_referee_finds_its_fallbacks_by_itself() {
    needs_sandbox!();
    in_container(|conditions| {
        let doctor = conditions.run(&Lab::new(), "doctor --json").exits(0).json();
        assert_eq!([&doctor["cpu_clock"], &doctor["sandbox"]], ["proc", "landlock+seccomp"]);
    });
}

#[test]
fn without_landlock_only_the_sandbox_is_refused() {
    in_container(|conditions| {
        deny_calls(&[libc::SYS_landlock_create_ruleset], libc::ENOSYS);
        let lab = Lab::new();
        conditions.run(&lab, "match @random @grandpa --games 2").exits(0).says("in 2 games");
        conditions.run(&lab, "play @random @grandpa --sandbox").refuses("it needs Landlock");
        conditions.run(&lab, "serve contest --listen 127.0.0.1:0").refuses("it needs Landlock");
    });
}

#[test]
fn a_sandboxed_bot_reaches_nothing_but_its_scratch_folder() {
    needs!("python3");
    needs_sandbox!();
    in_container(|conditions| {
        assert_eq!(reach(conditions, "--sandbox"), json!(["write scratch"]), "{conditions:?}");
    });
}

#[test]
fn time_in_brief_children_counts() {
    needs!("python3");
    needs_sandbox!();
    in_container(|conditions| {
        let ending = ending(conditions, "unwaited 600 0", "--move-time 100ms --sandbox");
        assert_eq!(ending, "timeout", "{conditions:?}");
    });
}

#[test]
fn hidden_memory_counts() {
    needs!("python3");
    needs_sandbox!();
    in_container(|conditions| {
        for how in ["shared-mapping", "pipes", "mapped-files"] {
            assert_eq!(hoard(conditions, how)["result"]["reason"], "memory", "{how} {conditions:?}");
        }
    });
}

fn check_that_memory_counts_once(conditions: Conditions, flags: &str) {
    let flags = format!("--memory 100MiB --move-time 60s {flags}");
    for (how, reason) in [("shared", "won"), ("and-programs", "won"), ("copied", "memory")] {
        let bot = format!("memory-{how} 60 0");
        assert_eq!(ending(conditions, &bot, &flags), reason, "{how} {conditions:?}");
    }
}

#[test]
fn memory_that_processes_share_counts_once() {
    needs!("python3");
    check_that_memory_counts_once(Conditions { user: None, without: "" }, "");
    in_container(|conditions| check_that_memory_counts_once(conditions, ""));
}

#[test]
fn memory_that_sandboxed_processes_share_counts_once() {
    needs!("python3");
    needs_sandbox!();
    in_container(|conditions| check_that_memory_counts_once(conditions, "--sandbox"));
}
