//! The CPU clock and the memory limit: a bot pays for all that it uses, and for nothing else.

use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::machine::{Conditions, Started, lab_with_bots};
use crate::support::{eventually, needs};

/// Five moves each.
const GAME: &str = "--game count-to-ten --json --no-log";

/// The reason for the end of a game of `burner.py`, and its length.
fn ending(bot: &str, flags: &str) -> Value {
    let record = lab_with_bots()
        .run(&format!("play 'python3 burner.py {bot}' @grandpa {GAME} {flags}"))
        .exits(0)
        .json();
    json!([record["result"]["reason"], record["moves"].as_array().unwrap().len()])
}

#[test]
fn twice_the_budget_on_the_first_move_loses_with_or_without_credit() {
    needs!("python3");
    for credit in ["", "--no-credit"] {
        assert_eq!(ending("itself 200 0", &format!("--move-time 100ms {credit}")), json!(["timeout", 0]));
    }
}

#[test]
fn quick_moves_save_up_for_a_long_one_only_with_credit() {
    needs!("python3");
    assert_eq!(ending("itself 0 0 0 250 0", "--move-time 100ms"), json!(["won", 10]));
    assert_eq!(ending("itself 0 0 0 250 0", "--move-time 100ms --no-credit"), json!(["timeout", 6]));
}

#[test]
fn starting_has_a_limit_of_its_own() {
    let lab = lab_with_bots();
    let spinner = "'sh -c \"ulimit -t 60; while :; do :; done\"'";
    lab.run(&format!("play {spinner} @grandpa --start-time 100ms")).says("(timeout)").says("While starting");
}

#[test]
fn load_makes_nobody_forfeit() {
    needs!("python3");
    let (lab, jobs) = (lab_with_bots(), 4 * std::thread::available_parallelism().unwrap().get().min(8));
    let bots = "a='python3 burner.py itself 20' b='python3 burner.py itself 20'";
    let limits = "--move-time 50ms --no-credit --idle-time 100ms";
    let result =
        lab.run(&format!("match {bots} {GAME} {limits} --jobs {jobs} --games {}", 2 * jobs)).exits(0).json();
    assert_eq!((&result["games"], &result["forfeits"]), (&json!(2 * jobs), &json!([{}, {}])));
}

#[test]
fn a_bot_that_dodges_the_timer_ticks_is_charged_all_the_same() {
    needs!("python3");
    // Time that a hypervisor steals meanwhile may excuse a part of it.
    assert_eq!(ending("dodging 3000 0", "--move-time 100ms --idle-time 9m"), json!(["timeout", 0]));
}

#[test]
fn a_bot_that_works_in_brief_children_is_never_called_asleep() {
    let lab = lab_with_bots();
    let work = "for _ in $(seq 150); do _=$(/bin/echo | /bin/cat); (/bin/true &) | /bin/cat; done";
    let answers = r#"echo '{"type":"ready"}'; read -r _; echo '{"type":"resign"}'"#;
    lab.write("brief.sh", format!("read -r _; {work}; {answers}\n"));
    for without in ["", "perf"] {
        let run = "match brief.sh @random --size 3 --idle-time 1ms --jobs 8 --games 8 --json --no-log";
        let result = Conditions { user: None, without }.run(&lab, run).exits(0).json();
        assert_eq!(result["forfeits"], json!([{}, {}]), "without {without:?}");
    }
}

#[test]
fn a_bot_that_only_wakes_now_and_then_is_asleep() {
    needs!("python3");
    let lab = lab_with_bots();
    lab.write("dozes.py", "import time\nfor _ in range(30_000): time.sleep(0.005)\n");
    lab.write("dozes.sh", "for _ in $(seq 1500); do sleep 0.1; done\n");
    for bot in ["dozes.py", "dozes.sh"] {
        lab.run(&format!("play {bot} @random --idle-time 300ms")).says("(stalled)");
    }
}

#[test]
fn a_timeout_says_how_the_time_divides() {
    needs!("python3");
    let game =
        "play 'python3 burner.py helped 0 400' @grandpa --game count-to-ten --move-time 200ms --no-credit";
    let out = lab_with_bots().run(game).says("(timeout)").says(" ms in python3").out;
    assert!(out.contains("/helper"), "{out}");
    let alone = lab_with_bots().run(&game.replace("helped", "itself")).out;
    assert!(alone.contains("It used more than the 200 ms of CPU time that it was allowed.\n"), "{alone}");
    let first_move = lab_with_bots().run(&game.replace("helped 0", "helped-at-start")).says("(timeout)").out;
    assert!(!first_move.contains("/helper"), "{first_move}");
}

#[test]
fn a_timeout_says_how_much_of_the_time_was_credit() {
    let lab = lab_with_bots();
    let answers = r#"echo '{"type":"ready"}'; read -r _; echo '{"type":"move","move":[1]}'"#;
    lab.write("late.sh", format!("read -r _; {answers}; read -r _; while ((SECONDS < 60)); do :; done\n"));
    lab.run("play late.sh @grandpa --game count-to-ten --move-time 200ms")
        .says(" ms of CPU time that it was allowed. Its time included ")
        .says(" ms of credit, saved on earlier moves.");
}

#[test]
fn time_is_charged_wherever_in_the_tree_it_is_burnt() {
    needs!("python3");
    let lab = lab_with_bots();
    for conditions in Conditions::all("perf") {
        let method = conditions.run(&lab, "doctor --json").json()["cpu_clock"].clone();
        assert!(conditions.without.is_empty() || method == "proc");
        let unwaited = (method == "perf").then_some("unwaited");
        for how in ["threads", "shell", "children", "daemon"].into_iter().chain(unwaited) {
            // Time that a hypervisor steals may excuse a part of what only perf sees.
            let burnt = if how == "unwaited" { 2000 } else { 150 };
            let game = format!("play 'python3 burner.py {how} {burnt} 0' @grandpa {GAME} --move-time 100ms");
            let record = conditions.run(&lab, &game).exits(0).json();
            assert_eq!(
                (&record["result"]["reason"], &record["cpu_clock"]),
                (&json!("timeout"), &method),
                "{how} {conditions:?}"
            );
        }
    }
}

#[test]
fn time_in_children_is_charged_only_once() {
    needs!("python3");
    let lab = lab_with_bots();
    for conditions in Conditions::all("perf") {
        let game = format!("play 'python3 burner.py shell 300 0' @grandpa {GAME} --move-time 9s");
        let used = conditions.run(&lab, &game).exits(0).json()["cpu_us"].clone();
        let total: u64 = (0..10).step_by(2).map(|ply| used[ply].as_u64().unwrap()).sum();
        assert!((280_000..500_000).contains(&total), "{used} {conditions:?}");
    }
}

#[test]
fn time_on_the_opponents_turn_is_charged_to_the_next_move() {
    needs!("python3");
    let game = |flags: &str| {
        let bots = "a='python3 burner.py pondering 300' b='python3 burner.py patient";
        lab_with_bots()
            .run(&format!("play {bots} {flags} {GAME} --idle-time 9m --set b:move-time=60s"))
            .exits(0)
            .json()
    };
    let within = game("60000 0' --move-time 5s");
    assert!(
        within["cpu_us"][0].as_u64().unwrap() + within["cpu_us"][2].as_u64().unwrap() >= 300_000,
        "{within}"
    );
    let result = &game("1000 0' --move-time 100ms")["result"];
    assert_eq!((&result["winner"], &result["reason"]), (&json!(-1), &json!("timeout")));
}

#[test]
fn a_spinning_bot_is_stopped_soon_after_its_budget() {
    needs!("python3");
    let lab = lab_with_bots();
    lab.run("match 'python3 burner.py chattering 0' @grandpa --games 7 --move-time 50ms")
        .exits(0)
        .says("7 timeout");
    let used = |record: &Value| record["result"]["evidence"]["cpu_us"].as_u64().unwrap();
    let mut used: Vec<_> = lab.records("games.jsonl").iter().map(used).collect();
    used.sort_unstable();
    // The median, since a busy machine may now and then keep the referee from its core.
    assert!(used[0] > 50_000 && used[3] <= 70_000, "{used:?}");
}

#[test]
fn a_suspended_referee_blames_nobody() {
    needs!("python3");
    let lab = lab_with_bots();
    let game = format!("play 'python3 burner.py asking 0' @grandpa {GAME} --idle-time 300ms --move-time 60s");
    let referee = Started::new(&mut lab.command(&game));
    eventually("the bot's turn", || lab.path("asking").exists());
    referee.signal(Signal::SIGSTOP);
    lab.write("suspended", "");
    std::thread::sleep(Duration::from_millis(1500));
    referee.signal(Signal::SIGCONT);
    assert_eq!(referee.wait().exits(0).json()["result"]["reason"], "won");
}

#[test]
fn memory_counts_for_the_whole_tree_and_shared_pages_once() {
    needs!("python3");
    let limits = "--memory 100MiB --move-time 60s";
    assert_eq!(ending("memory 1000", limits), json!(["memory", 0]));
    assert_eq!(ending("memory-in-children 160 0", limits), json!(["memory", 0]));
    assert_eq!(ending("memory-shared 50 0", limits), json!(["won", 10]));
}
