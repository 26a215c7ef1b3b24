//! `solve`, and `replay --analyse`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::support::{Lab, Ran, repository};

#[test]
fn known_solutions_come_out_and_the_weak_solver_agrees() {
    let lab = Lab::new();
    for line in std::fs::read_to_string(repository("solver/tests/data/solved.jsonl")).unwrap().lines() {
        let known: Value = serde_json::from_str(line).unwrap();
        let command = format!("solve --json --game {} --size {}", known["game"], known["size"]);
        let found = lab.run(&command).exits(0).json();
        for field in ["value", "remoteness", "positions", "win", "lose", "tie", "draw"] {
            assert_eq!(found[field], known[field], "{field} of {line}");
        }
        let weak = lab.run(&format!("{command} --weak"));
        if known["game"] == "dodgem" {
            weak.refuses("without --weak");
            continue;
        }
        let weak = weak.exits(0).json();
        let best = found["moves"].as_array().unwrap().iter().find(|mv| mv["move"] == weak["best"]).unwrap();
        assert_eq!([&weak["value"], &best["value"]], [&known["value"]; 2], "{line}");
        assert!(weak["nodes"].as_u64().unwrap() > 0);
    }
}

#[test]
fn the_text_has_the_value_the_moves_a_line_and_the_counts() {
    let lab = Lab::new();
    lab.run("solve --game count-to-ten --size 1x4").exits(0).says(
        "Value for player 1: win, remoteness 3\n\n\
         move  value  remoteness\n\
         [1]   win             3\n\
         [2]   lose            2\n\n\
         Perfect play: [1] [1] [2]\n\
         Positions: 5 (3 win, 2 lose, 0 tie, 0 draw)\n",
    );
    assert_eq!(lab.run("solve --game tic-tac-toe -q").out, "Value for player 1: tie, remoteness 9\n");
    lab.run("solve --game dodgem --size 4").says("player 1: draw;").says("and a position repeats");
    lab.run("solve --game domineering --size 1").says("lose, remoteness 0").says("The game is over");
    lab.run("solve --game domineering --size 1 --weak").says("lose; the game is over");
    lab.run("solve --game domineering --size 5 --weak").says("lose; every move loses");
}

#[test]
fn a_position_is_solved_for_its_mover() {
    let lab = Lab::new();
    lab.write("p.json", "\u{feff}{\"board\": [[1,1,0],[-1,-1,0],[1,0,0]],\r\n\"player\": -1}\r\n");
    let found = lab.run("solve --game tic-tac-toe --position p.json --json").exits(0).json();
    assert_eq!(found["line"], json!([[1, 2]]));
    assert_eq!(found["moves"][1], json!({"move": [1, 2], "value": "win", "remoteness": 1}));
    assert_eq!(found["moves"][2], json!({"move": [2, 1], "value": "lose", "remoteness": 2}));
    lab.run("solve --game tic-tac-toe --position p.json --weak").says("player -1: win; a best move is [1,2]");
    lab.run("solve --game tic-tac-toe --position p.json --size 4").refuses("p.json is 3x3");
    lab.run("solve --position missing.json").refuses("missing.json");
}

#[test]
fn the_weak_solver_takes_a_position_on_a_large_board_with_any_threads() {
    // Whoever starts wins 7x7, wherever it lies.
    let lab = Lab::new();
    let row = |row| (0..12).map(|col| i8::from(row < 5 || col < 5)).collect::<Vec<_>>();
    for (player, jobs) in [(1, 1), (-1, 3)] {
        let board: Vec<_> = (0..12).map(row).collect();
        lab.write("p.json", json!({"board": board, "player": player}).to_string());
        let command = format!("solve --game domineering --position p.json --weak --json --jobs {jobs}");
        assert_eq!(lab.run(&format!("{command} --max-memory 8MiB")).exits(0).json()["value"], "win");
    }
}

#[test]
fn the_csv_lists_each_position_once_as_solve_takes_it() {
    let lab = Lab::new();
    let counts = lab.run("solve --game dodgem --csv all.csv --json").exits(0).json();
    let mut reader = csv::Reader::from_path(lab.path("all.csv")).unwrap();
    assert_eq!(reader.headers().unwrap(), vec!["board", "player", "value", "remoteness"]);
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let different: std::collections::HashSet<_> = rows.iter().map(|row| (&row[0], &row[1])).collect();
    assert_eq!([rows.len(), different.len()].map(Value::from), [0, 1].map(|_| counts["positions"].clone()));
    for value in ["win", "lose", "draw"] {
        assert_eq!(rows.iter().filter(|row| &row[2] == value).count(), counts[value]);
    }
    for row in rows.iter().filter(|row| &row[3] != "0").step_by(200) {
        lab.write("p.json", format!(r#"{{"board": {}, "player": {}}}"#, &row[0], &row[1]));
        let found = lab.run("solve --game dodgem --position p.json --json").exits(0).json();
        assert_eq!((&found["value"], found["remoteness"].as_u64()), (&json!(row[2]), row[3].parse().ok()));
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_work() {
    let lab = Lab::new();
    lab.run("play @grandpa @grandpa --size 2").exits(0);
    for (file, cause) in [("games.jsonl", "is a log"), ("no/all.csv", "no/all.csv"), (".", "cannot write")] {
        lab.run(&format!("solve --max-memory 8MiB --csv {file}")).refuses(cause);
    }
    lab.write("start.json", r#"{"board": [[0, 0], [0, 0]], "player": 1}"#);
    lab.run("solve --position start.json --csv ./start.json").refuses("would overwrite the position");
    lab.run("solve --weak --csv all.csv").refuses("--csv");
    lab.run("solve --size 2 --csv /dev/full").exits(4).says("lose, remoteness 4");
}

#[test]
fn a_game_too_large_points_to_the_weak_solver_and_spoils_no_file() {
    let lab = Lab::new();
    lab.write("old.csv", "kept");
    lab.run("solve --max-memory 8MiB --csv old.csv").exits(4).warns("8.0 MiB").warns("--weak finds");
    lab.run("solve --game dodgem --size 8 --max-memory 8MiB --csv new.csv").exits(4).warns("--weak cannot");
    let limited = lab.shell("ulimit -v 400000; referee solve --size 32 --max-memory 1GiB");
    limited.exits(4).warns("MiB of memory");
    assert_eq!((lab.read("old.csv").as_str(), lab.path("new.csv").exists()), ("kept", false));
}

#[test]
fn a_long_solve_shows_progress_and_stops_when_told() {
    let lab = Lab::new();
    for (arguments, noun, signal, code) in [
        ("--size 32", "positions", Signal::SIGINT, 130),
        ("--game domineering --weak --jobs 2 --json", "nodes", Signal::SIGTERM, 143),
    ] {
        let mut command = lab.command(&format!("solve --max-memory 4GiB {arguments}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let progress = lines.find(|line| line.starts_with("solving: "));
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(code).out, "");
        assert!(progress.unwrap().contains(noun));
    }
}

/// Against a corner only the centre ties. Player 1 then misses the win at [2,0], and loses.
fn blunders(opening: usize) -> String {
    let record = json!({
        "format": 1, "game": "tic-tac-toe", "rows": 3, "cols": 3, "bots": [{"name": "x"}, {"name": "o"}],
        "opening": opening, "moves": [[0, 0], [0, 1], [1, 0], [2, 1], [0, 2], [1, 1]],
        "result": {"winner": -1, "reason": "won"},
    });
    format!("{record}\n")
}

#[test]
fn analysis_marks_the_moves_that_threw_a_value_away() {
    let lab = Lab::new();
    lab.write("games.jsonl", blunders(0));
    let analysis = json!({
        "values": ["tie", "tie", "win", "lose", "win", "win"],
        "mistakes": [
            {"ply": 1, "before": "tie", "after": "lose", "better": [1, 1]},
            {"ply": 4, "before": "win", "after": "lose", "better": [2, 0]},
        ],
    });
    let analyse = "replay games.jsonl --analyse --analyse-time 10m";
    assert_eq!(lab.run(&format!("{analyse} --json")).exits(0).json()["analysis"], analysis);
    assert_eq!(lab.run("replay games.jsonl --json").json().get("analysis"), None);
    lab.run(analyse)
        .says("X O X\nX . .\n. O .\n?? That turns a win into a loss; [2,0] keeps the win.\n")
        .says(
            "Analysis: 2 mistakes in the whole game.\n  ply 1: o (player -1) plays [0,1], which turns a draw",
        );

    lab.write("games.jsonl", blunders(2));
    lab.run(&format!("{analyse} --quiet")).says("1 mistake in the whole game.\n  ply 4: x");
    lab.write("games.jsonl", blunders(0).replace("[2,1]", "[0,1]"));
    assert!(!lab.run(analyse).exits(1).warns("ply 3").out.contains("??"));
}

#[test]
fn analysis_says_how_far_back_it_got() {
    let lab = Lab::new();
    lab.run("play @random @random --game domineering --seed 1").exits(0);
    let analyse = "replay games.jsonl --analyse --analyse-time 200ms --judge none";
    lab.run(analyse).exits(0).says("solved within --analyse-time");
    let found = lab.run(&format!("{analyse} --json")).json();
    let values = found["analysis"]["values"].as_array().unwrap();
    assert_eq!((values.len(), &values[0]), (found["moves"].as_array().unwrap().len(), &Value::Null));
    lab.run(&format!("{analyse} --html game.html")).exits(0);
    assert!(lab.read("game.html").contains("Not solved within --analyse-time."));
    lab.run("replay games.jsonl --analyse-time 1s").refuses("--analyse");
}

#[test]
fn perfect_play_has_no_mistakes_even_with_cycles() {
    let lab = Lab::new();
    let record = lab.run("play @perfect @random --game dodgem --seed 1 --json").exits(0).json();
    assert_eq!(record["result"]["winner"], 1);
    let found = lab.run("replay games.jsonl --analyse --analyse-time 10m --json").json();
    assert_eq!(found["analysis"]["mistakes"], json!([]));
    assert_eq!(found["analysis"]["values"][0], "win");
}
