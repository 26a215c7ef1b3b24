//! What a bot cannot do under `--sandbox`, and that nothing of it survives, with or without.

use std::net::TcpListener;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::machine::{Conditions, Started, lab_with_bots, processes_with};
use crate::support::{Lab, Ran, eventually, needs, needs_sandbox};

const GAME: &str = "--game count-to-ten --move-time 60s --idle-time 3m --json";

/// An argument that only this test's bots have.
fn mark(lab: &Lab) -> String {
    lab.path("mark").to_string_lossy().into()
}

/// What the intruder gets done.
pub fn reach(conditions: Conditions, flags: &str) -> Value {
    let (lab, listener) = (lab_with_bots(), TcpListener::bind("127.0.0.1:0").unwrap());
    lab.write("secret.txt", "the solution");
    lab.write("targets.json", "");
    let mark = mark(&lab);
    let bots =
        format!("a='python3 intruder.py reach {mark} targets.json' b='python3 intruder.py innocent {mark}'");
    let referee = Started::new(
        conditions.command(&lab, &format!("play {bots} {GAME} {flags}")).env("TEST_SECRET", "1"),
    );
    // A launcher's helpers have the same arguments for a moment, but come later.
    let opponent = || processes_with("innocent", &mark).into_iter().min();
    eventually("the opponent", || opponent().is_some() || referee.peak_memory().is_none());
    let targets = json!([
        lab.path("secret.txt"),
        listener.local_addr().unwrap().port(),
        referee.1.as_raw(),
        opponent()
    ]);
    lab.write("targets.json", format!("{targets}\n"));
    let record = referee.wait().exits(0).json();
    assert_eq!(record["result"]["reason"], "won", "{record}");
    assert!(!conditions.without.contains("namespaces") || record["confinement"] == "landlock+seccomp");
    record["info"][0].clone()
}

#[test]
fn a_bot_reaches_nothing_but_its_scratch_folder() {
    needs!("python3");
    needs_sandbox!();
    let open = reach(Conditions { user: None, without: "" }, "");
    assert_eq!(open.as_array().unwrap().len(), 13, "without the sandbox every attempt works: {open}");
    for conditions in Conditions::all("namespaces") {
        assert_eq!(reach(conditions, "--sandbox"), json!(["write scratch"]), "{conditions:?}");
    }
}

#[test]
fn older_kernels_confine_a_bot_as_well() {
    needs!("python3");
    needs_sandbox!();
    // As on Ubuntu 24.04, and on the first kernels with Landlock.
    for conditions in Conditions::each(&["namespaces,landlock5,perf", "namespaces,landlock2", "landlock2"]) {
        assert_eq!(reach(conditions, "--sandbox"), json!(["write scratch"]), "{conditions:?}");
    }
}

#[test]
fn a_bot_cannot_pass_the_caps_on_processes_and_scratch_files() {
    needs!("python3");
    needs_sandbox!();
    for conditions in Conditions::all("namespaces") {
        for (how, allowed) in [("forks", 200..256), ("files", 50..65)] {
            let lab = lab_with_bots();
            let game = format!("play 'python3 intruder.py {how}' @grandpa {GAME} --sandbox");
            let record = conditions.run(&lab, &game).exits(0).json();
            let was_refused = record["info"][0].as_u64().is_some_and(|done| allowed.contains(&done));
            assert!(was_refused || record["result"]["reason"] == "memory", "{how} {conditions:?}: {record}");
        }
    }
}

#[test]
fn without_the_means_for_a_sandbox_nothing_is_played() {
    needs_sandbox!();
    let lab = Lab::new();
    let without = |arguments| Ran::of(lab.command(arguments).env("REFEREE_WITHOUT", "landlock,perf"));
    without("play @random @random --sandbox").refuses("it needs Landlock");
    assert!(!lab.path("games.jsonl").exists());
    without("doctor").exits(0).says("clock    proc").says("sandbox  none").says("`lsm=`");
    let old_container = Conditions { user: None, without: "namespaces,landlock5,gate" };
    old_container
        .run(&lab, "play @random @random --sandbox")
        .refuses("apparmor_restrict_unprivileged_userns=0");
}

fn with_and_without_sandbox() -> Vec<(Conditions, &'static str)> {
    let open = Conditions::all("").into_iter().step_by(2).map(|conditions| (conditions, ""));
    open.chain(Conditions::all("namespaces").into_iter().map(|conditions| (conditions, "--sandbox")))
        .collect()
}

#[test]
fn no_daemon_outlives_its_game() {
    needs!("python3");
    needs_sandbox!();
    for (conditions, flag) in with_and_without_sandbox() {
        let lab = lab_with_bots();
        let bot = format!("'python3 intruder.py daemons {}'", mark(&lab));
        conditions.run(&lab, &format!("match {bot} @grandpa {GAME} --games 2 --jobs 1 {flag}")).exits(0);
        for record in lab.records("games.jsonl") {
            assert!(
                record["info"].as_array().unwrap().contains(&json!(true)),
                "{conditions:?} {flag}: {record}"
            );
        }
        assert_eq!(processes_with("daemons", &mark(&lab)), [0; 0]);
    }
}

#[test]
fn no_process_or_scratch_folder_outlives_a_referee_that_is_killed() {
    needs!("python3");
    needs_sandbox!();
    for (conditions, flag) in with_and_without_sandbox() {
        let lab = lab_with_bots();
        let bot = format!("'python3 intruder.py daemons-and-waits {}'", mark(&lab));
        let mut command = conditions.command(&lab, &format!("play {bot} @grandpa {GAME} {flag}"));
        let referee = Started::new(command.env("TMPDIR", lab.path("")));
        let scratch_folders = || lab.shell("ls").out.matches("referee-scratch-").count();
        let processes = || processes_with("daemons-and-waits", &mark(&lab));
        let is_python = |id: &i32| {
            std::fs::read_link(format!("/proc/{id}/exe"))
                .is_ok_and(|exe| exe.to_string_lossy().contains("python"))
        };
        eventually("the daemons", || processes().into_iter().filter(is_python).count() == 3);
        assert_eq!(scratch_folders(), if flag.is_empty() { 0 } else { 2 });
        let killed = std::time::Instant::now();
        referee.signal(Signal::SIGKILL);
        eventually("their end", || processes().is_empty() && scratch_folders() == 0);
        // They would end by themselves after 170 seconds.
        assert!(killed.elapsed().as_secs() < 60);
    }
}
