//! A sandboxed bot gets no time or memory beyond its limits, however it hides them.

use serde_json::Value;

use crate::machine::{Conditions, lab_with_bots};
use crate::support::{needs, needs_sandbox};

const GAME: &str = "@grandpa --game count-to-ten --sandbox --json --no-log";

pub fn hoard(conditions: Conditions, how: &str) -> Value {
    let game =
        format!("play 'python3 hoarder.py {how}' {GAME} --memory 48MiB --move-time 60s --idle-time 3m");
    conditions.run(&lab_with_bots(), &game).exits(0).json()
}

#[test]
fn memory_that_is_resident_in_no_process_counts() {
    needs!("python3");
    needs_sandbox!();
    let ways = "shared-mapping trimmed-mapping page-tables sockets pipes epoll-watches file-locks mappings";
    for conditions in Conditions::all("namespaces") {
        for how in ways.split(' ') {
            let result = &hoard(conditions, how)["result"];
            assert_eq!(result["reason"], "memory", "{how} {conditions:?}: {result}");
            assert!(result["detail"].as_str().unwrap().contains("kernel buffers"), "{how}: {result}");
        }
    }
}

#[test]
fn what_cannot_be_counted_is_denied() {
    needs!("python3");
    needs_sandbox!();
    for conditions in Conditions::all("namespaces") {
        for how in ["descriptors-in-flight", "large-buffers", "pinned-pages"] {
            assert_eq!(hoard(conditions, how)["info"][0], "denied", "{how} {conditions:?}");
        }
    }
    let without_gate = Conditions { user: None, without: "gate" };
    assert_eq!(hoard(without_gate, "shared-mapping")["info"][0], "denied");
}

#[test]
fn scratch_files_cannot_be_hidden() {
    needs!("python3");
    needs_sandbox!();
    for conditions in Conditions::all("namespaces") {
        for how in ["deleted-files", "mapped-files", "unlistable-folder"] {
            let record = hoard(conditions, how);
            let is_stopped = record["info"][0] == "denied" || record["result"]["reason"] == "memory";
            assert!(is_stopped, "{how} {conditions:?}: {record}");
        }
    }
}

#[test]
fn modest_use_of_the_same_means_is_within_the_limit() {
    needs!("python3");
    needs_sandbox!();
    for conditions in Conditions::all("namespaces") {
        let record = hoard(conditions, "modest");
        assert_eq!(record["result"]["reason"], "won", "{conditions:?}: {record}");
        assert_eq!(record["info"][0], "allowed");
    }
}

#[test]
fn a_program_that_cannot_be_read_is_timed_like_any_other() {
    needs!("python3");
    needs_sandbox!();
    let lab = lab_with_bots();
    for conditions in Conditions::all("namespaces") {
        // Only perf sees the briefest children.
        let has_perf = conditions.run(&lab, "doctor --json").json()["cpu_clock"] == "perf";
        let game = format!(
            "play 'python3 hoarder.py unreadable {}' {GAME} --move-time 50ms",
            if has_perf { 1 } else { 40 }
        );
        let result = &conditions.run(&lab, &game).exits(0).json()["result"];
        let was_denied =
            result["evidence"]["stderr"].as_str().is_some_and(|words| words.contains("not permitted"));
        assert!(result["reason"] == "timeout" || was_denied, "{conditions:?}: {result}");
    }
}

#[test]
fn children_that_nobody_waits_for_are_timed_without_perf() {
    needs!("python3");
    needs_sandbox!();
    let game = |bot: &str, time: &str| format!("play 'python3 {bot}' {GAME} --move-time {time}");
    for conditions in Conditions::each(&["perf", "perf,namespaces"]) {
        let lab = lab_with_bots();
        let record = conditions.run(&lab, &game("hoarder.py brief-children 1", "300ms")).exits(0).json();
        assert_eq!(record["result"]["reason"], "timeout", "{conditions:?}: {record}");

        // And only once, whether their parent waits or not.
        for how in ["brief-children 100", "waited-children 100"] {
            let record = conditions.run(&lab, &game(&format!("hoarder.py {how}"), "9s")).exits(0).json();
            let total: u64 = (0..10).step_by(2).map(|ply| record["cpu_us"][ply].as_u64().unwrap()).sum();
            assert!((900_000..1_500_000).contains(&total), "{how} {conditions:?}: {record}");
        }
    }
}

#[test]
fn a_lost_perf_counter_lowers_no_other_reading() {
    needs!("python3");
    for conditions in Conditions::all("perf") {
        let lab = lab_with_bots();
        // Outside the sandbox, nothing keeps an ordinary user's bot from shedding the counter.
        let game =
            "play 'python3 hoarder.py unreadable 40' @grandpa --game count-to-ten --move-time 50ms --json";
        let ran = crate::support::Ran::of(conditions.command(&lab, game).env("TMPDIR", lab.path("")));
        assert_eq!(ran.exits(0).json()["result"]["reason"], "timeout", "{conditions:?}");
    }
}
