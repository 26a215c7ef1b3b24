//! What a user's game costs: `cargo bench --bench own_games`. It needs two idle cores, cargo and Python.
//!
//! The game is Connect Four, as `referee new-game` writes it. With `KAGGLE=path/to/python`, where that Python has
//! kaggle-environments, their `connectx` is measured in the same run.

#[path = "support/side_by_side.rs"]
mod side_by_side;
#[allow(dead_code)]
mod support;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use side_by_side::{echo, print_medians, round_trip, take_log, two_cores, use_cores};
use support::{plain_referee, referee, timed};

fn main() {
    if std::env::args().any(|word| word == "as-echo") {
        return echo();
    }
    let (folder, cores) = (tempfile::tempdir().unwrap(), two_cores());
    let folder = folder.path();
    for command in ["new-game rust rust", "new-game python python", "new python bot --game python"] {
        timed(&mut plain_referee(folder, command));
    }
    // The first use builds it.
    timed(&mut referee(folder, "play @random @random --game rust --no-log"));
    let kaggle = std::env::var("KAGGLE").ok();
    print_medians(|| {
        use_cores(&cores[..1]);
        let (trip, rust_move) = (round_trip(), rust_move(folder));
        let games =
            2000.0 / timed(&mut referee(folder, "match a=bot b=bot --game python --games 2000 --jobs 1"));
        take_log(folder);
        let solve = || timed(&mut referee(folder, "solve --game python --size 4x4"));
        let (plain, on_one_core) =
            (script("python3", "connect_four.py", &["python", "4", "4"], folder), solve());
        assert_eq!(plain["positions"], 161_029);
        let plain = plain["seconds"].as_f64().unwrap();
        let mut round = vec![
            ("1 a move of the Rust game, µs", rust_move * 1e6),
            ("2 that move over the pipe round trip", rust_move / trip),
            ("3 Python game and bots, games a second", games),
            ("6 4x4 by a plain Python solver, s", plain),
            ("7 `solve` on one core over that", on_one_core / plain),
        ];
        if let Some(python) = &kaggle {
            let theirs = script(python, "connectx.py", &["100"], folder)["games_a_second"].as_f64().unwrap();
            round.extend([("4 connectx, games a second", theirs), ("5 ours over connectx", games / theirs)]);
        }
        use_cores(&cores);
        round.push(("8 `solve` on two cores over that", solve() / plain));
        round
    });
}

/// In seconds, with both bots and all that begins, ends and logs a game.
fn rust_move(folder: &Path) -> f64 {
    let run = "match a=@random b=@random --game rust --games 10000 --opening-plies 0 --jobs 1";
    let seconds = timed(&mut referee(folder, run));
    seconds
        / take_log(folder).iter().map(|game| game["steps"].as_array().unwrap().len()).sum::<usize>() as f64
}

/// Runs a script of this folder, and gives the JSON of its last line.
fn script(python: &str, name: &str, arguments: &[&str], folder: &Path) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name);
    let output = Command::new(python).arg(path).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().last().unwrap().parse().unwrap()
}
