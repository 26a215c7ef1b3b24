//! A run gives the same games however it is split, stopped or starved, and blames no bot for that.

use std::collections::BTreeMap;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::machine::{Conditions, Started, lab_with_bots};
use crate::support::{Lab, Ran, eventually, needs};

const TOURNAMENT: &str = "tournament @random @grandpa other=@random --size 4 --rounds 10 --seed 3 --json";

/// The moves of each game by its id, none of which may come twice.
fn games(lab: &Lab, log: &str) -> BTreeMap<String, Value> {
    let records =
        lab.read(log).lines().filter_map(|line| serde_json::from_str(line).ok()).collect::<Vec<Value>>();
    let games: BTreeMap<_, _> =
        records.iter().map(|game| (game["id"].to_string(), game["moves"].clone())).collect();
    assert_eq!(games.len(), records.len());
    games
}

fn lines(lab: &Lab) -> usize {
    std::fs::read_to_string(lab.path("games.jsonl")).map_or(0, |log| log.lines().count())
}

#[test]
fn one_job_many_jobs_and_shards_play_the_same_games() {
    let lab = Lab::new();
    lab.run(&format!("{TOURNAMENT} --jobs 1 --log one.jsonl")).exits(0);
    lab.run(&format!("{TOURNAMENT} --jobs 7 --fresh --log many.jsonl")).exits(0);
    for shard in [1, 2, 4] {
        lab.run(&format!("{TOURNAMENT} --shard {shard}/4 --log shard-{shard}.jsonl")).exits(0);
    }
    lab.shell("cat shard-*.jsonl >merged.jsonl").exits(0);
    lab.run(&format!("{TOURNAMENT} --log merged.jsonl")).exits(0).warns("Skipping 46 games");
    let one = games(&lab, "one.jsonl");
    assert_eq!((one.len(), &one, &one), (60, &games(&lab, "many.jsonl"), &games(&lab, "merged.jsonl")));
}

#[test]
fn a_new_bot_or_a_new_version_plays_only_its_own_games() {
    needs!("python3");
    let lab = lab_with_bots();
    lab.run(TOURNAMENT).exits(0);
    let with_talker = format!("{TOURNAMENT} --rounds 1 'python3 talker.py plain'");
    lab.run(&with_talker).exits(0).warns("Skipping 6 games");
    lab.run(&with_talker).exits(0).warns("Skipping 12 games").warns("even if an environment variable");
    lab.write("talker.py", lab.read("talker.py") + "# edited\n");
    let anew = lab.run(&with_talker).exits(0).warns("Skipping 6 games").warns("another version of talker,");
    anew.warns("talker.py imports base.py, which is not among its own files");
    lab.run(&format!("{TOURNAMENT} late=@random --resume").replace("--seed 3", ""))
        .refuses("give --seed 3 instead");
    assert_eq!(games(&lab, "games.jsonl").len(), 60 + 6 + 6);
}

#[test]
fn a_run_that_is_stopped_again_and_again_plays_every_game_once() {
    let (lab, run) = (Lab::new(), "match @random other=@random --size 4 --games 100000");
    lab.run(&format!("{run} --resume")).refuses("nothing to resume");
    for (round, (signal, code)) in
        [(Signal::SIGINT, Some(130)), (Signal::SIGKILL, None), (Signal::SIGTERM, Some(143))]
            .into_iter()
            .enumerate()
    {
        let (before, resume) = (lines(&lab), if round > 0 { "--resume" } else { "" });
        let referee = Started::new(&mut lab.command(&format!("{run} {resume}")));
        eventually("more games", || lines(&lab) > before + 5);
        referee.signal(signal);
        let ran = referee.wait();
        assert_eq!(ran.code, code, "{}", ran.err);
        assert!(
            code.is_none()
                || (ran.err.contains(run) && ran.err.contains("--resume") && ran.err.contains("--seed"))
        );
    }
    let all = format!("{run} --games {} --json", lines(&lab) + 20);
    let resumed = lab.run(&format!("{all} --resume")).exits(0).json();
    assert_eq!(lab.run(&format!("{all} --seed {} --log whole.jsonl", resumed["seed"])).json(), resumed);
    assert_eq!(games(&lab, "games.jsonl"), games(&lab, "whole.jsonl"));
}

#[test]
fn two_referees_share_one_log() {
    let lab = Lab::new();
    let start = |seed| {
        Started::new(&mut lab.command(&format!("match @random @grandpa --size 3 --games 300 --seed {seed}")))
    };
    for referee in [start(1), start(2)] {
        referee.wait().exits(0);
    }
    assert_eq!((lab.records("games.jsonl").len(), games(&lab, "games.jsonl").len()), (600, 600));
}

#[test]
fn a_second_referee_with_the_same_run_waits_and_plays_nothing_twice() {
    let lab = Lab::new();
    // Until `go` exists, each game waits at its start.
    let waits = "touch started; for ((n = 0; n < 3000; n++)); do [[ -e go ]] && break; sleep 0.05; done";
    lab.write("bot.sh", format!("{waits}\nexec '{}' bot random\n", crate::support::REFEREE));
    let run = "match 'bash bot.sh' @random --size 3 --games 8 --jobs 1 --idle-time 5m --start-time 1m --json";
    let start = |flags: &str| {
        let _ = std::fs::remove_file(lab.path("started"));
        let referee = Started::new(&mut lab.command(&format!("{run} {flags}")));
        eventually("its first game", || lab.path("started").exists());
        referee
    };
    let others = ["--seed 2 --shard 1/2", "--seed 2 --shard 2/2"].map(start);
    let first = start("--seed 1");
    let script = format!("exec '{}' {run} --seed 1 2>second.err", crate::support::REFEREE);
    let second = Started::new(lab.program("bash").args(["-c", &script]));
    eventually("the second to wait", || {
        std::fs::read_to_string(lab.path("second.err"))
            .is_ok_and(|err| err.contains("Another referee is playing"))
    });
    lab.write("go", "");
    assert_eq!(first.wait().exits(0).json(), second.wait().exits(0).json());
    for other in others {
        other.wait().exits(0);
    }
    assert_eq!(games(&lab, "games.jsonl").len(), 16);
    lab.shell("ls .referee-*").exits(2);
}

#[test]
fn an_interrupted_run_prints_its_result_so_far() {
    let interrupted = |run: &str| {
        let lab = Lab::new();
        let referee = Started::new(&mut lab.command(&format!("{run} a=@random b=@random --size 4 --jobs 1")));
        eventually("some games", || lines(&lab) > 5);
        referee.signal(Signal::SIGINT);
        (referee.wait().exits(130).warns("--resume"), lines(&lab))
    };
    let (ran, games) = interrupted("match --sprt 0,0.1");
    ran.says(&format!("in {games} games")).says("Elo").says("SPRT: LLR");
    let (ran, games) = interrupted("match --sprt 0,0.1 --json");
    assert_eq!(json!([ran.json()["games"], ran.json()["interrupted"]]), json!([games, true]));
    let (ran, games) = interrupted("tournament --rounds 100000");
    ran.says(&format!("{games} games")).says("rank");
    let (ran, games) = interrupted("tournament --rounds 100000 --json");
    assert_eq!(json!([ran.json()["groups"][0]["games"], ran.json()["interrupted"]]), json!([games, true]));
}

fn assert_nobody_is_blamed(lab: &Lab) {
    lab.run("verify games.jsonl").exits(0);
    assert!(lab.records("games.jsonl").iter().all(|game| game["result"]["reason"] == "won"));
}

#[test]
fn few_descriptors_slow_it_down() {
    let lab = Lab::new();
    let run = "referee match @random @grandpa --size 3 --games 64 --jobs 32 --fresh";
    lab.shell(&format!("ulimit -n 64; {run}")).exits(0).warns("instead of 32").says("64 games");
    assert_nobody_is_blamed(&lab);
    lab.shell(&format!("ulimit -n 16; {run}")).exits(4).warns("ulimit -n");
}

#[test]
fn a_full_disk_stops_it_with_a_readable_log() {
    let (lab, run) = (Lab::new(), "referee match @random @grandpa --size 3 --seed 1");
    lab.shell(&format!("ulimit -f 8; {run}")).exits(4).warns("cannot write the log").warns("--resume");
    assert_nobody_is_blamed(&lab);
    lab.shell(run).exits(0).says("100 games").warns("Skipping");
    lab.shell(&format!("{run} --log /dev/full")).exits(4);
}

#[test]
fn a_shortage_of_processes_blames_no_bot() {
    let lab = lab_with_bots();
    // Root has no such limit, and an ordinary user's other processes count towards it.
    let is_root = nix::unistd::Uid::effective().is_root();
    let conditions = Conditions { user: is_root.then(|| 1_000_000 + std::process::id()), without: "" };
    let referee = if is_root { "./referee" } else { crate::support::REFEREE };
    lab.shell("touch games.jsonl; chmod 666 games.jsonl").exits(0);
    for limit in 1..12 {
        let bot = format!("\"sh -c '{referee} bot random; exit 3'\"");
        let script =
            format!("ulimit -u {limit}; exec {referee} match a={bot} b={bot} --size 3 --games 8 --jobs 2");
        let ran = Ran::of(conditions.program(&lab, "bash").args(["-c", &script]));
        assert!(ran.code == Some(4) || (limit > 8 && ran.code == Some(0)), "{limit}: {}{}", ran.out, ran.err);
    }
    assert_nobody_is_blamed(&lab);
}

#[test]
fn a_script_that_is_edited_in_mid_run_stops_the_run() {
    let lab = Lab::new();
    lab.write("bot.sh", format!("exec '{}' bot random\n", crate::support::REFEREE));
    let referee = Started::new(&mut lab.command("match bot.sh @random --size 3 --games 100000 --fresh"));
    eventually("a game", || lines(&lab) > 0);
    lab.write("bot.sh", "exit 1\n");
    referee.wait().exits(4).warns("bot.sh was changed during the run");
    assert_nobody_is_blamed(&lab);
}

#[test]
fn sixteen_jobs_give_the_totals_and_the_verdict_of_one() {
    let lab = Lab::new();
    let run = |flags| {
        lab.run(&format!("match @sister @random --size 3 --seed 5 --sprt 0,60 --json {flags}"))
            .exits(0)
            .json()
    };
    let one = run("--jobs 1 --no-log");
    assert_eq!((&one["sprt"]["verdict"], &one, &one), (&json!("H1"), &run("--jobs 16"), &run("--jobs 16")));
}

#[test]
fn a_repeated_sigterm_still_leaves_the_result_so_far() {
    let lab = Lab::new();
    let referee = Started::new(&mut lab.command("match @random @grandpa --games 1000000 --jobs 1"));
    eventually("a game", || lab.path("games.jsonl").metadata().is_ok_and(|log| log.len() > 0));
    while referee.peak_memory().is_some() {
        referee.signal(Signal::SIGTERM);
    }
    referee.wait().exits(143).says("@random scored").warns("To resume");
}
