//! `check`: each flaw fails its own check and no other, and no habit of a correct bot fails any.

use serde_json::{Value, json};

use crate::support::{Lab, Ran, needs, needs_sandbox};

fn check(flaw: &str, rest: &str) -> Ran {
    let lab = Lab::new().bring("tests/bots/flawed.py");
    let ran = lab.run(&format!("check 'python3 -S flawed.py {flaw}' --size 5 {rest}"));
    assert!(!lab.path("games.jsonl").exists());
    ran
}

fn named(report: &Value, passed: Value) -> Vec<&str> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks.filter(|check| check["passed"] == passed).map(|check| check["name"].as_str().unwrap()).collect()
}

macro_rules! flaws {
    ($($test:ident: $flaw:literal $($rest:literal)? fails $check:literal,)*) => {$(
        #[test]
        fn $test() {
            needs!("python3");
            let report = check($flaw, concat!("--json ", $($rest)?)).exits(1).json();
            assert_eq!(named(&report, json!(false)), [$check], "{report:#}");
        }
    )*};
}

flaws! {
    a_banner: "banner" fails "start-up",
    no_answer_to_start: "never-ready" "--idle-time 300ms" fails "start-up",
    no_flush: "no-flush" "--idle-time 500ms" fails "flushing",
    no_flush_after_a_move: "late-flush" "--idle-time 500ms" fails "flushing",
    debug_text: "chatty" fails "answers",
    illegal_moves: "illegal" fails "answers",
    two_answers: "twice" fails "answers",
    only_player_one: "first-only" "--game domineering" fails "both players",
    only_one_game: "chain-only" fails "games",
    a_forced_move: "one-move-left" "--game domineering" fails "late positions",
    only_from_the_empty_board: "empty-start" "--game domineering" fails "late positions",
    a_fault_deep_in_a_game: "long-game" "--game chain-reaction" fails "late positions",
    unknown_fields: "strict-fields" "--game domineering" fails "unknown fields and messages",
    unknown_messages: "strict-types" "--game domineering" fails "unknown fields and messages",
    staying_on: "stays" "--game domineering" fails "end of input",
    leaving_despite_reuse: "leaves" "--game domineering" fails "reuse",
    text_between_games: "last-word" "--game domineering" fails "reuse",
    state_from_the_last_game: "stale" "--game domineering" fails "reuse",
    too_slow: "slow" "--move-time 50ms" fails "limits",
}

#[test]
fn a_failure_shows_the_board_the_cause_and_a_hint() {
    needs!("python3");
    check("chatty", "")
        .exits(1)
        .says("FAIL  answers: protocol as player 1 in chain-reaction 5x5")
        .says("4 |  0  0  0  0  0")
        .says("`thinking`")
        .says("Hint: ")
        .says("skip  reuse")
        .says("Its own files: flawed.py")
        .says("flawed fails 1 check.");
}

#[test]
fn correct_bots_pass_and_their_habits_are_told() {
    needs!("python3");
    let report = Lab::new().run("check @random --size 6 --json").exits(0).json();
    assert_eq!((named(&report, json!(true)).len(), &report["deterministic"]), (10, &json!(true)));
    Lab::new().run("check @sister --size 4").exits(0).says("plays chain-reaction 4x4, declines domineering");
    for game in ["count-to-ten", "tic-tac-toe", "dodgem"] {
        Lab::new().run(&format!("check @grandpa --game {game}")).exits(0);
    }
    check("declines", "").exits(0).says("declines chain-reaction").says("It is deterministic");
    check("declines", "--game chain-reaction").refuses("it declines chain-reaction");
    check("single-use", "--game domineering").exits(0).says("skip  reuse: not offered");
    check("own-dice", "--game domineering").exits(0).says("not deterministic");
    check("learns", "--game domineering").exits(0).says("only --fresh");
    Lab::new().bring("tests/bots/single/first.sh").run("check first.sh --size 4").exits(0);
    Lab::new().run("check absent.py").refuses("there is no file");
}

#[test]
fn a_bot_that_thinks_is_spared_whole_games_and_told_its_share() {
    needs!("python3");
    let report = check("thinks", "--game domineering --move-time 600ms --json").exits(0).json();
    assert!((0.09..1.0).contains(&report["budget_share"]["mean"].as_f64().unwrap()), "{report:#}");
    assert!(!report.to_string().contains("whole game"));
}

#[test]
fn a_bot_that_fails_only_in_the_sandbox_passes_with_a_warning() {
    needs_sandbox!();
    let lab = Lab::new();
    let play = format!("exec '{}' bot random\n", crate::support::REFEREE);
    lab.write("tidy.sh", &play);
    lab.write("writer.sh", format!("set -e; echo >>notes.txt\n{play}"));
    let tidy = lab.run("check tidy.sh --size 3").exits(0).says("also starts and moves in the sandbox");
    assert!(!tidy.err.contains("warning"), "{}", tidy.err);
    let ran =
        lab.run("check writer.sh --size 3 --json").exits(0).warns("it fails with --sandbox").warns("$TMPDIR");
    assert_eq!(ran.json()["sandbox"]["passed"], false);
    let without = Ran::of(lab.command("check writer.sh --size 3 --json").env("REFEREE_WITHOUT", "landlock"));
    assert_eq!(without.exits(0).json()["sandbox"], Value::Null);
}
