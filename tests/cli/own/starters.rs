//! What `new-game` writes, and what `new --game` writes for such games.

use super::moves;
use crate::support::{Lab, leave_out, needs, needs_sandbox};

/// Both templates pass the checks, and can be played in the sandbox.
fn templates_work(language: &str) {
    let lab = Lab::new();
    for (kind, bots) in [("board", "@mcts @random"), ("general", "@random @random @grandpa")] {
        lab.run(&format!("new-game {language} {kind} --kind {kind}")).exits(0).says("referee check --game");
        lab.run(&format!("check --game {kind} --games 10")).exits(0);
        let record =
            lab.run(&format!("play {bots} --game {kind} --move-time 200ms --sandbox --json")).exits(0).json();
        assert_eq!(record["result"]["forfeits"], serde_json::json!([]));
    }
    assert_eq!(lab.run("solve --game board --size 3x4 --json").exits(0).json()["positions"], 12_031);
    lab.run("verify games.jsonl").exits(0);
}

#[test]
fn the_python_templates_work() {
    needs!("python3");
    needs_sandbox!();
    templates_work("python");
}

#[test]
fn the_rust_templates_work() {
    needs!("cargo", "cc");
    needs_sandbox!();
    templates_work("rust");
}

/// In each game the starter plays as `@random` does, and passes its suite and the checks.
fn starter_plays(language: &str, games: &[&str]) {
    let lab = Lab::new().bring("examples/othello").bring("examples/trails").bring("examples/poker");
    for game in games {
        let (bot, others) =
            (format!("{game}-bot"), if *game == "trails" { "@random @random" } else { "@random" });
        lab.run(&format!("new {language} {bot} --game {game}")).exits(0);
        let play = |bot: &str| {
            lab.run(&format!("play {others} {bot} --game {game} --seed 5 --json")).exits(0).json()
        };
        let (own, random) = (play(&bot), play("@random"));
        assert_eq!((moves(&own), &own["result"]), (moves(&random), &random["result"]));
        lab.run(&format!("test {bot}")).exits(0).says(" 0 failed");
    }
    needs_sandbox!();
    let last = games[games.len() - 1];
    lab.run(&format!("check {last}-bot --game {last} --sandbox")).exits(0).says("ok    reuse");
}

macro_rules! starters {
    ($($language:ident needs $program:literal plays $games:expr;)+) => {$(
        #[test]
        fn $language() {
            needs!("python3", $program);
            starter_plays(stringify!($language), &$games);
        }
    )+};
}

const ALL: [&str; 3] = ["othello", "trails", "poker"];

starters! {
    python needs "python3" plays ALL;
    javascript needs "node" plays ALL;
    rust needs "cargo" plays ALL;
    java needs "javac" plays ALL;
    cpp needs "c++" plays ALL;
    c needs "cc" plays ["othello"];
    go needs "go" plays ["othello"];
    haskell needs "ghc" plays ["othello"];
}

#[test]
fn a_language_without_a_starter_for_protocol_2_names_those_that_have_one() {
    needs!("python3");
    Lab::new().bring("examples/poker").run("new go bot --game poker").refuses("starters for that in python");
}

#[test]
fn all_python_starters_and_examples_run_on_python_3_9() {
    if std::env::var_os("OLD_PYTHON").is_none() {
        return leave_out("OLD_PYTHON names no installation of Python 3.9");
    }
    let script = "PATH=$OLD_PYTHON/bin:$PATH
        python3 --version
        referee new python searcher
        sed -i 's/^USE_SEARCH = False/USE_SEARCH = True/' searcher/bot.py
        for game in chain-reaction domineering; do
            referee match searcher @random --game $game --size 4 --games 2 --set searcher:env.DEPTH=2 --max-forfeits 0
        done
        referee new-game python board
        referee new-game python general --kind general
        for game in board general examples/othello examples/poker examples/trails; do
            referee new python $game-bot --game $game
            referee match $game-bot @random --game $game --games 1 --max-forfeits 0
        done";
    Lab::new().bring("examples").shell(script).exits(0).says("Python 3.9");
}
