//! Seeded property tests of the readers that only the binary has: of logs, and of a bot's stream of lines.
//! And the numbers of a position.

#[path = "../../protocol/src/mutate.rs"]
mod mutate;

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{Lab, Ran, needs, repository};

/// A record of each game, size and ending in the frozen logs. They lose their ids, so that every copy counts.
fn records() -> Vec<String> {
    let read = |log| std::fs::read_to_string(repository(&format!("tests/data/frozen/stored/{log}"))).unwrap();
    let (mut kinds, mut records) = (HashSet::new(), Vec::new());
    for line in [read("runs.jsonl"), read("faults.jsonl")].concat().lines() {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record.as_object_mut().unwrap().shift_remove("id");
        if kinds.insert([&record["game"], &record["rows"], &record["result"]["reason"]].map(Value::to_string))
        {
            records.push(record.to_string());
        }
    }
    records
}

fn verify(lab: &Lab, lines: &[Vec<u8>], start: &str, line_end: &str) -> Ran {
    lab.write("games.jsonl", [start.as_bytes(), &lines.join(line_end.as_bytes())].concat());
    lab.run("verify games.jsonl")
}

#[test]
fn a_damaged_record_is_named_or_else_every_command_can_show_it() {
    let (lab, records) = (Lab::new(), records());
    // `verify` gives up on a file whose first line is no record.
    let mut lines = vec![records[0].clone().into_bytes()];
    lines.extend(mutate::mutants(&records).filter(|line| !line.contains(&b'\n')).take(3000));
    let verified = verify(&lab, &lines, "", "\n").refuses("could not be read").says(" invalid");
    let on_windows = verify(&lab, &lines, "\u{feff}", "\r\n");
    assert_eq!((&on_windows.out, &on_windows.err), (&verified.out, &verified.err));

    let complaints = verified.out + &verified.err;
    let number = |rest: &str| rest.split([',', ':']).next()?.parse().ok();
    let named: HashSet<usize> = complaints.split("games.jsonl, line ").filter_map(number).collect();
    let passed: Vec<_> =
        (1..).zip(lines).filter(|(at, _)| !named.contains(at)).map(|(_, line)| line).collect();
    assert!(passed.len() > 100, "{}", passed.len());
    for line in passed.iter().map(|line| String::from_utf8_lossy(line)) {
        let json = line.trim_matches(['\u{feff}', '\0', '\x0c']);
        assert!(json.is_empty() || serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok(), "{line}");
    }
    verify(&lab, &passed, "", "\n").exits(0);
    for command in ["report", "report --json", "replay --all", "replay --all --json"] {
        lab.run(&format!("{command} games.jsonl")).exits(0);
    }
}

#[test]
fn a_record_cut_at_any_byte_is_skipped_and_the_next_one_is_read() {
    let (lab, records) = (Lab::new(), records());
    let next = records.iter().min_by_key(|record| record.len()).unwrap().as_bytes();
    let cut = records.iter().find(|record| record.contains("position") && record.contains("info")).unwrap();
    for between in ["\n", "\r\n", "\0\0\0\n", ""] {
        let glued = |length| [&cut.as_bytes()[..length], between.as_bytes(), next].concat();
        let lines: Vec<_> = (1..cut.len()).map(glued).collect();
        let ran = verify(&lab, &lines, "", "\n").exits(0).says(&format!("Replayed {} games", lines.len()));
        assert_eq!(ran.err.matches("cut short").count(), lines.len(), "{between:?}");
    }
}

/// Plays the first legal move. Its lines have random lengths and ends, and are written in random pieces.
const FRAGMENTS: &str = r#"
import os, random, sys
from base import json, serve

def send(message):
    padding = " " * random.choice([0, 1, 100, 65500, 65536, 200000])
    before = random.choice(["", "\n", "\r\n \n", "\ufeff"])
    line = json.dumps({"padding": padding, **message, "info": "\u2603"}, ensure_ascii=False)
    data = (before + line + random.choice(["\n", "\r\n", "\n\n"])).encode()
    while data:
        data = data[os.write(1, data[:random.choice([1, 2, 7, 4096, 65536])]):]
        os.sched_yield()

random.seed(1)
serve(lambda turn, number: None, send=send)
"#;

#[test]
fn a_bots_lines_are_read_alike_in_whatever_pieces_they_come() {
    needs!("python3");
    let lab = Lab::new().bring("tests/bots/base.py");
    lab.write("fragments.py", FRAGMENTS);
    let play =
        |bot| lab.run(&format!("play {bot} @random --game domineering --size 16 --seed 1 --json")).json();
    let (in_pieces, whole) = (play("fragments.py"), play("@grandpa"));
    assert_eq!((&in_pieces["result"], &in_pieces["moves"]), (&whole["result"], &whole["moves"]));
    assert!(in_pieces["info"].as_array().unwrap().iter().step_by(2).all(|info| info == "☃"));
}

#[test]
fn a_whole_number_in_a_position_may_have_a_decimal_point() {
    let lab = Lab::new();
    let play = |board: &str, player: &str| {
        lab.write("start.json", format!(r#"{{"board": [{board}, [0, -1]], "player": {player}}}"#));
        lab.run("play @grandpa @grandpa --position start.json --seed 1 --json")
    };
    let (plain, pointed) = (play("[1, 0]", "-1").json(), play("[1.0, -0.0]", "-1e0").json());
    assert_eq!((&pointed["position"], &pointed["moves"]), (&plain["position"], &plain["moves"]));
    play("[1.5, 0]", "1").refuses("`1.5`, expected a cell: a small whole number at line 1 column 15");
    play("[1e3, 0]", "1").refuses("`1000.0`, expected a cell");
    play("[300, 0]", "1").refuses("`300`, expected a cell");
    play(r#"["1", 0]"#, "1").refuses("expected a cell");
    play("[1, 0]", "1.5").refuses("`1.5`, expected a player: 1 or -1");
    play("[1, 0]", "2.0").refuses("a player is 1 or -1, not 2");

    let case = "[[position]]\nboard = [[1.0, 0.0], [0.0, -1.0]]\nplayer = 1\nbest = [[0.0, 0.0]]\n";
    lab.write("suite.toml", case);
    lab.run("test suite.toml --bot @grandpa").exits(0).says("1 passed");
}
