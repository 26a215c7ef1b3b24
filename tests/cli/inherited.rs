//! Limits that the referee inherits, as on a shared machine: it works within them, or stops and names them.

use serde_json::json;

use crate::machine::{Conditions, lab_with_bots};
use crate::support::{Lab, REFEREE, Ran, needs};

const BURNER: &str = "'python3 -S burner.py itself 25' @grandpa --game count-to-ten --jobs 1 --json";

/// The run stopped with code 4, named the limit and logged no forfeit.
#[track_caller]
fn assert_stopped_by(lab: &Lab, ran: Ran, flag: &str) {
    ran.exits(4).warns(&format!("`ulimit -{flag}"));
    let records = if lab.path("games.jsonl").exists() { lab.records("games.jsonl") } else { Vec::new() };
    assert!(records.iter().all(|record| record["result"]["evidence"].is_null()), "{records:?}");
}

#[test]
fn a_reused_process_is_replaced_before_its_cpu_time_runs_out() {
    needs!("python3");
    let result =
        lab_with_bots().shell(&format!("ulimit -t 2; referee match {BURNER} --games 20")).exits(0).json();
    assert_eq!((&result["games"], &result["forfeits"]), (&json!(20), &json!([{}, {}])));
}

#[test]
fn soft_limits_are_raised_and_hard_ones_are_named() {
    needs!("python3");
    let game =
        "referee play 'python3 burner.py itself 2500 0' @grandpa --game count-to-ten --move-time 9s --json";
    let lab = lab_with_bots();
    assert_eq!(lab.shell(&format!("ulimit -St 2; {game}")).exits(0).json()["result"]["reason"], "won");
    // The kernel's count of CPU time is a sample, so this bot burns until that count ends it.
    let game = "referee play 'python3 burner.py itself 20000' @grandpa --game count-to-ten --move-time 30s";
    assert_stopped_by(&lab, lab.shell(&format!("ulimit -t 2; {game}")), "t");

    let game = "referee play 'python3 burner.py memory 700' @grandpa --size 2 --move-time 60s";
    assert_stopped_by(&lab, lab.shell(&format!("ulimit -v 600000; {game}")), "v");
    assert_stopped_by(&lab, lab.shell(&format!("ulimit -d 300000; {game}")), "d");
    lab.write("writer.sh", "exec head -c 3000000 /dev/zero >book\n");
    assert_stopped_by(&lab, lab.shell("ulimit -f 1000; referee play writer.sh @grandpa"), "f");
    lab.write("opener.py", "files = [open(__file__) for _ in range(100)]\n");
    assert_stopped_by(&lab, lab.shell("ulimit -n 64; referee play opener.py @grandpa"), "n");
}

#[test]
fn a_bots_own_fault_still_loses_under_tight_limits() {
    needs!("python3");
    let lab = Lab::new();
    lab.write("bot.py", "1 / 0\n");
    lab.shell("ulimit -t 60 -v 2000000 -n 100; referee play bot.py @grandpa")
        .exits(0)
        .says("forfeits (crash)");
}

#[test]
fn the_referee_stops_before_its_own_cpu_time_runs_out() {
    let lab = Lab::new();
    let ran = lab.shell("ulimit -t 2; referee match a=@random b=@random --games 1000000").warns("--resume");
    assert_stopped_by(&lab, ran, "t");
}

#[test]
fn java_is_built_and_run_within_a_small_address_space() {
    needs!("javac");
    let script =
        "referee new java bot >/dev/null; ulimit -v 2000000; referee match bot @grandpa --games 2 --json";
    assert_eq!(Lab::new().shell(script).exits(0).json()["forfeits"], json!([{}, {}]));
}

#[test]
fn few_threads_mean_fewer_jobs_and_a_bot_that_lacks_some_is_not_blamed() {
    needs!("node", "python3");
    if !nix::unistd::Uid::effective().is_root() {
        return crate::support::leave_out("it needs root, to become a user who runs nothing else");
    }
    let conditions = Conditions { user: Some(2_000_000 + std::process::id()), without: "" };
    let lab = lab_with_bots().bring("tests/bots/single/first.js");
    let run = |arguments: &str| {
        let script = format!("ulimit -u 45; exec ./referee {arguments}");
        Ran::of(conditions.program(&lab, "bash").args(["-c", &script]))
    };
    let result =
        run("match a=first.js b=first.js --size 3 --games 8 --jobs 4 --json").warns("ulimit -u").json();
    assert_eq!((&result["games"], &result["forfeits"]), (&json!(8), &json!([{}, {}])));

    lab.write("many.py", "import threading\nfor _ in range(60): threading.Timer(60, int).start()\n");
    assert_stopped_by(&lab, run("play many.py @grandpa --idle-time 300ms"), "u");
    run("doctor").exits(0).says("`ulimit -u` allows 45 processes and threads");
}

#[test]
fn doctor_shows_the_limits_that_matter() {
    let lab = Lab::new();
    let limited = |flags| lab.shell(&format!("ulimit -t 100 -v 3000000; referee doctor {flags}")).exits(0);
    limited("").says("`ulimit -t` allows 100 seconds").says("`ulimit -v` allows 3000000 KiB");
    let ulimits = &limited("--json").json()["ulimits"];
    assert_eq!((&ulimits["t"], &ulimits["v"]), (&json!(100), &json!(3_000_000)));
}

#[test]
fn an_inherited_order_to_ignore_ended_children_changes_nothing() {
    needs!("python3");
    let start = format!(
        "import os, signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); \
         os.execv('{REFEREE}', ['referee', 'play', 'sh -c \"exit 7\"', '@grandpa'])"
    );
    Ran::of(Lab::new().program("python3").args(["-c", &start])).exits(0).says("exit code 7");
}
