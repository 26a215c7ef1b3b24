//! Bots that talk oddly play on, and bots that talk wrongly lose with an explanation.

use std::os::unix::fs::PermissionsExt;

use referee_protocol::Random;
use serde_json::{Value, json};

use crate::machine::{Started, lab_with_bots};
use crate::support::{Lab, Ran, eventually, needs};

/// Plays `talker.py` as player -1 on 3x3. Gives what was printed, and the record, which must verify.
fn play(how: &[&str], flags: &str) -> (Ran, Value) {
    let (lab, bot) = (lab_with_bots(), shlex::try_join([&["python3", "talker.py"], how].concat()).unwrap());
    let ran =
        Ran::of(lab.command(&format!("play --size 3 --seed 1 --move-time 20s {flags} @grandpa")).arg(bot))
            .exits(0);
    lab.run("verify games.jsonl").exits(0);
    assert!(ran.out.starts_with(&lab.run("replay games.jsonl").exits(0).out));
    (ran, lab.records("games.jsonl").remove(0))
}

#[track_caller]
fn forfeits(how: &[&str], flags: &str, reason: &str) -> (Ran, Value) {
    let (ran, record) = play(how, flags);
    assert_eq!(
        (&record["result"]["winner"], &record["result"]["reason"]),
        (&json!(1), &json!(reason)),
        "{}",
        ran.out
    );
    (ran.says(&format!("talker (player -1) forfeits ({reason})")), record["result"]["evidence"].clone())
}

fn grandpas_moves() -> Value {
    Lab::new().run("play @grandpa @grandpa --size 3 --json").json()["moves"].clone()
}

#[test]
fn crlf_a_byte_order_mark_blank_lines_and_single_bytes_are_fine() {
    needs!("python3");
    for how in ["windows", "bytewise"] {
        assert_eq!(play(&[how], "").1["moves"], grandpas_moves());
    }
}

#[test]
fn stderr_is_drained_in_flat_memory_and_is_never_an_answer() {
    needs!("python3");
    let lab = lab_with_bots();
    let referee = Started::new(
        &mut lab.command("play @grandpa 'python3 talker.py floods-stderr' --size 3 --move-time 60s --json"),
    );
    let mut peak = 0;
    eventually("the game's end", || referee.peak_memory().inspect(|&kib| peak = kib).is_none());
    assert_eq!(referee.wait().exits(0).json()["moves"], grandpas_moves());
    assert!((1..50_000).contains(&peak), "{peak} KiB");
}

#[test]
fn other_lines_on_stdout_are_quoted_and_pointed_to_stderr() {
    needs!("python3");
    for (how, quoted) in [
        ("debug", "`thinking hard`"),
        ("binary", "is not UTF-8"),
        ("deep", "`[[[["),
        ("deep-object", "`{\"a\":{"),
    ] {
        let (ran, evidence) = forfeits(&[how], "", "protocol");
        ran.says(quoted).says("stderr");
        assert!((1..300).contains(&evidence["line"].as_str().unwrap().len()));
    }
    forfeits(&["endless"], "", "protocol").0.says("longer than 1 MiB and has no newline");
}

#[test]
fn a_message_of_the_wrong_form_says_what_is_needed() {
    needs!("python3");
    for (line, why) in [
        (r#"{"type":"move","move":"0,1"}"#, "an array of integers"),
        (r#"{"type":"move","move":[0.5,1]}"#, "an array of integers"),
        (r#"{"type":"more","count":65537}"#, "from 1 to 65536"),
        (r#"{"type":"ready"}"#, "is not an answer to a turn"),
        (r#"{'type': 'move'}"#, "is not valid JSON"),
    ] {
        forfeits(&["says", line], "", "protocol").0.says(why);
    }
    forfeits(&["twice"], "--game tic-tac-toe", "protocol").0.says("must answer each turn exactly once");
}

#[test]
fn an_illegal_move_says_why() {
    needs!("python3");
    for (chosen, why) in [
        (json!([99, 99]), "off the board"),
        (json!([-1, 0]), "off the board"),
        (json!([]), "two numbers"),
        (json!([0, 0]), "opponent"),
        (json!([1, 10_000_000_000u64]), "too large"),
    ] {
        let (ran, evidence) =
            forfeits(&["says", &json!({"type": "move", "move": chosen}).to_string()], "", "illegal-move");
        ran.says(why);
        assert_eq!(evidence["move"], chosen);
    }
}

#[test]
fn whole_floats_and_unknown_fields_are_fine_and_a_bot_may_resign() {
    needs!("python3");
    let (_, record) = play(&["says", r#"{"mood":[1],"move":[1.0,2.0],"type":"move"}"#], "--max-plies 2");
    assert_eq!(record["moves"], json!([[0, 0], [1, 2]]));
    let (ran, record) = play(&["says", r#"{"type":"resign"}"#], "");
    ran.says("talker (player -1) resigned");
    assert_eq!(record["result"]["reason"], "resigned");
}

#[test]
fn a_crash_keeps_the_status_and_the_last_words() {
    needs!("python3");
    for (how, status) in [("exits", "exit code 1"), ("killed", "SIGSEGV"), ("closes", "closed its stdout")] {
        let (ran, evidence) = forfeits(&[how], "", "crash");
        ran.says(status).says("  | last words");
        assert_eq!(evidence["stderr"], "last words\n");
    }
}

#[test]
fn a_bot_that_lingers_after_its_heap_is_full_forfeits_and_stops_no_run() {
    let lab = Lab::new();
    let bot = r#"read -r start; echo '{"type":"ready"}'; read -r turn
echo 'java.lang.OutOfMemoryError: Java heap space' >&2
exec >&-
sleep 30
"#;
    lab.write("full.sh", bot);
    let result = &lab.run("play full.sh @random --json").exits(0).json()["result"];
    assert_eq!((&result["winner"], &result["reason"]), (&json!(-1), &json!("memory")));
}

#[test]
fn a_bot_that_fails_to_start_forfeits_on_either_side() {
    for (bots, winner) in [("false @random", -1), ("@random false", 1)] {
        let result = &Lab::new().run(&format!("play {bots} --json")).exits(0).json()["result"];
        assert_eq!((&result["winner"], &result["reason"]), (&json!(winner), &json!("crash")));
    }
}

#[test]
fn a_bot_that_never_flushes_is_told_so() {
    needs!("python3");
    forfeits(&["unflushed"], "--idle-time 300ms", "stalled").0.says("flush stdout");
}

#[test]
fn a_bot_that_never_reads_does_not_block_the_referee() {
    needs!("python3");
    let result =
        lab_with_bots().run("play 'python3 talker.py deaf' @grandpa --size 32 --idle-time 1s --json").json();
    // If the referee is slow, the requests come before the turn does.
    assert!(["stalled", "protocol"].contains(&result["result"]["reason"].as_str().unwrap()), "{result}");
    assert_eq!(result["result"]["winner"], -1);
}

#[test]
fn more_continues_the_turns_stream() {
    needs!("python3");
    let info = &play(&["more"], "--max-plies 2").1["info"][1];
    let mut random = Random::new(info["seed"].as_u64().unwrap());
    let stream: Vec<_> = (0..8 + 1 + 65536).map(|_| random.next_f64()).collect();
    let seen = info["numbers"].as_array().unwrap().iter().map(|text| text.as_str().unwrap().parse().unwrap());
    assert_eq!(seen.collect::<Vec<f64>>(), [stream[0], stream[8], stream[65544]]);
}

#[test]
fn info_is_logged_unless_it_is_too_large_or_deep() {
    needs!("python3");
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(play(&["info", &nested(32)], "").1["info"][1].to_string(), nested(32));
    for info in [nested(33), json!("x".repeat(4096)).to_string()] {
        let (ran, record) = play(&["info", &info], "");
        ran.warns("is logged as null");
        assert_eq!((&record["info"], &record["moves"]), (&Value::Null, &grandpas_moves()));
    }
}

#[test]
fn hostile_text_stays_text() {
    needs!("python3");
    let lab = lab_with_bots();
    let name = "=1+1\x1b[2J<script>";
    lab.write(&format!("{name}.sh"), "exec python3 talker.py hostile\n");
    let run = |arguments: &str| Ran::of(lab.command(arguments).env("CLICOLOR_FORCE", "1")).exits(0);
    let played = run(&format!("play './{name}.sh' @random --show-stderr --transcript talk.txt"));
    let played = played.says(r"  | \u{1b}[2J<script>=1+1\u{202e}").warns(r"\u{1b}[2J<script>=1+1");
    let csv = run("report games.jsonl --csv").says(",'=1+1").out;
    for text in [
        played.out,
        played.err,
        csv,
        run("report games.jsonl").out,
        run("replay games.jsonl").out,
        lab.read("talk.txt"),
    ] {
        assert!(text.contains("[2J") && !text.contains("\x1b[2J") && !text.contains('\u{202e}'), "{text}");
    }
}

#[test]
fn namesakes_in_odd_folders_run_under_their_own_names() {
    let lab = Lab::new();
    for (path, chosen) in [("Zoë Müller/bot.sh", 1), ("it's mine/bot.sh", 2), ("bot.sh", 9)] {
        let answer = json!({"type": "move", "move": [chosen]});
        lab.write(
            path,
            format!("read -r _; echo '{{\"type\":\"ready\"}}'; while read -r _; do echo '{answer}'; done\n"),
        );
    }
    let record = lab
        .run(r#"play "Zoë Müller/bot.sh" "it's mine/bot.sh" --game count-to-ten --size 1x3 --json"#)
        .json();
    assert_eq!(record["moves"], json!([[1], [2]]));
    assert_eq!([&record["bots"][0]["name"], &record["bots"][1]["name"]], ["Zoë Müller/bot", "it's mine/bot"]);
}

#[test]
fn a_script_with_crlf_or_without_the_run_bit_runs_or_is_explained() {
    needs!("python3");
    let lab = lab_with_bots();
    let script = "#!/usr/bin/env python3\nfrom base import serve\nserve(lambda *_: None)\n";
    let shell = "#!/bin/sh\nexec python3 talker.py plain\n";
    for (name, text, mode, refusal) in [
        ("crlf.py", script.replace('\n', "\r\n"), 0o644, None),
        ("crlf.sh", shell.replace('\n', "\r\n"), 0o644, None),
        ("program", script.into(), 0o755, None),
        ("unmarked", script.into(), 0o644, Some("chmod +x")),
        ("crlf", script.replace('\n', "\r\n"), 0o755, Some("ends in CRLF")),
        ("marked", format!("\u{feff}{script}"), 0o755, Some("byte-order mark")),
    ] {
        // Through another process, so that no child of this one holds it open for writing.
        lab.write("draft", text);
        lab.shell(&format!("cp draft {name}")).exits(0);
        std::fs::set_permissions(lab.path(name), std::fs::Permissions::from_mode(mode)).unwrap();
        let ran = lab.run(&format!("play {name} @grandpa --size 3 --json"));
        match refusal {
            None => assert_eq!(ran.exits(0).json()["moves"], grandpas_moves(), "{name}"),
            Some(cause) => drop(ran.refuses(cause)),
        }
    }
}

#[test]
fn a_process_is_reused_if_it_offers_that_unless_fresh_is_asked_for() {
    needs!("python3");
    for (flag, processes) in [("", 1), ("--fresh", 4)] {
        let lab = lab_with_bots();
        lab.run(&format!("match 'python3 talker.py pid' @grandpa --game tic-tac-toe --games 4 -j1 {flag}"))
            .exits(0);
        let infos = lab
            .records("games.jsonl")
            .into_iter()
            .flat_map(|record| record["info"].as_array().unwrap().clone());
        assert_eq!(
            infos.filter_map(|info| info.as_u64()).collect::<std::collections::HashSet<_>>().len(),
            processes
        );
    }
}

#[test]
fn a_stray_line_or_an_exit_between_games_never_counts_in_the_next() {
    needs!("python3");
    for how in ["late", "leaves"] {
        let lab = lab_with_bots();
        lab.run(&format!("match 'python3 talker.py {how}' @grandpa --game count-to-ten --games 4 -j1"))
            .exits(0);
        let games = lab.records("games.jsonl");
        assert!(
            games.len() == 4 && games.iter().all(|game| game["moves"] == json!(vec![[1]; 10])),
            "{games:?}"
        );
    }
}
